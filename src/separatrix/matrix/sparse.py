"""A sparse X, stored by rows. It stays sparse: centring and scaling are applied to the sums."""

from typing import Any

import numpy as np
from scipy import sparse

from separatrix.core.compile import kernel, read_only
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Data, Floats, Ints
from separatrix.matrix import kernels
from separatrix.matrix.base import Matrix, Sample, Units
from separatrix.matrix.rows import Rows, SparseRows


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

    def submatrix(self, rows: Ints, columns: Ints) -> Data:
        places = np.full(self.n_columns, len(columns), np.uint32)
        places[columns] = np.arange(len(columns))
        parts = list(enumerate(split(len(rows), len(rows) * self.row_size)))
        # Each thread counts its entries of each column, and then knows where to write them.
        cursors = np.zeros((len(parts), len(columns)), np.int64)
        no_rows, no_values = np.empty(0, np.int32), np.empty(0)

        def scatter(out_rows: Ints, out_values: Floats) -> None:
            run_parts(
                lambda job: _scatter(
                    self.rows, rows[job[1]], job[1].start, places, cursors[job[0]], out_rows, out_values
                ),
                parts,
            )

        scatter(no_rows, no_values)
        starts = np.append(0, cursors.sum(axis=0).cumsum())
        cursors[:] = starts[:-1] + cursors.cumsum(axis=0) - cursors
        scatter(out_rows := np.empty(starts[-1], np.int32), out_values := np.empty(starts[-1]))
        starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
        return sparse.csc_array((out_values, out_rows, starts), shape=(len(rows), len(columns)))

    def _pairs_cost(self, n_rows: float) -> float:
        return n_rows * (10 + self.row_size**2 / 2) + 4 * self.n_columns**2

    def _row(self, i: int) -> Floats:
        row = np.zeros(self.n_columns)
        stored = slice(*self.csr.indptr[i : i + 2])
        row[self.csr.indices[stored]] = self.csr.data[stored]
        return row


@kernel
def _scatter(
    rows: Rows, picked: Ints, first: int, places: Ints, cursors: Ints, out_rows: Ints, out_values: Floats
) -> None:
    """Write each wanted entry at its column's cursor; with nowhere to write, only count."""
    for k in range(len(picked)):
        start, stop = rows.span(picked[k])
        for position in range(start, stop):
            j, x = rows.entry(picked[k], position)
            place = places[j]
            if place < len(cursors):
                if len(out_values):
                    out_rows[cursors[place]] = first + k
                    out_values[cursors[place]] = x
                cursors[place] += 1
