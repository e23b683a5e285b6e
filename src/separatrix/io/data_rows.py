"""Telling examples from the other rows of a text file or a sheet: headers, empty rows and totals."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from separatrix.core.types import Bools, Floats
from separatrix.io.notes import counted, note
from separatrix.io.table import Table
from separatrix.io.written_numbers import Readings

_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt):?", re.IGNORECASE)


class Part(NamedTuple):
    """Consecutive rows of strings. A file's first row is its header, if it has one."""

    table: Table
    blank: Bools  # Which rows are blank lines.


def data_rows(
    parts: Iterable[Part], read_again: Callable[[], Iterable[Part]] | None = None
) -> Iterator[Table]:
    """Yield the examples: in batches if the parts can be read again, or else as one table.

    A row of empty cells amid others stays, to keep predictions in step.
    """
    skipped = {"empty row": 0, "repeated header": 0, "row of totals": 0}
    held: list[Table] = []
    is_all_held = True
    for table in _bodies(parts, skipped):
        # Only the last filled row can be the totals, so with two more below, those held are examples.
        if read_again and held and _filled(table).sum() > 1:
            yield _joined(held)
            held, is_all_held = [], False
        held.append(table)

    table = _joined(held)
    ends = [0, *(np.flatnonzero(_filled(table))[-2:] + 1)]
    everything = [table] if is_all_held or not read_again else _bodies(read_again(), dict(skipped))
    if ends[-1] and _is_totals_row(table.frame.slice(ends[-1] - 1, 1), everything):
        skipped["row of totals"] = 1
        ends.pop()
    skipped["empty row"] += len(table) - ends[-1] - skipped["row of totals"]
    if counts := [counted(int(count), kind) for kind, count in skipped.items() if count]:
        note(f"{table.source}: skipped {' and '.join(counts)}.")
    yield table.filter(np.arange(len(table)) < ends[-1])


def _bodies(parts: Iterable[Part], skipped: dict[str, int]) -> Iterator[Table]:
    """Drop blank lines and headers, and count them."""
    header = None
    for table, blank in parts:
        headers = np.zeros(len(table), bool)
        if table.has_header and len(table):
            skipped["repeated header"] -= header is None
            header = header or table.frame.row(0)
            headers = _rows_equal_to(header, table)
        # With one column, a blank line is how an empty cell is written.
        empty = blank & (table.frame.width > 1)
        skipped["repeated header"] += int(headers.sum())
        skipped["empty row"] += int(empty.sum())
        yield table.filter(~(empty | headers))


def _rows_equal_to(row: Sequence[str | None], table: Table) -> Bools:
    rows = np.arange(len(table))
    for position, (name, cell) in enumerate(zip(table.frame.columns, row, strict=True)):
        if len(rows) <= 1:  # Spares a wide table a call for each column.
            rows = rows[[table.frame.row(i)[position:] == row[position:] for i in rows.tolist()]]
            break
        cells = table[name] if len(rows) == len(table) else table[name].gather(rows)
        # The second of two joined files brings its byte-order mark along.
        rows = rows[
            (cells.is_in([cell, f"\ufeff{cell}"]) if cell else cells.is_null()).fill_null(False).to_numpy()
        ]
    marked = np.zeros(len(table), bool)
    marked[rows] = True
    return marked


def _filled(table: Table) -> Bools:
    filled = np.zeros(len(table), bool)
    for cells in table.frame:
        filled |= cells.is_not_null().to_numpy()
        if filled.all():
            break
    return filled


def _joined(tables: list[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    frame = pl.concat([table.frame for table in tables], rechunk=True)
    return replace(tables[0], frame=frame, places=np.concatenate([table.places for table in tables]))


def _is_totals_row(last: pl.DataFrame, everything: Iterable[Table]) -> bool:
    position, word = next((i, cell) for i, cell in enumerate(last.row(0)) if cell)
    if not _TOTAL.fullmatch(word):
        return False
    # "Total" can also be a name, but then it repeats, or its row is complete and sums nothing.
    is_complete = None not in last.row(0)
    repeats, sums, terms = 0, np.zeros((last.width, 2)), np.zeros((last.width, 2))
    for table in everything:
        repeats += int((table.frame[:, position] == word).sum())
        if is_complete:
            for column, cells in enumerate(table.frame):
                numbers = _under_each_mark(cells)
                sums[column] += numbers.sum(axis=1)
                terms[column] += np.count_nonzero(numbers, axis=1)
    totals = np.array([_under_each_mark(cells)[:, 0] for cells in last])
    # The cells may be rounded.
    adds_up = (terms > 2) & (totals != 0) & np.isclose(sums - totals, totals, rtol=1e-3, atol=0)
    return repeats == 1 and (not is_complete or bool(adds_up.any()))


def _under_each_mark(cells: pl.Series) -> Floats:
    readings = Readings.of(cells.alias(""))
    return np.nan_to_num([readings.values("."), readings.values(",")], posinf=0, neginf=0)
