"""Truncated Newton's method, for any smooth loss on any kind of matrix."""

import math

import numpy as np

from separatrix.core import progress
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.losses import Logistic
from separatrix.solvers.certificates import newton_gap, slope_gap
from separatrix.solvers.line_search import line_search
from separatrix.solvers.newton_system import NewtonSystem
from separatrix.solvers.solution import Outcome, Solution, Status, relative

# The share of its error that a step may leave: less as the steps gain less.
_LOOSEST, _TIGHTEST = 0.05, 0.005
# Near a finite optimum, steps shrink quadratically. This many long, fruitless ones mean that there is none.
_LONG_LAST_STEPS = 4
_MANY_ROWS, _SHORT_ROW = 10_000, 64
# This many steps in a row that gain next to nothing mean that rounding has the last word.
_IDLE_STEPS = 6
# Near the optimum, a step that must be cut to this length moved rows that the Hessian's sample had missed.
_OVERSHOT = 0.5


class Newton:
    def __init__(self, iterate: Iterate, max_iter: int, system: NewtonSystem | None = None) -> None:
        """A `system` comes from a nearby problem, whose optimum is then the start."""
        self.iterate = iterate
        self.n_iter, self._max_iter = 0, max_iter
        self._system = system or NewtonSystem(iterate.objective)
        objective, matrix = iterate.objective, iterate.objective.matrix
        # On many short rows a trial costs nearly as much as a step, and long steps throw far rows across.
        is_slim = matrix.n_rows >= _MANY_ROWS and matrix.row_size <= _SHORT_ROW
        self._thrifty = is_slim and isinstance(objective.loss, Logistic) and objective.penalty.strength > 0
        # From far off, the first length is rarely the best.
        self._likely_trial = 0 if self._thrifty or system else 1
        self._is_nearby = system is not None
        self._gain = 0.0 if system else math.inf

    @property
    def has_steps(self) -> bool:
        return self.n_iter < self._max_iter

    def is_within(self, tol: float) -> bool:
        """Say whether the cheap gap already proves this."""
        allowed = tol * self.iterate.value
        return slope_gap(self.iterate, self._system, allowed) <= allowed

    def solution(self, tol: float) -> Solution:
        gap, status = self.converge(tol)
        return Solution(self.iterate.plane, None, relative(gap, self.iterate.value), self.n_iter, status)

    def step(self) -> float:
        """Take one step, and return what the quadratic model promised for it; zero if it gained nothing."""
        iterate, value = self.iterate, self.iterate.value
        self.n_iter += 1
        progress.report(f"Newton step {self.n_iter}")
        accuracy = min(_LOOSEST, max(_TIGHTEST, math.sqrt(max(self._gain, 0) / (abs(value) + 1e-300))))
        step, _ = self._system.solve(Hessian(iterate, self._system.sampler), iterate.gradient, accuracy)
        promised = -float(np.vdot(iterate.gradient, step)) / 2
        self._likely_trial = line_search(iterate, step, self._likely_trial, thrifty=self._thrifty)
        self._gain = value - iterate.value
        if self._is_nearby and iterate.length < _OVERSHOT:
            self._system.sampler.favour(iterate.step_leverage())
        return promised if self._gain > 1e-13 * abs(value) else 0.0

    def converge(self, tol: float) -> Outcome:
        """Step until a duality gap proves that the plane is near the optimum."""
        iterate, system = self.iterate, self._system
        unpenalised = not iterate.objective.penalty.strength
        promised, doubt, idle_steps, long_steps = math.inf, 0.0, 0, 0
        least_gain = min(max(1e-4 * tol, 1e-15), 1e-10)
        while True:
            if unpenalised and iterate.least_margin(above=0) > 0:
                return Outcome(iterate.value, Status.NO_FINITE_OPTIMUM)
            allowed = tol * iterate.value / (1 + tol)
            gap, leap = slope_gap(iterate, system, allowed), None
            must_stop = idle_steps >= _IDLE_STEPS or not self.has_steps
            if not gap <= allowed and (promised <= allowed or idle_steps or must_stop):
                # More steps may close the cheap gap for less than the tight one costs.
                doubt += system.step_cost
                if unpenalised or idle_steps or must_stop or doubt >= system.exact_cost:
                    tight, leap = newton_gap(iterate, system, math.inf if must_stop else allowed)
                    gap, doubt = min(tight, gap), 0.0
            running_off = (
                unpenalised and promised <= max(allowed, 1e-8 * iterate.value) and iterate.last_move() > 0.1
            )
            long_steps = long_steps + 1 if running_off else 0
            if long_steps >= _LONG_LAST_STEPS:
                return Outcome(gap, Status.NO_FINITE_OPTIMUM)
            if gap <= allowed and (must_stop or not running_off):
                return Outcome(gap, Status.CONVERGED)
            if must_stop:
                return Outcome(gap, Status.STALLED if idle_steps >= _IDLE_STEPS else Status.OUT_OF_ITERATIONS)
            value = iterate.value
            if leap is not None:
                line_search(iterate, leap, 0)
            promised = self.step()
            idle_steps = 0 if iterate.value < value - least_gain * abs(value) else idle_steps + 1
