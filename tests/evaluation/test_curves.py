import json

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, is_classifier
from sklearn.model_selection import validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import separatrix as sx

RNG = np.random.default_rng(0)
X = RNG.exponential(size=(100, 6))
AMOUNTS = X[:, 0] - X[:, 1] + RNG.normal(size=100)
LABELS = np.digitize(AMOUNTS, [-1, 1])


@pytest.mark.parametrize(
    ("estimator", "name", "path", "values"),
    [
        (sx.LogisticRegression(tol=1e-12), "C", "C", [1, 0.01, 100]),
        (sx.LinearSVC(tol=1e-12), "C", "C", [0.001, 0.1]),
        (sx.BernoulliNB(binarize=1), "alpha", "alpha", [0.1, 30]),
        (sx.Ridge(), "alpha", "alpha", [1, 100, 10]),
        (sx.Ridge(), "alpha", "alpha", [0, 1]),
        (sx.Ridge(), "fit_intercept", "fit_intercept", [True, False]),
        (sx.Lasso(tol=1e-12), "alpha", "alpha", [0.01, 0.5]),
        (KNeighborsClassifier(), "n_neighbors", "n_neighbors", [1, 9]),
        (make_pipeline(StandardScaler(), sx.Ridge()), "alpha", "ridge__alpha", [1, 100]),
        (make_pipeline(PolynomialFeatures(), sx.Ridge()), "degree", "polynomialfeatures__degree", [1, 2]),
    ],
)
def test_a_flexibility_curve_agrees_with_a_plain_loop(estimator, name, path, values):
    y, scoring = (LABELS, "accuracy") if is_classifier(estimator) else (AMOUNTS, "neg_mean_squared_error")
    curve, folds = (
        sx.flexibility_curve(estimator, X, y, name, values),
        sx.cross_validate(estimator, X, y).folds,
    )
    scores = validation_curve(
        estimator, X, y, param_name=path, param_range=values, cv=list(folds), scoring=scoring
    )
    means = np.mean(scores, axis=2)
    expected = 1 - means if is_classifier(estimator) else np.sqrt(-means)
    assert np.array([curve.training_errors, curve.errors]) == pytest.approx(expected, abs=1e-5)
    assert ((curve.intervals[:, 0] < curve.errors) & (curve.errors < curve.intervals[:, 1])).all()
    assert json.loads(json.dumps(curve.to_dict()))["values"] == values
    assert len(str(curve).splitlines()) == 1 + len(values)


def test_degree_finds_a_cubic_in_calendar_years():
    rng = np.random.default_rng(1)
    t = rng.uniform(-2, 2, 40)
    y = t**3 - 2 * t + rng.normal(size=40) / 5
    curve = sx.flexibility_curve(sx.LinearRegression(), 2000 + t[:, None], y, "degree", [1, 2, 3, 9, 15])
    assert curve.best == 3
    assert (np.diff(curve.training_errors) < 0).all()
    assert curve.errors[-1] > 2 * curve.errors[2]


def test_degree_two_learns_a_ring():
    points = np.random.default_rng(0).normal(size=(200, 2))
    curve = sx.flexibility_curve(sx.LinearSVC(), points, (points**2).sum(axis=1) > 1.4, "degree", [1, 2])
    assert curve.errors[0] > 0.3 > 0.06 > curve.errors[1]


def test_a_learning_curve_ends_at_the_cross_validated_error():
    curve, whole = sx.learning_curve(sx.Ridge(), X, AMOUNTS), sx.cross_validate(sx.Ridge(), X, AMOUNTS)
    assert curve.values == [10, 20, 40, 80]
    assert [curve.errors[-1], *curve.intervals[-1]] == pytest.approx([whole.error, *whole.interval])
    assert curve.training_errors[0] < curve.training_errors[-1] < curve.errors[-1] < curve.errors[0]


def test_a_quick_learning_curve_agrees_with_a_plain_loop():
    learner = sx.MultinomialNB()
    quick, plain = (
        sx.learning_curve(e, X, LABELS, [2, 0.25, 0.75, 1.0]) for e in (learner, make_pipeline(learner))
    )
    assert quick.values == [2, 20, 60, 80]
    assert quick.to_dict() == plain.to_dict()


@pytest.mark.parametrize("option", ["time", "groups"])
def test_smaller_samples_are_the_latest_rows_or_whole_groups(option):
    shown = []

    class Spy(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            shown.append(set(X[:, 0]))

        def predict(self, X):
            return X[:, 0]

    rows = np.arange(60)
    sx.learning_curve(Spy(), rows[:, None], rows, [5, 10], cv=2, **{option: rows // 5})
    assert shown[0] < shown[2]
    assert [len({row // 5 for row in each}) for each in shown] == [1, 1, 2, 2]
    assert option == "groups" or [max(each) for each in shown] == [19, 39, 19, 39]


def test_bad_requests_are_refused():
    with pytest.raises(sx.InputError, match="Did you mean 'alpha'"):
        sx.flexibility_curve(sx.Ridge(), X, AMOUNTS, "alhpa", [1])
    with pytest.raises(sx.InputError, match="values must list"):
        sx.flexibility_curve(sx.Ridge(), X, AMOUNTS, "alpha", 1)
    with pytest.raises(sx.InputError, match="passes the limit"):
        sx.flexibility_curve(sx.Ridge(), X, AMOUNTS, "degree", [200])
    with pytest.raises(sx.InputError, match="1 to 80 rows"):
        sx.learning_curve(sx.Ridge(), X, AMOUNTS, [81])
