"""A training table's columns, each read once in the role that it was given.

`fit` learns features from the marked rows alone, and encodes all rows. Rows are told apart by what `compared`
returns.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.bends import BendFeature
from separatrix.features.categories import Categories, CategoryFeature
from separatrix.features.dates import CALENDAR, DAY, CalendarFeature, DateFeature, cycles_in
from separatrix.features.design import AnyBlock, Block, DenseBlock
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.spelling import EMPTY, tidy
from separatrix.features.text import Texts
from separatrix.io.notes import listed, quoted, shortened
from separatrix.model.table_inputs import Feature

Fitted: TypeAlias = tuple[Feature, AnyBlock]

# Among fewer texts, even a word that only one of them has is worth keeping.
_MANY_TEXTS = 1000


class Terms(NamedTuple):
    """Features whose weights mean something to a reader, as scaled and one-hot features' do not."""

    names: list[str]
    block: AnyBlock


@dataclass(frozen=True, eq=False)
class NumberColumn:
    role: ClassVar[str] = "number"
    name: str
    values: Floats
    empty_words: tuple[str, ...] = ()
    unit: str = ""

    def compared(self) -> Floats:
        return self.values

    def empty(self) -> Bools:
        return np.isnan(self.values)

    def feature(self, rows: Bools) -> NumberFeature:
        feature = NumberFeature.fit(self.name, self.values, rows)
        return replace(feature, empty_words=self.empty_words, unit=self.unit)

    def fit(self, rows: Bools) -> list[Fitted]:
        feature = self.feature(rows)
        return [(feature, feature.encode(self.values))]

    def bend(self, rows: Bools) -> BendFeature | None:
        return BendFeature.fit(self.feature(rows), self.values[rows & ~self.empty()])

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

    def compared(self) -> Ints:
        return self.values.codes

    def empty(self) -> Bools:
        return np.asarray(self.values.positions_in([EMPTY]) == 0)

    def feature(self, rows: Bools) -> CategoryFeature:
        return CategoryFeature.fit(self.name, self.values, rows)

    def fit(self, rows: Bools) -> list[Fitted]:
        feature = self.feature(rows)
        return [(feature, feature.encode(self.values))]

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
class DateColumn:
    role: ClassVar[str] = "date"
    name: str
    seconds: Floats
    order: str | None = None
    serial: bool = False

    def compared(self) -> Floats:
        return self.seconds

    def empty(self) -> Bools:
        return np.isnan(self.seconds)

    def fit(self, rows: Bools) -> list[Fitted]:
        trend = DateFeature.fit(self.name, self.seconds, rows, self.order, self.serial)
        features: list[DateFeature | CalendarFeature] = [trend, *self._cycles(self.seconds[rows])]
        return [(feature, feature.encode(self.seconds)) for feature in features]

    def terms(self) -> list[Terms]:
        """The trend in a year, and how each month, weekday or hour differs from the commonest."""
        terms = NumberColumn(self.name, self.seconds / (365.25 * DAY), unit="year").terms()
        for cycle in self._cycles(self.seconds):
            block, names = cycle.encode(self.seconds), CALENDAR[cycle.part]
            counts = np.bincount(block.index, block.value)
            others = [j for j in np.flatnonzero(counts).tolist() if j != counts.argmax()]
            flags = DenseBlock(np.equal.outer(block.index, others) * block.value[:, None])
            terms.append(
                Terms([f"{self.name}: {names[j]} vs {names[counts.argmax()]}" for j in others], flags)
            )
        return terms

    def describe(self) -> str:
        known = self.seconds[~self.empty()]
        first, last = (np.datetime64(int(end // DAY), "D") for end in (known.min(), known.max()))
        parts = ", ".join(["trend", *cycles_in(known)])
        return f"{first} to {last}; {parts}" + _and_empty(len(self.seconds) - len(known))

    def _cycles(self, seconds: Floats) -> list[CalendarFeature]:
        return [CalendarFeature(self.name, part, self.order, self.serial) for part in cycles_in(seconds)]


@dataclass(frozen=True, eq=False)
class TextColumn:
    role: ClassVar[str] = "text"
    name: str
    cells: pl.Series

    @cached_property
    def _texts(self) -> Texts:
        return Texts.of(self.cells, min_texts=2 if len(self.cells) >= _MANY_TEXTS else 1)

    def compared(self) -> Ints:
        return self.cells.rank("dense").fill_null(0).to_numpy()

    def empty(self) -> Bools:
        return (self.cells.str.len_bytes().fill_null(0) == 0).to_numpy()

    def fit(self, rows: Bools) -> list[Fitted]:
        return [self._texts.fit(self.name, rows)]

    def terms(self) -> list[Terms]:
        raise InputError(
            f"There are no standard errors for the words of column {quoted(self.name)}, as there are too "
            f"many to measure. Pass it to --ignore."
        )

    def describe(self) -> str:
        lengths = self.cells.str.len_chars().fill_null(0).to_numpy()
        usual = f"about {np.median(lengths[lengths > 0]):,.0f} characters" if lengths.any() else "no text"
        return usual + _and_empty(int(np.count_nonzero(lengths == 0)))


@dataclass(frozen=True, eq=False)
class FunctionColumn:
    role: ClassVar[str] = "function"
    results: NumberColumn
    numbers: tuple[NumberFeature, ...]
    texts: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.results.name

    def compared(self) -> Floats:
        return self.results.values

    def empty(self) -> Bools:
        return self.results.empty()

    def fit(self, rows: Bools) -> list[Fitted]:
        feature = FunctionFeature(self.results.feature(rows), self.numbers, self.texts)
        return [(feature, feature.encode(self.results.values))]

    def terms(self) -> list[Terms]:
        return self.results.terms()

    def describe(self) -> str:
        return self.results.describe()


@dataclass(frozen=True, eq=False)
class LeftOut:
    role: ClassVar[str] = "left out"
    name: str
    reason: str
    as_asked: bool = False

    def describe(self) -> str:
        return self.reason


UsedColumn: TypeAlias = NumberColumn | CategoryColumn | DateColumn | TextColumn | FunctionColumn
Column: TypeAlias = UsedColumn | LeftOut


def _and_empty(count: int) -> str:
    return f"; {count:,} empty" if count else ""
