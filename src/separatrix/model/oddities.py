"""Cells that training did not prepare a model for, counted once for a whole file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from separatrix.core.types import Bools
from separatrix.features.spelling import key_of
from separatrix.io.notes import counted, note, quoted

_MOST_EXAMPLES = 5


class Remark(NamedTuple):
    """A note with the count left open: "{opening} ({examples}) {link}3 {noun}s{closing}"."""

    opening: str
    link: str
    noun: str
    closing: str


class Oddity(NamedTuple):
    remark: Remark
    rows: Bools
    cells: pl.Series | None = None  # To quote examples from.


@dataclass
class Tally:
    _counts: dict[Remark, int] = field(default_factory=dict)
    _examples: dict[Remark, dict[str, str]] = field(default_factory=dict)

    def add(self, oddities: Iterable[Oddity], among: Bools | bool = True) -> None:
        # A column may feed several features, and each of them meets the same cells.
        for remark, rows, cells in {oddity.remark: oddity for oddity in oddities}.values():
            if not (rows := rows & among).any():
                continue
            self._counts[remark] = self._counts.get(remark, 0) + int(rows.sum())
            examples = self._examples.setdefault(remark, {})
            if cells is not None:
                for cell in cells.filter(rows).cast(pl.String).fill_null("").unique(maintain_order=True):
                    if len(examples) > _MOST_EXAMPLES:
                        break
                    key = key_of(cell)
                    examples.setdefault(key, quoted(cell) if key else "an empty cell")

    def tell(self) -> None:
        for remark, count in self._counts.items():
            examples = list(self._examples[remark].values())
            more = " and others" if len(examples) > _MOST_EXAMPLES else ""
            shown = f" ({', '.join(examples[:_MOST_EXAMPLES])}{more})" if examples else ""
            note(f"{remark.opening}{shown} {remark.link}{counted(count, remark.noun)}{remark.closing}")
