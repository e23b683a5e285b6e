"""A table that remembers where it came from, so that every complaint can name the place."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.spelling import key_of, name_key
from separatrix.io.notes import counted, did_you_mean, listed, note, quoted
from separatrix.io.table_dates import Dates, read_dates
from separatrix.io.table_numbers import Numbers, TrainedMark, find_proven_mark, read_numbers
from separatrix.io.written_numbers import DecimalMark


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
    trained_mark: TrainedMark | None = None  # A model's. It settles what the cells leave in doubt.
    # The decimal mark of each column that has been read with one.
    marks_read: dict[str, str] = field(default_factory=dict)
    labels_are_names: bool = False  # Folders' names, among which "null" and "NA" are classes like any other.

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
        return read_numbers(self, column, unit)

    def dates(self, column: str, order: str | None = None) -> Dates:
        """Read a column as dates, as far as it goes. A cell that contradicts a given `order` is a stray."""
        return read_dates(self, column, order)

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

    def habit(self, option: str, column: str) -> str | None:
        return (self.habits or {}).get((option, column))

    def keep_habit(self, option: str, column: str, habit: str | None) -> str | None:
        """Remember how a column is written, and refuse to read one file in two ways."""
        if habit and self.habits is not None and self.habits.setdefault((option, column), habit) != habit:
            raise InputError(
                f"{self.place(0)}: from here on, column {quoted(column)} is written in another way than "
                f"was assumed above. Write it all one way, or pass {option} to say which is meant."
            )
        return habit

    @cached_property
    def proven_mark(self) -> str | None:
        """The decimal mark that the table's cells show, if any do."""
        return find_proven_mark(self)

    @cached_property
    def _columns_by_key(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for column in self.frame.columns:
            columns.setdefault(name_key(column), []).append(column)
        return columns


def holds_plain_values(cells: pl.Series) -> bool:
    return not (cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration))


def refuse_repeated_names(names: list[str], source: str) -> None:
    first_use: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        if first_use.setdefault(name, position) != position:
            raise InputError(
                f"{source}: columns {first_use[name]} and {position} are both named {quoted(name)}. "
                f"Rename one."
            )
