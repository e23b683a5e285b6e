import numpy as np
import pytest
from sklearn import metrics

from separatrix.io.notes import DataWarning
from separatrix.model import judging
from separatrix.model.classes import Classes
from separatrix.model.links import Logit
from separatrix.model.quantity import Quantity


def judged(monkeypatch, output, link, truth, scores):
    monkeypatch.setattr(judging, "MOST_SCORES", 4000)
    judge = judging.Judge(output, link)
    for rows in np.array_split(np.arange(len(truth)), 50):
        judge.add(truth[rows], scores[rows])
        assert sum(len(kept) for kept, *_ in judge._kept) <= 10_000
    assert 3500 < len(judge.rows().truth) < 4500
    with pytest.warns(DataWarning, match="random sample"):
        return judge.result()


def test_counts_are_exact_and_a_rare_class_keeps_its_auc(monkeypatch):
    random = np.random.default_rng(0)
    truth = np.sort(random.random(100_000) < 0.002).astype(int)
    scores = 1.5 * truth - 2 + random.normal(size=len(truth))
    output = Classes("y", ("a", "b"), "text", positive="b", cost=3.0)
    result, whole = (
        judged(monkeypatch, output, Logit(), truth, scores),
        output.judge(truth, scores > 0, link=Logit()),
    )
    assert result.confusion_matrix.tolist() == metrics.confusion_matrix(truth, scores > 0).tolist()
    assert (result.rows, result.interval, result.costs) == (100_000, whole.interval, whole.costs)
    assert result.log_loss == pytest.approx(metrics.log_loss(truth, Logit()(scores)), rel=1e-12)
    assert result.auc == pytest.approx(metrics.roc_auc_score(truth, scores), abs=0.005)


def test_misses_are_exact_and_their_intervals_close(monkeypatch):
    random = np.random.default_rng(0)
    truth = 1e9 + np.sort(random.normal(0, 3, 100_000))
    scores = truth + random.normal(0.2, 1, len(truth))
    result, whole = (
        judged(monkeypatch, Quantity("y"), None, truth, scores),
        Quantity("y").judge(truth, scores),
    )
    assert result.error == pytest.approx(metrics.root_mean_squared_error(truth, scores), rel=1e-9)
    assert result.mae == pytest.approx(metrics.mean_absolute_error(truth, scores), rel=1e-9)
    assert result.r2 == pytest.approx(metrics.r2_score(truth, scores), rel=1e-7)
    assert np.ptp(result.interval) == pytest.approx(np.ptp(whole.interval), rel=0.1)
    assert np.ptp(result.r2_interval) == pytest.approx(np.ptp(whole.r2_interval), rel=0.1)
