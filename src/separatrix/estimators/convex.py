"""`fit` for the classifiers that minimise C × Σ weight × loss + ‖w‖² / 2."""

import hashlib
import sys
import warnings
from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from separatrix.core import progress
from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_WEIGHTS
from separatrix.core.types import Data, Floats, Labels
from separatrix.estimators.base import LinearClassifier
from separatrix.estimators.inputs import checked_choice, checked_number, checked_rows, checked_targets
from separatrix.matrix.intake import as_matrix
from separatrix.objectives.losses import Hinge, Logistic, SquaredHinge
from separatrix.objectives.penalty import FREE_BIAS, NO_BIAS, Penalty
from separatrix.objectives.task import Task
from separatrix.solvers.choose import solve
from separatrix.solvers.solution import Solution, Start, Status, Stopping

SMOOTH_TOL = 1e-6
KINKED_TOL = 1e-4

_SHORTFALLS = {
    Status.OUT_OF_ITERATIONS: "stopped after max_iter={max_iter} iterations, {distance}. Raise max_iter.",
    Status.STALLED: "stopped {distance}, as rounding hides any further gain. Raise tol, or lower C.",
    Status.NO_FINITE_OPTIMUM: (
        "has no finite optimum: a plane separates the classes, wholly or in part, so larger weights always "
        "fit better. The size of coef_ is arbitrary. Add a penalty, with a finite C."
    ),
}


class ConvexClassifier(LinearClassifier):
    """A subclass names its loss and its C."""

    tol: float | None
    fit_intercept: bool
    intercept_scaling: float | None
    class_weight: Any
    random_state: Any
    max_iter: int
    verbose: int
    warm_start: bool

    def _loss_and_c(self) -> tuple[type[Logistic | SquaredHinge | Hinge], float]:
        raise NotImplementedError

    def _note_iterations(self, n_iter: int) -> None:
        self.n_iter_: Any = n_iter

    def fit(self, X: Data, y: Any, sample_weight: Any = None) -> Self:
        """Find the optimal weights. A weight counts as that many repeats of its row."""
        before = dict(vars(self))
        try:
            solutions, stopping = self._fit(X, y, sample_weight)
        except BaseException:  # An error or Ctrl-C leaves the last model whole.
            self.__dict__ = before
            raise
        self._warn_if_short(solutions, stopping)
        return self

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> tuple[list[Solution], Stopping]:
        loss, C = self._loss_and_c()
        tol = (KINKED_TOL if loss is Hinge else SMOOTH_TOL) if self.tol is None else self.tol
        stopping = Stopping(
            checked_number("tol", tol, zero=True),
            checked_number("max_iter", self.max_iter, zero=True, whole=True),
        )
        matrix = as_matrix(checked_rows(self, X, fitting=True))
        labels, classes, weights = checked_targets(y, matrix.n_rows, sample_weight, self.class_weight)
        if matrix.n_columns * len(labels) > MAX_WEIGHTS:
            raise InputError(
                f"{matrix.n_columns:,} columns and {len(labels):,} classes "
                f"pass the limit of {MAX_WEIGHTS:,} weights."
            )
        # Solvers see weights of at most 1, so that only the penalty's strength can be extreme.
        heaviest = float(weights.max())
        weights /= heaviest
        penalty = Penalty(min(1 / C / heaviest, 1e250), self._bias_share())
        task = Task(matrix, classes, len(labels), weights, loss, penalty)
        with progress.listening(lambda line: print(line, file=sys.stderr)) if self.verbose else nullcontext():
            solutions = solve(task, self._starts(task, labels), stopping, self._seed())
        self._keep(task, labels, solutions)
        return solutions, stopping

    def _bias_share(self) -> float:
        if not checked_choice("fit_intercept", self.fit_intercept, (True, False)):
            return NO_BIAS
        if self.intercept_scaling is None:
            return FREE_BIAS
        return float(
            np.clip(checked_number("intercept_scaling", self.intercept_scaling), 1e-100, 1e100) ** -2
        )

    def _seed(self) -> int:
        """The optimum does not depend on the order of visits, so even `None` gives a repeatable fit."""
        if self.random_state is None:
            return 0
        return int(check_random_state(self.random_state).randint(2**31))

    def _starts(self, task: Task, labels: Labels) -> list[Start] | None:
        if not (self.warm_start and hasattr(self, "coef_")):
            return None
        model = self._linear_model()
        if model.weights.shape != (1 if len(labels) == 2 else len(labels), task.matrix.n_columns):
            return None
        planes = np.column_stack([model.weights, model.bias])
        starts = [planes.T] if task.n_problems < len(planes) else list(planes)
        # Duals fit the labels and the loss that they were found for, and can be far out of range for others.
        key, duals = getattr(self, "_duals", (None, []))
        if key != _fingerprint(task):
            duals = [None] * len(starts)
        return [Start(plane, dual) for plane, dual in zip(starts, duals, strict=True)]

    def _keep(self, task: Task, labels: Labels, solutions: list[Solution]) -> None:
        planes: Floats = np.vstack([solution.plane.T for solution in solutions], dtype=np.float64)
        self.classes_, self.coef_, self.intercept_ = labels, planes[:, :-1], planes[:, -1].copy()
        self.gap_ = max(solution.gap for solution in solutions)
        self.converged_ = all(solution.status is Status.CONVERGED for solution in solutions)
        self._note_iterations(max(solution.n_iter for solution in solutions))
        if self.warm_start:
            self._duals = _fingerprint(task), [solution.duals for solution in solutions]

    def _warn_if_short(self, solutions: list[Solution], stopping: Stopping) -> None:
        if self.converged_:
            return
        worst = max((s for s in solutions if s.status is not Status.CONVERGED), key=lambda s: s.gap)
        distance = f"up to {worst.gap:.1e} above the optimal objective, relatively (tol={stopping.tol:g})"
        if worst.gap == np.inf:
            distance = "too far from the optimum to bound the distance"
        shortfall = _SHORTFALLS[worst.status].format(max_iter=stopping.max_iter, distance=distance)
        warnings.warn(f"{type(self).__name__} {shortfall}", ConvergenceWarning, stacklevel=3)


def _fingerprint(task: Task) -> tuple[str, bytes]:
    return task.loss.__name__, hashlib.sha256(task.classes.data).digest()
