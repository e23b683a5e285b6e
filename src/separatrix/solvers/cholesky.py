"""Cholesky factors of matrices that may be singular."""

import numpy as np
from scipy.linalg import blas, lapack

from separatrix.core.arrays import is_on_gpu
from separatrix.core.types import Floats

# float32 cannot tell a column from the earlier ones once less than this share of it is its own.
_FLOAT32_PIVOT = 2e-5
_JITTERS = (1e-14, 1e-12, 1e-9, 1e-6, 1e-3, 1.0)


class IllConditionedError(ArithmeticError):
    """The columns are too nearly dependent for float32."""


class Cholesky:
    """The factor of `matrix` plus a diagonal. It takes over `matrix`, whose diagonal is about 1 or more."""

    _factor: Floats

    def __init__(self, matrix: Floats, diagonal: Floats | float) -> None:
        own = matrix.ravel()[:: len(matrix) + 1]
        own += diagonal
        if matrix.dtype == np.float32:
            if not (self._decompose(matrix) and self._factor.diagonal().min() ** 2 >= _FLOAT32_PIVOT):
                raise IllConditionedError
            return
        for jitter in _JITTERS:
            own += jitter * (1 if jitter < 1e-12 else np.maximum(own, 1))
            if self._decompose(matrix):
                return

    def solve(self, target: Floats) -> Floats:
        if self._factor.dtype == np.float64:
            return self._substitute(target)
        size = np.abs(target).max() or 1.0  # Keeps the numbers inside float32's range.
        return self._substitute(target / size) * np.float64(size)

    def inverse(self) -> Floats:
        lower = np.tril(lapack.dpotri(self._factor, lower=True)[0])
        return np.ascontiguousarray(lower + np.tril(lower, -1).T)

    def _decompose(self, matrix: Floats) -> bool:
        """Set the factor, and say whether that worked. Only float64 gets another try at the matrix."""
        if matrix.dtype == np.float32:
            self._factor, failed = lapack.spotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
        else:
            self._factor, failed = lapack.dpotrf(matrix.T, lower=True, clean=False)
        return not failed

    def _substitute(self, target: Floats) -> Floats:
        trsv = blas.dtrsv if self._factor.dtype == np.float64 else blas.strsv
        answer: Floats = trsv(self._factor, trsv(self._factor, target, lower=True), lower=True, trans=1)
        return answer


def factored(matrix: Floats, diagonal: Floats | float) -> Cholesky:
    """Factor a matrix where it lies. Targets and answers are on the host."""
    if not is_on_gpu(matrix):
        return Cholesky(matrix, diagonal)
    from separatrix.solvers.gpu_cholesky import GpuCholesky

    return GpuCholesky(matrix, diagonal)
