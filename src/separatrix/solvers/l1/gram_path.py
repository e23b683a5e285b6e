"""The elastic net from a Gram matrix alone, each penalty starting from the last one's answer."""

import numpy as np

from separatrix.core.compile import inlined, kernel
from separatrix.core.types import Floats
from separatrix.matrix.rows import DenseRows, add_to, dot
from separatrix.objectives.l1 import L1
from separatrix.solvers.l1.gram_model import GramModel
from separatrix.solvers.l1.model import best_value
from separatrix.solvers.l1.quadratic import minimise

# Sweeps get about as long as an exact solve would take: so many, and so many multiplications more.
_SWEEPS, _SPARE_WORK = 40, 300_000
_SOLVES = 3


def descend(
    gram: Floats, cross: Floats, squares: float, l1: L1, ridge: float, tol: float, slopes: Floats
) -> bool:
    """Move `slopes` in place toward the optimum, and say whether the duality gap proves it within `tol`."""
    to_fall, width = np.inf if l1.positive else l1.strength, len(slopes)
    gradient, penalty = np.empty(width), (l1.strength, to_fall, ridge)
    sweeps = _SWEEPS + _SPARE_WORK // (width + 10) ** 2
    for _ in range(_SOLVES):
        if _sweep_until(DenseRows(gram), cross, squares, penalty, tol, sweeps, slopes, gradient):
            return True
        holds = np.full(width, l1.strength), np.full(width, to_fall)
        slopes[:] = minimise(GramModel(gram.copy(), ridge, np.zeros(width)), slopes, gradient, holds, 0)
    return False


@inlined
def _is_within(
    cross: Floats,
    squares: float,
    to_rise: float,
    to_fall: float,
    tol: float,
    slopes: Floats,
    gradient: Floats,
) -> bool:
    """The dual point is the residuals, shrunk until no column presses harder than the penalty holds."""
    pressure, own, pairing, residuals, rounding = 1.0, 0.0, 0.0, squares, squares
    for j in range(len(slopes)):
        pressure = max(pressure, -gradient[j] / to_rise, gradient[j] / to_fall)
        own += to_rise * abs(slopes[j])
        pairing += gradient[j] * slopes[j]
        residuals += (gradient[j] - cross[j]) * slopes[j]
        rounding += abs(cross[j] * slopes[j])
    gap = (1 - 1 / pressure) ** 2 * residuals / 2 + own + pairing / pressure + 1e-15 * rounding
    return gap <= tol * (residuals / 2 + own - gap)


@kernel
def _sweep_until(
    gram: DenseRows,
    cross: Floats,
    squares: float,
    penalty: tuple[float, float, float],
    tol: float,
    sweeps: int,
    slopes: Floats,
    gradient: Floats,
) -> bool:
    to_rise, to_fall, ridge = penalty
    for j in range(len(slopes)):
        gradient[j] = dot(gram, j, slopes) + ridge * slopes[j] - cross[j]
    for _ in range(sweeps):
        if _is_within(cross, squares, to_rise, to_fall, tol, slopes, gradient):
            return True
        for j in range(len(slopes)):
            curvature = gram.values[j, j] + ridge + 1e-200
            best = best_value(slopes[j], gradient[j], curvature, to_rise, to_fall)
            if best != slopes[j]:
                add_to(gram, j, best - slopes[j], gradient)
                gradient[j] += ridge * (best - slopes[j])
                slopes[j] = best
    return False
