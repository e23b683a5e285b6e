import numpy as np
import polars as pl
import pytest
from workflow.sample_tables import customers, houses

import separatrix as sx
from separatrix.roles.featuriser import Featuriser

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")


@pytest.mark.parametrize(
    ("table", "target", "learners"),
    [
        (customers(200), "churn", {"logistic", "svm", "perceptron", "naive-bayes", "ridge", "rule"}),
        (
            houses().with_columns(pl.col("price") * 1e-200),
            "price",
            {"ridge", "svm", "least-squares", "lasso", "elastic-net"},
        ),
    ],
)
def test_each_learner_gets_the_error_that_train_reports(table, target, learners):
    result = sx.compare(table, target=target, seed=2, folds=4)
    assert {entrant.name for entrant in result.entrants} == {*learners, "baseline", "decision tree"}
    for name in learners:
        summary = sx.train(table, target, learner=name, seed=2, folds=4).summary
        assert result[name].error == pytest.approx(summary["error"], rel=1e-6, abs=0)
        assert result[name].interval == pytest.approx(tuple(summary["interval"]), rel=1e-6, abs=0)
    assert result["baseline"].error == pytest.approx(summary["baseline_error"], rel=0.03, abs=0)
    assert result["baseline"].verdict == "worse"
    assert result["ridge"].verdict in ("best", "tie")


def test_the_tree_wins_where_no_plane_can():
    a, b = np.random.default_rng(0).normal(size=(2, 400))
    result = sx.compare({"a": a, "b": b, "y": a * b > 0}, "y")
    assert result.best.name == "decision tree"
    assert {entrant.verdict for entrant in result.entrants[1:]} == {"worse"}


def test_learners_share_each_folds_features(monkeypatch):
    calls, fit = [], Featuriser.fit
    monkeypatch.setattr(Featuriser, "fit", lambda *arguments: calls.append(1) or fit(*arguments))
    sx.compare(customers().select("price", pl.col("churn")), "churn", bends=False)
    assert len(calls) == 1 + 5 + 10


def test_one_failure_does_not_sink_the_rest(monkeypatch):
    def fail(*arguments, **options):
        raise MemoryError

    monkeypatch.setattr(sx.Perceptron, "fit", fail)
    *ran, failed = sx.compare(customers(), "churn", folds=2).entrants
    assert (failed.name, failed.verdict, failed.reason) == ("perceptron", "failed", "MemoryError")
    assert all(entrant.error < 0.6 for entrant in ran)


def test_arrays_are_compared_too():
    X = np.random.default_rng(0).normal(size=(60, 2))
    y = X[:, 0] > 0
    assert sx.compare({"mine": sx.LinearSVC()}, X, y, cv=3)["mine"].error < 0.15
    assert sx.compare([sx.LinearSVC()], X, y=y)["LinearSVC"].error < 0.15
    assert sx.compare(X=X, y=y).best.error < 0.15
