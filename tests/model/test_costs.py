import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm
from workflow.sample_tables import customers

import separatrix as sx
from separatrix.model.classes import Classes

CHURN = Classes("churn", ("No", "Yes"), "text")
MODEL = Path(__file__).with_name("saved") / "v1-threshold.sx"


@pytest.mark.parametrize(
    ("labels", "given", "found"),
    [(("No", "Yes"), " yes", "Yes"), (("-1", "+1"), 1, "+1"), (("false", "true"), True, "true")],
)
def test_the_positive_class_is_found_in_any_spelling(labels, given, found):
    assert Classes("y", labels, "text").with_costs(given, 2).positive == found


@pytest.mark.parametrize(
    ("classes", "positive", "cost", "message"),
    [
        (CHURN, None, 5, "needs --positive"),
        (CHURN, "Yess", None, 'Did you mean "Yes"'),
        (Classes("y", ("a", "b", "c"), "text"), "a", 5, "needs two classes"),
        *[(CHURN, "Yes", cost, "a number from") for cost in (0, -1, math.nan, math.inf, "5", True)],
    ],
)
def test_costs_that_cannot_be_used_are_refused(classes, positive, cost, message):
    with pytest.raises(sx.InputError, match=message):
        classes.with_costs(positive, cost)


def test_a_positive_class_alone_changes_the_figures_and_no_answer():
    truth, scores = np.array([0, 0, 1, 1]), np.array([-1.0, 0, 0, 2])
    named = CHURN.with_costs("no", None).with_threshold(truth, scores, log_odds=True)
    assert named.decide(scores).tolist() == [0, 0, 0, 1]
    result = named.judge(truth, named.decide(scores), scores)
    assert (result.positive, result.precision, result.recall, result.auc) == ("No", 2 / 3, 1, 0.875)


@pytest.mark.parametrize("positive", ["No", "Yes"])
def test_every_way_of_answering_obeys_the_threshold_and_probabilities_do_not(positive, tmp_path):
    plain, rows = sx.load(MODEL), customers()
    replace(plain, output=replace(plain.output, positive=positive, cost=4.0, threshold=-math.log(4))).save(
        tmp_path / "model.sx"
    )
    model = sx.load(tmp_path / "model.sx")
    probabilities = model.predict_proba(rows)
    np.testing.assert_array_equal(probabilities, plain.predict_proba(rows))
    raised = probabilities[:, model.classes.tolist().index(positive)] > 0.2
    assert 0 < raised.sum() < len(rows)
    one_by_one = [model.predict_one(row) for row in rows.to_dicts()]
    for answers in (model.predict(rows), model.predict_table(rows)["prediction"], one_by_one):
        assert [answer == positive for answer in answers] == raised.tolist()

    result, is_positive = model.evaluate(rows).to_dict(), (rows["churn"] == positive).to_numpy()
    assert (result["positive"], result["threshold_probability"]) == (positive, pytest.approx(0.2))
    assert result["mean_cost"] == pytest.approx(
        np.mean(4 * (is_positive & ~raised) + (raised & ~is_positive))
    )
    assert result["baseline_cost"] == pytest.approx(min(4 * is_positive.mean(), 1 - is_positive.mean()))


def mean_excess_cost(rows, slope, shift, spread, log_odds):
    """Negatives score N(−2, 2²) and positives N(2, spread²), so with a spread of 2 these are log odds."""
    random, cost = np.random.default_rng(0), 5

    def expected_cost(cut):
        return cost * norm.cdf(cut, 2, spread) + norm.sf(cut, -2, 2)

    cuts = []
    for _ in range(40):
        truth = random.integers(0, 2, rows)
        scores = np.where(truth, random.normal(2, spread, rows), random.normal(-2, 2, rows))
        chosen = CHURN.with_costs("Yes", cost).with_threshold(
            truth, slope * scores + shift, log_odds=log_odds
        )
        cuts.append((chosen.threshold - shift) / slope)
    return expected_cost(np.array(cuts)).mean() / expected_cost(np.linspace(-30, 30, 6001)).min() - 1


@pytest.mark.parametrize(
    ("rows", "slope", "shift", "spread", "log_odds", "most"),
    [
        (30, 1, 0, 2, True, 0.08),
        (1000, 1, 0, 2, True, 0.02),
        (1000, 20, -15, 2, True, 0.03),  # Overconfident, as naive Bayes is.
        (200, 0.3, 0, 2, False, 0.06),
        (5000, 1, 0, 0.5, True, 0.05),  # No line turns these into log odds.
    ],
)
def test_the_threshold_costs_little_more_than_the_best(rows, slope, shift, spread, log_odds, most):
    assert mean_excess_cost(rows, slope, shift, spread, log_odds) < most


@pytest.mark.parametrize("log_odds", [True, False])
@pytest.mark.parametrize("cost", [1e-9, 1, 7, 1e9])
@pytest.mark.parametrize(
    "scores", [[0, 0, 0, 0], [2, 1, -1, -2], [-2, -1, 1, 2], [-np.inf, 0, 1, np.inf], [-np.inf] * 4]
)
def test_a_few_odd_scores_give_no_wild_threshold(scores, cost, log_odds):
    classes, truth = CHURN.with_costs("Yes", cost), np.array([0, 0, 1, 1])
    threshold = classes.with_threshold(truth, np.array(scores, float), log_odds=log_odds).threshold
    assert abs(threshold) <= 3 or (log_odds and threshold == -math.log(cost))


def test_naming_the_other_class_with_the_inverse_cost_gives_the_same_answers():
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, 500)
    scores = 5 * random.normal(truth, 1)
    first, second = (
        CHURN.with_costs(*costs).with_threshold(truth, scores, log_odds=True).decide(scores)
        for costs in [("Yes", 4), ("No", 0.25)]
    )
    assert first.tolist() == second.tolist() != (scores > 0).tolist()
