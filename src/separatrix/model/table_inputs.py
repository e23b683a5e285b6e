"""The inputs of a model that was trained on a table: finding its columns again, and encoding them."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from separatrix.core.errors import InputError
from separatrix.features.categories import Categories, CategoryFeature
from separatrix.features.design import Block, Design
from separatrix.features.numbers import NumberFeature
from separatrix.io.notes import counted, listed, note, quoted
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, Source, read_table
from separatrix.model.libsvm_inputs import is_libsvm_file

Feature: TypeAlias = NumberFeature | CategoryFeature


@dataclass(frozen=True)
class TableInputs:
    columns: tuple[str, ...]  # All of the training table's, in order, for files that have no header.
    has_header: bool
    features: tuple[Feature, ...]

    @property
    def width(self) -> int:
        return sum(feature.width for feature in self.features)

    def read(self, source: Source, target: str, options: ReadOptions) -> tuple[Table, Design]:
        """Return the table, with its columns named as in training, and its features."""
        try:
            return self._read(source, target, options)
        except InputError:
            if is_libsvm_file(source):
                raise InputError(
                    f"{source}: this is a LIBSVM file, but the model learned from a table."
                ) from None
            raise

    def _read(self, source: Source, target: str, options: ReadOptions) -> tuple[Table, Design]:
        table = read_table(source, self.columns if self.has_header else None, options)
        needed = [feature.column for feature in self.features]
        if not table.has_header or not (self.has_header or all(map(table.match, needed))):
            table = self._named_by_position(table, target)
        return table, Design([_encode(f, table, self.locate(table, f.column)) for f in self.features])

    def locate(self, table: Table, name: str) -> str:
        """Return the column of `table` that is the training table's column `name`."""
        column = table.match(name)
        # "X" is no spelling of "x" if training had both.
        if column is None or (column != name and column in self.columns):
            raise table.no_such_column(name, [c for c in table.frame.columns if c not in self.columns])
        return column

    def _named_by_position(self, table: Table, target: str) -> Table:
        frame = table.frame
        while frame.width > len(self.columns) and frame[:, -1].is_null().all():
            frame = frame[:, :-1]
        names = [name for name in self.columns if name != target or frame.width == len(self.columns)]
        if frame.width != len(names):
            which = "this file" if self.has_header else "the training file"
            raise InputError(
                f"{table.source}: found {counted(frame.width, 'column')}, but the model needs "
                f"{len(self.columns)}, or {len(self.columns) - 1} without the target. As {which} has "
                f"no header, they must be in the order of training: {listed(self.columns)}."
            )
        if self.has_header != table.has_header:
            note(f"{table.source}: only one of this and the training data has a header; matched by position.")
        return replace(
            table, frame=frame.rename(dict(zip(frame.columns, names, strict=True))), has_header=True
        )


def _encode(feature: Feature, table: Table, column: str) -> Block:
    if isinstance(feature, NumberFeature):
        return _encode_numbers(feature, table, column)
    categories = Categories.of(table.cells(column), feature.match_case)
    block = feature.encode(categories)
    if (unseen := block.value == 0).any():
        names = [_shown(categories, code) for code in np.unique(categories.codes[unseen])]
        note(
            f"{table.source}: column {quoted(column)} holds values not met in training "
            f"({listed(names)}) in {counted(int(unseen.sum()), 'row')}. They add nothing to the score."
        )
    return block


def _encode_numbers(feature: NumberFeature, table: Table, column: str) -> Block:
    values = table.only_numbers(column, feature.unit, feature.empty_words)
    if not feature.flags_empty and (count := int(np.isnan(values).sum())):
        note(
            f"{table.source}: column {quoted(column)} has {counted(count, 'empty cell')}, and had none "
            f"in training. Used its training mean, {feature.mean:.4g}."
        )
    return feature.encode(values)


def _shown(categories: Categories, code: int) -> str:
    return quoted(categories.spellings[code][0]) if categories.keys[code] else "an empty cell"
