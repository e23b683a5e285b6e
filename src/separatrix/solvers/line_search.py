"""Minimising the objective along a step."""

import math

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.iterate import Iterate

# A length is good enough once the slope has shrunk to this share of the first.
_FLAT = 0.15
_STEEP = 0.6
_MAX_TRIALS = 60


def line_search(iterate: Iterate, step: Floats, likely_trial: int, *, thrifty: bool = False) -> int:
    """Settle where the slope vanishes, found by Newton's method inside a bracket. Return the trial that did.

    An early `likely_trial` also takes the gradient, which spares a pass if it does turn out to be the last.
    A `thrifty` search does not go past the whole step unless the slope is still steep there.
    """
    first_value, first_slope = iterate.value, float(np.vdot(iterate.gradient, step))
    if not -math.inf < first_slope < 0:
        return likely_trial
    best_value, best_length, length = first_value, 0.0, 1.0
    low, low_slope, high, high_slope = 0.0, first_slope, math.inf, math.inf
    for trial in range(_MAX_TRIALS):
        settle = trial == likely_trial <= 1
        value, slope, curvature = iterate.probe(length, settle=settle, new_step=None if trial else step)
        # Near the optimum, values differ by less than their rounding, and only slopes can be trusted.
        steepest = _STEEP if thrifty and trial == 0 else _FLAT
        if value <= first_value + 1e-13 * abs(first_value) and -_FLAT <= slope / first_slope <= steepest:
            if not settle:
                iterate.probe(length, settle=True)
            return trial
        if value < best_value:
            best_value, best_length = value, length
        if slope < 0:
            low, low_slope = length, slope
        else:
            high, high_slope = length, slope
        if high - low <= 1e-12 * low:
            break
        length = length - slope / curvature if curvature > 0 else math.inf
        if high == math.inf:
            length = min(length, 10 * low)
        elif trial % 3 == 2 or not low < length < high:
            length = _inside(low, low_slope, high, high_slope)
    iterate.probe(best_length, settle=True)
    return _MAX_TRIALS


def _inside(low: float, low_slope: float, high: float, high_slope: float) -> float:
    """Pick a length that surely narrows the bracket, even one that spans many powers of ten."""
    if low > 0:
        return math.sqrt(low) * math.sqrt(high)
    secant = low_slope / (low_slope - high_slope)
    return high * min(secant, 0.5) if secant > 0 else high * 1e-10
