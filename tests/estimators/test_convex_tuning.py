import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import gaussian
from scipy import sparse
from sklearn import linear_model
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, RepeatedKFold, ShuffleSplit, TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from benchmarks.objective import objective
from separatrix.core.folds import Folds
from separatrix.estimators.tuning.choose import fold_fits

SPLITTERS = [
    KFold(5, shuffle=True, random_state=0),
    RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
    ShuffleSplit(1, train_size=0.5, test_size=0.2, random_state=0),
    TimeSeriesSplit(3),
]
ESTIMATORS = [
    sx.LogisticRegression(tol=1e-12),
    sx.LogisticRegression(tol=1e-12, class_weight="balanced", fit_intercept=False),
    sx.LogisticRegression(tol=1e-12, l1_ratio=0.5),
    sx.LinearSVC(tol=1e-12),
    sx.LinearSVC(tol=1e-12, class_weight={0: 3}, intercept_scaling=2),
    sx.LinearSVC(tol=1e-10, loss="hinge", fit_intercept=False),
]


def texts(seed, n_classes, n_rows=300, n_columns=900):
    rng = np.random.default_rng(seed)
    X = sparse.random_array((n_rows, n_columns), density=0.02, format="csr", rng=rng)
    return X, (X @ rng.normal(size=(n_columns, n_classes)) + rng.normal(size=(n_rows, n_classes))).argmax(
        axis=1
    )


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("seed", range(8))
def test_folds_agree_with_a_plain_loop(estimator, seed):
    rng, n_classes = np.random.default_rng(seed), 2 + seed % 3
    X, y = texts(seed, n_classes) if seed % 2 else gaussian(seed, n_classes=n_classes)
    weights = rng.integers(0, 4, len(y)).astype(float) if seed > 3 else np.ones(len(y))
    splits = list(SPLITTERS[seed // 2].split(X))
    fits = fold_fits(estimator, X, y, weights, Folds.of(splits, len(y)))
    for C in (0.05, 0.5, 5, 0.1):
        fits.fit(C)
        plain = clone(estimator).set_params(C=C)
        expected = [plain.fit(X[a], y[a], weights[a]).decision_function(X[b]) for a, b in splits]
        assert_allclose(fits.scores(), np.concatenate(expected), atol=2e-3)
    assert fits.converged


@pytest.mark.parametrize("loss", ["logistic", "squared_hinge"])
@pytest.mark.parametrize("data", ["rare flags", "raw", "text"])
def test_every_fit_on_the_path_reaches_the_optimum(loss, data):
    rng = np.random.default_rng(1)
    X, y = texts(0, 2) if data == "text" else (rng.random((6000, 40)) < np.geomspace(0.5, 2e-4, 40), None)
    if y is None:
        y = (X @ rng.normal(size=40) + rng.logistic(size=6000) > 0).astype(int)
        X = X * np.geomspace(1e5, 1e-2, 40) + 1e3 if data == "raw" else X * 1.0
    estimator = sx.LogisticRegression() if loss == "logistic" else sx.LinearSVC()
    splits = list(SPLITTERS[0].split(X))
    fits = fold_fits(estimator, X, y, None, Folds.of(splits, len(y)))
    for C in np.logspace(-3, 3, 5):
        fits.fit(C)
        assert fits.n_iter.max() < 200
        for model, (rows, _) in zip(fits.models(), splits, strict=True):
            best = clone(estimator).set_params(C=C, tol=1e-8).fit(X[rows], y[rows])
            least = objective(loss, C, X[rows], y[rows], best.coef_, best.intercept_)
            assert objective(loss, C, X[rows], y[rows], model.weights, model.bias) <= least * (1 + 1e-6)


def test_support_vector_regression_agrees_with_a_plain_loop():
    X, _ = gaussian(0)
    y, splits = X[:, 0] + np.sin(X[:, 1]), list(SPLITTERS[0].split(X))
    svr = sx.LinearSVR(loss="squared_epsilon_insensitive", tol=1e-12)
    fits = fold_fits(svr, X, y, None, Folds.of(splits, len(y)))
    fits.fit(C := fits.grid(3)[1])
    expected = [clone(svr).set_params(C=C).fit(X[a], y[a]).predict(X[b]) for a, b in splits]
    assert_allclose(fits.scores(), np.concatenate(expected), atol=1e-5)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("legacy", [True, False])
@pytest.mark.parametrize("options", [{}, {"refit": False, "fit_intercept": False}, {"l1_ratios": [0, 0.5]}])
def test_the_same_choice_and_attributes_as_scikit_learn(n_classes, legacy, options):
    X, y = gaussian(3, n_classes=n_classes)
    solver = "saga" if "l1_ratios" in options else "newton-cholesky"
    options = {
        "Cs": [1, 0.1, 0.3],
        "cv": 3,
        "scoring": "neg_log_loss",
        "tol": 1e-10,
        "max_iter": 9999,
        **options,
    }
    ours, theirs = (
        kind(use_legacy_attributes=legacy, solver=solver, **options).fit(X, y)
        for kind in (sx.LogisticRegressionCV, linear_model.LogisticRegressionCV)
    )
    for name in ("C_", "Cs_", "coef_", "scores_", "coefs_paths_"):
        mine, reference = getattr(ours, name), getattr(theirs, name)
        if isinstance(reference, dict):
            assert list(mine) == list(reference)
            mine, reference = list(mine.values()), list(reference.values())
        assert np.shape(mine) == np.shape(reference)
        assert_allclose(mine, reference, atol=1e-3, err_msg=name)
    assert ours.n_iter_.shape == theirs.n_iter_.shape
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y), abs=1e-4)


def test_every_parameter_is_accepted():
    theirs = inspect.signature(linear_model.LogisticRegressionCV).parameters
    assert set(theirs) <= set(sx.LogisticRegressionCV().get_params())


@parametrize_with_checks([sx.LogisticRegressionCV(Cs=3, cv=3), sx.LinearSVCCV(Cs=3, cv=3)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [sx.LogisticRegressionCV, sx.LinearSVCCV])
@pytest.mark.parametrize("scale", [1e-7, 1e7])
def test_the_range_of_c_follows_the_scale_of_x(kind, scale):
    X, y = gaussian(2)
    usual, scaled = kind().fit(X, y), kind().fit(scale * X + 50 * scale, y)
    assert_allclose(scaled.Cs_ * scale**2, usual.Cs_, rtol=1e-6)
    assert_array_equal(scaled.predict(scale * X + 50 * scale), usual.predict(X))


def test_an_l1_range_starts_where_the_first_weight_appears():
    X, y = gaussian(2)
    model = sx.LogisticRegressionCV(l1_ratios=[1], use_legacy_attributes=False).fit(X, y)
    used = np.count_nonzero(model.coefs_paths_[0, 0, :, 0, :-1].round(6), axis=1)
    assert used[0] == 0 < used[1]


@pytest.mark.parametrize("scoring", [None, "neg_log_loss", "balanced_accuracy"])
@pytest.mark.filterwarnings("ignore:The least populated class|y_pred contains classes")
def test_a_rare_class_missing_from_a_fold(scoring):
    X, y = gaussian(4)
    y[0] = 2
    model = sx.LogisticRegressionCV(Cs=[1e-9, 1], scoring=scoring, use_legacy_attributes=False).fit(X, y)
    assert np.isfinite(model.scores_).all()
    assert (model.C_, model.classes_.tolist()) == (1, [0, 1, 2])


def test_a_fold_that_falls_short_warns():
    with pytest.warns(ConvergenceWarning, match="Some folds"):
        sx.LogisticRegressionCV(Cs=[100], max_iter=1, refit=False).fit(*gaussian(0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"Cs": []}, "Cs must be"),
        ({"Cs": [1, -1]}, "C must be a positive"),
        ({"penalty": "elasticnet"}, "l1_ratios must be"),
        ({"cv": [([0, 1], [10**6])]}, "does not have"),
        ({"cv": []}, "no folds"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(sx.InputError, match=message):
        sx.LogisticRegressionCV(**options).fit(*gaussian(0))
