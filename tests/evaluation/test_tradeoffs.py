import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from separatrix.evaluation.tradeoffs import Tradeoff, reliability


@pytest.mark.parametrize("seed", range(20))
def test_curves_match_scikit_learn_with_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    truth = np.r_[True, False, rng.random(60) < 0.3]
    scores = (rng.normal(size=62) + truth).round(seed % 3)
    weights = rng.uniform(0.1, 3, 62) if seed % 2 else None
    found = Tradeoff.of(truth, scores, weights)
    assert found.auc == pytest.approx(metrics.roc_auc_score(truth, scores, sample_weight=weights))
    expected = metrics.average_precision_score(truth, scores, sample_weight=weights)
    assert found.average_precision == pytest.approx(expected)
    corners = np.column_stack(
        metrics.roc_curve(truth, scores, sample_weight=weights, drop_intermediate=False)[:2]
    )
    assert all(np.isclose(corners, point).all(axis=1).any() for point in np.column_stack(found.roc()))


def test_infinite_scores_rank_like_any_others():
    assert Tradeoff.of(np.array([True, True, False, False]), np.array([np.inf, 0, 0, -np.inf])).auc == 0.875


def test_reliability_matches_scikit_learn_and_a_weight_is_a_repeat():
    rng = np.random.default_rng(0)
    said = np.r_[0, 1, rng.random(500)]
    happened, repeats = rng.random(502) < said**2, rng.integers(1, 4, 502)
    bins = np.array(reliability(happened, said, None, 10))
    assert pytest.approx(np.array(calibration_curve(happened, said, n_bins=10))) == bins[:, [1, 0]].T
    repeated = reliability(happened.repeat(repeats), said.repeat(repeats), None, 10)
    assert np.array(reliability(happened, said, repeats * 1.0, 10)) == pytest.approx(np.array(repeated))
