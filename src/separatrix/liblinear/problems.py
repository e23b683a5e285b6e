"""From flags and rows to the tasks that our solvers take, and from their planes to LIBLINEAR's model."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_CLASSES, MAX_MAGNITUDE, MAX_WEIGHTS
from separatrix.core.types import Data, Floats, Ints
from separatrix.io.files import name_of
from separatrix.io.liblinear import (
    CRAMMER_SINGER,
    MAX_LABEL,
    ONE_CLASS,
    REGRESSION,
    LiblinearModel,
    index_zero,
)
from separatrix.io.libsvm import read_libsvm_file
from separatrix.io.notes import note
from separatrix.liblinear.flags import Training
from separatrix.matrix.intake import as_matrix
from separatrix.objectives.crammer_singer import CrammerSinger
from separatrix.objectives.losses import Hinge, Logistic, SquaredHinge
from separatrix.objectives.penalty import FREE_BIAS, NO_BIAS, Penalty
from separatrix.objectives.residual_losses import SquaredTube, Tube
from separatrix.objectives.task import AnyTask, Task, TubeTask
from separatrix.solvers.solution import Solution, Status, Stopping

_MOST_ITERATIONS = 10_000
_FINEST_TOL = 1e-12


class Solver(NamedTuple):
    loss: Any
    epsilon: float  # LIBLINEAR's default for -e.
    tol: float = 1e-6  # Our distance from the optimum at -e 0.1 and above.
    is_l1: bool = False
    is_dual: bool = False  # LIBLINEAR then prints the dual's objective, which is minus the primal's.


SOLVERS = {
    0: Solver(Logistic, 0.01),
    1: Solver(SquaredHinge, 0.1, is_dual=True),
    2: Solver(SquaredHinge, 0.01),
    3: Solver(Hinge, 0.1, 1e-4, is_dual=True),
    4: Solver(CrammerSinger, 0.1, 1e-4, is_dual=True),
    5: Solver(SquaredHinge, 0.01, is_l1=True),
    6: Solver(Logistic, 0.01, is_l1=True),
    7: Solver(Logistic, 0.1, is_dual=True),
    11: Solver(SquaredTube, 0.0001),
    12: Solver(SquaredTube, 0.1, is_dual=True),
    13: Solver(Tube, 0.1, 1e-4, is_dual=True),
    21: Solver(None, 0.01, 1e-4, is_dual=True),
}


class Part(NamedTuple):
    """A task, whose row weights were divided by the heaviest so that only its penalty can be extreme."""

    task: AnyTask
    heaviest: float
    is_l1: bool

    def strengths(self, cost: float) -> tuple[float, float]:
        """Return the strengths of the L2 and the L1 penalty."""
        strength = 1 / cost / self.heaviest
        return (0.0, strength) if self.is_l1 else (strength, 0.0)

    def at(self, cost: float) -> Any:
        """Return the task with its L2 penalty."""
        return replace(self.task, penalty=replace(self.task.penalty, strength=self.strengths(cost)[0]))


class Problem:
    """Rows, and what the flags ask of them."""

    def __init__(self, flags: Training, X: Data, y: Floats) -> None:
        self.flags, self.X, self.y = flags, X, y
        self.solver, self.matrix = SOLVERS[flags.solver], as_matrix(X)
        self.cost = flags.cost or 1.0
        self.has_classes = flags.solver not in (*REGRESSION, ONE_CLASS)
        self.labels, self.classes = _number_classes(y if self.has_classes else y[:0])
        # -e bounds a gradient, and an objective's excess goes with the gradient's square.
        closeness = min((flags.epsilon or self.solver.epsilon) / 0.1, 1) ** 2
        self.stopping = Stopping(max(self.solver.tol * closeness, _FINEST_TOL), _MOST_ITERATIONS)

    @property
    def n_parts(self) -> int:
        """Classes share a task where it is one-vs-rest already, and weighs each row alike for them all."""
        is_shared = self.solver.loss is not Logistic and not self.flags.class_weights
        is_one = len(self.labels) <= 2 or is_shared or self.flags.solver == CRAMMER_SINGER
        return 1 if is_one else len(self.labels)

    def part(self, number: int, tube: float | None = None) -> Part:
        flags, loss = self.flags, self.solver.loss
        bias_share = FREE_BIAS if flags.has_free_bias else flags.bias**-2 if flags.bias > 0 else NO_BIAS
        penalty = Penalty(1.0, bias_share)
        if not self.has_classes:
            tube = next(each for each in (tube, flags.tube, 0.1) if each is not None)
            return Part(TubeTask(self.matrix, self.y, tube, np.ones(len(self.y)), loss, penalty), 1.0, False)
        classes, n_classes = self.classes, len(self.labels)
        weights = np.array([flags.class_weights.get(label, 1.0) for label in self.labels])[classes]
        if self.n_parts > 1:  # A class's weight counts in its own problem alone, never among "the rest".
            weights[classes != number] = 1
        if self.n_parts > 1 or n_classes == 2:
            classes, n_classes = (classes == number).astype(np.intp), 2
        heaviest = float(weights.max())
        task = Task(self.matrix, classes, n_classes, weights / heaviest, loss, penalty)
        return Part(task, heaviest, self.solver.is_l1)

    def model(self, solutions: list[Solution]) -> LiblinearModel:
        """Gather the solutions of every part, in order."""
        flags = self.flags
        planes: Floats = np.vstack([solution.plane.T for solution in solutions], dtype=np.float64).T
        if not np.isfinite(planes).all():
            raise InputError(f"{name_of(flags.data)}: the weights overflow. Scale the data, or lower -c.")
        self._tell_of_shortfall(solutions)
        if flags.solver == ONE_CLASS:
            return LiblinearModel(ONE_CLASS, (), planes[:-1], flags.bias, rho=0.0 - float(planes[-1, 0]))
        if flags.solver == CRAMMER_SINGER and len(self.labels) == 2:
            planes = planes * [0.5, -0.5]
        if flags.bias > 0:
            planes[-1] /= flags.bias
        return LiblinearModel(
            flags.solver, self.labels, planes if flags.bias >= 0 else planes[:-1], flags.bias
        )

    def _tell_of_shortfall(self, solutions: list[Solution]) -> None:
        """Rounding may stop a fit short of a tiny -e. Within the usual distance, that is no news."""
        gap = max((each.gap for each in solutions if each.status is not Status.CONVERGED), default=0)
        if gap > self.solver.tol:
            distance = f"up to {gap:.0e} above" if gap < np.inf else "at an unknown distance from"
            note(f"A fit stopped {distance} the optimal objective, relatively. Scale the data, or lower -c.")


def read_problem(flags: Training) -> Problem:
    file, name = read_libsvm_file(flags.data), name_of(flags.data)
    X, y = file.X, file.labels
    if file.index_base == 0:
        raise index_zero(name)
    if not X.shape[1]:
        raise InputError(f"{name}: no row has a feature. Give each row a line, like 1 3:0.5 7:2.")
    if flags.solver in REGRESSION:
        _refuse_labels(name, y, np.abs(y) > MAX_MAGNITUDE, f"is beyond {MAX_MAGNITUDE:g}. Scale it down")
    elif flags.solver != ONE_CLASS:
        remedy = "is not a 32-bit whole number. Number the classes, or choose a regression with -s 11"
        _refuse_labels(name, y, (y != np.rint(y)) | (np.abs(y) > MAX_LABEL), remedy)
    problem = Problem(flags, X, y)
    if problem.has_classes:
        _check_classes(name, problem)
    return problem


def _refuse_labels(name: str, y: Floats, are_wrong: Any, problem: str) -> None:
    for row in np.flatnonzero(are_wrong)[:1]:
        raise InputError(f"{name}, row {row + 1:,}: the label {y[row]:.12g} {problem}.")


def _check_classes(name: str, problem: Problem) -> None:
    count, width = len(problem.labels), problem.matrix.n_columns
    if count == 1:
        raise InputError(f"{name}: every label is {problem.labels[0]}. Add another class, or choose -s 21.")
    if count > MAX_CLASSES or count * width > MAX_WEIGHTS:
        raise InputError(
            f"{name}: {count:,} classes and {width:,} features pass the limit of {MAX_CLASSES:,} classes or "
            f"{MAX_WEIGHTS:,} weights. If the labels are amounts, choose -s 11."
        )
    for label in sorted(problem.flags.class_weights.keys() - problem.labels):
        note(f"{name} has no label {label}, so -w{label} changes nothing.")


def _number_classes(y: Floats) -> tuple[tuple[int, ...], Ints]:
    """Labels go in order of first appearance, except that +1 always comes before a lone −1."""
    values, firsts, classes = np.unique(y, return_index=True, return_inverse=True)
    order = np.array([1, 0]) if values.tolist() == [-1, 1] else np.argsort(firsts)
    return tuple(map(int, values[order])), np.argsort(order)[classes]
