import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from model.sample_models import doses, names, opened, sales, tickets, towns, trained
from workflow.sample_tables import houses

import separatrix as sx
from separatrix.io.tables import ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")


def terms(model, column, **options):
    (effect,) = [each for each in model.explain(**options).scores[0].effects if each.column == column]
    return {term.phrase: term.weight for term in effect.terms}


@pytest.mark.parametrize("name", names())
def test_contributions_add_up_to_the_score_of_every_class(name):
    model, data = opened(name)
    (batch,) = model.inputs.batches(data, model.output.column, ReadOptions())
    for row, scores in enumerate(model.linear.scores(batch.X)[:3], 1):
        labels = getattr(model.output, "labels", [None])
        expected = [-scores, scores] if len(labels) == 2 else np.atleast_1d(scores)
        for label, score in zip(labels, expected, strict=True):
            found = model.explain(row, data=data, label=label)
            total = found.start + sum(each.amount for each in found.contributions)
            assert total == pytest.approx(score, abs=1e-9, rel=1e-12)
            assert (found.score, found.favours) == (score, label)
            if found.threshold is not None:
                assert (score > found.threshold) == (found.prediction == model.classes[labels.index(label)])
    for result in (found, model.explain()):
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()


@pytest.mark.parametrize("name", names())
def test_reasons_are_the_largest_contributions_toward_the_answer(name):
    model, data = opened(name)
    for number, row in enumerate(model.predict_table(data, reasons=3).head(4).to_dicts(), 1):
        label = row["prediction"] if model.task == "classification" else None
        found = model.explain(number, data=data, label=label).contributions
        toward = [c for c in found if c.column and (c.amount if label else abs(c.amount)) > 1e-9]
        amounts = [*(c.amount for c in toward), None, None, None]
        assert [row[f"reason_{k}_effect"] for k in (1, 2, 3)] == pytest.approx(amounts[:3])
        for k in range(1, 1 + min(3, len(toward))):
            assert {c.phrase: c.amount for c in toward}[row[f"reason_{k}"]] == pytest.approx(amounts[k - 1])


def test_the_start_is_the_average_row_and_a_spread_is_that_of_the_contributions():
    model, table = opened("v1-products")[0], houses()
    rows = [model.explain(row) for row in table.to_dicts()]
    assert rows[0].start == pytest.approx(model.predict(table).mean())
    spreads = model.explain().spreads
    assert list(spreads.values()) == sorted(spreads.values(), reverse=True)
    for column, spread in spreads.items():
        amounts = [c.amount for row in rows for c in row.contributions if c.column == column]
        assert (np.mean(amounts), np.std(amounts)) == pytest.approx((0, spread), abs=1e-6)


def test_weights_are_what_a_change_in_the_users_own_column_does():
    model = trained(houses(), "price", bends=False, interact=[("area", "age")])
    row = {"area": houses()["area"].mean(), "age": houses()["age"].mean(), "district": "hills"}

    def change(**cells):
        return model.predict_one(row | cells) - model.predict_one(row)

    assert terms(model, "area") == {"per unit": pytest.approx(change(area=row["area"] + 1))}
    assert terms(model, "district") == pytest.approx(
        {f'"{d}"': change(district=d) for d in ("centre", "port")}
    )
    older, larger = {"age": row["age"] + 1}, {"area": row["area"] + 1}
    (product,) = terms(model, "area × age").values()
    assert product == pytest.approx(change(**older, **larger) - change(**older) - change(**larger))


def test_a_bent_number_is_told_as_ranges_and_slopes():
    model = opened("v1-bends")[0]
    for phrase, slope in terms(model, "dose").items():
        low, high = map(float, phrase.removeprefix("per mg from ").split(" to "))
        assert slope == pytest.approx(np.diff(model.predict({"dose": [low, high]}))[0] / (high - low))
    (score,) = model.explain().scores
    values, effects = zip(*score.effects[0].curve, strict=True)
    between = doses()["dose"].str.strip_suffix(" mg").cast(float)
    np.testing.assert_allclose(score.start + np.interp(between, values, effects), model.predict(doses()))


def test_dates_are_told_per_year_and_by_the_calendar():
    model = opened("v1-dates")[0]
    found = terms(model, "when")
    assert found["per year"] == pytest.approx(36.525, abs=0.1)
    saturday, monday = (found[f"{day}, against the average weekday"] for day in ("Saturday", "Monday"))
    assert saturday - monday == pytest.approx(50, abs=0.2)
    assert not any("hour" in phrase for phrase in found)
    assert model.explain(sales().row(0, named=True)).contributions[0].phrase == f"when = {sales()['when'][0]}"


def test_texts_are_told_in_whole_words():
    model = opened("v1-text")[0]
    assert model.inputs.features[0].pieces
    assert set(terms(model, "message", label="Billing ", top=2)) > {'"refund"', '"invoice"'}
    found = model.explain({"message": "my refund please", "days": 3})
    assert (found.prediction, found.contributions[0].phrase) == ("billing", 'message has "refund"')
    assert not any("*" in each.phrase for each in found.contributions)
    assert "*" not in "".join(model.predict_table(tickets(), reasons=1)["reason_1"])


def test_many_classes_get_a_line_each():
    colours = [f"colour {k}" for k in range(30)]
    model = trained({"x": colours * 4, "y": [f"class {k}" for k in range(30)] * 4}, "y", category=["x"], C=1)
    lines = [" ".join(line.split()) for line in str(model.explain()).splitlines()]
    assert len(lines) < 40
    assert 'class 7: x = "colour 7"' in lines


@pytest.mark.parametrize(
    ("name", "region"), [("v1-image", "edges at the top left"), ("v1-sound", "duration")]
)
def test_media_are_told_by_region(name, region):
    spreads = opened(name)[0].explain().spreads
    assert region in spreads
    assert len(spreads) < 30


def test_a_row_may_come_in_any_form_and_its_text_cannot_redraw_the_screen():
    model = opened("v1-rare")[0]
    table = towns().head(2).with_columns(home=pl.lit("\x1b[2J=boat"))
    with pytest.warns(sx.DataWarning, match="in 1 row"):
        found = model.explain(2, data=table)
    assert found == model.explain(table.row(1, named=True)) == model.explain(table.tail(1))
    assert "home = \\x1b[2J=boat" in str(found)
    assert replace(model, typical=None).explain(table.tail(1)).score == found.score


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"row": 3}, "needs the data"),
        ({"data": towns()}, "Choose one with --row"),
        ({"row": 0, "data": towns()}, "counting from 1"),
        ({"row": 401, "data": towns()}, "it has 400 rows"),
        ({"label": "Yess"}, 'Did you mean "Yes"'),
        ({"top": 0}, "--top takes"),
    ],
)
def test_a_request_that_cannot_be_met_names_the_cause(arguments, message):
    with pytest.raises(sx.InputError, match=message):
        opened("v1-rare")[0].explain(**arguments)
