"""What a fit minimises: Σ weight × loss(score) + penalty."""

from dataclasses import dataclass

import numpy as np

from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix
from separatrix.objectives.losses import EVERY_ROW, Loss, MarginLoss
from separatrix.objectives.penalty import Penalty


@dataclass(frozen=True)
class Objective:
    matrix: Matrix
    loss: Loss
    weights: Floats
    penalty: Penalty

    @property
    def is_one_vs_rest(self) -> bool:
        """Whether this is really a separate objective for each of several planes."""
        return bool(self.loss.shape) and isinstance(self.loss, MarginLoss)

    def origin(self) -> Floats:
        return np.zeros((self.matrix.n_columns + 1, *self.loss.shape))

    def weigh(self, per_row: Floats, rows: slice = EVERY_ROW) -> Floats:
        """Multiply each row of an array by its weight."""
        return (per_row.T * self.weights[rows]).T

    def take(self, rows: Ints, weights: Floats) -> "Objective":
        return Objective(self.matrix.take(rows), self.loss.take(rows), weights, self.penalty)

    def value(self, plane: Floats, scores: Floats) -> float:
        def loss(rows: slice, _: Floats) -> float:
            return float(np.sum(self.weights[rows] @ self.loss.terms(scores[rows], rows).values))

        return sum(self.matrix.map_blocks(loss, self.loss.shape)[0]) + self.penalty.inner(plane, plane) / 2
