"""A dense X on the GPU. All that is row-sized stays there, and only planes and sums travel."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import cupy
import numpy as np

from separatrix.core.arrays import to_host
from separatrix.core.threads import blocks
from separatrix.core.types import Floats, Ints
from separatrix.matrix import gpu_kernels as kernels
from separatrix.matrix.base import Matrix, Result, Sample, Units
from separatrix.matrix.rows import DenseRows

# Solvers price the loss and factors as for one core. A card does those about this many times faster, so
# its nanoseconds are multiplied by this, to keep all costs in proportion.
_PACE = 50
_CALL_NS, _BYTES_PER_NS, _FLOPS_PER_NS = 100_000, 2000, 40_000
# A temporary array holds this many numbers at most: enough that starting its kernels costs little.
_BLOCK_NUMBERS = 1 << 25
_FIXED_SPARE_BYTES = 400e6


class GpuMatrix(Matrix):
    is_sparse = False
    can_step_rows = False
    arrays = cupy

    def __init__(self, values: Floats) -> None:
        self.values = values
        super().__init__(DenseRows(values), values.shape)
        self.spare_bytes = _FIXED_SPARE_BYTES + self.size / 2
        self.sketch_rows = int(self.spare_bytes / 4 / (self.n_columns + 1))
        self.block_rows = max(1, _BLOCK_NUMBERS // (self.n_columns + 1))

    def product_cost(self, n_rows: float, n_planes: int = 1) -> float:
        row_ns = self.n_columns * max(self.values.itemsize / _BYTES_PER_NS, 2 * n_planes / _FLOPS_PER_NS)
        return _PACE * (3 * _CALL_NS + n_rows * row_ns)

    def gram_cost(self, n_rows: float) -> float:
        row_ns = self.n_columns * (16 / _BYTES_PER_NS + 2 * self.n_columns / _FLOPS_PER_NS)
        return _PACE * (10 * _CALL_NS + n_rows * row_ns)

    def parts(self, length: int, work: float) -> list[slice]:
        return [slice(0, length)]

    def map_blocks(
        self,
        task: Callable[[slice, Floats], Result],
        shape: tuple[int, ...],
        *,
        sums: bool = False,
        reads: bool = True,
    ) -> tuple[list[Result], Floats]:
        out = np.zeros((self.n_columns + 1 if sums else 0, *shape))
        size = max(1, _BLOCK_NUMBERS // 4 // (shape[0] if shape else 1))
        return [task(rows, out) for rows in blocks(slice(0, self.n_rows), size)], out

    def block_times(self, rows: slice, planes: Floats, out: Floats) -> None:
        if planes.ndim == 1:
            out[...] = self._scores(self._every_row[rows], planes)
            return
        planes = self.place(np.ascontiguousarray(planes, np.float64))
        for part, piece in self._in_float64(rows):
            np.add(piece @ planes[:-1], planes[-1], out=out[part])

    def add_block(self, rows: slice, amounts: Floats, out: Floats) -> None:
        amounts = self.place(amounts)
        if amounts.ndim == 1:
            out += self._row_sum(self._every_row[rows], amounts)
            return
        out[:-1] += to_host(sum(amounts[part].T @ piece for part, piece in self._in_float64(rows))).T
        out[-1] += to_host(amounts.sum(axis=0))

    def gram_times(self, sample: Sample, plane: Floats) -> Floats:
        return self._row_sum(sample.rows, self._scores(sample.rows, plane) * sample.weights)

    def squared_norms(self) -> Floats:
        return self.squared_distances(Units(np.zeros(self.n_columns), np.ones(self.n_columns + 1)))

    def squared_distances(self, units: Units) -> Floats:
        return kernels.along_rows(kernels.row_squares, self.values, self._every_row, *map(self.place, units))

    def standardised(self, sample: Sample, units: Units, dtype: type[np.floating[Any]]) -> Floats:
        out: Floats = cupy.empty((len(sample.rows), self.n_columns + 1), dtype)
        kernels.fill(kernels.gather, self.values, *sample, *map(self.place, units), out=out)
        return out

    def sketch(self, rows: Ints, units: Units) -> Matrix:
        return _Sketch(self.standardised(Sample(rows, cupy.ones(len(rows))), units, np.float32), units)

    def submatrix(self, rows: Ints, columns: Ints) -> Floats:
        cells: Floats = to_host(self.values[self.place(rows)[:, None], self.place(columns)])
        return cells

    def _deviation_sums(self, sample: Sample, shift: Floats) -> tuple[Floats, Floats]:
        sums = kernels.down_columns(
            kernels.column_moments, self.values, *sample, self.place(shift), width=2 * self.n_columns
        )
        first, second = to_host(sums).reshape(2, -1)
        return first, second

    def _row(self, i: int) -> Floats:
        return np.array(to_host(self.values[int(i)]), np.float64)

    @cached_property
    def _every_row(self) -> Ints:
        rows: Ints = cupy.arange(self.n_rows)
        return rows

    def _scores(self, rows: Ints, plane: Floats) -> Floats:
        scores = kernels.along_rows(kernels.row_products, self.values, rows, self.place(plane))
        scores += float(plane[-1])
        return scores

    def _row_sum(self, rows: Ints, amounts: Floats) -> Floats:
        width = self.n_columns + 1
        total: Floats = to_host(
            kernels.down_columns(kernels.column_products, self.values, rows, amounts, width=width)
        )
        return total

    def _in_float64(self, rows: slice) -> Iterator[tuple[slice, Floats]]:
        """Give cuBLAS some rows: as they lie if it can read them so, or else copied a piece at a time."""
        block = self.values[rows]
        is_ready = block.dtype == np.float64 and block.flags.forc
        for part in blocks(slice(0, len(block)), len(block) if is_ready else self.block_rows):
            yield part, block[part].astype(np.float64, copy=False)


class _Sketch(GpuMatrix):
    """Standardised rows in float32, with their column of ones. Its products are in the original units."""

    def __init__(self, values: Floats, units: Units) -> None:
        super().__init__(values)
        self.n_columns -= 1
        self._units = units

    def block_times(self, rows: slice, planes: Floats, out: Floats) -> None:
        out[...] = self.values[rows] @ self.place(self._units.standard_planes(planes))

    def add_block(self, rows: slice, amounts: Floats, out: Floats) -> None:
        out += self._units.raw_sums(to_host(amounts.astype(np.float32).T @ self.values[rows]).T)
