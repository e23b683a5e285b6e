"""The folds of naive Bayes, whose sums do not depend on the smoothing."""

import copy
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel
from separatrix.core.types import Data, Floats
from separatrix.estimators.inputs import Targets
from separatrix.estimators.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from separatrix.estimators.spans import span_of_smoothing
from separatrix.estimators.tuning.fold_fits import FoldFits, for_all_classes
from separatrix.estimators.tuning.matrix_fits import MatrixFits
from separatrix.matrix.base import Sample
from separatrix.solvers.fold_counts import LEAST_LEFT, HeldOutCounts, Kind
from separatrix.solvers.fold_sums import training_sums
from separatrix.solvers.likelihoods import RULED_OUT

# Building a fold's model costs about as much as reading this many cells, besides its own.
_MODEL_COST = 30_000


class BayesFits(MatrixFits):
    def __init__(self, estimator: Any, X: Data, y: Any, sample_weight: Any, folds: Folds) -> None:
        super().__init__(estimator, X, y, sample_weight, folds)
        assert self.labels is not None
        self._targets = Targets(self.labels, self.truth, self.weights)
        self._n_cells = len(self.labels) * self.matrix.n_columns
        self._is_counting = isinstance(estimator, MultinomialNB | BernoulliNB | ComplementNB)
        self._prior_name = "class_prior" if self._is_counting else "priors"
        self._kept: list[Any] = []
        self.estimator._check_cells(self.matrix)

    def models(self) -> Iterator[LinearModel]:
        """They are built as they are asked for, as each may be as large as X."""
        return map(self._model, self._summaries())

    def scores(self) -> Floats:
        if self._counts is not None and not np.isnan(scores := self._patched(self._counts)).any():
            return scores
        return FoldFits.scores(self) if isinstance(self.estimator, BernoulliNB) else super().scores()

    def _fit(self) -> None:
        """Nothing depends on the smoothing until `models` or `scores` is read."""

    def _span(self) -> tuple[float, float]:
        has_counts = isinstance(self.estimator, MultinomialNB | ComplementNB)
        moments = (
            self.matrix.moments(Sample(np.arange(len(self.weights)), self.weights)) if has_counts else None
        )
        return span_of_smoothing(moments, float(self.weights.sum()), self._n_rows)

    def _summaries(self) -> Iterable[Any]:
        if self._kept:
            return self._kept
        folds = self.folds

        def summarise(rows: Any) -> Any:
            return self.estimator._summarise(self.matrix, self._targets, rows)

        if 8 * self._n_cells * (len(folds) - 1) > self.matrix.spare_bytes:
            return (summarise(folds.train(k)) for k in range(len(folds)))
        self._kept = list(training_sums(folds, summarise, lambda left, right: left.merged(right)))
        return self._kept

    def _model(self, summary: Any) -> LinearModel:
        seen, fitted = summary.sizes > 0, copy.copy(self.estimator)
        if seen.sum() < 2:
            self._refuse_unless(seen.any())
            return for_all_classes(None, seen, self.matrix.n_columns)
        if not seen.all():
            summary = summary.only(seen)
            if getattr(fitted, self._prior_name) is not None:
                setattr(fitted, self._prior_name, self._given_prior()[seen])
        fitted._adopt(summary, self._targets.labels[seen])
        return for_all_classes(fitted._linear_model(), seen, self.matrix.n_columns)

    def _given_prior(self) -> Floats:
        estimator = copy.copy(self.estimator)
        estimator.classes_ = self.labels
        return np.asarray(estimator._prior(self._prior_name))

    @cached_property
    def _counts(self) -> HeldOutCounts | None:
        """The way that needs no models, where they would cost more than X does."""
        folds, estimator, n_classes = self.folds, self.estimator, len(self._targets.labels)
        is_cheaper = len(folds) > 2 and len(folds) * (self._n_cells + _MODEL_COST) > self.matrix.size / 2
        if not (self._is_counting and folds.trained is None and is_cheaper):
            return None
        whole = estimator._summarise(self.matrix, self._targets)
        cells = np.repeat(np.arange(len(folds)) * n_classes, np.diff(folds.edges)) + self.truth[folds.tested]

        def left(amounts: Floats) -> Floats:
            held = np.bincount(cells, amounts[folds.tested], len(folds) * n_classes).reshape(len(folds), -1)
            return np.asarray(np.bincount(self.truth, amounts, n_classes) - held)

        seen, sizes = left(np.sign(self.weights)) > 0, left(self.weights)
        if (seen & (sizes < LEAST_LEFT * whole.sizes)).any() or not seen.any(axis=1).all():
            return None
        kind: Kind = "bernoulli" if isinstance(estimator, BernoulliNB) else "multinomial"
        if isinstance(estimator, ComplementNB):
            kind = "normalised complement" if estimator._normalises() else "complement"
        threshold = estimator._threshold()
        return HeldOutCounts(
            self.matrix, folds, self.truth, self.weights, whole.sums, sizes * seen, kind, threshold
        )

    def _patched(self, counts: HeldOutCounts) -> Floats:
        estimator, seen, lengths = self.estimator, counts.sizes > 0, np.diff(self.folds.edges)
        priors = counts.sizes if estimator._fits_prior() else 1.0 * seen
        priors = priors / priors.sum(axis=1, keepdims=True)
        if estimator.class_prior is not None:
            priors = self._given_prior()
        with np.errstate(all="ignore"):
            offsets = 0 if isinstance(estimator, ComplementNB) else np.maximum(np.log(priors), RULED_OUT)
            scores = counts.likelihoods(estimator._alpha())
        scores += np.repeat(np.where(seen, offsets, -np.inf), lengths, axis=0)
        # With two classes in a fold, its scores are the odds against the first.
        rows = np.flatnonzero(np.repeat(seen.sum(axis=1) <= 2, lengths))
        scores[rows] -= scores[rows, np.repeat(seen.argmax(axis=1), lengths)[rows], None]
        return scores[:, 1] - scores[:, 0] if seen.shape[1] == 2 else scores
