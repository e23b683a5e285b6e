"""The convex learners inside scikit-learn's pipelines, searches and calibration."""

import pickle

import pytest
from numpy.testing import assert_array_equal
from problems import gaussian
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import separatrix as sx

CLASSIFIERS = [
    sx.LogisticRegression(),
    sx.LogisticRegression(l1_ratio=1),
    sx.LinearSVC(),
    sx.LinearSVC(multi_class="crammer_singer"),
]


@pytest.mark.parametrize("model", [*CLASSIFIERS, sx.Lasso(), sx.ElasticNet(), sx.LinearSVR()], ids=str)
def test_a_parallel_search_over_a_pipeline_finds_the_weak_penalty(model):
    X, y = gaussian(0, n_classes=3, noise=0.2)
    y = y if is_classifier(model) else X[:, 0]
    name, weak, crushing = ("C", 10, 1e-6) if hasattr(model, "C") else ("alpha", 0.01, 1e3)
    pipeline = Pipeline([("scale", StandardScaler()), ("model", model)])
    search = GridSearchCV(pipeline, {f"model__{name}": [crushing, weak]}, cv=3, n_jobs=2).fit(X, y)
    assert search.best_params_ == {f"model__{name}": weak}
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


@pytest.mark.parametrize("model", CLASSIFIERS, ids=str)
def test_scikit_learn_can_calibrate_them(model):
    X, y = gaussian(1, n_classes=3, noise=0.2)
    assert CalibratedClassifierCV(clone(model), cv=3).fit(X, y).score(X, y) > 0.8
