"""Losses, as array expressions. A loss sees scores and targets, never X or the row weights.

A dual variable is a candidate for a row's slope. `conjugate` is the loss's convex conjugate there, so
value + conjugate − dual × score is never negative, and is zero when the dual is the slope.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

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

    def terms(self, scores: Floats, rows: slice) -> Terms: ...

    def values(self, scores: Floats, rows: slice) -> Floats: ...

    def curve(self, curvature: Floats, change: Floats) -> Floats:
        """Return how the slopes move as the scores move by `change`."""

    def trace(self, curvature: Floats) -> Floats:
        """Return each row's second derivatives, summed over its scores."""

    def conjugate(self, duals: Floats, rows: slice) -> Floats: ...

    def feasible(self, duals: Floats, rows: slice) -> Floats:
        """Return the duals, with any that no slope can equal moved to the edge of the slopes' range."""

    def margins(self, scores: Floats, rows: slice) -> Floats:
        """Return how far each row's own class leads."""


class Kinked(Loss):
    """A loss made of straight pieces. It has no curvature, so Newton's method sees it only rounded."""

    # The range of widths that the rounding passes through, in the units of a score.
    first_width: ClassVar[float] = 4.0
    last_width: ClassVar[float] = 1e-9

    @abstractmethod
    def rounded(self, duals: Floats | None, width: float) -> Loss:
        """Return a smooth loss that never exceeds this one, and has its optimum if the duals are optimal."""


class UncoupledLoss(Loss):
    """Each score has a loss of its own, so its curvature is one number."""

    def values(self, scores: Floats, rows: slice) -> Floats:
        return self.terms(scores, rows).values

    def curve(self, curvature: Floats, change: Floats) -> Floats:
        return curvature * change

    def trace(self, curvature: Floats) -> Floats:
        return curvature


@dataclass(frozen=True)
class MarginLoss(UncoupledLoss):
    """A loss of sign × score. With a column of signs per class, it is one-vs-rest.

    A row's pull is how steeply its loss falls as its margin grows: −sign × slope.
    """

    signs: Ints
    max_pull: ClassVar[float] = 1.0

    @property
    def shape(self) -> tuple[int, ...]:
        return self.signs.shape[1:]

    def feasible(self, duals: Floats, rows: slice) -> Floats:
        return np.clip(self.signs[rows] * duals, -self.max_pull, 0) * self.signs[rows]

    def margins(self, scores: Floats, rows: slice) -> Floats:
        return self.signs[rows] * scores


class Logistic(MarginLoss):
    """log(1 + exp(−margin))"""

    def terms(self, scores: Floats, rows: slice) -> Terms:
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

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        wrong = np.abs(duals)
        return np.asarray(_x_log_x(wrong) + (1 - wrong) * np.log1p(-np.minimum(wrong, 1 - 1e-16)))


class SquaredHinge(MarginLoss):
    """max(0, 1 − margin)²"""

    max_pull = np.inf

    def terms(self, scores: Floats, rows: slice) -> Terms:
        shortfall = _shortfall(self.signs[rows], scores)
        return Terms(shortfall * shortfall, shortfall * (-2 * self.signs[rows]), 2.0 * (shortfall > 0))

    def values(self, scores: Floats, rows: slice) -> Floats:
        return _shortfall(self.signs[rows], scores) ** 2

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        return duals * (self.signs[rows] + duals * 0.25)


class Hinge(MarginLoss, Kinked):
    """max(0, 1 − margin)"""

    def terms(self, scores: Floats, rows: slice) -> Terms:
        shortfall = self.values(scores, rows)
        return Terms(shortfall, -np.sign(shortfall) * self.signs[rows], np.zeros(shortfall.shape))

    def values(self, scores: Floats, rows: slice) -> Floats:
        return _shortfall(self.signs[rows], scores)

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        return duals * self.signs[rows]

    def rounded(self, duals: Floats | None, width: float) -> Loss:
        return RoundedHinge(self.signs, np.zeros(self.signs.shape) if duals is None else np.abs(duals), width)


@dataclass(frozen=True)
class RoundedHinge(MarginLoss):
    """The largest pull × (1 − margin) − width × (pull − anchor)² / 2, over pulls in [0, 1]."""

    anchors: Floats
    width: float

    def terms(self, scores: Floats, rows: slice) -> Terms:
        against, anchors = np.negative(self.signs[rows], dtype=np.float64), self.anchors[rows]
        shortfall = 1 + against * scores
        free = anchors + shortfall * (1 / self.width)
        pulls = np.minimum(np.maximum(free, 0), 1)
        values = pulls * shortfall - self.width / 2 * (pulls - anchors) ** 2
        return Terms(values, pulls * against, (pulls == free) * (1 / self.width))

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        return duals * self.signs[rows] + self.width / 2 * (np.abs(duals) - self.anchors[rows]) ** 2


@dataclass(frozen=True)
class CoupledLoss(Loss):
    """A loss of a score for each class, blind to what they all share.

    A row's duals are chances, less 1 for its own class. Its curvature is kept as a vector c, which stands
    for the matrix diag(c) − c cᵀ / Σc.
    """

    classes: Ints
    n_classes: int

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.n_classes,)

    def values(self, scores: Floats, rows: slice) -> Floats:
        return self.terms(scores, rows).values

    def shares(self, curvature: Floats) -> Floats:
        """Return c / Σc."""
        return np.asarray(curvature / np.maximum(curvature.sum(axis=1, keepdims=True), 1e-300))

    def curve(self, curvature: Floats, change: Floats) -> Floats:
        moved: Floats = change - np.einsum("ik,ik->i", self.shares(curvature), change)[:, None]
        moved *= curvature
        return moved

    def trace(self, curvature: Floats) -> Floats:
        return np.asarray(np.einsum("ik,ik->i", curvature, 1 - self.shares(curvature)))

    def feasible(self, duals: Floats, rows: slice) -> Floats:
        own = self._own(rows)
        rivals = duals.copy()
        rivals[own] = 0
        inside = (rivals >= 0).all(axis=1) & (duals[own] >= -1)
        np.maximum(rivals, 0, out=rivals)
        rivals /= np.maximum(rivals.sum(axis=1, keepdims=True), 1)
        rivals[own] = -rivals.sum(axis=1)
        return np.where(inside[:, None], duals, rivals)

    def margins(self, scores: Floats, rows: slice) -> Floats:
        """Return the lead over each rival."""
        is_own = self.classes[rows, None] == np.arange(self.n_classes)
        return np.asarray(scores[is_own][:, None] - scores[~is_own].reshape(len(scores), -1))

    def _own(self, rows: slice) -> tuple[Ints, Ints]:
        classes = self.classes[rows]
        return np.arange(len(classes)), classes


class Softmax(CoupledLoss):
    """−log of the probability of the row's own class. Its curvature is the probabilities."""

    def terms(self, scores: Floats, rows: slice) -> Terms:
        own = self._own(rows)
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

    def shares(self, curvature: Floats) -> Floats:
        return curvature

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        own = self._own(rows)
        entropies, lost = _x_log_x(duals), np.maximum(duals[own], 1e-16 - 1)
        entropies[own] = (1 + lost) * np.log1p(lost)
        return np.asarray(entropies.sum(axis=1))


def _shortfall(signs: Ints, scores: Floats) -> Floats:
    return np.maximum(1 - signs * scores, 0)


def _x_log_x(x: Floats) -> Floats:
    return np.asarray(x * np.log(np.maximum(x, 1e-300)))
