"""Probabilities on request, for classifiers whose scores are not log odds."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from separatrix.core.calibration import Calibration
from separatrix.core.linear import log_probabilities, probabilities
from separatrix.core.progress import report
from separatrix.core.types import Data, Floats, Ints
from separatrix.estimators.base import LinearClassifier
from separatrix.estimators.inputs import checked_choice, checked_rows, checked_targets
from separatrix.solvers.platt import fit_calibration

FOLDS = 5


def _was_requested(estimator: "CalibratesOnRequest") -> bool:
    if not estimator.probability:
        raise AttributeError(f"{type(estimator).__name__} gives probabilities only with probability=True.")
    return True


class CalibratesOnRequest(LinearClassifier):
    """With `probability=True`, `fit` also learns `calibration_` from the scores of held-out rows."""

    probability: bool
    calibration_: Calibration

    def fit(self, X: Data, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows of X. A weight counts as that many repeats of its row."""
        with self._fitting():
            self._fit_for(X)(X, y, sample_weight)
            self._calibrate(X, y, sample_weight)
        return self

    @available_if(_was_requested)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Floats:
        """Return a column of probabilities for each of `classes_`.

        The likeliest class is the one that `predict` gives, unless `calibration_` has offsets.
        """
        return probabilities(self._log_odds(X))

    @available_if(_was_requested)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Data) -> Floats:
        """Return the logarithms of `predict_proba`, which stay finite where it rounds to zero."""
        return log_probabilities(self._log_odds(X))

    def _log_odds(self, X: Data) -> Floats:
        check_is_fitted(self, "calibration_", msg="This %(name)s has not been fitted with probability=True.")
        return self.calibration_.log_odds(self.decision_function(X))

    def _calibrate(self, X: Data, y: Any, sample_weight: Any) -> None:
        self.__dict__.pop("calibration_", None)
        if not checked_choice("probability", self.probability, (True, False)):
            return
        X = checked_rows(self, X, fitting=False)
        # Class weights steer the decision, and must not distort how often a class is said to occur.
        labels, classes, weights = checked_targets(y, X.shape[0], sample_weight, None)
        y = labels[classes]
        rows = np.flatnonzero((weights > 0) & np.isin(labels, self.classes_)[classes])
        classes = np.searchsorted(self.classes_, y[rows])
        folds = _dealt(classes, self._seed())
        # A class's only row is never hidden, so that every fold's model has every class.
        can_hide = np.bincount(classes)[classes] > 1
        scores = np.empty((len(rows), len(self.classes_)) if len(self.classes_) > 2 else len(rows))
        for fold in np.unique(folds):
            report(f"Calibrating probabilities, fold {fold + 1} of {folds.max() + 1}")
            held_out, shown = folds == fold, weights.copy()
            shown[rows[held_out & can_hide]] = 0
            model = clone(self).set_params(probability=False).fit(X, y, sample_weight=shown)
            scores[held_out] = model.decision_function(X)[rows[held_out]]
        self.calibration_ = fit_calibration(scores, classes, weights[rows])


def _dealt(classes: Ints, seed: int) -> Ints:
    """Shuffle each class's rows and deal them round the folds, so that no fold takes a whole class."""
    order = np.lexsort((np.random.default_rng(seed).random(len(classes)), classes))
    return np.argsort(order) % FOLDS
