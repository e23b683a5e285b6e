"""Crammer-Singer fits reach the optimum that CVXPY finds, and `gap_` never claims more than they reached."""

import warnings

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from problems import awkward, gaussian, labelled, text_like
from scipy import sparse
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix.core import progress

TOL, ROUNDING = 1e-4, 1e-9


def machine(**options):
    return sx.LinearSVC(multi_class="crammer_singer", **options)


def objective(model, coef, intercept, X, y, weights=1.0):
    if len(coef) == 1:  # Two classes keep the difference of their planes, which are opposite.
        coef, intercept = np.vstack([-coef, coef]) / 2, np.append(-intercept, intercept) / 2
    scores, is_own = X @ coef.T + intercept, np.eye(len(coef), dtype=bool)[y]
    rows = (scores - scores[is_own][:, None] + ~is_own).max(axis=1)
    bias = np.sum((intercept / model.intercept_scaling) ** 2) if model.intercept_scaling else 0
    return model.C * np.sum(weights * rows) + (np.sum(coef**2) + bias) / 2


def reached(model, X, y, weights=1.0):
    return objective(model, model.coef_, model.intercept_, X, y, weights)


def optimum(model, X, y, weights=1.0):
    """Return the objective at CVXPY's solution, which can only be at or above the true optimum."""
    dense, weights = X.toarray() if sparse.issparse(X) else X, np.broadcast_to(weights, len(y))
    is_free, own = model.fit_intercept and not model.intercept_scaling, np.eye(y.max() + 1)[y]
    # Clarabel needs well-scaled columns too. This changes the variables, not the objective.
    centre = dense.mean(axis=0) * is_free
    scale = np.sqrt(((dense - centre) ** 2).mean(axis=0) + 1 / model.C / weights.sum())[:, None]
    W, b = cp.Variable((len(scale), own.shape[1])), cp.Variable((1, own.shape[1]))
    scores = sparse.csr_array((dense - centre) / scale.T) @ W + np.ones((len(y), 1)) @ b * model.fit_intercept
    rows = cp.max(scores + 1 - own, axis=1) - cp.sum(cp.multiply(own, scores), axis=1)
    penalty = cp.sum_squares(cp.multiply(W, 1 / scale))
    if not is_free:
        penalty += cp.sum_squares(b / (model.intercept_scaling or 1))
    problem = cp.Problem(cp.Minimize(weights @ rows + penalty / (2 * model.C)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        problem.solve(cp.CLARABEL, tol_gap_abs=1e-13, tol_gap_rel=1e-10, tol_feas=1e-10, accept_unknown=True)
    coef = (W.value / scale).T
    return objective(model, coef, b.value[0] * model.fit_intercept - coef @ centre, dense, y, weights)


def awkward_classes(seed):
    """Two classes are the plain hinge, so most awkward problems are given more."""
    X, y, weights, options = awkward(seed)
    if y.max() == 1 and seed % 4:
        rng = np.random.default_rng([seed, 1])
        y = labelled(rng, X, int(rng.integers(3, 7)), noise=rng.choice([0, 0.3, 1, 3]))
        y = np.unique(y, return_inverse=True)[1]
        weights[np.unique(y, return_index=True)[1]] = 1
    return X, y, weights, options


@pytest.mark.parametrize("seed", range(24))
def test_awkward_problems(seed):
    X, y, weights, options = awkward_classes(seed)
    best = optimum(machine(**options), X, y, weights)
    for effort in ({}, {"tol": 1e-2}, {"max_iter": 3}):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore" if "max_iter" in effort else "error", ConvergenceWarning)
            model = machine(**options, **effort).fit(X, y, weights)
        assert reached(model, X, y, weights) / best - 1 <= model.gap_ + ROUNDING
        assert model.converged_ == (model.gap_ <= effort.get("tol", TOL))


@pytest.mark.parametrize("n_classes", [2, 5, 18])
@pytest.mark.parametrize("intercept", [{}, {"fit_intercept": False}, {"intercept_scaling": 1}], ids=str)
def test_dual_steps_alone_solve_text(n_classes, intercept):
    (X, y), lines = text_like(1, 100, 400, n_classes), []
    with progress.listening(lines.append):
        model = machine(C=0.5, **intercept).fit(X, y)
    assert {line.split()[0] for line in lines} == {"dual"}
    assert -1e-6 <= reached(model, X, y) / optimum(model, X, y) - 1 <= model.gap_ + ROUNDING


def test_wide_rows_with_a_timestamp():
    X, y = gaussian(2, 20, 1500, 3)
    X[:, 0] = 1.7e9 + 1e7 * X[:, 0]
    model = machine().fit(X, y)
    assert reached(model, X, y) <= optimum(model, X, y) * (1 + TOL)


@pytest.mark.parametrize(("n_columns", "n_classes"), [(8, 4), (60, 3)])
def test_tall_problems_where_rows_are_sampled(n_columns, n_classes):
    """Fifty copies of each row are the same problem as fifty times C."""
    X, y = gaussian(3, 400, n_columns, n_classes, noise=3)
    X = np.cumsum(X**3, axis=1) * np.logspace(-2, 3, n_columns) + 100
    model = machine().fit(np.tile(X, (50, 1)), np.tile(y, 50))
    assert reached(model, X, y, 50) / optimum(model, X, y, 50) - 1 <= model.gap_ + ROUNDING


@pytest.mark.parametrize(
    "problem", [gaussian(4, n_classes=4), text_like(4, n_classes=4)], ids=["tall", "wide"]
)
def test_a_warm_start_is_quicker(problem):
    model = machine(warm_start=True).fit(*problem)
    cold_steps, cold_value = model.n_iter_, reached(model, *problem)
    assert model.fit(*problem).n_iter_ < cold_steps
    assert reached(model, *problem) == pytest.approx(cold_value, rel=TOL)


@parametrize_with_checks([machine()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_same_model_as_scikit_learn(n_classes):
    X, y = gaussian(0, n_classes=n_classes)
    options = {"C": 0.3, "tol": 1e-10, "intercept_scaling": 1}
    mine = machine(**options).fit(X, y)
    theirs = svm.LinearSVC(multi_class="crammer_singer", max_iter=10**6, random_state=0, **options).fit(X, y)
    assert_allclose(mine.coef_, theirs.coef_, atol=1e-4, strict=True)
    assert_allclose(mine.intercept_, theirs.intercept_, atol=1e-4, strict=True)
