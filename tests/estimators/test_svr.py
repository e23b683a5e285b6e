"""`LinearSVR` reaches the optimum that CVXPY finds, in any units, and `gap_` never claims more."""

import inspect
import warnings

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import awkward, gaussian, text_like
from scipy import sparse
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix.core import progress

KINKED, SQUARED = "epsilon_insensitive", "squared_epsilon_insensitive"
TOL = {KINKED: 1e-4, SQUARED: 1e-6}
POWER = {KINKED: 1, SQUARED: 2}
each_loss = pytest.mark.parametrize("loss", TOL)
ROUNDING = 1e-9


def objective(model, coef, intercept, X, y, weights=1.0, blur=0.0):
    """`blur` forgives that share of the numbers in each residual, which this sum rounds too."""
    doubt = blur * (abs(X) @ np.abs(coef) + np.abs(intercept - y))
    overshoot = np.maximum(np.abs(X @ coef + (intercept - y)) - model.epsilon - doubt, 0)
    bias = (intercept / model.intercept_scaling) ** 2 if model.intercept_scaling else 0
    return model.C * np.sum(weights * overshoot ** POWER[model.loss]) + (coef @ coef + bias) / 2


def reached(model, X, y, weights=1.0):
    return objective(model, model.coef_, model.intercept_[0], X, y, weights, blur=2e-16)


def optimum(model, X, y, weights=1.0):
    """Return the objective at CVXPY's solution, which can only be at or above the true optimum."""
    dense, weights = X.toarray() if sparse.issparse(X) else X, np.broadcast_to(weights, len(y))
    # Clarabel needs well-scaled columns and targets. This changes the variables, not the objective.
    is_free = model.fit_intercept and not model.intercept_scaling
    centre, middle = dense.mean(axis=0) * is_free, np.median(y) * is_free
    unit = np.abs(y - middle).mean()
    C = model.C * unit ** (POWER[model.loss] - 2)
    scale = np.sqrt(((dense - centre) ** 2).mean(axis=0) + 1 / C / weights.sum())
    w, b = cp.Variable(len(scale)), cp.Variable()
    residuals = sparse.csr_array((dense - centre) / scale) @ w + b * model.fit_intercept - (y - middle) / unit
    overshoot = cp.pos(cp.abs(residuals) - model.epsilon / unit)
    penalty = cp.sum_squares(w / scale) + (0 if is_free else cp.square(b / (model.intercept_scaling or 1)))
    problem = cp.Problem(cp.Minimize(weights @ overshoot ** POWER[model.loss] + penalty / (2 * C)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        problem.solve(cp.CLARABEL, tol_gap_abs=1e-13, tol_gap_rel=1e-10, tol_feas=1e-10, accept_unknown=True)
    coef = unit * w.value / scale
    intercept = unit * b.value * model.fit_intercept - coef @ centre + middle
    return objective(model, coef, intercept, dense, y, weights)


def amounts(seed, X, noise=0.5):
    rng = np.random.default_rng(seed)
    signal = X @ rng.normal(size=X.shape[1])
    return (signal - signal.mean()) / (signal.std() + 1e-12) + noise * rng.standard_t(3, len(signal))


def awkward_amounts(seed):
    """Add targets of any size, offset and noise, and a tube of any width, to an awkward X."""
    X, _, weights, options = awkward(seed)
    rng = np.random.default_rng([seed, 1])
    unit = 10 ** rng.uniform(-3, 4) if rng.random() < 0.5 else 1.0
    y = amounts(seed, X, noise=rng.choice([0, 1e-3, 0.3, 3])) + rng.choice([0, 0, 5, 1e3])
    return X, unit * y, weights, options | {"epsilon": unit * rng.choice([0, 0, 0.01, 0.1, 1])}


@each_loss
@pytest.mark.parametrize("seed", range(40))
def test_awkward_problems(loss, seed):
    X, y, weights, options = awkward_amounts(seed)
    best = optimum(sx.LinearSVR(loss=loss, **options), X, y, weights)
    for effort in ({}, {"tol": 1e-2}, {"max_iter": 3}):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model = sx.LinearSVR(loss=loss, **options, **effort).fit(X, y, weights)
        assert reached(model, X, y, weights) <= best * (1 + model.gap_ + ROUNDING)
        assert model.converged_ == (model.gap_ <= effort.get("tol", TOL[loss]))
        # An optimum this far below a flat plane's objective is lost in the rounding of the residuals.
        is_exact_fit = best < 1e-9 * objective(model, 0 * model.coef_, np.median(y), X, y, weights)
        assert model.converged_ or is_exact_fit or "max_iter" in effort


@each_loss
@pytest.mark.parametrize("epsilon", [0, 0.4])
@pytest.mark.parametrize("intercept", [{}, {"fit_intercept": False}, {"intercept_scaling": 2}], ids=str)
def test_dual_steps_alone_solve_text(loss, epsilon, intercept):
    X = text_like(1, 200, 500)[0]
    y, lines = amounts(1, X) + 1, []
    with progress.listening(lines.append):
        model = sx.LinearSVR(loss=loss, epsilon=epsilon, **intercept).fit(X, y)
    assert {line.split()[0] for line in lines} == {"dual"}
    assert -1e-6 <= reached(model, X, y) / optimum(model, X, y) - 1 <= model.gap_ + ROUNDING


def test_copies_that_disagree_do_not_hold_up_the_rest():
    X = text_like(1, 3000, 20_000, words=30)[0]
    y = 0.1 * amounts(1, X)
    plain = sx.LinearSVR().fit(X, y)
    model = sx.LinearSVR().fit(sparse.vstack([X, X[:5]]), np.append(y, y[:5] + 0.005))
    assert model.n_iter_ < 1.3 * plain.n_iter_


@each_loss
@pytest.mark.parametrize("n_columns", [6, 120])
def test_tall_problems_where_rows_are_sampled(loss, n_columns):
    """Fifty copies of each row are the same problem as fifty times C."""
    X = gaussian(3, 600, n_columns)[0]
    y, X = amounts(3, X), np.cumsum(X**3, axis=1) * np.logspace(-2, 3, n_columns) + 100
    model = sx.LinearSVR(loss=loss, epsilon=0.2).fit(np.tile(X, (50, 1)), np.tile(y, 50))
    assert reached(model, X, y, 50) / optimum(model, X, y, 50) - 1 <= model.gap_ + ROUNDING


@each_loss
@pytest.mark.parametrize(("unit", "offset"), [(1, 1e9), (1e-6, 0), (1e-90, 0), (1e90, 0)])
def test_targets_in_any_units(loss, unit, offset):
    X = gaussian(4)[0]
    y = amounts(4, X)
    plain = sx.LinearSVR(loss=loss, epsilon=0.1).fit(X, y)
    model = sx.LinearSVR(loss=loss, epsilon=0.1 * unit, C=unit ** (2 - POWER[loss])).fit(X, y * unit + offset)
    assert_allclose((model.predict(X) - offset) / unit, plain.predict(X), atol=1e-5)


@pytest.mark.parametrize("X", [gaussian(5)[0], text_like(5)[0]], ids=["tall", "wide"])
def test_a_wild_target_counts_as_any_other_far_one(X):
    y = amounts(5, X)
    far, wild = (sx.LinearSVR().fit(X, np.append(target, y[1:])) for target in (50, 999_999_999))
    assert reached(wild, X[1:], y[1:]) == pytest.approx(reached(far, X[1:], y[1:]), rel=2e-3)


def test_noise_a_billionth_of_the_targets():
    X = gaussian(5)[0]
    y = X @ np.arange(5) + 1e-9 * np.random.default_rng(5).normal(size=len(X))
    model = sx.LinearSVR(C=1e12).fit(X, y)
    assert_allclose(model.coef_, np.arange(5), atol=1e-9, rtol=0)


def test_an_intercept_with_too_few_digits_is_owned_up_to():
    """Floats near 2⁵² are whole numbers, and the best intercept lies half-way between two."""
    X, y = np.zeros((4, 1)), 2.0**52 + np.array([0, 0, 1, 1])
    with pytest.warns(ConvergenceWarning, match="rounding"):
        model = sx.LinearSVR(loss=SQUARED).fit(X, y)
    assert model.gap_ == pytest.approx(1)


@each_loss
@pytest.mark.parametrize(("spread", "epsilon"), [(0, 0), (1, 1)])
def test_a_tube_that_holds_every_target(loss, spread, epsilon):
    X = gaussian(6)[0]
    y = 7 + spread * np.sign(X[:, 0] - 1)
    model = sx.LinearSVR(loss=loss, epsilon=epsilon).fit(X, y)
    assert (model.coef_.any(), model.intercept_[0], model.gap_) == (False, 7, 0)


@each_loss
def test_a_row_of_no_weight_is_absent_whatever_its_target(loss):
    X = gaussian(7)[0]
    y = 1e-80 * amounts(7, X)
    model = sx.LinearSVR(loss=loss, C=1e-80 ** (2 - POWER[loss]))
    expected = model.fit(X[1:], y[1:]).coef_
    y[0] = 1e99
    assert_allclose(model.fit(X, y, np.arange(len(y)) > 0).coef_, expected, rtol=1e-6)


@each_loss
@pytest.mark.parametrize("container", [np.asfortranarray, np.float32, np.int64, sparse.csc_array])
def test_any_container_gives_one_model(loss, container):
    X = np.round(3 * gaussian(8)[0])
    y = amounts(8, X)
    y.flags.writeable = False
    model = sx.LinearSVR(loss=loss, tol=1e-10)
    assert_allclose(model.fit(container(X), y).coef_, model.fit(X, y).coef_, atol=1e-5)


def test_the_same_seed_gives_the_same_bytes():
    X = text_like(9)[0]
    first, again, other = (sx.LinearSVR(random_state=seed).fit(X, amounts(9, X)).coef_ for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert (first != other).any()


@pytest.mark.parametrize("options", [{"epsilon": -1}, {"C": 0}, {"loss": "hinge"}], ids=str)
def test_a_bad_parameter_is_named(options):
    with pytest.raises(sx.InputError, match=f"{next(iter(options))} must be"):
        sx.LinearSVR(**options).fit([[0], [1]], [0, 1])


@parametrize_with_checks([sx.LinearSVR(), sx.LinearSVR(loss=SQUARED)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@each_loss
def test_the_same_model_as_scikit_learn(loss):
    assert set(inspect.signature(svm.LinearSVR).parameters) == set(inspect.signature(sx.LinearSVR).parameters)
    X = gaussian(0)[0]
    y = amounts(0, X) + 2
    options = {"loss": loss, "C": 0.3, "epsilon": 0.2, "intercept_scaling": 1, "tol": 1e-10}
    mine = sx.LinearSVR(**options).fit(X, y)
    theirs = svm.LinearSVR(**options, max_iter=10**6, random_state=0).fit(X, y)
    assert_allclose(mine.coef_, theirs.coef_, atol=1e-4, strict=True)
    assert_allclose(mine.intercept_, theirs.intercept_, atol=1e-4, strict=True)
