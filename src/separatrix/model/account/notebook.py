"""What a notebook shows of a model, and of its results on given rows."""

from typing import TYPE_CHECKING

from separatrix.core.blocks import Block, Line
from separatrix.core.markup import as_html
from separatrix.model.account import data, metrics, training
from separatrix.model.account.data import Result

if TYPE_CHECKING:
    from separatrix.model.model import Model

_WIDEST_MATRIX = 8  # In classes.


def model_html(model: "Model") -> str:
    summary = model.summary
    try:
        return as_html(
            [
                *data.what_was_read(summary, data.name_of(model.trained_on)),
                *data.roles(summary),
                *training.method(summary),
                training.errors(summary),
                Line(training.JUDGES_THE_METHOD),
                *training.verdict(summary),
            ]
        )
    except (LookupError, TypeError, ValueError):  # A model's file need not hold a whole record of training.
        return as_html([Line(f"A model of {model.output.column}: {model.output.describe()}")])


def evaluation_html(result: Result) -> str:
    """These may be the rows that the model learned from, so the error is not called a test error."""
    blocks: list[Block] = [
        Line(f"One model, on {result['rows']:,.15g} rows"),
        *metrics.figures(result, "Model"),
    ]
    if "per_class" in result:
        matrix = metrics.confusion_matrix(result) if len(result["per_class"]) <= _WIDEST_MATRIX else None
        blocks += [*metrics.per_class(result), matrix or metrics.commonest_mistakes(result)]
    return as_html(blocks)
