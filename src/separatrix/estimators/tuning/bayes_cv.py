"""Naive Bayes that chooses its own smoothing."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils.metaestimators import available_if

from separatrix.core.types import Data
from separatrix.estimators.bayes import NaiveBayes
from separatrix.estimators.inputs import checked_rows, checked_targets
from separatrix.estimators.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from separatrix.estimators.tuning.bayes_fits import BayesFits
from separatrix.estimators.tuning.own_alpha import OwnAlpha, mean_scores
from separatrix.estimators.tuning.search import candidates, fold_scores, folds_for, plain, walk


class _BayesCV(OwnAlpha, NaiveBayes):
    _kind: ClassVar[type[NaiveBayes]]

    # Choosing needs all rows at once.
    partial_fit = available_if(lambda _: False)(NaiveBayes.partial_fit)

    def __init__(
        self,
        alphas: Any = None,
        *,
        cv: Any = None,
        scoring: Any = None,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        self.alphas = alphas
        self.cv = cv
        self.scoring = scoring
        self.force_alpha = force_alpha
        self.fit_prior = fit_prior
        self.class_prior = class_prior

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        rows = checked_rows(self, X, fitting=True)
        targets = labels, classes, weights = checked_targets(y, rows.shape[0], sample_weight, None)
        y = labels[classes]
        fits = BayesFits(plain(self, self._kind), rows, y, weights, folds_for(self, rows, y))
        self.alphas_ = fits.grid() if self.alphas is None else candidates(fits, "alphas", self.alphas)
        self.scores_ = np.empty((len(self.alphas_), len(fits.folds)))
        for position in walk(fits, self.alphas_):
            self.scores_[position] = fold_scores(fits, self.scoring) + (self.scoring is None)
        means = mean_scores(self.scores_)
        self.alpha_, self.best_score_ = float(self.alphas_[means.argmax()]), float(means.max())
        self._learn(fits.matrix, targets, afresh=True)


class MultinomialNBCV(_BayesCV, MultinomialNB):
    """`MultinomialNB` with the `alpha` that cross-validates best, refitted on all rows.

    `alphas` lists the values to try, or counts them; by default they follow the size of the cells.
    `scores_` has a row for each of `alphas_` and a column for each fold: accuracy, unless `scoring` is given.

    >>> X, y = [[3, 0], [2, 1], [0, 3], [1, 2]], ["ham", "ham", "spam", "spam"]
    >>> MultinomialNBCV([100, 1], cv=2, scoring="neg_log_loss").fit(X, y).alpha_
    1.0
    """

    _kind = MultinomialNB


class ComplementNBCV(_BayesCV, ComplementNB):
    """`ComplementNB` that chooses `alpha` as `MultinomialNBCV` does."""

    _kind = ComplementNB

    def __init__(
        self,
        alphas: Any = None,
        *,
        cv: Any = None,
        scoring: Any = None,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
        norm: bool = False,
    ) -> None:
        super().__init__(
            alphas,
            cv=cv,
            scoring=scoring,
            force_alpha=force_alpha,
            fit_prior=fit_prior,
            class_prior=class_prior,
        )
        self.norm = norm


class BernoulliNBCV(_BayesCV, BernoulliNB):
    """`BernoulliNB` that chooses `alpha` as `MultinomialNBCV` does."""

    _kind = BernoulliNB

    def __init__(
        self,
        alphas: Any = None,
        *,
        cv: Any = None,
        scoring: Any = None,
        force_alpha: bool = True,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        super().__init__(
            alphas,
            cv=cv,
            scoring=scoring,
            force_alpha=force_alpha,
            fit_prior=fit_prior,
            class_prior=class_prior,
        )
        self.binarize = binarize
