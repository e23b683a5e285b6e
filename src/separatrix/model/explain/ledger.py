"""Splitting scores into contributions that add up to them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.types import Data, Floats, Ints
from separatrix.features.design import AnyBlock, Block, DenseBlock, Design, SparseBlock
from separatrix.model.batch import Batch
from separatrix.model.classes import Classes
from separatrix.model.explain.sources import IndexSource, MediaSource, TextSource, sources_of
from separatrix.model.explain.typical import assumed_means, shared_weights
from separatrix.model.explain.words import only

if TYPE_CHECKING:
    from separatrix.model.model import Model

_NO_SLOT = -1


class Split(NamedTuple):
    """The contributions of some rows. Each cause goes by a position of the weights."""

    common: Floats  # (rows, slots): of the causes that every row has, which are `Ledger.slot_positions`.
    items: list[SparseBlock]  # Of those that few rows have, such as words.


class Ledger:
    """A side's score is its `start`, plus weight × (feature − typical feature) for each feature.

    A side is a class, by its position. Of two classes, the first one's score is minus the second one's.
    A quantity has only side 1. The weights of several classes are taken relative to their mean.
    """

    def __init__(self, model: "Model") -> None:
        self.model, self.sources = model, sources_of(model.inputs)
        self._weights, self.shared = model.linear.weights, shared_weights(model.linear)
        width = model.inputs.width
        if model.typical is None:
            self.means = assumed_means(self.sources, width)
        else:
            self.means = np.zeros(width)
            self.means[model.typical.positions] = model.typical.means

        self._source_of, self._slot_of = np.zeros(width, np.int32), np.full(width, _NO_SLOT, np.int32)
        firsts: list[int] = []
        for number, source in enumerate(self.sources):
            self._source_of[source.positions] = number
            if source.itemised:  # Where the typical row is not 0, a row's 0 contributes too.
                centred = source.positions[self.means[source.positions] != 0]
                self._slot_of[centred] = len(firsts) + np.arange(len(centred))
                firsts += centred.tolist()
            else:
                self._slot_of[source.positions] = len(firsts)
                firsts.append(int(source.positions[0]))
        self.slot_positions = np.array(firsts, np.intp)
        held = np.flatnonzero(self._slot_of != _NO_SLOT)
        self._typical_slots = np.array(
            [
                np.bincount(self._slot_of[held], self.weights(side, held) * self.means[held], len(firsts))
                for side in range(max(2, len(self._weights)))
            ]
        )

    @property
    def has_one_plane(self) -> bool:
        return len(self._weights) == 1

    def side(self, label: object | None) -> int | None:
        """Return the side that a user names. With no name, one plane has its usual side, and several none."""
        output = self.model.output
        if isinstance(output, Classes):
            if label is not None:
                return output.index_of(label, "--class")
            return output.positive_index if self.has_one_plane else None
        if label is not None:
            raise InputError("This model predicts a quantity, so it has no classes. Leave out --class.")
        return 1

    def label(self, side: int) -> str | None:
        output = self.model.output
        return output.labels[side] if isinstance(output, Classes) else None

    def threshold(self, side: int) -> float | None:
        """Return the score above which one of two classes is the answer."""
        output = self.model.output
        if not (isinstance(output, Classes) and self.has_one_plane):
            return None
        return (output.threshold or 0.0) * (1 if side == output.positive_index else -1) + 0.0

    def weights(self, sides: Ints | int, positions: Ints) -> Floats:
        if self.has_one_plane:
            return np.asarray(self._weights[0][positions] * (2 * sides - 1) + 0.0)
        return np.asarray(self._weights[sides, positions] - self.shared[positions])

    def of_side(self, side: int, by_plane: Floats) -> float:
        """Pick a side's figure from one for each plane."""
        return float(by_plane[0] * (2 * side - 1) + 0.0 if self.has_one_plane else by_plane[side])

    def starts(self) -> Floats:
        """Return each plane's score for the typical row."""
        return np.asarray(self._weights @ self.means + self.model.linear.bias)

    def starting_point(self) -> str:
        kinds = set(map(type, self.sources))
        if self.model.typical is not None or MediaSource in kinds:  # Their features are centred.
            row = "the average training row"
            row += ", with 0 for each feature that is mostly 0" if IndexSource in kinds else ""
        elif self.means.any():
            row = "a row with its numbers at their training means, and an equal share of each category"
        else:
            row = "a row of zeros" if IndexSource in kinds else "a row at the training means"
        if kinds == {TextSource}:
            return "an empty text"
        return f"{row}, with no text" if TextSource in kinds else row

    def split(self, X: Data, sides: Ints) -> Split:
        """Split each row's score for its own side."""
        common, items = -self._typical_slots[sides].astype(np.float64), []
        for start, block in _placed(X):
            slots = self._slot_of[start : start + block.width]
            if not block.width:
                continue
            if isinstance(block, Block):  # It has one entry a row, and belongs to one source.
                common[:, slots[0]] += self.weights(sides, start + block.index) * block.value
                continue
            entries = block.to_sparse()
            rows = np.repeat(np.arange(len(sides)), np.diff(entries.starts))
            amounts = self.weights(sides[rows], start + entries.index) * entries.value
            slot = slots[entries.index]
            alone = slot == _NO_SLOT
            if not alone.all():
                cells = (rows * common.shape[1] + slot)[~alone]
                common += np.bincount(cells, amounts[~alone], common.size).reshape(common.shape)
            if alone.any():
                found = only(replace(entries, value=amounts), alone)
                if isinstance(source := self.sources[self._source_of[start]], TextSource):
                    found = source.words.whole_contributions(found)
                items.append(replace(found, index=start + found.index))
        return Split(common, items)

    def describe(self, batch: Batch, rows: Ints, positions: Ints) -> pl.DataFrame:
        """Return the `column`, `value` and `phrase` of each pair of a row and a cause."""
        owners = self._source_of[positions]
        order = np.argsort(owners, kind="stable")
        numbers, firsts = np.unique(owners[order], return_index=True)
        frames = [pl.DataFrame(schema=dict.fromkeys(("value", "phrase", "column"), pl.String))]
        for number, chosen in zip(numbers, np.split(order, firsts[1:]), strict=False):
            source = self.sources[number]
            described = source.describe(batch, rows[chosen], positions[chosen])
            frames.append(described.with_columns(column=pl.lit(source.name)))
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        return pl.concat(frames)[places]


def _placed(X: Data) -> Iterator[tuple[int, AnyBlock]]:
    if isinstance(X, Design):
        yield from X.placed
    elif isinstance(X, np.ndarray):
        yield 0, DenseBlock(X)
    else:
        yield 0, SparseBlock(X.shape[1], X.indptr, X.indices, X.data)
