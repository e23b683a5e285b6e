import numpy as np
import polars as pl
import pytest
from workflow.sample_tables import customers, houses

import separatrix as sx
from separatrix.workflow.request import Request

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")

CUSTOMERS, HOUSES = customers(300), houses(300)
GONE = CUSTOMERS["churn"].to_numpy() == "Yes"
PRICE = HOUSES["price"].to_numpy()
AMOUNTS = np.random.default_rng(1).uniform(0, 50, 300)


def leaks(table, target, **options):
    return {leak.name: leak.left_out for leak in Request(**options).read(table, target)[0].leaks}


@pytest.mark.parametrize(
    "cells",
    [
        CUSTOMERS["churn"],
        GONE.astype(int),
        np.where(GONE, "closed", "open"),
        [f"2024-03-{1 + i % 28:02}" if gone else None for i, gone in enumerate(GONE)],
        [f"they left us for reason {i}" if gone else None for i, gone in enumerate(GONE)],
        np.where(GONE, AMOUNTS + 20, 0),
        np.where(GONE, AMOUNTS + 50, AMOUNTS),
    ],
    ids=["copy", "code", "relabelling", "date of leaving", "note on leaving", "refund", "threshold"],
)
def test_a_column_that_gives_the_class_away_is_left_out(cells):
    assert leaks(CUSTOMERS.with_columns(late=pl.Series(cells)), "churn") == {"late": True}


@pytest.mark.parametrize(
    "cells",
    [PRICE, (PRICE / -1000).round(1), np.log(PRICE), np.where(PRICE > 350_000, "dear", "cheap")],
    ids=["copy", "rescaled", "logarithm", "bands"],
)
def test_a_column_that_gives_the_quantity_away_is_left_out(cells):
    assert leaks(HOUSES.with_columns(late=cells), "price") == {"late": True}


def test_the_error_is_that_of_the_table_without_the_leak_unless_its_role_is_declared():
    table = CUSTOMERS.with_columns(late=GONE)
    with pytest.warns(sx.DataWarning, match='"late" gives the target away'):
        model = sx.train(table, "churn")
    assert model.summary["error"] == sx.train(CUSTOMERS, "churn").summary["error"] > 0.1
    assert sx.train(table, "churn", category="late").summary["error"] == 0


def test_strong_columns_and_teaching_sets_are_kept():
    assert leaks(CUSTOMERS, "churn") == leaks(HOUSES, "price") == {}
    assert leaks(CUSTOMERS.with_columns(test=GONE ^ (np.arange(300) % 50 == 0)), "churn") == {}
    assert leaks(CUSTOMERS.with_columns(size=AMOUNTS + 90 * GONE), "churn") == {"size": False}
    assert leaks(CUSTOMERS[:16].with_columns(late=GONE[:16]), "churn") == {}
    assert leaks({"x": GONE, "y": GONE}, "y") == {"x": False}
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    for y in (x > 0, 2 * x + 1):
        assert leaks({"x": x, "noise": noise, "y": y}, "y") == {"x": False}
