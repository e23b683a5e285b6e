import pickle

import numpy as np
import oracles
import problems
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import separatrix as sx
from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.shards import ListedShards
from separatrix.estimators.mixed_bayes import MixedNB
from separatrix.estimators.sharded import Part, ShardedPath, fit_on_shards
from separatrix.estimators.tuning.choose import fold_fits
from separatrix.matrix.intake import as_matrix
from separatrix.objectives.losses import Logistic, SquaredHinge
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.task import Task
from separatrix.solvers.sharded import smooth
from separatrix.solvers.sharded.looks import Look, see
from separatrix.solvers.sharded.pieces import Rows

LOSSES = ["logistic", "squared_hinge"]


class Counted(ListedShards):
    """Counts rounds, and notes the most bytes that a piece sent back."""

    rounds = largest = 0

    def each(self, task):
        self.rounds += 1
        for result in super().each(task):
            self.largest = max(self.largest, len(pickle.dumps(result)))
            yield result


def cut(X, y, weights=None, by_label=False, count=4):
    """The first piece is empty."""
    order = np.argsort(y, kind="stable") if by_label else np.arange(len(y))
    pieces = [order[:0], *np.array_split(order, count)]
    return Counted([Part(X[rows], y[rows], None if weights is None else weights[rows]) for rows in pieces])


def fitted(estimator, shards, y=None):
    fit_on_shards(estimator := clone(estimator), shards, None if y is None else np.arange(y.max() + 1))
    return estimator


def assert_same_optimum(loss, X, y, weights=None, by_label=False, **options):
    shards = cut(X, y, weights, by_label)
    ours = fitted(oracles.estimator(loss, **options), shards, y)
    best = oracles.estimator(loss, tol=1e-8, **options).fit(X, y, weights)
    reached, optimum = (oracles.reached(loss, each, X, y, each.C, weights) for each in (ours, best))
    assert ours.converged_
    assert reached / optimum - 1 <= ours.gap_ + 1e-9 <= 1.001e-6
    return shards


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(30))
def test_awkward_problems_reach_the_optimum_within_their_gap(seed, loss):
    X, y, weights, options = problems.awkward(seed)
    if X.shape[1] > 300:
        X = X[:, :60]
    assert_same_optimum(loss, X, y, weights, by_label=seed % 2, **options)


# The tighter fit in memory may warn. Ours must still say that it converged.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", [334, 335, 401, 670, 676, 691, 717, 762, 771])
def test_a_brittle_margin_is_reached_from_a_stronger_penalty(seed):
    X, y, weights, options = problems.awkward(seed)
    assert_same_optimum("squared_hinge", X, y, weights, by_label=seed % 2, **options)


@pytest.mark.parametrize(("loss", "n_classes"), [(Logistic, 2), (Logistic, 3), (SquaredHinge, 2)])
def test_slopes_at_other_lengths_are_those_of_the_gradient_there(loss, n_classes):
    X, y = problems.gaussian(0, 9000, 3, n_classes)
    X[0] *= 1e6
    random = np.random.default_rng(0)
    rows = Rows(as_matrix(X), y, random.random(len(y)))
    objective = Task(rows.matrix, y, n_classes, rows.weights, loss, Penalty(0)).objective(0)
    plane, step = random.normal(size=(2, *objective.origin().shape))
    offsets = (-0.9, 0.0, 7.0)
    looks = [Look(plane, None, step, offsets), *(Look(plane + each * step, None) for each in offsets)]
    with np.errstate(all="ignore"):
        first, *others = see(lambda *_: objective, None, dict(enumerate(looks)), rows)
    np.testing.assert_allclose(first.slopes, [np.vdot(each.gradient, step) for each in others], rtol=1e-9)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("n_classes", [2, 4])
def test_tall_raw_data_takes_few_rounds_and_sends_no_rows(loss, n_classes):
    X, y = problems.gaussian(0, 60_000, 10, n_classes)
    shards = assert_same_optimum(loss, X * 10.0 ** np.arange(-3, 7) + 1000, y, by_label=True)
    assert shards.rounds <= (9 if loss == "logistic" else 12)
    assert shards.largest < 2000 + 9 * (11 * n_classes) ** 2


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("far", [1e6, 1e12])
def test_a_far_row_hides_nothing(loss, far):
    X, y = problems.gaussian(1, 400, 3)
    side = np.sign(sx.LogisticRegression().fit(X, y).coef_[0, 0]) * (2 * y[0] - 1)
    X[0, 0] = side * far
    assert_same_optimum(loss, X, y)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("n_classes", "raw"), [(2, False), (3, False), (2, True)])
def test_wide_sparse_data(loss, n_classes, raw):
    X, y = problems.text_like(0, 2000, 3000, n_classes)
    if raw:
        X = sparse.hstack([X, np.random.default_rng(0).normal(1.7e9, 1e7, (len(y), 1))], format="csr")
    assert assert_same_optimum(loss, X, y).rounds < 120


def test_softmax_with_a_gram_matrix_per_class(monkeypatch):
    monkeypatch.setattr(smooth, "_SMALL_MESSAGE", 3000)
    monkeypatch.setattr(smooth, "_LARGEST_MESSAGE", 3000)
    X, y = problems.gaussian(0, 3000, 20, 5)
    assert assert_same_optimum("logistic", X * np.geomspace(0.1, 1e4, 20) + 50, y).largest < 30_000


@pytest.mark.parametrize("class_weight", ["balanced", {"a": 3, "b": 0, "c": 1, "d": 1, "e": 1}])
@pytest.mark.parametrize("kind", [sx.LogisticRegression, sx.LinearSVC, sx.RidgeClassifier])
def test_class_weights_and_a_class_that_never_occurs(kind, class_weight):
    X, y = problems.gaussian(2, 500, 4, 4)
    labels, weights = np.array(list("abcde")), np.arange(500) % 3 * 50.0
    ours = kind(class_weight=class_weight, tol=1e-12)
    best = clone(ours).fit(X, labels[y], weights)
    fit_on_shards(ours, cut(np.asfortranarray(X), y, weights, by_label=True), labels)
    assert ours.classes_.tolist() == best.classes_.tolist()
    np.testing.assert_allclose(ours.decision_function(X), best.decision_function(X), atol=1e-4)


def test_no_penalty():
    X, y = problems.gaussian(3)
    ours, best = fitted(model := sx.LogisticRegression(C=np.inf), cut(X, y), y), clone(model).fit(X, y)
    np.testing.assert_allclose(ours.coef_, best.coef_, atol=1e-3)
    for column in (y, y * (np.arange(len(y)) < 20)):
        with pytest.warns(ConvergenceWarning, match="no finite optimum"):
            fitted(model, cut(np.column_stack([X, column]), y), y)


def test_running_out_of_iterations_warns():
    X, y = problems.gaussian(3)
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        assert not fitted(sx.LogisticRegression(max_iter=1), cut(X, y), y).converged_


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("aliased", [False, True])
@pytest.mark.parametrize("shape", [(), (1,), (2,)])
@pytest.mark.parametrize(
    "model",
    [sx.LinearRegression(), sx.Ridge(3), sx.Ridge(fit_intercept=False), sx.Ridge(positive=True)],
    ids=repr,
)
def test_least_squares(model, shape, aliased, form):
    rng = np.random.default_rng(0)
    flags = np.eye(3)[np.arange(300) // 100][:, 1 - aliased :]
    X = np.column_stack([rng.normal(size=(300, 3)) * [1e-3, 1, 1e7] + [0, 5, 1.7e9], flags])
    y = (X / X.std(axis=0)) @ rng.normal(size=(X.shape[1], *shape)) + rng.normal(size=(300, *shape))
    weights = rng.random(300) * (np.arange(300) >= 75)
    weights[0] = 2
    ours, best = fitted(model, shards := cut(form(X), y, weights)), clone(model).fit(X, y, weights)
    assert np.shape(ours.intercept_) == np.shape(best.intercept_)
    np.testing.assert_allclose(ours.coef_, best.coef_, rtol=1e-6, atol=1e-14, strict=True)
    np.testing.assert_allclose(ours.predict(X), best.predict(X), atol=1e-7)
    assert getattr(ours, "rank_", None) == getattr(best, "rank_", None)
    assert shards.rounds <= 2


@pytest.mark.parametrize("kind", [sx.Ridge, sx.RidgeClassifier])
def test_ridge_with_too_many_columns_for_a_gram_matrix(kind):
    X, y = problems.text_like(0, 600, 3000, 3)
    ours, best = fitted(kind(tol=1e-10), cut(X, y), y), kind(tol=1e-10).fit(X, y)
    assert ours.converged_
    np.testing.assert_allclose(ours.coef_, best.coef_, atol=1e-4)
    with pytest.raises(InputError, match="in memory"):
        fitted(kind(alpha=0), cut(X, y), y)


@pytest.mark.parametrize(
    "model",
    [sx.MultinomialNB(), sx.ComplementNB(), sx.BernoulliNB(), sx.PooledGaussianNB(), MixedNB([0, 1])],
    ids=repr,
)
def test_naive_bayes_takes_one_round(model):
    rng = np.random.default_rng(0)
    X, y, weights = rng.poisson(1, (200, 6)), rng.choice([0, 1, 3], 200), rng.random(200)
    ours, best = (
        fitted(model, shards := cut(X, y, weights, by_label=True), y),
        clone(model).fit(X, y, weights),
    )
    np.testing.assert_allclose(ours.predict_proba(X), best.predict_proba(X), rtol=1e-9)
    assert (ours.classes_.tolist(), shards.rounds) == ([0, 1, 3], 1)


@pytest.mark.parametrize(
    ("model", "first_rounds", "rounds_each"),
    [
        (sx.LogisticRegression(), 2, 3),
        (sx.LinearSVC(), 2, 3),
        (sx.RidgeClassifier(), 2, 0),
        (sx.MultinomialNB(), 1, 0),
    ],
    ids=repr,
)
def test_a_path_matches_separate_fits_in_fewer_rounds(model, first_rounds, rounds_each):
    X, y = problems.gaussian(0, 2000, 5, 3)
    X -= X.min()
    path = ShardedPath(model, shards := cut(X, y), np.arange(3))
    everything = Folds(len(y), np.arange(1), np.array([0, 1]))
    np.testing.assert_allclose(path.grid(), fold_fits(model, X, y, None, everything).grid())
    for value in path.grid():
        best = clone(model).set_params(**{path.parameter: value}).fit(X, y)
        np.testing.assert_allclose(path.fit(value).scores(X), best.decision_function(X), atol=0.03)
    assert path.converged
    assert shards.rounds <= first_rounds + rounds_each * len(path.grid())


@pytest.mark.parametrize(
    "model",
    [
        sx.Perceptron(),
        sx.Lasso(),
        sx.RidgeCV(),
        sx.LinearSVC(loss="hinge"),
        sx.LinearSVC(probability=True),
        sx.LogisticRegression(l1_ratio=1),
    ],
    ids=repr,
)
def test_other_learners_say_that_they_need_memory_and_read_nothing(model):
    X, y = problems.gaussian(0)
    with pytest.raises(InputError, match="needs all the rows in memory"):
        fitted(model, shards := cut(X, y), y)
    assert shards.rounds == 0


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (Part(np.ones((2, 3)), np.array([0, 1])), "2 columns and another 3"),
        (Part(np.full((2, 2), np.nan), np.array([0, 1])), "NaN"),
        (Part(np.ones((2, 2)), np.array([0, 2])), "numbered from 0 to 1"),
        (Part(np.ones((2, 2)), np.array([0])), "inconsistent"),
        (Part(np.ones((2, 2)), np.array([0, 1]), np.array([1.0, -1])), "not negative"),
        (Part(np.ones((2, 2)), np.array([0, 1]), np.array([1.0, 0])), "only one class"),
    ],
)
def test_bad_pieces_are_named_and_leave_the_estimator_unfitted(other, message):
    model = sx.LogisticRegression()
    with pytest.raises(InputError, match=message):
        fit_on_shards(model, ListedShards([Part(np.eye(2), np.array([0, 0])), other]), ["a", "b"])
    assert vars(model) == vars(sx.LogisticRegression())
