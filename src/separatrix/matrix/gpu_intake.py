"""From a user's array to a matrix on the GPU. CuPy is imported only once one is asked for."""

import sys
from typing import Any

import numpy as np

from separatrix.core.arrays import is_on_gpu
from separatrix.core.cells import refuse_unusable_cell
from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.core.linear import LinearModel, refuse_overflow
from separatrix.core.types import Data, Floats
from separatrix.matrix.base import Matrix
from separatrix.matrix.intake import check_width, float_type


def as_gpu_matrix(X: Data) -> Matrix:
    """Wrap a dense array from either side. Floats on the card are neither copied nor changed."""
    matrix = _unchecked(X)
    if not float(matrix.squared_norms().sum()) < MAX_MAGNITUDE**2:
        refuse_unusable_cell(matrix.rows.values)
    return matrix


def gpu_scores(model: LinearModel, X: Data) -> Floats:
    """`LinearModel.checked_scores`, for a CuPy array."""
    planes = np.vstack([model.weights.T, model.bias])
    try:
        scores = _unchecked(X).times(planes[:, 0].copy() if len(model.bias) == 1 else planes)
    except MemoryError as error:
        refuse_full_gpu(error)
        raise
    if not np.isfinite(scores).all():
        refuse_overflow(X)
    return scores


def refuse_full_gpu(error: BaseException) -> None:
    """Say what to do, if this error is CuPy's lack of memory."""
    if (cupy := sys.modules.get("cupy")) and isinstance(error, cupy.cuda.memory.OutOfMemoryError):
        raise InputError(
            f"The GPU has too little free memory. {error} "
            'Free some, store X as float32, or use device="cpu" with X on the host.'
        ) from None


def _unchecked(X: Data) -> Matrix:
    check_width(X)
    cupy = _working_cupy()
    from separatrix.matrix.gpu import GpuMatrix

    if not is_on_gpu(X):
        X = np.asarray(X, float_type(X.dtype), "F" if X.flags.f_contiguous else "C")
        # `cupy.asarray` would first copy all of X to pinned memory, and keep that.
        values = cupy.empty(X.shape, X.dtype, "C" if X.flags.c_contiguous else "F")
        values.set(X)
        return GpuMatrix(values)
    if X.device.id != (current := cupy.cuda.runtime.getDevice()):
        raise InputError(
            f"X is on GPU {X.device.id}, but the current one is {current}. Work inside `with X.device:`."
        )
    return GpuMatrix(X.astype(float_type(X.dtype), copy=False))


def _working_cupy() -> Any:
    try:
        import cupy
    except ImportError as error:
        raise InputError(
            'device="cuda" needs CuPy. Install the build for your version of CUDA, '
            'such as `pip install cupy-cuda13x`, or use device="cpu".'
        ) from error
    try:
        cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        raise InputError(
            f'CuPy finds no usable GPU ({error}). Check the driver with nvidia-smi, or use device="cpu".'
        ) from error
    return cupy
