"""A column of numbers as features."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.core.types import Bools, Floats
from separatrix.features.design import Block


@dataclass(frozen=True)
class NumberFeature:
    """The value in standard deviations from the mean, and a flag for an empty cell if training met one.

    Position 0 is (value - mean) / deviation, or 0 for an empty cell. Position 1 is the flag.
    """

    column: str
    mean: float
    deviation: float
    flags_empty: bool
    # Words that the user declared to mean "empty" in this column, beyond the usual ones.
    empty_words: tuple[str, ...] = ()
    unit: str = ""  # What the training cells had after the number, such as "kg".
    # The least and greatest number of training. They change no score, and older models have none.
    low: float | None = None
    high: float | None = None

    @classmethod
    def fit(cls, column: str, values: Floats, rows: Bools) -> Self:
        """Learn from the chosen rows alone. NaN is an empty cell."""
        known = values[rows & ~np.isnan(values)]
        flags_empty = len(known) < int(np.count_nonzero(rows))
        if len(known) == 0:
            return cls(column, 0.0, 1.0, flags_empty)
        low, high = float(known.min()), float(known.max())
        if (spread := high - low) == 0:
            # The deviation of a constant is rounding noise, and dividing by it would magnify other rows.
            return cls(column, low, 1.0, flags_empty, low=low, high=high)
        deviation = float((known / spread).std()) * spread  # Squares of 1e-200 would vanish.
        return cls(column, float(known.mean()), deviation, flags_empty, low=low, high=high)

    @property
    def width(self) -> int:
        return 1 + self.flags_empty

    def names(self) -> list[str]:
        return [self.column, f"{self.column} is empty"][: self.width]

    def encode(self, values: Floats) -> Block:
        empty = np.isnan(values)
        reach = MAX_MAGNITUDE / 2 * self.deviation  # Beyond it, a far-out value would overflow.
        scaled = np.clip(values - self.mean, -reach, reach) / self.deviation
        scaled[empty] = self.flags_empty
        return Block(self.width, (empty & self.flags_empty).astype(np.int32), scaled)
