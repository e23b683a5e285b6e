"""The squared hinge on nearly separable rows: as in `margins.py`, along a path from a stronger penalty."""

import math
from collections.abc import Callable, Generator
from dataclasses import replace

from separatrix.core.types import Floats
from separatrix.objectives.penalty import Penalty
from separatrix.solvers.sharded.descent import Descent, Step
from separatrix.solvers.sharded.looks import Look, Sight
from separatrix.solvers.sharded.search import Point
from separatrix.solvers.solution import Solution, Status, Stopping, relative

# Rows that fall short of the margin by less than this are easily knocked off it.
_BRITTLE_SHORTFALL = 0.05
_SOFTENING, _STIFFENING, _SOFTEST = 100, 10, 1e200
# A stage ends when a Newton step promises less than this share of the objective.
_ROUGH = 1e-3


def softly(
    stiffness: float, descent: Descent, penalty: Penalty, stopping: Stopping
) -> Generator[Look, Sight, Solution]:
    """Go straight for the optimum, unless a brittle margin cuts a step short. `stiffness` is a mean row's."""
    n_iter, factor = 0, 1.0

    def stage(tol: float, pauses: Callable[[Step], bool] | None = None) -> Generator[Look, Sight, Solution]:
        nonlocal n_iter
        solution = yield from descent.run(softened(), Stopping(tol, stopping.max_iter - n_iter), pauses)
        n_iter += solution.n_iter
        return solution._replace(n_iter=n_iter)

    def softened() -> Penalty:
        return replace(penalty, strength=penalty.strength * factor)

    def is_brittle(point: Point) -> bool:
        """Say whether few rows hold the plane, each far stiffer than the penalty and about to let go."""
        are_few, is_stiff = (
            point.sight.n_curved <= 2 * point.plane.size,
            0 < softened().strength < stiffness / 100,
        )
        return are_few and is_stiff and _shortfall(point.sight) < _BRITTLE_SHORTFALL

    def is_blocked(step: Step) -> bool:
        return step.length < 0.5 and is_brittle(step.point)

    solution = yield from stage(stopping.tol, is_blocked)
    if solution.status is Status.CONVERGED or not is_brittle(descent.point):
        return solution
    while is_brittle(point := descent.point) and n_iter < stopping.max_iter and factor < _SOFTEST:
        # At an optimum, the penalty pulls on the plane as hard as the rows do.
        pull = penalty.inner(point.plane, point.plane) or math.inf
        factor = min(max(factor * _SOFTENING, _BRITTLE_SHORTFALL * point.sight.trace / pull), _SOFTEST)
        yield from stage(_ROUGH, lambda step: is_blocked(step) or _is_settled(step))
    while (factor := max(factor / _STIFFENING, 1)) > 1:
        yield from stage(_ROUGH, _is_settled)
        if _shortfall(descent.point.sight) < stopping.tol / 10:  # Later stages could drown in rounding.
            gap = (yield from stage(stopping.tol / 2)).gap
            # No penalty that is weaker by some factor lowers the optimum by more than that factor.
            floor = descent.point.value / (1 + gap) / factor
            point = yield from _stretched(descent.point.plane, penalty, stopping.tol)
            if (gap := relative(point.value - floor, point.value)) <= stopping.tol:
                return Solution(point.plane, None, gap, n_iter, Status.CONVERGED)
    return (yield from stage(stopping.tol))


def _stretched(plane: Floats, penalty: Penalty, tol: float) -> Generator[Look, Sight, Point]:
    """Clear every row's margin. With a weak penalty, the tiniest shortfall outweighs the whole optimum."""
    least = (yield Look(plane, None, wants_margin=True)).least_margin
    plane = plane * (1 + max(tol / 50, 1e-14)) / max(least, 0.5)
    return Point.of(plane, (yield Look(plane, None)), penalty)


def _shortfall(sight: Sight) -> float:
    """Return the root mean square, over the rows that fall short of the margin."""
    return math.sqrt(2 * sight.loss / sight.trace) if sight.trace else 0.0


def _is_settled(step: Step) -> bool:
    return step.promise < _ROUGH * step.point.value
