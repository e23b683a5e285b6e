"""What lets one expression run on NumPy's arrays and on CuPy's. Nothing here imports CuPy.

NumPy hands most calls on a CuPy array to CuPy. The sums below are those that each does best its own way.
"""

import sys
from typing import Any

import numpy as np

from separatrix.core.types import Floats, Ints


def is_on_gpu(array: Any) -> bool:
    return type(array) is not np.ndarray and isinstance(
        array, getattr(sys.modules.get("cupy"), "ndarray", ())
    )


def library_of(array: Any) -> Any:
    """Return NumPy or CuPy, to make new arrays beside this one."""
    return sys.modules["cupy"] if is_on_gpu(array) else np


def to_host(array: Any) -> Any:
    """Return a CuPy array as NumPy's, and anything else as it is."""
    return array.get() if is_on_gpu(array) else array


def weighted_sum(weights: Floats, values: Floats) -> Any:
    """Return weights @ values, on the host."""
    return to_host((weights * values).sum() if is_on_gpu(values) and values.ndim == 1 else weights @ values)


def inner(left: Floats, right: Floats) -> float:
    """Return the sum of all products of matching cells."""
    if is_on_gpu(left):
        return float((left * right).sum())
    return float(left @ right if left.ndim == 1 else np.einsum("ik,ik->", left, right))


def column_dots(left: Floats, right: Floats) -> Any:
    """Return the product of each pair of matching columns, on the host."""
    return to_host((left * right).sum(axis=0)) if is_on_gpu(left) else np.vecdot(left.T, right.T)


def row_dots(left: Floats, right: Floats) -> Floats:
    dots: Floats = row_sums(left * right) if is_on_gpu(left) else np.einsum("ik,ik->i", left, right)
    return dots


def row_sums(values: Floats) -> Floats:
    sums: Floats = _long_rows(values).sum(axis=0) if is_on_gpu(values) else values.sum(axis=1)
    return sums


def row_maxima(values: Floats) -> Floats:
    maxima: Floats = _long_rows(values).max(axis=0) if is_on_gpu(values) else values.max(axis=1)
    return maxima


def class_totals(classes: Ints, n_classes: int, weights: Floats, values: Floats) -> Floats:
    """Return the weighted sum of each column of `values` (a row each) within each class, on the host."""
    if not is_on_gpu(values):
        return np.array([np.bincount(classes, weights * column, n_classes) for column in values.T])
    # CuPy's bincount adds in no fixed order.
    members = classes[:, None] == library_of(classes).arange(n_classes)
    totals: Floats = to_host(values.T @ (members * weights[:, None]))
    return totals


def _long_rows(values: Floats) -> Floats:
    """CuPy gives each short row a whole block of threads, so it reduces the transpose faster."""
    return values.T.copy()
