"""Powers of numbers, and interactions between columns."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from typing import Any, Self

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Bools
from separatrix.features.categories import CategoryFeature
from separatrix.features.design import Block
from separatrix.features.numbers import NumberFeature

# With these two limits, no product overflows.
FARTHEST_FACTOR = 1e9
MOST_FACTORS = 10
MOST_CELLS = 500_000_000  # 4 GB of float64.


@dataclass(frozen=True)
class ProductFeature:
    """The product of its factors' features, divided by `scale`. A factor that is repeated is a power.

    A number gives (value - mean) / deviation, held within ±FARTHEST_FACTOR, or 0 for an empty cell: its
    `flags_empty` is always false. Categories choose the position, as `itertools.product` orders theirs, with
    the last factor varying fastest. If one of them sets no position, the product is 0.
    """

    factors: tuple[NumberFeature | CategoryFeature, ...]
    scale: float = 1.0

    @classmethod
    def fit(
        cls, factors: Sequence[NumberFeature | CategoryFeature], values: Sequence[Any], rows: Bools
    ) -> Self:
        """Scale the product to a mean square of 1 on the chosen rows, so that one penalty suits all terms."""
        raw = cls(
            tuple(replace(f, flags_empty=False) if isinstance(f, NumberFeature) else f for f in factors)
        )
        return replace(raw, scale=math.sqrt(np.mean(raw.encode(values).value[rows] ** 2)) or 1.0)

    @property
    def column(self) -> str:
        """A title, such as "age^2 × sex". The columns that are read are those of the factors."""
        return _title([factor.column for factor in self.factors])

    @property
    def width(self) -> int:
        return math.prod(factor.width for factor in self.factors)

    def names(self) -> list[str]:
        return [_title(names) for names in product(*(factor.names() for factor in self.factors))]

    def encode(self, values: Sequence[Any]) -> Block:
        """Take what each factor's own `encode` takes, in the order of the factors."""
        blocks = [factor.encode(each) for factor, each in zip(self.factors, values, strict=True)]
        index, value = np.zeros(len(blocks[0]), np.int32), np.ones(len(blocks[0]))
        for block in blocks:
            index = index * block.width + block.index
            value *= np.clip(block.value, -FARTHEST_FACTOR, FARTHEST_FACTOR)
        return Block(self.width, index, value / self.scale)


def _title(names: Sequence[str]) -> str:
    return " × ".join(name if power == 1 else f"{name}^{power}" for name, power in Counter(names).items())


def monomials(n_columns: int, degree: int) -> Iterator[tuple[int, ...]]:
    """Yield the columns of each product of two or more factors.

    >>> list(monomials(2, 2))
    [(0, 0), (0, 1), (1, 1)]
    """
    for size in range(2, degree + 1):
        yield from combinations_with_replacement(range(n_columns), size)


def refuse_explosion(degree: int, n_rows: int, n_columns: int, filled: int, most_terms: int) -> None:
    """Count the terms of a polynomial before any is made. A row has at most `filled` cells that are not 0."""
    terms, per_row = (math.comb(width + degree, degree) - 1 for width in (n_columns, filled))
    if terms > most_terms or per_row * n_rows > MOST_CELLS:
        limit = f"{most_terms:,} terms" if per_row * n_rows <= MOST_CELLS else f"{MOST_CELLS:,} cells"
        raise InputError(
            f"Degree {degree} on {n_columns:,} columns and {n_rows:,} rows passes the limit of {limit}. "
            f"Use a lower degree, or fewer columns."
        )
