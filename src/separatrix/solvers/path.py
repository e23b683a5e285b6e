"""The fits of many folds, at one penalty after another. Each starts from what its neighbours found."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from separatrix.core.threads import run_each, serial_blas
from separatrix.core.types import Floats
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.l1 import L1
from separatrix.objectives.losses import Kinked
from separatrix.objectives.task import Task
from separatrix.solvers.choose import solve, tries_duals
from separatrix.solvers.l1.proximal_newton import proximal_newton
from separatrix.solvers.lockstep import Lockstep
from separatrix.solvers.newton import Newton
from separatrix.solvers.newton_system import NewtonSystem
from separatrix.solvers.solution import Solution, Start, Stopping

# Duals are as long as the data, so only this many folds keep theirs.
_FOLDS_WITH_DUALS = 32


class Path:
    """`weights_of` gives each fold's row weights, in place of the task's. Each fold must have every class."""

    def __init__(
        self,
        task: Task,
        weights_of: Callable[[int], Floats],
        n_folds: int,
        stopping: Stopping,
        seed: int,
        lockstep: Lockstep | None = None,
    ) -> None:
        """`lockstep` is tried first, until it once fails."""
        self._task, self._weights_of, self._n_folds = task, weights_of, n_folds
        self._stopping, self._seed = stopping, seed
        self._lockstep = lockstep
        self._last: list[list[Solution]] = []
        self._system: NewtonSystem | None = None

    def solve(self, strength: float, l1: float) -> list[list[Solution]]:
        """Return each fold's solutions, one for each of the task's problems."""
        self._task = task = replace(self._task, penalty=replace(self._task.penalty, strength=strength))
        found: list[list[Solution]] = []
        with serial_blas(), np.errstate(all="ignore"):
            if self._lockstep and strength and not l1:
                found = [[solution] for solution in self._lockstep.solve(task.penalty) or []]
                self._lockstep = self._lockstep if found else None
            elif not l1 and tries_duals(task):
                # A thread for each fold does better than two threads that average their sweeps.
                found = run_each(lambda fold: self._general(fold, 0, []), range(self._n_folds))
            is_smooth = not l1 and strength > 0 and not issubclass(task.loss, Kinked)
            for fold in range(len(found), self._n_folds):
                is_near = is_smooth and bool(self._last or found)
                found.append(self._newton(fold, found) if is_near else self._general(fold, l1, found))
        self._last = found
        return found

    def _general(self, fold: int, l1: float, found: list[list[Solution]]) -> list[Solution]:
        task = replace(self._task, weights=self._weights_of(fold))
        if self._last:
            starts = [each.start for each in self._last[fold]]
        else:  # Another fold's duals build their plane under other weights.
            starts = [Start(each.plane, each.duals) for solutions in found[-1:] for each in solutions]
        solutions = solve_penalised(task, l1, starts, self._stopping, self._seed)
        return solutions if fold < _FOLDS_WITH_DUALS else [each._replace(duals=None) for each in solutions]

    def _newton(self, fold: int, found: list[list[Solution]]) -> list[Solution]:
        """All folds share one preconditioner, and one idea of which rows matter."""
        task, solutions = replace(self._task, weights=self._weights_of(fold)), []
        for problem in range(task.n_problems):
            objective = task.objective(problem)
            plane = np.array(
                (self._last[fold] if self._last else found[-1])[problem].plane, np.float64, order="C"
            )
            if self._last and found:  # The new penalty moves every fold nearly alike.
                plane += found[-1][problem].plane - self._last[fold - 1][problem].plane
            if self._system is None or task.n_problems > 1:
                self._system = NewtonSystem(objective)
            self._system.is_fresh = bool(found)
            newton = Newton(Iterate(objective, plane), self._stopping.max_iter, self._system)
            solutions.append(newton.solution(self._stopping.tol))
        return solutions


def solve_penalised(
    task: Task, l1: float, starts: list[Start] | None, stopping: Stopping, seed: int
) -> list[Solution]:
    """Solve a task to which an L1 penalty of this strength, perhaps zero, is added."""
    if not l1:
        return solve(task, starts, stopping, seed)
    return [
        proximal_newton(task.objective(k), L1(l1), starts[k].plane if starts else None, stopping)
        for k in range(task.n_problems)
    ]
