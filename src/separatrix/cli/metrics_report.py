"""The figures of one evaluation, laid out for people."""

from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from separatrix.cli.console import text
from separatrix.core.wording import amount, percent, printable, share
from separatrix.io.notes import counted, quoted
from separatrix.model.confusion import confusion_in_words
from separatrix.model.costs import rule_in_words

Result = dict[str, Any]
Row = Sequence[str]

_MOST_CLASSES_SHOWN = 20
_MOST_CONFUSIONS_SHOWN = 10
_WIDEST_MATRIX = 80  # In characters.


def metrics_lines(
    result: Result, title: str = "Test", *, training: Result | None = None, with_error: bool = True
) -> list[Text]:
    """Lay out an evaluation's `to_dict()`, as lines for `say`. Each block starts with a blank line.

    `title` says what sort of error it is. `training` is a model's summary, whose training error is set
    beside it. Without `with_error`, the error, the baseline and R² are left for the caller to show.
    """
    is_regression = "mae" in result
    figures = _error_figures(result, title, training or {}, is_regression) if with_error else []
    if is_regression:
        return _grid([*figures, ("MAE", amount(result["mae"]), "the mean size of a miss")], "<><", with_error)
    figures += _cost_figures(result) + _score_figures(result)
    return [*_grid(figures, "<><", with_error), *_rule(result), *_per_class(result), *_confusions(result)]


def _error_figures(result: Result, title: str, training: Result, is_regression: bool) -> list[Row]:
    name, written = ("RMSE", amount) if is_regression else ("error", percent)
    low, high = map(written, result["interval"])
    figures: list[Row] = [(f"{title} {name}", written(result["error"]), f"95% interval {low} to {high}")]
    if "training_error" in training:
        figures.append(
            (f"Training {name}", written(training["training_error"]), "on the rows it learned from")
        )
    constant = (
        f"{amount(result['mean'])}, the mean"
        if is_regression
        else f"{quoted(result['commonest_class'])}, the commonest class"
    )
    figures.append((f"Baseline {name}", written(result["baseline_error"]), f"always answering {constant}"))
    if result.get("r2") is not None:
        low, high = map(share, result["r2_interval"])
        figures.append((f"{title} R²", share(result["r2"]), f"95% interval {low} to {high}"))
    return figures


def _cost_figures(result: Result) -> list[Row]:
    if "mean_cost" not in result:
        return []
    constant = f"always answering {quoted(result['cheapest_class'])}, the cheaper constant answer"
    return [
        ("Cost per row", amount(result["mean_cost"]), "a false alarm costs 1"),
        ("Baseline cost", amount(result["baseline_cost"]), constant),
    ]


def _score_figures(result: Result) -> list[Row]:
    precision = recall = auc = "the mean over the classes"
    if result["positive"] is not None:
        label = quoted(result["positive"])
        precision, recall = f"of the answers {label} are right", f"of the {label} rows are found"
        auc = f"the chance that a {label} row outscores another"
    figures = [
        ("Precision", "precision", percent, precision),
        ("Recall", "recall", percent, recall),
        ("AUC", "auc", share, auc),
        ("Log loss", "log_loss", amount, "of the probabilities; lower is better"),
    ]
    return [
        (name, written(result[key]), why) for name, key, written, why in figures if result[key] is not None
    ]


def _rule(result: Result) -> list[Text]:
    if "mean_cost" not in result:
        return []
    rule = rule_in_words(*(result[key] for key in ("positive", "cost", "threshold", "threshold_probability")))
    return [Text(), text(f"  {rule}")]


def _per_class(result: Result) -> list[Text]:
    """The label comes last, so that one of any length or script leaves the columns straight."""
    classes = [c for c in result["per_class"] if c["support"] or c["precision"] is not None]
    classes.sort(key=lambda c: (c["recall"] is None, c["recall"] or 0, -c["support"]))
    shown = classes if len(classes) <= _MOST_CLASSES_SHOWN + 1 else classes[:_MOST_CLASSES_SHOWN]
    rows = [
        [
            *("-" if c[key] is None else percent(c[key]) for key in ("recall", "precision")),
            _count(c["support"]),
            str(c["label"]),
        ]
        for c in shown
    ]
    lines = _grid([("Recall", "Precision", "Rows", "Class, worst first"), *rows], ">>><", True)
    if hidden := len(classes) - len(shown):
        lines.append(text(f"  and {counted(hidden, 'more class', 'more classes')}; --json lists them all"))
    return lines


def _confusions(result: Result) -> list[Text]:
    if not result["confusions"]:
        return []
    if result["confusion_matrix"] and not result["unknown_rows"]:
        labels = [str(c["label"]) for c in result["per_class"]]
        rows = [
            [label, *map(_count, row)] for label, row in zip(labels, result["confusion_matrix"], strict=True)
        ]
        lines = _grid([["Truth \\ answer", *labels], *rows], "<" + ">" * len(labels), True)
        if max(line.cell_len for line in lines) <= _WIDEST_MATRIX:
            return lines
    rows = [
        [_count(c["rows"]), confusion_in_words(c["truth"], c["answer"])]
        for c in result["confusions"][:_MOST_CONFUSIONS_SHOWN]
    ]
    return _grid([("Rows", "Commonest mistakes"), *rows], "><", True)


def _count(rows: float) -> str:
    return f"{rows:,}" if isinstance(rows, int) else amount(rows)


def _grid(rows: Sequence[Row], sides: str, stress_first: bool) -> list[Text]:
    """Align each column to its side, "<" or ">", by the width that its text takes on a screen."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = [
        text("  " + "   ".join(map(_padded, row, widths, sides)).rstrip(), "bold" * (stress_first and i == 0))
        for i, row in enumerate(rows)
    ]
    return [Text(), *lines] if lines else []


def _padded(cell: str, width: int, side: str) -> str:
    space = " " * (width - cell_len(cell))
    return cell + space if side == "<" else space + cell
