"""Fitting the features of all columns, on any chosen rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Bools
from separatrix.features.design import AnyBlock, DenseBlock, Design
from separatrix.features.functions import Function
from separatrix.features.numbers import NumberFeature, standardised
from separatrix.io.notes import listed, quoted
from separatrix.io.table import Table
from separatrix.io.table_numbers import mark_of_training
from separatrix.model.table_inputs import Feature, TableInputs
from separatrix.roles.columns import Column, LeftOut, NumberColumn, UsedColumn
from separatrix.roles.products import Product


class _FullNumbers:
    """Neighbouring columns of numbers with no empty cell. A table may have thousands, so they go as one."""

    def __init__(self, columns: Sequence[NumberColumn]) -> None:
        self._columns, self._values = columns, np.array([column.values for column in columns])

    def fit(self, rows: Bools) -> tuple[list[Feature], AnyBlock]:
        features = NumberFeature.fit_each([each.name for each in self._columns], self._values[:, rows])
        means, deviations = np.array([(feature.mean, feature.deviation) for feature in features]).T
        named: list[Feature] = [
            replace(feature, unit=column.unit) if column.unit else feature
            for feature, column in zip(features, self._columns, strict=True)
        ]
        return named, DenseBlock(standardised(self._values.T, means, deviations))


class Featuriser:
    """Features come in the order of their columns, then products, then bends."""

    def __init__(
        self,
        table: Table,
        columns: Sequence[Column],
        products: Sequence[Product],
        functions: Mapping[str, Function] | None,
    ) -> None:
        self._source, self._functions = table.source, dict(functions or {})
        self._names, self._has_header = tuple(table.frame.columns), table.has_header
        self.used = [column for column in columns if not isinstance(column, LeftOut)]
        if not self.used:
            reasons = listed([f"{quoted(column.name)} ({column.describe()})" for column in columns])
            advice = f"Left out {reasons}. --number, --category and --text override that." if columns else ""
            raise InputError(f"{table.source}: there is no column to learn from. {advice}".strip())
        self.numbers = [column for column in self.used if isinstance(column, NumberColumn)]
        self._decimal = mark_of_training(table, {c.name for c in columns if not isinstance(c, NumberColumn)})
        self._sources = [*_gathered(self.used), *products]

    def fit(self, rows: Bools, bends: bool = False) -> tuple[TableInputs, Design]:
        """Learn from the marked rows alone, and return the features with their values for all rows."""
        features: list[Feature] = []
        blocks: list[AnyBlock] = []
        for source in self._sources:
            if isinstance(source, _FullNumbers):
                found, block = source.fit(rows)
                features += found
                blocks.append(block)
                continue
            for feature, block in source.fit(rows):
                features.append(feature)
                blocks.append(block)
        for column in self.numbers if bends else ():
            if bend := column.bend(rows):
                features.append(bend)
                blocks.append(bend.encode(column.values))
        if not any(block.width for block in blocks):
            raise InputError(f"{self._source}: the text has too few words in common to learn from.")
        inputs = TableInputs(self._names, self._has_header, tuple(features), self._functions, self._decimal)
        return inputs, Design(blocks)


def _gathered(columns: Sequence[UsedColumn]) -> Iterator[UsedColumn | _FullNumbers]:
    def is_full(column: UsedColumn) -> bool:
        return isinstance(column, NumberColumn) and not np.isnan(column.values).any()

    for are_full, run in groupby(columns, is_full):
        if are_full:
            yield _FullNumbers([column for column in run if isinstance(column, NumberColumn)])
        else:
            yield from run
