"""Fits on the GPU reach the objective that those on the CPU do, by the benchmark's own arithmetic."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import separatrix as sx
from benchmarks.objective import objective

CLASSIFIERS = [sx.LogisticRegression(), sx.LinearSVC(), sx.RidgeClassifier()]


def raw_data(n_rows, n_columns, n_classes, dtype=np.float64, noise=1.0):
    """Correlated columns in all sorts of units, far from zero."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, n_columns)) + random.normal(size=(n_rows, 1))
    scores = X @ random.normal(size=(n_columns, n_classes)) / n_columns**0.5
    y = (scores + noise * random.gumbel(size=scores.shape)).argmax(axis=1)
    return ((X + 5) * 10 ** random.uniform(-1, 2, n_columns)).astype(dtype), y


def assert_same_optimum(estimator, X, y, on_gpu):
    loss = "squared_hinge" if isinstance(estimator, sx.LinearSVC) else "logistic"
    loss = "softmax" if loss == "logistic" and y.max() > 1 else loss
    found, best = (
        objective(loss, estimator.C, X, y, model.coef_, model.intercept_)
        for model in (clone(estimator).fit(on_gpu, y), clone(estimator).set_params(tol=1e-9).fit(X, y))
    )
    assert found == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("kind", [sx.LogisticRegression, sx.LinearSVC])
@pytest.mark.parametrize(
    ("shape", "dtype", "options"),
    [
        ((200, 5, 2), np.float32, {}),
        ((150, 4, 3), np.float32, {}),
        ((150, 4, 3), np.float64, {"fit_intercept": False}),
        ((1300, 2, 2), np.float64, {}),
        ((12, 30, 2), np.float64, {"C": 100}),
    ],
)
def test_the_optimum(cupy, kind, shape, dtype, options):
    X, y = raw_data(*shape, dtype)
    assert_same_optimum(kind(**options), X, y, cupy.asarray(X))


def test_softmax_through_a_sketch_and_float32_factors(cupy, monkeypatch):
    monkeypatch.setattr("separatrix.objectives.hessian._SKETCH_ENTRIES", 0)
    X, y = raw_data(200, 13, 8)
    assert_same_optimum(sx.LogisticRegression(), X, y, cupy.asarray(X))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_no_penalty(cupy, n_classes):
    X, y = raw_data(120, 3, n_classes)
    X = np.column_stack([X, X[:, 0]])
    on_gpu, on_cpu = (sx.LogisticRegression(C=np.inf, tol=1e-10, device=d).fit(X, y) for d in ("cuda", "cpu"))
    assert_allclose(on_gpu.predict_proba(X), on_cpu.predict_proba(X), atol=1e-4)
    with pytest.warns(ConvergenceWarning, match="no finite optimum"):
        on_gpu.fit(*raw_data(30, 3, n_classes, noise=0))


@pytest.mark.parametrize(
    ("shape", "options", "method"),
    [
        ((100, 6), {}, "cholesky"),
        ((100, 6), {"alpha": [1, 30], "fit_intercept": False}, "cholesky"),
        ((100, 6), {"positive": True}, "nnls"),
        ((8, 20), {}, "row-space"),
        ((60, 4), {}, "cg"),
        ((8, 20), {}, "cg"),
        ((60, 4), {"alpha": 0}, "lsqr"),
    ],
)
def test_each_method_of_ridge(cupy, monkeypatch, shape, options, method):
    X = raw_data(*shape, 2, np.float32)[0]
    random = np.random.default_rng(1)
    y, weights = random.normal(size=(len(X), 2)) + X[:, :2], random.integers(0, 4, len(X))
    expected = sx.Ridge(**options).fit(X, y, weights)
    if method in ("cg", "lsqr"):
        monkeypatch.setattr("separatrix.solvers.least_squares.choose._direct_attempts", lambda *_: iter(()))
    model = sx.Ridge(**options, tol=1e-10).fit(*map(cupy.asarray, (X, y, weights)))
    assert model.solver_ == method
    assert_allclose(model.predict(X), expected.predict(X), rtol=1e-6)


@pytest.mark.parametrize("estimator", [*CLASSIFIERS, sx.Ridge()], ids=repr)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_input_from_either_side_and_answers_in_kind(cupy, estimator, n_classes):
    X, y = raw_data(60, 3, n_classes)
    weights = np.arange(len(y)) % 3
    on_gpu = cupy.asarray(X)
    model = clone(estimator).fit(on_gpu, cupy.asarray(y), cupy.asarray(weights))
    again = clone(estimator).set_params(device="cuda").fit(X, y, weights)
    assert type(model.coef_) is np.ndarray
    assert model.coef_.tobytes() == again.coef_.tobytes()
    assert b"cupy" not in pickle.dumps(model)
    assert_array_equal(on_gpu.get(), X)
    repeated = clone(estimator).fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert_allclose(model.coef_, repeated.coef_, atol=3e-3)
    for name in "predict", "decision_function", "predict_proba", "predict_log_proba":
        if method := getattr(model, name, None):
            assert type(method(X)) is np.ndarray
            assert_allclose(method(on_gpu).get(), method(X), atol=1e-12)
    assert model.score(on_gpu, cupy.asarray(y), cupy.asarray(weights)) == pytest.approx(
        model.score(X, y, weights)
    )


@pytest.mark.parametrize("estimator", CLASSIFIERS, ids=repr)
def test_text_labels_and_whole_numbers(cupy, estimator):
    X, labels = cupy.asarray(np.array([[0], [1], [5], [6]], np.uint8)), np.array(["a", "a", "b", "b"])
    assert_array_equal(clone(estimator).fit(X, labels).predict(X), labels)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_warm_start(cupy, n_classes):
    X, y = raw_data(80, 3, n_classes)
    model = sx.LogisticRegression(warm_start=True, device="cuda").fit(X, y)
    assert model.n_iter_[0] > model.fit(X, y).n_iter_[0]


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_labels_on_the_card_keep_their_type(cupy, n_classes, dtype):
    X, y = raw_data(40, 2, n_classes)
    y = (2 * y).astype(dtype)
    expected = sx.RidgeClassifier(class_weight="balanced").fit(X, y)
    for rows in X, cupy.asarray(X):
        model = clone(expected).fit(rows, cupy.asarray(y))
        assert_array_equal(model.classes_, expected.classes_, strict=True)
        assert_allclose(model.coef_, expected.coef_)


def test_several_labels_a_row(cupy):
    X, y = raw_data(40, 2, 4)
    y = np.column_stack([y % 2, y // 2])
    model = sx.RidgeClassifier().fit(cupy.asarray(X), cupy.asarray(y))
    assert_array_equal(model.predict(cupy.asarray(X)).get(), sx.RidgeClassifier().fit(X, y).predict(X))


@pytest.mark.parametrize("alpha", [0, 1e-12, 1])
@pytest.mark.parametrize("blur", [0, 1e-6])
def test_ridge_with_repeated_and_constant_columns(cupy, alpha, blur):
    X, y = raw_data(80, 4, 3)
    X = np.column_stack([X[:, :3], X[:, 0] + blur * X[:, 3], np.full(len(X), 7)])
    model, expected = sx.Ridge(alpha).fit(cupy.asarray(X), y), sx.Ridge(alpha).fit(X, y)
    assert model.solver_ == expected.solver_
    assert_allclose(model.predict(X), expected.predict(X), atol=1e-6)
