"""Ridge that chooses its own penalty, by default by leaving out each row in turn."""

from typing import Any

import numpy as np
from sklearn.metrics import get_scorer

from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.types import Data, Floats
from separatrix.estimators.inputs import checked_amounts, checked_choice, checked_rows
from separatrix.estimators.ridge import Ridge, RidgeClassifier
from separatrix.estimators.tuning.own_alpha import OwnAlpha, mean_scores
from separatrix.estimators.tuning.ridge_fits import LARGEST_SIDE, RidgeFits
from separatrix.estimators.tuning.search import candidates, fold_scores, folds_for, plain, walk
from separatrix.matrix.intake import as_matrix
from separatrix.solvers.solution import Stopping


class _RidgeSearch(OwnAlpha):
    alphas: Any
    cv: Any
    fit_intercept: bool
    scoring: Any
    store_cv_results: bool

    alpha_per_target, positive = False, False

    def _stopping(self, default_tol: float) -> Stopping:
        return Ridge()._stopping(default_tol)

    def _choose(self, X: Data, y: Any, targets: Floats, weights: Floats) -> None:
        """`targets` are what is regressed on, and y is what a scorer compares with."""
        for name in ("store_cv_results", "alpha_per_target"):
            if checked_choice(name, getattr(self, name), (True, False)) and self.cv is not None:
                raise InputError(
                    f"cv!=None and {name}=True are incompatible. Leave cv out, for leave-one-out."
                )
        vars(self).pop("cv_results_", None)
        means = (
            self._leave_one_out(X, y, targets, weights)
            if self.cv is None
            else self._by_folds(X, y, targets, weights)
        )
        self.alpha_, self.best_score_ = self.alphas_[means.argmax(axis=0)], means.max(axis=0)

    def _list_alphas(self, fits: RidgeFits) -> None:
        self.alphas_ = (
            fits.grid() if self.alphas is None else candidates(fits, "alphas", np.atleast_1d(self.alphas))
        )
        fits.plan(self.alphas_)

    def _leave_one_out(self, X: Data, y: Any, targets: Floats, weights: Floats) -> Floats:
        if len(y) < 2:
            raise InputError("X has 1 sample, and leaving it out leaves none to learn from.")
        if min(X.shape) > LARGEST_SIDE:
            raise InputError(
                f"Leave-one-out needs at most {LARGEST_SIDE:,} rows or as few columns, "
                f"and X is {X.shape[0]:,} by {X.shape[1]:,}. Pass cv=5."
            )
        fits = RidgeFits(plain(self, Ridge), X, targets, weights, Folds.leave_one_out(len(y)))
        self._list_alphas(fits)
        n_targets, columns = targets[0].size, targets.reshape(len(y), -1)
        is_each = self.alpha_per_target and n_targets > 1
        means = np.empty((len(self.alphas_), n_targets) if is_each else len(self.alphas_))
        if self.store_cv_results:
            self.cv_results_ = np.empty((*targets.shape, len(self.alphas_)))
        for position in walk(fits, self.alphas_):
            results = fits.scores().reshape(columns.shape)
            if self.scoring is None:
                results = weights[:, None] * (results - columns) ** 2
                means[position] = -results.mean(axis=0 if is_each else None)
            elif is_each:
                means[position] = [self._score(results[:, [t]], y[:, t], weights) for t in range(n_targets)]
            else:
                means[position] = self._score(results, y, weights)
            if self.store_cv_results:
                self.cv_results_[..., position] = results.reshape(targets.shape)
        return means

    def _by_folds(self, X: Data, y: Any, targets: Floats, weights: Floats) -> Floats:
        has_classes = isinstance(self, RidgeClassifier) and y.ndim == 1
        kind, learned = (RidgeClassifier, y) if has_classes else (Ridge, targets)
        # Any class weights are among `weights` already.
        fits = RidgeFits(kind(fit_intercept=self.fit_intercept), X, learned, weights, folds_for(self, X, y))
        self._list_alphas(fits)
        folds, by_fold = fits.folds, np.empty((len(self.alphas_), len(fits.folds)))
        for position in walk(fits, self.alphas_):
            if self.scoring is None and has_classes:
                by_fold[position] = 1 + fold_scores(fits, None)
            elif self.scoring is None and np.diff(folds.edges).min() < 2:  # One row has no R².
                by_fold[position] = fold_scores(fits, None)
            elif callable(self.scoring) and (has_classes or not isinstance(self, RidgeClassifier)):
                by_fold[position] = fold_scores(fits, self.scoring)  # It may look at the model or X.
            else:
                scores = np.nan_to_num(
                    fits.scores().reshape(len(folds.tested), -1), posinf=1e30, neginf=-1e30
                )
                by_fold[position] = [
                    self._score(scores[folds.span(k)], y[folds.test(k)], weights[folds.test(k)])
                    for k in range(len(folds))
                ]
        return mean_scores(by_fold)

    def _score(self, scores: Floats, y: Any, weights: Floats) -> float:
        """Show the scorer a model that passes these scores through."""
        if not weights.any():
            return np.nan
        relay = self._relay()
        relay.coef_, relay.intercept_ = np.eye(scores.shape[1]) if scores.shape[1] > 1 else np.ones(1), 0.0
        relay.n_features_in_ = scores.shape[1]
        extra = {} if (weights == 1).all() else {"sample_weight": weights}
        return float(
            relay.score(scores, y, **extra)
            if self.scoring is None
            else get_scorer(self.scoring)(relay, scores, y, **extra)
        )

    def _relay(self) -> Any:
        return Ridge()


class RidgeCV(_RidgeSearch, Ridge):
    """`Ridge` with the `alpha` that cross-validates best, refitted on all rows.

    Parameters and fitted attributes are scikit-learn's. By default `alphas` spans all that matters for
    columns of this size, and `alphas_` lists what was tried. `gcv_mode` changes nothing.

    >>> float(RidgeCV(alphas=[0.1, 10]).fit([[0], [1], [2], [3]], [1, 3, 5, 7]).alpha_)
    0.1
    """

    def __init__(
        self,
        alphas: Any = None,
        *,
        fit_intercept: bool = True,
        scoring: Any = None,
        cv: Any = None,
        gcv_mode: str | None = None,
        store_cv_results: bool = False,
        alpha_per_target: bool = False,
    ) -> None:
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.scoring = scoring
        self.cv = cv
        self.gcv_mode = gcv_mode
        self.store_cv_results = store_cv_results
        self.alpha_per_target = alpha_per_target

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        rows = checked_rows(self, X, fitting=True)
        y, weights = checked_amounts(y, rows.shape[0], sample_weight, several=True)
        self._choose(rows, y, y, weights)
        super()._fit(X, y, weights)


class RidgeClassifierCV(_RidgeSearch, RidgeClassifier):
    """`RidgeClassifier` that chooses `alpha` as `RidgeCV` does.

    By default leave-one-out compares the squared errors of the ±1 targets, and folds compare accuracy.
    """

    def __init__(
        self,
        alphas: Any = None,
        *,
        fit_intercept: bool = True,
        scoring: Any = None,
        cv: Any = None,
        class_weight: Any = None,
        store_cv_results: bool = False,
    ) -> None:
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.scoring = scoring
        self.cv = cv
        self.class_weight = class_weight
        self.store_cv_results = store_cv_results

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        rows = checked_rows(self, X, fitting=True)
        y, targets, weights = self._signs(y, rows.shape[0], sample_weight)
        self._choose(rows, y, targets, weights)
        self._fit_targets(as_matrix(rows), targets, weights)

    def _relay(self) -> Any:
        relay = RidgeClassifier()
        relay.classes_, relay._indicator_type = self.classes_, self._indicator_type
        return relay
