"""The Hessian on a working set of columns, as coordinate descent uses it.

Its last coordinate is the bias. Where that is free, the columns are centred, so that no weight is
tied to it: a change of `centre @ weights` must then be taken off the bias.
"""

from typing import Protocol

from separatrix.core.compile import inlined
from separatrix.core.types import Bools, Floats

# A little extra curvature gives every coordinate some, and keeps dependent columns from tying.
_DAMPING = 1e-11


class Model(Protocol):
    """Coordinates have a row per column and, for softmax, a column per class."""

    centre: Floats
    solves_exactly: bool

    def times(self, change: Floats) -> Floats: ...

    def sweep(self, point: Floats, gradient: Floats, to_rise: Floats, to_fall: Floats) -> float:
        """Move each coordinate in turn to its best, update the model's gradient, and return the gain."""

    def face_step(
        self, point: Floats, slopes: Floats, signs: Floats, support: Bools, accuracy: float
    ) -> Floats:
        """Return a change of the `support` toward its best, which keeps each sign or stops at zero."""


def damped(diagonal: Floats) -> Floats:
    return diagonal * (1 + _DAMPING) + 1e-200


@inlined
def best_value(value: float, slope: float, curvature: float, to_rise: float, to_fall: float) -> float:
    force = value * curvature - slope
    return (max(force - to_rise, 0.0) + min(force + to_fall, 0.0)) / curvature
