import numpy as np
import polars as pl
import pytest
from scipy import sparse

from separatrix.features.categories import Categories, CategoryFeature
from separatrix.features.design import Block, Design
from separatrix.features.numbers import NumberFeature
from separatrix.features.spelling import key_of

FIRST_THREE = np.array([True, True, True, False, False])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Owner ", "owner"),
        ("café", "cafe\u0301"),
        ("a\xa0 b", "a b"),
        ("12.0", "12"),
        ("?", "NA"),
        ("x\0", "x"),
    ],
)
def test_spellings_of_one_value_share_a_key(one, other):
    assert key_of(one) == key_of(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("0.2", "0.7"), ("10", "1"), ("1,000", "1"), ("None", ""), ("A+", "A-"), (str(2**60), str(2**60 + 1))],
)
def test_different_values_keep_different_keys(one, other):
    assert key_of(one) != key_of(other)


@pytest.mark.parametrize(
    ("cells", "count"), [("AA Aa aa", 3), ("a A b B c C", 6), ("Y y N n", 2), ("Yes yes YES no", 2)]
)
def test_letter_case_counts_only_in_short_codes_that_depend_on_it(cells, count):
    assert len(Categories.of(pl.Series(cells.split() * 5)).keys) == count


def test_numbers_are_scaled_by_the_chosen_rows_alone():
    values = np.array([1.0, 3.0, np.nan, 1000.0, np.nan])
    block = NumberFeature.fit("x", values, FIRST_THREE).encode(values)
    assert Design([block]).to_matrix().tolist() == [[-1, 0], [1, 0], [0, 1], [998, 0], [0, 1]]


def test_a_constant_is_not_divided_by_its_rounding_noise():
    values = np.array([0.1, 0.1, 0.1, 1.1, 0.1])
    assert NumberFeature.fit("x", values, FIRST_THREE).encode(values).value.tolist() == [0, 0, 0, 1, 0]


def test_tiny_numbers_are_scaled_like_any_others():
    values = np.array([1.0, 2, 3, 4, 5])
    usual, tiny = (NumberFeature.fit("x", v, FIRST_THREE).encode(v).value for v in (values, values * 1e-200))
    np.testing.assert_allclose(tiny, usual, atol=1e-12)


def test_a_category_outside_the_chosen_rows_sets_no_feature():
    values = Categories.of(pl.Series(["b", None, "B ", "a", "NA"]))
    block = CategoryFeature.fit("x", values, FIRST_THREE).encode(values)
    assert Design([block]).to_matrix().tolist() == [[0, 1], [1, 0], [0, 1], [0, 0], [1, 0]]


@pytest.mark.parametrize("planes", [(), (3,)])
def test_a_wide_design_stays_sparse_and_multiplies_as_its_matrix_does(planes):
    random = np.random.default_rng(0)
    design = Design([Block(n, random.integers(n, size=20), random.normal(size=20)) for n in (1, 500, 2)])
    weights = random.normal(size=(503, *planes))
    assert sparse.issparse(design.to_matrix())
    np.testing.assert_allclose(design @ weights, design.to_matrix() @ weights)
