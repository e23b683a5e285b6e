"""A line search in which every trial is a round: it settles early, and sees many lengths at once."""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.penalty import Penalty
from separatrix.solvers.sharded.looks import Look, Sight

# Lengths that are worth a round of their own, where whole steps keep falling short.
LEAPS = (3.0, 8.0, 24.0, 64.0)
# Lengths to see beside the whole step, after a step that had to be cut.
CUTS = tuple(2.0**-power for power in range(1, 11))
_FLAT = 0.5
_RUNGS = 8
_PICKY_TRIALS, _MAX_TRIALS = 14, 16


class Point(NamedTuple):
    """A plane, with the penalty added to what the pieces saw there."""

    plane: Floats
    sight: Sight
    value: float
    gradient: Floats

    @classmethod
    def of(cls, plane: Floats, sight: Sight, penalty: Penalty) -> "Point":
        value = sight.loss + penalty.inner(plane, plane) / 2
        return cls(plane, sight, value, penalty.add_gradient(plane, sight.gradient.copy()))


def search(
    base: Point, step: Floats, look: Look, sight: Sight, penalty: Penalty
) -> Generator[Look, Sight, tuple[Point, float]]:
    """Go on from a look at the whole step. Return where to settle and its length; the base, if nowhere."""
    first_slope, length = float(np.vdot(base.gradient, step)), 1.0
    low, high = (0.0, first_slope), (math.inf, math.inf)
    rungs: Floats
    for trial in range(_MAX_TRIALS):
        point = Point.of(look.plane, sight, penalty)
        slope = float(np.vdot(point.gradient, step))
        lengths = length + np.array(look.offsets)
        slopes = sight.slopes + penalty.inner(base.plane, step) + lengths * penalty.inner(step, step)
        for seen in sorted([(length, slope), *zip(lengths.tolist(), slopes.tolist(), strict=True)]):
            if low[0] < seen[0] < high[0]:
                low, high = (seen, high) if seen[1] <= 0 else (low, seen)
        # Near the optimum, values differ by less than their rounding, and only slopes can be trusted.
        is_flat = slope <= -_FLAT * first_slope and point.value <= base.value * (1 + 1e-10)
        gains = is_flat or point.value < base.value + 0.1 * length * first_slope - 1e-10 * base.value
        if trial == 0 and low[0] > 1:
            length, rungs = low[0], np.zeros(0)
        elif gains and not (0 < trial < _PICKY_TRIALS and slope < _FLAT * first_slope and high[0] < math.inf):
            return point, length
        elif high[0] == math.inf:
            break
        else:
            length, rungs = _inside(low, high)
            length = low[0] if trial == _MAX_TRIALS - 2 and low[0] else length
        look = Look(
            base.plane + length * step, look.draw, step, tuple(rungs - length), False, look.wants_margin
        )
        sight = yield look
    return base, 0.0


def _inside(low: tuple[float, float], high: tuple[float, float]) -> tuple[float, Floats]:
    """From two lengths and their slopes, guess the best length, and list others that narrow the bracket."""
    secant = low[1] / (low[1] - high[1])
    length = low[0] + (high[0] - low[0]) * (min(secant, 0.9) if secant > 0 else 1e-6)
    nearest = min(length - low[0], (high[0] - low[0]) / 10) / 10
    # Ratios find a length of unknown size, and even spaces close in on a kink.
    ratios = np.geomspace(nearest or 1e-300, high[0] - low[0], _RUNGS, endpoint=False)
    return length, np.append(low[0] + ratios, np.linspace(low[0], high[0], _RUNGS + 2)[1:-1])
