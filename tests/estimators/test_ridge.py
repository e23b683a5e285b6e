import inspect
import pickle

import cvxpy as cp
import numpy as np
import pytest
from exact import exact_ridge, plane_of
from numpy.testing import assert_allclose, assert_array_equal
from problems import awkward, gaussian, text_like
from scipy import sparse
from sklearn import linear_model
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix.matrix import base
from separatrix.solvers.least_squares import normal_equations

PAIRS = [(sx.Ridge, linear_model.Ridge), (sx.RidgeClassifier, linear_model.RidgeClassifier)]


def objective(plane, X, y, alpha, weights=1):
    return np.sum(weights * (X @ plane[:-1] + plane[-1] - y) ** 2) + alpha * plane[:-1] @ plane[:-1]


@parametrize_with_checks([sx.Ridge(), sx.Ridge(positive=True), sx.RidgeClassifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_every_parameter_is_accepted(ours, theirs):
    assert set(inspect.signature(theirs).parameters) <= set(inspect.signature(ours).parameters)


@pytest.mark.parametrize("shape", [(40, 4), (8, 20)])
@pytest.mark.parametrize(("n_targets", "alpha"), [((), 0.3), ((1,), 2), ((4,), [5, 0.1, 5, 1e3])])
def test_the_same_regression_as_scikit_learn(shape, n_targets, alpha):
    rng = np.random.default_rng(0)
    X, y, weights = (
        rng.normal(size=shape),
        rng.normal(size=(shape[0], *n_targets)),
        rng.uniform(1, 9, shape[0]),
    )
    ours, theirs = (each(np.array(alpha) if n_targets else alpha).fit(X, y, weights) for each in PAIRS[0])
    for name in ("coef_", "intercept_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-12, strict=True)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-12, strict=True)


@pytest.mark.parametrize("labels", ["two", "four", "several a row"])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_same_classifier_as_scikit_learn(labels, class_weight):
    X, classes = gaussian(1, n_classes=2 if labels == "two" else 4)
    y = 1 * (classes[:, None] >= [1, 2, 3]) if labels == "several a row" else np.array(list("wxyz"))[classes]
    ours, theirs = (each(3.0, class_weight=class_weight).fit(X, y) for each in PAIRS[1])
    for name in ("coef_", "intercept_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-12, strict=True)
    assert_array_equal(ours.classes_, theirs.classes_)
    assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("seed", range(60))
def test_awkward_data_against_exact_arithmetic(seed):
    X, y, weights, options = awkward(seed, max_rows=30)
    X, alpha, fit_intercept = X[:, :10], 1 / options["C"], options.get("fit_intercept", True)
    dense = X.toarray() if sparse.issparse(X) else X
    model = sx.Ridge(alpha, fit_intercept=fit_intercept).fit(X, y, weights)
    best = exact_ridge(dense, y, alpha, weights, fit_intercept)
    assert objective(plane_of(model), dense, y, alpha, weights) <= objective(
        best, dense, y, alpha, weights
    ) * (1 + 1e-8)
    assert_allclose(model.coef_, best[:-1], atol=1e-7 * np.abs(best[:-1]).max())


def test_float32_columns_far_from_zero():
    rng = np.random.default_rng(2)
    X = (1e4 + rng.normal(size=(2000, 3))).astype(np.float32)
    y = (X - 1e4) @ [1, -2, 3] + rng.normal(size=2000)
    assert_allclose(plane_of(sx.Ridge().fit(X, y)), exact_ridge(X, y, 1), rtol=1e-10)


@pytest.mark.parametrize("shape", [(3000, 40), (30, 200)])
def test_one_model_for_any_container(shape):
    X, y = text_like(3, *shape)
    X = np.column_stack([X.toarray(), 1.7e9 + np.random.default_rng(3).integers(10**7, size=len(y))])
    wide_indices = sparse.csr_array(X)
    wide_indices.indices, wide_indices.indptr = (
        each.astype(np.int64) for each in (wide_indices.indices, wide_indices.indptr)
    )
    expected = linear_model.Ridge(solver="svd").fit(X, y).coef_
    for each in (X, np.asfortranarray(X), sparse.csr_array(X), sparse.csc_matrix(X), wide_indices):
        assert_allclose(sx.Ridge().fit(each, y).coef_, expected, atol=1e-7)


@pytest.mark.parametrize(("apart", "precisions"), [(1, [np.float32]), (1e-4, [np.float32, np.float64])])
def test_a_float32_gram_matrix_costs_no_digits(monkeypatch, apart, precisions):
    rng, used, gather = np.random.default_rng(4), [], normal_equations.gather
    monkeypatch.setattr(normal_equations, "gather", lambda *both: used.append(both[1]) or gather(*both))
    X = rng.normal(size=(14_000, 800)) + 5
    X[:, 1] = X[:, 0] + apart * X[:, 1]
    truth, alpha = rng.normal(size=800), 1e-3
    # Residuals that balance the penalty make `truth` the optimum.
    centred = X - X.mean(axis=0)
    y = X @ truth + centred @ np.linalg.solve(centred.T @ centred, alpha * truth)
    assert_allclose(sx.Ridge(alpha).fit(X, y).coef_, truth, atol=1e-12 / apart**1.5)
    assert used == precisions


@pytest.mark.parametrize("room", [0, 90e6])
@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("fit_intercept", [False, True])
@pytest.mark.parametrize("shape", [(300, 60), (60, 400)])
def test_direct_and_iterative_methods_reach_cvxpys_optimum(monkeypatch, room, positive, fit_intercept, shape):
    monkeypatch.setattr(base, "_FIXED_SPARE_BYTES", room)
    X, y = text_like(5, *shape)
    weights = np.random.default_rng(5).integers(4, size=len(y))
    w, b = cp.Variable(X.shape[1], nonneg=positive), cp.Variable()
    loss = weights @ cp.square(X @ w + b * fit_intercept - y)
    best = cp.Problem(cp.Minimize(loss + 0.1 * cp.sum_squares(w))).solve(cp.CLARABEL)
    model = sx.Ridge(0.1, positive=positive, fit_intercept=fit_intercept).fit(X, y, weights)
    assert (model.solver_ in ("cg", "lbfgs")) == (room == 0)
    assert objective(plane_of(model), X, y, 0.1, weights) == pytest.approx(best, rel=1e-6)
    assert (model.coef_.min() >= 0) == positive


@pytest.mark.parametrize("spread", [1, 1e7])
@pytest.mark.parametrize("shape", [(300, 60), (60, 400)])
def test_an_iterative_fits_gap_bounds_its_excess_beside_a_timestamp(monkeypatch, spread, shape):
    X, y = text_like(8, *shape)
    X = sparse.hstack([X, spread * (170 + np.random.default_rng(8).random((len(y), 1)))]).tocsr()
    best = objective(plane_of(sx.Ridge().fit(X, y)), X, y, 1)
    monkeypatch.setattr(base, "_FIXED_SPARE_BYTES", 0)
    model = sx.Ridge().fit(X, y)
    assert model.solver_ == "cg"
    assert objective(plane_of(model), X, y, 1) / best - 1 - 1e-12 <= model.gap_ <= 1e-6


def test_a_class_with_no_weight_is_absent():
    X, y = gaussian(6, n_classes=3)
    weighted, without = sx.RidgeClassifier().fit(X, y, y != 1), sx.RidgeClassifier().fit(X[y != 1], y[y != 1])
    assert weighted.classes_.tolist() == [0, 2]
    assert_allclose(weighted.hyperplane_.score(X), without.decision_function(X), atol=1e-12)


def test_inside_scikit_learns_tools():
    X, y = gaussian(7)
    grid = {"ridge__alpha": [1e-2, 1e4]}
    search = GridSearchCV(make_pipeline(StandardScaler(), sx.Ridge()), grid, n_jobs=2).fit(X, y)
    assert search.best_params_ == {"ridge__alpha": 1e-2}
    assert_array_equal(
        pickle.loads(pickle.dumps(search)).predict(X), clone(search.best_estimator_).fit(X, y).predict(X)
    )
    assert CalibratedClassifierCV(sx.RidgeClassifier()).fit(X, y).score(X, y) > 0.75


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (sx.Ridge(-1), [1, 2, 3], "alpha must be a non-negative number"),
        (sx.Ridge([1, 2]), np.eye(3), "alpha has 2 values for 3 targets"),
        (sx.RidgeClassifier(), 2 * np.eye(3), "zeros and ones"),
        (sx.RidgeClassifier(), [1, 1, 1], "only one class"),
    ],
)
def test_bad_input_is_named(model, y, message):
    with pytest.raises(sx.InputError, match=message):
        model.fit(np.eye(3), y)
