"""The folds of logistic regression and the SVMs."""

from typing import Any

import numpy as np
from sklearn.base import clone

from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel
from separatrix.core.types import Bools, Data, Floats
from separatrix.estimators.iterative import KINKED_TOL, SMOOTH_TOL
from separatrix.estimators.spans import span_of_c
from separatrix.estimators.tuning.fold_fits import for_all_classes, log_losses
from separatrix.estimators.tuning.matrix_fits import MatrixFits
from separatrix.matrix.base import Sample
from separatrix.objectives.losses import Kinked, Logistic
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.task import Task
from separatrix.solvers.lockstep import Lockstep, suits_lockstep
from separatrix.solvers.path import Path
from separatrix.solvers.solution import Solution, Status


class CostFits(MatrixFits):
    """The folds of an estimator whose loss is multiplied by C."""

    parameter = "C"

    def _span_for(self, curvature: float) -> tuple[float, float]:
        weights = self.weights * self.folds.shown(0)
        self._refuse_unless(weights.any())
        rows = np.flatnonzero(weights)
        return span_of_c(self.matrix.moments(Sample(rows, weights[rows]))[1], weights.sum(), curvature)


class ConvexFits(CostFits):
    def __init__(self, estimator: Any, X: Data, y: Any, sample_weight: Any, folds: Folds) -> None:
        super().__init__(estimator, X, y, sample_weight, folds)
        assert self.labels is not None
        self._labels = self.labels
        loss = self.estimator._loss_and_c()[0]
        stopping = self.estimator._stopping(KINKED_TOL if issubclass(loss, Kinked) else SMOOTH_TOL)
        weights = self._class_weighted(self.weights)
        self._heaviest = float(weights.max())
        self._whole = [k for k in range(len(folds)) if self._seen(k).all()]
        penalty = Penalty(1, self.estimator._bias_share())
        task = Task(self.matrix, self.truth, len(self._labels), weights / self._heaviest, loss, penalty)
        are_alike = len(self._whole) == len(folds) and self.estimator.class_weight != "balanced"
        lockstep = (
            Lockstep(task, folds, stopping.tol)
            if are_alike and suits_lockstep(task, folds, stopping)
            else None
        )
        self._path = Path(
            task, self._solver_weights, len(self._whole), stopping, self.estimator._seed(), lockstep
        )
        self.n_iter = np.zeros(len(folds), np.int32)

    def _fit(self) -> None:
        C, l1_ratio = self.estimator._loss_and_c()[1], self.estimator._l1_ratio()
        strength = min(1 / C / self._heaviest, 1e250)
        solutions = self._path.solve(strength * (1 - l1_ratio), strength * l1_ratio)
        found = dict(zip(self._whole, solutions, strict=True))
        self._models = [
            self._from_solutions(k, found[k]) if k in found else self._of_fewer_classes(k)
            for k in range(len(self.folds))
        ]

    def _from_solutions(self, fold: int, solutions: list[Solution]) -> LinearModel:
        self.converged &= all(solution.status is Status.CONVERGED for solution in solutions)
        self.n_iter[fold] = max(solution.n_iter for solution in solutions)
        planes = np.vstack([solution.plane.T for solution in solutions], dtype=np.float64)
        return LinearModel(planes[:, :-1], planes[:, -1])

    def _of_fewer_classes(self, fold: int) -> LinearModel:
        seen, model = self._seen(fold), None
        if seen.sum() > 1:
            fitted = clone(self.estimator).set_params(class_weight=None)
            fitted._fit(self.X, self.truth, self._fold_weights(fold))
            self.converged &= fitted.converged_
            model = fitted._linear_model()
        return for_all_classes(model, seen, self.matrix.n_columns)

    def _seen(self, fold: int) -> Bools:
        return np.bincount(self.truth, self._fold_weights(fold), len(self._labels)) > 0

    def _solver_weights(self, place: int) -> Floats:
        return self._fold_weights(self._whole[place]) / self._heaviest

    def _fold_weights(self, fold: int) -> Floats:
        weights = self.weights * self.folds.shown(fold)
        self._refuse_unless(weights.any())
        return self._class_weighted(weights)

    def _span(self) -> tuple[float, float]:
        is_logistic = self.estimator._loss_and_c()[0] is Logistic
        first, last = self._span_for(0.25 if is_logistic else 2)
        if not (l1_ratio := self.estimator._l1_ratio()):
            return first, last
        # Below this, the L1 penalty holds every weight at zero.
        weights, members = self._fold_weights(0), self.truth[:, None] == np.arange(len(self._labels))
        pulls = self.matrix.transposed_times(members - weights @ members / weights.sum(), weights)[:-1]
        first = l1_ratio / (float(np.abs(pulls).max()) * (1 if is_logistic else 4) or 1)
        return first, float(np.clip(last / 10, first * 1e3, first * 1e6))


class LogisticFits(ConvexFits):
    def losses(self, scores: Floats) -> Floats:
        """The log loss, which is far steadier than a count of mistakes."""
        return log_losses(scores, self.tested_truth)


class TubeFits(CostFits):
    def _fit(self) -> None:
        shown = (self.weights * self.folds.shown(k) for k in range(len(self.folds)))
        fitted = [clone(self.estimator).fit(self.X, self.truth, weights) for weights in shown]
        self.converged &= all(each.converged_ for each in fitted)
        self._models = [each._linear_model() for each in fitted]

    def _span(self) -> tuple[float, float]:
        """An absolute loss bends like a squared one divided by the size of the residuals."""
        spread = float(self.truth[self.folds.train(0)].std()) or 1.0
        return self._span_for(1 / spread if self.estimator.loss == "epsilon_insensitive" else 2)
