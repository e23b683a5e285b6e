import pickle

import numpy as np
import pytest
from scipy import sparse

import separatrix as sx

PLANE = sx.Hyperplane([-1, 1.5], 3)
POINTS = np.array([[3, 2], [4, -1]])


def test_textbook_scores_and_sides():
    assert PLANE.score(POINTS).tolist() == [3, -2.5]
    assert PLANE.predict(POINTS).tolist() == [1, -1]
    assert (PLANE.score([3, 2]), PLANE.predict([3, 2])) == (3, 1)
    assert PLANE.score(sparse.csr_array(POINTS)).tolist() == [3, -2.5]


def test_flipping_keeps_the_plane_and_swaps_the_sides():
    assert PLANE.flipped().predict(POINTS).tolist() == [-1, 1]
    assert PLANE.flipped().score([3, 0]) == PLANE.score([3, 0]) == 0
    assert PLANE.flipped().flipped() == PLANE != PLANE.flipped()


@pytest.mark.parametrize(("ties", "on_the_plane"), [("negative", -1), ("positive", 1)])
def test_tie_rules(ties, on_the_plane):
    defective = sx.Hyperplane([2, 0.01], -7, ties=ties)
    assert defective.predict([[3, 200], [3, 100]]).tolist() == [1, on_the_plane]
    assert defective.folded().predict([3, 100, 1]) == on_the_plane


def test_folding_the_bias_in_and_out():
    folded = PLANE.folded()
    assert folded.bias == 0
    assert folded.score(np.column_stack([POINTS, [1, 1]])).tolist() == [3, -2.5]
    assert folded.unfolded() == PLANE


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_stepping_back_by_the_distance_lands_on_the_plane(scale):
    rng = np.random.default_rng(0)
    weights, X = rng.normal(size=4), rng.normal(size=(10, 4))
    plane = sx.Hyperplane(scale * weights, scale * 0.3)
    assert np.linalg.norm(plane.normal) == pytest.approx(1)
    feet = X - np.outer(plane.distance(X), plane.normal)
    np.testing.assert_allclose(feet @ weights + 0.3, 0, atol=1e-12)


@pytest.mark.parametrize("labels", [[1, -1], [1, 0], [True, False]])
def test_margin_is_the_nearest_points_distance(labels):
    plane = sx.Hyperplane([3, 4], 0)
    assert plane.margin([[3, 4], [0, -2.5]], labels) == pytest.approx(2)
    assert plane.margin([[3, 4], [0, -2.5]], labels[::-1]) == pytest.approx(-5)


def test_a_plane_is_a_value():
    weights = np.array([1.0, 2.0])
    plane = sx.Hyperplane(weights, 1)
    weights[0] = 9
    assert {plane, pickle.loads(pickle.dumps(plane))} == {sx.Hyperplane([1, 2], 1)}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: PLANE.score([1, 2, 3]), "needs 2 coordinates"),
        (lambda: PLANE.predict([[1, 2], [np.nan, 0]]), r"X\[1, 0\] is NaN"),
        (lambda: PLANE.margin(POINTS, [1, 2]), "Labels must be"),
        (lambda: PLANE.margin(POINTS, [1]), "2 points"),
        (lambda: sx.Hyperplane([0, 0], 1).distance([1, 1]), "Every weight is zero"),
        (lambda: sx.Hyperplane([np.nan]), "finite"),
        (lambda: sx.Hyperplane([[1, 2]]), "flat list"),
        (lambda: sx.Hyperplane([1], ties="up"), "ties must be"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(sx.InputError, match=message):
        mistake()
