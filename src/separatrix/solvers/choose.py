"""From a classification task to its planes, by the method that suits the data's shape."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from separatrix.core import progress
from separatrix.core.threads import blocks, run_parts, serial_blas, split
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.losses import Hinge, Logistic, Softmax, SquaredHinge
from separatrix.objectives.objective import Objective
from separatrix.objectives.penalty import Penalty
from separatrix.solvers.dual_descent import DualDescent
from separatrix.solvers.multipliers import method_of_multipliers
from separatrix.solvers.newton import newton
from separatrix.solvers.newton_system import NewtonSystem
from separatrix.solvers.solution import Solution, Start, Status, Stopping, relative

# Up to this many columns a Gram matrix is so cheap that Newton's method always wins.
_NARROW = 300
# One-vs-rest planes that one thread takes through dual coordinate descent together.
_PLANES_AT_ONCE = 48


@dataclass(frozen=True)
class Task:
    """Rows in `n_classes` classes, numbered from 0. Beyond two, logistic is softmax and the rest one-vs-rest."""

    matrix: Matrix
    classes: Ints
    n_classes: int
    weights: Floats
    loss: type[Logistic | SquaredHinge | Hinge]
    penalty: Penalty

    @property
    def n_problems(self) -> int:
        return 1 if self.n_classes == 2 or self.loss is Logistic else self.n_classes

    def objective(self, problem: int | slice) -> Objective:
        """Return one of the separate problems, or several one-vs-rest problems side by side."""
        if self.n_classes > 2 and self.loss is Logistic:
            return Objective(self.matrix, Softmax(self.classes, self.n_classes), self.weights, self.penalty)
        positive = np.arange(self.n_classes, dtype=self.classes.dtype)[1 if self.n_classes == 2 else problem]
        signs = np.equal.outer(self.classes, positive).view(np.int8) * 2 - 1
        return Objective(self.matrix, self.loss(signs), self.weights, self.penalty)


def solve(task: Task, starts: list[Start] | None, stopping: Stopping, seed: int) -> list[Solution]:
    """Return a solution for each of the task's problems."""
    matrix = task.matrix
    is_wide = matrix.n_columns > _NARROW and (matrix.is_sparse or matrix.n_columns > 2 * matrix.n_rows)
    # Overflow is caught where it matters: by line searches, and by gaps that never come out small.
    with serial_blas(), np.errstate(all="ignore"):
        if is_wide and task.penalty.strength and stopping.max_iter:
            attempts = list(_dual_attempts(task, starts, stopping, seed))
            return [_finish(task, problem, attempt, stopping) for problem, attempt in enumerate(attempts)]
        return [
            _primal(task, problem, starts and starts[problem], stopping) for problem in range(task.n_problems)
        ]


def _primal(task: Task, problem: int, start: Start | None, stopping: Stopping) -> Solution:
    if task.n_problems > 1:
        progress.report(f"class {problem + 1} of {task.n_problems}")
    objective = task.objective(problem)
    start = _usable(objective, start)
    if task.loss is Hinge:
        return method_of_multipliers(objective, start, stopping)
    iterate = Iterate(objective, start.plane)
    gap, n_iter, status = newton(iterate, NewtonSystem(objective), stopping)
    return Solution(iterate.plane, None, relative(gap, iterate.value), n_iter, status)


def _usable(objective: Objective, start: Start | None) -> Start:
    """Return the start if it beats zero. One made for other data can be wildly off."""
    origin = objective.origin()
    if start is not None:
        plane = np.array(start.plane, np.float64, order="C")
        plane[-1] *= objective.penalty.has_bias
        if plane.ndim == 2:
            plane -= plane.mean(axis=1, keepdims=True)
        scores = objective.matrix.times(plane)
        if objective.value(plane, scores) < objective.value(origin, np.zeros_like(scores)):
            return Start(plane, start.duals)
    return Start(origin)


def _dual_attempts(
    task: Task, starts: list[Start] | None, stopping: Stopping, seed: int
) -> Iterator[Solution]:
    norms = task.matrix.squared_norms()

    def run_for(problems: slice) -> DualDescent:
        if problems.stop - problems.start == 1:
            start = starts[problems.start] if starts else None
            return DualDescent(task.objective(problems.start), norms, start, stopping, seed)
        return DualDescent(
            task.objective(problems), norms, starts and _side_by_side(starts[problems]), stopping, seed
        )

    shares = split(task.n_problems, task.matrix.size * task.n_problems)
    for batch in blocks(slice(0, task.n_problems), _PLANES_AT_ONCE * len(shares)):
        parts = split(batch.stop - batch.start, task.matrix.size * task.n_problems)
        runs = busy = run_parts(run_for, [slice(batch.start + p.start, batch.start + p.stop) for p in parts])
        # Threads meet after each sweep, so that Ctrl-C leaves none running.
        while busy:
            busy = [run for run, more in zip(busy, run_parts(DualDescent.advance, busy), strict=True) if more]
        for run in runs:
            yield from run.solutions()


def _side_by_side(starts: list[Start]) -> Start:
    duals = [start.duals for start in starts if start.duals is not None]
    planes = np.column_stack([start.plane for start in starts])
    return Start(planes, np.column_stack(duals) if len(duals) == len(starts) else None)


def _finish(task: Task, problem: int, attempt: Solution, stopping: Stopping) -> Solution:
    """Hand what dual coordinate descent could not finish to Newton's method."""
    if attempt.status is Status.CONVERGED or attempt.n_iter >= stopping.max_iter:
        return attempt
    solution = _primal(
        task, problem, attempt.start, Stopping(stopping.tol, stopping.max_iter - attempt.n_iter)
    )
    return solution._replace(n_iter=attempt.n_iter + solution.n_iter)
