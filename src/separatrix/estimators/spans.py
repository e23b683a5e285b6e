"""The range of a penalty that matters: from nearly erasing the weights, to nearly not mattering.

`squares` are each column's weighted sum of squared deviations, and `total` is the sum of the weights.
"""

import math

import numpy as np

from separatrix.core.types import Floats
from separatrix.solvers.least_squares.small import ROUNDING

# A column of a far larger scale than the rest must not stretch the range of C over values that all fail.
_WIDEST = 1e9
_NARROWEST = 1e4


def span_of_c(squares: Floats, total: float, curvature: float) -> tuple[float, float]:
    """From holding the widest column down, to letting narrow columns and single rows have their way."""
    if not (squares := curvature * squares[squares > 1e-200]).size:
        return 1e-2, 1e2
    first = 0.25 / max(squares.max(), squares.sum() / 100)
    last = max(1000 * total / squares.sum(), 25 / np.quantile(squares, 0.1, method="lower"))
    return float(max(first, last / _WIDEST)), float(max(last, first * _NARROWEST))


def span_of_ridge(means: Floats, squares: Floats, total: float, n_rows: int) -> tuple[float, float]:
    """A column's squares are the alpha that halves its weight. Wide rows share the columns out."""
    if not len(squares := np.sort(squares[squares > total * (ROUNDING * means) ** 2])):
        return 1.0, 1.0
    per_row = squares[: max(len(squares) - n_rows // 2, 0)].sum() / n_rows
    return max(squares.sum(), 30 * squares[-1]), max(1e-5 * squares[0], 1e-2 * per_row)


def span_of_smoothing(
    moments: tuple[Floats, Floats] | None, total: float, n_rows: int
) -> tuple[float, float]:
    """Smoothing is a count, so it is measured against the weight of a typical cell that is not zero.

    The columns' means and squares are needed unless the cells count as zeros and ones.
    """
    unit = total / n_rows
    if moments and (used := moments[0] > 0).any():
        means, squares = moments[0][used], moments[1][used]
        unit *= float(np.median(means + squares / total / means))
    return 100 * unit, 1e-3 * unit


def half_decades(span: tuple[float, float]) -> Floats:
    """Return the powers of √10 across a span, so that the grids of similar data coincide."""
    first, last = (round(2 * math.log10(end)) for end in span)
    return np.asarray(10 ** (np.linspace(first, last, abs(last - first) + 1) / 2))
