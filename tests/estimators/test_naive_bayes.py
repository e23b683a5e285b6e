import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import gaussian, text_like
from scipy import sparse, special, stats
from sklearn import naive_bayes
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix.estimators.mixed_bayes import MixedNB

COUNTING = ["MultinomialNB", "BernoulliNB", "ComplementNB"]
ALL = [sx.MultinomialNB, sx.BernoulliNB, sx.ComplementNB, sx.PooledGaussianNB, MixedNB]
EXACT = {"rtol": 1e-9, "atol": 1e-9}


def counts(seed, n_classes=3, n_rows=120):
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n_rows)
    return rng.poisson(rng.uniform(0.1, 2, (n_classes, 8))[y]).astype(float), y


def gaussian_log_likelihoods(X, y):
    means = np.array([X[y == k].mean(axis=0) for k in np.unique(y)])
    deviations = np.sqrt(np.mean((X - means[y]) ** 2, axis=0))
    return stats.norm.logpdf(X[:, None], means, deviations).sum(axis=2)


@parametrize_with_checks([learner() for learner in ALL])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in COUNTING),
        *((name, {"alpha": np.linspace(0.1, 2, 8), "fit_prior": False}) for name in COUNTING[::2]),
        ("MultinomialNB", {"alpha": 0}),
        ("BernoulliNB", {"binarize": 1.0, "alpha": 0.3}),
        ("ComplementNB", {"norm": True}),
    ],
)
def test_the_same_model_as_scikit_learn(name, options, n_classes, container):
    X, classes = counts(0, n_classes)
    X, y, weights = container(X), np.array(list("wxyz"))[classes], np.random.default_rng(1).random(len(X))
    ours, theirs = (getattr(home, name)(**options).fit(X, y, weights) for home in (sx, naive_bayes))
    assert inspect.signature(type(ours)).parameters.keys() == theirs.get_params().keys()
    for attribute in (name for name in vars(theirs) if name.endswith("_") and name != "classes_"):
        assert_allclose(getattr(ours, attribute), getattr(theirs, attribute), err_msg=attribute, **EXACT)
    for method in ("predict_proba", "predict_log_proba", "predict_joint_log_proba"):
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), err_msg=method, **EXACT)
    assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("learner", [sx.MultinomialNB, sx.ComplementNB, MixedNB])
def test_scores_are_log_odds_from_the_weights_even_when_sparsified(learner):
    """scikit-learn's own checks of these two methods use negative cells, and so pass these learners by."""
    X, y = counts(9, n_classes=2)
    model = learner().fit(X, y)
    scores = X @ model.coef_[0] + model.intercept_
    assert_allclose(special.expit(scores), model.predict_proba(X)[:, 1], **EXACT)
    assert_allclose(model.sparsify().decision_function(X), scores, **EXACT)
    assert sparse.issparse(model.coef_)


@pytest.mark.parametrize("name", COUNTING)
def test_threads_that_share_a_class_miss_no_row(name, monkeypatch):
    monkeypatch.setenv("SEPARATRIX_THREADS", "5")
    X, y = text_like(0, n_rows=9000, n_columns=40_000, n_classes=3, words=150)
    y[:6000] = 1
    prior = [0.2, 0.5, 0.3]
    ours, theirs = (getattr(home, name)(class_prior=prior).fit(X, y) for home in (sx, naive_bayes))
    assert_allclose(ours.feature_count_, theirs.feature_count_, **EXACT)
    assert_allclose(ours.predict_log_proba(X[:200]), theirs.predict_log_proba(X[:200]), **EXACT)


@pytest.mark.parametrize("learner", ALL)
def test_batches_sorted_by_class_give_the_whole_fit(learner):
    X, y = counts(2)
    streamed = learner()
    for batch in np.array_split(np.argsort(y), 7):
        streamed = pickle.loads(pickle.dumps(streamed.partial_fit(X[batch], y[batch], classes=[0, 1, 2])))
    assert_allclose(streamed.decision_function(X), learner().fit(X, y).decision_function(X), **EXACT)


@pytest.mark.parametrize("learner", [sx.MultinomialNB, sx.BernoulliNB, sx.PooledGaussianNB])
@pytest.mark.parametrize("classes", [[0, 1], [0, 1, 2]])
def test_a_class_not_yet_seen_is_never_predicted(learner, classes):
    X, y = counts(3)
    model = learner().partial_fit(X[y == 1], y[y == 1], classes=classes)
    assert (model.predict(1000 * X) == 1).all()
    assert (model.predict_proba(X)[:, 1] == 1).all()


@pytest.mark.parametrize("learner", ALL)
def test_a_weight_is_a_repeat_count_in_any_container(learner):
    X, y = counts(4)
    repeats = np.random.default_rng(0).integers(4, size=len(y)) * (y != 1)
    expected = learner().fit(X.repeat(repeats, axis=0), y.repeat(repeats))
    for container in (sparse.csc_matrix, np.asfortranarray, np.float32, np.uint8):
        model = learner().fit(container(X), y, repeats)
        assert model.classes_.tolist() == [0, 2]
        assert_allclose(model.decision_function(container(X)), expected.decision_function(X), **EXACT)


def test_bernoulli_adds_up_repeated_entries_before_the_threshold():
    X, y = counts(5)
    clean = sparse.csr_array(X)
    halves = sparse.csr_array((clean.data.repeat(2) / 2, clean.indices.repeat(2), 2 * clean.indptr), X.shape)
    model = sx.BernoulliNB(binarize=1).fit(halves, y)
    assert_allclose(model.predict_proba(halves), sx.BernoulliNB(binarize=1).fit(X, y).predict_proba(X))
    assert halves.nnz == 2 * clean.nnz


@pytest.mark.parametrize("learner", [sx.MultinomialNB, sx.BernoulliNB])
def test_without_smoothing_an_unseen_word_rules_a_class_out(learner):
    model = learner(alpha=0).fit([[1, 0, 0], [1, 1, 0]], ["a", "b"])
    assert_allclose(model.predict_proba([[1, 1, 0], [1, 1, 1]]), [[0, 1], [0, 1]], atol=1e-200)
    with pytest.warns(UserWarning, match="alpha is too small"):
        learner(alpha=0, force_alpha=False).fit([[1, 0], [0, 1]], [0, 1])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_pooled_gaussian_follows_bayes_rule(n_classes):
    X, y = gaussian(0, n_classes=n_classes)
    prior = np.arange(1, n_classes + 1) / sum(range(n_classes + 1))
    expected = special.log_softmax(gaussian_log_likelihoods(X, y) + np.log(prior), axis=1)
    model = sx.PooledGaussianNB(priors=prior, var_smoothing=0).fit(X, y)
    assert_allclose(model.predict_log_proba(X), expected, **EXACT)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_pooled_gaussian_ignores_units_origins_and_constants(container):
    X, y = gaussian(1, n_classes=3)
    X[:, 2:] = X[:, 2:] > 0
    raw = np.column_stack([X * [60, 1e-30, 1, 1, 1e30] + [1.7e9, 0, 0, 0, 0], np.full(len(X), 0.1)])
    model = sx.PooledGaussianNB()
    for batch in np.array_split(np.arange(len(X)), 3):
        model.partial_fit(container(raw[batch]), y[batch], classes=[0, 1, 2])
    expected = sx.PooledGaussianNB().fit(X, y).predict_proba(X)
    assert_allclose(model.predict_proba(container(raw)), expected, atol=1e-6)
    assert not model.coef_[:, -1].any()


def test_pooled_gaussian_on_float32_far_from_zero():
    X, y = gaussian(2, n_rows=20_000)
    X = (X + 1e4).astype(np.float32)
    centred = X.astype(np.float64) - 1e4
    expected = sx.PooledGaussianNB().fit(centred, y).decision_function(centred)
    assert_allclose(sx.PooledGaussianNB().fit(X, y).decision_function(X), expected, atol=1e-7)


def test_a_column_that_never_varies_within_a_class_decides():
    X, y = gaussian(3)
    X[:, 0] = y
    for smoothing in (0, 1e-9):
        assert sx.PooledGaussianNB(var_smoothing=smoothing).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_mixed_table_adds_up_its_parts(n_classes, container):
    words, y = counts(6, n_classes)
    rng = np.random.default_rng(7)
    measured = rng.normal(size=(len(y), 2)) + y[:, None]
    levels = np.column_stack([rng.binomial(size - 1, 0.3 + 0.2 * y) for size in (2, 3, 4)])
    X = np.column_stack([levels[:, 0], measured, np.eye(3)[levels[:, 1]], np.eye(4)[levels[:, 2]], words])
    joint = (
        gaussian_log_likelihoods(measured, y)
        + naive_bayes.CategoricalNB(alpha=0.5).fit(levels, y).predict_joint_log_proba(levels)
        + naive_bayes.MultinomialNB(alpha=0.5, fit_prior=False).fit(words, y).predict_joint_log_proba(words)
    )
    model = MixedNB([1, 2], groups=[[0], range(3, 6), range(6, 10)], alpha=0.5, var_smoothing=0)
    assert_allclose(model.fit(container(X), y).predict_log_proba(X), special.log_softmax(joint, 1), **EXACT)


@pytest.mark.parametrize(
    ("model", "cell", "message"),
    [
        (sx.MultinomialNB(), -2, r"X\[3, 1\] is -2, which is no count"),
        (sx.ComplementNB(), np.nan, r"X\[3, 1\] is NaN"),
        (sx.BernoulliNB(binarize=None), 2, r"X\[3, 1\] is 2, but binarize=None"),
        (sx.BernoulliNB(binarize=-1), 1, "binarize must be a non-negative"),
        (sx.MultinomialNB(alpha=-1), 1, "alpha must be a non-negative"),
        (sx.MultinomialNB(alpha=[1, 1]), 1, "but X has 3 columns"),
        (sx.MultinomialNB(class_prior=[1]), 1, "class_prior has 1"),
        (sx.PooledGaussianNB(priors=[2, -1]), 1, "priors must hold probabilities"),
        (MixedNB([0]), -2, r"X\[3, 1\] is -2.*gaussian_columns"),
        (MixedNB(groups=[[1]]), 2, r"X\[3, 1\] is 2.*0/1 flag"),
        (MixedNB([3]), 1, "from 0 to 2"),
        (MixedNB([0], groups=[[0, 1]]), 1, "Column 0 is listed twice"),
    ],
)
def test_bad_input_is_named_and_leaves_no_model(model, cell, message):
    X = np.ones((4, 3))
    X[3, 1] = cell
    with pytest.raises(sx.InputError, match=message):
        model.fit(X, [0, 1, 0, 1])
    assert not hasattr(model, "classes_")


def test_a_bad_batch_is_named_and_changes_nothing():
    X, y = counts(8)
    with pytest.raises(sx.InputError, match="classes must be passed"):
        sx.MultinomialNB().partial_fit(X, y)
    model = sx.MultinomialNB().partial_fit(X, y, classes=[0, 1, 2])
    with pytest.raises(sx.InputError, match="y holds 3"):
        model.partial_fit(X, y + 1)
    with pytest.raises(sx.InputError, match="not the same"):
        model.partial_fit(X, y, classes=[0, 1, 2, 3])
    with pytest.raises(sx.InputError, match="alpha"):
        model.set_params(alpha=-1).partial_fit(X, y)
    assert model.set_params(alpha=1).partial_fit(X, y).class_count_.sum() == 2 * len(y)
