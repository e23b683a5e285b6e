"""Results, laid out for people."""

import shlex
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from separatrix.cli.console import say, show_grid, text
from separatrix.cli.metrics_report import metrics_lines
from separatrix.core.wording import amount, percent, printable, share
from separatrix.discrete.rule_checklist import Checklist
from separatrix.io.notes import counted, listed, shortened

Result = dict[str, Any]

_MOST_COLUMNS_SHOWN = 50
_ROLE_STYLES = {
    "number": "cyan",
    "category": "magenta",
    "date": "blue",
    "text": "green",
    "left out": "yellow",
}


class _Measure(NamedTuple):
    name: str
    key: str
    interval_key: str
    written: Callable[[float], str]

    def figure(self, result: Result, title: str, prefix: str, remark: str) -> tuple[str, str, str]:
        return f"{title} {self.name}", self.written(result[prefix + self.key]), remark

    def interval(self, result: Result) -> str:
        low, high = map(self.written, result[self.interval_key])
        return f"95% interval {low} to {high}"


_MEASURES = {
    "classification": [_Measure("error", "error", "interval", percent)],
    "regression": [_Measure("RMSE", "error", "interval", amount), _Measure("R²", "r2", "r2_interval", share)],
}


def show_training(summary: Result, inference: object, data: str, saved_as: str | None) -> None:
    show_data(summary, data)
    if summary["columns"]:
        _show_columns(summary["columns"])
    say()
    say(text(summary["method"], "bold"), _describe_fit(summary))
    if tuning := summary["tuning"]:
        low, high = (amount(end(tuning["tried"])) for end in (min, max))
        folds = "each fold that was large enough" if None in tuning["chosen_by_fold"] else "each fold"
        say(f"Tuned {tuning['parameter']} from {low} to {high}, and afresh inside {folds}.")
    if summary["bends"]:
        say(f"Effects may bend, for {listed([shortened(name) for name in summary['bends']])}.")
    if search := summary.get("search"):
        _show_search(search, summary)
    if inference:
        say()
        for line in str(inference).splitlines():
            print(f"  {printable(line)}".rstrip())  # Its columns must not be wrapped.

    figures = []
    for measure in _measures(summary):
        remark = f"{measure.interval(summary)}, from {describe_folds(summary)}"
        figures.append(measure.figure(summary, "Cross-validated", "", remark))
        figures.append(measure.figure(summary, "Training", "training_", "on the rows it learned from"))
    figures.insert(2, _baseline(summary))
    _show_figures(figures)
    for metric in metrics_lines(summary, with_error=False):
        say(metric)
    say()
    say("All but the training figures judge the method, on rows that had no say in its choices.")
    show_copies(summary)
    _show_verdict(summary)
    if saved_as:
        say("Saved. To use it: ", text(f"separatrix predict {shlex.quote(saved_as)} NEW_DATA", "bold"))
    else:
        say("To keep the model, add ", text("-o model.sx", "bold"))


def show_data(summary: Result, data: str) -> None:
    columns = summary["columns"]
    breadth = counted(len(columns) + 1, "column") if columns else counted(summary["features"], "feature")
    say(
        text("Standard input" if data == "-" else Path(data).name, "bold"),
        f": {counted(summary['rows'], 'row')}, {breadth}",
    )
    say("Predicting ", text(summary["target"], "bold"), _describe_target(summary))


def describe_folds(summary: Result) -> str:
    words = [counted(summary["folds"], "fold")]
    if summary["folds_run"] < summary["folds"]:
        words.insert(0, f"{summary['folds_run']} of")
    if summary["group"] is not None:
        words.append(f"grouped by {shortened(summary['group'])}")
    if summary["time"] is not None:
        words.append(f"in order of {shortened(summary['time'])}")
    return " ".join(words)


def show_copies(summary: Result) -> None:
    if count := summary["copied_rows"]:
        say(f"{count:,} rows have a copy, whole or of a text. None was tested by a model that saw its copy.")


def _describe_target(summary: Result) -> str:
    if summary["task"] == "regression":
        low, high = summary["range"]
        return f" by regression, as it is a quantity: {low:,.7g} to {high:,.7g} {summary['unit']}"
    by_size = Counter[str](summary["classes"]).most_common()
    return ": " + listed([f"{shortened(label)} ({count:,})" for label, count in by_size], most=6)


def _describe_fit(summary: Result) -> str:
    phrases = [
        f", {'with' if value else 'without'} {name}"
        if isinstance(value, bool)
        else f", {name} = {value if isinstance(value, str) else amount(value)}"
        for name, value in summary["settings"].items()
    ]
    if summary["features_used"] < summary["features"]:
        noun = "condition" if "rule" in summary else "feature"
        phrases.append(f"; uses {summary['features_used']:,} of {counted(summary['features'], noun)}")
    return "".join(phrases)


def _show_search(search: Result, summary: Result) -> None:
    if rule := summary.get("rule"):
        say()
        for line in Checklist(**rule).lines():
            say(f"  {line}")
        say()
    measure = "Training cost" if "mean_cost" in summary else "Training errors"
    rival = "such rule on these conditions" if rule else "plane"
    if search["optimal"]:
        verdict = f"Proved optimal: no {rival} does better."
    elif "time_limit" in summary["settings"]:
        verdict = "Not proved optimal. A longer --time-limit may do better."
    else:
        verdict = "Not proved optimal. A larger -k may do better."
    say(f"{measure}: {search['errors']:,.10g}; lower bound: {search['lower_bound']:,.10g}. {verdict}")


def _show_columns(columns: list[dict[str, str]]) -> None:
    shown = columns
    if len(columns) > _MOST_COLUMNS_SHOWN:  # Those left out matter most.
        shown = sorted(columns, key=lambda column: column["role"] != "left out")[: _MOST_COLUMNS_SHOWN // 2]
    heading = [text(word, "dim") for word in ("Column", "Role", "Values")]
    rows = [
        [text(c["name"]), text(c["role"], _ROLE_STYLES.get(c["role"], "")), text(c["detail"])] for c in shown
    ]
    show_grid([heading, *rows])
    if hidden := Counter(c["role"] for c in columns) - Counter(c["role"] for c in shown):
        roles = ", ".join(f"{role}: {count:,}" for role, count in hidden.items())
        say(f"  and {hidden.total():,} more ({roles}); --json lists them all")


def _measures(result: Result) -> list[_Measure]:
    return [measure for measure in _MEASURES[result["task"]] if result[measure.key] is not None]


def _baseline(result: Result) -> tuple[str, str, str]:
    if result["task"] == "regression":
        answer = f"{amount(result['mean'])}, the mean"
    else:
        answer = f"{shortened(result['commonest_class'])}, the commonest class"
    return _measures(result)[0].figure(result, "Baseline", "baseline_", f"always answering {answer}")


def _show_figures(figures: list[tuple[str, str, str]]) -> None:
    width = max(len(value) for _, value, _ in figures)
    styles = ["bold", *[""] * (len(figures) - 1)]
    show_grid(
        [text(name, style), text(value.rjust(width), style), text(remark)]
        for (name, value, remark), style in zip(figures, styles, strict=True)
    )


def _show_verdict(summary: Result) -> None:
    low, high = summary["interval"]
    if summary["task"] == "regression":
        baseline, is_better = "the mean", summary["r2"] is not None and summary["r2_interval"][0] > 0
        outlook = f"to be off by about {amount(summary['error'])} {summary['unit']}".rstrip()
    elif "mean_cost" in summary:  # Such a model makes more mistakes on purpose.
        baseline = shortened(summary["cheapest_class"])
        is_better = summary["cost_interval"][1] < summary["baseline_cost"]
        outlook = f"a cost of {' to '.join(map(amount, summary['cost_interval']))} per row"
    else:
        baseline, is_better = "the commonest class", high < summary["baseline_error"]
        outlook = f"{percent(1 - high)} to {percent(1 - low)} right"
    if suspects := [shortened(leak["name"]) for leak in summary["leaks"] if not leak["left_out"]]:
        say(
            text(f"These figures hold only if {listed(suspects)} will be known before the outcome.", "yellow")
        )
    if is_better:
        rows = "new groups" if summary["group"] else "later rows" if summary["time"] else "new rows"
        say(f"On {rows} like these, expect {outlook}.")
    else:
        say(text(f"The model is not clearly better than always answering {baseline}.", "yellow"))
