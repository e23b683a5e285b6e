"""Ordinary data on which common solvers go wrong without a warning."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import LOSSES, TOL, estimator, optimum, reached
from problems import gaussian, labelled
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression as TheirLogisticRegression

import separatrix as sx

each_loss = pytest.mark.parametrize("loss", LOSSES)


def assert_optimal(loss, X, y, C=1.0):
    model = estimator(loss, C=C).fit(X, y)
    assert reached(loss, model, X, y, C) <= optimum(loss, X, y, C) * (1 + TOL[loss])
    return model


@each_loss
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_timestamp_beside_flags(loss, container):
    rng = np.random.default_rng(0)
    flags = rng.integers(2, size=(1000, 3))
    y = labelled(rng, flags, noise=0.5)
    X = container(np.column_stack([rng.uniform(1.6e9, 1.7e9, 1000), flags]))
    assert assert_optimal(loss, X, y).score(X, y) > 0.8


@each_loss
@pytest.mark.parametrize("shift", [2000, 1e9])
def test_shifting_a_column_moves_only_the_intercept(loss, shift):
    X, y = gaussian(1, 500, 3)
    moved = X + np.array([shift, 0, 0])
    plain, shifted = estimator(loss).fit(X, y), estimator(loss).fit(moved, y)
    assert_allclose(shifted.coef_, plain.coef_, atol=1e-3)
    assert_allclose(shifted.decision_function(moved), plain.decision_function(X), atol=1e-2)


@each_loss
def test_float32_columns_far_from_zero(loss):
    X, y = gaussian(2, 500, 4)
    X = (X + 1e4).astype(np.float32)
    assert assert_optimal(loss, X, y).score(X, y) > 0.7


def test_one_positive_in_ten_thousand():
    rng = np.random.default_rng(3)
    X = rng.normal(size=(200_000, 1))
    y = rng.logistic(size=len(X)) < 2 * X[:, 0] - 11.2
    exact = TheirLogisticRegression(solver="newton-cholesky", tol=1e-14).fit(X, y)
    assert_allclose(sx.LogisticRegression().fit(X, y).coef_, exact.coef_, rtol=2e-3)


@each_loss
def test_tiny_columns_with_a_huge_c(loss):
    X, y = gaussian(4)
    assert assert_optimal(loss, X * 1e-4, y, C=1e8).score(X * 1e-4, y) > 0.75


@each_loss
def test_separable_data_with_a_huge_c(loss):
    X, y = gaussian(5, noise=0)
    assert assert_optimal(loss, X, y, C=1e6).score(X, y) == 1


@each_loss
@pytest.mark.parametrize("by", ["sample_weight", "class_weight"])
def test_a_class_with_no_weight_is_absent(loss, by):
    X, y = gaussian(6, n_classes=3)
    if by == "sample_weight":
        model = estimator(loss).fit(X, y, sample_weight=y != 1)
    else:
        model = estimator(loss, class_weight={1: 0}).fit(X, y)
    without = estimator(loss).fit(X[y != 1], y[y != 1])
    assert_array_equal(model.classes_, [0, 2])
    assert_allclose(model.coef_, without.coef_, rtol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("no_penalty", [{"penalty": None}, {"C": np.inf}], ids=str)
def test_separable_data_without_a_penalty_has_no_optimum(n_classes, no_penalty):
    X, y = gaussian(7, n_classes=n_classes, noise=0)
    with pytest.warns(ConvergenceWarning, match="no finite optimum"):
        loose, tight = (sx.LogisticRegression(tol=tol, **no_penalty).fit(X, y) for tol in (1e-3, 1e-10))
    assert not loose.converged_
    assert loose.score(X, y) == 1
    assert_array_equal(loose.coef_, tight.coef_)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_category_of_one_class_leaves_no_optimum_either(seed, n_classes):
    X, y = gaussian(seed, 100 * 2**seed, n_classes=n_classes, noise=2)
    pure = (y == 1) & (X[:, 0] > 0.5)
    with pytest.warns(ConvergenceWarning, match="no finite optimum"):
        sx.LogisticRegression(penalty=None).fit(np.column_stack([X, pure if seed % 2 else ~pure]), y)
