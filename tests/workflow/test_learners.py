import numpy as np
import polars as pl
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn.naive_bayes import MultinomialNB
from workflow.sample_tables import as_libsvm, customers, houses, written

import separatrix as sx

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")

CUSTOMERS = customers(200)
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(90, 6)).round(3)
AMOUNTS = X[:, 0] - X[:, 1] + RANDOM.normal(size=90) / 2
CLASSES = np.digitize(AMOUNTS, [-0.6, 0.6])


@pytest.mark.parametrize(
    ("options", "name", "parameters"),
    [
        ({"penalty": "l1", "C": 0.1}, "LogisticRegression", {"l1_ratio": 1, "C": 0.1}),
        ({"penalty": "elasticnet"}, "LogisticRegression", {"l1_ratio": 0.5}),
        ({"penalty": None}, "LogisticRegression", {"penalty": None}),
        ({"learner": "svm", "penalty": "l1"}, "LinearSVC", {"penalty": "l1"}),
        ({"learner": "svm", "loss": "hinge"}, "LinearSVC", {"loss": "hinge"}),
        ({"learner": "svm", "multi_class": "crammer-singer"}, "LinearSVC", {"multi_class": "crammer_singer"}),
        ({"learner": "perceptron"}, "Perceptron", {"pocket": True}),
        ({"learner": "perceptron", "variant": "averaged"}, "Perceptron", {"average": True}),
        ({"learner": "naive-bayes"}, "PooledGaussianNB", {}),
        ({"learner": "least-squares"}, "RidgeClassifier", {}),
        ({"learner": "ridge", "alpha": 50}, "RidgeClassifier", {"alpha": 50}),
        ({"learner": "least-squares", "task": "regression"}, "LinearRegression", {}),
        ({"learner": "lasso", "task": "regression", "alpha": 0.2}, "Lasso", {"alpha": 0.2}),
        ({"learner": "elastic-net", "task": "regression"}, "ElasticNet", {}),
        (
            {"learner": "svm", "task": "regression", "loss": "squared"},
            "LinearSVR",
            {"loss": "squared_epsilon_insensitive"},
        ),
    ],
)
def test_options_give_the_weights_of_the_estimator_that_they_name(tmp_path, options, name, parameters):
    y = (AMOUNTS - AMOUNTS.mean()) / AMOUNTS.std() if "task" in options else CLASSES
    path = written(tmp_path, as_libsvm(X, y), "rows.txt")
    model = sx.train(path, folds=2, **options)
    if tuning := model.summary["tuning"]:
        assert tuning["parameter"] not in options
        parameters = {**parameters, tuning["parameter"]: tuning["chosen"]}
    expected = getattr(sx, name)(**parameters).fit(*sx.read_libsvm(path))
    np.testing.assert_allclose(model.linear.weights, np.atleast_2d(expected.coef_), atol=0.02)
    assert model.summary["features_used"] == np.atleast_2d(expected.coef_).any(axis=0).sum()


@pytest.mark.parametrize("learner", ["logistic", "svm", "perceptron", "naive-bayes", "least-squares"])
def test_every_classifier_learns_a_mixed_table_and_survives_saving(tmp_path, learner):
    sx.train(CUSTOMERS, "churn", learner=learner).save(tmp_path / "model.sx")
    model = sx.load(tmp_path / "model.sx")
    assert model.summary["interval"][1] < model.summary["baseline_error"]
    assert model.evaluate(CUSTOMERS).error == model.summary["training_error"]


def test_naive_bayes_on_a_table_is_the_product_of_its_columns_likelihoods():
    table = CUSTOMERS.select("price", "home", "churn", rich=pl.col("income") > 40_000)
    variance = table.select(pl.col("price") - pl.col("price").mean().over("churn")).to_numpy().var()
    row, evidence = {"price": 50.0, "home": "owner", "rich": True}, []
    for label in ("No", "Yes"):
        rows = table.filter(churn=label)
        owners = ((rows["home"] == "owner").sum() + 2) / (len(rows) + 6)
        rich = (rows["rich"].sum() + 2) / (len(rows) + 4)
        evidence.append(np.log(len(rows) * owners * rich * norm.pdf(50, rows["price"].mean(), variance**0.5)))
    model = sx.train(table, "churn", learner="naive-bayes", alpha=2)
    np.testing.assert_allclose(model.predict_proba([row])[0], softmax(evidence), rtol=1e-6)


def test_naive_bayes_takes_sparse_counts_for_a_multinomial(tmp_path):
    counts = np.floor(np.maximum(X, 0) * 2)
    model = sx.train(written(tmp_path, as_libsvm(counts, CLASSES), "rows.txt"), learner="naive-bayes")
    expected = (
        MultinomialNB(alpha=model.summary["tuning"]["chosen"]).fit(counts, CLASSES).predict_proba(counts)
    )
    np.testing.assert_allclose(model.predict_proba(counts), expected)


@pytest.mark.parametrize("learner", ["svm", "perceptron"])
def test_probabilities_on_request_are_calibrated_and_change_no_answer(tmp_path, learner):
    table = customers(1000)
    sx.train(table, "churn", learner=learner, probabilities=True).save(tmp_path / "model.sx")
    model, new = sx.load(tmp_path / "model.sx"), customers(3000, seed=1)
    assert (model.predict(new) == sx.train(table, "churn", learner=learner).predict(new)).all()
    confidence = model.predict_proba(new).max(axis=1).mean()
    assert confidence == pytest.approx(1 - model.evaluate(new).error, abs=0.05)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("district", {"alpha": 1}, "--alpha does not apply to logistic for classification, which takes"),
        ("district", {"penalty": "none", "C": 2}, "-C does not apply to .* with --penalty none"),
        ("district", {"l1_ratio": 0.5}, "--l1-ratio does not apply"),
        ("district", {"learner": "svm", "penalty": "none"}, "--penalty must be l2 or l1"),
        (
            "district",
            {"learner": "svm", "penalty": "l1", "loss": "hinge"},
            "must be squared-hinge with --penalty l1",
        ),
        (
            "district",
            {"learner": "svm", "multi_class": "crammer-singer", "loss": "hinge"},
            "--loss does not apply",
        ),
        ("district", {"learner": "svm", "epsilon": 1}, "--epsilon does not apply"),
        ("district", {"learner": "ridge", "probabilities": True}, "--probabilities does not apply"),
        ("district", {"learner": "lasso"}, "is for regression, .* read as classes"),
        ("district", {"alhpa": 1}, 'Did you mean "alpha"'),
        ("price", {"learner": "logistic"}, "read as a quantity. Choose from svm, least-squares"),
        ("price", {"learner": "least-squares", "alpha": 1}, "takes no options"),
        ("price", {"learner": "svm", "loss": "hinge"}, "absolute or squared"),
        ("price", {"learner": "elastic-net", "l1_ratio": 2}, "from 0 to 1"),
        ("price", {"alpha": "1"}, "above 0"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(target, options, message):
    with pytest.raises(sx.InputError, match=message):
        sx.train(houses(), target, **options)
