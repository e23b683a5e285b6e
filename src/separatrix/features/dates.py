"""A column of dates as features. A date is its seconds since 1970 began in UTC, or NaN if empty.

Both kinds say how cells are read. `order` is "day-first", "month-first" or None if no training cell needed
one. With `serial`, a cell that is a plain number is a spreadsheet's count of days: see `seconds_of_serials`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.design import Block
from separatrix.features.numbers import NumberFeature

DAY = 86_400
SERIAL_OF_1970 = 25_569
LAST_SERIAL = 2_958_465  # The last day of the year 9999.
CALENDAR = {
    "month": (
        *("January", "February", "March", "April", "May", "June"),
        *("July", "August", "September", "October", "November", "December"),
    ),
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "hour": tuple(f"{hour:02}:00 to {hour:02}:59" for hour in range(24)),
}
# A cycle can be told from the trend only once it has begun to repeat.
_SHORTEST_SPAN = {"month": 365 * DAY, "weekday": 14 * DAY, "hour": 2 * DAY}


def seconds_of_serials(days: Floats) -> Floats:
    """Return floor((days - 25569) × 86400 + 0.5): rounded, as a third of a day is stored a little short."""
    return np.asarray(np.floor((days - SERIAL_OF_1970) * DAY + 0.5))


@dataclass(frozen=True)
class DateFeature:
    """The trend: position 0 is (seconds - mean) / deviation, or 0 for an empty cell.

    With `flags_empty`, position 1 is 1 for an empty cell. `low` and `high` change no score.
    """

    column: str
    mean: float
    deviation: float
    flags_empty: bool
    order: str | None = None
    serial: bool = False
    low: float | None = None
    high: float | None = None

    @classmethod
    def fit(cls, column: str, seconds: Floats, rows: Bools, order: str | None, serial: bool) -> Self:
        """Learn from the chosen rows alone."""
        scale = NumberFeature.fit(column, seconds, rows)
        return cls(
            column, scale.mean, scale.deviation, scale.flags_empty, order, serial, scale.low, scale.high
        )

    @property
    def width(self) -> int:
        return 1 + self.flags_empty

    def names(self) -> list[str]:
        return [f"{self.column}: trend", f"{self.column} is empty"][: self.width]

    def encode(self, seconds: Floats) -> Block:
        return NumberFeature(self.column, self.mean, self.deviation, self.flags_empty).encode(seconds)


@dataclass(frozen=True)
class CalendarFeature:
    """A 0/1 feature for each month, weekday or hour, in UTC. An empty cell sets none.

    January is position 0 of "month". With days = floor(seconds / 86400), the position of a "weekday" is
    (days + 3) mod 7, so that Monday is 0, and that of an "hour" is floor(seconds / 3600) mod 24.
    """

    column: str
    part: str
    order: str | None = None
    serial: bool = False

    @property
    def width(self) -> int:
        return len(CALENDAR[self.part])

    def names(self) -> list[str]:
        return [f"{self.column}: {name}" for name in CALENDAR[self.part]]

    def encode(self, seconds: Floats) -> Block:
        is_known = ~np.isnan(seconds)
        return Block(self.width, _positions(self.part, np.nan_to_num(seconds)), is_known.astype(np.float64))


def cycles_in(seconds: Floats) -> list[str]:
    """Return the parts of the calendar that these dates run through."""
    known = seconds[~np.isnan(seconds)]
    span = np.ptp(known) if len(known) else 0
    return [part for part in CALENDAR if span >= _SHORTEST_SPAN[part] and np.ptp(_positions(part, known))]


def _positions(part: str, seconds: Floats) -> Ints:
    hours = np.floor(np.clip(seconds, -1e15, 1e15) / 3600).astype(np.int64)
    if part == "month":
        counts = hours.astype("datetime64[h]").astype("datetime64[M]").astype(np.int64)
    else:
        counts = hours if part == "hour" else hours // 24 + 3
    return np.asarray(counts % len(CALENDAR[part]), np.int32)
