import json

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import separatrix as sx


def labelled(classes):
    X, y = make_classification(200, 6, n_informative=4, n_classes=classes, flip_y=0.2, random_state=0)
    return X, np.array(["cat", "dog", "eel"])[y]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "learner",
    [
        sx.LogisticRegression(),
        DecisionTreeClassifier(max_depth=3, random_state=0),
        make_pipeline(StandardScaler(), SVC()),
    ],
)
def test_any_classifier_gets_scikit_learns_figures(learner, classes):
    X, y = labelled(classes)
    fitted, X, y = learner.fit(X[:100], y[:100]), X[100:], y[100:]
    result = sx.evaluate(fitted, X, y)
    assert result.error == sx.error(fitted, X, y) == pytest.approx(1 - fitted.score(X, y))
    assert result.confusion_matrix.tolist() == metrics.confusion_matrix(y, fitted.predict(X)).tolist()
    has_probabilities = hasattr(fitted, "predict_proba")
    scores = (fitted.predict_proba if has_probabilities else fitted.decision_function)(X).reshape(100, -1)
    last_auc = metrics.roc_auc_score(y == fitted.classes_[-1], scores[:, -1])
    assert result.per_class[fitted.classes_[-1]].auc == pytest.approx(last_auc)
    assert result.log_loss == (pytest.approx(metrics.log_loss(y, scores)) if has_probabilities else None)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["per_class"][0]["label"] == "cat"


def test_scores_for_pairs_of_classes_are_not_read_as_scores_for_classes():
    X, y = labelled(3)
    assert sx.evaluate(SVC(decision_function_shape="ovo").fit(X, y), X, y).auc is None


@pytest.mark.parametrize("learner", [sx.Ridge(), make_pipeline(StandardScaler(), Ridge())])
def test_any_regressor_gets_rmse_mae_and_r2(learner):
    X, weights = labelled(2)[0], np.arange(200) % 3
    X, y = X[:, :3], X[:, 3]
    result = sx.evaluate(learner.fit(X, y), X, y, sample_weight=weights)
    oracles = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    expected = [oracle(y, learner.predict(X), sample_weight=weights) for oracle in oracles]
    assert [result.error, result.mae, result.r2] == pytest.approx(expected)


def test_a_label_that_the_model_lacks_is_named_and_counted_as_wrong():
    X, y = labelled(3)
    fitted = sx.LogisticRegression().fit(X[y != "eel"], y[y != "eel"])
    with pytest.warns(sx.DataWarning, match="but not 'eel'"):
        assert sx.evaluate(fitted, X, y).error == np.mean(fitted.predict(X) != y)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["cat"], {}, "a label per row"),
        (["cat", None], {}, "no label"),
        ([0, 1], {}, "none could match"),
        (["Cat", "Dog"], {}, "knows the labels"),
        (["cat", "dog"], {"positive": "cow"}, "the classes are"),
        (["cat", "dog"], {"sample_weight": [1, -1]}, "not negative"),
        (["cat", "dog"], {"sample_weight": [0, 0]}, "weight"),
    ],
)
def test_what_cannot_be_judged_is_refused(y, options, message):
    fitted = DecisionTreeClassifier().fit([[0], [1]], ["cat", "dog"])
    with pytest.raises(sx.InputError, match=message):
        sx.evaluate(fitted, [[0], [1]], y, **options)
