"""Losses of a regression's residual, score − target."""

from dataclasses import dataclass

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.losses import Loss, Terms


@dataclass(frozen=True)
class ResidualLoss(Loss):
    targets: Floats

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    def values(self, scores: Floats, rows: slice) -> Floats:
        return self.terms(scores, rows).values

    def curve(self, curvature: Floats, change: Floats) -> Floats:
        return curvature * change

    def trace(self, curvature: Floats) -> Floats:
        return curvature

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
