"""What a fit minimises: Σ weight × loss(score) + penalty."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from separatrix.core.types import Floats
from separatrix.matrix.base import Matrix
from separatrix.objectives.losses import Loss, MarginLoss
from separatrix.objectives.penalty import Penalty

# Gives the scores of a block of rows, so that they need never all be in memory at once.
ScoresOf = Callable[[slice], Floats]


@dataclass(frozen=True)
class Objective:
    matrix: Matrix
    loss: Loss
    weights: Floats
    penalty: Penalty

    @property
    def n_planes(self) -> int:
        return math.prod(self.loss.shape)

    @property
    def is_one_vs_rest(self) -> bool:
        """Whether this is really a separate objective for each of several planes."""
        return bool(self.loss.shape) and isinstance(self.loss, MarginLoss)

    def origin(self) -> Floats:
        return np.zeros((self.matrix.n_columns + 1, *self.loss.shape))

    def value(self, plane: Floats, scores_of: ScoresOf) -> float:
        loss = self.sum_blocks(lambda rows: self.weights[rows] @ self.loss.values(scores_of(rows), rows))
        return float(np.sum(loss)) + self.penalty.inner(plane, plane) / 2

    def slopes(self, scores_of: ScoresOf) -> Floats:
        """Return each row's unweighted slope."""
        return self.per_score(lambda rows: self.loss.terms(scores_of(rows), rows).slopes)

    def per_score(self, block_of: Callable[[slice], Floats]) -> Floats:
        """Assemble an array with the shape of the scores, block by block."""
        out = self.matrix.empty_scores(self.loss.shape)
        self.each_block(lambda rows: np.copyto(out[rows], block_of(rows)))
        return out

    def row_sum(self, amounts: Floats) -> Floats:
        """Return Xᵀ(weights × amounts)."""
        return self.matrix.transposed_times(amounts, self.weights)

    def weigh(self, per_row: Floats, rows: slice) -> Floats:
        """Multiply the values of some rows by their weights."""
        return (per_row.T * self.weights[rows]).T

    def each_block(self, task: Callable[[slice], Any]) -> list[Any]:
        """Run a task on blocks of rows, which keeps its temporary arrays small and uses every core."""
        return self.matrix.map_blocks(lambda rows, _: task(rows), self.loss.shape, reads=False)[0]

    def sum_blocks(self, task: Callable[[slice], Any]) -> Any:
        return sum(self.each_block(task))
