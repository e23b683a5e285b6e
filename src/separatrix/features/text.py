"""A column of free text as features: the TF-IDF of its terms, as `text_rules` defines them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl

from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.design import SparseBlock
from separatrix.features.text_counts import TermCounts
from separatrix.features.text_rules import is_unspaced, terms_of, values_of
from separatrix.features.text_vocabulary import ABSENT, Vocabulary

Cells: TypeAlias = pl.Series | Sequence[str]

# Plain Python encodes this many characters sooner than Numba can be loaded, and fewer with pieces.
_FEW_CHARACTERS, _COST_OF_PIECES = 400_000, 5
# A short text has few words to go by, so their pieces count too. Those cost three entries a character.
_SHORT_CHARACTERS, _MOST_CHARACTERS_IN_PIECES = 300, 20_000_000
# Each word then comes with a dozen pieces and two pairs, which would drown it at full weight.
_PIECE_SHARE, _PAIR_SHARE = 0.5, 0.6
# A long text has most of the common words, whatever it is about, so rare ones count for more.
_IDF_POWER_IF_LONG = 1.5


@dataclass(frozen=True, eq=False)
class TextFeature:
    """A feature for each term. Its value is `text_rules.values_of(text, idf_of, **feature.rules)[term]`."""

    column: str
    vocabulary: Ints  # The sorted terms in UTF-8, each followed by a line feed.
    idf: Floats  # What a term's frequency is multiplied by: its IDF, after any power and share.
    shortest: int = 1
    longest: int = 2
    pieces: bool = False
    sublinear: bool = True

    def __post_init__(self) -> None:
        if self.vocabulary.dtype != np.uint8 or self.idf.shape != (len(self._vocabulary),):
            raise ValueError("A text feature needs one IDF for each term.")

    @property
    def width(self) -> int:
        return len(self.idf)

    @property
    def rules(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("shortest", "longest", "pieces", "sublinear")}

    def terms(self) -> list[str]:
        """Return each position's term, as `text_rules` spells it."""
        return self._vocabulary.terms()

    def names(self) -> list[str]:
        return [f'{self.column}: "{readable(term)}"' for term in self.terms()]

    def values(self, text: str) -> dict[int, float]:
        """Return the positions and values of one text, in plain Python."""
        terms = list(set(terms_of(text, self.shortest, self.longest, self.pieces)))
        found = {t: i for t, i in zip(terms, self._vocabulary.find(terms), strict=True) if i != ABSENT}
        idf = dict(zip(found, self.idf[list(found.values())].tolist(), strict=True))
        return {found[term]: value for term, value in values_of(text, idf.get, **self.rules).items()}

    def encode(self, cells: Cells) -> SparseBlock:
        """An empty cell, or one with no known term, is a row of zeros."""
        texts = _strings(cells)
        if sum(map(len, texts)) * (_COST_OF_PIECES if self.pieces else 1) > _FEW_CHARACTERS:
            counts = TermCounts(texts, self.shortest, self.longest, self.pieces, fewest=1)
            return counts.weighted(counts.vocabulary.positions_in(self._vocabulary), self.idf, self.sublinear)
        rows = [self.values(text) for text in texts]
        index = np.array([i for row in rows for i in row], np.int32)
        value = np.array([each for row in rows for each in row.values()], np.float64)
        return SparseBlock(self.width, np.cumsum([0, *map(len, rows)]), index, value)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.vocabulary)


@dataclass(frozen=True, eq=False)
class Texts:
    """A column's terms, counted once for all folds."""

    counts: TermCounts
    shortest: int
    longest: int
    pieces: bool
    min_texts: int
    idf_power: float

    @classmethod
    def of(
        cls,
        cells: Cells,
        *,
        shortest: int = 1,
        longest: int = 2,
        pieces: bool | None = None,
        min_texts: int = 2,
        idf_power: float | None = None,
    ) -> Self:
        """A term must be in `min_texts` texts to become a feature. What is None follows the texts' length."""
        texts = _strings(cells)
        characters = sum(map(len, texts))
        are_short = characters <= _SHORT_CHARACTERS * (len(texts) - texts.count(""))
        if pieces is None:
            pieces = are_short and characters <= _MOST_CHARACTERS_IN_PIECES
        if idf_power is None:
            idf_power = 1.0 if are_short else _IDF_POWER_IF_LONG
        counts = TermCounts(texts, shortest, longest, pieces, fewest=min_texts)
        return cls(counts, shortest, longest, pieces, min_texts, idf_power)

    def __len__(self) -> int:
        return self.counts.n_rows

    def fit(self, column: str, rows: Bools, *, sublinear: bool = True) -> tuple[TextFeature, SparseBlock]:
        """Learn the vocabulary and its IDF from the marked rows alone, and encode all rows."""
        frequencies = self.counts.texts_with_each_term(rows)
        kept = np.flatnonzero(frequencies >= self.min_texts)
        idf = (np.log((1 + np.count_nonzero(rows)) / (1 + frequencies[kept])) + 1) ** self.idf_power
        if self.pieces:
            idf *= np.array([_PIECE_SHARE, 1, _PAIR_SHARE]).take(self.counts.sizes[kept], mode="clip")
        positions = np.full(len(frequencies), ABSENT, np.int32)
        positions[kept] = np.arange(len(kept))
        lines = self.counts.vocabulary.chosen(kept).lines
        feature = TextFeature(column, lines, idf, self.shortest, self.longest, self.pieces, sublinear)
        return feature, self.counts.weighted(positions, idf, sublinear)


def readable(term: str) -> str:
    """Close up the characters of a script without spaces.

    >>> readable("中 文"), readable("in 中")
    ('中文', 'in 中')
    """
    if term.isascii():
        return term
    words = term.split(" ")
    gaps = ["" if is_unspaced(left) and is_unspaced(right) else " " for left, right in pairwise(words)]
    return "".join(word + gap for word, gap in zip(words, [*gaps, ""], strict=True))


def _strings(cells: Cells) -> Sequence[str]:
    return cells.cast(pl.String).fill_null("").to_list() if isinstance(cells, pl.Series) else cells
