"""Fits reach the optimum that CVXPY finds, and `gap_` never claims more than they reached."""

import warnings

import numpy as np
import pytest
from oracles import LOSSES, TOL, estimator, optimum, reached
from problems import awkward, gaussian, text_like
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

import separatrix as sx

each_loss = pytest.mark.parametrize("loss", LOSSES)
ROUNDING = 1e-9


@pytest.mark.parametrize(
    ("loss", "fit_intercept", "expected"),
    [
        ("logistic", False, 98.226800),
        ("logistic", True, 94.655224),
        ("squared_hinge", False, 121.134724),
        ("squared_hinge", True, 114.914455),
        ("hinge", False, 96.498278),
        ("hinge", True, 92.473375),
    ],
)
def test_heart_scale(data_folder, loss, fit_intercept, expected):
    X, labels = sx.read_libsvm(data_folder / "libsvm" / "heart_scale")
    model = estimator(loss, fit_intercept=fit_intercept).fit(X, labels)
    assert reached(loss, model, X, (labels > 0).astype(int)) == pytest.approx(expected, rel=TOL[loss])


@each_loss
@pytest.mark.parametrize("seed", range(60))
def test_awkward_problems(loss, seed):
    X, y, weights, options = awkward(seed)
    best = optimum(loss, X, y, weights=weights, **options)
    for effort in ({}, {"tol": 1e-2}, {"max_iter": 3}):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore" if "max_iter" in effort else "error", ConvergenceWarning)
            model = estimator(loss, **options, **effort).fit(X, y, weights)
        assert reached(loss, model, X, y, options["C"], weights) / best - 1 <= model.gap_ + ROUNDING
        assert model.converged_ == (model.gap_ <= effort.get("tol", TOL[loss]))


@each_loss
@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("intercept", [{}, {"fit_intercept": False}, {"intercept_scaling": 2}], ids=str)
def test_text(loss, n_classes, intercept):
    X, y = text_like(1, 200, 500, n_classes)
    model = estimator(loss, C=3, **intercept).fit(X, y)
    excess = reached(loss, model, X, y, C=3) / optimum(loss, X, y, C=3, **intercept) - 1
    assert -1e-6 <= excess <= model.gap_ + ROUNDING <= TOL[loss] + ROUNDING


@each_loss
@pytest.mark.parametrize("C", [1e-2, 1e3])
def test_wide_rows_with_a_timestamp(loss, C):
    X, y = gaussian(2, 30, 2500)
    X[:, 0] = 1.7e9 + 1e7 * X[:, 0]
    model = estimator(loss, C=C).fit(X, y)
    assert reached(loss, model, X, y, C) <= optimum(loss, X, y, C) * (1 + TOL[loss])


@each_loss
@pytest.mark.parametrize(("n_columns", "n_classes"), [(6, 2), (120, 2), (8, 4), (110, 3)])
def test_tall_problems_where_rows_are_sampled(loss, n_columns, n_classes):
    """Fifty copies of each row are the same problem as fifty times C."""
    X, y = gaussian(3, 600, n_columns, n_classes, noise=3)
    X = np.cumsum(X**3, axis=1) * np.logspace(-2, 3, n_columns) + 100
    model = estimator(loss).fit(np.tile(X, (50, 1)), np.tile(y, 50))
    assert reached(loss, model, X, y, C=50) / optimum(loss, X, y, C=50) - 1 <= model.gap_ + ROUNDING


@each_loss
def test_one_far_row_does_not_hide_the_rest(loss):
    """Its curvature dwarfs the other rows', but only until it is safely on its own side."""
    X, y = gaussian(4, 300, 2)
    rest = estimator(loss, tol=1e-9).fit(X, y)
    far = np.vstack([X, [1e12 * np.sign(rest.coef_[0, 0]), 0]])
    model = estimator(loss).fit(far, np.append(y, 1))
    assert reached(loss, model, far, np.append(y, 1)) == pytest.approx(
        reached(loss, rest, X, y), rel=TOL[loss]
    )


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_no_penalty_with_dependent_and_constant_columns(n_classes, container):
    X, y = gaussian(5, 400, 4, n_classes, noise=2)
    dependent = np.column_stack([X * [1, 1e-6, 1e6, 1], X[:, 0] + X[:, 3], np.full(400, 7.1), np.zeros(400)])
    model = sx.LogisticRegression(penalty=None).fit(container(dependent), y)
    best = optimum("logistic", X, y, C=np.inf)
    assert reached("logistic", model, dependent, y, C=np.inf) == pytest.approx(best, rel=1e-6)
