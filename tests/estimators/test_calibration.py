import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import gaussian
from scipy import special
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix.solvers.platt import fit_calibration

FOLDS_DIFFER = "repeats of a row may be dealt to different folds, and a weighted row goes to one"


def logistic_rows(seed, n_rows, bias):
    """Return rows, labels, and the true probability of the positive label."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    truth = special.expit(X @ [2, -1, 0.5] + bias)
    return X, rng.random(n_rows) < truth, truth


@parametrize_with_checks(
    [sx.LinearSVC(probability=True), sx.Perceptron(average=True, max_iter=20, tol=None, probability=True)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": FOLDS_DIFFER,
        "check_sample_weight_equivalence_on_sparse_data": FOLDS_DIFFER,
    },
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_map_recovers_a_known_slope_and_offsets():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 3)) * 1e6
    for offsets in ([0, 1, -0.5], [0, 0, 0]):
        classes = np.argmax(2e-6 * scores + offsets + rng.gumbel(size=scores.shape), axis=1)
        found = fit_calibration(scores, classes, np.ones(len(scores)))
        assert found.slope == pytest.approx(2e-6, rel=0.03)
        assert_allclose(found.offsets, offsets, atol=0.1)
        assert found.offsets.any() == any(offsets)
        if any(offsets):  # At the optimum, each class is expected as often as it occurs.
            assert_allclose(found(scores).sum(axis=0), np.bincount(classes), atol=2)
        assert_allclose(found(scores), special.softmax(found.slope * scores + found.offsets, axis=1))


@pytest.mark.parametrize(
    "model",
    [sx.LinearSVC(), sx.LinearSVC(loss="hinge", class_weight="balanced"), sx.Perceptron(average=True)],
)
def test_probabilities_are_near_the_truth_and_change_no_decision(model):
    X, y, truth = logistic_rows(0, 5000, bias=-2)
    calibrated = clone(model).set_params(probability=True).fit(X, y)
    assert np.abs(calibrated.predict_proba(X)[:, 1] - truth).mean() < 0.02
    assert_array_equal(calibrated.decision_function(X), clone(model).fit(X, y).decision_function(X))


def test_without_offsets_the_likeliest_class_is_the_predicted_one():
    X, y, _ = logistic_rows(1, 500, bias=0)
    model = sx.LinearSVC(probability=True).fit(X, y)
    assert not model.calibration_.offsets.any()
    assert_array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))


def test_memorised_noise_earns_no_confidence():
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(200, 400)), rng.integers(2, size=200)
    model = sx.LinearSVC(probability=True).fit(X, y)
    assert model.score(X, y) == 1
    assert np.abs(model.predict_proba(X) - 0.5).max() < 0.2


@pytest.mark.parametrize("learner", [sx.LinearSVC, sx.Perceptron])
@pytest.mark.parametrize("sizes", [(1, 1), (30, 1), (30, 2, 1, 30)])
def test_rare_classes_and_perfect_scores_give_finite_probabilities(learner, sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = 5 * np.eye(len(sizes))[y] + np.random.default_rng(3).normal(size=(len(y), len(sizes))) / 10
    chances = learner(probability=True).fit(X, y).predict_proba(X)
    assert chances.min() > 1e-6
    assert log_loss(y, chances) < 0.9 * np.log(2)


def test_rows_and_classes_of_weight_zero_are_absent():
    X, y = gaussian(4, n_classes=4)
    kept = (np.arange(len(y)) % 3 > 0) & (y != 1)
    model = sx.LinearSVC(probability=True, tol=1e-12)
    expected = clone(model).fit(X[kept], y[kept]).predict_proba(X)
    assert_allclose(model.fit(X, y, kept).predict_proba(X), expected, atol=1e-5)
    assert_allclose(
        model.set_params(class_weight={1: 0}).fit(X, y, kept | (y == 1)).predict_proba(X), expected, atol=1e-5
    )


@pytest.mark.parametrize("learner", [sx.LinearSVC, sx.Perceptron])
def test_probabilities_exist_only_on_request(learner):
    X, y = gaussian(5)
    model = learner(probability=True).fit(X, y).set_params(probability=False).fit(X, y)
    assert not any(hasattr(model, name) for name in ("predict_proba", "predict_log_proba", "calibration_"))
    with pytest.raises(NotFittedError, match="probability=True"):
        model.set_params(probability=True).predict_proba(X)


@pytest.mark.parametrize(
    ("model", "parameter"),
    [
        (sx.Perceptron(average=True, probability=True), "margin"),
        (sx.MultinomialNB(), "alpha"),
        (sx.ComplementNB(), "alpha"),
        (sx.BernoulliNB(binarize=0.5), "alpha"),
        (sx.PooledGaussianNB(), "var_smoothing"),
    ],
)
def test_searching_calibrating_and_pickling_in_scikit_learn(model, parameter):
    X, y, _ = logistic_rows(6, 400, bias=0)
    pipeline = make_pipeline(MinMaxScaler(clip=True), model)
    grid = {f"{pipeline.steps[-1][0]}__{parameter}": [0.1, 1.0]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, scoring="neg_log_loss", error_score="raise").fit(
        X, y
    )
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict_proba(X), search.predict_proba(X))
    assert CalibratedClassifierCV(search.best_estimator_, cv=2).fit(X, y).score(X, y) > 0.7
