"""A column of numbers as features."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.core.types import Bools, Floats
from separatrix.features.design import Block


@dataclass(frozen=True)
class NumberFeature:
    """The value in standard deviations from the mean, and a flag for an empty cell if training met one."""

    column: str
    mean: float
    deviation: float
    flags_empty: bool
    # Words that the user declared to mean "empty" in this column, beyond the usual ones.
    empty_words: tuple[str, ...] = ()
    unit: str = ""  # What the training cells had after the number, such as "kg".

    @classmethod
    def fit(cls, column: str, values: Floats, rows: Bools) -> Self:
        """Learn from the chosen rows alone. NaN is an empty cell."""
        known = values[rows & ~np.isnan(values)]
        flags_empty = len(known) < int(np.count_nonzero(rows))
        if len(known) == 0 or (spread := float(np.ptp(known))) == 0:
            # The deviation of a constant is rounding noise, and dividing by it would magnify other rows.
            return cls(column, float(known[0]) if len(known) else 0.0, 1.0, flags_empty)
        deviation = float((known / spread).std()) * spread  # Squares of 1e-200 would vanish.
        return cls(column, float(known.mean()), deviation, flags_empty)

    @property
    def width(self) -> int:
        return 1 + self.flags_empty

    def encode(self, values: Floats) -> Block:
        empty = np.isnan(values)
        reach = MAX_MAGNITUDE / 2 * self.deviation  # Beyond it, a far-out value would overflow.
        scaled = np.clip(values - self.mean, -reach, reach) / self.deviation
        scaled[empty] = self.flags_empty
        return Block(self.width, (empty & self.flags_empty).astype(np.int32), scaled)
