"""A sparse X, stored by rows. It stays sparse: centring and scaling are applied to the sums."""

from typing import Any

import numpy as np

from separatrix.core.compile import read_only
from separatrix.core.types import Data, Floats, Ints
from separatrix.matrix import kernels
from separatrix.matrix.base import Matrix, Sample, Units
from separatrix.matrix.rows import SparseRows


def unsigned(indices: Ints) -> Ints:
    return read_only(indices).view(f"u{indices.itemsize}")


class SparseMatrix(Matrix):
    is_sparse = True
    entry_cost = 0.6

    def __init__(self, csr: Data) -> None:
        self.csr = csr
        rows = SparseRows(read_only(csr.data), unsigned(csr.indices), unsigned(csr.indptr))
        super().__init__(rows, csr.shape)

    def gram_cost(self, n_rows: float) -> float:
        return min(self._pairs_cost(n_rows), super().gram_cost(n_rows))

    def gram(self, sample: Sample, units: Units, dtype: type[np.floating[Any]]) -> Floats:
        shifts = np.append(units.centre * units.scales[:-1], 0)
        # Centring afterwards would cancel too many digits of a column such as a timestamp.
        far_from_zero = np.abs(shifts).max() ** 2 * sample.weights.sum() > 1e4
        if far_from_zero or self._pairs_cost(len(sample.rows)) > super().gram_cost(len(sample.rows)):
            return super().gram(sample, units, dtype)
        half = self._over_sample(kernels.half_gram, sample, (len(shifts), len(shifts)))
        sums = (half[-1] + half[:, -1]) * units.scales
        total = 2 * half[-1, -1]
        half *= units.scales
        half *= units.scales[:, None]
        half -= np.outer(shifts, sums - total / 2 * shifts)
        return half + half.T

    def _pairs_cost(self, n_rows: float) -> float:
        return n_rows * (10 + self.row_size**2 / 2) + 4 * self.n_columns**2

    def _row(self, i: int) -> Floats:
        row = np.zeros(self.n_columns)
        stored = slice(*self.csr.indptr[i : i + 2])
        row[self.csr.indices[stored]] = self.csr.data[stored]
        return row
