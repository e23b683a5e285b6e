"""Truncated Newton's method, for any smooth loss on any kind of matrix."""

import math

import numpy as np

from separatrix.core import progress
from separatrix.objectives.iterate import Iterate
from separatrix.solvers.certificates import decrement, gradient_gap, separates, still_moving
from separatrix.solvers.line_search import line_search
from separatrix.solvers.newton_system import NewtonSystem
from separatrix.solvers.solution import Outcome, Status, Stopping
from separatrix.solvers import newton_system

ACC = 0.05
# Near a finite optimum, steps shrink quadratically. This many long ones in a row mean that there is none.
_LONG_LAST_STEPS = 3


def newton(iterate: Iterate, system: NewtonSystem, stopping: Stopping) -> Outcome:
    """Move the iterate until it is provably near the optimum."""
    unpenalised = not iterate.objective.penalty.strength
    decrease, doubt, long_steps, likely_trial = math.inf, 0.0, 0, 1
    for n_iter in range(stopping.max_iter + 1):
        value = iterate.value
        if unpenalised and separates(iterate):
            return Outcome(value, n_iter, Status.NO_FINITE_OPTIMUM)
        allowed = stopping.tol * value / (1 + stopping.tol)
        hessian = system.hessian(iterate)
        gap = gradient_gap(hessian, iterate.gradient, system.preconditioner)
        if newton_system.LOG:
            print(
                n_iter,
                f"{value:.10g} gap {gap / value:.2e} decrease {decrease / value:.2e} trial {likely_trial}",
            )
        stalled, out_of_steps = not decrease > 1e-15 * value, n_iter == stopping.max_iter
        if gap > allowed and (decrease <= allowed or stalled or out_of_steps):
            # The gap is pessimistic here, but more steps may close it for less than the decrement costs.
            doubt += system.step_cost
            if unpenalised or stalled or out_of_steps or doubt >= system.best_cost:
                gap, doubt = min(gap, decrement(iterate, system)), 0.0
        if gap <= allowed:
            if not (unpenalised and still_moving(iterate)):
                return Outcome(gap, n_iter, Status.CONVERGED)
            if (long_steps := long_steps + 1) >= _LONG_LAST_STEPS:
                return Outcome(gap, n_iter, Status.NO_FINITE_OPTIMUM)
        elif stalled:
            return Outcome(gap, n_iter, Status.STALLED)
        if not out_of_steps:
            progress.report(f"Newton step {n_iter + 1}")
            accuracy = min(ACC, max(0.005, math.sqrt(max(decrease, 0) / value)))
            step, _ = system.solve(hessian, iterate.gradient, accuracy)
            likely_trial = line_search(iterate, step, likely_trial)
            decrease = value - iterate.value
    return Outcome(gap, stopping.max_iter, Status.OUT_OF_ITERATIONS)
