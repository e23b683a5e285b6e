"""Crediting the pieces of a word, such as "*car*", to the word, which is what a reader can recognise."""

from functools import cached_property

import numpy as np

from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.design import SparseBlock
from separatrix.features.text import TextFeature, readable
from separatrix.features.text_rules import pieces_of


class Words:
    def __init__(self, feature: TextFeature) -> None:
        self._feature = feature

    def spelling(self, position: int) -> str:
        return readable(self._terms[position])

    def whole_weights(self, weights: Floats) -> Floats:
        """Give each word the weight that would have the effect of it and its pieces together."""
        if not self._feature.pieces:
            return weights
        words, pieces = self._pairs
        idf = self._feature.idf
        whole = weights + np.bincount(words, weights[pieces] * idf[pieces], len(weights)) / idf
        whole[self._piece_positions] = 0
        return whole

    def whole_contributions(self, block: SparseBlock) -> SparseBlock:
        """Share each piece's contribution among the row's words that hold it. Those of unknown words stay."""
        if not self._feature.pieces:
            return block
        words, pieces = self._pairs
        bounds = np.searchsorted(words, np.arange(block.width + 1))
        firsts, counts = bounds[block.index], np.diff(bounds)[block.index]
        holders = np.repeat(np.arange(len(counts)), counts)
        wanted = pieces[(firsts - np.cumsum(counts) + counts)[holders] + np.arange(len(holders))]
        row_keys = np.repeat(np.arange(len(block)) * block.width, np.diff(block.starts))
        order = np.argsort(keys := row_keys + block.index, kind="stable")
        # A text that has a word has all of its pieces.
        held = order.take(np.searchsorted(keys[order], row_keys[holders] + wanted), mode="clip")
        claims = np.bincount(held, minlength=len(counts))
        amounts = block.value + np.bincount(holders, block.value[held] / claims[held], len(counts))
        return only(SparseBlock(block.width, block.starts, block.index, amounts), claims == 0)

    @cached_property
    def _terms(self) -> list[str]:
        return self._feature.terms()

    @cached_property
    def _piece_positions(self) -> Ints:
        return np.flatnonzero(["*" in term for term in self._terms])

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints]:
        """The positions of each word and each of its known pieces, in the order of the words."""
        known = {self._terms[i]: i for i in self._piece_positions.tolist()}
        pairs = [
            (position, known[piece])
            for position, term in enumerate(self._terms)
            if " " not in term and "*" not in term
            for piece in dict.fromkeys(pieces_of(term))
            if piece in known
        ]
        words, pieces = np.array(pairs, np.intp).reshape(-1, 2).T.copy()
        return words, pieces


def only(block: SparseBlock, kept: Bools) -> SparseBlock:
    """Keep the marked entries."""
    if kept.all():
        return block
    starts = np.append(0, np.cumsum(kept))[block.starts]
    return SparseBlock(block.width, starts, block.index[kept], block.value[kept])
