"""Checking what users pass to an estimator. Plain arrays skip scikit-learn's slower general checks."""

import math
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from separatrix.core.errors import InputError
from separatrix.core.lazy_input import refuse_dask
from separatrix.core.limits import MAX_CLASSES, MAX_MAGNITUDE, MAX_WEIGHTS
from separatrix.core.types import Data, Floats, Ints, Labels
from separatrix.estimators.words import refuse_words
from separatrix.matrix.intake import well_formed

_NO_WEIGHT = "Every weight is zero, so there is nothing to fit. Give some rows a positive weight."


class Targets(NamedTuple):
    """The labels that have weight, in order; each row's place among them; and each row's weight."""

    labels: Labels
    classes: Ints
    weights: Floats


def checked_rows(estimator: Any, X: Data, *, fitting: bool) -> Data:
    """Return X as an array or a sparse matrix, and note or check its width and column names."""
    is_plain = (type(X) is np.ndarray or sparse.issparse(X)) and X.ndim == 2 and X.dtype.kind in "fiub"
    if is_plain and min(X.shape) > 0 and not hasattr(estimator, "feature_names_in_"):
        if fitting:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == getattr(estimator, "n_features_in_", None):
            return X
    refuse_dask(X, f"this use of {type(estimator).__name__}")
    if sparse.issparse(X) and X.ndim == 2:
        X = well_formed(X)
    if np.ma.is_masked(X):
        raise InputError("X has masked cells. Fill them, or drop their rows.")
    try:
        rows = validate_data(estimator, X, reset=fitting, accept_sparse=True, ensure_all_finite=False)
        return rows.astype(np.float64) if rows.dtype.kind == "O" else rows  # A Polars frame with text.
    except (ValueError, TypeError):
        refuse_words(X)
        raise


def checked_targets(y: Any, n_rows: int, sample_weight: Any, class_weight: Any) -> Targets:
    """Number the classes and combine the weights. Rows with no weight count as absent, and so may a class."""
    labels, classes = numbered_labels(label_vector(y, n_rows))
    weights = row_weights(sample_weight, n_rows)
    if sample_weight is not None or class_weight is not None:
        totals = np.asarray(np.bincount(classes, weights, len(labels)), np.float64)
        factors = class_factors(class_weight, labels, totals)
        weights = weights * factors[classes]
        present = totals * factors > 0
        if not present.any():
            raise InputError(_NO_WEIGHT)
        labels, classes = labels[present], (present * (np.cumsum(present) - 1)).astype(classes.dtype)[classes]
    if len(labels) < 2:
        raise InputError(
            f"y has only one class with any weight, {labels.tolist()[0]!r}. A classifier needs two."
        )
    return Targets(labels, classes, weights)


def checked_batch(
    y: Any, n_rows: int, sample_weight: Any, class_weight: Any, listed: Any, known: Labels | None
) -> Targets:
    """`checked_targets` for `partial_fit`, whose classes are `listed` at first and `known` from then on."""
    if listed is not None:
        labels = numbered_labels(column_or_1d(listed))[0]
    elif known is not None:
        labels = known
    else:
        raise InputError("classes must be passed on the first call to partial_fit.")
    if known is not None and not np.array_equal(labels, known):
        raise InputError(f"classes={labels.tolist()} is not the same as on the last call, {known.tolist()}.")
    if len(labels) < 2:
        raise InputError(f"classes lists only one class, {labels.tolist()[0]!r}. A classifier needs two.")
    if class_weight == "balanced":
        raise InputError('class_weight="balanced" needs all rows at once. Give partial_fit a dict.')
    seen, classes = numbered_labels(label_vector(y, n_rows))
    for stray in seen[~np.isin(seen, labels)].tolist()[:1]:
        raise InputError(f"y holds {stray!r}, which is not among the classes {labels.tolist()}.")
    classes = np.searchsorted(labels, seen).astype(classes.dtype)[classes]
    factors = class_factors(class_weight, labels, np.ones(len(labels)))
    weights = row_weights(sample_weight, n_rows) * factors[classes]
    if known is None and not weights.any():
        raise InputError(_NO_WEIGHT)
    return Targets(labels, classes, weights)


def check_model_size(n_columns: int, n_planes: int, planes: str = "classes") -> None:
    if n_columns * n_planes > MAX_WEIGHTS:
        raise InputError(
            f"{n_columns:,} columns and {n_planes:,} {planes} pass the limit of {MAX_WEIGHTS:,} weights."
        )


def checked_amounts(y: Any, n_rows: int, sample_weight: Any, *, several: bool) -> tuple[Floats, Floats]:
    """Return a regression's targets, as a matrix too if there may be `several`, and the weights."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.")
    if not (type(y) is np.ndarray and y.dtype == np.float64 and y.ndim == 1):
        y = check_array(y, dtype=np.float64, ensure_2d=False, ensure_all_finite=False, input_name="y")
        y = y if several else column_or_1d(y, warn=True)
    _check_length(y, n_rows)
    for place in np.argwhere(~(np.abs(y) <= MAX_MAGNITUDE))[:1].tolist():
        value = y[tuple(place)]
        raise InputError(
            f"y{place} is {'NaN' if np.isnan(value) else value}. A target must be a number "
            f"below {MAX_MAGNITUDE:g} in size: fix it, or drop its row."
        )
    weights = row_weights(sample_weight, n_rows)
    if not weights.any():
        raise InputError(_NO_WEIGHT)
    return y, weights.copy()


def label_vector(y: Any, n_rows: int) -> Labels:
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.")
    if not (type(y) is np.ndarray and y.ndim == 1):
        y = column_or_1d(y, warn=True)
    _check_length(y, n_rows)
    return np.asarray(y)


def _check_length(y: Labels, n_rows: int) -> None:
    if len(y) != n_rows:
        raise InputError(f"X has {n_rows} rows and y has {len(y)}: inconsistent numbers of samples.")


def checked_number(
    name: str, value: Any, *, zero: bool = False, infinite: bool = False, whole: bool = False
) -> Any:
    """Return a parameter that must be a positive number, or whatever else the flags allow."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and (value > 0 or (zero and value == 0)) and (infinite or value < math.inf)):
        kind = f"{'non-negative' if zero else 'positive'} {'whole ' * whole}number"
        raise InputError(f"{name} must be a {kind}, not {value!r}.")
    return int(value) if whole else float(value)


def checked_choice(name: str, value: Any, choices: tuple[Any, ...]) -> Any:
    if value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return value


def numbered_labels(y: Labels) -> tuple[Labels, Ints]:
    if y.dtype.kind == "f":
        for row in np.flatnonzero(~np.isfinite(y))[:1]:
            raise InputError(
                f"y[{row}] is {'NaN' if np.isnan(y[row]) else y[row]}. Give the row a label, or drop it."
            )
    if y.dtype.kind in "fiub":
        # Two passes tell two classes apart, where a sort would cost as much as a small fit.
        low, high = y.min(), y.max()
        is_high = y == high
        if low != high and np.count_nonzero(is_high) + np.count_nonzero(y == low) == len(y):
            return _whole(np.array([low, high])), is_high.view(np.int8).astype(np.int16)
    elif y.dtype.kind == "O" and not all(isinstance(label, str) for label in set(y)):
        row = next(row for row, label in enumerate(y) if not isinstance(label, str))
        raise InputError(
            f"Unknown label type: y holds objects, and y[{row}] is {y[row]!r}, which is not text. "
            "Give the row a label, or convert y to numbers or text."
        )
    elif y.dtype.kind not in "OUT":
        check_classification_targets(y)
    labels = _whole(np.unique(y))
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"y has {len(labels):,} classes, and the limit is {MAX_CLASSES:,}. Is it an id or an amount?"
        )
    return labels, np.searchsorted(labels, y).astype(np.int16)


def _whole(labels: Labels) -> Labels:
    if labels.dtype.kind == "f" and (fractions := labels[labels != np.round(labels)]).size:
        raise InputError(
            f"Unknown label type: continuous. y holds {fractions[0]:g}, and a classifier's labels are "
            "whole numbers or text. If these are classes, pass y.astype(str)."
        )
    return labels


def row_weights(sample_weight: Any, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights: Floats = check_array(sample_weight, dtype=np.float64, ensure_2d=False, ensure_all_finite=False)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    for row in np.flatnonzero(~((weights >= 0) & (weights < math.inf)))[:1]:
        raise InputError(
            f"sample_weight[{row}] is {weights[row]:g}. A weight is a repeat count: finite, and not negative."
        )
    return weights


def class_factors(class_weight: Any, labels: Labels, totals: Floats) -> Floats:
    if class_weight is None:
        return np.ones(len(labels))
    if class_weight == "balanced":
        return np.asarray(totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, np.inf))
    if not isinstance(class_weight, dict):
        raise InputError(f'class_weight must be None, "balanced" or a dict, not {class_weight!r}.')
    names = labels.tolist()
    # A fold may lack a class, so a stray key is a mistake only if some class is left without one.
    if (strays := [key for key in class_weight if key not in names]) and not set(names) <= set(class_weight):
        raise InputError(f"class_weight names {strays[0]!r}, but the classes are {names}.")
    return np.array(
        [checked_number(f"class_weight[{name!r}]", class_weight.get(name, 1), zero=True) for name in names]
    )
