from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.optimize import linprog

import separatrix as sx
from separatrix.discrete import proof_search
from separatrix.discrete.expressions import all_rows
from separatrix.discrete.integer_systems import primes
from separatrix.discrete.nearest_point import Guess
from separatrix.discrete.proofs import checked_witness, wrong_rows

exact = np.vectorize(Fraction, otypes=[object])


def proved(X, y):
    """Return the answer, once its proof has passed a check in plain fractions."""
    answer, y = sx.separability(X, y), np.asarray(y)
    points = exact(np.c_[X.toarray() if sparse.issparse(X) else X, np.ones(len(y))])
    own = np.searchsorted(answer.classes, y)
    if witness := answer.witness:
        up, down = list(witness.positive_rows), list(witness.negative_rows)
        assert y[up].min() == y[up].max() > y[down].max() == y[down].min()
        assert min(witness.positive_weights + witness.negative_weights) > 0
        point = witness.positive_weights @ points[up]
        assert point.tolist() == (witness.negative_weights @ points[down]).tolist()
        assert point.astype(float).tolist() == [*witness.point, 1]
    elif answer.rivalries:
        total = np.zeros((len(answer.classes), points.shape[1]), object)
        for row, rival, weight in answer.rivalries:
            assert weight > 0
            assert rival != y[row]
            total[own[row]] += weight * points[row]
            total[answer.classes.index(rival)] -= weight * points[row]
        assert not total.any()
    elif answer.hyperplanes:
        scores = points @ np.array(answer.exact_planes).T
        assert all((row < row[k]).sum() == len(row) - 1 for row, k in zip(scores, own, strict=True))
    else:
        assert (points @ answer.exact_planes[0] * np.where(y > 0, 1, -1) > 0).all()
        assert answer.is_rounded or ((answer.hyperplane.predict(X) > 0) == (y > 0)).all()
    assert answer.separable == (not witness and not answer.rivalries)
    return answer


@pytest.mark.parametrize("floats_help", [True, False])
def test_tied_rows_match_a_linear_program(floats_help, monkeypatch):
    if not floats_help:
        monkeypatch.setattr(proof_search, "float_guess", lambda *_: Guess(np.arange(1), None))
    rng = np.random.default_rng(0)
    for _ in range(80):
        X = rng.integers(-2, 3, (rng.integers(1, 11), rng.integers(1, 5)))
        y = rng.integers(2, size=len(X))
        signed = np.c_[X, np.ones(len(X))] * (2 * y - 1)[:, None]
        program = linprog(np.zeros(X.shape[1] + 1), -signed, -np.ones(len(X)), bounds=(None, None))
        assert proved(X, y).separable == program.success


def test_rows_within_rounding_of_a_plane_at_any_scale():
    rng, answers = np.random.default_rng(1), set()
    for _ in range(60):
        X = rng.integers(30, size=(8, 3)) / 10
        X[:, 2] = 0.3 * X[:, 0] + 0.7 * X[:, 1]
        X = X * 10.0 ** rng.choice([-300, -9, 0, 90], 3) + [rng.choice([0, 1e9]), 0, 0]
        answers.add(proved(X, rng.integers(2, size=8)).separable)
    assert answers == {True, False}


@pytest.mark.parametrize("size", [1.0, 1e-300, 1e90, 0.1])
def test_one_ulp_decides(size):
    for top, expected in [(np.nextafter(size, 0), False), (size, False), (np.nextafter(size, np.inf), True)]:
        X = [[0, 2 * size], [2 * size, 0], [0, 0], [size, top], [3 * size, 3 * size]]
        assert proved(X, [0, 0, 0, 1, 1]).separable == expected
    X = [[size], [np.nextafter(size, np.inf)]]
    assert proved(X, [0, 1]).hyperplane.predict(X).tolist() == [-1, 1]


@pytest.mark.parametrize("container", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("shape", [(3000, 4), (150, 300), (400, 105)])
def test_many_rows_or_columns(container, shape):
    rng = np.random.default_rng(2)
    X = rng.integers(-99, 99, shape) * (rng.random(shape) < 20 / shape[1]) / 4
    y = X @ rng.normal(size=shape[1]) > 0
    assert proved(container(X), y).separable
    assert not proved(container(np.vstack([X, X[y][:2].mean(axis=0)])), np.append(y, False)).separable


def test_a_witness_of_many_rows_and_one_of_two():
    rng = np.random.default_rng(3)
    X, y = rng.normal(size=(200, 25)), rng.integers(2, size=200)
    assert not proved(X, y).separable
    X[7], y[7], y[3] = X[3], 1, 0
    assert proved(sparse.csr_array(X), y).witness.positive_rows == (7,)


def test_a_determinant_that_the_first_prime_divides():
    assert not proved([[0], [1], [next(primes())]], [0, 1, 0]).separable


def test_several_classes():
    rng, kinds = np.random.default_rng(4), set()
    for _ in range(40):
        answer = proved(rng.normal(size=(6, 2)), [0, 0, 1, 1, 2, 2])
        kinds.add((answer.separable, answer.witness is None))
    pinwheel = [[1, -1], [1, -20], [30, -1], [10, 1], [29, 1], [-19, 30], [-1, 10], [-20, 29], [-1, -19]]
    assert proved(pinwheel, np.arange(9) // 3).rivalries
    assert kinds >= {(True, True), (False, False)}


def test_boolean_functions_get_small_whole_weights():
    X = all_rows(7)
    assert proved(X * 1, X.sum(axis=1) >= 3).hyperplane == sx.Hyperplane([1] * 7, -2.5)
    assert not proved(X * 1, X.sum(axis=1) % 2).separable


def test_the_checks_refuse_false_proofs():
    X, sides = np.array([[0.1], [0.2], [0.3]]), np.array([False, True, False])
    assert checked_witness(X, sides, np.arange(3), np.array([1, 2, 1], object), lambda: None) is None
    assert wrong_rows(X[:2], sides[:2], np.array([1, -0.1]), lambda: None).tolist() == [0]


def test_past_its_limits_it_says_so(monkeypatch):
    X, y = all_rows(2), [0, 1, 1, 0]
    with pytest.raises(sx.SeparatrixError, match=r"undecided.*time limit"):
        sx.separability(X, y, time_limit=1e-9)
    monkeypatch.setattr(proof_search, "_MOST_CELLS", 3)
    with pytest.raises(sx.SeparatrixError, match=r"undecided.*too wide"):
        sx.separability(X, y)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0], [np.nan]], [0, 1], r"X\[1, 0\] is NaN"),
        ([[2**53], [2**53 + 1]], [0, 1], "would round"),
        ([[2**53, 0.5], [2**53 + 1, 0.5]], [0, 1], "would round"),
        ([[np.int64(2**53 + 1)], [0.5]], [0, 1], "would round"),
        (np.array([[np.int64(2**53 + 1)], [0.5]], object), [0, 1], "would round"),
        ([[2**63 + 1], [-1]], [0, 1], "would round"),
        (pd.DataFrame({"a": [2**53, 2**53 + 1], "b": 0.5}), [0, 1], "would round"),
        (pl.DataFrame({"a": [2**53, 2**53 + 1], "b": 0.5}), [0, 1], "would round"),
        ([[Fraction(1, 3)], [0]], [0, 1], "would round"),
        ([["a"], ["b"]], [0, 1], "table of numbers"),
        ([0, 1], [0, 1], "table of numbers"),
        ([[0], [1]], [0], "one label for each"),
        ([[0], [1]], ["a", None], r"y\[1\] is empty"),
        (np.zeros((101, 1)), range(101), "101 classes"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(sx.InputError, match=message):
        sx.separability(X, y)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_large_numbers_that_floats_hold_are_taken(kind):
    assert sx.separability(kind({"a": [2**53, 2**53 + 2], "b": 1e30}), [0, 1])


def test_large_labels_stay_apart():
    assert not sx.separability([[0], [0], [1]], [2**63, 2**63 + 1, -1])
