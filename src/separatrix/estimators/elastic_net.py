"""Least squares with an L1 penalty, which sets weights to exactly zero."""

from typing import Any

import numpy as np
from scipy import sparse

from separatrix.core.types import Data
from separatrix.estimators.base import LinearRegressor
from separatrix.estimators.inputs import (
    check_model_size,
    checked_amounts,
    checked_choice,
    checked_number,
    checked_rows,
)
from separatrix.estimators.iterative import SMOOTH_TOL, Iterative, checked_l1_ratio
from separatrix.matrix.intake import as_matrix
from separatrix.objectives.l1 import L1
from separatrix.objectives.objective import Objective
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.residual_losses import Squared
from separatrix.solvers.l1.proximal_newton import proximal_newton


class ElasticNet(Iterative, LinearRegressor):
    """Minimise mean residual² / 2 + alpha × (l1_ratio × ‖w‖₁ + (1 − l1_ratio) × ‖w‖² / 2).

    Parameters and fitted attributes are scikit-learn's, but `tol` is the relative distance from the
    optimal objective, and `precompute`, `copy_X`, `selection` and `random_state` change nothing.
    `gap_` bounds the distance reached, and `converged_` says whether that is within `tol`.
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        precompute: Any = False,
        max_iter: int = 10_000,
        copy_X: bool = True,
        tol: float | None = SMOOTH_TOL,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.copy_X = copy_X
        self.tol = tol
        self.warm_start = warm_start
        self.positive = positive
        self.random_state = random_state
        self.selection = selection

    @property
    def sparse_coef_(self) -> Data:
        return sparse.csr_matrix(self._linear_model().weights)

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        alpha, l1_ratio = checked_number("alpha", self.alpha, zero=True), checked_l1_ratio(self.l1_ratio)
        stopping, positive = (
            self._stopping(SMOOTH_TOL),
            checked_choice("positive", self.positive, (True, False)),
        )
        matrix = as_matrix(checked_rows(self, X, fitting=True))
        y, weights = checked_amounts(y, matrix.n_rows, sample_weight, several=True)
        weights /= weights.max()
        total = float(weights.sum())
        penalty, l1 = (
            Penalty(total * alpha * (1 - l1_ratio), self._bias_share()),
            L1(total * alpha * l1_ratio, positive),
        )
        targets = y.reshape(len(y), -1).T
        check_model_size(matrix.n_columns, len(targets), "targets")
        means = targets @ weights / total * penalty.has_bias
        starts = self._last_planes(len(targets), matrix.n_columns)
        objectives = [
            Objective(matrix, Squared(t - mean), weights, penalty)
            for t, mean in zip(targets, means, strict=True)
        ]
        if starts is not None:
            starts[:, -1] -= means
        solutions = [
            proximal_newton(objective, l1, None if starts is None else starts[k], stopping)
            for k, objective in enumerate(objectives)
        ]
        self._keep(solutions, stopping)
        self.intercept_ += means
        self.n_iter_ = [solution.n_iter for solution in solutions]
        # scikit-learn reports the gap in the objective's own units.
        values = [
            objective.value(s.plane, matrix.times(s.plane).__getitem__)
            + l1.strength * np.abs(s.plane[:-1]).sum()
            for objective, s in zip(objectives, solutions, strict=True)
        ]
        self.dual_gap_ = np.array([v / total * min(s.gap, 1) for v, s in zip(values, solutions, strict=True)])
        if len(targets) == 1:
            self.coef_, self.n_iter_, self.dual_gap_ = self.coef_[0], self.n_iter_[0], self.dual_gap_[0]
            self.intercept_ = self.intercept_[0] if y.ndim == 1 else self.intercept_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class Lasso(ElasticNet):
    """`ElasticNet` with the L1 penalty alone.

    >>> Lasso(alpha=0.5).fit([[0, 1], [1, 0], [2, 1], [3, 0]], [0, 2, 4, 6]).coef_.round(6).tolist()
    [1.6, 0.0]
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        precompute: Any = False,
        copy_X: bool = True,
        max_iter: int = 10_000,
        tol: float | None = SMOOTH_TOL,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
    ) -> None:
        super().__init__(
            alpha,
            l1_ratio=1.0,
            fit_intercept=fit_intercept,
            precompute=precompute,
            copy_X=copy_X,
            max_iter=max_iter,
            tol=tol,
            warm_start=warm_start,
            positive=positive,
            random_state=random_state,
            selection=selection,
        )
