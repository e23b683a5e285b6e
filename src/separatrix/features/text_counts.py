"""How often each text has each term, and the TF-IDF values that follow: `text_rules.values_of`, in bulk."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from separatrix.core.compile import read_only, strict_kernel
from separatrix.core.lanes import prefetch
from separatrix.core.progress import report
from separatrix.core.threads import run_parts, run_queue, split, thread_count
from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.design import SparseBlock
from separatrix.features.text_ngrams import Ngrams, find_ngrams
from separatrix.features.text_rules import frequency
from separatrix.features.text_scan import END
from separatrix.features.text_vocabulary import ABSENT, Vocabulary
from separatrix.features.text_words import Words, read_words, runs_of_rows

# Few enough to sort within the cache.
_WORDS_PER_CHUNK = 1 << 16
_AHEAD = 24


class _Chunk(NamedTuple):
    """Some rows of the counts, as in CSR."""

    rows: slice
    starts: Ints
    terms: Ints
    counts: Ints
    highest: int


class TermCounts:
    """Terms that occur fewer than `fewest` times in all may be left out."""

    def __init__(self, texts: Sequence[str], shortest: int, longest: int, pieces: bool, fewest: int) -> None:
        words = read_words(texts, pieces)
        ngrams = find_ngrams(words, shortest, longest, fewest)
        self.n_rows = len(texts)
        self.vocabulary = Vocabulary.of(words.spellings).joined(ngrams.runs)
        # The number of words in each term, and 0 for a piece.
        self.sizes = sum((column != ABSENT for column in ngrams.runs.T), np.zeros(len(ngrams.runs), np.uint8))
        self.sizes[ngrams.terms[0][words.pieces]] = 0
        runs = runs_of_rows(words.starts, _WORDS_PER_CHUNK)
        self._chunks = run_queue(lambda rows: _count(words, ngrams, rows), runs, thread_count())

    def texts_with_each_term(self, rows: Bools) -> Ints:
        """Count among the marked rows alone."""
        rows = read_only(rows)

        def count(part: slice) -> Ints:
            totals = np.zeros(len(self.vocabulary), np.int32)
            for chunk in self._chunks[part]:
                _add_rows(chunk.starts, chunk.terms, rows[chunk.rows], totals)
            return totals

        totals: Ints = np.sum(run_parts(count, self._parts()), axis=0, dtype=np.int32)
        return totals

    def weighted(self, positions: Ints, idf: Floats, sublinear: bool) -> SparseBlock:
        """`positions` rise, and give each term its place in `idf`, or are ABSENT."""
        chunks, positions, idf = self._chunks, read_only(positions), read_only(idf)
        highest = max((chunk.highest for chunk in chunks), default=0)
        frequencies = np.array([0.0, *(frequency(count, sublinear) for count in range(1, highest + 1))])
        starts, is_known = np.zeros(self.n_rows + 1, np.int64), positions != ABSENT

        def measure(part: slice) -> None:
            for chunk in chunks[part]:
                _count_known(chunk.starts, chunk.terms, is_known, starts[1:][chunk.rows])

        def fill(part: slice) -> None:
            for rows, old_starts, terms, counts, _ in chunks[part]:
                report("weighting terms")
                _weigh(old_starts, terms, counts, positions, frequencies, idf, starts[rows], index, value)

        run_parts(measure, self._parts())
        np.cumsum(starts, out=starts)
        index, value = np.empty(starts[-1], np.int32), np.empty(starts[-1])
        run_parts(fill, self._parts())
        return SparseBlock(len(idf), starts, index, value)

    def _parts(self) -> list[slice]:
        return split(len(self._chunks), sum(len(chunk.terms) for chunk in self._chunks))


def _count(words: Words, ngrams: Ngrams, rows: slice) -> _Chunk:
    """List every occurrence as a row and a term in one integer. Sorting brings the repeats together."""
    report("counting terms")
    here = words.stream[words.starts[rows.start] : words.starts[rows.stop]]
    room = len(here) * len(ngrams.streams)
    if len(words.pieces):
        spelled = here[here != END]
        room += int((words.piece_starts[spelled + 1] - words.piece_starts[spelled]).sum())
    keys, length = np.empty(room, np.int64), 0
    for stream, starts, terms in zip(ngrams.streams, ngrams.starts, ngrams.terms, strict=True):
        length += _list_runs(stream, starts[rows.start : rows.stop + 1], terms, keys[length:])
    if len(words.pieces):
        length += _list_pieces(here, words.piece_starts, words.pieces, ngrams.terms[0], keys[length:])
    keys = keys[:length]
    keys.sort()
    distinct = int(np.count_nonzero(keys[1:] != keys[:-1])) + (length > 0)
    starts = np.zeros(rows.stop - rows.start + 1, np.int64)
    terms, counts = np.empty(distinct, np.uint32), np.empty(distinct, np.uint32)
    _merge_repeats(keys, starts, terms, counts)
    return _Chunk(rows, np.maximum.accumulate(starts), terms, counts, int(counts.max(initial=0)))


@strict_kernel
def _list_runs(stream: Ints, starts: Ints, terms: Ints, keys: Ints) -> int:
    length = 0
    for row in range(len(starts) - 1):
        for place in range(starts[row], starts[row + 1]):
            prefetch(terms, stream[min(place + _AHEAD, len(stream) - 1)])
            term = terms[stream[place]]
            keys[length] = row << 32 | term
            length += term != ABSENT
    return length


@strict_kernel
def _list_pieces(words: Ints, starts: Ints, pieces: Ints, terms: Ints, keys: Ints) -> int:
    row = length = 0
    for place in range(len(words)):
        if words[place] == END:
            row += 1
            continue
        for i in range(starts[words[place]], starts[words[place] + 1]):
            keys[length] = row << 32 | terms[pieces[i]]
            length += 1
    return length


@strict_kernel
def _merge_repeats(keys: Ints, starts: Ints, terms: Ints, counts: Ints) -> None:
    """A row with no terms leaves its end in `starts` at 0."""
    at = previous = -1
    count = 0
    for i in range(len(keys)):
        is_new = keys[i] != previous
        at, count, previous = at + is_new, 1 if is_new else count + 1, keys[i]
        terms[at], counts[at], starts[(previous >> 32) + 1] = previous & 0xFFFFFFFF, count, at + 1


@strict_kernel
def _add_rows(starts: Ints, terms: Ints, rows: Bools, totals: Ints) -> None:
    for row in range(len(rows)):
        if rows[row]:
            for i in range(starts[row], starts[row + 1]):
                totals[terms[i]] += 1


@strict_kernel
def _count_known(starts: Ints, terms: Ints, is_known: Bools, sizes: Ints) -> None:
    for row in range(len(sizes)):
        size = 0
        for i in range(starts[row], starts[row + 1]):
            size += is_known[terms[i]]
        sizes[row] = size


@strict_kernel
def _weigh(
    starts: Ints,
    terms: Ints,
    counts: Ints,
    positions: Ints,
    frequencies: Floats,
    idf: Floats,
    new_starts: Ints,
    index: Ints,
    value: Floats,
) -> None:
    for row in range(len(new_starts)):
        first = at = new_starts[row]
        for i in range(starts[row], starts[row + 1]):
            prefetch(positions, terms[min(i + _AHEAD, len(terms) - 1)])
            if positions[terms[i]] != ABSENT:
                prefetch(idf, positions[terms[i]])
                index[at], value[at] = positions[terms[i]], frequencies[counts[i]]
                at += 1
        squares = 0.0
        for i in range(first, at):
            value[i] *= idf[index[i]]
            squares += value[i] * value[i]
        length = math.sqrt(squares)
        for i in range(first, at):
            value[i] /= length
