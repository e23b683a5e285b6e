"""A dense X: one plane goes through the row kernels, and several through BLAS."""

from collections.abc import Iterator

import numpy as np

from separatrix.core.compile import read_only
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Floats, Ints
from separatrix.matrix import dense_kernels, kernels
from separatrix.matrix.base import Matrix, Sample, Units
from separatrix.matrix.rows import DenseRows

# OpenBLAS multiplies in place, at twice the speed, up to this many multiplications a call.
_IN_PLACE_PRODUCT = 1_000_000


class DenseMatrix(Matrix):
    is_sparse = False
    entry_cost = 0.22

    def __init__(self, values: Floats) -> None:
        self.values = read_only(values) if values.flags.c_contiguous else read_only(values.T).T
        super().__init__(DenseRows(self.values), values.shape)
        self.sketch_rows = int(self.spare_bytes / 4 / (self.n_columns + 1))

    def empty_scores(self, shape: tuple[int, ...]) -> Floats:
        # A contiguous column per plane lets NumPy vectorise sums over the classes.
        return np.empty((self.n_rows, *shape), order="F")

    def block_times(self, rows: slice, planes: Floats, out: Floats) -> None:
        if self._walks_rows(planes):
            super().block_times(rows, planes, out)
        else:
            _times(self.values[rows], planes[:-1].astype(np.float64, copy=False), out)
            out += planes[-1]

    def add_block(self, rows: slice, amounts: Floats, out: Floats) -> None:
        if self._walks_rows(out):
            dense_kernels.transposed_times(
                DenseRows(self.values), rows.start, np.ascontiguousarray(amounts), out
            )
        else:
            out[:-1] += _transposed_times(self.values[rows], amounts)
            out[-1] += amounts.sum(axis=0)

    def gram_times(self, sample: Sample, plane: Floats) -> Floats:
        return self._over_sample(dense_kernels.gram_times, sample, plane.shape, plane)

    def sketch(self, rows: Ints, units: Units) -> Matrix:
        values, ones = np.empty((len(rows), self.n_columns + 1), np.float32), np.ones(len(rows))
        run_parts(
            lambda part: kernels.gather(self.rows, rows[part], ones[part], *units, values[part]),
            split(len(rows), values.size),
        )
        return _Sketch(values, units)

    def submatrix(self, rows: Ints, columns: Ints) -> Floats:
        out = np.empty((len(rows), len(columns)), self.values.dtype)
        run_parts(
            lambda part: dense_kernels.pick(self.values, rows[part], columns, out[part]),
            split(len(rows), 4 * out.size),
        )
        return out

    def _row(self, i: int) -> Floats:
        return np.array(self.values[i], np.float64)

    def _walks_rows(self, planes: Floats) -> bool:
        return planes.ndim == 1


class ColumnMajorMatrix(DenseMatrix):
    """A large X in Fortran order, as data frames give. Its rows are slow to walk, so BLAS does more."""

    def gram_times(self, sample: Sample, plane: Floats) -> Floats:
        if len(sample.rows) < self.n_rows / 32:
            return super().gram_times(sample, plane)
        weights = np.zeros(self.n_rows)
        weights[sample.rows] = sample.weights

        def add(rows: slice, out: Floats) -> None:
            scores = np.empty(rows.stop - rows.start)
            self.block_times(rows, plane, scores)
            self.add_block(rows, scores * weights[rows], out)

        return self.map_blocks(add, (), sums=True)[1]

    def _walks_rows(self, planes: Floats) -> bool:
        return False


class _Sketch(DenseMatrix):
    """Standardised rows in float32, with their column of ones. Its products are in the original units."""

    def __init__(self, values: Floats, units: Units) -> None:
        super().__init__(values)
        self.n_columns -= 1
        self._centre, self._spreads = units.centre, 1 / units.scales[:, None]

    def block_times(self, rows: slice, planes: Floats, out: Floats) -> None:
        inner = planes.copy()
        inner[-1] += self._centre @ planes[:-1]
        _times(self.values[rows], (inner * self._spreads).astype(np.float32), out)

    def add_block(self, rows: slice, amounts: Floats, out: Floats) -> None:
        sums = _transposed_times(self.values[rows], amounts.astype(np.float32)) * self._spreads
        sums[:-1] += np.outer(self._centre, sums[-1])
        out += sums


def _times(block: Floats, weights: Floats, out: Floats) -> None:
    for part, stack in _stacks(block.astype(weights.dtype, copy=False), weights.size):
        out[part] = (stack @ weights).reshape(out[part].shape)


def _transposed_times(block: Floats, amounts: Floats) -> Floats:
    total = np.zeros((*amounts.shape[1:], block.shape[1]))
    for part, stack in _stacks(block.astype(amounts.dtype, copy=False), total.size):
        total += (
            (amounts[part].T.reshape(-1, *stack.shape[:2]).swapaxes(0, 1) @ stack)
            .sum(axis=0)
            .reshape(total.shape)
        )
    return total.T


def _stacks(block: Floats, n_weights: int) -> Iterator[tuple[slice, Floats]]:
    """Present rows as stacks of matrices that are small enough for BLAS's in-place path."""
    height = _IN_PLACE_PRODUCT // n_weights // 8 * 8
    stacked = len(block) // height * height if height >= 32 and block.flags.c_contiguous else 0
    if stacked:
        yield slice(0, stacked), block[:stacked].reshape(-1, height, block.shape[1])
    if stacked < len(block):
        yield slice(stacked, None), block[None, stacked:]
