"""The spellings of a date. Exported Python files embed this module, so it uses only the standard library."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

_LONGEST_DATE = 100
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, 4, None)}
# Only the names that stand for one offset the world over.
_ZONE_HOURS = {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONE_HOURS |= {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "jst": 9}

_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[., ]*")
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d))?(?!\d)", re.ASCII)
_CLOCK = re.compile(
    r"(?:,? at |,? |(?<=\d)[t_])(?P<hour>\d\d?)(?=:| ?[ap]\.?m\b)"
    r"(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    rf"(?: ?(?P<zone>{'|'.join(_ZONE_HOURS)}))?"
    r"(?: ?(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?"
    r"(?: \([a-z ]+\)|\[[\w/]+\]| utc)?)?(?= |$)",
    re.ASCII,
)
_DAY, _NAME, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})", r"(?P<year>\d{4}|\d\d)"
_GAP = r"(?: of |[-/., ]{1,2})"
_CALENDAR = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?P<year>\d{{4}})([-/]|\. ?)(?P<month>\d\d?|[a-z]{{3,9}})\2{_DAY}\.?",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)日",
        rf"(?P<day>\d\d?)(?P<either>[-/]|\. ?)(?P<month>\d\d?)\2{_YEAR}",
        rf"{_DAY}{_GAP}?{_NAME}{_GAP}?{_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_NAME}{_GAP}(?P<year>\d{{4}})",
        r"(?P<year>\d{4})-(?P<month>\d\d)",
    )
]


def date_seconds(cell: str, order: str | None) -> float | None:
    """Return the UTC seconds since 1970, or None if the cell is no date in this order.

    With no order, a cell that could be two dates is none.

    >>> date_seconds("02/01/1970 12:01 AM", "day-first"), date_seconds("02/01/1970", None)
    (86460.0, None)
    """
    day_first, month_first = date_readings(cell)
    if order is not None:
        return day_first if order == DAY_FIRST else month_first
    found = {day_first, month_first} - {None}
    return found.pop() if len(found) == 1 else None


def is_date(cell: str) -> bool:
    """Say whether a cell is a date in either order. A plain number such as 20240331 does not count."""
    return not cell.isdecimal() and date_readings(cell) != (None, None)


def date_readings(cell: str) -> tuple[float | None, float | None]:
    """Return the seconds if days come first, and if months do. Most spellings give the same for both."""
    if len(cell) > _LONGEST_DATE:
        return None, None
    text = " ".join(unicodedata.normalize("NFKC", cell).lower().split()).removeprefix("'")
    text = _COMPACT.sub(_spelled_out, _WEEKDAY.sub("", text))
    time: timedelta | None = timedelta()
    if clock := _CLOCK.search(text):
        text, time = text[: clock.start()] + text[clock.end() :], _since_utc_midnight(clock)
    date = next(filter(None, (pattern.fullmatch(text) for pattern in _CALENDAR)), None)
    if date is None or time is None:
        return None, None
    parts = date.groupdict()
    year, day = int(parts["year"]), int(parts.get("day", 1))
    month = int(parts["month"]) if parts["month"].isdecimal() else _MONTHS.get(parts["month"], 0)
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # As in POSIX.
    as_matched = _moment(year, month, day, time)
    return as_matched, _moment(year, day, month, time) if "either" in parts else as_matched


def _spelled_out(compact: re.Match[str]) -> str:
    return compact.expand(r"\1-\2-\3 \4:\5:\6" if compact[4] else r"\1-\2-\3")


def _since_utc_midnight(clock: re.Match[str]) -> timedelta | None:
    hour = int(clock["hour"])
    if hour > (12 if clock["half"] else 23):
        return None
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    ahead = 60 * _ZONE_HOURS.get(clock["zone"], 0)
    if clock["sign"]:
        ahead = (60 * int(clock["hours"]) + int(clock["minutes"] or 0)) * (1 if clock["sign"] == "+" else -1)
    return timedelta(
        hours=hour,
        minutes=int(clock["minute"] or 0) - ahead,
        seconds=int(clock["second"] or 0),
        microseconds=int((clock["fraction"] or "").ljust(6, "0")[:6]),
    )


def _moment(year: int, month: int, day: int, time: timedelta) -> float | None:
    try:
        return (datetime(year, month, day, tzinfo=UTC) + time).timestamp()
    except (ValueError, OverflowError):
        return None
