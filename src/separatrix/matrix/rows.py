"""Rows of X as kernels see them. Each operation is written once, for dense and sparse rows."""

from typing import Any, NamedTuple

import numpy as np

from separatrix.core.compile import inlined, struct
from separatrix.core.lanes import LANES, load, multiply_add, prefetch, store
from separatrix.core.types import Floats, Ints


@struct
class DenseRows(NamedTuple):
    values: Floats

    def span(self, i: int) -> tuple[Any, Any]:
        """Return the range of positions at which `entry` finds row i."""
        return 0, self.values.shape[1]

    def entry(self, i: int, position: int) -> tuple[Any, Any]:
        """Return a column and its value."""
        return position, self.values[i, position]

    def prefetch(self, i: int) -> None:
        prefetch(self.values, i * self.values.shape[1])
        prefetch(self.values, i * self.values.shape[1] + 8)


@struct
class SparseRows(NamedTuple):
    """CSR arrays. Indices are unsigned, which spares each access a test for a negative index."""

    values: Floats
    columns: Ints
    starts: Ints

    def span(self, i: int) -> tuple[Any, Any]:
        return np.uint64(self.starts[i]), np.uint64(self.starts[i + 1])

    def entry(self, i: int, position: int) -> tuple[Any, Any]:
        return self.columns[position], self.values[position]

    def prefetch(self, i: int) -> None:
        start = np.int64(self.starts[i])
        for position in range(start, min(np.int64(self.starts[i + 1]), start + 256), 16):
            prefetch(self.columns, position)
            prefetch(self.values, position)
            prefetch(self.values, position + 8)


Rows = DenseRows | SparseRows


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
def add_to(rows: Rows, i: int, amount: float, plane: Floats) -> None:
    """Add a multiple of row i to the plane's weights."""
    start, stop = rows.span(i)
    for position in range(start, stop):
        j, x = rows.entry(i, position)
        plane[j] += amount * x


@inlined
def dot_each(rows: Rows, i: int, planes: Floats, out: Floats) -> None:
    """Fill `out` with row i's score under each column of `planes`, bias included."""
    start, stop = rows.span(i)
    count = len(out)
    for first in range(0, count, LANES):
        totals = load(planes, planes.size - count + first, count - first)
        for position in range(start, stop):
            j, x = rows.entry(i, position)
            totals = multiply_add(x, load(planes, np.int64(j) * count + first, count - first), totals)
        store(out, first, count - first, totals)


@inlined
def add_to_each(rows: Rows, i: int, amounts: Floats, bias_entry: float, planes: Floats) -> None:
    """Add a multiple of row i, followed by `bias_entry`, to each column of `planes`."""
    start, stop = rows.span(i)
    count = len(amounts)
    for first in range(0, count, LANES):
        multiples, left = load(amounts, first, count - first), count - first
        for position in range(start, stop):
            j, x = rows.entry(i, position)
            at = np.int64(j) * count + first
            store(planes, at, left, multiply_add(x, multiples, load(planes, at, left)))
        at = planes.size - left
        store(planes, at, left, multiply_add(bias_entry, multiples, load(planes, at, left)))
