"""Rows of X as kernels see them. Each operation is written once, for dense and sparse rows."""

from typing import Any, NamedTuple

import numpy as np

from separatrix.core.compile import inlined, struct
from separatrix.core.lanes import LANES, load, multiply_add, prefetch, store
from separatrix.core.types import Floats, Ints

# Entries are asked for this many at a time: a cache line of indices, or two of values.
_CHUNK = 16


@struct
class DenseRows(NamedTuple):
    values: Floats

    def span(self, i: int) -> tuple[Any, Any]:
        """Return the range of positions at which `entry` finds row i."""
        return np.uint64(0), np.uint64(self.values.shape[1])

    def entry(self, i: int, position: Any) -> tuple[Any, Any]:
        """Return a column and its value."""
        return position, self.values[i, position]

    def prefetch_chunk(self, i: int, position: Any) -> None:
        at = i * self.values.shape[1] + np.int64(position)
        prefetch(self.values, at)
        prefetch(self.values, at + 8)


@struct
class SparseRows(NamedTuple):
    """CSR arrays. Indices are unsigned, which spares each access a test for a negative index."""

    values: Floats
    columns: Ints
    starts: Ints

    def span(self, i: int) -> tuple[Any, Any]:
        return np.uint64(self.starts[i]), np.uint64(self.starts[i + 1])

    def entry(self, i: int, position: Any) -> tuple[Any, Any]:
        return self.columns[position], self.values[position]

    def prefetch_chunk(self, i: int, position: Any) -> None:
        prefetch(self.columns, position)
        prefetch(self.values, position)
        prefetch(self.values, position + np.uint64(8))


Rows = DenseRows | SparseRows


@inlined
def prefetch_row(rows: Rows, i: int, limit: int) -> None:
    """Ask for up to `limit` of row i's first entries. The processor itself follows on from there."""
    start, stop = rows.span(i)
    for position in range(start, min(stop + np.uint64(7), start + np.uint64(limit)), np.uint64(_CHUNK)):
        rows.prefetch_chunk(i, position)


@inlined
def dot(rows: Rows, i: int, plane: Floats) -> float:
    """Return row i times the plane's weights, without its bias."""
    start, stop = rows.span(i)
    total = 0.0
    for position in range(start, stop):
        j, x = rows.entry(i, position)
        total += x * plane[j]
    return total


@inlined
def dot_ahead(rows: Rows, i: int, plane: Floats, upcoming: int) -> float:
    """Return `dot`, fetching an upcoming row on the way. Asking for all of it at once would stall."""
    if rows.values.ndim == 2:  # Chunks would keep a dense row's sum from vectorising.
        prefetch_row(rows, upcoming, 256)
        return dot(rows, i, plane)
    (start, stop), (ahead, ahead_stop) = rows.span(i), rows.span(upcoming)
    total, chunk = 0.0, np.uint64(_CHUNK)
    while start + chunk <= stop:
        rows.prefetch_chunk(upcoming, min(ahead, ahead_stop))
        for offset in range(chunk):
            j, x = rows.entry(i, start + offset)
            total += x * plane[j]
        start, ahead = start + chunk, ahead + chunk
    for position in range(ahead, ahead_stop, chunk):
        rows.prefetch_chunk(upcoming, position)
    for position in range(start, stop):
        j, x = rows.entry(i, position)
        total += x * plane[j]
    return total


@inlined
def add_to(rows: Rows, i: int, amount: float, plane: Floats) -> None:
    """Add a multiple of row i to the plane's weights."""
    start, stop = rows.span(i)
    for position in range(start, stop):
        j, x = rows.entry(i, position)
        plane[j] += amount * x


@inlined
def prefetch_planes(rows: Rows, i: int, planes: Floats) -> None:
    """Ask for the weights that row i will meet."""
    start, stop = rows.span(i)
    for first in range(0, planes.shape[1], LANES):
        for position in range(start, stop):
            prefetch(planes, np.int64(rows.entry(i, position)[0]) * planes.shape[1] + first)


@inlined
def dot_each(rows: Rows, i: int, planes: Floats, out: Floats) -> None:
    """Fill `out` with row i's score under as many columns of `planes`, bias included."""
    start, stop = rows.span(i)
    width = planes.shape[1]
    for first in range(0, len(out), LANES):
        left = len(out) - first
        totals = load(planes, planes.size - width + first, left)
        for position in range(start, stop):
            j, x = rows.entry(i, position)
            totals = multiply_add(x, load(planes, np.int64(j) * width + first, left), totals)
        store(out, first, left, totals)


@inlined
def add_to_each(rows: Rows, i: int, amounts: Floats, bias_entry: float, planes: Floats) -> None:
    """Add a multiple of row i, followed by `bias_entry`, to as many columns of `planes`."""
    start, stop = rows.span(i)
    width = planes.shape[1]
    for first in range(0, len(amounts), LANES):
        left = len(amounts) - first
        multiples = load(amounts, first, left)
        for position in range(start, stop):
            j, x = rows.entry(i, position)
            at = np.int64(j) * width + first
            store(planes, at, left, multiply_add(x, multiples, load(planes, at, left)))
        bias = planes.size - width + first
        store(planes, bias, left, multiply_add(bias_entry, multiples, load(planes, bias, left)))
