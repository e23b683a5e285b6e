"""A working set's Hessian, formed in full."""

from typing import Self

import numpy as np
from scipy import sparse

from separatrix.core.compile import kernel
from separatrix.core.types import Bools, Data, Floats
from separatrix.matrix.base import Sample, Units
from separatrix.matrix.dense import DenseMatrix
from separatrix.matrix.rows import DenseRows, add_to
from separatrix.matrix.sparse import SparseMatrix
from separatrix.solvers.cholesky import Cholesky
from separatrix.solvers.l1.model import Model, best_value, damped


class GramModel(Model):
    """Few coordinates: the Hessian itself. A sweep reads no data, and solves are exact."""

    solves_exactly = True

    def __init__(self, hessian: Floats, ridge: Floats | float, centre: Floats) -> None:
        """It takes over `hessian`."""
        np.fill_diagonal(hessian, damped(hessian.diagonal() + ridge))
        self._hessian, self.centre = hessian, centre

    @classmethod
    def of(cls, columns: Data, weights: Floats, curvature: Floats, ridge: Floats, centre: Floats) -> Self:
        matrix = SparseMatrix(columns.tocsr()) if sparse.issparse(columns) else DenseMatrix(columns)
        rows, units = np.arange(len(weights)), Units(centre, np.ones(len(ridge)))
        if curvature.ndim == 1:
            return cls(matrix.gram(Sample(rows, weights * curvature), units, np.float64), ridge, centre)
        grid = matrix.laplacian_gram(Sample(rows, weights), curvature, units, np.float64)
        ridge = ridge.repeat(len(grid))
        return cls(grid.transpose(1, 0, 3, 2).reshape(len(ridge), -1), ridge, centre)

    def times(self, change: Floats) -> Floats:
        return (self._hessian @ change.ravel()).reshape(change.shape)

    def sweep(self, point: Floats, gradient: Floats, to_rise: Floats, to_fall: Floats) -> float:
        return _sweep_gram(DenseRows(self._hessian), *map(np.ravel, (point, gradient, to_rise, to_fall)))

    def face_step(
        self, point: Floats, slopes: Floats, signs: Floats, support: Bools, accuracy: float
    ) -> Floats:
        kept, change = np.flatnonzero(support), np.zeros(point.shape)
        scales = self._hessian.diagonal()[kept] ** -0.5
        inverse = Cholesky(self._hessian[np.ix_(kept, kept)] * np.outer(scales, scales), 0).inverse()
        inverse *= np.outer(scales, scales)
        values = point.flat[kept]
        _walk_face(inverse, values, signs.flat[kept], -inverse @ slopes.flat[kept])
        change.flat[kept] = values - point.flat[kept]
        return change


@kernel
def _sweep_gram(
    hessian: DenseRows, point: Floats, gradient: Floats, to_rise: Floats, to_fall: Floats
) -> float:
    gain = 0.0
    for j in range(len(point)):
        curvature = hessian.values[j, j]
        best = best_value(point[j], gradient[j], curvature, to_rise[j], to_fall[j])
        if best != point[j]:
            add_to(hessian, j, best - point[j], gradient)
            gain += curvature * (best - point[j]) ** 2 / 2
            point[j] = best
    return gain


@kernel
def _walk_face(inverse: Floats, values: Floats, signs: Floats, direction: Floats) -> None:
    """Follow the direction to its end. A coordinate that reaches zero stays there, and the rest re-aim."""
    for _ in range(len(values) + 1):
        length, blocker = 1.0, -1
        for j in range(len(values)):
            if signs[j] * direction[j] < 0 and -values[j] / direction[j] < length:
                length, blocker = -values[j] / direction[j], j
        for j in range(len(values)):
            values[j] += length * direction[j]
            direction[j] *= 1 - length
        if blocker < 0:
            return
        values[blocker] = 0
        pivot = inverse[blocker]
        if not pivot[blocker] > 0:
            return
        # The inverse, and the direction, for the coordinates that remain.
        for j in range(len(values)):
            share = pivot[j] / pivot[blocker]
            if j != blocker and share != 0:
                direction[j] -= share * direction[blocker]
                for k in range(len(values)):
                    inverse[j, k] -= share * pivot[k]
                inverse[j, blocker] = 0
        direction[blocker] = 0
