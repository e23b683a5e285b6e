"""One estimator's fits on every fold, at any strength of its penalty."""

import math
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import clone, is_classifier

from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel, decide, log_probabilities
from separatrix.core.types import Bools, Data, Floats, Labels
from separatrix.estimators.inputs import checked_amounts, checked_rows, checked_targets
from separatrix.estimators.spans import half_decades
from separatrix.matrix.intake import well_formed
from separatrix.objectives.losses import EVERY_ROW, Logistic


class FoldFits:
    """Call `fit`, then read `scores` or `models`. A subclass writes `_fit` and `_span`.

    All folds share the class list `labels`. A class that a fold never saw scores −∞ there.
    """

    parameter: ClassVar[str]  # The estimator's name for the strength of its penalty.

    def __init__(self, estimator: Any, X: Data, y: Any, sample_weight: Any, folds: Folds) -> None:
        X = checked_rows(clone(estimator), X, fitting=True)
        self.X = well_formed(X).tocsr() if sparse.issparse(X) else X
        self.estimator, self.folds = clone(estimator), folds
        self.estimator.n_features_in_ = X.shape[1]
        self.labels: Labels | None = None
        self.truth: Labels  # Each row's place among the labels, or its quantity.
        if is_classifier(estimator):
            self.labels, self.truth, self.weights = checked_targets(y, X.shape[0], sample_weight, None)
        else:
            self.truth, self.weights = checked_amounts(y, X.shape[0], sample_weight, several=True)
        self.tested_truth, self.tested_weights = self.truth[folds.tested], self.weights[folds.tested]
        self.converged = True  # Whether every fit so far reached its optimum.
        self._models: list[LinearModel] = []

    def fit(self, value: float | None = None) -> None:
        """Fit every fold, by default at the estimator's own value. Going from strong to weak is quickest."""
        if value is not None:
            setattr(self.estimator, self.parameter, value)
        self._fit()

    def models(self) -> Iterable[LinearModel]:
        return self._models

    def scores(self) -> Floats:
        """Return the held-out rows' scores, in the order of `folds.tested`."""
        rows = (self.estimator._features(self.X[self.folds.test(k)]) for k in range(len(self.folds)))
        return np.concatenate([model.scores(X) for model, X in zip(self.models(), rows, strict=True)])

    def losses(self, scores: Floats) -> Floats:
        """Return what each held-out row costs, in the measure that best chooses this estimator's penalty."""
        truth = self.tested_truth
        if self.labels is not None:
            return np.asarray(decide(scores) != truth, np.float64)
        return np.asarray(((scores.reshape(truth.shape) - truth) ** 2).reshape(len(truth), -1).mean(axis=1))

    def grid(self, count: int | None = None) -> Floats:
        """Return values that span what matters on this data, from the strongest penalty to the weakest.

        With no count they are powers of √10.
        """
        if count is None:
            return half_decades(self._span())
        first, last = (math.log10(end) for end in self._span())
        return np.logspace(first, last, count)

    def _fit(self) -> None:
        """Set `_models`, or whatever a subclass's own `models` and `scores` need."""
        raise NotImplementedError

    def _span(self) -> tuple[float, float]:
        """Return the values at which the penalty nearly erases the weights, and nearly stops mattering."""
        raise NotImplementedError


def log_losses(scores: Floats, classes: Labels) -> Floats:
    """Read scores as log odds. A class that the fold never saw costs what scikit-learn charges for it."""
    if scores.ndim == 1:
        losses = Logistic(2 * classes - 1).values(scores, EVERY_ROW)
    else:
        losses = -log_probabilities(scores)[np.arange(len(scores)), classes]
    return np.asarray(np.minimum(losses, -np.log(np.finfo(float).eps)))


def for_all_classes(model: LinearModel | None, seen: Bools, n_columns: int) -> LinearModel:
    """Widen the model of the `seen` classes to all of them. One class alone needs no model."""
    if model is not None and seen.all():
        return model
    if len(seen) == 2:
        return LinearModel(np.zeros((1, n_columns)), np.array([np.inf if seen[1] else -np.inf]))
    weights, bias = np.zeros((len(seen), n_columns)), np.where(seen, 0, -np.inf)
    if model is not None:
        planes = np.flatnonzero(seen)[-len(model.bias) :]  # One plane is the second class against zero.
        weights[planes], bias[planes] = model.weights, model.bias
    return LinearModel(weights, bias)
