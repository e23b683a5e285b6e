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
from separatrix.io.written_numbers import DecimalMark, Readings

# How many cells are searched for a sign of the table's decimal mark.
_SAMPLE_CELLS = 20_000


class Numbers(NamedTuple):
    values: Floats  # NaN where the cell is empty or holds something else.
    strays: Bools  # Where it holds something else.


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

    def __len__(self) -> int:
        return self.frame.height

    def __getitem__(self, column: str) -> pl.Series:
        # Polars would read a name such as "^a$" as a pattern in every operation on the series.
        return self.frame[column].alias("")

    def filter(self, rows: Bools) -> Self:
        return self if rows.all() else replace(self, frame=self.frame.filter(rows), places=self.places[rows])

    def place(self, row: int) -> str:
        return f"{self.source}, {'line' if self.separator else 'row'} {self.places[row]}"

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
        if not (self._points_are_decimal and _only_empty(cells, plain)):
            # Infinity is kept from the plain reading, to be refused by name.
            values = np.where(np.isinf(values), values, self._read_written_numbers(column, cells))
        strays = np.isnan(values)
        if strays.any():
            words = cells.filter(strays).drop_nulls().unique().to_list()
            strays &= cells.is_in([w for w in words if not means_no_number(w)]).fill_null(False).to_numpy()
        return Numbers(values, strays)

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
        if self.decimal or not ambiguous.any():
            return readings.values(self.decimal)
        marks = {readings.proven_mark(), self._proven_mark} - {None}
        if len(marks) == 1:
            return readings.values(marks.pop())
        commas_separate_cells = self.separator == ","
        has_commas = cells.filter(ambiguous).str.contains(",").any()
        if not marks and (commas_separate_cells or (self._points_are_decimal and not has_commas)):
            return readings.values(".")
        row = ambiguous.argmax()
        raise InputError(
            f"{self.describe_first(column, ambiguous)}, which could be {readings.with_point[row]:g} "
            f"or {readings.with_comma[row]:g}. Pass --decimal point or --decimal comma."
        )

    @cached_property
    def _proven_mark(self) -> DecimalMark | None:
        text = self.frame.select(pl.col(pl.String))
        rows = text.gather_every(1 + text.height * text.width // _SAMPLE_CELLS).rows() if text.width else []
        sample = [cell for row in rows for cell in row]
        return Readings.of(pl.Series(sample, dtype=pl.String)).proven_mark()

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


def _only_empty(cells: pl.Series, plain: pl.Series) -> bool:
    """Say whether every cell that the plain reading missed is a way to write "no number"."""
    if plain.null_count() == cells.null_count():
        return True
    return all(map(means_no_number, cells.filter(plain.is_null()).drop_nulls().unique()))


def refuse_repeated_names(names: list[str], source: str) -> None:
    first_use: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        if first_use.setdefault(name, position) != position:
            raise InputError(
                f"{source}: columns {first_use[name]} and {position} are both named {quoted(name)}. "
                f"Rename one."
            )
