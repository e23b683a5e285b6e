"""The mean and deviation of numbers that come a part at a time."""

import math
from typing import NamedTuple

import numpy as np

from separatrix.core.types import Floats
from separatrix.features.numbers import NumberFeature


class Spread(NamedTuple):
    """
    >>> both = Spread.of(np.array([1.0, np.nan])).merged(Spread.of(np.array([5.0])))
    >>> both.known, both.empty, both.mean, round(both.deviation, 9)
    (2, 1, 3.0, 2.0)
    """

    known: int = 0
    empty: int = 0
    mean: float = 0.0
    deviation: float = 0.0
    low: float = math.inf
    high: float = -math.inf

    @classmethod
    def of(cls, values: Floats) -> "Spread":
        known = values[~np.isnan(values)]
        if not len(known):
            return cls(empty=len(values))
        [scale] = NumberFeature.fit_each([""], known[None])
        assert scale.low is not None
        assert scale.high is not None
        deviation = scale.deviation if scale.high > scale.low else 0.0
        return cls(len(known), len(values) - len(known), scale.mean, deviation, scale.low, scale.high)

    def merged(self, other: "Spread") -> "Spread":
        """Nothing is squared, so nothing overflows, and no digits are lost to a large mean."""
        known, empty = self.known + other.known, self.empty + other.empty
        if not (self.known and other.known):
            return (self if self.known else other)._replace(empty=empty)
        ours, theirs, gap = (
            math.sqrt(self.known / known),
            math.sqrt(other.known / known),
            other.mean - self.mean,
        )
        deviation = math.hypot(ours * self.deviation, theirs * other.deviation, ours * theirs * gap)
        mean = self.mean + gap * (other.known / known)
        return Spread(known, empty, mean, deviation, min(self.low, other.low), max(self.high, other.high))

    @property
    def root_mean_square(self) -> float:
        return math.hypot(self.mean, self.deviation)

    def feature(self, column: str) -> NumberFeature:
        """Return what `NumberFeature.fit` would, had it all the numbers at once."""
        if not self.known:
            return NumberFeature(column, 0.0, 1.0, self.empty > 0)
        return NumberFeature(
            column, self.mean, self.deviation or 1.0, self.empty > 0, low=self.low, high=self.high
        )
