"""The widest margin among the planes that get given rows right."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import nnls

from separatrix.core import progress
from separatrix.core.types import Bools, Floats
from separatrix.discrete.min_error.problem import SAME, Best, Problem
from separatrix.objectives.losses import SquaredHinge
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.task import Task
from separatrix.solvers.choose import solve
from separatrix.solvers.solution import Start, Stopping

# Up to this many columns an active-set method is quick, and exact.
_NARROW = 64


def widen(best: Best) -> None:
    """Move the plane as far as can be from the rows that it gets right, which may win it more."""
    problem, held = best.problem, None
    while True:
        margins = problem.signs * problem.scores(best.plane)
        # Rows that only rounding puts on a side must not pin the plane.
        right = margins > 1e-15 * (np.abs(best.plane) @ np.append(problem.column_sizes, 1))
        if held is not None and not (right & ~held).any():
            return
        held = right if held is None else right | held
        for plane in _wide_planes(problem, held):
            errors = problem.errors(problem.scores(plane))
            if errors <= best.errors * (1 + SAME) and _margin(problem, plane, held) >= _margin(
                problem, best.plane, held
            ):
                best.plane, best.errors = plane, errors


def _margin(problem: Problem, plane: Floats, rows: Bools) -> float:
    least = (problem.signs * problem.scores(plane))[rows].min(initial=np.inf)
    return float(least / np.hypot.reduce(np.abs(plane[:-1])))


def _wide_planes(problem: Problem, right: Bools) -> Iterator[Floats]:
    signs, width = problem.signs[right], problem.X.shape[1]
    if abs(signs.sum()) == len(signs):
        yield np.append(np.zeros(width), np.sign(signs.sum()))
    elif width > _NARROW:
        yield from _ever_harder_margins(problem, right)
    else:
        yield _nearest_hulls(problem, right, np.ones(width))
        # Columns of wildly different sizes can defeat that. The widest margin in like units comes close.
        if problem.column_sizes.max() > 1e6 * problem.column_sizes.min():
            yield _nearest_hulls(problem, right, problem.column_sizes)


def _nearest_hulls(problem: Problem, right: Bools, units: Floats) -> Floats:
    """Find the shortest w with w·(p − n) ≥ 2 for all pairs of rows, adding the worst pair each time."""
    positives, negatives = (np.flatnonzero(right & (problem.signs == sign)) for sign in (1, -1))
    plane, pairs, length = np.zeros(len(units) + 1), np.empty((0, len(units))), 0.0
    while True:
        progress.report("widening the margin")
        scores = problem.scores(np.append(plane[:-1], 0))
        worst = np.array([positives[scores[positives].argmin()], negatives[scores[negatives].argmax()]])
        plane[-1] = -scores[worst].mean()
        if scores[worst[0]] - scores[worst[1]] >= 2 - 1e-9:
            return plane
        pairs = np.vstack([pairs, np.subtract(*problem.dense(worst)) / units])
        # The pairs that hold up the hull's nearest point are those on the margin.
        system = np.vstack([pairs.T * (length or 1 / np.abs(pairs).max()), np.ones(len(pairs))])
        try:
            pairs = pairs[nnls(system, np.eye(len(system))[-1])[0] > 0]
        except (RuntimeError, ValueError):  # It cycled, or the margin is beyond floating point.
            return plane
        weights = np.linalg.lstsq(pairs, np.full(len(pairs), 2.0))[0]
        if not np.hypot.reduce(np.abs(weights)) > length:
            return plane
        plane[:-1], length = weights / units, float(np.hypot.reduce(np.abs(weights)))


def _ever_harder_margins(problem: Problem, right: Bools) -> Iterator[Floats]:
    """Yield SVM planes under a fading penalty, until the margin is within a thousandth of the widest."""
    classes, starts = problem.is_positive.astype(np.int16), None
    for strength in problem.matrix.squared_norms().mean() * 0.03 ** np.arange(1, 11):
        task = Task(problem.matrix, classes, 2, right.astype(float), SquaredHinge, Penalty(float(strength)))
        plane = solve(task, starts, Stopping(1e-8, 10_000), seed=0)[0].plane
        yield plane
        if (problem.signs * problem.scores(plane))[right].min() > 0.999:
            return
        starts = [Start(plane)]
