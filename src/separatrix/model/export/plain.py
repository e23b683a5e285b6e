"""One row at a time."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from separatrix.model.model import Model


def one_row_predictor(model: "Model") -> Callable[[Mapping[Any, Any]], Any]:
    """Return a function with the answers, notes and errors of `model.predict([row])`."""
    return lambda row: model.predict([dict(row)]).tolist()[0]
