"""Crammer and Singer's hinge for several classes, and its rounded form."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from separatrix.core.types import Floats, Ints
from separatrix.objectives.losses import CoupledLoss, Kinked, Terms


class CrammerSinger(CoupledLoss, Kinked):
    """max(0, 1 − the lead of the row's own class over its best rival)"""

    # A row's pull counts twice in the rounding: on its own class, and on the rival.
    first_width = Kinked.first_width / 2

    def terms(self, scores: Floats, rows: slice) -> Terms:
        own = self._own(rows)
        shortfalls, slopes = _shortfalls(scores, own), np.zeros(scores.shape)
        slopes[own[0], shortfalls.argmax(axis=1)] = 1
        slopes[own] -= 1
        return Terms(shortfalls.max(axis=1), slopes, np.zeros(scores.shape))

    def values(self, scores: Floats, rows: slice) -> Floats:
        return np.asarray(_shortfalls(scores, self._own(rows)).max(axis=1))

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        return duals[self._own(rows)]

    def rounded(self, duals: Floats | None, width: float) -> "RoundedCrammerSinger":
        anchors = np.broadcast_to(0.0, (len(self.classes), self.n_classes)) if duals is None else duals
        return RoundedCrammerSinger(self.classes, self.n_classes, anchors, width)


@dataclass(frozen=True)
class RoundedCrammerSinger(CoupledLoss):
    """The largest duals · shortfalls − width × ‖duals − anchors‖² / 2, over feasible duals.

    Its curvature is 1 / width for each class whose dual is off its bound.
    """

    anchors: Floats
    width: float

    def terms(self, scores: Floats, rows: slice) -> Terms:
        own, anchors = self._own(rows), self.anchors[rows]
        shortfalls = _shortfalls(scores, own)
        duals, is_free = _nearest_duals(shortfalls * (1 / self.width) + anchors, own)
        moves = duals - anchors
        values = np.einsum("ik,ik->i", duals, shortfalls)
        values -= self.width / 2 * np.einsum("ik,ik->i", moves, moves)
        return Terms(values, duals, is_free * (1 / self.width))

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        moves = duals - self.anchors[rows]
        return np.asarray(duals[self._own(rows)] + self.width / 2 * np.einsum("ik,ik->i", moves, moves))


def _shortfalls(scores: Floats, own: tuple[Ints, Ints]) -> Floats:
    """Return how far the lead over each rival falls short of 1, and zero for the row's own class."""
    shortfalls = scores + (1 - scores[own])[:, None]
    shortfalls[own] = 0
    return shortfalls


def _nearest_duals(wanted: Floats, own: tuple[Ints, Ints]) -> tuple[Floats, NDArray[np.bool_]]:
    """Project each row on the simplex, by Michelot's method. Also say which duals are off their bounds.

    The simplex is moved so that the own class's corner is zero, which keeps the digits of a tiny pull.
    """
    wanted -= wanted.max(axis=1, keepdims=True)
    bounds = np.zeros_like(wanted)
    bounds[own] = -1
    room = wanted - bounds
    is_free = room >= np.maximum(wanted[own], -1)[:, None]
    while True:
        counts = is_free.sum(axis=1)
        level = ((np.einsum("ik,ik->i", wanted, is_free) - ~is_free[own]) / counts)[:, None]
        is_free &= room >= level
        if np.count_nonzero(is_free) == counts.sum():
            return np.maximum(wanted - level, bounds), is_free
