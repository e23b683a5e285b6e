import inspect
import pickle
import tracemalloc

import numpy as np
import pytest
from exact import exact_ridge, nist, plane_of
from numpy.testing import assert_allclose, assert_array_equal
from problems import text_like
from scipy import sparse
from scipy.optimize import nnls
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix.matrix import base

CONTAINERS = [np.array, sparse.csr_array]


def noisy(seed, n_rows=40, n_columns=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return rng, X, X @ rng.normal(size=n_columns) + rng.normal(size=n_rows) + 3


@pytest.fixture
def no_room(monkeypatch):
    """Make small data count as too large for any factor."""
    monkeypatch.setattr(base, "_FIXED_SPARE_BYTES", 0)


@parametrize_with_checks([sx.LinearRegression(), sx.LinearRegression(positive=True)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(40, 4), (6, 15)])
@pytest.mark.parametrize("n_targets", [(), (1,), (3,)])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_same_model_and_attributes_as_scikit_learn(shape, n_targets, fit_intercept):
    rng, X, _ = noisy(0, *shape)
    y, weights = rng.normal(size=(len(X), *n_targets)), rng.uniform(1, 5, len(X))
    classes = (sx.LinearRegression, linear_model.LinearRegression)
    ours, theirs = (each(fit_intercept=fit_intercept).fit(X, y, weights) for each in classes)
    assert set(inspect.signature(classes[1]).parameters) <= set(ours.get_params())
    for name in ("coef_", "rank_", "singular_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-11, strict=name != "rank_")
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-11)
    assert_allclose(pickle.loads(pickle.dumps(ours)).predict(X), theirs.predict(X), atol=1e-11, strict=True)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("name", "digits"),
    [(name, 9) for name in ("Norris", "Pontius", "NoInt1", "NoInt2", "Longley")]
    + [("Wampler1", 9), ("Wampler2", 9), ("Wampler3", 9), ("Wampler4", 7), ("Wampler5", 5), ("Filip", 7)],
)
def test_nists_certified_digits(data_folder, container, name, digits):
    X, y, has_intercept, certified, _ = nist(data_folder, name)
    plane = plane_of(sx.LinearRegression(fit_intercept=has_intercept).fit(container(X), y))
    assert_allclose(np.roll(plane, 1) if has_intercept else plane[:-1], certified, rtol=10.0**-digits)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("apart", "method"), [(1, "cholesky"), (1e-4, "cholesky"), (1e-6, "qr"), (1e-9, "qr")]
)
def test_errors_grow_with_the_condition_number_not_its_square(container, apart, method):
    rng, X, _ = noisy(1)
    X[:, 1] = X[:, 0] + apart * X[:, 1]
    y = X @ rng.uniform(1, 2, 4) + 1
    model = sx.LinearRegression().fit(container(X), y)
    assert (model.solver_, model.rank_) == (method, 4)
    assert_allclose(plane_of(model), exact_ridge(X, y), rtol=1e-14 / apart)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(("offset", "spread"), [(0, 1e7), (1.7e9, 1e3), (0, 1e90), (0, 1e-200)])
def test_a_flag_keeps_its_weight_beside_a_column_of_any_size(container, offset, spread):
    rng = np.random.default_rng(2)
    steps, flag = rng.integers(1024, size=3000) / 1024, rng.integers(2, size=3000)
    X = np.column_stack([offset + spread * steps, flag])
    model = sx.LinearRegression().fit(container(X), 5 * steps + 2 * flag)
    assert_allclose(model.coef_, [5 / spread, 2], rtol=1e-8)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("nearly_aliased", [False, True])
def test_the_least_norm_where_columns_are_aliased(container, fit_intercept, nearly_aliased):
    rng, X, y = noisy(3, n_columns=2)
    if nearly_aliased:
        X[:, 1] = X[:, 0] + 1e-6 * X[:, 1]
    amount, dummies = rng.integers(10**9, size=len(y)), np.eye(3)[rng.integers(3, size=len(y))]
    X = np.column_stack([X, amount, dummies, 2 * amount, np.zeros(len(y)), np.full(len(y), 0.5)])
    model = sx.LinearRegression(fit_intercept=fit_intercept).fit(container(X), y)
    assert (model.solver_, model.rank_) == ("qr" if nearly_aliased else "cholesky", 6 - fit_intercept)
    assert_allclose(plane_of(model), exact_ridge(X, y, fit_intercept=fit_intercept), rtol=1e-6)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(("flaw", "method"), [(None, "row-space"), ("timestamp", "qr"), ("repeat", "qr")])
def test_the_least_norm_for_wide_data(container, flaw, method):
    rng, X, y = noisy(4, 6, 10)
    if flaw == "timestamp":
        X[:, 3] = 1.7e9 + rng.integers(10**8, size=6)
    if flaw == "repeat":
        X[0] = X[1]
    model = sx.LinearRegression().fit(container(X), y)
    assert model.solver_ == method
    assert_allclose(plane_of(model), exact_ridge(X, y), rtol=1e-9)


def test_a_weight_is_a_repeat_count_even_where_the_probe_sees_only_light_rows():
    rng, X, y = noisy(5, 2100, 2)
    counts = np.ones(len(y), int)
    X[:, 0] += 1e6 * (np.arange(len(y)) % 5 == 0)
    weights = np.where(X[:, 0] > 1e5, 1e-14, counts)
    assert_allclose(
        plane_of(sx.LinearRegression().fit(X, y, weights)), exact_ridge(X, y, 0, weights), rtol=1e-10
    )
    counts = rng.integers(3, size=len(y))
    repeated = sx.LinearRegression().fit(X.repeat(counts, axis=0), y.repeat(counts))
    X[counts == 0] = 1e90
    assert_allclose(plane_of(sx.LinearRegression().fit(X, y, counts)), plane_of(repeated), rtol=1e-9)


@pytest.mark.parametrize("X", [[[3.0, 4.0]], [[0.1, 0.0]] * 5])
def test_columns_that_never_vary_get_no_weight(X):
    y = np.arange(len(X)) + 2.0
    for positive in (False, True):
        assert_allclose(plane_of(sx.LinearRegression(positive=positive).fit(X, y)), [0, 0, y.mean()])


@pytest.mark.parametrize("container", CONTAINERS)
def test_positive_weights(container):
    _, X, y = noisy(6, 60, 8)
    expected = nnls(X - X.mean(axis=0), y - y.mean())[0]
    units = 10.0 ** np.arange(-8, 8, 2)
    model = sx.LinearRegression(positive=True).fit(container(X * units), y)
    assert 0 < np.count_nonzero(expected) < 8
    assert_allclose(model.coef_ * units, expected, rtol=1e-10)


@pytest.mark.parametrize("apart", [1, 1e-7])
def test_a_large_fit_neither_copies_nor_changes_x(apart):
    rng, X, _ = noisy(7, 100_000, 30)
    X[:, 1] = X[:, 0] + apart * X[:, 1]
    X.flags.writeable, truth = False, rng.normal(size=30)
    y = X @ truth
    first = sx.LinearRegression().fit(X, y)
    tracemalloc.start()
    again = sx.LinearRegression().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    assert_array_equal(first.coef_, again.coef_)
    assert_allclose(first.coef_, truth, atol=1e-13 / apart)


@pytest.mark.usefixtures("no_room")
@pytest.mark.parametrize("shape", [(400, 60), (50, 300)])
def test_with_no_room_for_a_factor_it_iterates_to_the_least_norm(shape):
    X, y = text_like(8, *shape)
    X = sparse.hstack([X, X[:, :3]]).tocsr()
    model, dense = sx.LinearRegression().fit(X, y), X.toarray()
    assert (model.solver_, model.converged_) == ("lsqr", True)
    assert_allclose(model.coef_, np.linalg.lstsq(dense - dense.mean(axis=0), y - y.mean())[0], atol=1e-6)
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        sx.LinearRegression(max_iter=4).fit(X, y)


@pytest.mark.usefixtures("no_room")
@pytest.mark.parametrize("positive", [False, True])
def test_iteration_does_not_mind_a_timestamp(positive):
    X, y = text_like(9, 400, 60)
    steps = np.random.default_rng(9).random(400) + y / 4
    centred = np.column_stack([X.toarray(), steps])
    centred -= centred.mean(axis=0)
    best = (nnls if positive else np.linalg.lstsq)(centred, y - y.mean())[0]
    X = sparse.hstack([X, 1.7e9 + 1e8 * steps[:, None]])
    model = sx.LinearRegression(positive=positive).fit(X, y)
    assert model.solver_ == ("lbfgs" if positive else "lsqr")
    assert_allclose(model.predict(X), centred @ best + y.mean(), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, [1, np.nan, 3], r"y\[1\] is NaN"),
        ({}, [1, 2], "3 rows and y has 2"),
        ({"positive": "yes"}, [1, 2, 3], "positive must be True or False"),
        ({"tol": -1}, [1, 2, 3], "tol must be a non-negative number"),
    ],
)
def test_bad_input_is_named(options, y, message):
    with pytest.raises(sx.InputError, match=message):
        sx.LinearRegression(**options).fit(np.eye(3), y)
