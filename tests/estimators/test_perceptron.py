import inspect
import pickle

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import gaussian, text_like
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx

IN_ORDER = {"shuffle": False, "tol": None}
ORDER_MATTERS = "k repeats of a row are k separate chances of a mistake, and a weight is one larger step"


def textbook(X, y, passes, margin=0.0, step=1.0):
    """Return the plane after every visit, and the (pass, row) of every mistake."""
    plane, planes, mistakes = np.zeros(X.shape[1] + 1), [], []
    for epoch in range(1, passes + 1):
        for row, (x, sign) in enumerate(zip(np.column_stack([X, np.ones(len(X))]), 2 * y - 1, strict=True)):
            if sign * (plane @ x) <= margin:
                plane = plane + step * sign * x
                mistakes.append((epoch, row))
            planes.append(plane)
    return np.array(planes), mistakes


def separable(seed, n_rows=100, n_columns=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, (X @ rng.normal(size=n_columns) > 0.3).astype(int)


def planes_of(model):
    return np.column_stack([model.coef_, model.intercept_])


@parametrize_with_checks(
    [sx.Perceptron(), sx.Perceptron(average=True), sx.Perceptron(pocket=True, margin=1.0)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": ORDER_MATTERS,
        "check_sample_weight_equivalence_on_sparse_data": ORDER_MATTERS,
    },
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, np.float32])
@pytest.mark.parametrize(("margin", "step"), [(0, 1), (3, 0.5)])
def test_the_textbook_update_for_update(container, margin, step):
    X, y = gaussian(0, n_rows=60, n_columns=20, noise=3)
    X = np.round(X)  # Whole numbers put rows exactly on the plane.
    planes, mistakes = textbook(X, y, 4, margin, step)
    options = {"max_iter": 4, "margin": margin, "eta0": step, **IN_ORDER}
    model = sx.Perceptron(trace=True, **options).fit(container(X), y)
    assert [(update.epoch, update.row) for update in model.trace_] == mistakes
    expected = [planes[(epoch - 1) * len(X) + row] for epoch, row in mistakes]
    assert_array_equal([[*update.weights, update.bias] for update in model.trace_], expected)
    assert_array_equal(planes_of(model), planes[-1:])
    assert (model.n_mistakes_, model.converged_) == (len(mistakes), False)
    averaged = sx.Perceptron(average=True, **options).fit(container(X), y)
    assert_allclose(planes_of(averaged)[0], planes.mean(axis=0), atol=1e-12)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"class_weight": {0: 3, 1: 0.5}},
        {"eta0": 0.1, "fit_intercept": False, "n_iter_no_change": 2},
        {"max_iter": 5, "tol": None, "penalty": "l2", "alpha": 0.1},
        {"max_iter": 5, "tol": None, "penalty": "l1", "alpha": 0.01},
        {"max_iter": 5, "tol": None, "penalty": "elasticnet", "alpha": 0.01},
    ],
)
def test_the_same_model_as_scikit_learn_where_no_plane_separates(options, n_classes):
    X, y = gaussian(1, n_classes=n_classes)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    ours, theirs = (
        home.Perceptron(shuffle=False, **options).fit(X, y, sample_weight=weights)
        for home in (sx, linear_model)
    )
    assert_allclose(planes_of(ours), planes_of(theirs), atol=1e-9)
    assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)
    assert theirs.get_params().keys() <= inspect.signature(sx.Perceptron).parameters.keys()


def test_a_penalty_gives_one_model_for_dense_and_sparse_rows():
    X, y = text_like(0)
    model = sx.Perceptron(penalty="elasticnet", alpha=0.001, max_iter=3, tol=None)
    assert_allclose(planes_of(model.fit(X, y)), planes_of(model.fit(X.toarray(), y)), atol=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_separable_rows_end_with_no_error_within_the_bound(seed):
    X, y = separable(seed)
    model = sx.Perceptron().fit(X, y)
    assert model.converged_
    assert model.hyperplane_.margin(X, y) > 0
    assert model.n_mistakes_ <= model.mistake_bound(X, y) < np.inf


def test_a_stall_with_many_mistakes_is_no_proof_that_there_is_no_plane():
    X, y = separable(1, n_rows=400, n_columns=2)
    model = sx.Perceptron(tol=100, n_iter_no_change=1, trace=True).fit(X + 3, y)
    assert sum(update.epoch == 2 for update in model.trace_) > 12
    assert model.converged_


def test_separable_text_ends_with_no_error():
    X, y = text_like(1, n_rows=1000, n_columns=3000, n_classes=3)
    model = sx.Perceptron(n_iter_no_change=1, tol=1).fit(X, y)
    assert (model.converged_, model.score(X, y)) == (True, 1)


def test_text_with_two_rows_in_conflict_is_given_up_after_the_rest_are_learnt():
    X, y = text_like(1, n_rows=500, n_columns=3000)
    X, y = sparse.vstack([X, X[[0]]]), np.append(y, 1 - y[0])
    model = sx.Perceptron().fit(X, y)
    assert not model.converged_
    assert model.n_iter_ < 200
    assert model.score(X, y) > 0.98


def test_the_bound_uses_the_widest_margin():
    X, y = separable(0)
    folded, plane = np.column_stack([X, np.ones(len(X))]), cp.Variable(X.shape[1] + 1)
    shortest = cp.Problem(cp.Minimize(cp.sum_squares(plane)), [cp.multiply(2 * y - 1, folded @ plane) >= 1])
    squared_radius, inverse_square = (folded**2).sum(axis=1).max(), shortest.solve(cp.CLARABEL)
    assert sx.Perceptron().mistake_bound(X, y) == pytest.approx(squared_radius * inverse_square, rel=1e-4)
    wide = sx.Perceptron(margin=5, eta0=2)
    assert wide.mistake_bound(X, y) == pytest.approx((squared_radius + 5) * inverse_square, rel=1e-4)
    assert (wide.fit(X, y).decision_function(X) * (2 * y - 1)).min() > 5


def test_xor_is_given_up_at_once():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    model = sx.Perceptron().fit(X, y)
    assert (model.converged_, model.mistake_bound(X, y)) == (False, np.inf)
    assert model.n_iter_ < 30


def test_running_out_of_passes_on_separable_rows_says_so():
    with pytest.warns(ConvergenceWarning, match="after 100 passes. A plane does separate"):
        sx.Perceptron(max_iter=100).fit([[1990], [2000], [2010], [2020]], [0, 0, 1, 1])


@pytest.mark.parametrize("seed", range(3))
def test_the_pocket_holds_the_best_of_the_last_and_the_longest_lived_planes(seed):
    X, y = gaussian(seed)
    planes, mistakes = textbook(X, y, 6)
    errors = ((planes[:, :-1] @ X.T + planes[:, -1:] > 0) != y).sum(axis=1).reshape(6, -1)
    candidates = list(errors[:, -1])
    for epoch in range(1, 7):
        rows = [-1, *(row for when, row in mistakes if when == epoch), len(X)]
        candidates.append(errors[epoch - 1, rows[np.diff(rows).argmax()] + 1])
    model = sx.Perceptron(pocket=True, max_iter=6, **IN_ORDER).fit(X, y)
    assert (model.predict(X) != y).sum() == min(candidates) < errors[-1, -1]


@pytest.mark.parametrize("average", [False, True])
def test_batches_make_the_same_updates_as_a_fit(average):
    X, y = gaussian(2, n_classes=3)
    streamed = sx.Perceptron(average=average, shuffle=False, trace=True)
    for batch in 2 * np.split(np.arange(len(y)), [1, 50, 120]):
        streamed = pickle.loads(pickle.dumps(streamed.partial_fit(X[batch], y[batch], classes=[0, 1, 2])))
    whole = sx.Perceptron(average=average, max_iter=2, **IN_ORDER).fit(X, y)
    assert_allclose(planes_of(streamed), planes_of(whole), atol=1e-12)
    assert streamed.n_mistakes_ == whole.n_mistakes_ == len(streamed.trace_)


def test_a_fit_can_begin_from_a_plane():
    X, y = gaussian(3)
    first, both = (sx.Perceptron(max_iter=n, warm_start=True, **IN_ORDER).fit(X, y) for n in (1, 2))
    given = sx.Perceptron(max_iter=1, **IN_ORDER).fit(
        X, y, coef_init=first.coef_[0], intercept_init=first.intercept_
    )
    assert_array_equal(planes_of(given), planes_of(both))
    assert_array_equal(planes_of(first.fit(X, y)), planes_of(both))


@pytest.mark.parametrize("options", [{}, {"average": True}, {"pocket": True}, {"early_stopping": True}])
def test_rows_of_weight_zero_are_absent(options):
    X, y = gaussian(4, n_classes=4)
    kept = (np.arange(len(y)) % 3 > 0) & (y != 2)
    weighted, dropped = (
        sx.Perceptron(**options).fit(X, y, kept),
        sx.Perceptron(**options).fit(X[kept], y[kept]),
    )
    assert_array_equal(planes_of(weighted), planes_of(dropped))


def test_early_stopping_never_learns_from_its_held_out_rows():
    X, y = np.eye(40), np.arange(40) % 2
    model = sx.Perceptron(early_stopping=True, validation_fraction=0.25, fit_intercept=False).fit(X, y)
    assert np.bincount(y[model.coef_[0] == 0]).tolist() == [5, 5]


def test_the_seed_sets_the_order_and_threads_change_nothing(monkeypatch):
    X, y = gaussian(5, n_rows=4000, n_columns=60, n_classes=5)
    fits = []
    for threads, seed in [("1", 1), ("3", 1), ("3", 2)]:
        monkeypatch.setenv("SEPARATRIX_THREADS", threads)
        fits.append(sx.Perceptron(max_iter=3, tol=None, random_state=seed).fit(X, y).coef_.tobytes())
    assert fits[0] == fits[1] != fits[2]


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({"average": True, "pocket": True}, {}, "only one"),
        ({"penalty": "l2", "trace": True}, {}, "trace=True needs penalty=None"),
        ({"penalty": "elasticnet", "l1_ratio": 2}, {}, "l1_ratio must be from 0 to 1"),
        ({"margin": -1}, {}, "margin must be a non-negative"),
        ({"max_iter": 0}, {}, "max_iter must be a positive"),
        ({"eta0": 1e305, "max_iter": 1}, {}, "overflow"),
        ({"early_stopping": True, "validation_fraction": 1}, {}, "below 1"),
        ({}, {"coef_init": [1, 2]}, r"shape \(1, 5\)"),
    ],
)
def test_bad_options_are_named_and_leave_no_model(options, arguments, message):
    model, (X, y) = sx.Perceptron(**options), gaussian(6)
    with pytest.raises(sx.InputError, match=message):
        model.fit(1e6 * X, y, **arguments)
    assert not hasattr(model, "n_mistakes_")


def test_a_trace_too_large_to_keep_is_refused():
    X = sparse.eye_array(20_000, format="csr")
    with pytest.raises(sx.InputError, match="A trace of 20,000 updates"):
        sx.Perceptron(trace=True, fit_intercept=False).fit(X, np.arange(20_000) % 2)
