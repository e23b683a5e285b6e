"""How Newton's method knows that it is near the optimum."""

import math

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.duality import balance, gap_to, loss_and_mismatch
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.losses import Logistic
from separatrix.solvers.newton_system import NewtonSystem

_PINNING_ROUNDS = 6


def slope_gap(iterate: Iterate, system: NewtonSystem, allowed: float) -> float:
    """Return the gap to the duals that equal the slopes. It is cheap, but pessimistic on raw columns."""
    objective, gradient = iterate.objective, iterate.gradient
    if not objective.penalty.strength:
        return math.inf
    if not objective.penalty.has_free_bias:
        return objective.penalty.conjugate(gradient)
    if system.preconditioner is not None:
        # What a Newton step on the bias alone would leave, and gain. Doubling covers a stale centre.
        centred = system.preconditioner.centred(gradient)
        estimate = float(np.vdot(centred, centred)) / objective.penalty.strength
        if isinstance(objective.loss, Logistic):  # Its curvature barely changes over so short a step.
            return estimate + float(gradient[-1] ** 2 / (iterate.traces.sum() + abs(gradient[-1]) + 1e-300))
        if estimate > 2 * allowed:
            return math.inf
    elif not iterate.plane.any():
        return math.inf
    return gap_to(objective, iterate.plane, iterate.scores_of, iterate.slopes())


def newton_gap(iterate: Iterate, system: NewtonSystem, allowed: float) -> tuple[float, Floats | None]:
    """Return the gap to the duals that an exact Newton step predicts. It is tight in any units.

    A prediction outside the loss's range comes from curvature that ends within the step, and would hide
    what is left to gain. Such rows are pinned to the range's edge and the step is found again. That
    step is returned too, as it leaps past the place where plain steps crawl.
    """
    objective, loss = iterate.objective, iterate.objective.loss
    slopes, traces, gradient = iterate.slopes(), iterate.traces.copy(), iterate.gradient
    leap = None
    for attempt in range(_PINNING_ROUNDS):
        hessian = Hessian(iterate, system.sampler, traces)
        step, solved = system.solve(hessian, gradient, 1e-4, exact=True)
        leap = step if attempt else None
        if not solved or -np.vdot(gradient, step) > 2 * allowed:
            break
        duals = objective.matrix.times(step)

        def predict(rows: slice, duals: Floats = duals, hessian: Hessian = hessian) -> int:
            predicted = slopes[rows] + loss.curve(hessian.curvature_of(rows), duals[rows])
            duals[rows] = loss.feasible(predicted, rows)
            outside = (duals[rows] != predicted).reshape(len(predicted), -1).any(axis=1) & (traces[rows] > 0)
            slopes[rows][outside], traces[rows][outside] = duals[rows][outside], 0
            return int(outside.sum())

        if not objective.sum_blocks(predict):
            return _gap_after(iterate, system, step, duals), leap
        gradient = objective.penalty.add_gradient(iterate.plane, objective.row_sum(slopes))
    return math.inf, leap


def _gap_after(iterate: Iterate, system: NewtonSystem, step: Floats, duals: Floats) -> float:
    """The duals belong to the plane after the step, but for a residual that one more step would remove."""
    objective, penalty = iterate.objective, iterate.objective.penalty
    if penalty.has_free_bias:
        balance(objective, duals)
    residual = penalty.add_gradient(iterate.plane + step, objective.row_sum(duals))
    gap = float(loss_and_mismatch(objective, iterate.scores_of, duals)[1]) + penalty.inner(step, step) / 2
    left = max(float(np.vdot(residual, system.precondition(residual))), 0)
    return (math.sqrt(max(gap, 0)) + math.sqrt(left)) ** 2
