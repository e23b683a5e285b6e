"""Folds that respect groups, time and copies."""

import datetime as dt
import itertools

import numpy as np
import polars as pl
import pytest
from workflow.sample_tables import as_libsvm, customers, written

import separatrix as sx
from separatrix.workflow.request import Request

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")

RANDOM = np.random.default_rng(0)
NOISE, COINS = RANDOM.normal(size=(40, 60)).round(3), np.arange(40) % 2
DAYS = RANDOM.permutation(120) // 2
DATES = [dt.datetime(2023, 12, 1, 9, 30) + dt.timedelta(days=int(day)) for day in DAYS]


def every_split(plan):
    """Also check that whatever chooses for a fold lies within that fold's training rows."""
    for outer, inner in zip(plan.outer, plan.inner, strict=True):
        assert inner
        assert all(outer.shown[split.shown].all() and outer.shown[split.tested].all() for split in inner)
    return [*plan.outer, *itertools.chain(*plan.inner), *plan.final]


def keeps_together(plan, codes):
    return not any(np.isin(codes[split.tested], codes[split.shown]).any() for split in every_split(plan))


@pytest.mark.parametrize("time", [None, "day"])
@pytest.mark.parametrize("folds", [2, 5, 12])
def test_no_group_is_on_both_sides_of_any_split(folds, time):
    shops = RANDOM.integers(30, size=400)
    table = customers(400).with_columns(shop=shops, day=RANDOM.random(400))
    assert keeps_together(Request(group="shop", time=time, folds=folds).read(table, "churn")[1], shops)


def test_groups_stop_a_model_from_recognising_whom_it_has_seen():
    people = np.repeat(np.arange(40), 4)
    X = NOISE[people] + RANDOM.normal(size=(160, 60)) / 10
    table = pl.DataFrame(X).with_columns(person=people, label=COINS[people])
    assert sx.train(table, "label", ignore="person").summary["error"] < 0.1
    model = sx.train(table, "label", group="person")
    assert model.summary["interval"][1] > 0.5
    assert "person" not in [feature.column for feature in model.inputs.features]


def test_rows_with_no_group_are_told_of_and_stand_alone():
    table = customers().with_columns(shop=pl.Series(["a", "b", None] * 40))
    with pytest.warns(sx.DataWarning, match="row 3: .* Took 40 such rows to be unrelated"):
        examples, _ = Request(group="shop").read(table, "churn")
    assert len(np.unique(examples.dependence.groups)) == 42


@pytest.mark.parametrize(
    "cells",
    [
        DAYS,
        [f"{day * 100:,}.5" for day in DAYS],
        DATES,
        [date.date() for date in DATES],
        [f"{date:%Y-%m-%d}" for date in DATES],
        [f"{date:%Y-%m-%d %H:%M}" for date in DATES],
        [f"{date:%Y-%m-%dT%H:%M:%S}.25Z" for date in DATES],
        [f"{2000 + day // 12}-{day % 12 + 1:02}" for day in DAYS],
        [
            f"2024-01-01T12:{day:02}:00+00:00" if day % 2 else f"2024-01-01T14:{day:02}:00+02:00"
            for day in DAYS
        ],
    ],
    ids=range(9),
)
def test_every_split_learns_only_from_its_past(cells):
    _, plan = Request(time="day").read(customers().with_columns(day=pl.Series(cells)), "churn")
    assert len(plan.outer) == 5
    assert all(DAYS[split.shown].max() < DAYS[split.tested].min() for split in every_split(plan))


@pytest.mark.parametrize("as_table", [True, False])
def test_copied_rows_share_a_fold(tmp_path, as_table):
    originals = RANDOM.permutation(np.tile(np.arange(40), 3))
    X, y = NOISE[originals], COINS[originals]
    data = pl.DataFrame(X).with_columns(y=y) if as_table else written(tmp_path, as_libsvm(X, y), "rows.txt")
    target = "y" if as_table else None
    assert keeps_together(Request().read(data, target)[1], originals)
    summary = sx.train(data, target).summary
    assert (summary["copied_rows"], summary["interval"][1] > 0.5) == (120, True)


@pytest.mark.parametrize("as_table", [True, False])
def test_coarse_rows_that_repeat_by_chance_stay_independent(tmp_path, as_table):
    X = RANDOM.integers(3, size=(400, 5))
    y = X[:, 0] > 0
    data = (
        pl.DataFrame(X).with_columns(y=y) if as_table else written(tmp_path, as_libsvm(X, 1 * y), "rows.txt")
    )
    assert Request().read(data, "y" if as_table else None)[0].dependence.groups is None


@pytest.mark.parametrize("repeats", [2, 4])
@pytest.mark.parametrize(
    "sentence", ["the parcel number {} came late and wet", "包裹{}号送来的时候已经迟到了而且全湿了"]
)
def test_copies_of_a_text_share_a_fold_but_a_stock_phrase_does_not(sentence, repeats):
    originals = np.arange(200) // repeats
    texts = [sentence.format(number) for number in originals]
    texts[:40] = [sentence.format("?")] * 40
    examples, plan = Request().read(customers(200).with_columns(review=pl.Series(texts)), "churn")
    assert examples.dependence.copied_rows == 160
    assert keeps_together(plan, np.where(np.arange(200) < 40, -1 - np.arange(200), originals))
