"""Reading one cell as `Table` reads a column. Exported files hold this, so only the standard library."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from numbers import Number, Rational, Real
from typing import Any

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.features.dates import DAY, LAST_SERIAL, SERIAL_OF_1970
from separatrix.features.spelling import key_of, means_no_number
from separatrix.io.date_rules import DAY_FIRST, MONTH_FIRST, date_readings, date_seconds
from separatrix.io.notes import quoted

Row = Mapping[Any, Any]

_SHORT_CELL = 60  # No longer cell is a word for "empty", or is worth remembering.
_SPACES = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
# Two short cuts: a number such as 1.234, which may mean 1234, and one that leaves no doubt.
_DOUBTFUL_NUMBER = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_PLAIN_NUMBER = re.compile(rf"(?!{_DOUBTFUL_NUMBER.pattern}\Z)-?[0-9]+(?:\.[0-9]+)?")
_CURRENCY = re.compile(rf"(?:(?<![{_SPACES}])[{_SPACES}]+)?\$[{_SPACES}]*")
_WRITTEN_NUMBER = {
    mark: re.compile(
        rf"[-+]?([1-9][0-9]{{0,2}}(([{gaps}][0-9]{{3}})+|(,[0-9]{{2}})+,[0-9]{{3}})|[0-9]*)"
        rf"([{mark}][0-9]*)?([eE][-+]?[0-9]+)?"
    )
    for mark, gaps in ((".", ", '\u2019"), (",", ". '\u2019"))
}


class Context:
    """The rows that are read together, what the user said of them, and the notes that they earn."""

    def __init__(
        self,
        rows: Sequence[Row],
        trained_mark: str | None,
        decimal: str | None = None,
        order: str | None = None,
        separator: str = "",
    ) -> None:
        if decimal not in (None, "point", "comma") or order not in (None, "day-first", "month-first"):
            raise InputError("`decimal` takes point or comma, and `date_order` day-first or month-first.")
        self.rows, self.decimal, self.order, self.separator = rows, decimal, order, separator
        self.trained_mark = trained_mark
        self.notes: list[str] = []
        self.shown: dict[tuple[str, ...], set[str]] = {}  # What the cells prove, found when first needed.


def refusal(column: str, cell: object, reason: str) -> InputError:
    return InputError(f"Column {quoted(column)} holds {quoted(cell)}, {reason}")


def read_text(row: Row, column: str) -> str:
    """Return a cell as a file would hold it, without the spaces around it."""
    cell = row[column]
    if isinstance(cell, str):
        return cell.strip(_SPACES)
    if isinstance(cell, float):
        digits, _, power = repr(float(cell)).partition("e-")
        if power == "05":
            return re.sub(r"(\d)\.?", r"0.0000\1", digits, count=1)
        return f"{digits}e-{int(power)}" if power else digits
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "microseconds") if cell == cell else ""  # pandas' NaT differs from itself.
    if cell is None or isinstance(cell, Number | date):
        return "" if cell is None else str(cell)
    if str(cell) == "<NA>":  # pandas' other empty cell.
        return ""
    raise refusal(column, cell, f"of type {type(cell).__name__}. Convert it to a number or a string.")


def read_number(row: Row, column: str, unit: str, empty_words: Collection[str], context: Context) -> float:
    """Return a cell as a number, or NaN if it is empty."""
    cell = row[column]
    if isinstance(cell, str) and _PLAIN_NUMBER.fullmatch(cell) and not unit:
        value: Any = float(cell)
    elif isinstance(cell, float | int) or (isinstance(cell, Real) and not isinstance(cell, Rational)):
        value = cell if isinstance(cell, int) else float(cell)  # An int may be too large for a float.
    else:
        text = _without_unit(read_text(row, column), unit)
        point, comma = _number_readings(text)
        if point < comma or point > comma:
            mark = _decimal_mark(column, unit, text, context) if isinstance(cell, str) else "point"
            value = point if mark == "point" else comma
        else:
            value = comma if math.isnan(point) else point
        if math.isnan(value) and not _is_empty(text) and key_of(str(cell)) not in empty_words:
            raise refusal(column, cell, "but the model needs a number. Fix the cell, or empty it.")
    if abs(value) > MAX_MAGNITUDE:
        raise refusal(column, cell, f"but numbers must lie within ±{MAX_MAGNITUDE:g}. Fix it, or empty it.")
    return float(value)


def _is_empty(text: str) -> bool:
    return not text or (len(text) <= _SHORT_CELL and means_no_number(text))


def _without_unit(text: str, unit: str) -> str:
    return text.removesuffix(unit).rstrip(_SPACES)


def _number_readings(text: str) -> tuple[float, float]:
    """Return what a cell says if the decimal mark is a point, and if it is a comma; NaN for no number."""
    if _DOUBTFUL_NUMBER.fullmatch(text):
        return float(text), float(text.replace(".", ""))
    return _remembered_readings(text) if len(text) <= _SHORT_CELL else _readings(text)


def _readings(text: str) -> tuple[float, float]:
    text = unicodedata.normalize("NFKC", text)
    if not text.isascii():
        text = "".join("$" if unicodedata.category(c) == "Sc" else c for c in text)
    text = _CURRENCY.sub("", text.removeprefix("'"))
    text = "".join(c for c in text if c != "\0" and unicodedata.category(c) != "Cf")
    text = re.sub(
        r"^\(([0-9.,]+)\)\Z", r"-\1", re.sub("^[\u2212\u2013]", "-", text)
    )  # An accountant's minus.
    divisor, text = 100 if text.endswith("%") else 1, text.rstrip("% ")
    return _number_with(text, ".", ",") / divisor, _number_with(text, ",", ".") / divisor


_remembered_readings = lru_cache(maxsize=4096)(_readings)


def _number_with(text: str, mark: str, other_mark: str) -> float:
    try:
        plain = re.sub(f"[{other_mark} '\u2019]", "", text).replace(mark, ".", 1)
        return float(plain) if _WRITTEN_NUMBER[mark].fullmatch(text) else math.nan
    except ValueError:  # A sign, a mark or an exponent, with no digit before it.
        return math.nan


def _decimal_mark(column: str, unit: str, text: str, context: Context) -> str:
    """Settle a cell such as 1.234, by the user's word, the other cells, or else the mark of training."""
    if context.decimal:
        return context.decimal
    if ("mark", column) not in context.shown:
        own = (_without_unit(read_text(row, column), unit) for row in context.rows)
        context.shown["mark", column] = _proven_mark(own)
    if ("mark",) not in context.shown:
        cells = (
            cell.strip(_SPACES) for row in context.rows for cell in row.values() if isinstance(cell, str)
        )
        context.shown["mark",] = _proven_mark(cell for cell in cells if len(cell) <= _SHORT_CELL)
    marks = context.shown["mark", column] | context.shown["mark",]
    if not marks and context.trained_mark:
        marks = {"point", "comma"} if context.trained_mark == "both" else {context.trained_mark}
    if len(marks) == 1:
        return marks.pop()
    if not marks and (context.separator == "," or (context.separator != ";" and "," not in text)):
        return "point"
    point, comma = _number_readings(text)
    raise refusal(column, text, f"which could be {point:g} or {comma:g}. Set `decimal` to point or comma.")


def _proven_mark(cells: Iterable[str]) -> set[str]:
    """Return the mark that more cells depend on, if there is one."""
    lead = 0
    for cell in cells:
        if _PLAIN_NUMBER.fullmatch(cell):
            lead += "." in cell
        elif not cell.isalpha():
            point, comma = _number_readings(cell)
            lead += math.isnan(comma) - math.isnan(point)
    return {"point" if lead > 0 else "comma"} if lead else set()


def read_date(row: Row, column: str, order: str | None, serial: bool, context: Context) -> float:
    """Return a cell as UTC seconds since 1970, or NaN if it is empty."""
    cell = row[column]
    if isinstance(cell, datetime) and cell == cell:
        return (cell if cell.tzinfo else cell.replace(tzinfo=UTC)).timestamp()
    text = read_text(row, column).removesuffix(".0" if isinstance(cell, float) else "")
    order = context.order or order  # Only the user's own word overrides that of training.
    seconds = date_seconds(text, order)
    if seconds is None and order is None and None not in date_readings(text):
        seconds = date_seconds(text, _date_order(column, text, context))
    if seconds is not None or _is_empty(text):
        return math.nan if seconds is None else seconds
    with suppress(InputError):  # What is no number either is refused below.
        if serial and 0 <= (days := read_number(row, column, "", (), context)) <= LAST_SERIAL:
            return float(math.floor((days - SERIAL_OF_1970) * DAY + 0.5))
    raise refusal(column, cell, f"but the model needs a {order or 'valid'} date. Fix the cell, or empty it.")


def _date_order(column: str, text: str, context: Context) -> str:
    """Settle a cell such as 01/02/2024, by the other cells of its column."""
    if ("order", column) not in context.shown:
        readings = map(date_readings, {read_text(row, column) for row in context.rows})
        lone = (pair for pair in readings if pair.count(None) == 1)
        context.shown["order", column] = {MONTH_FIRST if day is None else DAY_FIRST for day, _ in lone}
    if len(orders := context.shown["order", column]) == 1:
        return min(orders)
    raise refusal(column, text, "which could have the day or the month first. Set `date_order`.")
