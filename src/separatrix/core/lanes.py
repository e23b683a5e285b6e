"""Vector instructions for kernels: `LANES` numbers that move through the processor as one.

LLVM's own vectoriser leaves loops shorter than about 32 numbers to scalar code, and most rows and
class lists are that short. The bodies here define the operations; `numba_backend` gives each its
machine code. Arrays are contiguous, and `start` counts from their first element.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from separatrix.core.types import Floats

LANES = 16
Index = int | np.integer[Any]


def load(array: Floats, start: Index, count: int) -> Floats:
    """Read up to `count` numbers; the other lanes are zero."""
    lanes = np.zeros(LANES, array.dtype)
    count = min(count, LANES)
    lanes[:count] = array.reshape(-1)[start:][:count]
    return lanes


def store(array: Floats, start: Index, count: int, lanes: Floats) -> None:
    """Write up to `count` lanes."""
    count = min(count, LANES)
    array.reshape(-1)[start:][:count] = lanes[:count]


def multiply_add(left: Floats | float, right: Floats, addend: Floats) -> Floats:
    """Return left × right + addend, in the addend's precision."""
    return (left * right + addend).astype(addend.dtype)


def prefetch(array: NDArray[Any], index: Index) -> None:
    """Ask for an element to be brought into cache. The index may be out of bounds."""
