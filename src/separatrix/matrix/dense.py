"""A dense X: one plane goes through the row kernels, and several through BLAS."""

from collections.abc import Iterator

import numpy as np

from separatrix.core.compile import read_only
from separatrix.core.types import Floats
from separatrix.matrix.base import Matrix, Sample
from separatrix.matrix.rows import DenseRows

# OpenBLAS multiplies in place, at twice the speed, up to this many multiplications a call.
_IN_PLACE_PRODUCT = 1_000_000


class DenseMatrix(Matrix):
    is_sparse = False
    entry_cost = 0.22

    def __init__(self, values: Floats) -> None:
        self.values = read_only(values) if values.flags.c_contiguous else read_only(values.T).T
        super().__init__(DenseRows(self.values), values.shape)

    def empty_scores(self, shape: tuple[int, ...]) -> Floats:
        # A contiguous column per plane lets NumPy vectorise sums over the classes.
        return np.empty((self.n_rows, *shape), order="F")

    def block_times(self, rows: slice, planes: Floats, out: Floats) -> None:
        if self._walks_rows(planes):
            return super().block_times(rows, planes, out)
        weights = planes[:-1].astype(np.float64, copy=False)
        for part, stack in self._stacks(rows, planes.size):
            out[part] = (stack @ weights).reshape(out[part].shape)
        out += planes[-1]
        return None

    def add_block(self, rows: slice, amounts: Floats, out: Floats) -> None:
        if self._walks_rows(out):
            return super().add_block(rows, amounts, out)
        for part, stack in self._stacks(rows, out.size):
            sums = amounts[part].T.reshape(-1, *stack.shape[:2]).swapaxes(0, 1) @ stack
            out[:-1] += sums.sum(axis=0).T.reshape(out[:-1].shape)
        out[-1] += amounts.sum(axis=0)
        return None

    def _row(self, i: int) -> Floats:
        return np.array(self.values[i], np.float64)

    def _walks_rows(self, planes: Floats) -> bool:
        return planes.ndim == 1

    def _stacks(self, rows: slice, n_unknowns: int) -> Iterator[tuple[slice, Floats]]:
        """Present rows as stacks of matrices small enough for BLAS's in-place path."""
        block = self.values[rows].astype(np.float64, copy=False)
        height = _IN_PLACE_PRODUCT // n_unknowns // 8 * 8
        stacked = len(block) // height * height if height >= 32 and block.flags.c_contiguous else 0
        if stacked:
            yield slice(0, stacked), block[:stacked].reshape(-1, height, self.n_columns)
        if stacked < len(block):
            yield slice(stacked, None), block[None, stacked:]


class ColumnMajorMatrix(DenseMatrix):
    """A large X in Fortran order, as data frames give. Walking its rows is slow, so BLAS does every product."""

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
