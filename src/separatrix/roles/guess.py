"""Deciding what each column of a training table is. No guess looks at which label a row has."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.features.categories import Categories
from separatrix.features.spelling import key_of, means_no_number
from separatrix.io.notes import quoted
from separatrix.io.table import Table, holds_plain_values
from separatrix.io.table_numbers import Numbers
from separatrix.io.written_dates import looks_like_dates
from separatrix.io.written_numbers import Readings
from separatrix.roles.columns import CategoryColumn, Column, LeftOut, NumberColumn, TextColumn
from separatrix.roles.dates import are_serials, declared_dates, serial_dates, written_dates
from separatrix.roles.identifiers import is_named_like_a_year, is_named_like_an_id, is_running_number
from separatrix.roles.prose import are_phrases, has_words, is_prose

Role = Literal["number", "category", "date", "text", "ignore"]
ROLES: tuple[Role, ...] = get_args(Role)
Names = str | int | Sequence[str | int]

_SAMPLE_ROWS = 1000
# Up to this many distinct values are a plausible set of categories, whatever they look like.
_FEW_VALUES = 20
# More sentences than this are not the names of categories, however often each comes.
_MOST_LONG_NAMES = 100
_WITH_UNIT = r"^[-+]?[0-9][0-9.,]*\s?([\p{L}°][\p{L}/²³]{0,7})$"
_TIME_OF_DAY = r"(?i)^\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?$"
_UNREAD_AMOUNT = r"^([A-Z]{3} ?-?)?[0-9]{1,3}([., ]?[0-9]{3})*[.,][0-9]{1,2}-?$"
CONSTANT = "the same in every row"
_NAMES_OR_IDS = "names or ids: too few rows share a value"


def as_list(names: Names) -> list[str | int]:
    return [names] if isinstance(names, str | int) else list(names)


def declared_roles(table: Table, choices: Mapping[Role, Sequence[str | int]]) -> dict[str, Role]:
    """Match the user's choices with the table's columns."""
    roles: dict[str, Role] = {}
    for role, names in choices.items():
        for column in map(table.find, names):
            if roles.setdefault(column, role) != role:
                raise InputError(f"Column {quoted(column)} is given to both --{roles[column]} and --{role}.")
    return roles


def read_columns(
    table: Table, names: Sequence[str], declared: Mapping[str, Role], sorted_by_target: bool = False
) -> list[Column]:
    """Where nothing else can be learned from, cells of a few words are taken for text rather than names."""
    columns = [read_column(table, name, declared.get(name), sorted_by_target) for name in names]
    left_out = [column for column in columns if isinstance(column, LeftOut)]
    if len(left_out) < len(columns):
        return columns
    cells = {each.name: table[each.name].cast(pl.String) for each in left_out if each.reason == _NAMES_OR_IDS}
    texts = {name: TextColumn(name, cells[name]) for name in cells if has_words(_sample(cells[name]))}
    return [texts.get(column.name, column) for column in columns]


def read_column(table: Table, name: str, declared: Role | None, sorted_by_target: bool) -> Column:
    report(f"Reading column {quoted(name)}")
    if declared == "ignore":
        return LeftOut(name, "as asked", as_asked=True)
    if declared == "category":
        return CategoryColumn(name, Categories.of(table.cells(name)))
    if declared == "number":
        return declared_numbers(table, name)
    if declared == "date":
        return declared_dates(table, name)
    if declared == "text":
        return TextColumn(name, table.cells(name).cast(pl.String))

    cells = table[name]
    if not holds_plain_values(cells):
        return LeftOut(name, f"{cells.dtype} values are not supported")
    if cells.dtype in (pl.Date, pl.Datetime):
        return _guess_from_dates(table, name)
    unit = usual_unit(cells)
    if unit or cells.dtype.is_numeric() or (cells.dtype == pl.String and _may_hold_numbers(cells)):
        numbers = table.numbers(name, unit)
        if _are_numbers(table, name, numbers):
            return _guess_from_numbers(table, NumberColumn(name, numbers.values, unit=unit), sorted_by_target)
    return _guess_from_dates(table, name) if looks_like_dates(cells) else _guess_from_text(name, cells)


def declared_numbers(table: Table, name: str) -> NumberColumn:
    unit = usual_unit(table.cells(name), fewest_values=0)
    values, strays = table.numbers(name, unit)
    if np.isnan(values).all():
        raise InputError(
            f"{table.source}: column {quoted(name)} holds no numbers. Do not pass it to --number."
        )
    table.refuse_extremes(name, values)
    words = table[name].filter(strays).unique().to_list()
    return NumberColumn(name, values, tuple(sorted(set(map(key_of, words)))), unit)


def _sample(cells: pl.Series) -> pl.Series:
    known = cells.drop_nulls()
    return known.gather_every(1 + len(known) // _SAMPLE_ROWS)


def usual_unit(cells: pl.Series, fewest_values: int = _FEW_VALUES) -> str:
    """Return the unit, such as "kg", that nearly every cell ends in. A few sizes ("8 GB") are categories."""
    if cells.dtype != pl.String or not cells.head(_SAMPLE_ROWS).cast(pl.Float64, strict=False).has_nulls():
        return ""
    written = _sample(cells).unique()
    units = written.str.extract(_WITH_UNIT).drop_nulls()
    if len(units) <= fewest_values:
        return ""
    unit = str(units.mode().min())
    return unit if 10 * int((units == unit).sum()) >= 9 * len(written) else ""


def are_codes(cells: pl.Series) -> bool:
    """Leading zeros, as in the postcode 02134, show that digits name something and do not count it."""
    return cells.dtype == pl.String and bool(cells.str.contains(r"^0\d{3,}$").any())


def _may_hold_numbers(cells: pl.Series) -> bool:
    """Spare a column of words the cost of being read as numbers."""
    if cells.cast(pl.Float64, strict=False).null_count() < len(cells):
        return True
    words = _sample(cells).unique()
    return all(map(means_no_number, words)) or not np.isnan(Readings.of(words).values(None)).all()


def _are_numbers(table: Table, name: str, numbers: Numbers) -> bool:
    """Tell numbers from categories, and refuse a column of numbers that a few other cells spoil."""
    known = numbers.values[~np.isnan(numbers.values)]
    stray_count = int(numbers.strays.sum())
    if stray_count == 0 or len(known) == 0:
        return len(known) > 0
    if len(np.unique(known)) > _FEW_VALUES:
        spoilt = 9 * stray_count <= len(known) or table[name].filter(numbers.strays).n_unique() <= 3
    else:  # 0, 1, 2 and "3+" are categories; a lone "l" among them is a slip.
        spoilt = 100 * stray_count <= len(known) or (stray_count == 1 and len(known) >= 5)
    if spoilt and not is_named_like_an_id(name):
        argument = shlex.quote(name)
        raise InputError(
            f"{table.describe_first(name, numbers.strays)} but is otherwise numeric. Fix the cell, or pass "
            f"--category {argument}, or --number {argument} to read such cells as empty."
        )
    return False


def _guess_from_numbers(table: Table, column: NumberColumn, sorted_by_target: bool) -> Column:
    name, values = column.name, column.values
    cells = table[name]
    known = values[~np.isnan(values)]
    if len(known) == len(values) and known.min() == known.max():
        return LeftOut(name, CONSTANT)
    if not column.unit and are_serials(name, known):
        return serial_dates(name, values)
    if np.isfinite(known).all() and (known == np.round(known)).all():
        if is_running_number(known, sorted_by_target) and not is_named_like_a_year(name):
            return LeftOut(name, "a running number or id")
        if are_codes(cells) or is_named_like_an_id(name):
            return _guess_from_text(name, cells)
    table.refuse_extremes(name, values)
    return column


def _guess_from_dates(table: Table, name: str) -> Column:
    if table[name].n_unique() == 1 or table[name].null_count() == len(table):
        return LeftOut(name, CONSTANT)
    return written_dates(table, name)


def _guess_from_text(name: str, cells: pl.Series) -> Column:
    text = cells.cast(pl.String).drop_nulls()
    distinct = text.unique()
    empty_words = [word for word in distinct.filter(distinct.str.len_bytes() <= 4) if not key_of(word)]
    text = text.filter(~text.is_in(empty_words)) if empty_words else text
    count = len(distinct) - len(empty_words)
    if count == 0:
        return LeftOut(name, "empty in every row")
    sample = _sample(text)
    # Sentences that few rows share are copies of one text. Those that many share are the names of categories.
    are_varied = count > max(_FEW_VALUES, len(text) / 10) or 2 * count > max(len(text), 4)
    if (are_varied or count > _MOST_LONG_NAMES) and (is_prose(sample) or are_phrases(name, sample)):
        return TextColumn(name, cells.cast(pl.String))
    # A value with only a row or two would be learnt by heart. An id may have a few rows for each customer.
    fewest_repeats = 20 if is_named_like_an_id(name) else 3
    if (fewest_repeats * count > len(text) and count > _FEW_VALUES) or (count == len(cells) and count >= 5):
        return LeftOut(name, _why_few_repeat(sample))
    categories = Categories.of(cells)
    if len(categories.keys) == 1:
        return LeftOut(name, CONSTANT)
    return CategoryColumn(name, categories)


def _why_few_repeat(sample: pl.Series) -> str:
    if _mostly(sample, _WITH_UNIT):
        return "numbers in several units: convert them to one"
    if _mostly(sample, _UNREAD_AMOUNT):
        return "amounts with a currency code before them or a minus after: write them as plain numbers"
    return "times of day, with no date" if _mostly(sample, _TIME_OF_DAY) else _NAMES_OR_IDS


def _mostly(sample: pl.Series, pattern: str) -> bool:
    return 10 * int(sample.str.contains(pattern).sum()) >= 9 * len(sample)
