"""Ordinary least squares, and the fit that ridge shares with it."""

from typing import Any

import numpy as np
from sklearn.base import MultiOutputMixin

from separatrix.core.threads import serial_blas
from separatrix.core.types import Data, Floats
from separatrix.estimators.base import LinearRegressor
from separatrix.estimators.inputs import (
    check_model_size,
    checked_amounts,
    checked_choice,
    checked_number,
    checked_rows,
)
from separatrix.estimators.iterative import SMOOTH_TOL, Iterative
from separatrix.matrix.base import Matrix
from separatrix.matrix.intake import as_matrix
from separatrix.solvers.least_squares.choose import solve
from separatrix.solvers.least_squares.problem import Answer, Problem
from separatrix.solvers.solution import Stopping

_MAX_ITER = 10_000


class SquaredLoss(Iterative):
    """`fit` for the estimators that minimise Σ weight × (y − w·x − b)² + alpha × ‖w‖²."""

    positive: bool
    max_iter: Any

    def _stopping(self, default_tol: float) -> Stopping:
        tol = default_tol if self.tol is None else checked_number("tol", self.tol, zero=True)
        limit = _MAX_ITER if self.max_iter is None else checked_number("max_iter", self.max_iter, whole=True)
        return Stopping(tol, limit)

    def _solve(self, matrix: Matrix, targets: Floats, weights: Floats, alphas: Floats) -> Answer:
        """Fit a row of `coef_` to each column of `targets`. `weights` is rescaled in place."""
        has_bias = bool(checked_choice("fit_intercept", self.fit_intercept, (True, False)))
        positive = bool(checked_choice("positive", self.positive, (True, False)))
        stopping = self._stopping(SMOOTH_TOL)
        check_model_size(matrix.n_columns, len(alphas), "targets")
        # Solvers see weights of at most 1, so that only the penalty's strength can be extreme.
        if (heaviest := float(weights.max())) != 1:
            weights /= heaviest
            alphas = np.minimum(alphas, 1e250 * heaviest) / heaviest
        answer = solve(Problem(matrix, targets, weights, has_bias), alphas, stopping, positive=positive)
        self._keep(answer.solutions, stopping)
        self.n_iter_ = np.array([max(1, solution.n_iter) for solution in answer.solutions], np.int32)
        self.solver_ = answer.method
        return answer


class LinearRegression(MultiOutputMixin, SquaredLoss, LinearRegressor):  # type: ignore[misc]
    """Minimise Σ weight × (y − w·x − b)². Where several w do, take the one of least norm.

    Parameters and fitted attributes are scikit-learn's, but for these:

    - The rank does not depend on `tol` or on the columns' units, so no small column is dropped.
    - `tol` and `max_iter` matter only where X has too many rows and columns for a direct method.
    - `copy_X` and `n_jobs` change nothing: X is never changed.

    >>> model = LinearRegression().fit([[2e7, 0], [5e7, 1], [9e7, 0], [4e7, 1]], [2, 8, 9, 7])
    >>> round(float(model.coef_[1]), 9), model.rank_
    (3.0, 2)
    """

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        tol: float | None = SMOOTH_TOL,
        n_jobs: int | None = None,
        positive: bool = False,
        max_iter: int | None = None,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self.tol = tol
        self.n_jobs = n_jobs
        self.positive = positive
        self.max_iter = max_iter

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        matrix = as_matrix(checked_rows(self, X, fitting=True))
        y, weights = checked_amounts(y, matrix.n_rows, sample_weight, several=True)
        targets, heaviest = y.reshape(len(y), -1), weights.max()
        answer = self._solve(matrix, targets, weights, np.zeros(targets.shape[1]))
        if y.ndim == 1:
            self.coef_, self.intercept_ = self.coef_[0], self.intercept_[0]
        for stale in ("rank_", "singular_"):
            self.__dict__.pop(stale, None)
        if answer.rank is not None:
            self.rank_ = int(answer.rank)
        if answer.singular_values and not matrix.is_sparse:
            with serial_blas():
                values = answer.singular_values() * np.sqrt(heaviest)
            self.singular_ = np.pad(values, (0, min(matrix.n_rows, matrix.n_columns) - len(values)))
