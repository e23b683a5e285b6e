"""The way through the folds that always works: the estimator's own fit, with zero weights."""

import copy
from typing import Any

import numpy as np

from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel
from separatrix.core.types import Data, Floats
from separatrix.estimators.inputs import check_model_size
from separatrix.estimators.tuning.fold_fits import FoldFits, for_all_classes
from separatrix.matrix.base import Sample
from separatrix.matrix.intake import as_matrix


class Refits(FoldFits):
    parameter = "alpha"

    def __init__(self, estimator: Any, X: Data, y: Any, sample_weight: Any, folds: Folds) -> None:
        super().__init__(estimator, X, y, sample_weight, folds)
        self.matrix = as_matrix(self.X)
        check_model_size(self.matrix.n_columns, 1 if self.labels is None else len(self.labels))

    def _fit(self) -> None:
        self._models = [self._refit(k) for k in range(len(self.folds))]

    def _refit(self, k: int) -> LinearModel:
        weights, fitted = self.weights * self.folds.shown(k), copy.copy(self.estimator)
        if self.labels is None:
            model: LinearModel = fitted.fit(self.X, self.truth, weights)._linear_model()
        elif (seen := np.bincount(self.truth, weights, len(self.labels)) > 0).sum() < 2:
            return for_all_classes(None, seen, self.X.shape[1])
        else:
            model = fitted.fit(self.X, self.labels[self.truth], weights)._linear_model()
            model = for_all_classes(model, np.isin(self.labels, fitted.classes_), self.X.shape[1])
        self.converged &= getattr(fitted, "converged_", True)
        return model

    def _column_moments(self) -> tuple[Floats, Floats]:
        """Return the columns' means, or zeros if there is no intercept, and their squares about those."""
        means, squares = self.matrix.moments(Sample(np.arange(len(self.weights)), self.weights))
        if self.estimator.fit_intercept:
            return means, squares
        return np.zeros(len(means)), squares + self.weights.sum() * means**2
