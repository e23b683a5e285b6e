"use strict";
const byId = (id) => document.getElementById(id);
const form = byId("slider");
if (form) {
  const { stops, rows, unknown } = JSON.parse(byId("stops").textContent);
  const written = (value) =>
    value.toLocaleString("en-US", value >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });

  const show = () => {
    const stop = stops[byId("threshold").valueAsNumber];
    for (const id of ["rule", "found", "missed", "false_alarms", "cleared", "error", "precision", "recall"]) {
      byId(id).textContent = stop[id].toLocaleString("en-US");
    }
    byId("threshold").setAttribute("aria-valuetext", stop.rule);
    const cost = byId("cost");
    const paid = cost.valueAsNumber * stop.missed + stop.false_alarms + unknown;
    byId("total_cost").textContent = cost.validity.valid ? written(paid) : "-";
    byId("mean_cost").textContent = cost.validity.valid ? written(paid / rows) : "-";
  };

  form.addEventListener("input", show);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("restore").addEventListener("click", () => {
    form.reset();
    show();
  });
  show();
}
