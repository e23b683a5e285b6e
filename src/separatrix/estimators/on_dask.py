"""Fitting, predicting and scoring on Dask arrays and data frames, whose rows never come to this process."""

from contextlib import ExitStack
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import accuracy_score
from sklearn.utils import get_tags
from sklearn.utils.validation import validate_data

from separatrix.cluster.blocks import Blocks, Rows, aligned
from separatrix.core.errors import InputError
from separatrix.core.types import Data, Floats, Labels
from separatrix.estimators.inputs import (
    checked_amounts,
    checked_rows,
    label_vector,
    numbered_labels,
    row_weights,
)
from separatrix.estimators.sharded import Part, check_shardable, fit_on_shards
from separatrix.matrix.intake import as_matrix
from separatrix.matrix.sparse import SparseMatrix

_NO_WEIGHT = "Every weight is zero, so there is nothing to score. Give some rows a positive weight."


def fit(estimator: Any, X: Data, y: Any, sample_weight: Any) -> None:
    check_shardable(estimator)
    _refuse_other_columns(X)
    with ExitStack() as stack:
        with aligned(X, y, sample_weight) as (rows, width):
            labels = rows.total(_labels, _union) if is_classifier(estimator) else None
            several = get_tags(estimator).target_tags.multi_output
            parts = stack.enter_context(rows.mapped(partial(_part, labels, several)).kept())
        fit_on_shards(estimator, parts, labels)
    validate_data(estimator, _row_like(X, width), skip_check_array=True)


def by_blocks(estimator: Any, method: str, X: Data, *args: Any, **kwargs: Any) -> Any:
    """Return a lazy array of the method's results. A row of zeros shows their shape, or a wrong column."""
    blocks = Blocks.of("X", X)
    _refuse_other_columns(X)
    # A copy, so that a later fit does not change results that are yet to be computed.
    answer = getattr(deepcopy(estimator), method)

    def change(block: Data) -> Any:
        return answer(block, *args, **kwargs)

    return blocks.mapped(change, change(_row_like(X, getattr(estimator, "n_features_in_", 1)))[:0])


def accuracy(estimator: Any, X: Data, y: Any, sample_weight: Any) -> float:
    def tally(rows: Rows) -> Floats:
        weights = row_weights(rows.sample_weight, rows.X.shape[0])
        if np.ndim(rows.y) < 2:
            _labels(rows)
        if not weights.any():
            return np.zeros(2)
        right = accuracy_score(rows.y, estimator.predict(rows.X), normalize=False, sample_weight=weights)
        return np.array([right, weights.sum()])

    right, weight = _total(estimator, X, y, sample_weight, tally, np.add)
    if not weight:
        raise InputError(_NO_WEIGHT)
    return float(right / weight)


class _Spread(NamedTuple):
    """Of each target: the mean, and the summed squares of the distances from it and from the predictions."""

    weight: float
    mean: Any = 0.0
    around_mean: Any = 0.0
    missed: Any = 0.0

    def merged(self, other: "_Spread") -> "_Spread":
        if not (self.weight and other.weight):
            return self if self.weight else other
        weight, shift = self.weight + other.weight, other.mean - self.mean
        share = other.weight / weight
        around_mean = self.around_mean + other.around_mean + self.weight * share * shift**2
        return _Spread(weight, self.mean + share * shift, around_mean, self.missed + other.missed)


def r_squared(estimator: Any, X: Data, y: Any, sample_weight: Any) -> float:
    def spread(rows: Rows) -> _Spread:
        n_rows = rows.X.shape[0]
        truth = checked_amounts(rows.y, n_rows, None, several=True)[0].reshape(n_rows, -1)
        answers = estimator.predict(rows.X).reshape(n_rows, -1)
        if answers.shape != truth.shape:
            raise InputError(f"y has {truth.shape[1]} targets, and the model predicts {answers.shape[1]}.")
        weights = row_weights(rows.sample_weight, n_rows)
        if not weights.any():
            return _Spread(0.0)
        mean = truth[0] + np.average(truth - truth[0], axis=0, weights=weights)  # Exact for a constant.
        return _Spread(weights.sum(), mean, weights @ (truth - mean) ** 2, weights @ (truth - answers) ** 2)

    weight, _, around_mean, missed = _total(estimator, X, y, sample_weight, spread, _Spread.merged)
    if not weight:
        raise InputError(_NO_WEIGHT)
    # As in scikit-learn, a constant target scores 1 if it is met and 0 if not.
    unexplained = np.divide(missed, around_mean, out=1.0 * (missed > 0), where=around_mean > 0)
    return float(1 - unexplained.mean())


def _total(estimator: Any, X: Data, y: Any, sample_weight: Any, task: Any, merge: Any) -> Any:
    estimator.predict(X)  # It is lazy, but refuses an unfitted model or the wrong columns at once.
    with aligned(X, y, sample_weight) as (rows, _):
        return rows.total(task, merge)


def _labels(rows: Rows) -> Labels:
    return numbered_labels(label_vector(rows.y, rows.X.shape[0]))[0]


def _union(first: Labels, second: Labels) -> Labels:
    return numbered_labels(np.concatenate([first, second]))[0]


def _part(labels: Labels | None, several: bool, rows: Rows) -> Part:
    """Check and convert a block once, so that no later round has to."""
    matrix = as_matrix(checked_rows(BaseEstimator(), rows.X, fitting=True))
    X, n_rows = matrix.csr if isinstance(matrix, SparseMatrix) else matrix.rows.values, matrix.n_rows
    if labels is None:
        y: Any = checked_amounts(rows.y, n_rows, None, several=several)[0]
    else:
        seen, classes = numbered_labels(label_vector(rows.y, n_rows))
        y = np.searchsorted(labels, seen).astype(classes.dtype)[classes]
    return Part(X, y, row_weights(rows.sample_weight, n_rows))


def _refuse_other_columns(X: Data) -> None:
    for name, dtype in X.dtypes.items() if hasattr(type(X), "columns") and X.ndim == 2 else ():
        if dtype.kind not in "fiub":
            raise InputError(f"X's column {name!r} holds {dtype}, not numbers. Encode it, or leave it out.")


def _row_like(X: Data, width_if_unknown: int) -> Data:
    """Return a row of zeros with X's width and column names."""
    if hasattr(type(X), "columns"):
        return type(X._meta)(0.0, index=[0], columns=X.columns)
    return np.zeros((1, width_if_unknown if np.isnan(X.shape[1]) else X.shape[1]))
