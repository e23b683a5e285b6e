import inspect

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model, naive_bayes
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix.core.errors import InputError

ALPHAS = [0.01, 30, 3, 300, 0.3]


@parametrize_with_checks(
    [
        sx.RidgeCV(),
        sx.RidgeClassifierCV(),
        sx.LassoCV(alphas=5, cv=3),
        sx.ElasticNetCV(alphas=5, cv=3),
        sx.MultinomialNBCV(3, cv=3),
        sx.BernoulliNBCV(3, cv=3),
        sx.ComplementNBCV(3, cv=3),
    ]
)
@pytest.mark.filterwarnings("ignore:The least populated class")
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["RidgeCV", "RidgeClassifierCV", "LassoCV", "ElasticNetCV"])
def test_the_same_parameters(name):
    ours, theirs = (inspect.signature(getattr(home, name)).parameters for home in (sx, linear_model))
    assert list(ours) == list(theirs)


def example(width=6, n_targets=0):
    random = np.random.default_rng(width)
    X = random.normal(size=(50, width)) + 2
    y = X[:, :3] @ random.normal(size=(3, max(n_targets, 1))) * [1, 0.1, 5][: max(n_targets, 1)]
    y += random.normal(size=y.shape)
    return X, y if n_targets else y[:, 0], random.uniform(0.5, 2, 50)


def assert_same(name, options, data, tolerance=1e-7):
    ours, theirs = (getattr(home, name)(**options).fit(*data) for home in (sx, linear_model))
    for attribute, value in vars(theirs).items():
        if attribute.endswith("_") and attribute not in ("n_iter_", "dual_gap_"):
            if options.get("fit_intercept", True) or attribute != "intercept_":  # Theirs is then a plain 0.
                assert np.shape(getattr(ours, attribute)) == np.shape(value), attribute
            assert_allclose(
                getattr(ours, attribute), value, rtol=tolerance, atol=tolerance, err_msg=attribute
            )


@pytest.mark.parametrize("width", [6, 80])
@pytest.mark.parametrize("n_targets", [0, 1, 3])
@pytest.mark.parametrize(
    "options",
    [
        {"store_cv_results": True},
        {"store_cv_results": True, "scoring": "neg_mean_absolute_error", "fit_intercept": False},
        {"alpha_per_target": True},
        {"alpha_per_target": True, "scoring": "r2"},
        {"cv": 4},
        {"cv": 4, "scoring": "neg_mean_absolute_error"},
    ],
)
def test_ridge_agrees_with_scikit_learn(width, n_targets, options):
    if n_targets > 1 or not options.get("alpha_per_target"):
        assert_same("RidgeCV", {"alphas": ALPHAS, **options}, example(width, n_targets))
    else:
        X, y, _ = example(width, n_targets)
        assert np.ndim(sx.RidgeCV(**options).fit(X, y).alpha_) == 0


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "options",
    [{"store_cv_results": True}, {"class_weight": "balanced"}, {"cv": 3}, {"cv": 3, "scoring": "f1_macro"}],
)
def test_the_ridge_classifier_agrees_with_scikit_learn(n_classes, options):
    X, y, _ = example()
    labels = np.digitize(y, np.quantile(y, [0.3, 0.6][: n_classes - 1]))
    assert_same("RidgeClassifierCV", {"alphas": ALPHAS, **options}, (X, labels))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("LassoCV", {"alphas": 12}),
        ("LassoCV", {"alphas": 12, "positive": True, "fit_intercept": False, "eps": 0.01}),
        ("ElasticNetCV", {"alphas": 12, "l1_ratio": [0.2, 0.9]}),
        ("ElasticNetCV", {"alphas": ALPHAS, "l1_ratio": [0.2, 0.9], "cv": 3}),
    ],
)
def test_the_lasso_agrees_with_scikit_learn(name, options):
    assert_same(name, {"tol": 1e-11, "max_iter": 100_000, **options}, example(), 1e-4)


@pytest.mark.parametrize("name", ["MultinomialNB", "BernoulliNB", "ComplementNB"])
@pytest.mark.parametrize("scoring", [None, "neg_log_loss"])
def test_naive_bayes_agrees_with_a_grid_search(name, scoring):
    random = np.random.default_rng(0)
    y = np.arange(90) % 3
    X = sparse.csr_array(random.poisson(random.uniform(0.1, 0.6, (3, 25))[y]))
    ours = getattr(sx, name + "CV")(ALPHAS, scoring=scoring).fit(X, y)
    theirs = GridSearchCV(getattr(naive_bayes, name)(), {"alpha": ALPHAS}, scoring=scoring).fit(X, y)
    assert_allclose(ours.scores_.mean(axis=1), theirs.cv_results_["mean_test_score"])
    assert ours.alpha_ == theirs.best_params_["alpha"]
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


@pytest.mark.parametrize("estimator", [sx.RidgeCV(), sx.RidgeCV(cv=5), sx.LassoCV()])
@pytest.mark.parametrize("units", [[1e-5, 1e-5], [1e7, 1], [1e6, 1e6]])
def test_the_default_range_suits_any_units(estimator, units):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    y = X @ [1, 1] + 0.1 * random.normal(size=200)
    assert_allclose(clone(estimator).fit(X * units, y).coef_ * units, 1, atol=0.05)


@pytest.mark.parametrize("estimator", [sx.MultinomialNBCV([1e6, 1]), sx.RidgeClassifierCV([1e6, 1])])
@pytest.mark.parametrize("cv", [KFold(3), LeaveOneOut()])
def test_a_rare_class_missing_from_a_fold_does_not_hand_the_choice_to_the_first_candidate(estimator, cv):
    y = np.append(np.arange(30) % 3 // 2, 2)
    frame = pd.DataFrame(5 * np.eye(3)[y], columns=["a", "b", "c"])
    model = clone(estimator).set_params(cv=cv).fit(frame, y)
    assert model.alpha_ == 1
    assert_array_equal(model.predict(frame), y)
    assert model.feature_names_in_.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (sx.RidgeCV(cv=3, store_cv_results=True), "incompatible"),
        (sx.RidgeCV([1, -1]), "alpha must be"),
        (sx.LassoCV(alphas=[]), "alphas must be"),
        (sx.ElasticNetCV(l1_ratio=[0.5, 2]), "l1_ratio"),
        (sx.BernoulliNBCV([np.nan]), "alpha must be"),
    ],
)
def test_bad_parameters(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(example()[0], np.arange(50) % 2)


def test_leave_one_out_is_refused_where_it_has_no_closed_form():
    with pytest.raises(InputError, match="Pass cv=5"):
        sx.RidgeCV().fit(sparse.eye_array(10_001).tocsr(), np.arange(10_001))
