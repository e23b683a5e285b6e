"""Many texts as one stream of numbered words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from separatrix.core.compile import read_only
from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Ints
from separatrix.features import text_rules as rules
from separatrix.features.text_scan import END, WordTable

MAX_WORDS = 2_000_000_000  # A place in the stream fits 32 bits.

_BATCH_CHARACTERS = 1 << 17


class Words(NamedTuple):
    spellings: list[str]  # Sorted: every distinct word, and every piece if those were asked for.
    stream: Ints  # Positions in `spellings`.
    starts: Ints  # Of each text in the stream, and then the stream's length.
    piece_starts: Ints  # Of each spelling in `pieces`, if those were asked for.
    pieces: Ints


def read_words(texts: Sequence[str], with_pieces: bool) -> Words:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    batches = runs_of_rows(np.concatenate([[0], np.cumsum(lengths + 1)]), _BATCH_CHARACTERS)

    def read(part: slice) -> tuple[list[str], list[Ints]]:
        table, streams = WordTable(), []
        for rows in batches[part]:
            report("reading words")
            streams.append(table.number(texts[rows]))
        return table.spellings(), streams

    parts = run_parts(read, split(len(batches), float(lengths.sum())))
    sizes = [sum(map(len, streams)) for _, streams in parts]
    if sum(sizes) > MAX_WORDS:
        raise InputError(f"The texts hold more than {MAX_WORDS:,} words. Use a sample of the rows.")
    distinct = set().union(*(found for found, _ in parts))
    pieces = {word: rules.pieces_of(word) for word in distinct} if with_pieces else {}
    spellings = sorted(distinct.union(*pieces.values()))
    position = dict(zip(spellings, range(len(spellings)), strict=True))
    stream, edges = np.empty(sum(sizes), np.int32), np.cumsum([0, *sizes])

    def renumber(k: int) -> Ints:
        (found, streams), at = parts[k], edges[k]
        new = np.array([*map(position.__getitem__, found), END], np.int32)
        for old in streams:
            new.take(old, out=stream[at : at + len(old)], mode="wrap")
            at += len(old)
        return np.flatnonzero(stream[edges[k] : at] == END) + int(edges[k] + 1)

    starts = np.concatenate([[0], *run_parts(renumber, range(len(parts)))])
    each = [pieces.get(word, ()) for word in spellings] if with_pieces else []
    flat = np.array([position[piece] for some in each for piece in some], np.int32)
    return Words(spellings, read_only(stream), starts, np.cumsum([0, *map(len, each)]), flat)


def runs_of_rows(starts: Ints, size: int) -> list[slice]:
    """Cut rows, which begin at `starts`, into runs of about `size` items."""
    cuts = np.unique([*np.searchsorted(starts, np.arange(0, starts[-1], size)), len(starts) - 1])
    return [slice(first, last) for first, last in pairwise(cuts.tolist())]
