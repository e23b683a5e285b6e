"""The folds of logistic regression and the SVMs."""

import numpy as np
from sklearn.base import clone

from separatrix.core.linear import LinearModel, log_probabilities
from separatrix.core.types import Floats
from separatrix.estimators.tuning.fold_fits import FoldFits, for_all_classes


class ConvexFits(FoldFits):
    parameter = "C"

    def _fit(self) -> None:
        self._models = [self._fit_fold(self.weights * self.folds.shown(k)) for k in range(len(self.folds))]

    def _fit_fold(self, weights: Floats) -> LinearModel:
        assert self.labels is not None
        seen, model = np.bincount(self.truth, weights, len(self.labels)) > 0, None
        if seen.sum() > 1:
            model = clone(self.estimator).fit(self.X, self.labels[self.truth], weights)._linear_model()
        return for_all_classes(model, seen, self.X.shape[1])

    def _span(self) -> tuple[float, float]:
        return 1e-3, 1e3


class LogisticFits(ConvexFits):
    def losses(self, scores: Floats) -> Floats:
        """The log loss, which is far steadier than a count of mistakes."""
        own = log_probabilities(scores)[np.arange(len(scores)), self.truth[self.folds.tested]]
        return np.asarray(-np.maximum(own, np.log(np.finfo(float).eps)))


class TubeFits(ConvexFits):
    def _fit_fold(self, weights: Floats) -> LinearModel:
        model: LinearModel = clone(self.estimator).fit(self.X, self.truth, weights)._linear_model()
        return model
