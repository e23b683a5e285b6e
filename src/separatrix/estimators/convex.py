"""`fit` for the classifiers that minimise C × Σ weight × loss + a penalty."""

import hashlib
from typing import Any

from separatrix.core.types import Data, Labels
from separatrix.estimators.base import LinearClassifier
from separatrix.estimators.inputs import check_model_size, checked_rows, checked_targets
from separatrix.estimators.iterative import KINKED_TOL, SMOOTH_TOL, Iterative
from separatrix.matrix.intake import as_matrix
from separatrix.objectives.losses import Kinked
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.task import ClassLoss, Task
from separatrix.solvers.path import solve_penalised
from separatrix.solvers.solution import Start


class ConvexClassifier(Iterative, LinearClassifier):
    """A subclass names its loss, its C, and the share of its penalty that is L1."""

    class_weight: Any
    warm_start: bool

    def _loss_and_c(self) -> tuple[ClassLoss, float]:
        raise NotImplementedError

    def _l1_ratio(self) -> float:
        raise NotImplementedError

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        loss, C = self._loss_and_c()
        stopping = self._stopping(KINKED_TOL if issubclass(loss, Kinked) else SMOOTH_TOL)
        matrix = as_matrix(checked_rows(self, X, fitting=True))
        labels, classes, weights = checked_targets(y, matrix.n_rows, sample_weight, self.class_weight)
        check_model_size(matrix.n_columns, len(labels))
        # Solvers see weights of at most 1, so that only the penalty's strength can be extreme.
        heaviest = float(weights.max())
        weights /= heaviest
        strength, l1_ratio = min(1 / C / heaviest, 1e250), self._l1_ratio()
        penalty = Penalty(strength * (1 - l1_ratio), self._bias_share())
        task = Task(matrix, classes, len(labels), weights, loss, penalty)
        solutions = solve_penalised(
            task, strength * l1_ratio, self._starts(task, labels), stopping, self._seed()
        )
        self.classes_ = labels
        self._keep(solutions, stopping)
        if self.warm_start:
            self._duals = _fingerprint(task), [solution.duals for solution in solutions]

    def _starts(self, task: Task, labels: Labels) -> list[Start] | None:
        planes = self._last_planes(1 if len(labels) == 2 else len(labels), task.matrix.n_columns)
        if planes is None:
            return None
        starts = [planes.T] if task.n_problems < len(planes) else list(planes)
        # Duals fit the labels and the loss that they were found for, and can be far out of range for others.
        key, duals = getattr(self, "_duals", (None, []))
        if key != _fingerprint(task):
            duals = [None] * len(starts)
        return [Start(plane, dual) for plane, dual in zip(starts, duals, strict=True)]


def _fingerprint(task: Task) -> tuple[str, bytes]:
    return task.loss.__name__, hashlib.sha256(task.classes.data).digest()
