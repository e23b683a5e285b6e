"""A sorted list of terms, kept as bytes so that opening it makes no Python strings."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np

from separatrix.core.compile import read_only, strict_kernel
from separatrix.core.types import Ints

ABSENT = -1

_LINE_FEED, _SPACE = b"\n "
# One binary search takes as long as putting this many terms in a dict.
_TERMS_PER_SEARCH = 16


class Vocabulary:
    """`lines` is UTF-8, with a line feed after each term. Its bytes sort as Python's strings do."""

    def __init__(self, lines: Ints) -> None:
        self.lines = read_only(lines)
        self._searches = 0

    @classmethod
    def of(cls, terms: Iterable[str]) -> Self:
        return cls(np.frombuffer("\n".join([*terms, ""]).encode(), np.uint8))

    def __reduce__(self) -> tuple[type[Self], tuple[Ints]]:
        """A pickle needs none of the indexes."""
        return type(self), (self.lines,)

    @cached_property
    def _starts(self) -> Ints:
        return np.concatenate([[0], np.flatnonzero(self.lines == _LINE_FEED) + 1])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def terms(self) -> list[str]:
        return self.lines.tobytes().decode().split("\n")[:-1]

    def find(self, terms: list[str]) -> list[int]:
        """Return each term's position, or ABSENT. Search the bytes until a dict would have been cheaper."""
        self._searches += len(terms)
        if self._searches * _TERMS_PER_SEARCH > len(self):
            position = self._positions.get
            return [position(term, ABSENT) for term in terms]
        lines, starts = self.lines.data, self._starts.data

        def line(i: int) -> bytes:
            return lines[starts[i] : starts[i + 1] - 1].tobytes()

        wanted, everywhere = [term.encode() for term in terms], range(len(self))
        places = [bisect_left(everywhere, term, key=line) for term in wanted]
        return [i if i < len(self) and line(i) == t else ABSENT for i, t in zip(places, wanted, strict=True)]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.terms(), range(len(self)), strict=True))

    def positions_in(self, other: "Vocabulary") -> Ints:
        """Return each term's position in `other`, or ABSENT."""
        positions = np.full(len(self), ABSENT, np.int32)
        _match(self.lines, self._starts, other.lines, other._starts, positions)
        return positions

    def chosen(self, positions: Ints) -> "Vocabulary":
        """`positions` must rise."""
        return self if len(positions) == len(self) else self.joined(positions[:, None])

    def joined(self, runs: Ints) -> "Vocabulary":
        """Make a term of each row of `runs`, which lists positions here and may be padded with ABSENT."""
        runs = read_only(runs.astype(np.int32, copy=False))
        sizes = np.append(np.diff(self._starts), 0)
        lines, starts = np.empty(int(sizes[runs].sum()), np.uint8), np.zeros(len(runs) + 1, np.int64)
        _join(self.lines, self._starts, runs, lines, starts)
        result = Vocabulary(lines)
        result._starts = starts
        return result


@strict_kernel
def _match(lines: Ints, starts: Ints, other_lines: Ints, other_starts: Ints, positions: Ints) -> None:
    """Walk down both lists together. A line feed sorts before every byte of a term."""
    i = j = 0
    while i < len(starts) - 1 and j < len(other_starts) - 1:
        here, there = starts[i], other_starts[j]
        while lines[here] == other_lines[there] != _LINE_FEED:
            here, there = here + 1, there + 1
        if lines[here] == other_lines[there]:
            positions[i] = j
        i += lines[here] <= other_lines[there]
        j += lines[here] >= other_lines[there]


@strict_kernel
def _join(lines: Ints, starts: Ints, runs: Ints, new_lines: Ints, new_starts: Ints) -> None:
    at = 0
    for i in range(len(runs)):
        for k in range(runs.shape[1]):
            if runs[i, k] != ABSENT:
                for source in range(starts[runs[i, k]], starts[runs[i, k] + 1]):
                    new_lines[at] = lines[source]
                    at += 1
                new_lines[at - 1] = _SPACE
        new_lines[at - 1] = _LINE_FEED
        new_starts[i + 1] = at
