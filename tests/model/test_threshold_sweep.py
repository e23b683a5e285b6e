import pickle

import numpy as np
import pytest
from workflow.sample_tables import customers

import separatrix as sx
from separatrix.model.classes import Classes
from separatrix.model.scored_rows import ScoredRows
from separatrix.model.threshold_sweep import sweep


@pytest.mark.parametrize("positive", ["a", "b"])
@pytest.mark.parametrize("decimals", [0, 9])
def test_every_stop_is_what_a_plain_count_gives(positive, decimals):
    random = np.random.default_rng(0)
    scores, truth = (
        random.normal(0, 3, 900).round(decimals),
        random.choice([-1, 0, 1], 900, p=[0.1, 0.8, 0.1]),
    )
    output = Classes("y", ("a", "b"), "text", positive=positive, cost=3, threshold=1.0)
    side = output.positive_index
    stops = sweep(output, ScoredRows(truth, output.decide(scores), scores, None))
    for stop in stops:
        flagged = (scores if side else -scores) > stop.threshold
        cells = [(side, True), (side, False), (1 - side, True), (1 - side, False)]
        assert list(stop[1:5]) == [np.sum((truth == k) & (flagged == answer)) for k, answer in cells]
        assert stop[5:] == (np.sum(truth < 0), np.sum((truth < 0) & flagged))
    assert (stops[0].missed, stops[0].cleared, stops[-1].found, stops[-1].false_alarms) == (0, 0, 0, 0)
    assert 1.0 in [stop.threshold for stop in stops]


def test_a_score_of_zero_stays_with_the_first_class_when_that_is_positive():
    output, scores = Classes("y", ("a", "b"), "text", positive="a"), np.array([0.0, 0, 1])
    stops = sweep(output, ScoredRows(np.array([0, 1, 1]), output.decide(scores), scores, None))
    assert [stop[1:5] for stop in stops if stop.threshold == 0] == [(1, 0, 1, 1)]


@pytest.mark.parametrize(
    "options", [{}, {"positive": "No", "cost": 5}, {"learner": "svm", "positive": "Yes", "cost": 0.3}]
)
def test_held_out_counts_start_at_the_cross_validated_figures(options):
    model = sx.train(customers(), "churn", **options)
    own, side = model.output.threshold or 0, model.output.positive_index
    [start] = [stop for stop in sweep(model.output, model.held_out) if stop.threshold == own]
    matrix = np.array(model.summary["confusion_matrix"])
    assert list(start[1:5]) == (matrix[::-1, ::-1] if side else matrix).ravel().tolist()
    assert pickle.loads(pickle.dumps(model)).held_out is None
