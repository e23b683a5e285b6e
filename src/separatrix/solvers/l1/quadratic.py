"""Minimising a quadratic model plus an L1 penalty.

Coordinate descent finds which coefficients are nonzero, but crawls when columns are correlated. With
the signs fixed, the penalty is linear, and one linear solve finishes the job.
"""

import numpy as np

from separatrix.core.types import Floats
from separatrix.solvers.l1.model import Model

_MAX_ROUNDS = 25
# Sweeps go on alone while each gains less than this share of the last.
_GOOD_SWEEP = 0.6
# The next sweep may change the signs, so an iterative solve is not worth taking further than this.
_FINEST_SOLVE = 0.01


def minimise(
    model: Model, start: Floats, gradient: Floats, holds: tuple[Floats, Floats], accuracy: float
) -> Floats:
    """Return a point that leaves about `accuracy` of the gain. `holds` are `to_rise` and `to_fall`."""
    point, gradient = start.copy(), gradient.copy()
    total, last_gain, polished_signs = 0.0, np.inf, None
    for _ in range(_MAX_ROUNDS):
        gain = model.sweep(point, gradient, *holds)
        total += gain
        is_slow = model.solves_exactly or not gain < _GOOD_SWEEP * last_gain
        if model.solves_exactly:  # It is done when neither a solve nor a sweep changes any sign.
            is_done = polished_signs is not None and (np.sign(point) == polished_signs).all()
        else:
            is_done = not gain > accuracy * total and (polished_signs is not None or not is_slow)
        if is_done:
            break
        last_gain, polished_signs = (np.inf, np.sign(point)) if is_slow else (gain, None)
        if is_slow:
            total += _polish(model, point, gradient, holds[0], max(accuracy, _FINEST_SOLVE))
    return point


def _polish(model: Model, point: Floats, gradient: Floats, holds: Floats, accuracy: float) -> float:
    """Move, in place, toward the best point that has the same signs or zeros. Return the gain."""
    if not (support := (point != 0) | (holds == 0)).any():
        return 0
    signs = np.sign(point) * (holds > 0)
    slopes = np.where(support, gradient + np.where(signs != 0, holds, 0) * signs, 0)
    change = model.face_step(point, slopes, signs, support, accuracy)
    bent = model.times(change)
    if not (gain := -float(np.vdot(change, slopes + bent / 2))) > 0:
        return 0
    point += change
    gradient += bent
    return gain
