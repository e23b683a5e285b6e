"""Cholesky factors of matrices that were formed on the GPU. They stay there."""

import cupy
import cupyx
import numpy as np
from cupyx.scipy.linalg import solve_triangular

from separatrix.core.arrays import to_host
from separatrix.core.types import Floats
from separatrix.solvers.cholesky import Cholesky


class GpuCholesky(Cholesky):
    """Substitution takes one row after another, so the factor is inverted once, and then multiplied by."""

    def __init__(self, matrix: Floats, diagonal: Floats | float) -> None:
        super().__init__(matrix, cupy.asarray(diagonal))
        identity = cupy.eye(len(matrix), dtype=matrix.dtype, order="F")
        self._factor = solve_triangular(self._factor, identity, lower=True, overwrite_b=True)

    def _decompose(self, matrix: Floats) -> bool:
        try:
            with cupyx.errstate(linalg="raise"):
                self._factor = cupy.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            self._factor = cupy.full_like(matrix, np.nan)
            return False
        return bool(self._factor.diagonal().min() > 0)

    def _substitute(self, target: Floats) -> Floats:
        inner = self._factor.dot(cupy.asarray(target.astype(self._factor.dtype)))
        answer: Floats = to_host(inner.dot(self._factor))
        return answer
