import numpy as np
import pytest
from numpy.testing import assert_allclose

from separatrix.objectives.crammer_singer import CrammerSinger
from separatrix.objectives.losses import EVERY_ROW, Hinge, Logistic, RoundedHinge, Softmax, SquaredHinge
from separatrix.objectives.residual_losses import SquaredTube, Tube

RNG = np.random.default_rng(0)
SIGNS = RNG.choice([-1, 1], 60).astype(np.int8)
LOSSES = [
    Logistic(SIGNS),
    SquaredHinge(SIGNS),
    Hinge(SIGNS),
    RoundedHinge(SIGNS, RNG.random(60), 0.7),
    Softmax(RNG.integers(4, size=60), 4),
    SquaredTube(RNG.normal(size=60), 0.3),
    TUBE := Tube(RNG.normal(size=60), 0.3),
    TUBE.rounded(RNG.uniform(-1, 1, 60), 1.7),
    JOINT := CrammerSinger(RNG.integers(4, size=60), 4),
    JOINT.rounded(RNG.dirichlet(np.ones(4), 60) - np.eye(4)[JOINT.classes], 2.7),
]
each_loss = pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: type(loss).__name__)


def draws(loss, seed):
    return 2 * np.random.default_rng(seed).normal(size=(60, *loss.shape))


def per_row(array):
    return array.reshape(60, -1).sum(axis=1)


@each_loss
def test_derivatives_match_finite_differences(loss):
    scores, change, step = draws(loss, 1), draws(loss, 2), 1e-6
    here, ahead, behind = (loss.terms(scores + k * step * change, EVERY_ROW) for k in (0, 1, -1))
    assert_allclose(per_row(here.slopes * change), (ahead.values - behind.values) / (2 * step), atol=1e-7)
    assert_allclose(
        loss.curve(here.curvature, change), (ahead.slopes - behind.slopes) / (2 * step), atol=1e-7
    )
    assert_allclose(loss.values(scores, EVERY_ROW), here.values)


@each_loss
def test_the_conjugate_closes_the_gap_only_at_the_slope(loss):
    scores = draws(loss, 3)
    values, slopes, _ = loss.terms(scores, EVERY_ROW)

    def mismatch(duals):
        return values + loss.conjugate(duals, EVERY_ROW) - per_row(duals * scores)

    assert_allclose(mismatch(slopes), 0, atol=1e-12)
    wild = draws(loss, 4)
    others = mismatch(
        loss.feasible(wild - wild.mean(axis=1, keepdims=True) if loss.shape else wild, EVERY_ROW)
    )
    assert others.min() > -1e-12
    assert others.max() > 0.1


def test_logistic_is_accurate_in_both_tails():
    values, slopes, _ = Logistic(np.ones(3, np.int8)).terms(np.array([-1e6, 50, 1e6]), EVERY_ROW)
    assert_allclose(values, [1e6, np.exp(-50), 0])
    assert_allclose(slopes, [-1, -np.exp(-50), 0])


def test_softmax_is_accurate_in_both_tails():
    scores = np.array([[50.0, 0, 0], [-1e6, 0, 0]])
    values, slopes, _ = Softmax(np.zeros(2, int), 3).terms(scores, EVERY_ROW)
    assert_allclose(values, [2 * np.exp(-50), 1e6 + np.log(2)])
    assert_allclose(slopes, [np.exp(-50) * np.array([-2, 1, 1]), [-1, 0.5, 0.5]])


@pytest.mark.parametrize("loss", [Hinge(SIGNS), TUBE, JOINT], ids=lambda loss: type(loss).__name__)
def test_a_rounded_loss_lies_below_and_touches_where_its_anchors_are_the_slopes(loss):
    scores, others = draws(loss, 5), draws(loss, 6)
    values, slopes, _ = loss.terms(scores, EVERY_ROW)
    rounded = loss.rounded(slopes, 0.7)
    assert_allclose(rounded.values(scores, EVERY_ROW), values, atol=1e-14)
    assert (rounded.values(others, EVERY_ROW) <= loss.values(others, EVERY_ROW) + 1e-14).all()
