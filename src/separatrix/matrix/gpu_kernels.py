"""Loops over X on the GPU, which CuPy compiles from Python. They read any layout, and add in float64.

Each sum is shared among lanes, a thread each, which are added afterwards. So no thread waits for another,
and the order of addition is fixed.
"""

import warnings
from collections.abc import Callable
from typing import Any

import cupy
from cupyx import jit

from separatrix.core.types import Floats, Ints

_BLOCK_THREADS = 256
# Enough threads to keep the largest cards' memory busy, unless each would get fewer than so many cells.
_THREADS, _LEAST_CELLS = 1 << 19, 16
# Neighbouring threads read this many neighbouring cells.
_NEIGHBOURS = 8


def _rawkernel(function: Callable[..., Any], *, device: bool = False) -> Any:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # It calls itself experimental.
        return jit.rawkernel(mode="numpy", device=device)(function)


def _share_of_thread(n_sums: int, length: int, n_lanes: int, neighbours: int) -> tuple[int, int, int]:
    """Return this thread's sum, its lane, and how many cells it adds."""
    thread = jit.grid(1)
    lane = thread // (neighbours * n_sums) * neighbours + thread % neighbours
    return thread // neighbours % n_sums, lane, (length - lane + n_lanes - 1) // n_lanes


_share = _rawkernel(_share_of_thread, device=True)


@_rawkernel
def row_products(
    X: Floats, rows: Ints, plane: Floats, out: Floats, n: int, d: int, lanes: int, near: int
) -> None:
    k, lane, count = _share(n, d, lanes, near)
    if lane < lanes:
        i, total = rows[k], 0.0
        for step in range(count):
            j = lane + step * lanes
            total += X[i, j] * plane[j]
        out[lane, k] = total


@_rawkernel
def row_squares(
    X: Floats, rows: Ints, centre: Floats, scales: Floats, out: Floats, n: int, d: int, lanes: int, near: int
) -> None:
    k, lane, count = _share(n, d, lanes, near)
    if lane < lanes:
        i, total = rows[k], 0.0
        for step in range(count):
            j = lane + step * lanes
            x = (X[i, j] - centre[j]) * scales[j]
            total += x * x
        out[lane, k] = total


@_rawkernel
def column_products(
    X: Floats, rows: Ints, amounts: Floats, out: Floats, n: int, d: int, lanes: int, near: int
) -> None:
    """The column of ones comes last."""
    j, lane, count = _share(d + 1, n, lanes, near)
    if lane < lanes:
        total = 0.0
        if j < d:
            for step in range(count):
                k = lane + step * lanes
                total += amounts[k] * X[rows[k], j]
        else:
            for step in range(count):
                total += amounts[lane + step * lanes]
        out[lane, j] = total


@_rawkernel
def column_moments(
    X: Floats, rows: Ints, weights: Floats, shift: Floats, out: Floats, n: int, d: int, lanes: int, near: int
) -> None:
    """Sum the first powers of each column less its shift, and after them the second."""
    j, lane, count = _share(d, n, lanes, near)
    if lane < lanes:
        own, first, second = shift[j], 0.0, 0.0
        for step in range(count):
            k = lane + step * lanes
            x = X[rows[k], j] - own
            first += weights[k] * x
            second += weights[k] * x * x
        out[lane, j] = first
        out[lane, d + j] = second


@_rawkernel
def gather(
    X: Floats,
    rows: Ints,
    factors: Floats,
    centre: Floats,
    scales: Floats,
    out: Floats,
    n: int,
    d: int,
    lanes: int,
    near: int,
) -> None:
    """Write picked rows, standardised, and then a 1, all times the row's factor."""
    j, lane, count = _share(d + 1, n, lanes, near)
    if lane < lanes:
        if j < d:
            own, scale = centre[j], scales[j]
            for step in range(count):
                k = lane + step * lanes
                out[k, j] = (X[rows[k], j] - own) * (scale * factors[k])
        else:
            for step in range(count):
                k = lane + step * lanes
                out[k, j] = scales[j] * factors[k]


def along_rows(kernel: Any, X: Floats, rows: Ints, *arguments: Floats) -> Floats:
    """Return the kernel's sum for each picked row."""
    return _summed(kernel, X, rows, arguments, axis=1, n_sums=len(rows), width=len(rows))


def down_columns(kernel: Any, X: Floats, rows: Ints, *arguments: Floats, width: int) -> Floats:
    """Return the kernel's `width` sums over the picked rows."""
    return _summed(kernel, X, rows, arguments, axis=0, n_sums=X.shape[1] + 1, width=width)


def fill(kernel: Any, X: Floats, rows: Ints, *arguments: Floats, out: Floats) -> None:
    _launch(kernel, X, rows, (*arguments, out), out.shape[1], _lanes(out.shape[1], len(rows), 1), 1)


def _summed(
    kernel: Any, X: Floats, rows: Ints, arguments: tuple[Floats, ...], axis: int, n_sums: int, width: int
) -> Floats:
    near = _NEIGHBOURS if abs(X.strides[axis]) <= abs(X.strides[1 - axis]) else 1
    lanes = _lanes(n_sums, X.shape[1] if axis else len(rows), near)
    out = cupy.empty((lanes, width))
    _launch(kernel, X, rows, (*arguments, out), n_sums, lanes, near)
    sums: Floats = out.sum(axis=0)
    return sums


def _lanes(n_sums: int, length: int, near: int) -> int:
    return max(1, min(_THREADS // max(n_sums, 1), length // _LEAST_CELLS) // near) * near


def _launch(
    kernel: Any, X: Floats, rows: Ints, arguments: tuple[Floats, ...], n_sums: int, lanes: int, near: int
) -> None:
    if n_blocks := -(-n_sums * lanes // _BLOCK_THREADS):
        kernel((n_blocks,), (_BLOCK_THREADS,), (X, rows, *arguments, len(rows), X.shape[1], lanes, near))
