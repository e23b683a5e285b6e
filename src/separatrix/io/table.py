"""A table that remembers where it came from, so that every complaint can name the place."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.spelling import key_of, means_no_number, name_key
from separatrix.io.notes import counted, did_you_mean, listed, note, quoted
from separatrix.io.written_dates import DateReadings, looks_like_dates
from separatrix.io.written_numbers import DecimalMark, Readings

# How many cells are searched for a sign of the table's decimal mark.
_SAMPLE_CELLS = 20_000
_LONGEST_NUMBER = 60
_MARK, _ORDER = "--decimal", "--date-order"


class Numbers(NamedTuple):
    values: Floats  # NaN where the cell is empty or holds something else.
    strays: Bools  # Where it holds something else.


class Dates(NamedTuple):
    seconds: Floats  # Since 1970, in UTC. NaN where the cell is empty or holds something else.
    strays: Bools  # Where it holds something else.
    order: str | None  # "day-first" or "month-first"; None if no cell needed one.


def unnamed(position: int) -> str:
    return f"column {position + 1}"


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns. Those of a text file are all strings, until someone asks for them as numbers."""

    frame: pl.DataFrame
    source: str
    # Each row's line in the file, or its position in a table held in memory; both count from 1.
    places: Ints
    has_header: bool = True
    separator: str | None = None  # None for a table that never was text.
    decimal: DecimalMark | None = None  # The user's word on it.
    date_order: str | None = None  # Likewise.
    place_word: str = "row"  # What `places` count, in a table without a separator.
    # The batches of a file share this: each column's decimal mark and date order, as first read.
    habits: dict[tuple[str, str], str] | None = None

    def __len__(self) -> int:
        return self.frame.height

    def __getitem__(self, column: str) -> pl.Series:
        # Polars would read a name such as "^a$" as a pattern in every operation on the series.
        return self.frame[column].alias("")

    def filter(self, rows: Bools) -> Self:
        return self if rows.all() else replace(self, frame=self.frame.filter(rows), places=self.places[rows])

    def place(self, row: int) -> str:
        return f"{self.source}, {'line' if self.separator else self.place_word} {self.places[row]}"

    def describe_first(self, column: str, rows: Bools) -> str:
        """Begin a message about the first of the marked cells."""
        row = int(rows.argmax())
        return f"{self.place(row)}: column {quoted(column)} holds {quoted(self[column][row])}"

    def match(self, name: str) -> str | None:
        """Return the column with this name, or the only one with another spelling of it."""
        alike = self._columns_by_key.get(name_key(name), [])
        return name if name in alike else alike[0] if len(alike) == 1 else None

    def find(self, name_or_number: str | int) -> str:
        """Return the column that a user means by a name, or by a number that counts from 1."""
        wanted = str(name_or_number)
        if column := self.match(wanted):
            return column
        if wanted.isdecimal() and 1 <= int(wanted) <= self.frame.width:
            return self.frame.columns[int(wanted) - 1]
        raise self.no_such_column(wanted, self.frame.columns)

    def no_such_column(self, name: str, candidates: list[str]) -> InputError:
        if not self.has_header:
            advice = f"The file seems to have no header, so its columns are numbers 1 to {self.frame.width}."
        else:
            names = listed([quoted(column) for column in self.frame.columns], most=12)
            advice = did_you_mean(name, candidates) or f"The columns are {names}."
        return InputError(f"{self.source}: there is no column {quoted(name)}. {advice}")

    def cells(self, column: str) -> pl.Series:
        """Return a column of plain values."""
        cells = self[column]
        if not holds_plain_values(cells):
            raise InputError(
                f"{self.source}: column {quoted(column)} holds {cells.dtype} values. "
                f"Convert it to numbers or strings."
            )
        return cells

    def numbers(self, column: str, unit: str = "") -> Numbers:
        """Read a column as numbers, as far as it goes. Each may be followed by `unit`."""
        cells = self.cells(column)
        if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
            return Numbers(cells.cast(pl.Float64).to_numpy(), np.zeros(len(cells), bool))
        cells = cells.cast(pl.String)
        if unit:
            cells = cells.str.strip_suffix(unit).str.strip_chars_end()
        plain = cells.cast(pl.Float64, strict=False)
        values = plain.to_numpy()
        if self._points_are_decimal and self._habit(_MARK, column) != "," and _only_empty(cells, plain):
            if self.habits is not None and not self.decimal and cells.str.contains(".", literal=True).any():
                self._keep_habit(_MARK, column, ".")
        else:
            # Infinity is kept from the plain reading, to be refused by name.
            values = np.where(np.isinf(values), values, self._read_written_numbers(column, cells))
        return Numbers(values, _strays(cells, values))

    def dates(self, column: str, order: str | None = None) -> Dates:
        """Read a column as dates, as far as it goes. A cell that contradicts a given `order` is a stray."""
        cells = self.cells(column)
        readings = DateReadings.of(cells)
        order = order or self._keep_habit(_ORDER, column, self._find_date_order(column, readings))
        seconds = readings.seconds(order)
        return Dates(seconds, _strays(cells, seconds), order)

    def only_numbers(self, column: str, unit: str, empty_words: Collection[str]) -> Floats:
        """Read a column known to be numeric, and refuse any cell that is neither a number nor empty."""
        values, strays = self.numbers(column, unit)
        if strays.any():
            words = self[column].filter(strays).cast(str)
            strays[strays] = [key_of(word) not in empty_words for word in words]
        if strays.any():
            raise InputError(
                f"{self.describe_first(column, strays)}, but the model needs a number. "
                f"Fix the cell, or empty it."
            )
        self.refuse_extremes(column, values)
        return values

    def tell_of_unlabelled(self, column: str, labelled: Bools) -> None:
        """Count the rows that are left out for want of a target, and refuse a table of nothing else."""
        if not labelled.any():
            raise InputError(f"{self.source}: no row has a label in column {quoted(column)}.")
        if count := int((~labelled).sum()):
            note(
                f"{self.place(int(labelled.argmin()))}: column {quoted(column)} has no label. "
                f"Left out {counted(count, 'such row')}."
            )

    def refuse_extremes(self, column: str, values: Floats) -> None:
        if (extreme := np.abs(values) > MAX_MAGNITUDE).any():
            raise InputError(
                f"{self.describe_first(column, extreme)}, but numbers must lie within "
                f"±{MAX_MAGNITUDE:g}. Fix the cell, or empty it."
            )

    def _read_written_numbers(self, column: str, cells: pl.Series) -> Floats:
        readings = Readings.of(cells)
        ambiguous = readings.ambiguous()
        if self.decimal:
            return readings.values(self.decimal)
        own = self._keep_habit(_MARK, column, readings.proven_mark()) or self._habit(_MARK, column)
        if not ambiguous.any():
            return readings.values(None)
        marks = {own, self._proven_mark} - {None}
        commas_separate_cells = self.separator == ","
        has_commas = cells.filter(ambiguous).str.contains(",").any()
        if not marks and (commas_separate_cells or (self._points_are_decimal and not has_commas)):
            marks = {"."}
        if len(marks) == 1:
            return readings.values(self._keep_habit(_MARK, column, marks.pop()))
        row = ambiguous.argmax()
        raise InputError(
            f"{self.describe_first(column, ambiguous)}, which could be {readings.with_point[row]:g} "
            f"or {readings.with_comma[row]:g}. Pass --decimal point or --decimal comma."
        )

    def _find_date_order(self, column: str, readings: DateReadings) -> str | None:
        proofs, ambiguous = readings.proofs(), readings.ambiguous()
        if len(proofs) == 1:
            return next(iter(proofs))
        if not proofs and not ambiguous.any():
            return None
        if order := self.date_order or self._habit(_ORDER, column):
            return order
        if proofs:
            day, month = proofs.values()
            raise InputError(
                f"{self.describe_first(column, day)}, with the day first. "
                f"{self.describe_first(column, month)}, with the month first. Write them all one way."
            )
        others = (self[name] for name in self.frame.columns if name != column)
        orders = {o for cells in others if looks_like_dates(cells) for o in DateReadings.of(cells).proofs()}
        if len(orders) == 1:
            return orders.pop()
        raise InputError(
            f"{self.describe_first(column, ambiguous)}, which could have the day or the month first. "
            f"Pass --date-order day-first or --date-order month-first."
        )

    def _habit(self, option: str, column: str) -> str | None:
        return (self.habits or {}).get((option, column))

    def _keep_habit(self, option: str, column: str, habit: str | None) -> str | None:
        """Remember how a column is written, and refuse to read one file in two ways."""
        if habit and self.habits is not None and self.habits.setdefault((option, column), habit) != habit:
            raise InputError(
                f"{self.place(0)}: from here on, column {quoted(column)} is written in another way than "
                f"was assumed above. Write it all one way, or pass {option} to say which is meant."
            )
        return habit

    @cached_property
    def _proven_mark(self) -> str | None:
        # Polars is slow to select or list rows across thousands of columns.
        text = [column for column in self.frame.iter_columns() if column.dtype == pl.String]
        stride = 1 + len(self) * len(text) // _SAMPLE_CELLS
        cells = (column[row] for column in text for row in range(0, len(self), stride))
        sample = [cell for cell in cells if cell and len(cell) <= _LONGEST_NUMBER]
        mark = Readings.of(pl.Series(sample, dtype=pl.String)).proven_mark()
        if mark and self.habits is not None:
            self.habits[_MARK, ""] = mark
        return mark or self._habit(_MARK, "")

    @cached_property
    def _points_are_decimal(self) -> bool:
        # Spreadsheets separate cells with semicolons where a point groups thousands.
        mark = self.decimal or self._proven_mark
        return mark == "." or (mark is None and self.separator != ";")

    @cached_property
    def _columns_by_key(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for column in self.frame.columns:
            columns.setdefault(name_key(column), []).append(column)
        return columns


def holds_plain_values(cells: pl.Series) -> bool:
    return not (cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration))


def _strays(cells: pl.Series, values: Floats) -> Bools:
    """Mark the cells that gave no value, and are no way to write "empty"."""
    strays = np.isnan(values)
    if strays.any():
        missed = cells.filter(strays).cast(pl.String)
        words = [word for word in missed.drop_nulls().unique() if not _means_no_number(word)]
        strays[strays] = missed.is_in(words).fill_null(False).to_numpy()
    return strays


def _means_no_number(cell: str) -> bool:
    return len(cell) <= _LONGEST_NUMBER and means_no_number(cell)  # Tidying long texts would be slow.


def _only_empty(cells: pl.Series, plain: pl.Series) -> bool:
    """Say whether every cell that the plain reading missed is a way to write "no number"."""
    if plain.null_count() == cells.null_count():
        return True
    return all(map(_means_no_number, cells.filter(plain.is_null()).drop_nulls().unique()))


def refuse_repeated_names(names: list[str], source: str) -> None:
    first_use: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        if first_use.setdefault(name, position) != position:
            raise InputError(
                f"{source}: columns {first_use[name]} and {position} are both named {quoted(name)}. "
                f"Rename one."
            )
