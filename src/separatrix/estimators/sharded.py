"""Fitting an estimator on rows that are never all in memory, to the optimum that it would reach there."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_CLASSES
from separatrix.core.linear import LinearModel
from separatrix.core.shards import Shards
from separatrix.core.types import Floats, Labels
from separatrix.estimators.gaussian_bayes import PooledGaussianNB
from separatrix.estimators.least_squares import LinearRegression
from separatrix.estimators.logistic import LogisticRegression
from separatrix.estimators.mixed_bayes import MixedNB
from separatrix.estimators.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from separatrix.estimators.ridge import Ridge, RidgeClassifier
from separatrix.estimators.shard_fits import BayesFit, ConvexFit, SquaresFit, needs_memory
from separatrix.estimators.shard_survey import Part
from separatrix.estimators.spans import half_decades
from separatrix.estimators.svm import LinearSVC
from separatrix.objectives.losses import Kinked

__all__ = ["Part", "ShardedPath", "check_shardable", "fit_on_shards"]

_FITS: dict[type, type[ConvexFit | SquaresFit | BayesFit]] = {
    **dict.fromkeys([LogisticRegression, LinearSVC], ConvexFit),
    **dict.fromkeys([LinearRegression, Ridge, RidgeClassifier], SquaresFit),
    **dict.fromkeys([MultinomialNB, ComplementNB, BernoulliNB, PooledGaussianNB, MixedNB], BayesFit),
}


def check_shardable(estimator: Any) -> None:
    """Refuse an estimator, or an option, that needs memory. It reads no data."""
    name = type(estimator).__name__
    if type(estimator) not in _FITS:
        raise needs_memory(
            name, "Use logistic regression, a squared-hinge SVM, least squares, ridge or naive Bayes."
        )
    if _FITS[type(estimator)] is ConvexFit:
        if issubclass(estimator._loss_and_c()[0], Kinked):
            raise needs_memory(f"{name} with the hinge or Crammer-Singer's loss", "Use the squared hinge.")
        if estimator._l1_ratio():
            raise needs_memory(f"{name} with an L1 penalty", "Use the L2 penalty.")
        if getattr(estimator, "probability", False):
            raise needs_memory(f"Calibrating {name}'s probabilities", "Use logistic regression.")


def fit_on_shards(estimator: Any, shards: Shards[Part], labels: Any = None) -> None:
    """Fit the estimator in place. A classifier needs `labels`, which its y numbers from zero.

    >>> from separatrix.core.shards import ListedShards
    >>> shards = ListedShards([Part(np.array([[0], [1]]), [1, 3]), Part(np.array([[2]]), [5])])
    >>> fit_on_shards(ridge := Ridge(alpha=2), shards)
    >>> ridge.coef_.round(9).tolist()
    [1.0]
    """
    check_shardable(estimator)
    with estimator._fitting():
        vars(estimator).pop("feature_names_in_", None)
        _FITS[type(estimator)](estimator, shards, _checked_labels(estimator, labels)).fit()


class ShardedPath:
    """Fits at one strength of the penalty after another. `estimator` is a copy, fitted at the last."""

    def __init__(self, estimator: Any, shards: Shards[Part], labels: Any = None) -> None:
        check_shardable(estimator)
        self.estimator = clone(estimator)
        self._fit = _FITS[type(estimator)](self.estimator, shards, _checked_labels(estimator, labels))
        self.parameter = self._fit.parameter
        self.converged = True  # Whether every fit so far reached its optimum.

    def grid(self) -> Floats:
        """Return the powers of √10 that span what matters, from the strongest penalty to the weakest."""
        return half_decades(self._fit.span())

    def fit(self, value: float | None = None) -> LinearModel:
        """Fit at this C or alpha, by default the estimator's own. Going from strong to weak is quickest."""
        if value is not None:
            self.estimator.set_params(**{self.parameter: value})
        self._fit.fit()
        self.converged &= getattr(self.estimator, "converged_", True)
        model: LinearModel = self.estimator._linear_model()
        return model


def _checked_labels(estimator: Any, labels: Any) -> Labels | None:
    if not is_classifier(estimator):
        return None
    if labels is None or not 0 < len(labels) <= MAX_CLASSES:
        raise InputError(
            f"A classifier needs the labels that y numbers, and at most {MAX_CLASSES:,} of them."
        )
    return np.asarray(labels)
