"""How a model was made, and how good its method is, from the summary of its training."""

from collections.abc import Callable
from typing import NamedTuple

from separatrix.core.blocks import Block, Grid, Line, Piece, Verbatim, Words, caution
from separatrix.core.wording import amount, percent, share
from separatrix.discrete.rule_checklist import Checklist
from separatrix.io.notes import counted, listed, shortened
from separatrix.model.account.data import Result, describe_folds

JUDGES_THE_METHOD = "All but the training figures judge the method, on rows that had no say in its choices."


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


def method(summary: Result) -> list[Block]:
    blocks: list[Block] = [Line(Words(summary["method"], "strong"), _describe_fit(summary))]
    if tuning := summary["tuning"]:
        low, high = (amount(end(tuning["tried"])) for end in (min, max))
        folds = "each fold that was large enough" if None in tuning["chosen_by_fold"] else "each fold"
        blocks.append(Line(f"Tuned {tuning['parameter']} from {low} to {high}, and afresh inside {folds}."))
    if summary["bends"]:
        blocks.append(
            Line(f"Effects may bend, for {listed([shortened(name) for name in summary['bends']])}.")
        )
    if search := summary.get("search"):
        blocks += _search(search, summary)
    return blocks


def errors(summary: Result) -> Grid:
    """The cross-validated, training and baseline errors, and for a quantity R² too."""
    figures = []
    for measure in _measures(summary):
        remark = f"{measure.interval(summary)}, from {describe_folds(summary)}"
        figures.append(measure.figure(summary, "Cross-validated", "", remark))
        figures.append(measure.figure(summary, "Training", "training_", "on the rows it learned from"))
    figures.insert(2, _baseline(summary))
    (name, value, remark), *others = figures
    first: list[Piece] = [Words(name, "strong"), Words(value, "strong"), remark]
    return Grid([first, *others], "<><")


def verdict(summary: Result) -> list[Block]:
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
    lines: list[Block] = []
    if suspects := [shortened(leak["name"]) for leak in summary["leaks"] if not leak["left_out"]]:
        lines.append(
            caution(f"These figures hold only if {listed(suspects)} will be known before the outcome.")
        )
    if not is_better:
        return [*lines, caution(f"The model is not clearly better than always answering {baseline}.")]
    rows = "new groups" if summary["group"] else "later rows" if summary["time"] else "new rows"
    return [*lines, Line(f"On {rows} like these, expect {outlook}.")]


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


def _search(search: Result, summary: Result) -> list[Block]:
    rule = summary.get("rule")
    measure = "Training cost" if "mean_cost" in summary else "Training errors"
    rival = "such rule on these conditions" if rule else "plane"
    if search["optimal"]:
        proof = f"Proved optimal: no {rival} does better."
    elif "time_limit" in summary["settings"]:
        proof = "Not proved optimal. A longer --time-limit may do better."
    else:
        proof = "Not proved optimal. A larger -k may do better."
    found = Line(f"{measure}: {search['errors']:,.10g}; lower bound: {search['lower_bound']:,.10g}. {proof}")
    return [Verbatim(Checklist(**rule).lines()), found] if rule else [found]


def _measures(result: Result) -> list[_Measure]:
    return [measure for measure in _MEASURES[result["task"]] if result[measure.key] is not None]


def _baseline(result: Result) -> tuple[str, str, str]:
    if result["task"] == "regression":
        answer = f"{amount(result['mean'])}, the mean"
    else:
        answer = f"{shortened(result['commonest_class'])}, the commonest class"
    return _measures(result)[0].figure(result, "Baseline", "baseline_", f"always answering {answer}")
