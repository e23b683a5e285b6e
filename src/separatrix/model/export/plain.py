"""One prediction in microseconds: the logic of an exported file, with no table built around the row."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from separatrix.model.export.plain_cells import Context
from separatrix.model.export.plain_description import NotExportableError, plain_model
from separatrix.model.export.plain_features import Terms
from separatrix.model.export.plain_model import Choice, Columns

if TYPE_CHECKING:
    from separatrix.model.model import Model

# From this many products on, NumPy repays the cost of calling it.
_MANY_PRODUCTS = 300
# Sums in another order differ by far less than this.
_NEAR_TIE = 1e-9


def one_row_predictor(model: "Model") -> Callable[[Mapping[Any, Any]], Any]:
    """Return a function with the answers, notes and errors of `model.predict([row])`.

    A row that earns a note or an error, or that rounding could tip, is handed to that very call.
    """

    def as_table(row: Mapping[Any, Any]) -> Any:
        return model.predict([dict(row)]).tolist()[0]

    try:
        plain = plain_model(model, standalone=False)
    except NotExportableError:
        return as_table
    inputs, output, linear = plain.inputs, plain.output, model.linear
    planes = len(plain.bias)
    choice = output if isinstance(output, Choice) else None
    # Columns that are matched by position earn a note or not, as `predict` sees fit.
    by_name = frozenset(inputs.needed if isinstance(inputs, Columns) and not inputs.has_header else ())

    def weigh(terms: Terms) -> list[float]:
        if len(terms) * planes < _MANY_PRODUCTS or planes == 1:
            return plain.weigh(terms)
        positions, values = zip(*terms, strict=True)
        scores: list[float] = (linear.weights[:, positions] @ np.array(values) + linear.bias).tolist()
        return scores

    def predict_one(row: Mapping[Any, Any]) -> Any:
        try:
            named = inputs.named(row if type(row) is dict else dict(row))
            context = Context((named,), plain.trained_mark)
            scores = weigh(inputs.terms(named, context))
        except ValueError:
            pass
        else:
            if not (context.notes or (choice and _is_near_tie(choice, scores))) and row.keys() >= by_name:
                return output.answer(scores)
        return as_table(row)

    return predict_one


def _is_near_tie(choice: Choice, scores: Sequence[float]) -> bool:
    if len(scores) == 1:
        best, rival = scores[0], choice.threshold if choice.positive else -choice.threshold
    else:
        rival, best = sorted(scores)[-2:]
    return not abs(best - rival) > _NEAR_TIE * (1 + abs(best))
