"""One answer for any container, weights as repeat counts, warm starts, and repeatable bytes."""

import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import LOSSES, TOL, estimator, reached
from problems import gaussian, text_like
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

import separatrix as sx
from separatrix.core import progress
from separatrix.matrix import intake

each_loss = pytest.mark.parametrize("loss", LOSSES)
each_method = pytest.mark.parametrize("problem", [gaussian, text_like])


def frozen(X):
    X.flags.writeable = False
    return X


def long_indices(X):
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def repeated_entries(X):
    """Each value is stored as two halves, in a row whose columns are out of order."""
    both = sparse.csr_array(np.hstack([X, X]) / 2)
    return sparse.csr_array((both.data, both.indices % X.shape[1], both.indptr), shape=X.shape)


CONTAINERS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "read-only": frozen,
    "float32": np.float32,
    "big-endian": lambda X: X.astype(">f8"),
    "integer": np.int64,
    "bool": np.bool_,
    "list": np.ndarray.tolist,
    "csr": sparse.csr_matrix,
    "csc": sparse.csc_array,
    "coo": sparse.coo_array,
    "sparse bool": lambda X: sparse.csr_array(X > 0),
    "64-bit indices": long_indices,
    "repeated entries": repeated_entries,
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
}


@each_loss
@pytest.mark.parametrize("n_columns", [6, 400])
@pytest.mark.parametrize("container", CONTAINERS)
def test_any_container_gives_the_same_model(loss, n_columns, container):
    X, y = gaussian(0, 90, n_columns, n_classes=3)
    X = (X > 0.7).astype(float)
    held = CONTAINERS[container](X.copy())
    model, plain = estimator(loss).fit(held, y), estimator(loss).fit(X, y)
    assert_allclose(model.decision_function(held), plain.decision_function(X), atol=1e-4)


@each_loss
@pytest.mark.parametrize("n_classes", [2, 3])
def test_large_fortran_input_is_used_in_place(loss, n_classes, monkeypatch):
    monkeypatch.setattr(intake, "_REORDER_BYTES", 0)
    X, y = gaussian(1, 4000, 120, n_classes)
    by_columns, by_rows = (estimator(loss).fit(held, y) for held in (np.asfortranarray(X), X))
    assert reached(loss, by_columns, X, y) == pytest.approx(reached(loss, by_rows, X, y), rel=TOL[loss])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("container", [np.ascontiguousarray, np.asfortranarray, sparse.csr_array])
def test_float_input_is_not_copied(dtype, container):
    X, y = gaussian(2, 200_000, 90)
    X = container(X.astype(dtype))
    estimator("logistic").fit(X, y)
    tracemalloc.start()
    estimator("logistic").fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size * X.dtype.itemsize / 2


@each_loss
def test_input_is_left_as_it_was(loss):
    X, y = gaussian(3)
    held, weights = repeated_entries(X), np.arange(200.0)
    before = [array.copy() for array in (held.data, held.indices, y, weights)]
    estimator(loss).fit(held, y, weights)
    for array, copy in zip((held.data, held.indices, y, weights), before, strict=True):
        assert_array_equal(array, copy)


@each_loss
@each_method
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3}], ids=str)
def test_a_weight_is_a_repeat_count(loss, problem, class_weight):
    X, y = problem(4, n_classes=3)
    counts = np.random.default_rng(0).integers(4, size=len(y))
    repeats = np.repeat(np.arange(len(y)), counts)
    weighted = estimator(loss, class_weight=class_weight, tol=1e-9).fit(X, y, counts)
    repeated = estimator(loss, class_weight=class_weight, tol=1e-9).fit(X[repeats], y[repeats])
    assert_allclose(weighted.coef_, repeated.coef_, atol=2e-3)


@each_loss
def test_class_weights_are_row_weights(loss):
    X, y = gaussian(5, n_classes=3)
    by_row = estimator(loss).fit(X, y, len(y) / 3 / np.bincount(y)[y])
    assert_allclose(estimator(loss, class_weight="balanced").fit(X, y).coef_, by_row.coef_, atol=1e-8)


@each_loss
@each_method
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_warm_start_saves_iterations(loss, problem, n_classes):
    X, y = problem(6, n_classes=n_classes)
    model = estimator(loss, warm_start=True).fit(X, y)
    cold = np.max(model.n_iter_)
    assert np.max(model.fit(X, y).n_iter_) <= cold / 2


@each_loss
@each_method
def test_a_misleading_warm_start_changes_nothing(loss, problem):
    model = estimator(loss, warm_start=True).fit(*problem(7))
    for n_rows, n_classes, scale, C in [
        (len(problem(7)[1]), 2, 1e3, 1e-3),
        (90, 2, 1, 5),
        (90, 3, 1, 5),
        (70, 3, 1, 1),
    ]:
        X, y = problem(8, n_rows, n_classes=n_classes)
        model.set_params(C=C, fit_intercept=n_rows == 90).fit(X * scale, y)
        cold = estimator(loss, C=C, fit_intercept=n_rows == 90).fit(X * scale, y)
        expected = pytest.approx(reached(loss, cold, X * scale, y, C), rel=TOL[loss])
        assert reached(loss, model, X * scale, y, C) == expected


def large_fit(job):
    loss, problem = job
    X, y = gaussian(9, 20_000, 40) if problem is gaussian else text_like(9, 8000, 9000, 4, words=60)
    return estimator(loss).fit(X, y).coef_.tobytes()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_the_same_bytes_in_threads_and_after_a_fork():
    jobs = [(loss, problem) for loss in LOSSES for problem in (gaussian, text_like)]
    alone = [large_fit(job) for job in jobs]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(large_fit, jobs)) == alone
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(2) as children:
            assert children.map_async(large_fit, jobs).get(120) == alone


@each_loss
@each_method
def test_a_fit_that_falls_short_says_how_far(loss, problem):
    with pytest.warns(ConvergenceWarning, match="max_iter=2 .* above the optimal objective"):
        model = estimator(loss, max_iter=2, tol=1e-9, C=0.1).fit(*problem(10))
    assert not model.converged_
    assert model.gap_ > 1e-9


@each_method
def test_an_interrupted_fit_keeps_the_last_model(problem):
    def interrupt(_):
        raise KeyboardInterrupt

    model = estimator("logistic").fit(X := problem(11)[0], problem(11)[1])
    before = model.decision_function(X)
    with progress.listening(interrupt), pytest.raises(KeyboardInterrupt):
        model.fit(*problem(12, 50, 700))
    assert_array_equal(model.decision_function(X), before)


@each_method
def test_verbose_shows_progress_on_stderr(problem, capsys):
    model = estimator("logistic", verbose=1).fit(*problem(12))
    printed = capsys.readouterr()
    assert not printed.out
    assert len(printed.err.splitlines()) >= model.n_iter_[0] - 1 > 0


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "kind", [sx.LogisticRegression, sx.BernoulliNB, sx.RidgeClassifier, sx.Ridge, sx.Lasso]
)
def test_a_lone_row_gets_the_answer_that_it_gets_among_others(kind, n_classes):
    X, y = gaussian(0, n_classes=n_classes)
    is_regressor = kind in (sx.Ridge, sx.Lasso)
    for target in [y, y[:, None] * 1.0, np.c_[y, -y]] if is_regressor else [y]:
        model = kind().fit(X, target)
        for method in [model.predict] if is_regressor else [model.predict, model.decision_function]:
            np.testing.assert_allclose(method(X[:1]), method(X[:2])[:1], rtol=1e-12, strict=True)
    with pytest.raises(sx.InputError, match="NaN"):
        model.predict(X[:1] * np.nan)
