import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

import separatrix as sx


class Mean(RegressorMixin, BaseEstimator):
    """Answers the mean of y, plus normal noise of its own."""

    def __init__(self, noise=0.0, random_state=None):
        self.noise = noise
        self.random_state = random_state

    def fit(self, X, y):
        self.answer_ = y.mean() + self.noise * np.random.default_rng(self.random_state).normal()
        return self

    def predict(self, X):
        return np.full(len(X), self.answer_)


class Coin(ClassifierMixin, Mean):
    def fit(self, X, y):
        self.answer_ = np.random.default_rng(self.random_state).random() < 0.5
        return self


def noise(n, rng):
    return np.zeros((n, 1)), rng.normal(size=n)


def one_in_five(n, rng):
    return np.zeros((n, 1)), rng.random(n) < 0.2


def test_trials_cover_the_expected_error():
    found = [sx.trials(Mean(), noise, n_train=10, n_test=50, repeats=10, seed=seed) for seed in range(400)]
    assert 0.92 <= np.mean([each.interval[0] < 1.1**0.5 < each.interval[1] for each in found]) <= 0.98
    assert np.mean([each.training_errors**2 for each in found]) == pytest.approx(0.9, abs=0.03)


def test_trials_give_each_fit_its_own_luck_and_are_repeatable():
    found = sx.trials(Coin(random_state=0), one_in_five)
    assert set(found.errors.round(0)) == {0, 1}
    assert found.interval[0] < 0.5 < found.interval[1]
    assert found.to_dict() == sx.trials(Coin(), one_in_five).to_dict()
    assert "Expected error of the algorithm" in str(found)


def test_trials_survive_a_sample_of_one_class():
    assert sx.trials(sx.MultinomialNB(), one_in_five, n_train=2).error < 0.5


def test_the_variances_are_unbiased():
    # The true error is 1 + (m + e)², with m ~ N(0, a) from the sample and e ~ N(0, b) from the learner.
    a, b, rng = 1 / 4, 1 / 4, np.random.default_rng(0)
    found = [
        sx.variation(Mean(b**0.5), *noise(40, rng), n_train=4, n_test=10, samples=5, seeds=2, seed=seed)
        for seed in range(600)
    ]
    for name, expected in [
        ("training_sample", 2 * a * a),
        ("learner", 2 * b * b + 4 * a * b),
        ("test_sample", (2 + 4 * (a + b)) / 10),
    ]:
        values = [getattr(each, name) for each in found]
        assert abs(np.mean(values) - expected) < 3 * np.std(values) / len(values) ** 0.5 < 0.8 * expected


def test_a_coin_varies_only_by_its_own_luck_and_the_test_rows():
    found = sx.variation(Coin(), one_in_five, n_test=16, samples=100, seeds=5)
    assert [found.training_sample, found.test_sample, found.learner] == pytest.approx(
        [0, 0.01, 0.09], abs=0.015
    )
    assert found.test_sample == pytest.approx(0.01, rel=0.1)
    assert sum(found.shares.values()) == pytest.approx(1)
    assert "share of variance" in str(found)


def test_the_total_is_the_variance_between_trials():
    sizes = {"n_train": 5, "n_test": 20}
    found = sx.variation(Mean(), noise, samples=1000, seeds=2, **sizes)
    assert found.learner == 0
    assert found.total == pytest.approx(
        np.var(sx.trials(Mean(), noise, repeats=3000, **sizes).errors ** 2), rel=0.2
    )


def test_bad_requests_are_refused():
    with pytest.raises(sx.InputError, match="returns"):
        sx.variation(Mean(), np.ones((5, 1)))
    with pytest.raises(sx.InputError, match="Asked for 100 rows"):
        sx.trials(Mean(), lambda n, rng: noise(7, rng))
    with pytest.raises(sx.InputError, match="Lower n_train"):
        sx.variation(Mean(), np.ones((50, 1)), np.ones(50), n_train=20)
    with pytest.raises(sx.InputError, match="at least 2"):
        sx.trials(Mean(), noise, repeats=1)
