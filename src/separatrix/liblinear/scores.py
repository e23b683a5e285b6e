"""The figures in LIBLINEAR's result lines."""

import math

import numpy as np

from separatrix.core.types import Floats


def accuracy(truth: Floats, answers: Floats) -> float:
    """In percent."""
    return 100 * np.count_nonzero(truth == answers) / len(truth)


def squared_error(truth: Floats, answers: Floats) -> float:
    return float(np.mean((truth - answers) ** 2))


def squared_correlation(truth: Floats, answers: Floats) -> float:
    """NaN if either never varies."""
    if not (np.ptp(truth) and np.ptp(answers)):
        return math.nan
    return float(np.corrcoef(truth, answers)[0, 1] ** 2)
