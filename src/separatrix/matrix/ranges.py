"""Finding a cell that lies outside the range that a model allows."""

import math

import numpy as np

from separatrix.core.compile import kernel
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Bools
from separatrix.matrix.base import Matrix
from separatrix.matrix.rows import Rows


def cell_outside(matrix: Matrix, highest: float = math.inf, columns: Bools | None = None) -> str | None:
    """Describe the first cell of the marked columns that is negative or above `highest`, if there is one."""
    values = matrix.rows.values.ravel(order="K")

    def is_inside(part: slice) -> bool:
        return values[part].min(initial=0) >= 0 and (
            highest == math.inf or values[part].max(initial=0) <= highest
        )

    if all(run_parts(is_inside, split(len(values), len(values)))):
        return None
    marked = np.ones(matrix.n_columns, np.bool_) if columns is None else columns
    i, j, value = _first_outside(matrix.rows, matrix.n_rows, marked, float(highest))
    return f"X[{i}, {j}] is {value:g}" if i >= 0 else None


@kernel
def _first_outside(rows: Rows, n_rows: int, marked: Bools, highest: float) -> tuple[int, int, float]:
    for i in range(n_rows):
        start, stop = rows.span(i)
        for position in range(start, stop):
            j, x = rows.entry(i, position)
            if marked[j] and not 0 <= x <= highest:
                return i, int(np.int64(j)), float(np.float64(x))
    return -1, -1, 0.0
