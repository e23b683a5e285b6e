"""Penalties with an L1 part reach CVXPY's optimum, with exact zeros and a `gap_` that does not flatter."""

import warnings

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import objective
from problems import awkward, gaussian, labelled, text_like
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix.solvers.l1 import working_set

CLASSIFIERS = [("logistic", 1.0), ("logistic", 0.4), ("squared_hinge", 1.0)]


def classifier(loss, l1_ratio, **options):
    if loss == "logistic":
        return sx.LogisticRegression(l1_ratio=l1_ratio, **options)
    return sx.LinearSVC(penalty="l1", **options)


def value(loss, l1_ratio, coef, intercept, X, y, C, weights, intercept_scaling=None):
    coef = np.atleast_2d(coef)
    if loss == "squared":
        total = weights @ (X @ coef[0] + intercept - y) ** 2 / 2
    else:
        total = objective(loss, coef, intercept, X, y, np.inf, weights)
    held = np.append(coef, intercept / intercept_scaling if intercept_scaling else [])
    return C * total + l1_ratio * np.abs(held).sum() + (1 - l1_ratio) * held @ held / 2


def optimum(loss, l1_ratio, X, y, weights, C, fit_intercept=True, intercept_scaling=None, positive=False):
    dense = X.toarray() if sparse.issparse(X) else X
    n_planes = 1 if loss == "squared" or y.max() == 1 else y.max() + 1
    centre = dense.mean(axis=0) * (fit_intercept and not intercept_scaling)
    scale = np.sqrt(((dense - centre) ** 2).mean(axis=0)) + 1 / C / weights.sum()
    W, b = cp.Variable((dense.shape[1], n_planes), nonneg=positive), cp.Variable((1, n_planes))
    scores = sparse.csr_array((dense - centre) / scale) @ W + np.ones((len(y), 1)) @ b * fit_intercept
    is_own = y[:, None] == (np.arange(n_planes) if n_planes > 1 else 1)
    margins = cp.multiply(2.0 * is_own - 1, scores)
    if loss == "squared":
        rows = cp.square(scores[:, 0] - y) / 2
    elif loss == "logistic" and n_planes > 1:
        rows = cp.log_sum_exp(scores, axis=1) - cp.sum(cp.multiply(is_own, scores), axis=1)
    else:
        rows = cp.sum(cp.logistic(-margins) if loss == "logistic" else cp.square(cp.pos(1 - margins)), axis=1)
    held = cp.multiply(W, 1 / scale[:, None])
    held = cp.vstack([held, b / intercept_scaling]) if intercept_scaling else held
    penalty = l1_ratio * cp.sum(cp.abs(held)) + (1 - l1_ratio) * cp.sum_squares(held) / 2
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        problem = cp.Problem(cp.Minimize(weights @ rows + penalty / C))
        problem.solve(cp.CLARABEL, tol_gap_abs=1e-13, tol_gap_rel=1e-10, tol_feas=1e-10, accept_unknown=True)
    coef = W.value.T / scale
    intercept = b.value[0] * fit_intercept - coef @ centre
    return value(loss, l1_ratio, coef, intercept, dense, y, C, weights, intercept_scaling)


def regression(seed):
    X, classes, weights, options = awkward(seed)
    rng = np.random.default_rng(seed)
    y = (classes + rng.normal(size=len(classes)) * rng.choice([0, 0.5])) * 10 ** rng.uniform(-2, 3)
    settings = {"fit_intercept": options.get("fit_intercept", True), "positive": seed % 4 == 0}
    return X, y, weights, options["C"], settings


@pytest.mark.parametrize(
    ("loss", "fit_intercept", "expected"),
    [
        ("logistic", False, 102.667828),
        ("logistic", True, 99.545722),
        ("squared_hinge", False, 123.365632),
        ("squared_hinge", True, 117.833462),
    ],
)
def test_heart_scale(data_folder, loss, fit_intercept, expected):
    X, labels = sx.read_libsvm(data_folder / "libsvm" / "heart_scale")
    model, y = classifier(loss, 1, fit_intercept=fit_intercept).fit(X, labels), (labels > 0).astype(int)
    assert value(loss, 1, model.coef_, model.intercept_, X, y, 1, None) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("loss", "l1_ratio"), CLASSIFIERS)
@pytest.mark.parametrize("seed", range(30))
def test_awkward_classification(loss, l1_ratio, seed):
    X, y, weights, options = awkward(seed, max_rows=120)
    best = optimum(loss, l1_ratio, X, y, weights, **options)
    for effort in ({}, {"max_iter": 3}):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore" if effort else "error", ConvergenceWarning)
            model = classifier(loss, l1_ratio, **options, **effort).fit(X, y, weights)
        fitted = model.coef_, model.intercept_
        reached = value(loss, l1_ratio, *fitted, X, y, options["C"], weights, model.intercept_scaling)
        assert reached / best - 1 <= model.gap_ + 1e-8


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
@pytest.mark.parametrize("seed", range(30))
def test_awkward_regression(l1_ratio, seed):
    X, y, weights, C, settings = regression(seed)
    model = sx.ElasticNet(1 / C / weights.sum(), l1_ratio=l1_ratio, **settings).fit(X, y, weights)
    reached = value("squared", l1_ratio, model.coef_, model.intercept_, X, y, C, weights)
    assert reached / optimum("squared", l1_ratio, X, y, weights, C, **settings) - 1 <= model.gap_ + 1e-8
    assert not settings["positive"] or model.coef_.min() >= 0


@pytest.mark.parametrize(
    "problem", [lambda: gaussian(0, 9000, 40), lambda: text_like(0, 4000, 3000, words=30)]
)
def test_the_same_zeros_as_scikit_learn(problem):
    X, y = problem()
    if sparse.issparse(X):
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    alpha = np.abs(X.T @ (y - y.mean())).max() / len(y) / 30
    ours, theirs = sx.Lasso(alpha, tol=1e-10).fit(X, y), linear_model.Lasso(alpha, tol=1e-12).fit(X, y)
    assert 0 < np.count_nonzero(ours.coef_) < X.shape[1]
    assert np.array_equal(ours.coef_ != 0, theirs.coef_ != 0)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-4)


@pytest.mark.parametrize(("loss", "l1_ratio"), CLASSIFIERS)
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_timestamp_and_useless_columns(loss, l1_ratio, container, n_classes):
    X, y = gaussian(1, 300, 3, n_classes)
    noise = np.random.default_rng(2).normal(size=(300, 4))
    X = np.column_stack([X, 1e-3 * noise[:, :3], 1.7e9 + 1e7 * noise[:, 3]])
    model = classifier(loss, l1_ratio).fit(container(X), y)
    assert (model.coef_[:, 3:6] == 0).all()
    reached = value(loss, l1_ratio, model.coef_, model.intercept_, X, y, 1, None)
    assert reached <= optimum(loss, l1_ratio, X, y, np.ones(300), 1) * (1 + 1e-6)


@pytest.mark.parametrize(("loss", "l1_ratio"), CLASSIFIERS)
def test_dependent_columns_where_no_hessian_is_formed(loss, l1_ratio, monkeypatch):
    monkeypatch.setattr(working_set, "_GRAM_COORDINATES", 0)
    rng = np.random.default_rng(0)
    X = sparse.csr_array(np.hstack([np.eye(5)[rng.integers(5, size=2000)] for _ in range(8)]))
    y = labelled(rng, X)
    model = classifier(loss, l1_ratio, C=10, max_iter=30).fit(X, y)
    reached = value(loss, l1_ratio, model.coef_, model.intercept_, X, y, 10, None)
    assert reached <= optimum(loss, l1_ratio, X, y, np.ones(2000), 10) * (1 + 1e-6)


def test_penalty_and_l1_ratio_both_work():
    X, y = gaussian(3)

    def coef(**options):
        return sx.LogisticRegression(C=0.05, **options).fit(X, y).coef_.tolist()

    assert coef(penalty="l1") == coef(l1_ratio=1) != coef()
    assert coef(penalty="elasticnet", l1_ratio=0.3) == coef(l1_ratio=0.3) != coef(l1_ratio=1)
    assert coef(penalty="l2", l1_ratio=None) == coef()


@pytest.mark.parametrize("n_targets", [1, 3])
def test_several_targets_have_scikit_learns_shapes(n_targets):
    X, Y = gaussian(4)[0], gaussian(5, n_columns=n_targets)[0]
    ours, theirs = sx.ElasticNet(0.01).fit(X, Y), linear_model.ElasticNet(0.01, tol=1e-10).fit(X, Y)
    for name in ("coef_", "intercept_", "n_iter_", "dual_gap_"):
        assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name))
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-4, strict=True)


def test_no_penalty_is_least_squares_even_with_no_noise():
    X = gaussian(6)[0] * [1e7, 1, 1, 1, 1e-3]
    assert_allclose(sx.Lasso(0).fit(X, X @ [1, 2, 3, 4, 5] + 6).coef_, [1, 2, 3, 4, 5], rtol=1e-4)


@pytest.mark.parametrize(
    "model", [sx.Lasso(0.01, warm_start=True), classifier("logistic", 1, warm_start=True)]
)
def test_a_warm_start_at_the_optimum_takes_no_step(model):
    X, y = gaussian(7)
    assert np.max(model.fit(X, y).n_iter_) > 0
    assert np.max(model.fit(X, y).n_iter_) == 0


@parametrize_with_checks([sx.Lasso(), sx.ElasticNet(), *(classifier(*each) for each in CLASSIFIERS)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)
