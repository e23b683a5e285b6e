"""Whole columns of dates, read as `date_rules` reads one cell."""

import re
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from separatrix.core.progress import report
from separatrix.core.types import Bools, Floats
from separatrix.features.spelling import means_no_number
from separatrix.io.date_rules import DAY_FIRST, MONTH_FIRST, date_readings, is_date

_SAMPLE_CELLS = 200
_SHARE_OF_DATES = 0.8
# Python reads fewer distinct cells than this sooner than Polars is set up for them.
_MANY_CELLS = 500
_COMMON_FORMATS = [
    "".join(parts)
    for parts in product(
        ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"),
        ("", " %H:%M", " %H:%M:%S%.f", "T%H:%M", "T%H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p"),
        ("", "Z", " UTC", "%:z", "%z"),
    )
    if parts[1] or not parts[2]
]
# Polars takes more than the rules do, such as two digits for %Y, so it sees only cells of these shapes.
_SHAPES = {
    "%Y": "(?:19|20)[0-9]{2}",
    "%m": "[0-9]{1,2}",
    "%d": "[0-9]{1,2}",
    "%H": "[0-9]{1,2}",
    "%I": "[0-9]{1,2}",
    "%M": "[0-5][0-9]",
    "%S": "[0-5][0-9]",
    "%.f": r"(?:\.[0-9]{1,9})?",
    "%p": "[AP]M",
    "%:z": "[-+][01][0-9]:[0-5][0-9]",
    "%z": "[-+][01][0-9][0-5][0-9]",
    ".": r"\.",
}


class DateReadings(NamedTuple):
    """The UTC seconds that cells say in each order; NaN where they say no date."""

    day_first: Floats
    month_first: Floats

    @classmethod
    def of(cls, cells: pl.Series) -> Self:
        if _is_typed(cells):
            return cls(*[_seconds(cells)] * 2)
        text = cells.cast(pl.String)
        if cells.dtype.is_float():  # 20240331, in a column with gaps.
            text = text.str.strip_suffix(".0")
        distinct = text.drop_nulls().unique(maintain_order=True)
        positions = text.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        readings = np.pad(_read_distinct(distinct), [(0, 0), (0, 1)], constant_values=np.nan)
        return cls(*readings[:, positions])

    def ambiguous(self) -> Bools:
        """Mark the cells, such as 01/02/2024, that are a different date in each order."""
        return (self.day_first < self.month_first) | (self.day_first > self.month_first)

    def proofs(self) -> dict[str, Bools]:
        """Mark, for each order that has any, the cells that are a date in that order alone."""
        no_day, no_month = np.isnan(self.day_first), np.isnan(self.month_first)
        marked = {DAY_FIRST: no_month & ~no_day, MONTH_FIRST: no_day & ~no_month}
        return {order: cells for order, cells in marked.items() if cells.any()}

    def seconds(self, order: str | None) -> Floats:
        if order is None:
            return np.fmax(self.day_first, self.month_first)
        return self.day_first if order == DAY_FIRST else self.month_first


def looks_like_dates(cells: pl.Series) -> bool:
    """Say whether most of a sample are dates. Plain numbers such as 20240331 do not count."""
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return _is_typed(cells)
    filled = cells.drop_nulls().cast(pl.String)
    if not (sample := _sample(filled)):  # Nearly all are words for "empty".
        sample = _sample(filled.unique(maintain_order=True))
    dates = sum(map(is_date, sample))
    return dates > 0 and dates >= _SHARE_OF_DATES * len(sample)


def _sample(cells: pl.Series) -> list[str]:
    spread = cells.gather_every(1 + len(cells) // _SAMPLE_CELLS)
    return [cell for cell in spread if not means_no_number(cell)]


def _is_typed(cells: pl.Series) -> bool:
    return cells.dtype in (pl.Date, pl.Datetime)


def _seconds(moments: pl.Series) -> Floats:
    whole, micro = np.divmod(moments.dt.epoch("us").fill_null(0).to_numpy(), 10**6)
    # Beyond 2⁵³ microseconds a float would round before the division.
    seconds = np.where(np.abs(whole) < 9e9, (whole * 10**6 + micro) / 1e6, whole + micro / 1e6)
    return np.where(moments.is_null().to_numpy(), np.nan, seconds)


def _read_distinct(cells: pl.Series) -> Floats:
    readings = np.full((2, len(cells)), np.nan)
    sample = _sample(cells) if len(cells) >= _MANY_CELLS else []
    for spelling in _COMMON_FORMATS if sample else ():
        shape = re.sub(r"%[.:]?\w|\.", lambda code: _SHAPES[code[0]], spelling)
        if any(map(re.compile(shape).fullmatch, sample)):
            fits = cells.str.contains(f"^{shape}$").to_numpy()
            fitting = cells.filter(fits)
            readings[:, fits] = _parsed(fitting, spelling)
            if spelling.startswith("%d"):
                readings[1, fits] = _parsed(fitting, f"%m{spelling[2]}%d{spelling[5:]}")
    rest = np.flatnonzero(np.isnan(readings).all(axis=0))
    for start in range(0, len(rest), 20_000):
        report("Reading dates")
        some = rest[start : start + 20_000]
        readings[:, some] = np.array([date_readings(cell) for cell in cells.gather(some)], np.float64).T
    return readings


def _parsed(cells: pl.Series, spelling: str) -> Floats:
    return _seconds(cells.str.to_datetime(spelling, time_unit="us", strict=False, cache=False))
