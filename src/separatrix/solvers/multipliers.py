"""The hinge loss by the method of multipliers: a few rounded problems, each solved by Newton's method.

Only rows near the margin have curvature, so the Newton systems are small however tall X is.
"""

from dataclasses import replace

import numpy as np

from separatrix.objectives.iterate import Iterate
from separatrix.objectives.losses import Hinge, RoundedHinge
from separatrix.objectives.objective import Objective
from separatrix.solvers.newton import newton
from separatrix.solvers.newton_system import NewtonSystem
from separatrix.solvers.solution import Solution, Start, Status, Stopping, relative
from separatrix.solvers import newton_system

FIRST_WIDTH = 1.0
NARROWING = 0.3
_NARROWEST = 1e-8


def method_of_multipliers(objective: Objective, start: Start, stopping: Stopping) -> Solution:
    assert isinstance(objective.loss, Hinge)
    signs = objective.loss.signs
    loss = RoundedHinge(
        signs, np.zeros(len(signs)) if start.duals is None else np.abs(start.duals), FIRST_WIDTH
    )
    system, iterate = NewtonSystem(objective), Iterate(replace(objective, loss=loss), start.plane)
    best_plane, best_value = start.plane, objective.value(start.plane, iterate.scores)
    n_iter, floor = 0, 0.0
    while True:
        tol = max(stopping.tol / 3, (1 - floor / best_value) / 30)
        outcome = newton(iterate, system, Stopping(tol, stopping.max_iter - n_iter))
        n_iter += max(outcome.n_iter, 1)
        # The rounded loss never exceeds the hinge, so its optimum is a floor under the true one.
        floor = max(floor, iterate.value - outcome.gap)
        scores = iterate.scores
        if (value := objective.value(iterate.plane, scores)) < best_value:
            best_plane, best_value = iterate.plane, value
        duals, gap = loss.terms(scores).slopes, relative(best_value - floor, best_value)
        if newton_system.LOG:
            print("STAGE", loss.width, gap, n_iter)
        if gap <= stopping.tol:
            return Solution(best_plane, duals, gap, n_iter, Status.CONVERGED)
        if n_iter >= stopping.max_iter:
            return Solution(best_plane, duals, gap, n_iter, Status.OUT_OF_ITERATIONS)
        if outcome.status is Status.STALLED and loss.width <= _NARROWEST:
            return Solution(best_plane, duals, gap, n_iter, Status.STALLED)
        loss = RoundedHinge(signs, np.abs(duals), max(loss.width * NARROWING, _NARROWEST))
        iterate.change_loss(replace(objective, loss=loss))
