"""The learners that count errors: rule, min-error and random."""

import json

import numpy as np
import polars as pl
import pytest
from sql_engines import connect, load
from typer.testing import CliRunner
from workflow.sample_tables import accounts, as_libsvm, customers, written

import separatrix as sx
from separatrix.cli.app import app
from separatrix.workflow import time_budget
from separatrix.workflow.conditions import with_conditions
from separatrix.workflow.request import Request


@pytest.fixture(scope="module")
def rule(tmp_path_factory):
    path = tmp_path_factory.mktemp("rule") / "rule.sx"
    sx.train(accounts(), "churn", learner="rule", max_terms=4, folds=2).save(path)
    return sx.load(path)


def test_a_planted_rule_is_found_in_the_tables_own_words(rule):
    assert rule.summary["search"] == {"errors": 0, "lower_bound": 0, "optimal": True}
    assert str(rule.explain()).splitlines()[2:6] == [
        'Answer "Yes" if at least 2 of these 4 hold, and otherwise "No":',
        "  [ ] age > 50",
        "  [ ] plan = Basic",
        "  [ ] calls is empty",
    ]
    assert "2020-01-01" <= rule.summary["rule"]["terms"][3].removeprefix("joined <= ") < "2022-03-04"


@pytest.mark.filterwarnings("ignore:.*(not met|no empty|had none)")
def test_every_way_of_predicting_follows_the_checklist(rule):
    new = accounts(150, seed=1).drop("unused")
    new[0, "age"], new[1, "plan"], new[2, "age"] = None, "Gold", 50
    points = [
        pl.col("age") > 50,
        pl.col("plan") == "Basic",
        pl.col("calls").is_null(),
        pl.col("joined") < "2021",
    ]
    expected = np.where(new.select(pl.sum_horizontal(points)).to_series() >= 2, "Yes", "No").tolist()
    exported = {"__name__": __name__}
    exec(rule.export("python"), exported)
    assert rule.predict(new).tolist() == expected
    assert [rule.predict_one(row) for row in new.to_dicts()] == expected
    assert [exported["predict"](row) for row in new.to_dicts()] == expected
    for dialect in ("sqlite", "duckdb"):
        with connect(dialect) as connection:
            load(connection, new)
            answers = connection.execute(rule.export("sql", dialect=dialect)).fetchall()
        assert [row[0] for row in answers] == expected


def test_one_row_gets_ticks_and_reasons(rule):
    row = {"age": 70, "plan": "pro", "calls": 1, "joined": "2019-01-01"}
    assert rule.explain(row).to_dict()["rule"]["met"] == [True, False, False, True]
    assert "  [x] age > 50" in str(rule.explain(row))
    reasons = rule.predict_table(pl.DataFrame([row]), reasons=2).select("reason_1", "reason_2").row(0)
    assert set(reasons) == {"age = 70", "joined = 2019-01-01"}


@pytest.mark.parametrize(("positive", "term"), [("Yes", "sex = Female"), ("No", "sex = Male")])
@pytest.mark.filterwarnings("ignore:.*target away")
def test_one_of_two_values_is_named_and_not_negated(positive, term):
    table = pl.DataFrame({"sex": ["Female", "Male"] * 10, "lived": ["Yes", "No"] * 10})
    model = sx.train(table, "lived", learner="rule", positive=positive, category="sex", folds=2)
    assert (model.summary["rule"]["terms"], model.evaluate(table).mistakes) == ([term], 0)


def test_held_out_rows_have_no_say_in_the_conditions():
    table, shown = customers(200), np.arange(200) < 150
    other = pl.concat([table[:150], customers(50, seed=9)])
    found = [with_conditions(Request().read(each, "churn")[0], True) for each in (table, other)]
    assert found[0].recipes[0].featurise(shown)[0] == found[1].recipes[0].featurise(shown)[0]


def test_the_rule_describes_the_positive_class_and_weighs_its_cost():
    table = customers(200)
    options = {"learner": "rule", "kind": "conjunction", "max_terms": 2, "positive": "No", "folds": 2}
    models = [sx.train(table, "churn", cost=cost, **options) for cost in (None, 5)]
    wrong = [table.filter(table["churn"].to_numpy() != m.predict(table))["churn"].to_list() for m in models]
    plain, costly = (5 * each.count("No") + each.count("Yes") for each in wrong)
    assert plain > costly == models[1].summary["search"]["errors"]
    assert str(models[1].explain()).splitlines()[2].startswith('Answer "No" if')


def test_a_libsvm_file_of_flags_gives_a_checklist(tmp_path):
    X = np.random.default_rng(0).integers(0, 2, (80, 5))
    model = sx.train(written(tmp_path, as_libsvm(X, 1 * (X[:, 0] > X[:, 3])), "flags"), learner="rule")
    assert model.summary["rule"]["terms"] == ["feature 1 = 1", "feature 4 = 0"]
    with pytest.raises(sx.InputError, match="all 0 or 1"):
        sx.train(written(tmp_path, as_libsvm(2 * X, X[:, 0]), "counts"), learner="rule")


@pytest.mark.parametrize(
    ("target", "options", "words"),
    [
        ("home", {"learner": "rule"}, "two classes"),
        ("home", {"learner": "min-error"}, "two classes"),
        ("churn", {"learner": "rule", "degree": 2}, "its own conditions"),
        ("churn", {"learner": "rule", "max_terms": 1.5}, "--max-terms must be a whole"),
        ("churn", {"learner": "rule", "k": 5}, "-k does not apply"),
        ("churn", {"negations": False}, "--no-negations does not apply"),
    ],
)
def test_what_does_not_apply_is_refused(target, options, words):
    with pytest.raises(sx.InputError, match=words):
        sx.train(customers(), target, **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("rule --kind disjunction --max-terms 2 --no-negations", "Proved optimal: no such rule"),
        ("min-error --time-limit 5", "Proved optimal: no plane"),
        ("random -k 50", "lower bound: 0. Not proved optimal"),
    ],
)
def test_the_command_reports_the_errors_that_the_saved_model_makes(tmp_path, options, words):
    table, saved = customers().select("price", "income", "churn"), str(tmp_path / "model.sx")
    command = ["train", str(written(tmp_path, table)), "--target", "churn", "--learner", *options.split()]
    shown = CliRunner().invoke(app, [*command, "-o", saved]).stdout
    mistakes = sx.load(saved).evaluate(table).mistakes
    assert words in shown
    assert f"Training errors: {mistakes};" in shown
    assert json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)["search"]["errors"] == mistakes


def test_the_folds_and_the_last_fit_share_the_time_limit(monkeypatch):
    budget = time_budget.TimeBudget(folds=5, started=100)
    monkeypatch.setattr(time_budget.time, "monotonic", lambda: 106)
    assert (budget.seconds(20, is_last=False), budget.seconds(20, is_last=True)) == (2, 14)
