import math
from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix import MinErrorClassifier
from separatrix.core import progress
from separatrix.core.errors import InputError
from separatrix.discrete.min_error.conflicts import pack_conflicts
from separatrix.discrete.min_error.reading import Rows, cancel, independent_columns


def brute_force(X, y, weights):
    """Every region of planes has a wall on which some row scores zero. Try each wall, in exact numbers."""

    def fewest(rows):
        if not rows:
            return 0
        best = math.inf
        for wall, _ in rows:
            k = next(j for j, value in enumerate(wall) if value)
            others, sides = [], [0, 0]
            for row, weight in rows:
                if any(rest := [a * wall[k] - b * row[k] for a, b in zip(row, wall, strict=True)]):
                    others.append((rest, weight))
                else:
                    sides[row[k] * wall[k] > 0] += weight
            best = min(best, min(sides) + fewest(others))
            if not others:
                break
        return best

    scale = math.lcm(*(Fraction(value).denominator for value in X.ravel().tolist()))
    whole = [[int(Fraction(value) * scale) for value in [*row, 1]] for row in X.tolist()]
    signed = [[value if label else -value for value in row] for row, label in zip(whole, y, strict=True)]
    return fewest(list(zip(signed, weights.tolist(), strict=True)))


def tied(seed):
    rng = np.random.default_rng(seed)
    n_rows, n_columns = [(25, 1), (22, 2), (13, 3), (9, 4)][seed % 4]
    X = rng.integers(0, rng.integers(2, 6), (n_rows, n_columns))
    y = np.append([True, False], rng.random(n_rows - 2) < 0.5)
    return rng, X, y


def noisy(n_rows, n_columns):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_rows, n_columns))
    return X, X[:, 0] + rng.standard_normal(n_rows) > 0


def assert_proves(expected, X, y, weights=None, **parameters):
    model = MinErrorClassifier(2, **parameters).fit(X, y, weights)
    assert model.optimal_
    assert model.n_errors_ == model.lower_bound_ == pytest.approx(expected)
    return model


@pytest.mark.parametrize("seed", range(60))
def test_tied_rows_match_brute_force(seed):
    rng, X, y = tied(seed)
    weights = [np.ones(len(y)), rng.integers(1, 5, len(y)), rng.random(len(y))][seed % 3]
    expected = brute_force(X, y, weights)
    disguises = [
        X,
        X * 0.1 + 0.7,
        (X - 1.3) / 7 * 10.0 ** rng.integers(-9, 9, X.shape[1]),
        X + 1.7e9,
        (X / 10).astype(np.float32),
        sparse.csc_matrix(X),
        np.column_stack([X, X.sum(axis=1), np.full(len(y), 3)]),
    ]
    for rows in disguises:
        model = assert_proves(expected, rows, y, weights)
        assert weights[model.predict(rows) != y].sum() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_measured_and_tied_columns_together_match_brute_force(seed):
    rng, X, y = tied(4 * seed + 1 + seed % 2)
    X = np.column_stack([rng.standard_normal(len(y)), X[:, 1:]])
    expected = brute_force(X, y, np.ones(len(y)))
    assert_proves(expected, X, y)
    assert_proves(expected, np.column_stack([X, 0.3 * X[:, 0] + X[:, 1] / 7]), y)


def test_class_weights_count_in_the_errors():
    _, X, y = tied(1)
    assert_proves(brute_force(X, y, np.where(y, 3, 1)), X, y, class_weight={True: 3})
    balanced = len(y) / 2 / np.where(y, y.sum(), (~y).sum())
    assert_proves(brute_force(X, y, balanced), X, y, class_weight="balanced")


@pytest.mark.parametrize(("name", "fewest"), [("haberman", 66), ("haberman_283_3D", 65)])
def test_haberman(data_folder, name, fewest):
    cells = np.loadtxt(data_folder / "small" / f"{name}.csv", delimiter=",")
    model = assert_proves(fewest, cells[:, :3], cells[:, 3])
    assert np.count_nonzero(model.predict(cells[:, :3]) != cells[:, 3]) == fewest


@pytest.mark.parametrize("shape", [(200, 2), (80, 4), (30, 20), (40, 100)])
def test_the_margin_is_the_widest_and_the_fit_repeats(shape):
    X, y = noisy(*shape)
    X = X * np.linspace(1, 5, shape[1]) + 3
    model, again = (MinErrorClassifier(60).fit(X, y) for _ in range(2))
    assert model.coef_.tobytes() == again.coef_.tobytes()
    right, signs = model.predict(X) == y, np.where(y, 1, -1)
    w, b = cp.Variable(shape[1]), cp.Variable()
    shortest = cp.Problem(cp.Minimize(cp.norm(w)), [cp.multiply(signs[right], X[right] @ w + b) >= 1]).solve()
    margin = (signs * model.decision_function(X))[right].min() / np.linalg.norm(model.coef_)
    assert margin == pytest.approx(1 / shortest, rel=1e-3)


@pytest.mark.parametrize("X", [noisy(500, 15)[0], sparse.random(3000, 400, 0.02, "csr", random_state=0)])
def test_an_unfinished_search_is_no_worse_than_the_convex_planes(X):
    y = X @ np.resize([1.0, -1.0], X.shape[1]) + 2 * np.random.default_rng(1).standard_normal(X.shape[0]) > 0
    rivals = [sx.LogisticRegression(), sx.LinearSVC(), sx.LinearSVC(loss="hinge")]
    fewest = min(np.count_nonzero(rival.fit(X, y).predict(X) != y) for rival in rivals)
    model = MinErrorClassifier(1).fit(X, y)
    assert not model.optimal_
    assert model.lower_bound_ < model.n_errors_ == np.count_nonzero(model.predict(X) != y) <= fewest


def test_contradictory_rows_prove_a_wide_fit():
    X = sparse.random(50, 1000, 0.02, "csr", random_state=0)
    y = np.arange(50) % 2
    assert_proves(4, sparse.vstack([X, X[:4]]), np.append(y, 1 - y[:4]))


def test_conflicts_prove_a_fit_with_too_many_columns_for_boxes():
    X = noisy(300, 14)[0]
    y = X[:, 0] > 0
    y[X[:, 0].argsort()[-3:]] = False
    assert_proves(3, X, y)


@pytest.mark.parametrize("seed", range(1, 40, 4))
def test_conflicts_never_pass_the_fewest_errors(seed):
    rng, X, y = tied(seed)
    Z, weights = np.column_stack([np.ones(len(y)), X]) * np.where(y, 1, -1)[:, None], rng.random(len(y))
    *_, bound = pack_conflicts(Rows(Z, Z, weights), Z @ rng.standard_normal(3), rng)
    assert 0 < bound <= brute_force(X, y, weights) + 1e-12


def test_exact_arithmetic_sees_the_last_bit():
    on_a_line = np.array([[1, 0.25, 0.5], [1, 0.75, 1.5], [-1, -0.5, -1]])
    off_it = on_a_line + np.diag([0, 2.0**-53, 0])
    assert (cancel(on_a_line), independent_columns(on_a_line)) == (True, [0, 1])
    assert (cancel(off_it), independent_columns(off_it)) == (False, [0, 1, 2])
    assert not cancel(np.abs(on_a_line))


def test_rows_one_bit_apart_are_not_called_inseparable():
    model = MinErrorClassifier(0.3).fit([[0], [1], [np.nextafter(1, 2)], [2]], [0, 0, 1, 1])
    assert model.lower_bound_ == 0


def test_ctrl_c_leaves_no_model():
    def interrupt(message):
        if message == "annealing":
            raise KeyboardInterrupt

    model = MinErrorClassifier(math.inf)
    with pytest.raises(KeyboardInterrupt), progress.listening(interrupt):
        model.fit(*noisy(500, 15))
    assert not hasattr(model, "coef_")


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="3 classes"):
        MinErrorClassifier().fit([[0], [1], [2]], [0, 1, 2])
    with pytest.raises(InputError, match="time_limit"):
        MinErrorClassifier(-1).fit([[0], [1]], [0, 1])


@parametrize_with_checks([MinErrorClassifier(2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
