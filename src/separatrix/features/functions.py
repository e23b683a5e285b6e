"""A number that the user's own Python function works out from each row."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.core.types import Floats
from separatrix.features.design import Block
from separatrix.features.numbers import NumberFeature

Row: TypeAlias = Mapping[str, Any]
Function: TypeAlias = Callable[[Row], Any]


@dataclass(frozen=True)
class FunctionFeature:
    """The result of a function of one row, scaled and flagged as `result` says. The code is not kept.

    The row maps the names of the columns that the function read in training to their cells. Each column of
    `numbers` is read as that feature's `unit` and `empty_words` say, and is a float, NaN if empty. Each of
    `texts` is the cell as a string, "" if empty. `results_of` applies the function, and `encode` takes that.
    """

    result: NumberFeature  # Its `column` is the function's name.
    numbers: tuple[NumberFeature, ...] = ()
    texts: tuple[str, ...] = ()

    @property
    def column(self) -> str:
        """The name that the user gave the function. It is no column of the table."""
        return self.result.column

    @property
    def width(self) -> int:
        return self.result.width

    def names(self) -> list[str]:
        return self.result.names()

    def encode(self, results: Floats) -> Block:
        return self.result.encode(results)


def results_of(name: str, function: Function, rows: Iterable[Row], place: Callable[[int], str]) -> Floats:
    """Call the function on each row by itself, so that no row's result depends on which others are there.

    None and NaN stand for an empty cell. `place` describes a row by its position, for messages.
    """
    results = []
    for position, row in enumerate(rows):
        try:
            result = function(row)
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f'{place(position)}: the function "{name}" raised {error!r}. '
                f"Make it return None for such rows."
            ) from error
        result = math.nan if result is None else result
        if not isinstance(result, Real | Decimal | np.bool_) or abs(float(result)) > MAX_MAGNITUDE:
            raise InputError(
                f'{place(position)}: the function "{name}" returned {result!r:.60}. It must return a number '
                f"within ±{MAX_MAGNITUDE:g}, True, False or None."
            )
        results.append(float(result))
    return np.array(results, np.float64)
