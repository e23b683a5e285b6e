"""The folds of least squares and ridge."""

import copy
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from separatrix.core import progress
from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel
from separatrix.core.threads import serial_blas
from separatrix.core.types import Bools, Data, Floats
from separatrix.estimators.inputs import checked_choice, checked_number
from separatrix.estimators.iterative import SMOOTH_TOL
from separatrix.estimators.ridge import signs
from separatrix.estimators.spans import span_of_ridge
from separatrix.estimators.tuning.fold_fits import for_all_classes
from separatrix.estimators.tuning.matrix_fits import MatrixFits
from separatrix.solvers.least_squares.fold_grams import fold_grams, has_room
from separatrix.solvers.least_squares.fold_iteration import ByIteration
from separatrix.solvers.least_squares.fold_ridge import ByColumns, ByRows, Way
from separatrix.solvers.least_squares.leave_one_out import TallLeaveOneOut, WideLeaveOneOut
from separatrix.solvers.least_squares.problem import Problem
from separatrix.solvers.least_squares.sums import gather

# The most rows or columns, whichever are fewer, for leave-one-out's closed form: 800 MB a matrix.
LARGEST_SIDE = 10_000
_PRODUCTS_WORTH = 10_000


class RidgeFits(MatrixFits):
    """Wherever a shortcut would lose digits, that fold falls back on the estimator's own fit."""

    def __init__(self, estimator: Any, X: Data, y: Any, sample_weight: Any, folds: Folds) -> None:
        super().__init__(estimator, X, y, sample_weight, folds)
        self._check_folds()
        has_bias = bool(checked_choice("fit_intercept", estimator.fit_intercept, (True, False)))
        self._is_bounded = checked_choice("positive", estimator.positive, (True, False))
        self._stopping = estimator._stopping(SMOOTH_TOL)
        self._class_weight = getattr(estimator, "class_weight", None)
        if self.labels is None:
            targets = self.truth.reshape(len(self.truth), -1)
        else:
            targets = signs(self.truth, len(self.labels))
        self._problem = Problem(self.matrix, targets, self._class_weighted(self.weights), has_bias)
        self._alphas: list[float] = []
        self._classes_seen: dict[int, Bools] = {}
        self._fitted: list[LinearModel] | None = None

    def plan(self, alphas: Floats) -> None:
        """Name the alphas to come, which makes leave-one-out quicker."""
        if isinstance(self._closed_form, TallLeaveOneOut):
            self._closed_form.plan(alphas.tolist())

    def models(self) -> Iterable[LinearModel]:
        if self._fitted is None:
            with serial_blas(), np.errstate(all="ignore"):
                found = (
                    self._way.planes(self._alphas[0])
                    if len(self._alphas) == 1 and self._way
                    else [None] * len(self.folds)
                )
            self._fitted = [self._model(k, planes) for k, planes in enumerate(found)]
        return self._fitted

    def scores(self) -> Floats:
        if self._closed_form is None or len(self._alphas) > 1:
            return super().scores()
        with serial_blas(), np.errstate(all="ignore"):
            scores = self._closed_form.scores(self._alphas[0])
        if self.labels is not None:  # A class's last row takes the class with it.
            counts = np.bincount(self.truth, self._problem.weights > 0)
            scores[(counts[self.truth] == 1) & (self._problem.weights > 0)] = np.nan
        scores = scores[self.folds.tested]
        for k in np.flatnonzero(~np.isfinite(scores).all(axis=1)).tolist():
            scores[k] = self._model(k, None).scores(self.X[self.folds.test(k)])
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def _fit(self) -> None:
        alphas = np.ravel(getattr(self.estimator, "alpha", 0)).tolist()
        self._alphas, self._fitted = [checked_number("alpha", alpha, zero=True) for alpha in alphas], None
        if self._closed_form is None:
            self.models()

    def _span(self) -> tuple[float, float]:
        problem = self._problem
        means, variances = problem.moments(problem.sample)
        return span_of_ridge(means, variances * problem.total, problem.total, self._n_rows)

    @cached_property
    def _closed_form(self) -> TallLeaveOneOut | WideLeaveOneOut | None:
        folds, problem, width = self.folds, self._problem, self.matrix.n_columns
        is_one_out = folds.trained is None and len(folds) == len(folds.tested) > 2
        if not is_one_out or self._is_bounded or self._class_weight == "balanced":
            return None
        if self.labels is not None and not np.bincount(self.truth, problem.weights).all():
            return None
        with serial_blas(), np.errstate(all="ignore"):
            if width <= LARGEST_SIDE and (
                width < len(problem.sample.rows) - 1 or folds.n_rows > LARGEST_SIDE
            ):
                return TallLeaveOneOut(problem)
            return WideLeaveOneOut(problem, self._stopping) if folds.n_rows <= LARGEST_SIDE else None

    @cached_property
    def _way(self) -> Way | None:
        problem, n_folds = self._problem, len(self.folds)
        height, width = self.matrix.n_rows, self.matrix.n_columns
        if self._is_bounded or not all(self._seen(k).any() for k in range(n_folds)):
            return None
        if width < len(self.folds.train(0)) and has_room(problem, width, n_folds):
            if self._class_weight == "balanced":  # Then no two folds weigh a row alike.
                return ByColumns([gather(self._fold_problem(k)) for k in range(n_folds)], self._fold_problem)
            return ByColumns(fold_grams(problem, self.folds), self._fold_problem)
        # Texts are short, so a path of products with X soon costs less than factoring their overlaps.
        is_light = self.matrix.is_sparse and height**3 > _PRODUCTS_WORTH * (self.matrix.size + width + 1e5)
        if has_room(problem, height, n_folds) and not (is_light and self._alphas[0]):
            return ByRows(problem, self._fold_problem, n_folds)
        if self.matrix.is_sparse and (height < width or not has_room(problem, width, 1)):
            return ByIteration(self._fold_problem, n_folds, self._stopping)
        return None

    def _fold_problem(self, k: int) -> Problem:
        weights = self._class_weighted(self.weights * self.folds.shown(k))
        return Problem(self.matrix, self._problem.targets, weights, self._problem.has_bias)

    def _seen(self, k: int) -> Bools:
        """Return which classes fold k learns from."""
        if self.labels is None:
            return np.ones(1, np.bool_)
        if k not in self._classes_seen:
            rows = self.folds.train(k)
            self._classes_seen[k] = (
                np.bincount(self.truth[rows], self._problem.weights[rows], len(self.labels)) > 0
            )
        return self._classes_seen[k]

    def _model(self, k: int, planes: Floats | None) -> LinearModel:
        seen = self._seen(k)
        self._refuse_unless(seen.any())
        if self.labels is not None and seen.sum() < 2:
            return for_all_classes(None, seen, self.matrix.n_columns)
        if planes is None:
            progress.report(f"fold {k + 1:,} of {len(self.folds):,}")
            y = self.truth if self.labels is None else self.labels[self.truth]
            fitted = copy.copy(self.estimator).fit(self.X, y, self.weights * self.folds.shown(k))
            self.converged &= fitted.converged_
            model: LinearModel = fitted._linear_model()
        else:
            if not seen.all():
                planes = planes[:, np.flatnonzero(seen)[-1 if seen.sum() == 2 else 0 :]]
            model = LinearModel(np.ascontiguousarray(planes[:-1].T), planes[-1])
        return for_all_classes(model, seen, self.matrix.n_columns)
