"""Losses whose curvature comes and goes as rows cross a margin: the hinges, and the tube of a regression.

Newton's method cannot see a row until it has crossed. So these losses are first made softer where need
be, and then stiffened in stages, each of which starts with nearly the right rows on the margin.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.losses import EVERY_ROW, Kinked
from separatrix.objectives.objective import Objective
from separatrix.objectives.residual_losses import TubeLoss
from separatrix.solvers.newton import Newton
from separatrix.solvers.solution import Solution, Start, Status, Stopping, relative

_NARROWING = 0.5
# The width stays while each stage cuts what the rounding hides to this share.
_GOOD_STAGE = 0.5
# A stage ends when a Newton step promises less than this share of what the rounding hides.
_ROUGH = 0.06
# The share of `tol` that the last rounding may hide. The rest is for Newton's method.
_ROUNDING_SHARE = 0.7
# Rows that fall short of the margin by less than this are easily knocked off it.
_BRITTLE_SHORTFALL = 0.05


def squared_hinge(objective: Objective, start: Start, stopping: Stopping) -> Solution:
    """Newton's method; on nearly separable data, along a path from a stronger penalty."""
    penalty = objective.penalty

    def softened(factor: float) -> Objective:
        return replace(objective, penalty=replace(penalty, strength=penalty.strength * factor))

    newton = Newton(Iterate(objective, start.plane), stopping.max_iter)
    factor = 1.0 if newton.is_within(stopping.tol) else _soften(newton, softened)
    while factor > 1:
        factor = max(factor / 10, 1)
        newton.iterate.change_objective(softened(factor))
        while newton.has_steps and newton.step() > 1e-3 * newton.iterate.value:
            pass
    return newton.solution(stopping.tol)


def hinge(objective: Objective, start: Start, stopping: Stopping) -> Solution:
    """The method of multipliers. Only rows near the margin have curvature, however tall X is."""
    loss, tol = objective.loss, stopping.tol
    assert isinstance(loss, Kinked)

    def rounded(duals: Floats | None, width: float) -> Objective:
        return replace(objective, loss=loss.rounded(duals, width))

    iterate = Iterate(rounded(start.duals, loss.first_width), start.plane)
    newton = Newton(iterate, stopping.max_iter)
    width = loss.first_width * _soften(newton, lambda factor: rounded(None, loss.first_width * factor))
    promised, floor, last_hidden, last_value, blur = 0.0, 0.0, 0.0, math.inf, _blur(objective)
    while True:
        value = _stretched(objective, iterate, tol)[1]
        hidden, is_last = 1 - iterate.value / value, not newton.has_steps or width == loss.last_width
        if is_last or not promised > _ROUGH * max(hidden, tol) * min(value, abs(iterate.value)):
            is_blurred = abs(value - iterate.value) < blur and not value < last_value
            if is_last or is_blurred or hidden <= _ROUNDING_SHARE * tol:
                outcome = newton.converge(0.9 * (tol - np.clip(hidden, 0, _ROUNDING_SHARE * tol)))
                # The rounded loss never exceeds the true one, so its optimum is a floor.
                floor = max(floor, iterate.value - outcome.gap)
                plane, value = _stretched(objective, iterate, tol)
                if isinstance(loss, TubeLoss):  # No stretch can cover the rounding that kept scores gather.
                    kept, value = value, objective.value(plane, objective.matrix.times(plane).__getitem__)
                    blur = max(blur, abs(value - kept))
                gap = relative(value - floor, value)
                is_stuck = is_blurred or (is_last and outcome.status is Status.STALLED)
                if gap <= tol or is_stuck or not newton.has_steps:
                    break
            if not hidden < last_hidden * _GOOD_STAGE:  # Narrowing speeds the stages, but makes each harder.
                width = max(width * _NARROWING, loss.last_width)
            last_hidden, last_value = hidden, value
            iterate.change_objective(rounded(iterate.slopes(), width))
        promised = newton.step()
    shortfall = Status.STALLED if newton.has_steps else Status.OUT_OF_ITERATIONS
    return Solution(
        plane, iterate.slopes(), gap, newton.n_iter, Status.CONVERGED if gap <= tol else shortfall
    )


def _blur(objective: Objective) -> float:
    """Return how much loss the rounding of residuals can fake. A hinge is stretched clear of that."""
    loss = objective.loss
    return 1e-15 * float(objective.weights @ (1 + np.abs(loss.targets))) if isinstance(loss, TubeLoss) else 0


def _soften(newton: Newton, softened: Callable[[float], Objective]) -> float:
    """Solve roughly, softening the loss whenever the margin turns brittle. Return by what factor."""
    iterate, factor = newton.iterate, 1.0
    while newton.has_steps:
        promised = newton.step()
        if _is_brittle(iterate):
            factor *= 100
            iterate.change_objective(softened(factor))
        elif not promised > 0.02 * abs(iterate.value):
            break
    return factor


def _is_brittle(iterate: Iterate) -> bool:
    """Say whether few rows hold the plane, each far stiffer than the penalty and about to let go."""
    objective, loss, curved = iterate.objective, iterate.objective.loss, iterate.traces > 0
    if not 0 < np.count_nonzero(curved) <= 2 * iterate.plane.size:
        return False
    _, slopes, curvature = loss.terms(iterate.scores_of(EVERY_ROW), EVERY_ROW)
    pulls = np.abs(slopes[curved]).reshape(-1, objective.n_planes).max(axis=1)
    # A row that lets go of a thin tube is soon caught by the other side.
    leeway = min(2 * loss.epsilon, 1) if isinstance(loss, TubeLoss) else 1
    if np.median(pulls / loss.trace(curvature[curved])) >= _BRITTLE_SHORTFALL * leeway:
        return False
    stiffness = iterate.traces[curved] * objective.matrix.squared_norms()[curved] / objective.penalty.strength
    return bool(stiffness.mean() > 100)


def _stretched(objective: Objective, iterate: Iterate, tol: float) -> tuple[Floats, float]:
    """Return the plane and its objective; stretched to clear every row's margin, if that is better.

    With a weak penalty, the tiniest shortfall outweighs the whole optimum.
    """
    plane, penalty = iterate.plane, objective.penalty.inner(iterate.plane, iterate.plane) / 2
    value = objective.value(plane, iterate.scores_of)
    if (least := iterate.least_margin(above=0.5)) > 0.5:
        stretch = (1 + max(tol / 50, 1e-14)) / least
        if penalty * stretch**2 < value:
            return plane * stretch, penalty * stretch**2
    return plane, value
