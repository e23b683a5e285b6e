"""The first round over shards: it checks every piece once, and counts what later rounds must know."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from separatrix.core import progress
from separatrix.core.errors import InputError
from separatrix.core.shards import Shards
from separatrix.core.threads import serial_blas
from separatrix.core.types import Data, Floats, Labels
from separatrix.estimators.inputs import checked_amounts
from separatrix.matrix.base import Matrix, Sample
from separatrix.matrix.dense import ColumnMajorMatrix, DenseMatrix
from separatrix.matrix.intake import as_matrix
from separatrix.matrix.sparse import SparseMatrix
from separatrix.solvers.class_sums import Moments
from separatrix.solvers.sharded.pieces import Rows, merge_present
from separatrix.solvers.sharded.smooth import Extent


class Part(NamedTuple):
    """Some rows: an array or a CSR matrix, each row's class number or amounts, and any weights."""

    X: Data
    y: Labels
    weights: Floats | None = None


class Survey(NamedTuple):
    n_columns: int
    y_shape: tuple[int, ...]  # Of one row's y.
    extent: Extent
    totals: Floats  # Each class's weight, or each target's weighted sum.
    heaviest: float
    is_ready: bool  # Whether every sparse piece could be used as it came.
    summary: Any

    def merged(self, other: "Survey") -> "Survey":
        if self.n_columns != other.n_columns:
            raise InputError(
                f"One piece of X has {self.n_columns:,} columns and another {other.n_columns:,}. "
                "Give every piece the same columns."
            )
        if self.y_shape != other.y_shape:
            raise InputError("The pieces of y differ in their columns. Give every piece the same targets.")
        return self._replace(
            extent=self.extent.merged(other.extent),
            totals=self.totals + other.totals,
            heaviest=max(self.heaviest, other.heaviest),
            is_ready=self.is_ready and other.is_ready,
            summary=None if self.summary is None else self.summary.merged(other.summary),
        )


@dataclass(frozen=True)
class Reading:
    """How later rounds read a piece. A row's weight is multiplied by its class's factor, or the only one."""

    n_columns: int
    is_ready: bool
    factors: Floats
    numbers: Labels | None = None  # Each class's place among those that have weight.

    def __call__(self, part: Part) -> Rows | None:
        if not len(part.y):
            return None
        if self.numbers is None:
            y = np.asarray(part.y, np.float64).reshape(len(part.y), -1)
            weights = np.full(len(y), self.factors[0])
        else:
            given = np.asarray(part.y).astype(np.intp, copy=False)
            y, weights = self.numbers.take(given), self.factors.take(given)
        if part.weights is not None:
            weights *= part.weights
        if part.X.shape != (len(y), self.n_columns):  # Kernels check no bounds.
            raise InputError("A piece of X changed its shape during the fit. Keep the data as it is.")
        return Rows(self._matrix(part.X), y, weights) if weights.any() else None

    def _matrix(self, X: Data) -> Matrix:
        """The survey has checked the cells, which costs as much as a product with them."""
        if sparse.issparse(X):
            return SparseMatrix(X) if self.is_ready else as_matrix(X)
        if type(X) is np.ndarray and X.dtype in (np.float32, np.float64) and X.flags.forc:
            return DenseMatrix(X) if X.flags.c_contiguous else ColumnMajorMatrix(X)
        return as_matrix(X)


def surveyed(shards: Shards[Part], n_classes: int | None, summarise: Callable[[Rows], Any] | None) -> Survey:
    """Run the round. Whatever `summarise` returns is merged by its `merged`, and so needs no other round."""
    progress.report("checking the rows")
    survey: Survey | None = shards.total(
        partial(_survey, n_classes, summarise), partial(merge_present, Survey.merged)
    )
    if survey is None:
        raise InputError("No row has any weight, so there is nothing to fit. Give some rows, with weight.")
    return survey


def _survey(n_classes: int | None, summarise: Callable[[Rows], Any] | None, part: Part) -> Survey | None:
    try:
        with serial_blas(), np.errstate(all="ignore"):
            if (rows := _checked(part, n_classes)) is None:
                return None
            matrix, y, weights = rows
            kept = np.flatnonzero(weights)
            mean, squares = matrix.moments(Sample(kept, weights[kept]))
            moments = Moments(np.array([weights.sum()]), mean[None], squares)
            return Survey(
                matrix.n_columns,
                np.shape(part.y)[1:],
                Extent(1, matrix.n_rows, matrix.size, moments),
                np.asarray(weights @ y if n_classes is None else np.bincount(y, weights, n_classes), float),
                float(weights.max()),
                getattr(matrix, "csr", part.X) is part.X,
                summarise(rows) if summarise else None,
            )
    except InputError as error:
        raise InputError(f"{error} (Rows are counted within one piece of the data.)") from None


def _checked(part: Part, n_classes: int | None) -> Rows | None:
    X = part.X
    if X.ndim != 2 or not X.shape[1] or X.dtype.kind not in "fiub":
        raise InputError(
            f"X must be rows and columns of numbers, but a piece has shape {X.shape} and {X.dtype}."
        )
    is_weightless = part.weights is not None and len(part.weights) == len(part.y) and not np.any(part.weights)
    if X.shape[0] == len(part.y) and (is_weightless or not X.shape[0]):
        return None
    y, weights = checked_amounts(part.y, X.shape[0], part.weights, several=n_classes is None)
    if n_classes is None:
        return Rows(as_matrix(X), y.reshape(len(y), -1), weights)
    classes = np.clip(y, 0, n_classes - 1).astype(np.int16)
    for row in np.flatnonzero(classes != y)[:1]:
        raise InputError(f"y[{row}] is {y[row]:g}, but the classes are numbered from 0 to {n_classes - 1}.")
    return Rows(as_matrix(X), classes, weights)
