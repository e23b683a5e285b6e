"""Fitting one model, and the lines that tell of it."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from separatrix.core.threads import run_each
from separatrix.core.types import Ints
from separatrix.io.liblinear import ONE_CLASS
from separatrix.io.notes import note
from separatrix.liblinear.problems import Problem
from separatrix.objectives.task import TubeTask
from separatrix.solvers.one_class import solve_one_class
from separatrix.solvers.path import solve_penalised
from separatrix.solvers.solution import Solution
from separatrix.solvers.tube import solve_tube

SEED = 0


def fit(problem: Problem, cost: float) -> list[Solution]:
    """Return the solutions that `Problem.model` takes."""
    if problem.flags.solver == ONE_CLASS:
        return [fit_one_class(problem, np.arange(len(problem.y)))]

    def solve(number: int) -> list[Solution]:
        part = problem.part(number)
        if isinstance(part.task, TubeTask):
            return [solve_tube(part.at(cost), problem.stopping, SEED)]
        return solve_penalised(part.at(cost), part.strengths(cost)[1], None, problem.stopping, SEED)

    return list(chain.from_iterable(run_each(solve, range(problem.n_parts))))


def fit_one_class(problem: Problem, rows: Ints) -> Solution:
    solution = solve_one_class(problem.matrix, rows, problem.flags.nu, problem.stopping, SEED)
    if not solution.plane.any():
        note(
            "The rows surround the origin, so the best plane is zero and calls every row an outlier. "
            "-s 21 separates rows from the origin: do not centre them, or raise -n."
        )
    return solution


def result_lines(problem: Problem, solutions: list[Solution]) -> Iterator[str]:
    for number, solution in enumerate(solutions):
        weights = solution.plane[: None if problem.flags.bias >= 0 else -1]
        yield f"optimization finished, #iter = {solution.n_iter}"
        yield f"Objective value = {_printed_objective(problem, number, solution):f}"
        if problem.solver.is_l1:
            yield f"#nonzeros/#features = {np.count_nonzero(weights)}/{len(weights)}"
        if problem.flags.solver == ONE_CLASS:
            yield f"rho = {0.0 - solution.plane[-1]:f}"


def _printed_objective(problem: Problem, number: int, solution: Solution) -> float:
    plane = np.array(solution.plane, np.float64, order="C")
    if problem.flags.solver == ONE_CLASS:
        return float(plane[:-1] @ plane[:-1]) / 2
    part = problem.part(number if problem.n_parts > 1 else 0)
    objective = part.at(problem.cost).objective(number)
    value: float = objective.value(plane, problem.matrix.times(plane).__getitem__)
    value *= problem.cost * part.heaviest
    if part.is_l1:
        bias_size = abs(plane[-1]) * objective.penalty.bias_share**0.5 if plane[-1] else 0
        value += np.abs(plane[:-1]).sum() + bias_size
    return -value if problem.solver.is_dual else value
