from datetime import date

import numpy as np
import polars as pl
import pytest
from workflow.sample_tables import customers, written

import separatrix as sx
from separatrix.io.tables import ReadOptions, read_table
from separatrix.roles.guess import read_column

ROWS = 200
RANDOM = np.random.default_rng(0)
CELLS = {
    "count": (range(ROWS), "running number"),
    "count that restarts": ([*range(120), *range(80)], "running number"),
    "shuffled ids": (RANDOM.permutation(ROWS) * 3 + 5000, "running number"),
    "codes": ([f"C{i}" for i in range(ROWS)], "names or ids"),
    "codes, each twice": ([f"C{i // 2}" for i in range(ROWS)], "names or ids"),
    "constant": (["yes", "Yes "] * 100, "the same"),
    "nothing": ([None, "NA"] * 100, "empty"),
    "written dates": ([f"{i % 29 + 1}/3/2024" for i in range(ROWS)], "date"),
    "typed dates": ([date(2024, 3, i % 9 + 1) for i in range(ROWS)], "date"),
    "prose": ([f"the parcel came {i} days late" for i in range(ROWS)], "text"),
    "queries": ([f"where is parcel {i}" for i in range(ROWS)], "text"),
    "no spaces": ([f"包裹晚了{i}天才送到" for i in range(ROWS)], "text"),
    "people": ([f"Smith{i}, Mr. Owen Harris" for i in range(ROWS)], "names or ids"),
    "people, no spaces": ([f"王{chr(0x4E00 + i)}明" for i in range(ROWS)], "names or ids"),
    "long answers that repeat": (["I agree with all of this", "I do not agree at all"] * 100, "category"),
    "times of day": ([f"{i // 60}:{i % 60:02}" for i in range(ROWS)], "times of day"),
    "mixed units": ([f"{i * 1.5} {'kg' if i % 2 else 'lb'}" for i in range(ROWS)], "several units"),
    "sizes": (["8 GB", "16 GB"] * 100, "category"),
    "hours": (np.arange(10 * ROWS) % 24, "number"),
    "incomes, all different": (RANDOM.choice(90_000, ROWS, replace=False), "number"),
    "sorted incomes": (np.sort(RANDOM.choice(90_000, ROWS, replace=False)), "number"),
    "blanks among numbers": ([" " if i % 50 == 0 else str(i * 1.5) for i in range(ROWS)], "number"),
    "fractions only at the end": ([*map(str, RANDOM.integers(50, size=5000)), "2.5"], "number"),
    "postcodes": (["02134", "10001"] * 100, "category"),
    "open-ended counts": (["0", "1", "2", "3+"] * 50, "category"),
    "flags": ([True, False] * 100, "category"),
}


@pytest.mark.parametrize(("cells", "expected"), CELLS.values(), ids=CELLS)
def test_each_column_gets_its_role(cells, expected):
    column = read_column(read_table({"x": cells}, (), ReadOptions()), "x", None, sorted_by_target=False)
    assert expected in column.reason if column.role == "left out" else column.role == expected


@pytest.mark.parametrize("ids", [np.arange(ROWS), np.cumsum(RANDOM.integers(1, 10**6, ROWS))])
def test_a_running_id_does_not_give_away_a_sorted_label(ids):
    table = customers(ROWS).sort("churn")
    with pytest.warns(sx.DataWarning, match='Left out "ref"'):
        with_id = sx.train(table.with_columns(ref=ids), "churn")
    assert with_id.summary["error"] == sx.train(table, "churn").summary["error"] > 0.1


def test_a_slip_among_numbers_is_named_and_both_remedies_work(tmp_path):
    prices = customers()["price"].cast(pl.String).scatter(39, "12,5O")
    path = written(tmp_path, customers().with_columns(prices))
    with pytest.raises(sx.InputError, match='line 41: column "price" holds "12,5O" but is otherwise numeric'):
        sx.train(path, "churn")
    for role in ("number", "category"):
        model = sx.train(path, "churn", **{role: "price"})
        assert model.summary["columns"][0]["role"] == role
        assert len(model.predict(path)) == 120


def test_a_unit_is_optional_at_prediction_but_must_be_the_same(tmp_path):
    with_unit = customers().with_columns(pl.col("price").cast(pl.String) + " kg")
    sx.train(with_unit, "churn").save(tmp_path / "model.sx")
    model, expected = (
        sx.load(tmp_path / "model.sx"),
        sx.train(customers(), "churn").predict_proba(customers()),
    )
    for table in (with_unit, customers()):
        np.testing.assert_array_equal(model.predict_proba(table), expected)
    with pytest.raises(sx.InputError, match='holds "3 lb"'):
        model.predict(customers().with_columns(price=pl.lit("3 lb")))


def test_an_ignored_column_is_not_needed_to_predict():
    model = sx.train(customers(), "churn", ignore=["income", 3])
    assert len(model.predict(customers().select("price", "visits"))) == 120


@pytest.mark.parametrize("spelling", ["EUR {:,.2f}", "{:.2f}-"])
def test_amounts_that_cannot_be_read_are_not_called_ids(spelling):
    table = read_table({"x": [spelling.format(37.31 * n) for n in range(60)]}, (), ReadOptions())
    assert read_column(table, "x", None, False).describe().startswith("amounts with")
