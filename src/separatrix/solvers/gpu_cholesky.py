"""Cholesky factors of matrices that were formed on the GPU. They stay there.

Substitution takes one row after another, so a factor is inverted once, and then multiplied by.
"""

import cupy
import cupyx
import numpy as np
from cupyx.scipy.linalg import solve_triangular

from separatrix.core.arrays import to_host
from separatrix.core.types import Floats
from separatrix.solvers.cholesky import Cholesky
from separatrix.solvers.least_squares.small import PivotedCholesky


class GpuCholesky(Cholesky):
    def __init__(self, matrix: Floats, diagonal: Floats | float) -> None:
        super().__init__(matrix, cupy.asarray(diagonal))
        self._factor = _inverted(self._factor)

    def _decompose(self, matrix: Floats) -> bool:
        self._factor = _lower_factor(matrix)
        return bool(self._factor.diagonal().min() > 0)

    def _substitute(self, target: Floats) -> Floats:
        return _solved(self._factor, target)


class GpuPivotedCholesky(PivotedCholesky):
    """A well-conditioned matrix needs no pivots. Any other goes to the host, as CuPy cannot pivot."""

    def _decompose(self, scaled: Floats) -> None:
        lower = _lower_factor(scaled)
        self._inverse: Floats | None = (inverse := _inverted(lower))
        self.condition = _norm(scaled) * _norm(inverse.T @ inverse)
        if self.condition * self._LEAST_PIVOT < 1:
            self.factor, self.order, self.rank = lower.T, np.arange(len(lower)), len(lower)
        else:
            self._inverse = None
            super()._decompose(to_host(scaled))

    def _substitute(self, targets: Floats) -> Floats:
        return super()._substitute(targets) if self._inverse is None else _solved(self._inverse, targets)


def _lower_factor(matrix: Floats) -> Floats:
    """It is all NaN if the matrix is not positive definite."""
    try:
        with cupyx.errstate(linalg="raise"):
            lower: Floats = cupy.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        lower = cupy.full_like(matrix, np.nan)
    return lower


def _inverted(lower: Floats) -> Floats:
    identity = cupy.eye(len(lower), dtype=lower.dtype, order="F")
    inverse: Floats = solve_triangular(lower, identity, lower=True, overwrite_b=True)
    return inverse


def _solved(inverse: Floats, targets: Floats) -> Floats:
    answer: Floats = to_host(inverse.T.dot(inverse.dot(cupy.asarray(targets.astype(inverse.dtype)))))
    return answer


def _norm(matrix: Floats) -> float:
    return float(to_host(np.abs(matrix).sum(axis=0)).max())
