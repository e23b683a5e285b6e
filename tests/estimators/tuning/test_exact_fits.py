"""Each quick way through the folds, against a plain loop that refits on a copy of each fold's rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.model_selection import KFold, LeaveOneOut, RepeatedKFold, ShuffleSplit, TimeSeriesSplit

import separatrix as sx
from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.estimators.mixed_bayes import MixedNB
from separatrix.estimators.tuning import bayes_fits, ridge_fits
from separatrix.estimators.tuning.choose import fold_fits

SPLITS = {
    "shuffled": lambda X: KFold(4, shuffle=True, random_state=0).split(X),
    "repeated": lambda X: RepeatedKFold(n_splits=3, n_repeats=2, random_state=0).split(X),
    "overlapping": lambda X: ShuffleSplit(3, test_size=0.25, random_state=0).split(X),
    "in time": lambda X: TimeSeriesSplit(3).split(X),
    "single": lambda X: [(np.arange(5, X.shape[0] - 9), np.arange(X.shape[0] - 9, X.shape[0]))],
    "partial": lambda X: list(KFold(5).split(X))[1:4],
    "bootstrap": lambda X: [(np.random.default_rng(k).integers(X.shape[0], size=40), [k, 9]) for k in (0, 1)],
    "one out": lambda X: LeaveOneOut().split(X),
}
ALPHAS = [300, 30, 10, 1, 0.1, 1e-2, 5]  # Enough to bring the spectrum into use, and not all in order.


def plain_scores(estimator, X, y, weights, folds):
    labels, scores = np.unique(y), []
    for train, test in folds:
        own = None if weights is None else weights[train]
        seen = np.isin(labels, y[train] if own is None else y[train][own > 0])
        if not is_classifier(estimator):
            scores.append(clone(estimator).fit(X[train], y[train], own).predict(X[test]))
        elif len(labels) == 2 and not seen.all():
            scores.append(np.full(len(test), np.inf if seen[1] else -np.inf))
        else:
            wide = np.tile(np.where(seen, 0, -np.inf), (len(test), 1))
            if seen.sum() > 1:
                model = clone(estimator).fit(X[train], y[train], own)
                found = model.decision_function(X[test]).reshape(len(test), -1)
                wide[:, np.flatnonzero(seen)[-found.shape[1] :]] = found
            scores.append(wide[:, 1] if len(labels) == 2 else wide)
    return np.concatenate(scores)


def check(estimator, X, y, weights, split, alphas, tolerance=1e-7):
    folds = Folds.of(SPLITS[split](X), X.shape[0])
    fits = fold_fits(estimator, X, y, weights, folds)
    for alpha in alphas:
        fits.fit(alpha)
        scores = fits.scores()
        if split == "one out" and alpha != alphas[-1]:
            continue  # The plain loop is slow.
        plain = estimator if alpha is None else clone(estimator).set_params(alpha=alpha)
        assert_allclose(scores, plain_scores(plain, X, y, weights, folds), rtol=tolerance, atol=tolerance)
    rows = (fits.estimator._features(X[test]) for _, test in folds)
    by_models = np.concatenate([model.scores(own) for model, own in zip(fits.models(), rows, strict=True)])
    assert_allclose(by_models, scores, rtol=tolerance, atol=tolerance)
    assert fits.converged
    return fits


def example(seed, width=5, n_classes=0, height=36):
    """Counts, a target, and weights with some zeros. The last class has one row, so some fold lacks it."""
    random = np.random.default_rng(seed)
    X = random.poisson(0.8, (height, width)) * random.uniform(0.5, 1.5, (height, width))
    y = X[:, :3] @ [1, -2, 0.5] + random.normal(size=height)
    weights = random.uniform(0.2, 3, height) * (np.arange(height) % 7 != 3)
    if n_classes:
        y = np.arange(height) % max(n_classes - 1, 2)
        y[20] = n_classes - 1
    return X, y, weights


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("width", [5, 60])
@pytest.mark.parametrize("seed", range(4))
def test_ridge(split, width, seed):
    X, y, weights = example(seed, width)
    y = np.column_stack([y, X[:, 1] ** 2]) if seed == 1 else y
    X, weights = sparse.csr_array(X) if seed % 2 else X, weights if seed else None
    check(sx.Ridge(fit_intercept=seed != 2), X, y, weights, split, ALPHAS)


@pytest.mark.parametrize("split", ["shuffled", "in time", "one out"])
@pytest.mark.parametrize("width", [5, 60])
@pytest.mark.parametrize("n_classes", [2, 3, 4])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3}])
def test_ridge_classifier_with_a_rare_class(split, width, n_classes, class_weight):
    X, y, weights = example(n_classes, width, n_classes)
    check(sx.RidgeClassifier(class_weight=class_weight), X, y, weights, split, [2])


def awkward(kind, width):
    X, y, _ = example(3, width)
    if kind == "timestamp":
        X[:, 0] = 1.7e9 + 3e6 * np.arange(len(X))
    elif kind == "float32":
        X = (X + 1e4).astype(np.float32)
    elif kind == "aliases":
        X[:, 2:5] = np.eye(3)[np.arange(len(X)) % 3]
    elif kind == "nearly aliases":
        X[:, 4] = X[:, 3] + 1e-6 * X[:, 4]
    elif kind == "rare column":
        X[:, 4] = np.arange(len(X)) == 30
    elif kind == "late step":
        X[:, 4] = 0.1 + 1e5 * (np.arange(len(X)) > 12)
    elif kind == "outlier":
        X[7, 0] = 1e7
    elif kind == "twin rows":
        X[8] = X[9]
    return X, y


KINDS = [
    "timestamp",
    "float32",
    "aliases",
    "nearly aliases",
    "rare column",
    "late step",
    "outlier",
    "twin rows",
]


@pytest.mark.parametrize("split", ["shuffled", "in time", "one out"])
@pytest.mark.parametrize("width", [5, 60])
@pytest.mark.parametrize("kind", KINDS)
def test_awkward_columns_are_as_accurate_as_a_plain_fit(split, width, kind):
    X, y = awkward(kind, width)
    X = sparse.csr_array(X) if split == "in time" else X
    check(sx.LinearRegression(), X, y, None, split, [None], 1e-6)
    check(sx.Ridge(), X, y, None, split, [1e9, 1e6, 1e3, 1, 1e-6], 1e-6)


@pytest.mark.parametrize("estimator", [sx.Ridge(positive=True), sx.Ridge([1, 50])])
@pytest.mark.parametrize("split", ["shuffled", "one out"])
def test_bounds_and_an_alpha_for_each_target(estimator, split):
    X, y, weights = example(0)
    check(estimator, X, np.column_stack([y, -y]), weights, split, [None])


@pytest.mark.parametrize("width", [12, 90])
@pytest.mark.parametrize("split", ["shuffled", "single"])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("has_bias", [True, False])
def test_ridge_with_no_room_for_a_factor(monkeypatch, width, split, n_classes, has_bias):
    monkeypatch.setattr(ridge_fits, "has_room", lambda *_: False)
    X, y, weights = example(0, width, n_classes)
    estimator = sx.RidgeClassifier(tol=1e-13, fit_intercept=has_bias)
    fits = check(estimator, sparse.csr_array(X), y, weights, split, [30, 1], 1e-5)
    assert fits._way._tries_duals == (width == 90)


@pytest.mark.parametrize("split", ["shuffled", "one out"])
@pytest.mark.parametrize("width", [5, 60])
def test_ordinary_data_needs_no_refit(monkeypatch, split, width):
    X, y = awkward("timestamp" if width == 5 or split == "one out" else None, width)
    monkeypatch.setattr(sx.Ridge, "fit", None)
    fits = fold_fits(sx.Ridge(), X, y, None, Folds.of(SPLITS[split](X), len(X)))
    for alpha in fits.grid():
        fits.fit(alpha)
        assert np.isfinite(fits.scores()).all()


@pytest.mark.parametrize("split", [split for split in SPLITS if split != "one out"])
@pytest.mark.parametrize(
    ("estimator", "width"),
    [
        (sx.Lasso(tol=1e-11), 5),
        (sx.Lasso(tol=1e-11, positive=True, fit_intercept=False), 5),
        (sx.ElasticNet(tol=1e-11), 60),
        (sx.ElasticNet(tol=1e-11, positive=True), 600),
    ],
)
def test_lasso(split, estimator, width):
    X, y, weights = example(1, width)
    X, y = (sparse.csr_array(X), np.column_stack([y, X[:, 0]])) if width == 60 else (X, y)
    check(estimator, X, y, weights, split, [3, 0.3, 0.02], 1e-4)


@pytest.mark.parametrize("kind", KINDS[:6])
def test_lasso_on_awkward_columns(kind):
    check(sx.ElasticNet(tol=1e-11, l1_ratio=0.9), *awkward(kind, 5), None, "shuffled", [1, 0.01], 1e-4)


BAYES = [
    sx.MultinomialNB(),
    sx.MultinomialNB(fit_prior=False),
    sx.BernoulliNB(binarize=0.9),
    sx.ComplementNB(),
    sx.ComplementNB(norm=True),
    MixedNB([0, 1], groups=[[2, 3]]),
]


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("estimator", BAYES, ids=repr)
@pytest.mark.parametrize("n_classes", [2, 3, 4])
def test_naive_bayes_with_a_rare_class(split, estimator, n_classes):
    X, y, weights = example(n_classes, 7, n_classes)
    X, weights = (X, None) if n_classes == 3 else (sparse.csr_array(X), weights)
    fits = check(estimator, X, y, weights, split, [2, 0.01], 1e-9)
    if split == "one out" and not isinstance(estimator, MixedNB):
        assert not np.isnan(fits._patched(fits._counts)).any()


@pytest.mark.parametrize("split", ["shuffled", "one out"])
@pytest.mark.parametrize("estimator", BAYES[:5], ids=repr)
def test_naive_bayes_where_subtracting_would_cancel(split, estimator):
    X, y, weights = example(0, 30, 2)
    check(clone(estimator).set_params(alpha=np.linspace(0.1, 1, 30)), X, y, weights, split, [None], 1e-9)
    if not isinstance(estimator, sx.ComplementNB):  # Its own fit subtracts.
        X[4, 2] = 1e18
        check(estimator, X, y, weights, split, [1e-3], 1e-9)


@pytest.mark.parametrize("split", ["shuffled", "one out"])
@pytest.mark.parametrize("estimator", BAYES[1:5], ids=repr)
def test_naive_bayes_on_a_large_vocabulary(split, estimator):
    _, y, weights = example(0, 3, 4)
    X = 3 * sparse.random_array((36, 40_000), density=0.004, rng=0, format="csr", dtype=np.float32)
    check(estimator, X, y, weights, split, [0.1], 1e-9)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("kind", ["timestamp", "float32", "rare column"])
def test_gaussian_naive_bayes(split, kind):
    check(sx.PooledGaussianNB(), awkward(kind, 5)[0], example(0, 5, 4)[1], None, split, [None], 1e-6)


def test_normalised_complements_of_one_column():
    X, y, weights = example(0, 3, 4)
    check(sx.ComplementNB(norm=True), X[:, :1], y, weights, "shuffled", [100, 3, 1, 0.1])


@pytest.mark.parametrize("model_cost", [-(10**9), 10**9])
def test_a_given_prior_and_a_fold_of_one_class(monkeypatch, model_cost):
    monkeypatch.setattr(bayes_fits, "_MODEL_COST", model_cost)
    X, y, _ = example(0, 7, 2)
    check(sx.MultinomialNB(class_prior=[0.1, 0.9]), X, y, None, "shuffled", [1])
    for estimator in (sx.MultinomialNB(), sx.RidgeClassifier()):
        fits = check(estimator, X, 1 * (np.arange(len(X)) == 20), None, "shuffled", [1])
        assert_array_equal(fits.scores()[fits.folds.tested == 20], [-np.inf])


@pytest.mark.parametrize("estimator", [sx.Ridge(), sx.Lasso(), sx.MultinomialNB()])
def test_the_grid_follows_the_units_of_the_columns(estimator):
    X, y, _ = example(0, 5, 2)
    folds = Folds.of(SPLITS["shuffled"](X), len(X))
    grid, scaled = (fold_fits(estimator, X * unit, y, None, folds).grid(5) for unit in (1, 1000))
    assert_allclose(scaled / grid, 1e6 if isinstance(estimator, sx.Ridge) else 1e3)


@pytest.mark.parametrize("estimator", [sx.Ridge(), sx.Lasso(), sx.MultinomialNB()])
def test_a_fold_with_no_weight_is_refused(estimator):
    X, y, _ = example(0, 5, 2)

    def run():
        fits = fold_fits(estimator, X, y, 1.0 * (np.arange(len(X)) < 9), Folds.of(KFold(4).split(X), len(X)))
        fits.fit()
        fits.scores()

    with pytest.raises(InputError, match="one fold's training rows"):
        run()
