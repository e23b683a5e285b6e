"""A sample of bounded size from all through the files. Roles, knots and first choices come from it."""

import io
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_CLASSES
from separatrix.core.progress import report
from separatrix.core.shards import Shards
from separatrix.core.types import Ints
from separatrix.io.frames import table_of
from separatrix.io.notes import DataWarning, note
from separatrix.io.several import Heading, JoinedTable
from separatrix.io.table import holds_plain_values
from separatrix.workflow.large.pieces import Piece, draws_of
from separatrix.workflow.task import REGRESSION, guess_task

MOST_ROWS, _FEWEST_ROWS = 100_000, 500
# Rows are taken in runs, as only neighbours show that a column is a running number.
_RUN = 16
# Tuning holds the sample many times over.
_SHARE_OF_MEMORY, _BYTES_A_CELL = 0.015, 16


class Census(NamedTuple):
    heading: Heading
    rows: int
    size: int  # In bytes.
    # A sample could miss a rare class, or the one row in which a column differs. So these rows join it:
    labels: dict[Any, list[int]] | None  # The first two of each label, unless there are too many for classes.
    values: dict[str, dict[str | None, int]]  # The first of each column's first two values.
    lowest: int  # Of a LIBSVM file's indices.
    highest: int
    notes: tuple[str, ...]

    @classmethod
    def of(cls, target: str | int, piece: Piece) -> "Census":
        table, ids, X, notes = piece
        values = {}
        for name in table.frame.columns:
            if holds_plain_values(cells := table[name]):
                rows = [0, cells.ne_missing(cells.head(1)).arg_max() or 0]
                values[name] = dict(zip(cells.gather(rows).cast(pl.String), ids[rows].tolist(), strict=True))
        frame = pl.DataFrame({"label": table.cells(table.find(target)), "id": ids})
        labels = None
        if frame["label"].n_unique() <= MAX_CLASSES:
            firsts = frame.group_by(pl.col("label").cast(pl.String)).agg(pl.col("id").head(2))
            labels = dict(firsts.iter_rows())
        indices = np.zeros(0, int) if X is None else X.indices
        size = int(table.frame.estimated_size()) + _BYTES_A_CELL * (
            len(table) * table.frame.width + len(indices)
        )
        ends = int(indices.min(initial=1)), int(indices.max(initial=-1))
        return cls(Heading.of(table), len(table), size, labels, values, *ends, notes)

    def merged(self, other: "Census") -> "Census":
        self.heading.check(other.heading)
        labels = None
        if self.labels is not None and other.labels is not None:
            later = {label: [*self.labels.get(label, ()), *ids][:2] for label, ids in other.labels.items()}
            labels = labels if len(both := self.labels | later) > MAX_CLASSES else both
        values = {
            name: ours if len(ours) > 1 else other.values.get(name, {}) | ours
            for name, ours in self.values.items()
        }
        ends = min(self.lowest, other.lowest), max(self.highest, other.highest)
        sizes = self.rows + other.rows, self.size + other.size
        return Census(self.heading, *sizes, labels, values, *ends, self.notes + other.notes)

    def holds_amounts(self) -> bool:
        cells = pl.Series(
            [label for label, rows in (self.labels or {}).items() for _ in rows], dtype=pl.String
        )
        with warnings.catch_warnings(action="ignore", category=DataWarning), suppress(InputError):
            return guess_task(table_of(cells.to_frame("label"), ""), "label") == REGRESSION
        return False

    def witnesses(self, are_classes: bool) -> Ints:
        wanted = self.labels if self.labels and (are_classes or not self.holds_amounts()) else {}
        labels = [row for rows in wanted.values() for row in rows]
        return np.unique([*labels, *(row for rows in self.values.values() for row in rows.values())])


def take_sample(
    pieces: Shards[Piece], target: str | int, source: str, memory: int, *, are_classes: bool
) -> tuple[Census, Piece]:
    """The sample keeps the order of the files, and holds every row if they are few."""
    report("Counting the rows")
    census = pieces.total(partial(Census.of, target), Census.merged)
    for message in census.notes:
        note(message)
    wanted = min(max(_SHARE_OF_MEMORY * memory * census.rows / census.size, _FEWEST_ROWS), MOST_ROWS)
    report("Taking a sample")
    parts = list(pieces.each(partial(_taken, wanted / census.rows, census.witnesses(are_classes))))
    tables, ids, matrices, _ = zip(*(part for part in parts if len(part.ids)), strict=True)
    X = None if matrices[0] is None else sparse.vstack(matrices, "csr")
    return census, Piece(JoinedTable.of(tables, source), np.concatenate(ids), X)


def _taken(share: float, witnesses: Ints, piece: Piece) -> Piece:
    table, ids, X, _ = piece
    rows = (draws_of(ids // _RUN, 0) < share) | np.isin(ids, witnesses)
    table = table.filter(rows)
    # Chosen strings would keep the text of all the others alive. The oldest format has no such views.
    copy = io.BytesIO()
    table.frame.write_ipc(copy, compat_level=pl.CompatLevel.oldest())
    return Piece(
        replace(table, frame=pl.read_ipc(copy.getvalue())), ids[rows], None if X is None else X[rows]
    )
