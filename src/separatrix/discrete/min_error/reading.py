"""The numbers that proofs are about, and exact arithmetic on them.

In binary, (0.1, 0.1), (0.2, 0.3) and (0.3, 0.5) are not on one line, but only rounding says so, and no
plane that relied on it could be trusted. So a column on an even grid is read as whole steps, and a column
that others give to within rounding is left out. All other numbers are read bit for bit.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from separatrix.core import progress
from separatrix.core.threads import blocks
from separatrix.core.types import Floats, Ints
from separatrix.discrete.min_error.problem import Problem

Integers = NDArray[Any]  # Python's, which never overflow.

# A grid must be this many times coarser than the rounding, or any numbers would seem to lie on it.
_COARSER = 1000
_MOST_COLUMNS_TO_COMPARE = 32


class Rows(NamedTuple):
    """Rows (1, x) times their signs, so that a plane w gets row z right if z·w > 0."""

    exact: Floats
    centred: Floats  # The same about a central point, each rounded once.
    weights: Floats

    def take(self, rows: Ints | slice, columns: list[int]) -> "Rows":
        return Rows(self.exact[rows][:, columns], self.centred[rows][:, columns], self.weights[rows])


def read(problem: Problem) -> tuple[Rows, Floats]:
    """Return the netted rows, and the matrix that turns a plane for `centred` into one for X."""
    netted = problem.netted
    raw = problem.dense(netted.rows)
    rounding = 4 * float(np.finfo(np.float32 if problem.X.dtype == np.float32 else np.float64).eps)
    exact = np.column_stack([np.ones(len(raw)), raw])
    centre, to_plane = np.zeros(exact.shape[1]), np.roll(np.eye(exact.shape[1]), -1, axis=0)
    ungridded = []
    for j, column in enumerate(raw.T, start=1):
        progress.report("reading the columns")
        values = np.unique(column)
        if step := _grid_step(values, rounding):
            exact[:, j] = np.rint((column - values[0]) / step)
        elif (values != np.rint(values)).any():
            ungridded.append(j)
        middle = np.argpartition(column, len(column) // 2)[len(column) // 2]
        centre[j] = exact[middle, j]
        to_plane[[j - 1, -1], j] = np.array([1, -column[middle]]) / (step or 1)
    centred = exact - centre
    kept = _without_echoes(exact, centred, ungridded, rounding)
    signs = netted.signs[:, None]
    return Rows(exact[:, kept] * signs, centred[:, kept] * signs, netted.weights), to_plane[:, kept]


def _grid_step(values: Floats, rounding: float) -> float:
    """Return the step of an even grid that holds these sorted values, one to a point, or else zero."""
    if len(values) < 2:
        return 0.0
    offsets, gap, tolerance = values - values[0], np.diff(values).min(), rounding * np.abs(values).max()
    for guess in (gap, *10.0 ** (np.floor(np.log10(gap * 1.01)) - np.arange(13))):
        if not guess > max(_COARSER * tolerance, 1e-290):
            break
        counts = np.rint(offsets / guess)
        step = offsets[-1] / counts[-1]
        if np.abs(offsets - counts * step).max() <= tolerance:
            return float(step)
    return 0.0


def _without_echoes(exact: Floats, centred: Floats, suspects: list[int], rounding: float) -> list[int]:
    """List the columns, but for suspects that the others give in every row to within rounding."""
    kept = list(range(exact.shape[1]))
    if not suspects or len(kept) > _MOST_COLUMNS_TO_COMPARE:
        return kept
    sizes = np.maximum(np.abs(centred).max(axis=0), 1e-290)
    scaled, magnitudes = centred / sizes, (np.abs(exact) + np.abs(exact - centred)) / sizes
    if np.linalg.eigvalsh(scaled.T @ scaled)[0] > 1e-8 * len(scaled):
        return kept
    for j in reversed(suspects):
        progress.report("comparing the columns")
        others = [k for k in kept if k != j]
        mix = np.zeros(len(others))
        for _ in range(2):  # The second pass removes the first one's own rounding.
            mix += np.linalg.lstsq(scaled[:, others], scaled[:, j] - scaled[:, others] @ mix)[0]
        allowed = rounding * (magnitudes[:, j] + magnitudes[:, others] @ np.abs(mix))
        # Large multipliers would pass off a real difference as rounding.
        if (np.abs(scaled[:, j] - scaled[:, others] @ mix) <= np.minimum(allowed, 1e3 * rounding)).all():
            kept = others
    return kept


def independent_columns(exact: Floats) -> list[int]:
    """List each column that is no combination of those before it."""
    width = exact.shape[1]
    few = _eliminate(_integers(exact[:: max(1, len(exact) // (2 * width))]))
    if len(few) == width or len(exact) < 4 * width:
        return few
    whole, gram = _integers(exact), np.zeros((width, width), object)
    for block in blocks(slice(0, len(whole)), 5000):
        progress.report("comparing the columns")
        gram += whole[block].T @ whole[block]
    return _eliminate(gram)


def cancel(exact: Floats) -> bool:
    """Say whether the last row plus non-negative multiples of the others makes zero."""
    system = _integers(exact).T.copy()
    pivots = _eliminate(system)
    return len(exact) - 1 not in pivots and all(
        system[i, j] * system[i, -1] <= 0 for i, j in enumerate(pivots)
    )


def _integers(exact: Floats) -> Integers:
    """Scale each column by a power of two that makes it whole."""
    if np.abs(exact).max() < 2**62 and (exact == np.rint(exact)).all():
        return exact.astype(np.int64).astype(object)
    fractions, exponents = np.frexp(exact)
    digits = np.ldexp(fractions, 53).astype(np.int64).astype(object)
    return np.asarray(digits << (exponents - exponents.min(axis=0)).astype(object))


def _eliminate(matrix: Integers) -> list[int]:
    """Reduce a matrix in place by fraction-free Gauss-Jordan steps, and return its pivot columns."""
    pivots: list[int] = []
    divisor = 1
    for j in range(matrix.shape[1]):
        i = len(pivots)
        if len(candidates := matrix[i:, j].nonzero()[0]):
            progress.report("checking in exact arithmetic")
            row = matrix[i + candidates[0]].copy()
            matrix[i + candidates[0]] = matrix[i]
            matrix[:] = (matrix * row[j] - matrix[:, j, None] * row) // divisor
            matrix[i], divisor = row, row[j]
            pivots.append(j)
    return pivots
