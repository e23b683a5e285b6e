"""Choosing the threshold of least expected cost from the scores of held-out rows."""

import math

import numpy as np

from separatrix.core.types import Bools, Floats
from separatrix.solvers.platt import fit_calibration


def choose_threshold(is_positive: Bools, scores: Floats, cost: float, *, log_odds: bool) -> float:
    finite = np.isfinite(scores)
    is_positive, scores = is_positive[finite], scores[finite]
    if is_positive.all() or not is_positive.any():
        return -math.log(cost) if log_odds else 0.0
    line = fit_calibration(scores, is_positive.astype(np.intp), np.ones(len(scores)))
    return (-math.log(cost) - float(line.offsets[0])) / line.slope
