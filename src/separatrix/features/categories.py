"""A column of categories: telling its values apart, and a feature for each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Self

import numpy as np
import polars as pl

from separatrix.core.types import Bools, Floats, Ints
from separatrix.features.design import Block
from separatrix.features.spelling import EMPTY, key_of

UNSEEN = -1
# A value is rare if it has at most this many rows, and at most this share of them.
_RARE_ROWS, _RARE_SHARE = 2, 0.005
# If rare values fill more of a column than this, telling them apart is what the column is for.
_MOST_POOLED = 0.1


@dataclass(frozen=True, eq=False)
class Categories:
    """A column's cells, as positions in the sorted list of its distinct values."""

    codes: Ints
    keys: list[str]
    spellings: list[list[str]]  # Of each key, the commonest first.
    match_case: bool

    @classmethod
    def of(cls, cells: pl.Series, match_case: bool | None = None, key: Callable[..., str] = key_of) -> Self:
        """Group cells that say the same thing. Unless told, judge whether letter case carries meaning."""
        text = cells.cast(pl.String).fill_null(EMPTY)
        distinct = text.unique().sort()
        positions = text.cast(pl.Enum(distinct)).to_physical().to_numpy()
        counts = Counter(dict(zip(distinct.to_list(), np.bincount(positions).tolist(), strict=True)))
        if match_case is None:
            match_case = _case_carries_meaning(counts)
        key_by_spelling = dict(zip(counts, map(partial(key, match_case=match_case), counts), strict=True))
        groups = defaultdict(list)
        for spelling, _ in counts.most_common():
            groups[key_by_spelling[spelling]].append(spelling)
        keys = sorted(groups)
        codes = _positions(list(key_by_spelling.values()), keys)[positions]
        return cls(codes, keys, [groups[key] for key in keys], match_case)

    def counts(self, rows: Bools | slice = slice(None)) -> Ints:
        return np.bincount(self.codes[rows], minlength=len(self.keys))

    def positions_in(self, keys: Sequence[str]) -> Ints:
        """Return each cell's position among `keys`, or UNSEEN."""
        return _positions(self.keys, keys)[self.codes]


def _positions(wanted: Sequence[str], keys: Sequence[str]) -> Ints:
    position = {key: i for i, key in enumerate(keys)}
    return np.array([position.get(key, UNSEEN) for key in wanted], np.int32)


def _as_a_spreadsheet_holds(key: str) -> str:
    return (key.lstrip("0") or "0") if key.isdecimal() else {"false": "0", "true": "1"}.get(key, key)


def _case_carries_meaning(counts: Mapping[str, int]) -> bool:
    """Spot short codes such as genotypes (AA, Aa, aa) or letters of the alphabet, as against Y, y, N, n."""
    if any(len(spelling.strip()) > 2 and key_of(spelling) for spelling in counts):
        return False
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for spelling, count in counts.items():
        if key := key_of(spelling):
            groups[key][key_of(spelling, match_case=True)] += count
    # A slip of the shift key is rare; a spelling that means something is common.
    rivals = sum(sum(10 * n >= max(group.values()) for n in group.values()) - 1 for group in groups.values())
    return rivals >= (1 if len(groups) == 1 else 3)


@dataclass(frozen=True)
class CategoryFeature:
    """A 0/1 feature for each of `keys`, among which may be the empty cell.

    If `rare` lists any values, there is one more position, the last. Every value outside `keys` sets it,
    whether it was rare in training or never met. With no `rare`, such a value sets none.
    """

    column: str
    keys: tuple[str, ...]
    match_case: bool = False
    rare: tuple[str, ...] = ()

    @classmethod
    def fit(cls, column: str, values: Categories, rows: Bools) -> Self:
        """Learn from the chosen rows alone."""
        counts = values.counts(rows)
        is_rare = (counts > 0) & (counts <= min(_RARE_ROWS, _RARE_SHARE * counts.sum()))
        if is_rare.sum() < 2 or counts[is_rare].sum() > _MOST_POOLED * counts.sum():
            is_rare[:] = False
        keys, rare = (tuple(compress(values.keys, chosen)) for chosen in ((counts > 0) & ~is_rare, is_rare))
        return cls(column, keys, values.match_case, rare)

    @property
    def width(self) -> int:
        return len(self.keys) + bool(self.rare)

    def names(self) -> list[str]:
        names = [f"{self.column} = {key}" if key else f"{self.column} is empty" for key in self.keys]
        return [*names, f"{self.column} is rare or new"] if self.rare else names

    def unseen(self, values: Categories) -> Bools:
        """Mark the cells whose value training never met."""
        return np.asarray(values.positions_in((*self.keys, *self.rare)) == UNSEEN)

    def respelled(self, values: Categories) -> Bools:
        """Mark the unseen cells that a spreadsheet may have made of a known value, or the reverse."""
        known = {*self.keys, *self.rare}
        alike = set(map(_as_a_spreadsheet_holds, known))
        marks = [key not in known and _as_a_spreadsheet_holds(key) in alike for key in values.keys]
        return np.array(marks, bool)[values.codes]

    def encode(self, values: Categories) -> Block:
        positions = values.positions_in(self.keys)
        if self.rare:
            positions[positions == UNSEEN] = len(self.keys)
        is_set: Floats = (positions != UNSEEN).astype(np.float64)
        return Block(self.width, np.maximum(positions, 0), is_set)
