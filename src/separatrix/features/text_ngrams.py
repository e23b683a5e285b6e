"""Numbering the runs of words in a stream, in alphabetical order, with neither hashing nor comparing.

A run is a shorter run, its parent, and one more word. Visit the stream's places word by word, in the words'
order, and each parent meets its distinct children one after another, already sorted.
"""

from typing import NamedTuple

import numpy as np

from separatrix.core.compile import read_only, strict_kernel
from separatrix.core.lanes import prefetch
from separatrix.core.progress import report
from separatrix.core.threads import blocks
from separatrix.core.types import Bools, Ints
from separatrix.features.text_rules import LONGEST_UNSPACED, is_unspaced
from separatrix.features.text_scan import END
from separatrix.features.text_vocabulary import ABSENT
from separatrix.features.text_words import Words

_PLACES_PER_CALL = 1 << 22
_AHEAD = 24


class Ngrams(NamedTuple):
    runs: Ints  # A row for each term: its words, padded with ABSENT.
    streams: list[Ints]  # For each length of run: the run that ends at each place, or END.
    starts: list[Ints]  # Of each text in each stream.
    terms: list[Ints]  # For each length of run: the row of `runs` for each run and for END, or ABSENT.


class _Level(NamedTuple):
    """The distinct runs of one length."""

    stream: Ints
    starts: Ints
    parents: Ints
    last_words: Ints
    occurrences: Ints


def find_ngrams(words: Words, shortest: int, longest: int, fewest: int) -> Ngrams:
    """Runs that occur fewer than `fewest` times are no terms."""
    levels = _levels(words, longest)
    kept = [(level.occurrences >= fewest) & (n >= shortest) for n, level in enumerate(levels, 1)]
    kept[0][words.pieces] = True
    # Each term comes before its descendants, so count those from the longest runs back.
    family = [each.astype(np.int32) for each in kept]
    for n in range(len(levels) - 1, 0, -1):
        family[n - 1] += np.bincount(levels[n].parents, family[n], len(family[n - 1])).astype(np.int32)
    runs, terms = np.full((int(family[0].sum()), len(levels)), ABSENT, np.int32), []
    ranks = np.cumsum(family[0], dtype=np.int32) - family[0]
    for n, level in enumerate(levels):
        if n > 0:
            descendants = family[n - 1] - kept[n - 1]
            others = ranks + kept[n - 1] - (np.cumsum(descendants, dtype=np.int32) - descendants)
            ranks = others[level.parents] + np.cumsum(family[n], dtype=np.int32) - family[n]
        terms.append(np.append(np.where(kept[n], ranks, ABSENT), np.int32(ABSENT)))
        chosen: Ints = np.flatnonzero(kept[n])
        rows = ranks[chosen]
        for k in range(n, -1, -1):
            runs[rows, k], chosen = levels[k].last_words[chosen], levels[k].parents[chosen]
    return Ngrams(runs, [level.stream for level in levels], [level.starts for level in levels], terms)


def _levels(words: Words, longest: int) -> list[_Level]:
    stream, starts, everyone = words.stream, words.starts, np.arange(len(words.spellings), dtype=np.int32)
    occurrences = _occurrences(stream, len(everyone))
    levels = [_Level(stream, starts, everyone, everyone, occurrences[:END])]
    places = _places_by_word(stream, occurrences) if longest > 1 else everyone
    for _ in range(1, longest):
        may_grow = np.ones(len(levels[-1].parents), bool)
        levels.append(_extend(levels[-1].stream, may_grow, stream, starts, places))
    return levels + _unspaced_levels(words, levels) if longest < LONGEST_UNSPACED else levels


def _unspaced_levels(words: Words, levels: list[_Level]) -> list[_Level]:
    """Go on in scripts without spaces alone, on a stream that keeps only those and what interrupts them."""
    unspaced = np.array([not word.isascii() and is_unspaced(word) for word in words.spellings] + [False])
    if not unspaced.any():
        return []
    marks = unspaced[words.stream]
    marks[1:] |= marks[:-1].copy()
    marks[words.starts[1:] - 1] = True
    kept = np.flatnonzero(marks)
    stream, starts = read_only(words.stream[kept]), np.searchsorted(kept, words.starts)
    places = _places_by_word(stream, _occurrences(stream, len(words.spellings)))
    places, shorter = places[unspaced[stream[places]]], read_only(levels[-1].stream[kept])
    may_grow, longer = unspaced[:END], []
    for level in levels[1:]:
        may_grow = may_grow[level.parents] & unspaced[level.last_words]
    for _ in range(len(levels), LONGEST_UNSPACED):
        longer.append(_extend(shorter, may_grow, stream, starts, places))
        shorter, may_grow = longer[-1].stream, np.ones(len(longer[-1].parents), bool)
    return longer


def _occurrences(stream: Ints, n_words: int) -> Ints:
    occurrences = np.zeros(n_words + 1, np.int64)
    for part in _parts(stream):
        _tally(stream[part], occurrences)
    return occurrences


def _places_by_word(stream: Ints, occurrences: Ints) -> Ints:
    places, heads = np.empty(len(stream), np.int32), np.cumsum(occurrences) - occurrences
    for part in _parts(stream):
        _sort_places(stream, part.start, part.stop, heads, places)
    return places[: len(stream) - occurrences[END]]


def _extend(shorter: Ints, may_grow: Bools, words: Ints, starts: Ints, places: Ints) -> _Level:
    """Add the word at each of the places to the run that ends just before it, if that run may grow."""
    may_grow = np.append(may_grow, False)
    stream = np.full(len(words), END, np.int32)
    latest, children = np.full(len(may_grow), END, np.int32), np.zeros(len(may_grow), np.int32)
    for part in _parts(places):
        _rank_children(places[part], words, shorter, may_grow, latest, children, stream)
    parents = np.repeat(np.arange(len(children), dtype=np.int32), children)
    eldest, facts = np.cumsum(children) - children, np.zeros((len(parents), 2), np.int32)
    for part in _parts(stream):
        _number_children(part.start, part.stop, words, shorter, eldest, stream, facts)
    return _Level(read_only(stream), starts, parents, facts[:, 0], facts[:, 1])


def _parts(stream: Ints) -> list[slice]:
    report("finding terms")
    return list(blocks(slice(0, len(stream)), _PLACES_PER_CALL))


@strict_kernel
def _tally(stream: Ints, occurrences: Ints) -> None:
    for i in range(len(stream)):
        occurrences[stream[i]] += 1


@strict_kernel
def _sort_places(stream: Ints, start: int, stop: int, heads: Ints, places: Ints) -> None:
    for place in range(start, stop):
        prefetch(places, heads[stream[min(place + _AHEAD, stop - 1)]])
        places[heads[stream[place]]] = place
        heads[stream[place]] += 1


@strict_kernel
def _rank_children(
    places: Ints, words: Ints, shorter: Ints, may_grow: Bools, latest: Ints, children: Ints, stream: Ints
) -> None:
    """Give each place its run's rank among the parent's children. Before place 0 comes the last END."""
    for i in range(len(places)):
        ahead = places[min(i + _AHEAD, len(places) - 1)]
        prefetch(words, ahead)
        prefetch(shorter, ahead)
        prefetch(stream, ahead)
        place = places[i]
        parent = shorter[place - 1]
        if may_grow[parent]:
            children[parent] += latest[parent] != words[place]
            latest[parent] = words[place]
            stream[place] = children[parent] - 1


@strict_kernel
def _number_children(
    start: int, stop: int, words: Ints, shorter: Ints, eldest: Ints, stream: Ints, facts: Ints
) -> None:
    """Turn ranks into numbers, and note each run's last word and how often it occurs."""
    for place in range(start, stop):
        if stream[place] != END:
            stream[place] += eldest[shorter[place - 1]]
    for place in range(start, stop):
        prefetch(facts, 2 * stream[min(place + _AHEAD, stop - 1)])
        if stream[place] != END:
            facts[stream[place], 0] = words[place]
            facts[stream[place], 1] += 1
