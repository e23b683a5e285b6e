"""What makes rows depend on each other, and so what folds must respect: groups, copies and time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.types import Floats, Ints
from separatrix.features.categories import Categories
from separatrix.features.spelling import EMPTY, means_no_number
from separatrix.io.notes import counted, note, quoted
from separatrix.io.table import Table
from separatrix.io.written_dates import looks_like_dates
from separatrix.workflow.duplicates import ALONE, count_copies, merged


@dataclass(frozen=True, eq=False)
class Dependence:
    groups: Ints | None = None  # Rows with the same number are never on both sides of a fold.
    times: Floats | Ints | None = None
    group_column: str | None = None
    time_column: str | None = None
    copied_rows: int = 0

    @classmethod
    def of_copies(cls, copies: Sequence[Ints]) -> Self:
        return cls(merged(copies), copied_rows=count_copies(copies))

    @classmethod
    def of_table(cls, table: Table, group: str | None, time: str | None, copies: Sequence[Ints]) -> Self:
        declared = [] if group is None else [_read_groups(table, group)]
        groups = merged([*declared, *copies])
        if groups is not None and not groups.any():
            raise InputError(
                f"{table.source}: copied rows or texts link every row to every other, so none can be held "
                f"out. Remove the copies, or pass the copied text to --ignore."
            )
        times = None if time is None else _read_times(table, time)
        return cls(groups, times, group, time, count_copies(copies))

    def summary(self) -> dict[str, object]:
        return {"group": self.group_column, "time": self.time_column, "copied_rows": self.copied_rows}


def note_ungrouped(first_place: str, column: str, rows: int) -> None:
    note(
        f"{first_place}: column {quoted(column)} names no group. "
        f"Took {counted(rows, 'such row')} to be unrelated to any other."
    )


def _read_groups(table: Table, column: str) -> Ints:
    found = Categories.of(table.cells(column), match_case=True)  # Ids such as "aB3" and "Ab3" differ.
    is_empty = found.positions_in([EMPTY]) == 0
    if len(found.keys) - is_empty.any() < 2:
        raise InputError(
            f"{table.source}: column {quoted(column)} names fewer than two groups, so none can be held out. "
            f"Pass another column to --group."
        )
    if is_empty.any():
        note_ungrouped(table.place(int(is_empty.argmax())), column, int(is_empty.sum()))
    return np.where(is_empty, ALONE, found.codes)


def _read_times(table: Table, column: str) -> Floats:
    moments = _as_moments(table, column)
    if (unknown := np.isnan(moments)).any():
        cell = table[column][int(unknown.argmax())]
        if cell is None or means_no_number(str(cell)):
            raise InputError(
                f"{table.place(int(unknown.argmax()))}: column {quoted(column)} is empty, so the row has no "
                f"place in time. Fill the cell, or remove the row."
            )
        raise InputError(
            f"{table.describe_first(column, unknown)}, which --time cannot put in order. "
            f"Write every cell as a number, or every cell as a date such as 2024-03-31 or 2024-03-31 14:05."
        )
    if moments.min() == moments.max():
        raise InputError(
            f"{table.source}: column {quoted(column)} is the same in every row, so there is no past to learn "
            f"from. Pass another column to --time."
        )
    return moments


def _as_moments(table: Table, column: str) -> Floats:
    """Return numbers that sort as the cells' times do, and NaN for a cell that shows no time."""
    cells = table.cells(column)
    if cells.dtype == pl.Time:
        return cells.to_physical().cast(pl.Float64).to_numpy()
    return table.dates(column).seconds if looks_like_dates(cells) else table.numbers(column).values
