import json
import pickle
import warnings
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import ShuffleSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import separatrix as sx

OURS = [
    sx.LogisticRegression(tol=1e-12),
    sx.LogisticRegression(tol=1e-12, class_weight="balanced", l1_ratio=0.5),
    sx.LinearSVC(tol=1e-12),
    sx.RidgeClassifier(class_weight="balanced"),
    sx.MultinomialNB(),
    sx.BernoulliNB(binarize=1),
    sx.ComplementNB(),
    sx.PooledGaussianNB(),
    sx.LinearRegression(),
    sx.Ridge(alpha=3),
    sx.Lasso(alpha=0.05, tol=1e-12),
    sx.LinearSVR(loss="squared_epsilon_insensitive", tol=1e-12),
]


def rows(seed, n=60, classes=3):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=n)
    X = rng.exponential(size=(n, 4)) * (rng.random((n, 4)) < 0.9) * (1 + (y[:, None] == np.arange(4)))
    return X, np.array(["ant", "bee", "cat"])[y], X @ [1, -1, 0, 2] + rng.normal(size=n)


@pytest.mark.parametrize("estimator", OURS, ids=lambda estimator: type(estimator).__name__)
@pytest.mark.parametrize("seed", range(6))
def test_the_quick_way_agrees_with_a_plain_loop(estimator, seed):
    X, labels, amounts = rows(seed, classes=2 + seed % 2)
    rng, y = np.random.default_rng(seed), labels if is_classifier(estimator) else amounts
    options = [
        {},
        {"cv": "loo"},
        {"repeats": 2},
        {"groups": rng.integers(12, size=60)},
        {"time": np.r_[np.zeros(30), rng.integers(1, 9, size=30)]},
        {"cv": ShuffleSplit(3, train_size=0.6, test_size=0.2, random_state=0)},
    ][seed]
    X, weights = sparse.csr_array(X) if seed % 3 == 0 else X, rng.integers(4, size=60) if seed > 1 else None
    found = sx.cross_validate(estimator, X, y, sample_weight=weights, **options)

    weights, models = np.ones(60) if weights is None else weights, []
    for train, test in found.folds:
        models.append((clone(estimator).fit(X[train], y[train], weights[train]), X[test]))
    tested, order = found.folds.tested, np.argsort(found.folds.tested, kind="stable")
    answers = np.concatenate([model.predict(X_test) for model, X_test in models])
    if is_classifier(estimator):
        assert found.predictions.tolist() == answers[order].tolist()
        assert found.error == pytest.approx(np.average(answers != y[tested], weights=weights[tested]))
    else:
        assert found.predictions == pytest.approx(answers[order], abs=1e-4)
        expected = metrics.root_mean_squared_error(y[tested], answers, sample_weight=weights[tested])
        assert found.error == pytest.approx(expected, rel=1e-4)
    if hasattr(estimator, "predict_proba"):
        expected = np.concatenate([model.predict_proba(X_test) for model, X_test in models])
        assert found.probabilities == pytest.approx(expected[order], abs=1e-4)


@pytest.mark.parametrize(
    "estimator", [sx.LogisticRegression(tol=1e-12), KNeighborsClassifier(), sx.LinearSVC(probability=True)]
)
def test_a_classifiers_figures_are_those_of_its_held_out_answers(estimator):
    X, y, _ = rows(0, classes=2)
    found = sx.cross_validate(estimator, X, y, positive="ant")
    answers = cross_val_predict(estimator, X, y, cv=list(found.folds))
    chances = cross_val_predict(estimator, X, y, cv=list(found.folds), method="predict_proba")
    assert found.fold_errors == pytest.approx([np.mean(answers[test] != y[test]) for _, test in found.folds])
    assert found.confusion_matrix.tolist() == metrics.confusion_matrix(y, answers).tolist()
    assert found.recall == metrics.recall_score(y, answers, pos_label="ant")
    assert found.auc == pytest.approx(metrics.roc_auc_score(y, chances[:, 1]))
    assert found.log_loss == pytest.approx(metrics.log_loss(y, chances), rel=1e-4)
    assert found.baseline_error == pytest.approx(min(np.mean(y == "ant"), np.mean(y == "bee")))
    assert json.loads(json.dumps(found.to_dict()))["interval"] == list(found.interval)
    assert str(pickle.loads(pickle.dumps(found))).startswith("Cross-validated error of the algorithm")


@pytest.mark.parametrize("targets", [1, 2])
def test_a_regressors_figures_are_those_of_its_held_out_answers(targets):
    X, _, y = rows(0)
    y = y if targets == 1 else np.column_stack([y, 100 + X[:, 0]])
    found = sx.cross_validate(sx.Ridge(), X, y)
    answers = cross_val_predict(sx.Ridge(), X, y, cv=list(found.folds))
    assert found.r2 == pytest.approx(metrics.r2_score(y, answers, multioutput="variance_weighted"))
    assert found.mae == pytest.approx(metrics.mean_absolute_error(y, answers))
    assert found.baseline_error == pytest.approx(y.var(axis=0).mean() ** 0.5)
    assert not hasattr(found, "auc")


def cases():
    X, y, _ = rows(1)
    table = {"size": X[:, 0], "colour": np.where(X[:, 1] > 1, "red", "blue")}
    encoder = make_column_transformer((OneHotEncoder(), ["colour"]), (StandardScaler(), ["size"]))
    texts = [" ".join(f"word{j}" for j in np.flatnonzero(row > 1)) for row in X]
    yield make_pipeline(encoder, sx.LogisticRegression()), pd.DataFrame(table, index=range(60, 0, -1)), y
    yield make_pipeline(encoder, sx.LinearSVC()), pl.DataFrame(table), pl.Series(y)
    yield make_pipeline(CountVectorizer(), sx.MultinomialNB()), texts, y.tolist()
    yield (
        make_pipeline(OneHotEncoder(handle_unknown="ignore"), "passthrough", sx.RidgeClassifier()),
        X.round(),
        y,
    )
    yield make_pipeline(Normalizer(), sx.Perceptron()), sparse.coo_array(X), y
    yield sx.MultinomialNB(), pd.DataFrame(X, columns=list("abcd")), pd.Series(y, dtype="category")
    yield sx.BernoulliNB(), X.tolist(), y
    yield SVC(kernel="precomputed"), X @ X.T, y


@pytest.mark.parametrize(("estimator", "X", "y"), list(cases()))
def test_any_estimator_and_container_agrees_with_scikit_learn(estimator, X, y):
    found = sx.cross_validate(estimator, X, y)
    assert (
        found.predictions.tolist()
        == cross_val_predict(estimator, X, np.array(y), cv=list(found.folds)).tolist()
    )


def test_columns_are_chosen_inside_each_fold():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 3000)), np.arange(100) % 2
    low, high = sx.cross_validate(make_pipeline(SelectKBest(k=30), sx.LogisticRegression()), X, y).interval
    assert low < 0.5 < high
    assert sx.cross_validate(sx.LogisticRegression(), SelectKBest(k=30).fit_transform(X, y), y).error < 0.2


def test_groups_stop_a_learner_from_recognising_copies():
    rng, groups = np.random.default_rng(0), np.arange(500) // 5
    X, y = rng.normal(size=(100, 200))[groups], groups % 2
    low, high = sx.cross_validate(sx.LinearSVC(), X, y, groups=groups).interval
    assert low < 0.5 < high
    assert sx.cross_validate(sx.LinearSVC(), X, y).error < 0.05


@pytest.mark.parametrize("estimator", [sx.LogisticRegression(), sx.MultinomialNB(), DecisionTreeClassifier()])
@pytest.mark.parametrize("classes", [1, 2])
def test_a_class_missing_from_a_fold_keeps_its_column(estimator, classes):
    X, y, _ = rows(0, classes=classes)
    y[7] = "ape"
    found = sx.cross_validate(estimator, X, y)
    assert found.classes[1] == "ape"
    assert found.probabilities.sum(axis=1) == pytest.approx(1)
    assert found.probabilities[7, 1] == found.per_class["ape"].recall == 0
    assert np.isfinite([*found.fold_errors, found.log_loss, found.auc]).all()


def test_weights_are_repeats_that_stay_together():
    X, y, _ = rows(2)
    counts, pipeline = np.arange(60) % 4, make_pipeline(StandardScaler(), sx.RidgeClassifier(alpha=30))
    copies = np.repeat(np.arange(60), counts)
    weighted = sx.cross_validate(pipeline, X, y, "loo", sample_weight=counts)
    repeated = sx.cross_validate(pipeline, X[copies], y[copies], "loo", groups=copies)
    assert weighted.error == pytest.approx(repeated.error)
    assert weighted.interval == pytest.approx(repeated.interval, abs=0.03)


def test_leaving_one_out_does_not_push_the_baseline_below_chance():
    assert sx.cross_validate(sx.MultinomialNB(), np.ones((10, 1)), [0, 1] * 5, "loo").baseline_error == 0.5


def test_the_seed_fixes_a_learner_that_has_none():
    X, y, _ = rows(0)
    tree = make_pipeline(StandardScaler(), ExtraTreeClassifier())
    first, second = (sx.cross_validate(tree, X, y).predictions.tolist() for _ in range(2))
    assert first == second
    assert tree[-1].random_state is None
    assert not hasattr(tree[-1], "classes_")


@pytest.mark.parametrize("wrap", [clone, make_pipeline])
def test_falling_short_is_told_once(wrap):
    with warnings.catch_warnings(record=True, action="always") as caught:
        sx.cross_validate(wrap(sx.LogisticRegression(max_iter=1, tol=1e-14)), *rows(0)[:2])
    assert [each.category for each in caught] == [ConvergenceWarning]
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"estimator": StandardScaler()}, "not a scikit-learn classifier"),
        ({"estimator": sx.LinearSVC}, "not a scikit-learn classifier"),
        ({"estimator": KNeighborsClassifier(), "sample_weight": np.ones(60)}, "takes no sample_weight"),
        ({"X": "rows.csv"}, "X must be an array"),
        ({"X": np.ones((0, 2))}, "no rows"),
        ({"X": np.r_[np.ones((59, 2)), [[1, np.nan]]]}, r"X\[59, 1\]"),
        ({"y": np.zeros(60)}, "one class"),
        ({"y": [0, 1]}, "60 rows"),
        ({"estimator": sx.Ridge(), "y": np.arange(60) * 1e-200}, "too small to square"),
        ({"positive": "dog"}, "not one of the classes"),
        ({"cv": [([0, 1], [2])], "sample_weight": np.arange(60) > 1}, "weight zero"),
    ],
)
def test_bad_input_is_refused(change, message):
    X, y, _ = rows(0)
    with pytest.raises(sx.InputError, match=message):
        sx.cross_validate(**{"estimator": sx.LinearSVC(), "X": X, "y": y} | change)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("cells", [["basic", "gold"], [datetime(2024, 1, 1), datetime(2024, 2, 1)]])
@pytest.mark.parametrize("estimator", [sx.LogisticRegression(), sx.Perceptron()])
def test_a_column_of_words_is_named_with_a_remedy_that_works(kind, cells, estimator):
    X, y = kind({"age": [0.5, 1.5, 2.5, 3.5] * 5, "plan": cells * 10}), [0, 1] * 10
    if kind is pl.DataFrame and isinstance(cells[0], datetime):
        X = X.with_columns(pl.col("plan").cast(pl.String))  # Polars itself turns dates into numbers.
    with pytest.raises(sx.InputError, match=r"Column 'plan' of X holds .*TableVectorizer"):
        sx.cross_validate(estimator, X, y)
    assert sx.cross_validate(make_pipeline(sx.TableVectorizer(), estimator), X, y).error < 0.2


def test_a_word_in_a_list_is_named():
    with pytest.raises(sx.InputError, match="Column 1 of X holds 'tall'"):
        sx.Ridge().fit([[0, 1], [1, "tall"]], [0, 1])
