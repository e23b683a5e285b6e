"""Checking the rows that a proof is about. Nothing may be rounded on the way in."""

from typing import Any

import numpy as np
from scipy import sparse

from separatrix.core.cells import refuse_unusable_cell
from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_COLUMNS, MAX_MAGNITUDE
from separatrix.core.types import Data, Ints, Labels

# Every pair of classes gets its own proof.
MOST_CLASSES = 100
# From here on, float64 skips whole numbers.
EXACT_BELOW = 2**53


def checked_points(X: Data) -> Data:
    """Return X as a float64 array or CSR array."""
    if np.ma.is_masked(X):
        raise InputError("X has masked cells. Fill them, or drop their rows.")
    try:
        X = X if sparse.issparse(X) else _unrounded(X)
        points = X.astype(np.float64, copy=False) if X.dtype.kind in "fiubO" else None
    except (TypeError, ValueError, OverflowError):
        points = None
    if points is None or X.ndim != 2 or not min(X.shape):
        raise InputError("X must be a table of numbers, with at least one row and one column.")
    if X.shape[1] > MAX_COLUMNS:
        raise InputError(f"X has {X.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if sparse.issparse(X):
        from separatrix.matrix.intake import well_formed  # It brings in Numba.

        X = sparse.csr_array(well_formed(X), copy=True)
        X.sum_duplicates()
        points = X.astype(np.float64, copy=False)
    given, cells = (X.data, points.data) if sparse.issparse(X) else (X, points)
    if not (np.abs(cells) <= MAX_MAGNITUDE).all():
        refuse_unusable_cell(points)
    if given.dtype != np.float64:
        suspects = np.abs(cells) >= (EXACT_BELOW if given.dtype.kind in "iub" else 0)
        if given.dtype != np.float32 and _plain(given[suspects]) != cells[suspects].tolist():
            raise InputError(
                "X holds numbers that float64 would round, so a proof would be about other points. "
                "Shift or scale them, or pass X.astype(float)."
            )
    return points


def checked_labels(y: Any, n_rows: int) -> tuple[tuple[Any, ...], Ints]:
    """Return the labels in order, and each row's place among them."""
    y = _unrounded(y)
    if y.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"X has {n_rows} rows, but y has shape {y.shape}. Give one label for each row.")
    for row in np.flatnonzero((y != y) | (y == np.array(None)))[:1]:
        raise InputError(f"y[{row}] is empty. Give the row a label, or drop it.")
    try:
        labels, classes = np.unique(y.ravel(), return_inverse=True)
    except TypeError as error:
        raise InputError("y mixes kinds of label. Convert it to numbers or text.") from error
    if len(labels) > MOST_CLASSES:
        raise InputError(
            f"There are {len(labels):,} classes, and the limit is {MOST_CLASSES}. Is the target an amount?"
        )
    return tuple(labels.tolist()), classes


def _unrounded(values: Any) -> Labels:
    """Return an array. NumPy would make floats of all the whole numbers in a mixed list or frame."""
    array = np.asarray(values)
    if isinstance(values, np.ndarray) or array.dtype != np.float64:
        return array
    if not (large := np.isfinite(array) & (np.abs(array) >= EXACT_BELOW)).any():
        return array
    if hasattr(values, "iloc"):
        values = values.astype(object)
    elif hasattr(values, "__arrow_c_stream__") and array.ndim == 2:
        import polars as pl  # Arrays and lists must not pay for it.

        values = pl.DataFrame(values).rows()
    exact = array.astype(object)
    exact[large] = _plain(np.asarray(values, object)[large])
    return exact


def _plain(cells: Labels) -> list[Any]:
    """Python compares a whole number with a float exactly, and NumPy does not."""
    return [cell.item() if isinstance(cell, np.generic) else cell for cell in cells.tolist()]
