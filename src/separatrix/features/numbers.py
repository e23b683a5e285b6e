"""A column of numbers as features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
        return replace(cls.fit_each([column], known[None])[0], flags_empty=flags_empty)

    @classmethod
    def fit_each(cls, columns: Sequence[str], known: Floats) -> list[Self]:
        """Fit a feature to each row of `known`, which holds a column's numbers and no empty cell."""
        known = np.ascontiguousarray(known)  # The order of a sum, and so its last digit, follows the layout.
        lows, highs = known.min(axis=1), known.max(axis=1)
        # The deviation of a constant is rounding noise, and dividing by it would magnify other rows.
        varies = highs > lows
        spreads = np.where(varies, highs - lows, 1)  # Squares of 1e-200 would vanish.
        deviations = np.where(varies, (known / spreads[:, None]).std(axis=1) * spreads, 1)
        figures = np.column_stack([np.where(varies, known.mean(axis=1), lows), deviations, lows, highs])
        return [
            cls(column, mean, deviation, False, low=low, high=high)
            for column, (mean, deviation, low, high) in zip(columns, figures.tolist(), strict=True)
        ]

    @property
    def width(self) -> int:
        return 1 + self.flags_empty

    def names(self) -> list[str]:
        return [self.column, f"{self.column} is empty"][: self.width]

    def encode(self, values: Floats) -> Block:
        empty = np.isnan(values)
        scaled = standardised(values, self.mean, self.deviation)
        scaled[empty] = self.flags_empty
        return Block(self.width, (empty & self.flags_empty).astype(np.int32), scaled)


def standardised(values: Floats, mean: float | Floats, deviation: float | Floats) -> Floats:
    reach = MAX_MAGNITUDE / 2 * deviation  # Beyond it, a far-out value would overflow.
    return np.asarray(np.clip(values - mean, -reach, reach) / deviation)
