import json

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from separatrix.model.evaluation import Evaluation
from separatrix.model.squared_error import SquaredError

WEIGHTS = {
    "none": lambda random, rows: None,
    "counts": lambda random, rows: random.integers(0, 4, rows).astype(float),
    "shares": lambda random, rows: random.random(rows) / rows,
}


def answered(classes, seed=0, rows=300):
    """Return the truth, the answers, and probabilities with many ties."""
    random = np.random.default_rng(seed)
    truth = random.integers(0, classes, rows)
    probabilities = softmax(random.integers(0, 3, (rows, classes)) + np.eye(classes)[truth], axis=1)
    return truth, probabilities.argmax(axis=1), probabilities


@pytest.mark.parametrize("weighing", WEIGHTS)
@pytest.mark.parametrize("classes", [2, 3, 9])
def test_every_figure_is_scikit_learns(classes, weighing):
    truth, decided, probabilities = answered(classes, seed=classes)
    weights = WEIGHTS[weighing](np.random.default_rng(0), len(truth))
    result = Evaluation.of(truth, decided, range(classes), None, probabilities, weights=weights)

    def oracle(metric, answers, **options):
        return pytest.approx(metric(truth, answers, sample_weight=weights, **options))

    assert result.error == oracle(metrics.zero_one_loss, decided)
    assert result.confusion_matrix == oracle(metrics.confusion_matrix, decided)
    assert result.log_loss == oracle(metrics.log_loss, probabilities)
    ranked = probabilities[:, 1] if classes == 2 else probabilities
    assert result.auc == oracle(metrics.roc_auc_score, ranked, multi_class="ovr")
    average = "binary" if classes == 2 else "macro"
    assert result.precision == oracle(metrics.precision_score, decided, average=average)
    assert result.recall == oracle(metrics.recall_score, decided, average=average)
    _, support, precision, recall, _ = zip(*result.per_class.values(), strict=True)
    expected = metrics.precision_recall_fscore_support(truth, decided, sample_weight=weights)
    np.testing.assert_allclose([precision, recall, support], np.array(expected)[[0, 1, 3]])


def test_a_whole_weight_is_a_repeat_count():
    truth, decided, probabilities = answered(3)
    counts = np.random.default_rng(0).integers(0, 4, len(truth))
    rows = np.repeat(np.arange(len(truth)), counts)
    weighted = Evaluation.of(truth, decided, "abc", None, probabilities, weights=counts.astype(float))
    repeated = Evaluation.of(truth[rows], decided[rows], "abc", None, probabilities[rows])
    assert (str(weighted), weighted.interval) == (str(repeated), repeated.interval)

    truth, answers = probabilities[:, 0], probabilities[:, 0] + probabilities[:, 1] ** 4
    weighted = SquaredError.of(truth, answers, counts.astype(float)).to_dict()
    for key, value in SquaredError.of(truth[rows], answers[rows]).to_dict().items():
        assert weighted[key] == pytest.approx(value)


@pytest.mark.parametrize("weight", [1e-9, 1000.5])
def test_the_scale_of_other_weights_leaves_the_interval_alone(weight):
    truth, decided, _ = answered(2)
    weighted = Evaluation.of(truth, decided, "ab", weights=np.full(len(truth), weight))
    assert weighted.interval == pytest.approx(Evaluation.of(truth, decided, "ab").interval)


def test_mae_is_scikit_learns():
    truth, answers, weights = np.random.default_rng(0).random((3, 50))
    result = SquaredError.of(truth, answers, weights)
    assert result.mae == pytest.approx(metrics.mean_absolute_error(truth, answers, sample_weight=weights))
    assert result.r2 == pytest.approx(metrics.r2_score(truth, answers, sample_weight=weights))


def test_infinite_scores_are_ranked_and_a_sure_mistake_costs_a_finite_loss():
    truth, scores = np.array([0, 0, 1, 1]), np.array([-np.inf, np.inf, np.inf, 3])
    probabilities = np.array([[1, 0], [0, 1], [0, 1], [0.5, 0.5]])
    result = Evaluation.of(truth, (scores > 0).astype(int), "ab", scores, probabilities)
    assert result.auc == metrics.roc_auc_score(truth, np.clip(scores, -9, 9))
    assert result.log_loss == pytest.approx(metrics.log_loss(truth, probabilities))


def test_figures_that_the_rows_do_not_define_are_none():
    result = Evaluation.of(np.zeros(3, int), np.zeros(3, int), "ab", -np.ones(3))
    described = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert [described[key] for key in ("precision", "recall", "auc", "log_loss")] == [None] * 4
    assert "0 wrong of 3" in str(result)


def test_a_class_that_is_never_the_answer_lowers_the_mean_precision():
    result = Evaluation.of(np.array([0, 1, 2]), np.array([0, 1, 1]), "abc")
    assert (result.per_class["c"].precision, result.precision) == (None, 0.5)


def test_an_unknown_label_is_a_mistake_that_no_score_speaks_of():
    scores = np.array([-1.0, 1, 2])
    result = Evaluation.of(np.array([0, 1, -1]), np.array([0, 1, 1]), "ab", scores).to_dict()
    assert [result[key] for key in ("mistakes", "unknown_rows", "precision", "auc")] == [1, 1, 0.5, 1]
    assert result["confusions"] == [{"truth": None, "answer": "b", "rows": 1}]
    assert result["confusion_matrix"] == [[1, 0], [0, 1]]


def test_thousands_of_classes_give_small_json_with_the_commonest_confusions():
    truth, decided = np.random.default_rng(0).integers(0, 2000, (2, 100_000), dtype=np.int16)
    truth[:50], decided[:50] = 1999, 7
    described = Evaluation.of(truth, decided, range(2000)).to_dict()
    assert len(json.dumps(described)) < 400_000
    assert described["confusions"][0] == {"truth": 1999, "answer": 7, "rows": 50}
