"""The compile policy: how a Python function becomes machine code.

Nothing here imports Numba. That happens on the first call of a kernel, in `numba_backend`.
Kernels allocate nothing and check no bounds: callers pass the output arrays and check the input.
They release the GIL, so `threads.run_parts` runs them side by side.
"""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

P = ParamSpec("P")
R = TypeVar("R")
Struct = TypeVar("Struct", bound=type)


class Kernel(Generic[P, R]):
    """A function that is compiled on first use. `interpreted` is the same function in plain Python."""

    def __init__(self, function: Callable[P, R], *, reorder: bool) -> None:
        self.interpreted = function
        self.reorder = reorder
        update_wrapper(self, function)

    @cached_property
    def compiled(self) -> Callable[P, R]:
        from separatrix.core.numba_backend import compile_kernel

        return compile_kernel(self.interpreted, reorder=self.reorder)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.compiled(*args, **kwargs)


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Compile a function that Python calls. Its sums may be reordered, which lets them vectorise."""
    return Kernel(function, reorder=True)


def strict_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Compile a function that Python calls, keeping every floating-point operation as written."""
    return Kernel(function, reorder=False)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call a plain function. It takes the caller's floating-point rules."""
    UNREGISTERED.append(function)
    return function


def struct(named_tuple: Struct) -> Struct:
    """Let kernels call the methods of a NamedTuple, whose class name must be unique.

    One kernel then serves every struct with those methods, at no cost at run time. Unlike a jitclass
    or a function argument, this keeps Numba's disk cache working.
    """
    UNREGISTERED.append(named_tuple)
    return named_tuple


# Functions and structs that the backend has yet to tell Numba about.
UNREGISTERED: list[Any] = []


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a contiguous read-only view, as Numba compiles anew for each other kind of array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
