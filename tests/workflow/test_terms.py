"""Dates, text, bends, products and functions, from `train` to `predict`."""

import json
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.naive_bayes import MultinomialNB
from workflow.sample_tables import customers, houses, written

import separatrix as sx
from separatrix.workflow import compare as comparing

RANDOM = np.random.default_rng(0)
DAYS = [datetime(2023, 1, 1) + timedelta(days=int(day)) for day in RANDOM.integers(0, 700, 300)]
SALES = [50 + 30 * (day.weekday() == 5) + 20 * (day.month == 12) + RANDOM.normal() for day in DAYS]


def reviews(rows=200):
    random = np.random.default_rng(0)
    is_good = random.random(rows) < 0.5
    words = [[*random.choice(list("bcdfgh"), 5), "lovely" if good else "awful"] for good in is_good]
    texts = [" ".join(f"{word}o" for word in random.permutation(each)) for each in words]
    return pl.DataFrame({"review": texts, "length": is_good + random.normal(size=rows), "good": is_good})


def roles(model):
    return [column["role"] for column in model.summary["columns"]]


@pytest.mark.parametrize(
    ("name", "cells", "options"),
    [
        ("when", [f"{day:%d.%m.%Y}" for day in DAYS], {}),
        ("Order Date", [(day - datetime(1899, 12, 30)).days for day in DAYS], {}),
        ("when", [(day - datetime(1899, 12, 30)).days for day in DAYS], {"date": "when"}),
    ],
)
def test_every_spelling_of_the_dates_gives_one_model(name, cells, options):
    typed, table = sx.train({name: DAYS, "y": SALES}, "y"), {name: cells, "y": SALES}
    model = sx.train(table, "y", **options)
    assert roles(model) == ["date"]
    assert model.summary["error"] == typed.summary["error"] < 1.5
    np.testing.assert_allclose(model.predict(table), typed.predict({name: DAYS}))


def test_a_doubtful_or_spoilt_date_is_named():
    table = {"when": [f"{1 + i % 12}/{1 + i % 7}/2024" for i in range(300)], "y": SALES}
    with pytest.raises(sx.InputError, match="Pass --date-order"):
        sx.train(table, "y")
    assert sx.train(table, "y", date_order="day-first", time="when").inputs.features[0].order == "day-first"
    with pytest.raises(sx.InputError, match=r'row 300: column "when" holds "soon" but is otherwise dates'):
        sx.train({"when": [*map(str, DAYS[1:]), "soon"], "y": SALES}, "y")


def test_text_is_learned_from_and_saved(tmp_path):
    model = sx.train(reviews(), "good")
    model.save(tmp_path / "model.sx")
    assert roles(model) == ["text", "number"]
    assert sx.load(tmp_path / "model.sx").evaluate(reviews(400)).error < 0.03


def test_a_lone_column_of_short_titles_is_text_but_one_of_ids_is_not():
    y = np.arange(100) % 2
    titles = [f"{['Nurse', 'Driver'][kind]} Grade{i}" for i, kind in enumerate(y)]
    assert sx.train({"title": titles, "y": y}, "y").summary["error"] == 0
    with pytest.raises(sx.InputError, match="no column to learn from"):
        sx.train({"code": [f"C{i}" for i in range(100)], "y": y}, "y")


def test_naive_bayes_adds_the_evidence_of_a_text_and_a_number():
    table, y = reviews(), reviews()["good"].to_numpy()

    def log_odds(*columns, **options):
        model = sx.train(table.select(*columns, "good"), "good", learner="naive-bayes", **options)
        return np.diff(np.log(model.predict_proba(table)))[:, 0]

    X = sx.TableVectorizer().fit_transform(table.select("review"))
    of_text = np.diff(MultinomialNB(alpha=2).fit(X, y).predict_log_proba(X))[:, 0]
    np.testing.assert_allclose(log_odds("review", alpha=2), of_text, atol=1e-8)
    both = of_text + log_odds("length") - np.log(y.mean() / (1 - y.mean()))
    np.testing.assert_allclose(log_odds("review", "length", alpha=2), both, atol=1e-6)


def test_compare_on_text_does_not_depend_on_what_memory_allows(monkeypatch):
    monkeypatch.setattr(comparing, "_WIDEST_FOR_A_TREE", 10)
    monkeypatch.setattr(comparing, "_OFFERED_TO_A_TREE", 2)
    shared = {each.name: each.error for each in sx.compare(reviews(), "good", bends=False).entrants}
    monkeypatch.setattr(comparing, "_MOST_SHARED_BYTES", 0)
    assert {each.name: each.error for each in sx.compare(reviews(), "good", bends=False).entrants} == shared
    assert shared["decision tree"] == 0


def test_bends_follow_a_curve_and_can_be_switched_off():
    x = RANDOM.uniform(-3, 3, 600)
    table = {"x": x, "y": np.abs(x) + RANDOM.normal(0, 0.1, 600)}
    assert (
        sx.train(table, "y").summary["error"]
        < 0.15
        < 0.8
        < sx.train(table, "y", bends=False).summary["error"]
    )
    plain = sx.train(table, "y", learner="least-squares", inference=True)
    assert plain.summary["bends"] == []
    assert plain.inference is not None


def test_a_polynomial_is_fitted_exactly():
    a, b = RANDOM.normal(2000, 3, size=(2, 80))
    y = (a - 2000) ** 2 - (a - 2001) * (b - 1999)
    model = sx.train({"a": a, "b": b, "y": y}, "y", learner="least-squares", degree=2)
    np.testing.assert_allclose(model.predict({"a": [2010], "b": [1990]}), [100 + 81])


def test_an_interaction_solves_xor():
    a, b = RANDOM.random((2, 200)) < 0.5
    table = {"a": a, "b": np.where(b, "on", "off"), "y": a ^ b}
    assert (
        sx.train(table, "y", interact="a:b").evaluate(table).error
        == 0
        < sx.train(table, "y").summary["error"]
    )


def test_a_function_is_a_feature_that_is_supplied_again_after_loading(tmp_path):
    w, h = RANDOM.uniform(1, 9, size=(2, 100))
    table, features = {"w": w, "h": h, "y": w / h}, {"ratio": lambda row: row["w"] / row["h"]}
    model = sx.train(table, "y", learner="least-squares", features=features, ignore="h")
    model.save(tmp_path / "model.sx")
    loaded = sx.load(tmp_path / "model.sx", functions=features)
    for each in (model, loaded):
        np.testing.assert_allclose(each.predict({"w": [30], "h": [4]}), [7.5])


def test_inference_reads_dates_in_plain_terms():
    model = sx.train({"day": DAYS, "y": SALES}, "y", learner="least-squares", inference=True)
    assert "day (per year)" in json.dumps(model.summary["inference"])
    with pytest.warns(sx.DataWarning, match="Leave out --bends, --degree and --interact"):
        assert (
            sx.train(houses(), "price", learner="least-squares", inference=True, degree=2).inference is None
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"degree": 0}, "from 1 to 10"),
        ({"interact": "price"}, "joined by colons"),
        ({"interact": "price:churn"}, "is the target"),
        ({"interact": "price:hme"}, 'Did you mean "home"'),
        ({"interact": "price:home", "ignore": "home"}, "left out"),
        ({"degree": 2, "learner": "naive-bayes"}, "count it twice"),
        ({"date": "home"}, "holds no dates"),
        ({"text": "churn"}, "is the target"),
        ({"features": {"f": lambda row: row["churn"] == "Yes"}}, "reads the target"),
        ({"features": {"f": lambda row: 1 / 0}}, "line 2: the function .* ZeroDivisionError"),
        ({"features": {"f": lambda row: row["home"]}}, "must return a number"),
        ({"features": {"price": lambda row: 1}}, "another name"),
    ],
)
def test_a_wrong_request_is_refused_with_its_cause(tmp_path, options, message):
    with pytest.raises(sx.InputError, match=message):
        sx.train(written(tmp_path, customers()), "churn", **options)


def test_an_explosion_of_terms_is_refused():
    with pytest.raises(sx.InputError, match="passes the limit"):
        sx.train(pl.DataFrame(RANDOM.normal(size=(40, 200))), 1, degree=9)


def test_a_few_blanks_leave_a_number_a_number_and_columns_match_by_name_and_spelling():
    table = customers().with_columns(
        pl.col("price").cast(pl.String).replace(str(customers()["price"][0]), " ")
    )
    model = sx.train(table, "churn", bends=False)
    assert (roles(model), model.summary["features"]) == (["number", "number", "category", "number"], 8)
    retyped = table.with_columns(pl.col("home").str.to_titlecase() + " ").select(reversed(table.columns))
    np.testing.assert_array_equal(model.predict_proba(retyped), model.predict_proba(table))
