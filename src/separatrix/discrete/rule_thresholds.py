"""Where to cut a column of numbers, at values that a person would choose."""

import math
from itertools import pairwise

import numpy as np

from separatrix.core.types import Bools, Floats

USUAL_THRESHOLDS = 16


def round_thresholds(values: Floats, labels: Bools, weights: Floats, count: int) -> list[float]:
    """Return rising thresholds t, no two of which part the values alike by `value > t`.

    Every gap gets one if there are at most `count`. Otherwise each of `count` ranges of equal weight does,
    and so do the three gaps at which a tree of depth two would split.
    """
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) <= count + 1:
        return [roundest(*gap) for gap in pairwise(distinct.tolist())]
    totals, positives = (np.bincount(places, each).astype(float) for each in (weights, weights * labels))
    # A value that fills much of the column, such as zero among amounts, counts as one range's worth.
    so_far = np.cumsum(np.minimum(totals, totals.sum() / count))
    inner = np.searchsorted(so_far, np.arange(1, count) / count * so_far[-1] * (1 - 1e-9))
    ranges = list(pairwise(distinct[np.unique([0, *inner, len(distinct) - 1])].tolist()))
    root = _purest_split(totals, positives, 0, len(distinct))
    splits = [root, *(_purest_split(totals, positives, *side) for side in ((0, root), (root, len(distinct))))]
    gaps = [distinct[split - 1 : split + 1].tolist() for split in splits if split]
    found = np.array([roundest(*each) for each in (*ranges, *gaps)])
    return list(found[np.unique(np.searchsorted(distinct, found, "right"), return_index=True)[1]].tolist())


def _purest_split(totals: Floats, positives: Floats, start: int, stop: int) -> int:
    """Return the first place above the gap of least Gini impurity, or 0 if no gap lowers it."""
    total, positive = np.cumsum(totals[start:stop]), np.cumsum(positives[start:stop])
    below, excess = (
        total[:-1] / total[-1],
        (positive[:-1] - total[:-1] * (positive[-1] / total[-1])) / total[-1],
    )
    gains = np.round(excess**2 / np.maximum(below * (1 - below), 1e-12), 12)
    return start + 1 + int(gains.argmax()) if gains.any() else 0


def roundest(low: float, high: float) -> float:
    """Return the roundest number that is at least `low` and below `high`.

    >>> roundest(47, 53), roundest(0.31, 0.38), roundest(3, 4), roundest(-2, 7), roundest(-130, -120)
    (50.0, 0.35, 3.0, 0.0, -130.0)
    """
    if low <= 0 < high:
        return 0.0
    top = math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(top, max(top - 15, -300), -1):
        for step in (10, 5):
            near = math.floor(low / (step * 10.0**exponent))
            for multiple in (near, near + 1):
                if low <= (number := float(f"{multiple * step}e{exponent}")) < high:
                    return number
    return float(low)
