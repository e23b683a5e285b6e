"""What every solver takes and returns."""

import math
from enum import Enum, auto
from typing import NamedTuple

from separatrix.core.types import Floats


class Status(Enum):
    CONVERGED = auto()
    OUT_OF_ITERATIONS = auto()
    STALLED = auto()
    NO_FINITE_OPTIMUM = auto()


class Stopping(NamedTuple):
    tol: float
    max_iter: int


class Start(NamedTuple):
    """A plane to begin from, and the dual variables of the fit that found it, if its rows were these."""

    plane: Floats
    duals: Floats | None = None
    # The strength at which the duals build the plane, if they do so under these very row weights.
    strength: float | None = None


class Outcome(NamedTuple):
    """How a run ended. `gap` bounds the objective's excess over the optimum, in the objective's own units."""

    gap: float
    status: Status


class Solution(NamedTuple):
    """Here `gap` is relative to the optimum. `duals` are given by the methods that can restart from them."""

    plane: Floats
    duals: Floats | None
    gap: float
    n_iter: int
    status: Status
    strength: float | None = None  # As in `Start`.

    @property
    def start(self) -> Start:
        return Start(self.plane, self.duals, self.strength)


def relative(gap: float, value: float) -> float:
    """Turn a bound on value − optimum into one on that difference over the optimum."""
    if gap <= 0:
        return 0.0
    return float(gap / (value - gap)) if gap < value < math.inf else math.inf
