"""Losses, as array expressions. A loss sees scores and targets, never X or the row weights.

A dual variable is a candidate for a row's slope. `conjugate` is the loss's convex conjugate there, so
value + conjugate − dual × score is never negative, and is zero when the dual is the slope.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from separatrix.core.types import Floats, Ints

EVERY_ROW = slice(None)
# exp overflows soon after this, where the logistic loss has long been a straight line.
_EXP_LIMIT = 700.0


class Terms(NamedTuple):
    """For each row: the loss, its derivative by the score, and what `curve` needs of its second."""

    values: Floats
    slopes: Floats
    curvature: Floats


class Loss(Protocol):
    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one row's scores."""

    def terms(self, scores: Floats, rows: slice = EVERY_ROW) -> Terms: ...

    def curve(self, curvature: Floats, change: Floats) -> Floats:
        """Return how the slopes move as the scores move by `change`."""

    def trace(self, curvature: Floats) -> Floats:
        """Return each row's second derivatives, summed over its scores."""

    def conjugate(self, duals: Floats) -> Floats: ...

    def margins(self, scores: Floats) -> Floats:
        """Return how far each row's own class leads."""

    def take(self, rows: Ints) -> Self: ...


@dataclass(frozen=True)
class MarginLoss:
    """A loss of sign × score. With a column of signs per class, it is one-vs-rest."""

    signs: Ints

    @property
    def shape(self) -> tuple[int, ...]:
        return self.signs.shape[1:]

    def curve(self, curvature: Floats, change: Floats) -> Floats:
        return curvature * change

    def trace(self, curvature: Floats) -> Floats:
        return curvature

    def margins(self, scores: Floats) -> Floats:
        return self.signs * scores

    def take(self, rows: Ints) -> Self:
        return type(self)(self.signs[rows])


class Logistic(MarginLoss):
    """log(1 + exp(−margin))"""

    def terms(self, scores: Floats, rows: slice = EVERY_ROW) -> Terms:
        against = np.negative(self.signs[rows], dtype=np.float64)
        deficit = against * scores
        odds = np.minimum(deficit, _EXP_LIMIT)
        np.exp(odds, out=odds)
        values = np.log1p(odds)
        np.maximum(values, deficit, out=values)
        right = np.reciprocal(odds + 1, out=deficit)
        wrong = np.multiply(odds, right, out=odds)
        against *= wrong
        right *= wrong
        return Terms(values, against, right)

    def conjugate(self, duals: Floats) -> Floats:
        wrong = np.abs(duals)
        return _x_log_x(wrong) + (1 - wrong) * np.log1p(-np.minimum(wrong, 1 - 1e-16))


class SquaredHinge(MarginLoss):
    """max(0, 1 − margin)²"""

    def terms(self, scores: Floats, rows: slice = EVERY_ROW) -> Terms:
        shortfall = np.maximum(1 - self.signs[rows] * scores, 0)
        return Terms(shortfall * shortfall, -2 * shortfall * self.signs[rows], 2.0 * (shortfall > 0))

    def conjugate(self, duals: Floats) -> Floats:
        return duals * (self.signs + duals / 4)


class Hinge(MarginLoss):
    """max(0, 1 − margin)"""

    def terms(self, scores: Floats, rows: slice = EVERY_ROW) -> Terms:
        shortfall = np.maximum(1 - self.signs[rows] * scores, 0)
        return Terms(shortfall, -np.sign(shortfall) * self.signs[rows], np.zeros(shortfall.shape))

    def conjugate(self, duals: Floats) -> Floats:
        return duals * self.signs


@dataclass(frozen=True)
class RoundedHinge(MarginLoss):
    """The largest pull × (1 − margin) − width × (pull − anchor)² / 2, over pulls in [0, 1].

    It never exceeds the hinge, and has the same optimum once the anchors are the optimal pulls.
    """

    anchors: Floats
    width: float

    def terms(self, scores: Floats, rows: slice = EVERY_ROW) -> Terms:
        anchors = self.anchors[rows]
        shortfall = 1 - self.signs[rows] * scores
        free = anchors + shortfall * (1 / self.width)
        pulls = np.minimum(np.maximum(free, 0), 1)
        values = pulls * shortfall - (self.width / 2) * (pulls - anchors) ** 2
        return Terms(values, -pulls * self.signs[rows], (pulls == free) * (1 / self.width))

    def conjugate(self, duals: Floats) -> Floats:
        return duals * self.signs + (self.width / 2) * (np.abs(duals) - self.anchors) ** 2

    def take(self, rows: Ints) -> Self:
        return type(self)(self.signs[rows], self.anchors[rows], self.width)


@dataclass(frozen=True)
class Softmax:
    """−log of the probability of the row's own class. Its curvature is kept as the probabilities."""

    classes: Ints
    n_classes: int

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.n_classes,)

    def terms(self, scores: Floats, rows: slice = EVERY_ROW) -> Terms:
        own = np.arange(len(scores)), self.classes[rows]
        odds = scores - scores.max(axis=1, keepdims=True)
        deficit = -odds[own]
        np.exp(odds, out=odds)
        # Summing the rivals apart keeps the loss and slope of a confident row from rounding to zero.
        own_odds = odds[own]
        odds[own] = 0
        rivals = odds.sum(axis=1)
        shares = 1 / (rivals + own_odds)
        odds *= shares[:, None]
        slopes = odds.copy(order="K")
        odds[own], slopes[own] = own_odds * shares, -rivals * shares
        return Terms(np.log1p(rivals + (own_odds - 1)) + deficit, slopes, odds)

    def curve(self, curvature: Floats, change: Floats) -> Floats:
        moved = change - np.einsum("ik,ik->i", curvature, change)[:, None]
        moved *= curvature
        return moved

    def trace(self, curvature: Floats) -> Floats:
        return np.asarray(np.einsum("ik,ik->i", curvature, 1 - curvature))

    def conjugate(self, duals: Floats) -> Floats:
        chances = duals.copy()
        chances[np.arange(len(duals)), self.classes] += 1
        return np.asarray(_x_log_x(chances).sum(axis=1))

    def margins(self, scores: Floats) -> Floats:
        """Return the lead over each rival."""
        is_own = self.classes[:, None] == np.arange(self.n_classes)
        return np.asarray(scores[is_own][:, None] - scores[~is_own].reshape(len(scores), -1))

    def take(self, rows: Ints) -> Self:
        return type(self)(self.classes[rows], self.n_classes)


def _x_log_x(x: Floats) -> Floats:
    return np.asarray(x * np.log(np.maximum(x, 1e-300)))
