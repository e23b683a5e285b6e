"""Reading a table's column as numbers, and settling which decimal mark it has."""

from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Floats
from separatrix.features.spelling import means_no_number
from separatrix.io.written_numbers import Readings

if TYPE_CHECKING:
    from separatrix.io.table import Table

# The decimal marks of a training table. With "both", its columns differed, which settles no later doubt.
TrainedMark: TypeAlias = Literal["point", "comma", "both"]

_MARKS: dict[TrainedMark, set[str]] = {"point": {"."}, "comma": {","}, "both": {".", ","}}
# How many cells are searched for a sign of the table's decimal mark.
_SAMPLE_CELLS = 20_000
_LONGEST_NUMBER = 60
_OPTION = "--decimal"


class Numbers(NamedTuple):
    values: Floats  # NaN where the cell is empty or holds something else.
    strays: Bools  # Where it holds something else.


def read_numbers(table: "Table", column: str, unit: str) -> Numbers:
    cells = table.cells(column)
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        return Numbers(cells.cast(pl.Float64).to_numpy(), np.zeros(len(cells), bool))
    cells = cells.cast(pl.String)
    if unit:
        cells = cells.str.strip_suffix(unit).str.strip_chars_end()
    plain = cells.cast(pl.Float64, strict=False)
    values = plain.to_numpy()
    if _points_are_decimal(table) and table.habit(_OPTION, column) != "," and _only_empty(cells, plain):
        if not table.decimal and cells.str.contains(".", literal=True).any():
            _keep_mark(table, column, ".")
    else:
        # Infinity is kept from the plain reading, to be refused by name.
        values = np.where(np.isinf(values), values, _read_written(table, column, cells))
    return Numbers(values, strays_among(cells, values))


def mark_of_training(table: "Table", other_columns: set[str]) -> TrainedMark | None:
    """Return the mark that numbers were read with, in all but `other_columns`, or would have been."""
    marks = {mark for column, mark in table.marks_read.items() if column not in other_columns}
    if table.decimal:
        marks = {table.decimal}
    elif not marks and table.separator and (mark := table.proven_mark or "." * (table.separator == ",")):
        marks = {mark}
    return next((name for name, its_marks in _MARKS.items() if its_marks == marks), None)


def find_proven_mark(table: "Table") -> str | None:
    # Polars is slow to select or list rows across thousands of columns.
    text = [column for column in table.frame.iter_columns() if column.dtype == pl.String]
    stride = 1 + len(table) * len(text) // _SAMPLE_CELLS
    cells = (column[row] for column in text for row in range(0, len(table), stride))
    sample = [cell for cell in cells if cell and len(cell) <= _LONGEST_NUMBER]
    mark = Readings.of(pl.Series(sample, dtype=pl.String)).proven_mark()
    if mark and table.habits is not None:
        table.habits[_OPTION, ""] = mark
    return mark or table.habit(_OPTION, "")


def strays_among(cells: pl.Series, values: Floats) -> Bools:
    """Mark the cells that gave no value, and are no way to write "empty"."""
    strays = np.isnan(values)
    if strays.any():
        missed = cells.filter(strays).cast(pl.String)
        words = [word for word in missed.drop_nulls().unique() if not _means_no_number(word)]
        strays[strays] = missed.is_in(words).fill_null(False).to_numpy()
    return strays


def _read_written(table: "Table", column: str, cells: pl.Series) -> Floats:
    readings = Readings.of(cells)
    ambiguous = readings.ambiguous()
    if table.decimal:
        return readings.values(table.decimal)
    own = _keep_mark(table, column, readings.proven_mark()) or table.habit(_OPTION, column)
    if not ambiguous.any():
        return readings.values(None)
    marks = {mark for mark in (own, table.proven_mark) if mark}
    if not marks and table.trained_mark:
        marks = _MARKS[table.trained_mark]
    has_commas = cells.filter(ambiguous).str.contains(",").any()
    if not marks and (table.separator == "," or (_points_are_decimal(table) and not has_commas)):
        marks = {"."}
    if len(marks) == 1:
        return readings.values(_keep_mark(table, column, min(marks)))
    row = ambiguous.argmax()
    raise InputError(
        f"{table.describe_first(column, ambiguous)}, which could be {readings.with_point[row]:g} "
        f"or {readings.with_comma[row]:g}. Pass --decimal point or --decimal comma."
    )


def _keep_mark(table: "Table", column: str, mark: str | None) -> str | None:
    if mark:
        table.marks_read[column] = mark
    return table.keep_habit(_OPTION, column, mark)


def _points_are_decimal(table: "Table") -> bool:
    if mark := table.decimal or table.proven_mark:
        return mark == "."
    # Spreadsheets separate cells with semicolons where a point groups thousands.
    return table.trained_mark == "point" if table.trained_mark else table.separator != ";"


def _means_no_number(cell: str) -> bool:
    return len(cell) <= _LONGEST_NUMBER and means_no_number(cell)  # Tidying long texts would be slow.


def _only_empty(cells: pl.Series, plain: pl.Series) -> bool:
    """Say whether every cell that the plain reading missed is a way to write "no number"."""
    if plain.null_count() == cells.null_count():
        return True
    return all(map(_means_no_number, cells.filter(plain.is_null()).drop_nulls().unique()))
