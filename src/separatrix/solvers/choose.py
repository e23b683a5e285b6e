"""From a task to its planes, by the method that suits the data's shape."""

from collections.abc import Iterator

import numpy as np

from separatrix.core import progress
from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.core.threads import blocks, run_parts, serial_blas, split
from separatrix.core.types import Floats
from separatrix.matrix.base import Matrix
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.losses import Kinked, Logistic
from separatrix.objectives.objective import Objective
from separatrix.objectives.task import AnyTask
from separatrix.solvers.dual_descent import DualDescent
from separatrix.solvers.dual_plane import DualPlane
from separatrix.solvers.margins import hinge, squared_hinge
from separatrix.solvers.newton import Newton
from separatrix.solvers.solution import Solution, Start, Status, Stopping

# Up to this many columns a Gram matrix is so cheap that Newton's method always wins.
_NARROW = 300
# One-vs-rest planes that one thread takes through dual coordinate descent together.
_PLANES_AT_ONCE = 48


def solve(task: AnyTask, starts: list[Start] | None, stopping: Stopping, seed: int) -> list[Solution]:
    """Return a solution for each of the task's problems."""
    # Overflow is caught where it matters: by line searches, and by gaps that never come out small.
    with serial_blas(), np.errstate(all="ignore"):
        if _is_wide(task.matrix) and task.penalty.strength and stopping.max_iter:
            norms = task.matrix.squared_norms()
            if patience := _dual_patience(task, norms):
                attempts = list(_dual_attempts(task, norms, starts, stopping, patience, seed))
                return [_finish(task, problem, attempt, stopping) for problem, attempt in enumerate(attempts)]
        return [_primal(task, k, starts[k] if starts else None, stopping) for k in range(task.n_problems)]


def tries_duals(task: AnyTask) -> bool:
    """Say whether `solve` would begin with dual coordinate descent."""
    is_possible = _is_wide(task.matrix) and task.penalty.strength
    return bool(is_possible and _dual_patience(task, task.matrix.squared_norms()))


def _is_wide(matrix: Matrix) -> bool:
    is_wide = matrix.n_columns > _NARROW and (matrix.is_sparse or matrix.n_columns > 2 * matrix.n_rows)
    return is_wide and matrix.can_step_rows


def _dual_patience(task: AnyTask, squared_norms: Floats) -> float:
    """Return how many dual sweeps cost about as much as Newton's method would; zero if that surely wins."""
    if task.matrix.n_rows < 1.5 * task.matrix.n_columns:
        # Newton's method is quick here only while it can factor a matrix with a side as long as X's.
        return 3000 if task.matrix.n_rows > 3000 else 30 + task.matrix.n_rows / 10
    if issubclass(task.loss, Kinked):
        return 150
    # Rows that outnumber the columns compete for them, and the sweeps needed grow with their stiffness.
    stiffness = np.mean(task.weights * squared_norms) / task.penalty.strength
    return 15 if stiffness * (0.25 if task.loss is Logistic else 2) <= 3 else 0


def _primal(task: AnyTask, problem: int, start: Start | None, stopping: Stopping) -> Solution:
    if task.n_problems > 1:
        progress.report(f"class {problem + 1} of {task.n_problems}")
    objective = task.objective(problem)
    start = _usable(objective, start)
    if not task.penalty.strength:
        _refuse_vanishing_columns(objective)
    if task.loss is Logistic:
        return Newton(Iterate(objective, start.plane), stopping.max_iter).solution(stopping.tol)
    return (hinge if issubclass(task.loss, Kinked) else squared_hinge)(objective, start, stopping)


def _refuse_vanishing_columns(objective: Objective) -> None:
    """With no penalty a column counts however small it is, but its squares must not round to zero."""
    spread = np.random.default_rng(0).random(objective.matrix.n_rows)
    sizes = np.abs(objective.matrix.transposed_times(spread, objective.weights))
    for column in np.flatnonzero((sizes > 0) & (sizes < 1 / MAX_MAGNITUDE))[:1]:
        raise InputError(f"Column {column} of X is below {1 / MAX_MAGNITUDE:g} throughout. Rescale it.")


def _usable(objective: Objective, start: Start | None) -> Start:
    """Return the start if it beats zero. One made for other data can be wildly off."""
    origin = objective.origin()
    if start is not None:
        plane = np.array(start.plane, np.float64, order="C")
        plane[-1] *= objective.penalty.has_bias
        if plane.ndim == 2:
            plane -= plane.mean(axis=1, keepdims=True)
        scores = objective.matrix.times(plane)
        at_origin = objective.value(origin, lambda rows: np.zeros_like(scores[rows]))
        if objective.value(plane, scores.__getitem__) < at_origin:
            return Start(plane, start.duals)
    return Start(origin)


def _dual_attempts(
    task: AnyTask, norms: Floats, starts: list[Start] | None, stopping: Stopping, patience: float, seed: int
) -> Iterator[Solution]:
    def run_for(problems: slice) -> DualDescent:
        is_single = problems.stop - problems.start == 1
        objective = task.objective(problems.start if is_single else problems)
        two_threads = task.n_problems == 1 and len(split(2, task.matrix.size * objective.n_planes / 4)) == 2
        run = DualDescent(
            DualPlane(objective, norms, stopping.tol, two_threads=two_threads), stopping, patience, seed
        )
        if starts:
            run.begin_at(starts[problems.start] if is_single else _side_by_side(starts[problems]))
        return run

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
    strength = starts[0].strength if all(start.strength == starts[0].strength for start in starts) else None
    return Start(planes, np.column_stack(duals) if len(duals) == len(starts) else None, strength)


def _finish(task: AnyTask, problem: int, attempt: Solution, stopping: Stopping) -> Solution:
    """Hand what dual coordinate descent could not finish to Newton's method."""
    if attempt.status is Status.CONVERGED or attempt.n_iter >= stopping.max_iter:
        return attempt
    solution = _primal(
        task, problem, attempt.start, Stopping(stopping.tol, stopping.max_iter - attempt.n_iter)
    )
    return solution._replace(n_iter=attempt.n_iter + solution.n_iter)
