import warnings

import numpy as np
import pandas as pd
import pytest
from oracles import LOSSES, estimator
from problems import gaussian, text_like
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

import separatrix as sx

X, y = gaussian(0, 20, 3)


def changed(array, place, value):
    array = np.array(array, type(value) if isinstance(value, float) else object)
    array[place] = value
    return array


@pytest.mark.parametrize(
    "container", [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array, pd.DataFrame]
)
@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (-np.inf, "-inf")])
def test_a_bad_cell_is_named(container, value, name):
    spoiled, model = container(changed(X, (7, 2), value)), sx.LinearSVC().fit(X, y)
    for use in (model.predict, lambda rows: model.fit(rows, y)):
        with pytest.raises(sx.InputError, match=rf"X\[7, 2\] is {name}"):
            use(spoiled)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, y, changed(np.ones(20), 4, -1.0)), r"sample_weight\[4\] is -1"),
        ((X, y, changed(np.ones(20), 4, np.nan)), r"sample_weight\[4\] is nan"),
        ((X, y, np.zeros(20)), "Every weight is zero"),
        ((X, y, np.ones(19)), "X has 20 rows"),
        ((X, y, y), "only one class"),
        ((X, np.ones(20)), "only one class"),
        ((X, y[1:]), "20 rows and y has 19"),
        ((X[:0], y[:0]), "0 sample"),
        ((X, changed(y, 3, np.nan)), r"y\[3\] is NaN"),
        ((X, changed(y.astype(str), 3, None)), r"y\[3\] is None"),
        ((X, 0.2 + y / 2), "y holds 0.2"),
        ((X * 1e200, y), "the limit is 1e[+]100"),
        ((np.zeros((10_001, 1)), np.arange(10_001)), "10,001 classes"),
        ((sparse.csr_array((20, 10**12)), y), "1,000,000,000,000 columns"),
        ((sparse.csr_array((20, 10**8)), np.arange(20)), "limit of 1,000,000,000 weights"),
    ],
)
def test_unusable_data(arguments, message):
    with pytest.raises(ValueError, match=message):
        sx.LogisticRegression().fit(*arguments)


@pytest.mark.parametrize(
    "options",
    [
        {"C": 0},
        {"C": np.nan},
        {"C": "1"},
        {"tol": -1},
        {"max_iter": 2.5},
        {"penalty": "l3"},
        {"fit_intercept": "no"},
        {"intercept_scaling": 0},
        {"class_weight": "even"},
        {"class_weight": {0: -1}},
        {"class_weight": {"0": 2}},
    ],
    ids=str,
)
@pytest.mark.parametrize("kind", [sx.LogisticRegression, sx.LinearSVC])
def test_a_bad_option_is_named(kind, options):
    with pytest.raises(sx.InputError, match=next(iter(options))):
        kind(**options).fit(X, y)


def test_a_wrong_width_is_refused():
    with pytest.raises(ValueError, match="X has 2 features, but LinearSVC is expecting 3"):
        sx.LinearSVC().fit(X, y).predict(X[:, :2])


@pytest.mark.parametrize("container", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize(
    ("part", "value"), [("indices", 10**6), ("indices", -1), ("indptr", 10**6), ("indptr", -5)]
)
def test_a_malformed_sparse_matrix_is_refused(container, part, value):
    broken, model = container(X), sx.LinearSVC().fit(X, y)
    getattr(broken, part)[2] = value
    for use in (model.predict, lambda rows: model.fit(rows, y)):
        with pytest.raises(sx.InputError, match="malformed"):
            use(broken)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("problem", [gaussian, text_like])
@pytest.mark.parametrize(("scale", "C"), [(1e-200, 1), (1e90, 1), (1, 1e-200), (1, 1e200), (0, 1)])
def test_extreme_values_end_in_a_finite_model_that_knows_if_it_fell_short(loss, problem, scale, C):
    rows, labels = problem(1, 60)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = estimator(loss, C=C).fit(rows * scale, labels)
    assert np.isfinite(model.coef_).all()
    assert [warning.category for warning in caught] == [ConvergenceWarning] * (not model.converged_)


def test_a_column_too_small_to_square_is_refused_without_a_penalty():
    with pytest.raises(sx.InputError, match="Column 1 of X"):
        sx.LogisticRegression(penalty=None).fit(X * [1, 1e-200, 1], y)
