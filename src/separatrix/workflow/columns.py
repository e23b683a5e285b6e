"""A training table's columns, each read once in the role that it was given.

A column's `copies`, if it has any, number the rows whose cells are copies and must share a fold. Whole rows
are told apart by what `compared` returns.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.categories import Categories, CategoryFeature
from separatrix.features.design import Block
from separatrix.features.numbers import NumberFeature
from separatrix.features.spelling import EMPTY, tidy
from separatrix.io.notes import listed, shortened


class Terms(NamedTuple):
    """Features whose weights mean something to a reader, as scaled and one-hot features' do not."""

    names: list[str]
    block: Block


@dataclass(frozen=True, eq=False)
class NumberColumn:
    role: ClassVar[str] = "number"
    name: str
    values: Floats
    empty_words: tuple[str, ...] = ()
    unit: str = ""
    copies: ClassVar[None] = None

    def compared(self) -> Floats:
        return self.values

    def fit(self, rows: Bools) -> tuple[NumberFeature, Block]:
        feature = NumberFeature.fit(self.name, self.values, rows)
        return replace(feature, empty_words=self.empty_words, unit=self.unit), feature.encode(self.values)

    def terms(self) -> list[Terms]:
        """The value in the column's own unit, and how an empty cell differs from the mean."""
        empty, first = np.isnan(self.values), np.zeros(len(self.values), np.int32)
        filled = np.where(empty, np.nanmean(self.values), self.values)
        value = Terms([f"{self.name} (per {self.unit})" if self.unit else self.name], Block(1, first, filled))
        flag = Terms([f"{self.name}: empty vs the mean"], Block(1, first, empty.astype(np.float64)))
        return [value, flag] if empty.any() else [value]

    def describe(self) -> str:
        known = self.values[~np.isnan(self.values)]
        extent = f"{known.min():.7g} to {known.max():.7g}" if len(known) else "no numbers"
        return f"{extent} {self.unit}".rstrip() + _and_empty(len(self.values) - len(known))


@dataclass(frozen=True, eq=False)
class CategoryColumn:
    role: ClassVar[str] = "category"
    name: str
    values: Categories
    copies: Ints | None = None

    def compared(self) -> Ints:
        return self.values.codes

    def fit(self, rows: Bools) -> tuple[CategoryFeature, Block]:
        feature = CategoryFeature.fit(self.name, self.values, rows)
        return feature, feature.encode(self.values)

    def terms(self) -> list[Terms]:
        """How each value differs from the commonest, which is the best measured."""
        keys, spellings, counts = self.values.keys, self.values.spellings, self.values.counts()
        shown = {key: tidy(group[0]) if key else "empty" for key, group in zip(keys, spellings, strict=True)}
        reference = shown.pop(keys[counts.argmax()])
        names = [f"{self.name}: {value} vs {reference}" for value in shown.values()]
        return [Terms(names, CategoryFeature(self.name, tuple(shown)).encode(self.values))] if shown else []

    def describe(self) -> str:
        keys, counts = self.values.keys, self.values.counts()
        commonest_first = [i for i in np.argsort(-counts, kind="stable").tolist() if keys[i]]
        names = [shortened(self.values.spellings[i][0], 20) for i in commonest_first]
        return listed(names, most=3) + _and_empty(int(counts[0]) if keys[0] == EMPTY else 0)


@dataclass(frozen=True, eq=False)
class LeftOut:
    role: ClassVar[str] = "left out"
    name: str
    reason: str
    as_asked: bool = False
    copies: Ints | None = None

    def describe(self) -> str:
        return self.reason


Column: TypeAlias = NumberColumn | CategoryColumn | LeftOut


def _and_empty(count: int) -> str:
    return f"; {count:,} empty" if count else ""
