"""Cholesky factors of matrices that may be singular."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack

from separatrix.core.types import Floats

# float32 cannot tell a column from the earlier ones once less than this share of it is its own.
_FLOAT32_PIVOT = 2e-5
_JITTERS = (1e-14, 1e-12, 1e-9, 1e-6, 1e-3, 1.0)


class IllConditionedError(ArithmeticError):
    """The columns are too nearly dependent for float32."""


class Cholesky:
    """The factor of `matrix` plus a diagonal. It takes over `matrix`, whose diagonal is about 1 or more."""

    def __init__(self, matrix: Floats, diagonal: Floats | float) -> None:
        own = matrix.ravel()[:: len(matrix) + 1]
        own += diagonal
        if matrix.dtype == np.float32:
            self._factor, failed = lapack.spotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
            if failed or not self._factor.diagonal().min() ** 2 >= _FLOAT32_PIVOT:
                raise IllConditionedError
            return
        for jitter in _JITTERS:
            own += jitter * (1 if jitter < 1e-12 else np.maximum(own, 1))
            self._factor, failed = lapack.dpotrf(matrix.T, lower=True, clean=False)
            if not failed:
                return

    def solve(self, target: Floats) -> Floats:
        if self._factor.dtype == np.float64:
            return self._substitute(blas.dtrsv, target)
        size = np.abs(target).max() or 1.0  # Keeps the numbers inside float32's range.
        return self._substitute(blas.strsv, target / size) * np.float64(size)

    def _substitute(self, trsv: Callable[..., Floats], target: Floats) -> Floats:
        return trsv(self._factor, trsv(self._factor, target, lower=True), lower=True, trans=1)

    def inverse(self) -> Floats:
        lower = np.tril(lapack.dpotri(self._factor, lower=True)[0])
        return np.ascontiguousarray(lower + np.tril(lower, -1).T)
