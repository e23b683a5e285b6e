from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import r2_score, root_mean_squared_error

import separatrix as sx
from separatrix.model.error_rate import ErrorRate
from separatrix.model.squared_error import SquaredError

ECHO = SimpleNamespace(predict=lambda X: X)


@pytest.mark.parametrize(("mistakes", "rows"), [(0, 5), (5, 5), (4, 344), (2393, 16281)])
def test_the_interval_is_wilsons(mistakes, rows):
    expected = binomtest(mistakes, rows).proportion_ci(method="wilson")
    assert ErrorRate(mistakes, rows).interval == pytest.approx(tuple(expected))


def test_error_is_the_share_of_wrong_answers():
    assert sx.error(ECHO, [1, 2, 3, 4], [1, 2, 3, 0]) == 0.25
    assert sx.error(ECHO, [1, 2], [[1], [2]]) == 0


@pytest.mark.parametrize("y", [[1], ["1", "2"], [1, np.nan]])
def test_labels_that_cannot_be_compared_are_refused(y):
    with pytest.raises(sx.InputError):
        sx.error(ECHO, [1, 2], y)


@pytest.mark.parametrize(("rows", "freedom"), [(20, 1e9), (400, 1e9), (400, 8)])
def test_the_intervals_of_a_regression_cover_the_truth(rows, freedom):
    random, noise_variance, covered = np.random.default_rng(0), freedom / (freedom - 2), []
    for _ in range(1000):
        signal = random.normal(0, 2, rows)
        result = SquaredError.of(signal + random.standard_t(freedom, rows), signal)
        truths = {result.interval: noise_variance**0.5, result.r2_interval: 4 / (4 + noise_variance)}
        covered.append([low < truth < high for (low, high), truth in truths.items()])
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.03)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e99])
def test_rmse_and_r2_are_the_usual_ones_at_any_scale(scale):
    truth, answers = np.random.default_rng(0).normal(size=(2, 30))
    result = SquaredError.of(truth * scale, answers * scale)
    assert result.error / scale == pytest.approx(root_mean_squared_error(truth, answers))
    assert result.r2 == pytest.approx(r2_score(truth, answers))


def test_equal_targets_have_no_r2():
    result = SquaredError.of(np.full(3, 0.1), np.full(3, 0.6))
    assert (result.error, result.r2, result.r2_interval) == (0.5, None, None)
