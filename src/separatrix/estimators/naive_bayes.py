"""Naive Bayes for counts and for yes-or-no columns."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from separatrix.core.cells import refuse_unusable_cell
from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel
from separatrix.core.types import Data, Floats, Ints
from separatrix.estimators.bayes import NaiveBayes
from separatrix.estimators.inputs import Targets, checked_choice, checked_number
from separatrix.matrix.base import Matrix
from separatrix.matrix.ranges import cell_outside
from separatrix.solvers import likelihoods
from separatrix.solvers.class_sums import Counts, class_counts

_UNFORCED_ALPHA = 1e-10


class _CountingNB(NaiveBayes):
    """A subclass writes `_likelihood`."""

    feature_log_prob_: Floats

    def __init__(
        self, *, alpha: Any = 1.0, force_alpha: bool = True, fit_prior: bool = True, class_prior: Any = None
    ) -> None:
        self.alpha = alpha
        self.force_alpha = force_alpha
        self.fit_prior = fit_prior
        self.class_prior = class_prior

    def predict_joint_log_proba(self, X: Data) -> Floats:
        """Return log P(x, class), with a column for each of `classes_`."""
        check_is_fitted(self)
        return self._planes.checked_scores(self._features(X)) + self._applied_log_prior()

    def _likelihood(self, counts: Counts, alpha: Floats | float) -> LinearModel:
        raise NotImplementedError

    def _check_cells(self, matrix: Matrix) -> None:
        self._refuse_negative_counts(matrix, "For measurements, use PooledGaussianNB.")

    def _threshold(self) -> float | None:
        return None

    def _summarise(self, matrix: Matrix, targets: Targets, rows: Ints | None = None) -> Counts:
        labels, classes, weights = targets
        return class_counts(matrix, classes, weights, len(labels), rows, self._threshold())

    def _model(self, summary: Counts) -> LinearModel:
        self.feature_count_ = summary.sums
        self.class_log_prior_ = self._log_prior("class_prior")
        if not self._fits_prior() and self.class_prior is None:
            self.class_log_prior_ = np.full(len(self.classes_), -np.log(len(self.classes_)))
        self._planes = self._likelihood(summary, self._alpha())
        return likelihoods.posterior(self._planes, self._applied_log_prior())

    def _applied_log_prior(self) -> Floats:
        return self.class_log_prior_

    def _fits_prior(self) -> bool:
        return bool(checked_choice("fit_prior", self.fit_prior, (True, False)))

    def _alpha(self) -> Floats | float:
        alpha: Any = np.asarray(self.alpha, np.float64) if np.ndim(self.alpha) else self.alpha
        if np.shape(alpha) not in ((), (self.n_features_in_,)):
            raise InputError(f"alpha has shape {alpha.shape}, but X has {self.n_features_in_} columns.")
        for extreme in (alpha.min().item(), alpha.max().item()) if np.ndim(alpha) else (alpha,):
            checked_number("alpha", extreme, zero=True)
        least = likelihoods.LEAST_ALPHA
        if not checked_choice("force_alpha", self.force_alpha, (True, False)):
            least = _UNFORCED_ALPHA
            if np.min(alpha) < least:
                warnings.warn(
                    f"alpha is too small, so {least:g} is used. force_alpha=True keeps it.", stacklevel=6
                )
        return np.asarray(np.maximum(alpha, least, dtype=np.float64))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True
        return tags


class MultinomialNB(_CountingNB):
    """Each class draws a row's counts from its own distribution over the columns.

    Parameters and fitted attributes are scikit-learn's. `coef_` and `intercept_` give the log odds.

    >>> model = MultinomialNB().fit([[3, 0], [0, 3]], ["ham", "spam"])
    >>> model.predict_proba([[0, 1]]).round(3).tolist()
    [[0.2, 0.8]]
    """

    def _likelihood(self, counts: Counts, alpha: Floats | float) -> LinearModel:
        planes = likelihoods.multinomial(counts.sums, alpha)
        self.feature_log_prob_ = planes.weights
        return planes


class ComplementNB(_CountingNB):
    """Choose the class whose complement, all other classes together, explains the counts worst.

    Parameters and fitted attributes are scikit-learn's. As there, the prior takes no part in a score.
    """

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
        norm: bool = False,
    ) -> None:
        super().__init__(alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior)
        self.norm = norm

    def _likelihood(self, counts: Counts, alpha: Floats | float) -> LinearModel:
        planes = likelihoods.complement(counts.sums, alpha, normalise=self._normalises())
        self.feature_all_, self.feature_log_prob_ = counts.sums.sum(axis=0), planes.weights
        return planes

    def _normalises(self) -> bool:
        return bool(checked_choice("norm", self.norm, (True, False)))

    def _applied_log_prior(self) -> Floats:
        return np.zeros(len(self.classes_))


class BernoulliNB(_CountingNB):
    """Each class has its own chance that a cell is above `binarize`. An absence is evidence too.

    Parameters and fitted attributes are scikit-learn's. `coef_` applies to the cells once they are 0 or 1.
    """

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        super().__init__(alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior)
        self.binarize = binarize

    def _check_cells(self, matrix: Matrix) -> None:
        if self._threshold() is None and (cell := cell_outside(matrix, highest=1)):
            raise InputError(f"{cell}, but binarize=None needs cells from 0 to 1. Give binarize a threshold.")

    def _threshold(self) -> float | None:
        return None if self.binarize is None else checked_number("binarize", self.binarize, zero=True)

    def _likelihood(self, counts: Counts, alpha: Floats | float) -> LinearModel:
        planes, self.feature_log_prob_ = likelihoods.bernoulli(counts, alpha)
        return planes

    def _features(self, X: Data) -> Data:
        X = super()._features(X)
        if self.binarize is None:
            return X
        if sparse.issparse(X):
            X = X.astype(np.float64)  # A copy, as comparing adds up repeated entries in place.
        if not np.isfinite(X.data if sparse.issparse(X) else X).all():
            refuse_unusable_cell(X)
        return X > np.float64(self.binarize)  # noqa: SIM300

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = False
        return tags
