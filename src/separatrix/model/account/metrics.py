"""The figures of one evaluation, from its `to_dict()`."""

import math
from collections.abc import Sequence

from separatrix.core.blocks import Block, Grid, Line, Piece, Words, caution
from separatrix.core.wording import amount, percent, share
from separatrix.io.notes import counted, quoted
from separatrix.model.account.data import Result
from separatrix.model.confusion import confusion_in_words
from separatrix.model.costs import rule_in_words

Row = Sequence[str]

_MOST_CLASSES_SHOWN = 20
_MOST_CONFUSIONS_SHOWN = 10


def beside_training(figures: Result, summary: Result) -> Result:
    """Add to an evaluation what the model's summary says of its training rows."""
    # A small test file can match by chance, so this only ever adds a caution.
    same_error = math.isclose(figures["error"], summary.get("training_error", math.nan))
    return {
        **figures,
        **{key: value for key, value in summary.items() if key in ("training_error", "training_r2")},
        "looks_like_training_rows": same_error and figures["rows"] == summary.get("rows"),
    }


def what_was_tested(result: Result, model: str, data: str) -> Line:
    mistakes = f"{result['mistakes']:,} wrong of " if "mistakes" in result else ""
    return Line(
        Words(model, "strong"), " on ", Words(data, "strong"), f": {mistakes}{counted(result['rows'], 'row')}"
    )


def doubts(result: Result) -> list[Block]:
    if not result["looks_like_training_rows"]:
        return []
    return [
        caution("The row count and the error are those of training. If these are the same rows,"),
        caution("this is no test: on new rows, expect the cross-validated error that train printed."),
    ]


def figures(
    result: Result, title: str = "Test", training: Result | None = None, with_error: bool = True
) -> list[Block]:
    """`title` says what sort of error it is. `training` is a summary, whose training error is set beside it.

    Without `with_error`, the error, the baseline and R² are left for the caller to show.
    """
    is_regression = "mae" in result
    found = error_figures(result, title, training or {}) if with_error else []
    if is_regression:
        found.append(("MAE", amount(result["mae"]), "the mean size of a miss"))
    else:
        found += cost_figures(result) + _score_figures(result)
    rows: list[Sequence[Piece]] = [*found]
    if with_error:
        rows[0] = [Words(cell, "strong") for cell in found[0]]
    return [Grid(rows, "<><"), *_rule(result)]


def error_figures(result: Result, title: str, training: Result) -> list[Row]:
    is_regression = "mae" in result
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


def per_class(result: Result, most: int = _MOST_CLASSES_SHOWN) -> list[Block]:
    """The label comes last, so that one of any length or script leaves the columns straight."""
    classes = [c for c in result["per_class"] if c["support"] or c["precision"] is not None]
    classes.sort(key=lambda c: (c["recall"] is None, c["recall"] or 0, -c["support"]))
    shown = classes if len(classes) <= most + 1 else classes[:most]
    rows = [
        [
            *("-" if c[key] is None else percent(c[key]) for key in ("recall", "precision")),
            _count(c["support"]),
            str(c["label"]),
        ]
        for c in shown
    ]
    blocks: list[Block] = [Grid(rows, ">>><", ("Recall", "Precision", "Rows", "Class, worst first"))]
    if hidden := len(classes) - len(shown):
        blocks.append(Line(f"  and {counted(hidden, 'more class', 'more classes')}; --json lists them all"))
    return blocks


def confusion_matrix(result: Result) -> Grid | None:
    """There is none where it would leave out rows, or where there are very many classes."""
    if not result["confusion_matrix"] or result.get("unknown_rows"):
        return None
    labels = [str(c["label"]) for c in result["per_class"]]
    rows = [[label, *map(_count, row)] for label, row in zip(labels, result["confusion_matrix"], strict=True)]
    return Grid(rows, "<" + ">" * len(labels), ["Truth \\ answer", *labels])


def commonest_mistakes(result: Result) -> Grid:
    rows = [
        [_count(c["rows"]), confusion_in_words(c["truth"], c["answer"])]
        for c in result["confusions"][:_MOST_CONFUSIONS_SHOWN]
    ]
    return Grid(rows, "><", ("Rows", "Commonest mistakes"))


def cost_figures(result: Result) -> list[Row]:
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


def _rule(result: Result) -> list[Block]:
    if "mean_cost" not in result:
        return []
    rule = rule_in_words(*(result[key] for key in ("positive", "cost", "threshold", "threshold_probability")))
    return [Line(f"  {rule}")]


def _count(rows: float) -> str:
    return f"{rows:,}" if isinstance(rows, int) else amount(rows)
