from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from separatrix.features.bends import BendFeature, quantile_knots
from separatrix.features.categories import Categories, CategoryFeature
from separatrix.features.dates import DAY, CalendarFeature, cycles_in, seconds_of_serials
from separatrix.features.design import Block, DenseBlock, Design
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature

RANDOM = np.random.default_rng(0)


def test_a_bend_interpolates_its_weights_and_is_flat_outside():
    knots, weights, values = (-1.0, 0.0, 2.5, 40.0), RANDOM.normal(size=4), RANDOM.normal(size=200) * 30
    values[:5] = [np.nan, -1, 0, 40, 1e100]
    expected = np.interp(np.where(np.isnan(values), 3, values), knots, weights)
    np.testing.assert_allclose(BendFeature("x", knots, 3.0).encode(values) @ weights, expected)


def test_a_column_of_mostly_zeros_spends_its_knots_on_the_rest():
    amounts = np.r_[np.zeros(7600), RANDOM.lognormal(5, 3, 400)]
    knots = quantile_knots(amounts)
    assert (knots[0], knots[-1]) == (0, amounts.max())
    assert np.histogram(amounts[amounts > 0], knots[1:])[0].max() <= 25


@pytest.mark.parametrize("values", [[], [1] * 100, [0, 1] * 100, [0] * 500 + [1, 2, 3]])
def test_some_columns_have_no_room_for_a_bend(values):
    assert BendFeature.fit(NumberFeature("x", 0, 1, False), np.array(values, float)) is None


def test_the_range_is_that_of_the_chosen_rows():
    feature = NumberFeature.fit("x", np.array([5, np.nan, 2, 99]), np.array([True, True, True, False]))
    assert (feature.low, feature.high) == (2, 5)


def test_rare_and_new_values_share_a_position():
    cells = Categories.of(pl.Series(["a", "b"] * 200 + ["odd", "strange"]))
    feature = CategoryFeature.fit("x", cells, np.ones(402, bool))
    new = Categories.of(pl.Series(["b", "odd", "never met"]))
    assert feature.names() == ["x = a", "x = b", "x is rare or new"]
    assert (feature.encode(new) @ np.array([1.0, 2, 3])).tolist() == [2, 3, 3]
    assert feature.unseen(new).tolist() == [False, False, True]


def test_a_small_table_pools_nothing():
    cells = Categories.of(pl.Series(["a"] * 50 + ["b", "c"]))
    assert CategoryFeature.fit("x", cells, np.ones(52, bool)).keys == ("a", "b", "c")


def test_the_calendar_agrees_with_datetime():
    seconds = RANDOM.integers(-2e9, 4e9, 300).astype(float)
    moments = [datetime.fromtimestamp(each, UTC) for each in seconds]
    found = [CalendarFeature("d", part).encode(seconds).index for part in ("month", "weekday", "hour")]
    assert np.column_stack(found).tolist() == [[m.month - 1, m.weekday(), m.hour] for m in moments]
    assert (
        seconds_of_serials(np.array([45_382.333333333])) == datetime(2024, 3, 31, 8, tzinfo=UTC).timestamp()
    )


@pytest.mark.parametrize(
    ("step", "count", "cycles"),
    [(DAY, 10, []), (DAY, 60, ["weekday"]), (7 * DAY, 60, ["month"]), (3600, 100, ["hour"])],
)
def test_only_cycles_that_the_dates_run_through_are_used(step, count, cycles):
    assert cycles_in(np.arange(count) * float(step)) == cycles


def test_a_product_is_the_outer_product_of_its_factors():
    x, rows = RANDOM.normal(size=50), np.ones(50, bool)
    a, b = (Categories.of(pl.Series(RANDOM.choice(list(keys), 50))) for keys in ("pq", "xyz"))
    factors = [
        CategoryFeature.fit("a", a, rows),
        NumberFeature.fit("x", x, rows),
        CategoryFeature.fit("b", b, rows),
    ]
    feature = ProductFeature.fit(factors, [a, x, b], rows)
    expected = np.einsum("ni,n,nj->nij", np.eye(2)[a.codes], (x - x.mean()) / x.std(), np.eye(3)[b.codes])
    np.testing.assert_allclose(Design([feature.encode([a, x, b])]).to_dense(), expected.reshape(50, 6))
    assert feature.names()[1] == "a = p × x × b = y"


def test_a_design_is_one_matrix_in_every_form():
    bend = BendFeature("x", (0, 1, 2), 0).encode(RANDOM.uniform(0, 2, 9))
    design = Design(
        [Block(4, RANDOM.integers(4, size=9), np.ones(9)), DenseBlock(RANDOM.random((9, 2))), bend]
    )
    np.testing.assert_allclose(design.to_dense(), design @ np.eye(9))
    np.testing.assert_array_equal(design.to_dense(), design.to_sparse().toarray())
