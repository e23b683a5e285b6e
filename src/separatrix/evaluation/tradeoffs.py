"""What each threshold on a score would give, and whether probabilities come true."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from separatrix.core.types import Bools, Floats
from separatrix.model.confusion import evidence_in
from separatrix.model.error_rate import ErrorRate
from separatrix.model.ranking import in_order


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """The rows found, and the false alarms, as a threshold falls.

    The counts come in pairs: just above each positive row's score, and at it. Between pairs only false
    alarms are added, so these are all the corners of the ROC curve.

    >>> tradeoff = Tradeoff.of(np.array([True, False, True, False]), np.array([4.0, 3, 2, 1]))
    >>> tradeoff.auc, round(tradeoff.average_precision, 3)
    (0.75, 0.833)
    """

    found: Floats
    alarms: Floats
    negatives: float

    @classmethod
    def of(cls, is_positive: Bools, scores: Floats, weights: Floats | None = None) -> Self:
        """There must be rows of both kinds."""
        positives, negatives = (in_order(scores, side, weights) for side in (is_positive, ~is_positive))
        cuts = np.unique(positives[0])[::-1]
        return cls(_passing(cuts, *positives), _passing(cuts, *negatives), float(negatives[1].sum()))

    @property
    def prevalence(self) -> float:
        return float(self.found[-1] / (self.found[-1] + self.negatives))

    def roc(self) -> tuple[Floats, Floats]:
        """Return the false positive rates and the recalls."""
        return np.r_[0, self.alarms / self.negatives, 1], np.r_[0, self.found / self.found[-1], 1]

    def precision_recall(self) -> tuple[Floats, Floats]:
        """Return the recalls, from zero, and the precision with which each is first reached."""
        found, alarms = self.found[1::2], self.alarms[1::2]
        precisions = found / (found + alarms)
        return np.r_[0, found / found[-1]], np.r_[precisions[0], precisions]

    @property
    def auc(self) -> float:
        return float(np.trapezoid(*self.roc()[::-1]))

    @property
    def average_precision(self) -> float:
        recalls, precisions = self.precision_recall()
        return float(np.diff(recalls) @ precisions[1:])


class Bin(NamedTuple):
    said: float  # The mean probability.
    happened: float
    low: float  # Wilson's 95% interval for `happened`.
    high: float


def reliability(happened: Bools, said: Floats, weights: Floats | None, bins: int) -> list[Bin]:
    """Cut the probabilities into ranges of equal width, and describe those that hold rows."""
    places, found = np.minimum((said * bins).astype(np.intp), bins - 1), []
    weights = np.ones(len(said)) if weights is None else weights
    for place in np.flatnonzero(np.bincount(places)):
        inside = places == place
        mean, share = (float(np.average(v[inside], weights=weights[inside])) for v in (said, happened))
        rows = evidence_in(weights[inside])
        found.append(Bin(mean, share, *ErrorRate(min(share, 1) * rows, rows).interval))
    return found


def _passing(cuts: Floats, scores: Floats, weights: Floats) -> Floats:
    """Weigh the sorted scores that are above each cut, and those that are at least it, in turns."""
    from_top = np.append(np.cumsum(weights[::-1])[::-1], 0)
    places = np.column_stack([np.searchsorted(scores, cuts, "right"), np.searchsorted(scores, cuts)])
    return np.asarray(from_top[places.ravel()])
