"""The things that a user would name as causes of a score: columns, words, indices and regions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import polars as pl

from separatrix.core.types import Floats, Ints
from separatrix.features.functions import FunctionFeature
from separatrix.features.products import ProductFeature
from separatrix.features.text import TextFeature
from separatrix.io.notes import shortened
from separatrix.model.batch import Batch
from separatrix.model.explain.words import Words
from separatrix.model.inputs import Inputs
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.media_inputs import MediaInputs
from separatrix.model.table_encoding import Feature, columns_of
from separatrix.model.table_inputs import TableInputs

_LONGEST_VALUE = 60


@dataclass(frozen=True, eq=False)
class Source(ABC):
    """Positions of the weights that have one origin."""

    # Whether each position is a cause by itself, as words are. If not, their contributions are summed.
    itemised: ClassVar[bool] = False
    name: str
    positions: Ints

    @abstractmethod
    def describe(self, batch: Batch, rows: Ints, positions: Ints) -> pl.DataFrame:
        """Return the `value` that each of these rows has here, and a `phrase` that says so."""


@dataclass(frozen=True, eq=False)
class MediaSource(Source):
    """A region of an image, or a band of sound."""

    measures: Sequence[str]  # The name of each position.
    deviations: Floats

    def describe(self, batch: Batch, rows: Ints, positions: Ints) -> pl.DataFrame:
        phrases = pl.repeat(self.name, len(rows), eager=True)
        return pl.DataFrame({"value": phrases.clear(len(rows)), "phrase": phrases})


@dataclass(frozen=True, eq=False)
class ColumnSource(Source):
    """All that is made of one column: its slope, bends and powers. Or one interaction, or one function."""

    features: Sequence[Feature]
    locate: Callable[[Batch, str], str]

    def describe(self, batch: Batch, rows: Ints, positions: Ints) -> pl.DataFrame:
        if isinstance(feature := self.features[0], FunctionFeature):
            cells = [_written(pl.Series(batch.results[feature.column][rows]))]
        else:
            cells = [_written(batch.table[self.locate(batch, c)].gather(rows)) for c in columns_of(feature)]
        value = cells[0]
        if len(cells) > 1:
            value = pl.select(
                pl.concat_str([c.fill_null("empty") for c in cells], separator=" × ")
            ).to_series()
        phrase = (f"{shortened(self.name)} = " + value).fill_null(f"{shortened(self.name)} is empty")
        return pl.DataFrame({"value": value, "phrase": phrase})


@dataclass(frozen=True, eq=False)
class TextSource(Source):
    itemised: ClassVar[bool] = True
    words: Words

    def describe(self, batch: Batch, rows: Ints, positions: Ints) -> pl.DataFrame:
        distinct, places = np.unique(positions - self.positions[0], return_inverse=True)
        words = pl.Series([self.words.spelling(i) for i in distinct.tolist()]).gather(places)
        return pl.DataFrame({"value": words, "phrase": f'{shortened(self.name)} has "' + words + '"'})


@dataclass(frozen=True, eq=False)
class IndexSource(Source):
    """The numbered features of a LIBSVM file."""

    itemised: ClassVar[bool] = True
    index_base: int

    def describe(self, batch: Batch, rows: Ints, positions: Ints) -> pl.DataFrame:
        values = _written(pl.Series(np.asarray(batch.X[rows, positions], np.float64).ravel()))
        indices = pl.Series(positions + self.index_base).cast(pl.String)
        return pl.DataFrame({"value": values, "phrase": "feature " + indices + " = " + values})


def sources_of(inputs: Inputs) -> list[Source]:
    if isinstance(inputs, LibsvmInputs):
        return [IndexSource("features", np.arange(inputs.width), inputs.index_base)]
    if isinstance(inputs, TableInputs):
        return _table_sources(inputs)
    return _media_sources(inputs)


def _media_sources(inputs: MediaInputs) -> list[Source]:
    names = inputs.names()
    regions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        regions.setdefault(_region(name), []).append(position)
    return [
        MediaSource(region, np.array(places), [names[i] for i in places], inputs.deviation[places])
        for region, places in regions.items()
    ]


def _region(measure: str) -> str:
    """
    >>> _region("vertical edges, top left (row 1, column 1 of 8)"), _region("peak level near 440 Hz")
    ('edges at the top left', 'sound near 440 Hz')
    """
    if place := re.search(r", ([a-z ]+) \(row", measure):
        aspect = next((word for word in ("edges", "brightness") if word in measure), "colour")
        return f"{aspect} at the {place[1]}"
    if band := re.search("near .* Hz", measure):
        return f"sound {band[0]}"
    return "colours of the whole" if measure.startswith("amount of") else measure


def _table_sources(inputs: TableInputs) -> list[Source]:
    def locate(batch: Batch, column: str) -> str:
        return inputs.locate(batch.table, column)

    groups: dict[tuple[str, ...], list[tuple[Feature, Ints]]] = {}
    sources: list[Source] = []
    start = 0
    for feature in inputs.features:
        positions = np.arange(start, start := start + feature.width)
        if isinstance(feature, TextFeature):
            sources.append(TextSource(feature.column, positions, Words(feature)))
        else:
            columns = columns_of(feature) if isinstance(feature, ProductFeature) else [feature.column]
            groups.setdefault(tuple(columns), []).append((feature, positions))
    for names, group in groups.items():
        features, places = zip(*group, strict=True)
        sources.append(ColumnSource(" × ".join(names), np.concatenate(places), features, locate))
    return [source for source in sources if len(source.positions)]


def _written(cells: pl.Series) -> pl.Series:
    """Return cells as short text, null if empty."""
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).round_sig_figs(12).cast(pl.String).str.strip_suffix(".0")
    text = pl.first().cast(pl.String)
    cut = text.str.head(_LONGEST_VALUE - 3) + "..."
    shown = pl.when(text.str.len_chars() > _LONGEST_VALUE).then(cut).when(text != "").then(text)
    return cells.to_frame("cell").select(shown).to_series()
