import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

import separatrix as sx
from separatrix.evaluation.compare import compare_on_arrays

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 4))
AMOUNTS = X @ [1, 2, 0, -1] + RNG.normal(size=300)
LABELS = np.where(AMOUNTS > 0, "up", "down")


def test_entrants_meet_the_folds_of_cross_validate():
    learners = {"logistic": sx.LogisticRegression(), "svm": sx.LinearSVC(), "counts": sx.MultinomialNB()}
    options = {"groups": np.arange(300) // 3, "seed": 4, "sample_weight": np.arange(300) % 3}
    found, alone = (
        compare_on_arrays(learners, X, LABELS, **options),
        sx.cross_validate(sx.LinearSVC(), X, LABELS, **options),
    )
    assert (found["svm"].error, found["svm"].interval) == (alone.error, alone.interval)
    assert {found["svm"].verdict, found["logistic"].verdict} == {"best", "tie"}
    assert (found["baseline"].error, found["baseline"].verdict) == (alone.baseline_error, "worse")
    assert "Negative values" in found["counts"].reason
    assert found["decision tree"].seconds > 0


@pytest.mark.parametrize(
    ("rows", "y", "kind"),
    [
        (X, LABELS, "error"),
        (sparse.csr_array(np.exp(X)), (AMOUNTS > 0) * 1.0, "error"),
        (X, AMOUNTS, "squared"),
        (X.tolist(), (100 * AMOUNTS).round(), "squared"),
    ],
)
def test_with_no_entrants_all_suitable_learners_run(rows, y, kind):
    found = compare_on_arrays(None, rows, y)
    assert found.kind == kind
    assert len(found.entrants) >= 6
    assert [entrant.reason for entrant in found.entrants if entrant.reason] == []
    assert found["baseline"].verdict == "worse"


def test_on_random_labels_nothing_beats_the_baseline():
    assert compare_on_arrays(None, X, np.arange(300) % 2)["baseline"].verdict in ("best", "tie")


def test_a_list_of_text_pipelines_gets_names_and_no_tree():
    pipelines = [make_pipeline(CountVectorizer(), sx.MultinomialNB(alpha=alpha)) for alpha in (1, 2)]
    found = compare_on_arrays(pipelines, LABELS.tolist(), LABELS)
    assert [entrant.name for entrant in found.entrants] == ["MultinomialNB 1", "MultinomialNB 2", "baseline"]


@pytest.mark.parametrize(
    ("estimators", "rows", "message"),
    [
        ([sx.Ridge(), sx.LinearSVC()], X, "only one kind"),
        ({}, X, "as a list"),
        ([sx.MultinomialNB()], X, "Every estimator failed"),
        (None, LABELS.tolist(), "not a matrix of numbers"),
    ],
)
def test_bad_requests_are_refused(estimators, rows, message):
    with pytest.raises(sx.InputError, match=message):
        compare_on_arrays(estimators, rows, LABELS)
