"""What every estimator shares: a fit that is whole or absent, and one rule of prediction."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial, wraps
from inspect import isfunction
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from separatrix.core import progress
from separatrix.core.hyperplane import Hyperplane
from separatrix.core.lazy_input import is_dask
from separatrix.core.linear import LinearModel, decide
from separatrix.core.types import Data, Floats, Labels
from separatrix.estimators.inputs import checked_rows
from separatrix.matrix.intake import well_formed

_BY_ROW = ("predict", "predict_proba", "predict_log_proba", "predict_joint_log_proba", "decision_function")


def _on_dask() -> Any:
    from separatrix.estimators import on_dask

    return on_dask


def _lazy_on_dask(method: Callable[[Any, Data], Any]) -> Callable[[Any, Data], Any]:
    @wraps(method)
    def either(self: Any, X: Data, *args: Any, **kwargs: Any) -> Any:
        if is_dask(X):
            return _on_dask().by_blocks(self, method.__name__, X, *args, **kwargs)
        return method(self, X, *args, **kwargs)

    return either


class LinearEstimator(BaseEstimator):  # type: ignore[misc]
    """A subclass writes `_fit`, which sets `coef_` and `intercept_`."""

    coef_: Data
    intercept_: Any

    def __init_subclass__(cls, **options: Any) -> None:
        """Let the methods that subclasses write for arrays take Dask collections too."""
        super().__init_subclass__(**options)
        for name in vars(cls).keys() & _BY_ROW:
            if isfunction(method := vars(cls)[name]):
                setattr(cls, name, _lazy_on_dask(method))
            elif hasattr(method, "fn"):  # scikit-learn's `available_if`.
                method.fn = _lazy_on_dask(method.fn)

    def fit(self, X: Data, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows of X. A weight counts as that many repeats of its row."""
        with self._fitting():
            self._fit_for(X)(X, y, sample_weight)
        return self

    def sparsify(self) -> Self:
        """Store `coef_` as a sparse matrix."""
        self.coef_ = sparse.csr_matrix(self._linear_model().weights)
        return self

    def densify(self) -> Self:
        """Store `coef_` as an array again."""
        check_is_fitted(self)
        if sparse.issparse(self.coef_):
            self.coef_ = self.coef_.toarray()
        return self

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        raise NotImplementedError

    def _fit_for(self, X: Data) -> Callable[[Data, Any, Any], None]:
        return partial(_on_dask().fit, self) if is_dask(X) else self._fit

    @contextmanager
    def _fitting(self) -> Iterator[None]:
        """Show progress if asked to, and leave the last model whole after an error or Ctrl-C."""
        before, verbose = dict(vars(self)), getattr(self, "verbose", 0)
        try:
            with progress.listening(lambda line: print(line, file=sys.stderr)) if verbose else nullcontext():
                yield
        except BaseException:
            self.__dict__ = before
            raise

    def _seed(self) -> int:
        """Even a `random_state` of None gives a repeatable fit."""
        state = getattr(self, "random_state", None)
        return 0 if state is None else int(check_random_state(state).randint(2**31))

    def _linear_model(self) -> LinearModel:
        if not hasattr(self, "coef_"):
            check_is_fitted(self, "coef_")
        weights = self.coef_.toarray() if sparse.issparse(self.coef_) else np.atleast_2d(self.coef_)
        return LinearModel(weights, np.full(len(weights), self.intercept_, np.float64))

    def _scores(self, X: Data) -> Floats:
        if self._is_one_plain_row(X):  # Served alone, a row costs less to score than to check.
            scores: Floats = self.coef_.dot(X[0]) + self.intercept_
            if math.isfinite(scores.sum() if scores.size > 1 else scores.item()):
                return scores.reshape(1, -1) if scores.size > 1 else scores.reshape(1)
        return self._linear_model().checked_scores(self._features(X))

    def _is_one_plain_row(self, X: Data) -> bool:
        fitted = self.__dict__
        return (
            type(X) is np.ndarray
            and X.shape == (1, fitted.get("n_features_in_"))
            and X.dtype.kind in "fiub"
            and type(fitted.get("coef_")) is np.ndarray
            and "feature_names_in_" not in fitted
            and type(self)._features is LinearEstimator._features
        )

    def _features(self, X: Data) -> Data:
        """Return the rows that the weights apply to."""
        X = checked_rows(self, X, fitting=False)
        return well_formed(X) if sparse.issparse(X) else X

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LinearClassifier(ClassifierMixin, LinearEstimator):  # type: ignore[misc]
    classes_: Labels

    def decision_function(self, X: Data) -> Floats:
        """Return w·x + b for each row: one score with two classes, else a score per class."""
        return self._scores(X)

    def predict(self, X: Data) -> Labels:
        """Return each row's label. With two classes, a score of exactly zero gives the first."""
        scores = self._scores(X)
        return self.classes_.take(decide(scores))

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        """Return the share of right answers."""
        measure = _on_dask().accuracy if is_dask(X) else ClassifierMixin.score
        return float(measure(self, X, y, sample_weight))

    @property
    def hyperplane_(self) -> Hyperplane:
        """The boundary between two classes. Its positive side is `classes_[1]`."""
        model = self._linear_model()
        if len(model.bias) > 1:
            raise AttributeError(
                f"hyperplane_ needs two classes, not {len(model.bias)}. See coef_ and intercept_."
            )
        return Hyperplane(model.weights[0], model.bias[0])


class LinearRegressor(RegressorMixin, LinearEstimator):  # type: ignore[misc]
    """`coef_` is a vector for one target, and has a row per target where y was a matrix."""

    def predict(self, X: Data) -> Floats:
        """Return w·x + b for each row."""
        scores = self._scores(X)
        is_one_column = scores.ndim == 1 and not sparse.issparse(self.coef_) and np.ndim(self.coef_) == 2
        return scores[:, None] if is_one_column else scores

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        """Return R², averaged over the targets."""
        measure = _on_dask().r_squared if is_dask(X) else RegressorMixin.score
        return float(measure(self, X, y, sample_weight))
