"""A broken line through a column of numbers, so that its effect need not be straight."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from separatrix.core.types import Floats
from separatrix.features.design import SparseBlock
from separatrix.features.numbers import NumberFeature

_MOST_PIECES = 32
_FEWEST_ROWS_A_PIECE = 10


@dataclass(frozen=True)
class BendFeature:
    """A position for each knot, whose weight is the height of the line there.

    An empty cell counts as `mean`. The value v is then held within the first and last knot, so the line is
    flat beyond them. Between knots j and j + 1, with t = (v - knots[j]) / (knots[j + 1] - knots[j]),
    position j is 1 - t and position j + 1 is t. The score thus gains `np.interp(v, knots, weights)`.

    >>> BendFeature("age", (20, 30, 50), 35).encode(np.array([25, 40, 99])) @ np.array([0, 10, 4])
    array([5., 7., 4.])
    """

    column: str
    knots: tuple[float, ...]  # Two or more, strictly rising.
    mean: float
    # How cells are read, as in the column's NumberFeature.
    empty_words: tuple[str, ...] = ()
    unit: str = ""

    @classmethod
    def fit(cls, number: NumberFeature, known: Floats) -> Self | None:
        """Place knots among the training values, or return None if they leave no room for a bend."""
        knots = quantile_knots(known)
        if len(knots) < 3:
            return None
        return cls(number.column, tuple(knots.tolist()), number.mean, number.empty_words, number.unit)

    @property
    def width(self) -> int:
        return len(self.knots)

    def names(self) -> list[str]:
        return [f"{self.column} near {knot:.10g} {self.unit}".rstrip() for knot in self.knots]

    def encode(self, values: Floats) -> SparseBlock:
        knots = np.array(self.knots, np.float64)
        held = np.clip(np.where(np.isnan(values), self.mean, values), knots[0], knots[-1])
        piece = np.searchsorted(knots[1:-1], held, side="right").astype(np.int32)
        along = (held - knots[piece]) / np.diff(knots)[piece]
        index, value = np.column_stack([piece, piece + 1]), np.column_stack([1 - along, along])
        return SparseBlock(self.width, np.arange(0, 2 * len(held) + 1, 2), index.ravel(), value.ravel())


def quantile_knots(known: Floats) -> Floats:
    """Cut values into about ∛n pieces of equal numbers of rows, at values that occur.

    A value that fills much of the column, such as zero among amounts, is counted as one piece's worth.
    """
    distinct, counts = np.unique(known, return_counts=True)
    others = len(known) - counts.max(initial=0)
    pieces = min(round(len(known) ** (1 / 3)), _MOST_PIECES, others // _FEWEST_ROWS_A_PIECE)
    if pieces < 2:
        return distinct[:0]
    if len(distinct) <= pieces + 1:
        return distinct
    so_far = np.cumsum(np.minimum(counts, others // pieces + 1))
    return np.unique(distinct[np.searchsorted(so_far, np.arange(pieces + 1) * so_far[-1] // pieces)])
