"""Probabilities from scores that are not log odds, such as an SVM's."""

from dataclasses import dataclass

from separatrix.core.linear import probabilities
from separatrix.core.types import Floats


@dataclass(frozen=True, eq=False)
class Calibration:
    """The log odds are slope × score + offset. With no offsets, the likeliest class is the predicted one."""

    slope: float
    offsets: Floats  # (planes,)

    def log_odds(self, scores: Floats) -> Floats:
        return self.slope * scores + self.offsets

    def __call__(self, scores: Floats) -> Floats:
        """Return a column of probabilities per class."""
        return probabilities(self.log_odds(scores))
