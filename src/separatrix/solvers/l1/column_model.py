"""A working set's Hessian, known through products with its columns."""

from functools import partial

import numpy as np
from scipy import sparse

from separatrix.core.compile import kernel
from separatrix.core.types import Bools, Data, Floats
from separatrix.matrix.base import Matrix
from separatrix.matrix.dense import DenseMatrix
from separatrix.matrix.rows import Rows, dot
from separatrix.matrix.sparse import SparseMatrix
from separatrix.objectives.losses import Loss
from separatrix.solvers.conjugate_gradient import conjugate_gradient
from separatrix.solvers.l1.model import Model, best_value, damped

# Along dependent columns only the penalty slopes, and conjugate gradients would run off without this.
_FACE_DAMPING = 1e-5
_FACE_SOLVES = 20
# A step with its sign changes stopped at zero is kept if it gains this share of what its slope promised.
_GOOD_CLIP = 0.05


class Columns:
    """Working columns, and a column of ones, as the rows of a matrix."""

    def __init__(self, columns: Data, centre: Floats) -> None:
        n_rows, ones = columns.shape[0], np.ones((1, columns.shape[0]))
        self.centre = centre
        if not sparse.issparse(columns):
            self.matrix: Matrix = DenseMatrix(np.vstack([(columns - self.centre).T, ones], dtype=np.float64))
            return
        # A column with any zeros has a mean no larger than its spread, give or take, and can stay sparse.
        self.centre[np.diff(columns.indptr) < n_rows] = 0
        for j in np.flatnonzero(self.centre):
            columns.data[columns.indptr[j] : columns.indptr[j + 1]] -= self.centre[j]
        self.matrix = SparseMatrix(sparse.vstack([columns.T, sparse.csr_array(ones)], format="csr"))

    def scores(self, change: Floats) -> Floats:
        return self.matrix.transposed_times(change)[:-1]

    def sums(self, amounts: Floats) -> Floats:
        return self.matrix.times(np.concatenate([amounts, np.zeros((1, *amounts.shape[1:]))]))


class ColumnModel(Model):
    """Many columns or several planes: the Hessian is known through the columns themselves."""

    solves_exactly = False

    def __init__(
        self, columns: Columns, loss: Loss, weights: Floats, curvature: Floats, ridge: Floats
    ) -> None:
        self._columns, self._loss, self._weights, self._curvature = columns, loss, weights, curvature
        self.centre = columns.centre
        own = curvature[None] if curvature.ndim == 1 else (curvature * (1 - curvature)).T
        self._own_curvature = np.ascontiguousarray(own * weights)
        squares = np.empty((len(own), len(ridge)))
        for k, out in enumerate(squares):
            _weighted_squares(columns.matrix.rows, self._own_curvature[k], out)
        self._diagonals = damped(squares + ridge)
        self._ridges = self._diagonals - squares

    def times(self, change: Floats) -> Floats:
        bent = self._columns.sums(self._bent(self._columns.scores(change)))
        return bent + self._ridges.T.reshape(change.shape) * change

    def sweep(self, point: Floats, gradient: Floats, to_rise: Floats, to_fall: Floats) -> float:
        start, gain = point.copy(), 0.0
        moved = np.zeros(self._curvature.shape)
        # Within one class, softmax is a problem of one plane; the classes before it shift its gradient.
        for k, (values, *others) in enumerate(
            zip(*map(_by_plane, (point, gradient, to_rise, to_fall)), strict=True)
        ):
            ahead, forces = values.copy(), _by_plane(self._bent(moved))[k].copy()
            rest = [np.ascontiguousarray(other) for other in others]
            gain += _sweep_columns(
                self._columns.matrix.rows, self._own_curvature[k], self._diagonals[k], forces, ahead, *rest
            )
            if point.ndim > 1:
                moved[:, k] = self._columns.scores(ahead - values)
            values[:] = ahead
        gradient += self._columns.sums(self._bent(moved) if point.ndim > 1 else forces)
        gradient += self._ridges.T.reshape(point.shape) * (point - start)
        return gain

    def face_step(
        self, point: Floats, slopes: Floats, signs: Floats, support: Bools, accuracy: float
    ) -> Floats:
        diagonal, free = self._diagonals.T.reshape(support.shape), support.copy()
        limit = 20 + min(2 * int(support.sum()), 200)
        change: Floats = np.zeros(point.shape)
        forces, so_far = slopes, 0.0
        for _ in range(_FACE_SOLVES):
            direction, _, _ = conjugate_gradient(
                lambda vector: self.times(vector) + _FACE_DAMPING * diagonal * vector,
                partial(np.multiply, free / diagonal),
                -forces,
                accuracy,
                limit,
            )
            reach = np.where(signs * direction < 0, np.abs((point + change) / direction), np.inf)
            clipped = np.where(reach <= 1, -point, change + direction)
            value, first = float(np.vdot(clipped, slopes + self.times(clipped) / 2)), float(reach.min())
            if first >= 1 or value <= so_far + _GOOD_CLIP * float(np.vdot(direction, forces)):
                return clipped if value < so_far else change
            # Stopping them all at zero spoils the step. Go as far as the first, and let the rest re-aim.
            change = np.where(reach <= first, -point, change + first * direction)
            free &= reach > first
            forces = slopes + self.times(change)
            so_far = float(np.vdot(change, slopes + forces)) / 2
        return change

    def _bent(self, scores: Floats) -> Floats:
        return (self._loss.curve(self._curvature, scores).T * self._weights).T


def _by_plane(array: Floats) -> Floats:
    return array[None] if array.ndim == 1 else array.T


@kernel
def _sweep_columns(
    columns: Rows,
    curvature: Floats,
    diagonal: Floats,
    forces: Floats,
    point: Floats,
    gradient: Floats,
    to_rise: Floats,
    to_fall: Floats,
) -> float:
    """`forces` holds how each row's slope has moved since `gradient` was true."""
    gain = 0.0
    for j in range(len(point)):
        best = best_value(
            point[j], gradient[j] + dot(columns, j, forces), diagonal[j], to_rise[j], to_fall[j]
        )
        if best != point[j]:
            change, (start, stop) = best - point[j], columns.span(j)
            for position in range(start, stop):
                i, x = columns.entry(j, position)
                forces[i] += change * x * curvature[i]
            gain += diagonal[j] * change**2 / 2
            point[j] = best
    return gain


@kernel
def _weighted_squares(columns: Rows, weights: Floats, out: Floats) -> None:
    for j in range(len(out)):
        (start, stop), total = columns.span(j), 0.0
        for position in range(start, stop):
            i, x = columns.entry(j, position)
            total += weights[i] * x * x
        out[j] = total
