"""Estimators on Dask collections. With no client, these run on Dask's threads."""

import subprocess
import sys

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from oracles import reached
from problems import gaussian, text_like
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import separatrix as sx
from separatrix.core.errors import InputError

X, Y = gaussian(0, 300, 4, 3)
WEIGHTS = np.random.default_rng(0).integers(0, 3, 300) * (np.arange(300) >= 20)
NAMES = np.array(["ant", "bee", "cow"])
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(label=NAMES[Y], weight=WEIGHTS)


def uneven(array):
    return da.from_array(array, chunks=((20, 0, 130, 150), *array.shape[1:]))


def never(array):
    """Return an array that fails if it is ever computed."""

    def fail(block):
        raise AssertionError("The data was computed.")

    return uneven(array).map_blocks(fail, meta=array[:0])


@pytest.mark.parametrize(
    "estimator",
    [
        sx.LogisticRegression(tol=1e-12, class_weight="balanced"),
        sx.LinearSVC(tol=1e-12),
        sx.LinearRegression(),
        sx.Ridge(),
        sx.RidgeClassifier(),
        sx.MultinomialNB(),
        sx.ComplementNB(),
        sx.BernoulliNB(binarize=1.0),
        sx.PooledGaussianNB(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_every_method_agrees_with_memory(estimator):
    rows = np.abs(X)
    expected = clone(estimator).fit(rows, Y, WEIGHTS)
    lazy = da.from_array(rows, chunks=((20, 0, 130, 150), 3)), da.from_array(Y, 77), uneven(WEIGHTS)
    model = clone(estimator).fit(*lazy)
    np.testing.assert_allclose(model.coef_, expected.coef_, atol=1e-4)
    np.testing.assert_allclose(model.intercept_, expected.intercept_, atol=1e-4)
    assert model.score(*lazy) == pytest.approx(model.score(rows, Y, WEIGHTS), rel=1e-12)
    for name in ("predict", "predict_proba", "predict_log_proba", "decision_function"):
        if hasattr(model, name):
            answers, plain = getattr(model, name)(lazy[0]), getattr(model, name)(rows)
            assert (type(answers), answers.shape, answers.dtype) == (da.Array, plain.shape, plain.dtype)
            np.testing.assert_allclose(answers.compute(), plain, atol=1e-12)


@pytest.mark.parametrize("kind", ["str", "category"])
def test_filtered_frames_with_text_labels(kind):
    frame = dd.from_pandas(FRAME.astype({"label": kind, "weight": "Int64"}), npartitions=20)
    frame, kept = frame[frame.weight > 0], WEIGHTS > 0
    model = sx.LogisticRegression().fit(frame[list("abcd")], frame.label, frame.weight)
    best = sx.LogisticRegression(tol=1e-12).fit(X, Y, WEIGHTS)
    assert reached("logistic", model, X, Y, 1, WEIGHTS) <= reached("logistic", best, X, Y, 1, WEIGHTS) * (
        1 + 1e-6
    )
    assert (model.classes_.tolist(), model.feature_names_in_.tolist()) == (NAMES.tolist(), list("abcd"))
    answers = model.predict(frame[list("abcd")]).compute()
    assert answers.tolist() == model.predict(FRAME[list("abcd")][kept]).tolist()
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("bacd")])


def test_unknown_chunks_and_targets_in_memory():
    kept, targets = X[:, 0] > 0, np.column_stack([Y, X[:, 1] ** 2])
    rows = uneven(X)[uneven(kept)]
    model = sx.Ridge().fit(rows, targets[kept], 2.0)
    np.testing.assert_allclose(model.coef_, sx.Ridge().fit(X[kept], targets[kept], 2.0).coef_, atol=1e-9)
    assert model.score(rows, targets[kept]) == pytest.approx(model.score(X[kept], targets[kept]))


def test_sparse_chunks():
    rows, y = text_like(0, 300, 60)
    lazy = da.from_array(rows.toarray(), (110, 25)).map_blocks(sparse.csr_array)
    model, best = sx.LinearSVC().fit(lazy, y), sx.LinearSVC(tol=1e-12).fit(rows, y)
    assert reached("squared_hinge", model, rows, y) <= reached("squared_hinge", best, rows, y) * (1 + 1e-6)
    np.testing.assert_allclose(model.decision_function(lazy).compute(), model.decision_function(rows))


def test_a_class_with_no_weight_is_absent():
    model = sx.LogisticRegression().fit(uneven(X), uneven(NAMES[Y]), uneven(1.0 * (Y != 1)))
    assert model.classes_.tolist() == ["ant", "cow"]


def test_predicting_computes_nothing_and_outlives_a_refit():
    model = sx.Lasso(0.01).fit(X, Y)
    assert model.predict(never(X)).shape == (300,)
    lazy, expected = model.predict(uneven(X)), model.predict(X)
    model.fit(X, -Y)
    np.testing.assert_allclose(lazy.compute(), expected)
    with pytest.raises(NotFittedError):
        sx.Ridge().predict(never(X))


@pytest.mark.parametrize(
    "estimator",
    [
        sx.Perceptron(),
        sx.Lasso(),
        sx.LinearSVR(),
        sx.LogisticRegressionCV(),
        sx.RidgeCV(),
        sx.RuleClassifier(),
        sx.LinearSVC(loss="hinge"),
        sx.LinearSVC(probability=True),
        sx.LogisticRegression(l1_ratio=1),
    ],
    ids=repr,
)
def test_other_learners_refuse_before_computing(estimator):
    with pytest.raises(InputError, match="memory"):
        estimator.fit(never(X), never(Y))


def spoilt(array, place, value):
    array = array.astype(float)
    array[place] = value
    return uneven(array)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((spoilt(X, ([170, 31], [0, 2]), np.nan), Y), r"^X\[31, 2\] is NaN"),
        ((uneven(X), spoilt(Y, 222, np.nan)), r"^y\[222\] is NaN"),
        ((uneven(X), Y, spoilt(WEIGHTS, 151, -1)), r"^sample_weight\[151\] is -1"),
        ((uneven(X), Y, 0 * WEIGHTS), "nothing to fit"),
        ((uneven(X), 0 * Y), "one class"),
        ((uneven(X), None), "requires y"),
        ((uneven(X), uneven(Y)[1:]), "X has 300 rows and y has 299"),
        ((uneven(X)[:0], Y[:0]), "no rows"),
        ((uneven(Y), Y), "two dimensions"),
        ((dd.from_pandas(FRAME, npartitions=2), Y), "column 'label' holds"),
    ],
)
def test_bad_input_is_named_and_leaves_the_last_model(data, message):
    model = sx.LogisticRegression().fit(X[:, :2], Y)
    with pytest.raises(InputError, match=message):
        model.fit(*data)
    assert model.n_features_in_ == model.coef_.shape[1] == 2


def test_a_negative_count_is_named():
    with pytest.raises(InputError, match=r"X\[200, 1\] is -3.*PooledGaussianNB\.$"):
        sx.MultinomialNB().fit(spoilt(np.abs(X), (200, 1), -3), Y)


def test_a_bad_cell_is_named_in_predicting():
    model, rows = sx.Ridge().fit(X, Y), spoilt(X, (160, 3), np.inf)
    with pytest.raises(InputError, match=r"^X\[160, 3\] is inf"):
        model.predict(rows).compute()
    with pytest.raises(InputError, match=r"^X\[10, 3\] is inf.*within block 3"):
        model.predict(rows[uneven(Y) >= 0]).compute()


def test_plain_use_imports_no_dask():
    code = """
import sys, separatrix as sx, separatrix.cli.app
sx.Ridge().fit([[0], [1]], [0, 1]).score([[0], [1]], [0, 1])
print(sorted({"dask", "distributed"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
