"""Tuning, and that no tested row has a say in it."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from workflow.sample_tables import customers, houses

import separatrix as sx
from separatrix.roles.featuriser import Featuriser
from separatrix.workflow import plan as planning
from separatrix.workflow.fitting import Method
from separatrix.workflow.held_out import hold_out
from separatrix.workflow.request import Request, with_costs
from separatrix.workflow.tuning import Tuner, has_settled

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")


def held_out(examples, plan, learner, **options):
    method = Method(examples, learner, options, 0)
    return hold_out(method, plan, Tuner(method, plan))


@pytest.mark.parametrize(
    ("target", "learner", "cost", "folds"),
    [
        ("churn", "logistic", 4, 5),
        ("churn", "svm", 4, 3),
        ("churn", "naive-bayes", None, 5),
        ("churn", "perceptron", 4, 5),
        ("price", "ridge", None, 5),
        ("price", "lasso", None, 5),
    ],
)
def test_a_folds_own_rows_have_no_say_in_its_choices(target, learner, cost, folds):
    table, fold = customers(150), 1
    examples, plan = Request(folds=folds).read(table, target)
    rows = plan.outer[fold].tested
    hidden, witnesses = rows[:-5], slice(plan.folds.span(fold).stop - 5, plan.folds.span(fold).stop)
    spoilt = table.clone().with_columns(
        price=table["price"].clone().scatter(hidden, table["price"][hidden] * -1000),
        home=table["home"].clone().scatter(hidden, "boat"),
        churn=table["churn"]
        .clone()
        .scatter(hidden, table["churn"][hidden].replace({"Yes": "No", "No": "Yes"})),
    )
    before, after = (
        held_out(with_costs(each, cost and "Yes", cost), plan, learner)
        for each in (examples, Request().read(spoilt, target)[0])
    )

    def choices(result, k):
        choice = result.choices[k]
        return choice.candidate.value, [each.value for each in choice.tried], choice.output

    (*penalty, output), (*same_penalty, same_output) = choices(before, fold), choices(after, fold)
    assert penalty == same_penalty
    if cost:
        assert output.threshold == pytest.approx(same_output.threshold, rel=1e-6)
    np.testing.assert_allclose(before.scores[witnesses], after.scores[witnesses], rtol=1e-5)
    assert not np.allclose(before.scores[:5], after.scores[:5], rtol=1e-2)  # Other folds learn from them.


def test_the_error_is_that_of_a_plain_nested_loop():
    random = np.random.default_rng(0)
    X = random.normal(size=(60, 30))
    y = X[:, :10].sum(axis=1) + 2 * random.normal(size=60)
    examples, plan = Request().read(pl.DataFrame(X).with_columns(y=y), "y")
    result = held_out(examples, plan, "ridge")

    def misses(alpha, split):
        model = make_pipeline(StandardScaler(), Ridge(alpha)).fit(X[split.shown], y[split.shown])
        return model.predict(X[split.tested]) - y[split.tested]

    for k, choice in enumerate(result.choices):
        losses = {
            each.value: np.concatenate([misses(each.value, s) / y[s.shown].std() for s in plan.inner[k]]) ** 2
            for each in choice.tried
        }
        best = min(losses.values(), key=np.mean)
        ties = [a for a, own in losses.items() if (own - best).mean() <= (own - best).std() / 2 / 48**0.5]
        assert choice.candidate.value == max(ties)
        expected = misses(max(ties), plan.outer[k]) + y[plan.outer[k].tested]
        np.testing.assert_allclose(result.answers[plan.folds.span(k)], expected)


@pytest.mark.parametrize("learner", ["logistic", "svm", "ridge"])
def test_random_labels_on_many_columns_are_reported_as_chance(learner):
    errors = []
    for seed in range(3):
        table = pl.DataFrame(np.random.default_rng(seed).normal(size=(50, 250)))
        summary = sx.train(table.with_columns(label=np.arange(50) % 2), "label", learner=learner).summary
        assert summary["interval"][1] > 0.5 == summary["baseline_error"]
        errors.append(summary["error"])
    assert np.mean(errors) > 0.42


def test_tuning_beats_the_usual_penalty_where_that_overfits():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 80))
    table = pl.DataFrame(X).with_columns(y=X.sum(axis=1) / 9 + random.normal(size=600))
    tuned, usual = sx.train(table[:100], "y"), sx.train(table[:100], "y", alpha=1)
    assert usual.summary["tuning"] is None
    assert tuned.evaluate(table[100:]).error < 0.8 * usual.evaluate(table[100:]).error
    again = sx.train(table[:100], "y", alpha=tuned.summary["tuning"]["chosen"])
    np.testing.assert_array_equal(again.linear.weights, tuned.linear.weights)


def test_features_are_fitted_once_on_all_rows_each_fold_and_each_pair_of_folds(monkeypatch):
    rows_seen, fit = [], Featuriser.fit

    def spy(featuriser, rows, bends):
        rows_seen.append(rows.sum())
        return fit(featuriser, rows, bends)

    monkeypatch.setattr(Featuriser, "fit", spy)
    sx.train(customers(100).select("price", "churn"), "churn", bends=False)
    assert sorted(rows_seen) == [60] * 10 + [80] * 5 + [100]


@pytest.mark.parametrize(("enough", "folds_run", "fits"), [(1000, 5, 3), (30, 2, 1)])
def test_large_data_runs_only_the_folds_that_it_needs(monkeypatch, enough, folds_run, fits):
    monkeypatch.setattr(planning, "ENOUGH_ROWS", enough)
    monkeypatch.setattr(planning, "ENOUGH_TO_CHOOSE", 20)
    monkeypatch.setattr(planning, "ENOUGH_OF_THE_REST", 2)
    _, plan = Request().read(customers(100), "churn")
    assert (len(plan.outer), len({split.key for split in plan.final})) == (folds_run, fits)
    assert sx.train(customers(100), "churn").summary["held_out_rows"] == 20 * folds_run


@pytest.mark.parametrize("options", [{}, {"alpha": 1}])
@pytest.mark.parametrize("is_curved", [False, True])
def test_bends_are_chosen_only_where_they_help(is_curved, options):
    table = houses().with_columns(pl.col("price") + is_curved * 150 * (pl.col("age") - 30) ** 2)
    assert sx.train(table, "price", **options).summary["bends"] == (["area", "age"] if is_curved else [])


@pytest.mark.parametrize(
    ("means", "may_be_flat", "expected"),
    [
        ([1, 0.8, 0.7], True, False),
        ([1, 0.8, 0.9], False, True),
        ([1, 0.8, 0.7999], True, True),
        ([1, 0.8, 0.7999], False, False),
        ([1, 0.9999, 0.9998], True, False),
    ],
)
def test_the_walk_ends_once_the_loss_has_turned_or_flattened(means, may_be_flat, expected):
    assert has_settled([mean * np.linspace(0.5, 1.5, 50) for mean in means], may_be_flat) == expected


@pytest.mark.parametrize("learner", ["logistic", "svm"])
@pytest.mark.parametrize("labels", ["aab", "aabb", "aaaaaaaaab", "abbbbbcccc"])
def test_the_fewest_rows_and_the_rarest_classes_can_be_tuned_on(labels, learner):
    table = {"x": [ord(label) * 10.5 + i / 8 for i, label in enumerate(labels)], "label": list(labels)}
    summary = sx.train(table, "label", learner=learner).summary
    assert sum(figures["support"] for figures in summary["per_class"]) == len(labels)
    assert summary["mistakes"] >= sum(labels.count(label) == 1 for label in labels)


@pytest.mark.parametrize("learner", ["logistic", "svm", "perceptron"])
def test_a_cost_lowers_what_mistakes_cost_on_new_rows(learner):
    new = customers(3000, seed=1)

    def paid(**options):
        answers = sx.train(customers(400), "churn", learner=learner, **options).predict(new)
        return np.mean((answers != new["churn"].to_numpy()) * np.where(new["churn"] == "No", 8, 1))

    assert paid(positive="No", cost=8) < 0.7 * paid()
