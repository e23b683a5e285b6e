"""Which columns to multiply together, as `degree` and `interact` ask."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TypeAlias

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Bools
from separatrix.features.products import MOST_FACTORS, ProductFeature, monomials, refuse_explosion
from separatrix.io.notes import quoted
from separatrix.io.table import Table
from separatrix.roles.columns import CategoryColumn, Column, Fitted, NumberColumn

# "A:B", or the names themselves, for those that hold a colon.
Interaction: TypeAlias = str | Sequence[str | int]
Factor: TypeAlias = NumberColumn | CategoryColumn

# Each product is a part of the model file, and is worked out by itself.
MOST_PRODUCTS = 5_000
_WIDEST_PRODUCT = 1_000_000


@dataclass(frozen=True, eq=False)
class Product:
    factors: tuple[Factor, ...]

    def fit(self, rows: Bools) -> list[Fitted]:
        values = [factor.values for factor in self.factors]
        feature = ProductFeature.fit([factor.feature(rows) for factor in self.factors], values, rows)
        return [(feature, feature.encode(values))]


def check_degree(degree: object) -> None:
    if not (isinstance(degree, Integral) and 1 <= int(degree) <= MOST_FACTORS):
        raise InputError(f"The degree must be a whole number from 1 to {MOST_FACTORS}, not {degree!r}.")


def find_products(
    table: Table, columns: Sequence[Column], degree: int, interact: Sequence[Interaction]
) -> list[Product]:
    """Return every product of up to `degree` numbers, then the interactions that are not among them."""
    check_degree(degree)
    asked = [
        _factors(table, columns, each) for each in ([interact] if isinstance(interact, str) else interact)
    ]
    if degree > 1:
        numbers = [column for column in columns if isinstance(column, NumberColumn)]
        if not numbers:
            raise InputError("--degree multiplies columns of numbers, and there are none. Try --interact.")
        refuse_explosion(degree, len(table), len(numbers), len(numbers), MOST_PRODUCTS)
        # The square of a column of two values is that column again, rescaled.
        is_flag = [len(np.unique(each.values[~np.isnan(each.values)])) <= 2 for each in numbers]
        kept = (
            m for m in monomials(len(numbers), degree) if not any(is_flag[j] and m.count(j) > 1 for j in m)
        )
        asked = [*(tuple(numbers[j] for j in monomial) for monomial in kept), *asked]
    distinct = {tuple(sorted(factor.name for factor in factors)): factors for factors in asked}
    return [Product(factors) for factors in distinct.values()]


def _factors(table: Table, columns: Sequence[Column], interaction: Interaction) -> tuple[Factor, ...]:
    names = interaction.split(":") if isinstance(interaction, str) else interaction
    if not (isinstance(names, Sequence) and 2 <= len(names) <= MOST_FACTORS):
        raise InputError(
            f"--interact takes 2 to {MOST_FACTORS} columns joined by colons, such as age:sex, "
            f"not {quoted(interaction)}."
        )
    by_name, factors = {column.name: column for column in columns}, []
    for name in map(table.find, names):
        if (column := by_name.get(name)) is None:
            raise InputError(f"Column {quoted(name)} is the target, so it cannot go to --interact.")
        if not isinstance(column, Factor):
            raise InputError(
                f"--interact takes numbers and categories, but the role of column {quoted(name)} is "
                f"{quoted(column.role)}. --number {shlex.quote(name)} or --category would change that."
            )
        factors.append(column)
    width = math.prod(len(each.values.keys) for each in factors if isinstance(each, CategoryColumn))
    if width > _WIDEST_PRODUCT:
        raise InputError(
            f"--interact {quoted(interaction)} makes {width:,} features; the limit is {_WIDEST_PRODUCT:,}."
        )
    return tuple(factors)
