"""Files as pieces of bounded size, parsed but not yet understood."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from separatrix.core.limits import MAX_COLUMNS
from separatrix.core.shards import Shards
from separatrix.core.threads import blocks
from separatrix.core.types import Data, Ints
from separatrix.io.disk_shards import DiskShards
from separatrix.io.files import PathLike, name_of
from separatrix.io.libsvm_batches import read_libsvm_batches
from separatrix.io.several import Heading
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, read_batches
from separatrix.model.libsvm_inputs import label_table
from separatrix.workflow.large.notes import collected_notes

_LINE_BITS = 40
MOST_CELLS, _MOST_ROWS = 1_500_000, 100_000


class Piece(NamedTuple):
    table: Table  # For a LIBSVM file, its labels.
    ids: Ints  # Each row's file and line, which is the same however the files are cut.
    X: Data | None = None  # A LIBSVM file's values, at the indices that it writes.
    notes: tuple[str, ...] = ()  # What parsing on a worker had to tell.


@dataclass(frozen=True)
class Parser:
    is_libsvm: bool
    names: Sequence[str | int]  # The columns that the user mentioned.
    options: ReadOptions

    def pieces(self, number: int, path: PathLike) -> Iterator[Piece]:
        for table, X in self._batches(path):
            for name in self.names:
                table.find(name)
            # A batch may hold far more cells than bytes. Each takes eight or more, several times over.
            size = min(_MOST_ROWS, max(1, MOST_CELLS // table.frame.width))
            for rows in blocks(slice(0, len(table)), -(-len(table) // -(-len(table) // size))):
                part = replace(table, frame=table.frame[rows], places=table.places[rows], habits=None)
                ids = part.places.astype(np.int64) + (number << _LINE_BITS)
                yield Piece(part, ids, None if X is None else X[rows])

    def all_pieces(self, files: Sequence[PathLike]) -> Iterator[Piece]:
        """A file that disagrees with the first is refused as soon as it is met."""
        heading = None
        for number, path in enumerate(files):
            for piece in self.pieces(number, path):
                heading = heading or Heading.of(piece.table)
                heading.check(Heading.of(piece.table))
                yield piece

    def whole(self, file: tuple[int, PathLike]) -> Piece:
        with collected_notes() as notes:
            tables, ids, matrices, _ = zip(*self.pieces(*file), strict=True)
        frame = pl.concat([table.frame for table in tables], how="vertical_relaxed")
        table = replace(tables[0], frame=frame, places=np.concatenate([table.places for table in tables]))
        X = sparse.vstack(matrices, "csr") if self.is_libsvm else None
        return Piece(table, np.concatenate(ids), X, tuple(notes))

    def _batches(self, path: PathLike) -> Iterator[tuple[Table, Data | None]]:
        if not self.is_libsvm:
            expected = [name for name in self.names if isinstance(name, str)]
            yield from ((table, None) for table in read_batches(path, expected, self.options))
            return
        rows = 0
        for part in read_libsvm_batches(path, MAX_COLUMNS + 1, 0):
            yield label_table(part.labels, name_of(path), rows), part.X
            rows += len(part.labels)


@contextmanager
def pieces_of(files: Sequence[PathLike], parser: Parser, scheduler: str | None) -> Iterator[Shards[Piece]]:
    """Yield shards that parse the files when asked: here, or with each file on one of a cluster's workers."""
    if scheduler is None:
        yield DiskShards(lambda: parser.all_pieces(files))
        return
    from separatrix.cluster.files import shards_on_cluster

    with shards_on_cluster(scheduler, list(enumerate(str(Path(file).absolute()) for file in files))) as paths:
        yield paths.mapped(parser.whole)


def draws_of(keys: Ints, seed: int) -> np.ndarray:
    """Return a number from 0 to 1 for each key, as if at random, but the same for the same key and seed."""
    return np.asarray((pl.Series(keys).hash(seed).to_numpy() >> np.uint64(11)) / 2.0**53)
