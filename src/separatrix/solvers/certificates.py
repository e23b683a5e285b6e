"""How Newton's method knows that it is near the optimum, or that there is none."""

import math
from dataclasses import replace

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.iterate import Iterate
from separatrix.solvers.newton_system import NewtonSystem
from separatrix.solvers.preconditioners import Preconditioner


def gradient_gap(hessian: Hessian, gradient: Floats, preconditioner: Preconditioner | None) -> float:
    """Return the duality gap to the dual point made of the slopes: ‖gradient‖² / 2 over the penalty's strength."""
    penalty = hessian.objective.penalty
    if not penalty.strength:
        return math.inf
    if not penalty.has_free_bias:
        bias_part = np.vdot(gradient[-1], gradient[-1]) / penalty.bias_strength if penalty.has_bias else 0
        return float(np.vdot(gradient[:-1], gradient[:-1]) / penalty.strength + bias_part) / 2
    if preconditioner is None:
        return math.inf
    # A free bias needs slopes that sum to zero. A Newton step on the bias alone makes them so, to
    # second order, and not halving the result covers the rest.
    centred, imbalance = preconditioner.centred(gradient), np.abs(gradient[-1])
    bias_part = np.vdot(imbalance, imbalance / (hessian.bias_curvature() + 1e-3 * imbalance + 1e-300))
    return float(np.vdot(centred, centred) / penalty.strength + bias_part)


def decrement(iterate: Iterate, system: NewtonSystem) -> float:
    """Return twice what an exact Newton step expects to gain.

    A row far out can lend the Hessian huge curvature that vanishes within the step, which would hide
    what is left to gain. So rows whose curvature is fading are set aside, and their whole loss is counted.
    """
    objective, steady = iterate.objective, iterate
    before = objective.weights * objective.loss.trace(objective.loss.terms(iterate.scores_before).curvature)
    fading = (iterate.traces < 0.6 * before) & (iterate.traces > 0)
    if fading.any():
        steady = Iterate(replace(objective, weights=objective.weights * ~fading), iterate.plane)
    step, solved = system.solve(system.hessian(steady), steady.gradient, 1e-4, exact=True)
    set_aside = max(iterate.value - steady.value, 0)
    return set_aside + abs(float(np.vdot(steady.gradient, step))) if solved else math.inf


def separates(iterate: Iterate) -> bool:
    """Say whether every row is on its own side, so that a longer plane would always be better."""
    objective = iterate.objective
    return bool((objective.loss.margins(iterate.scores)[objective.weights > 0] > 0).all())


def still_moving(iterate: Iterate) -> bool:
    """Say whether the last step moved some row's score a long way."""
    return bool(np.abs(iterate.scores - iterate.scores_before)[iterate.objective.weights > 0].max() > 0.1)
