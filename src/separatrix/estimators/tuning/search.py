"""What the estimators that choose their own penalty share."""

import copy
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.metrics import get_scorer
from sklearn.model_selection import LeaveOneOut, check_cv

from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel, decide
from separatrix.core.progress import report
from separatrix.core.types import Data, Floats
from separatrix.estimators.base import LinearEstimator
from separatrix.estimators.inputs import checked_number
from separatrix.estimators.tuning.fold_fits import FoldFits, log_losses


def folds_for(estimator: Any, X: Data, y: Any) -> Folds:
    """Read the estimator's `cv` as scikit-learn does."""
    splitter = check_cv(estimator.cv, y, classifier=is_classifier(estimator))
    if isinstance(splitter, LeaveOneOut):  # Its lists of training rows would take n² time.
        return Folds.leave_one_out(X.shape[0])
    return Folds.of(splitter.split(X, y), X.shape[0])


def candidates(fits: FoldFits, name: str, given: Any) -> Floats:
    """Return the values that a parameter such as `Cs` lists, or as many as it counts."""
    if isinstance(given, Integral):
        return fits.grid(checked_number(name, given, whole=True))
    if np.ndim(given) != 1 or not len(given):
        raise InputError(f"{name} must be a count, or a list of values, not {given!r}.")
    return np.array(given, np.float64)


def walk(fits: FoldFits, values: Floats) -> Iterator[int]:
    """Fit each value, from the strongest penalty to the weakest, and yield its position."""
    order = np.argsort(values if fits.parameter == "C" else -values, kind="stable")
    for done, position in enumerate(order.tolist()):
        report(f"Trying {fits.parameter} = {values[position]:.3g}, {done + 1} of {len(values)}")
        fits.fit(float(values[position]))
        yield position


def fold_scores(fits: FoldFits, scoring: Any, held_out: Floats | None = None) -> Floats:
    """Return each fold's score, higher being better: a scikit-learn scorer's, or else minus its loss.

    `held_out` spares a second call of `fits.scores`.
    """
    folds, weights = fits.folds, fits.weights
    is_log_loss = scoring == "neg_log_loss" and hasattr(fits.estimator, "predict_proba")
    if scoring is None or is_log_loss or (scoring == "accuracy" and fits.labels is not None):
        scores, truth = fits.scores() if held_out is None else held_out, fits.tested_truth
        if scoring == "accuracy":
            return folds.means(decide(scores) == truth, fits.tested_weights)
        losses = log_losses(scores, truth) if is_log_loss else fits.losses(scores)
        return -folds.means(losses, fits.tested_weights)
    scorer, y = get_scorer(scoring), fits.truth if fits.labels is None else fits.labels[fits.truth]

    def score(k: int, model: LinearModel) -> float:
        rows = folds.test(k)
        extra = {} if (weights == 1).all() else {"sample_weight": weights[rows]}
        return float(scorer(_as_fitted(fits, model), fits.X[rows], y[rows], **extra))

    return np.array([score(k, model) for k, model in enumerate(fits.models())])


def plain(tuned: Any, kind: Any, **settings: Any) -> Any:
    """Return the estimator of this kind that has the tuned one's parameters."""
    shared = {name: getattr(tuned, name) for name in kind._get_param_names() if name in vars(tuned)}
    return kind(**shared | settings)


def adopt(tuned: Any, fitted: LinearEstimator) -> None:
    """Give the tuned estimator all that the final fit learned."""
    vars(tuned).update({name: value for name, value in vars(fitted).items() if name.endswith("_")})


def _as_fitted(fits: FoldFits, model: LinearModel) -> Any:
    estimator = copy.copy(fits.estimator)
    # Scorers refuse infinite scores, which stand for a class that the fold never saw.
    estimator.coef_, estimator.intercept_ = model.weights, np.clip(model.bias, -1e30, 1e30)
    if fits.labels is not None:
        estimator.classes_ = fits.labels
    elif fits.truth.ndim == 1:
        estimator.coef_ = model.weights[0]
    return estimator
