"""Losses of a regression's residual, score − target."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.losses import Kinked, Loss, Terms, UncoupledLoss


@dataclass(frozen=True)
class ResidualLoss(UncoupledLoss):
    targets: Floats

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    def feasible(self, duals: Floats, rows: slice) -> Floats:
        return duals

    def margins(self, scores: Floats, rows: slice) -> Floats:
        """No score is better for being further out."""
        return np.zeros(scores.shape)


class Squared(ResidualLoss):
    """residual² / 2"""

    def terms(self, scores: Floats, rows: slice) -> Terms:
        residuals = scores - self.targets[rows]
        return Terms(0.5 * residuals * residuals, residuals, np.ones(residuals.shape))

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        return duals * (self.targets[rows] + 0.5 * duals)


@dataclass(frozen=True)
class TubeLoss(ResidualLoss):
    """A power of a row's overshoot: how far its residual lies outside ±epsilon."""

    epsilon: float
    power: ClassVar[int] = 1
    max_pull: ClassVar[float] = 1.0

    def feasible(self, duals: Floats, rows: slice) -> Floats:
        return np.clip(duals, -self.max_pull, self.max_pull)

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        return duals * self.targets[rows] + self.epsilon * np.abs(duals)


class SquaredTube(TubeLoss):
    """max(0, |residual| − epsilon)²"""

    power = 2
    max_pull = np.inf

    def terms(self, scores: Floats, rows: slice) -> Terms:
        residuals = scores - self.targets[rows]
        overshoot = _beyond(residuals, self.epsilon)
        return Terms(overshoot * overshoot, 2 * overshoot, 2.0 * (np.abs(residuals) >= self.epsilon))

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        return super().conjugate(duals, rows) + 0.25 * duals * duals


class Tube(TubeLoss, Kinked):
    """max(0, |residual| − epsilon), for targets of about 1 in size."""

    # A margin is always 1, but residuals can be as small as the targets' last digit.
    last_width = 1e-15

    def terms(self, scores: Floats, rows: slice) -> Terms:
        overshoot = _beyond(scores - self.targets[rows], self.epsilon)
        return Terms(np.abs(overshoot), np.sign(overshoot), np.zeros(overshoot.shape))

    def values(self, scores: Floats, rows: slice) -> Floats:
        return np.maximum(np.abs(scores - self.targets[rows]) - self.epsilon, 0)

    def rounded(self, duals: Floats | None, width: float) -> Loss:
        anchors = np.zeros(len(self.targets)) if duals is None else duals
        return RoundedTube(self.targets, self.epsilon, anchors, width)


@dataclass(frozen=True)
class RoundedTube(TubeLoss):
    """The largest dual × residual − epsilon × |dual| − width × (dual − anchor)² / 2, over duals in ±1."""

    anchors: Floats
    width: float

    def terms(self, scores: Floats, rows: slice) -> Terms:
        residuals, anchors = scores - self.targets[rows], self.anchors[rows]
        shifted = residuals + self.width * anchors
        free = _beyond(shifted, self.epsilon) * (1 / self.width)
        duals = np.minimum(np.maximum(free, -1), 1)
        values = duals * residuals - self.epsilon * np.abs(duals) - self.width / 2 * (duals - anchors) ** 2
        return Terms(values, duals, ((duals == free) & (np.abs(shifted) >= self.epsilon)) * (1 / self.width))

    def conjugate(self, duals: Floats, rows: slice) -> Floats:
        return super().conjugate(duals, rows) + self.width / 2 * (duals - self.anchors[rows]) ** 2


def _beyond(values: Floats, limit: float) -> Floats:
    """Return the part of each value that lies outside ±limit."""
    return values - np.minimum(np.maximum(values, -limit), limit) if limit else values
