"""From a user's array to a `Matrix`. Kernels check no bounds, so everything is checked here."""

from typing import Any

import numpy as np
from scipy import sparse

from separatrix.core.cells import refuse_unusable_cell
from separatrix.core.compile import kernel, read_only
from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_COLUMNS, MAX_MAGNITUDE
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Data, Floats, Ints
from separatrix.matrix.base import Matrix
from separatrix.matrix.dense import ColumnMajorMatrix, DenseMatrix
from separatrix.matrix.sparse import SparseMatrix, unsigned

# Up to this size, turning Fortran order into rows costs less than it saves.
_REORDER_BYTES = 64 << 20
_MALFORMED = "X is a malformed sparse matrix: its index arrays point outside it. Rebuild it from its entries."


def as_matrix(X: Data) -> Matrix:
    """Wrap a two-dimensional array or sparse matrix of numbers. Float rows are neither copied nor changed."""
    if X.shape[1] > MAX_COLUMNS:
        raise InputError(f"X has {X.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if not sparse.issparse(X):
        X = np.asarray(X, _float_type(X.dtype))
        by_columns = X.flags.f_contiguous and not X.flags.c_contiguous and X.nbytes > _REORDER_BYTES
        matrix: Matrix = ColumnMajorMatrix(X) if by_columns else DenseMatrix(np.ascontiguousarray(X))
    else:
        X = well_formed(X).tocsr().astype(_float_type(X.dtype), copy=False)
        if _repeats_entries(X):
            X = X.copy()
            X.has_sorted_indices = X.has_canonical_format = False
            X.sum_duplicates()
        matrix = SparseMatrix(X)
    values = matrix.rows.values.ravel(order="K")
    if (
        not sum(run_parts(lambda part: _magnitude(values[part]), split(len(values), len(values))))
        <= MAX_MAGNITUDE
    ):
        refuse_unusable_cell(X)
    return matrix


def well_formed(X: Data) -> Data:
    """Return a sparse matrix once its indices are known to lie inside it, which SciPy takes on trust."""
    if X.format not in ("csr", "csc"):
        try:
            X = X.tocoo()
            return sparse.coo_array((X.data, X.coords), shape=X.shape).tocsr()
        except ValueError as error:
            raise InputError(_MALFORMED) from error
    length, width = X.shape if X.format == "csr" else X.shape[::-1]
    starts, indices = X.indptr, unsigned(X.indices)
    if (
        len(starts) != length + 1
        or starts[0] != 0
        or not starts[-1] <= len(indices) == len(X.data)
        or (starts[1:] < starts[:-1]).any()
        or (len(indices) and max(run_parts(lambda part: indices[part].max(), _halves(indices))) >= width)
    ):
        raise InputError(_MALFORMED)
    return X


def _halves(array: Ints) -> list[slice]:
    return split(len(array), len(array) / 4)


def _float_type(dtype: np.dtype[Any]) -> type[np.floating[Any]]:
    return np.float32 if np.can_cast(dtype, np.float32) else np.float64


def _repeats_entries(csr: Data) -> bool:
    columns, starts = unsigned(csr.indices), unsigned(csr.indptr)

    def repeats(part: slice) -> bool:
        last_row = np.zeros(csr.shape[1], np.uint32)  # Its pages are touched only for unsorted rows.
        return _any_repeat(columns, read_only(starts[part.start : part.stop + 1]), last_row)

    return any(run_parts(repeats, split(csr.shape[0], len(columns))))


@kernel
def _any_repeat(columns: Ints, starts: Ints, last_row: Ints) -> bool:
    for i in range(len(starts) - 1):
        row = columns[starts[i] : starts[i + 1]]
        descents = 0
        for k in range(len(row) - 1):
            descents += row[k] >= row[k + 1]
        if descents:
            for j in row:
                if last_row[j] == i + 1:
                    return True
                last_row[j] = i + 1
    return False


@kernel
def _magnitude(values: Floats) -> float:
    total = 0.0
    for k in range(len(values)):
        total += abs(values[k])
    return total
