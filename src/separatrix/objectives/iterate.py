"""A plane on its way to the optimum. It keeps everything row-sized, so solvers see only model-sized sums."""

from typing import Any, NamedTuple

import numpy as np

from separatrix.core.threads import blocks
from separatrix.core.types import Floats
from separatrix.objectives.objective import Objective


class Probe(NamedTuple):
    """The objective and its first two derivatives, at some length along the current step."""

    value: float
    slope: float
    curvature: float


class Iterate:
    """The plane is a base plus a length times a step. Both have their scores kept, so probes never read X.

    `plane`, `value`, `gradient` and `traces` belong to the last probe that was told to settle.
    """

    plane: Floats
    value: float
    gradient: Floats

    def __init__(self, objective: Objective, plane: Floats) -> None:
        self.objective = objective
        self.plane, self.length = np.zeros(plane.shape), 0.0
        self._base_scores = objective.matrix.empty_scores(objective.loss.shape)
        self._base_scores[:] = 0
        self._step_scores = np.zeros_like(self._base_scores)
        # Each row's weighted curvature, summed over the planes.
        self.traces = np.empty(objective.matrix.n_rows)
        self._base: Floats = self.plane
        self._step: Floats = self.plane
        self.probe(1.0, settle=True, new_step=plane if plane.any() else None)

    def scores_of(self, rows: slice) -> Floats:
        scores = self.length * self._step_scores[rows]
        scores += self._base_scores[rows]
        return scores

    def slopes(self) -> Floats:
        return self.objective.slopes(self.scores_of)

    def least_margin(self, above: float) -> float:
        """Return the smallest margin of a row with any weight, giving up at one that is not `above`."""
        objective, least = self.objective, np.inf
        for rows in blocks(slice(0, len(self.traces)), 4096):
            margins = objective.loss.margins(self.scores_of(rows), rows)
            least = min(least, margins[objective.weights[rows] > 0].min(initial=np.inf))
            if not least > above:
                break
        return float(least)

    def last_move(self) -> float:
        """Return the most that the last step moved the score of a row with any weight."""
        return self.length * float(np.abs(self._step_scores[self.objective.weights > 0]).max())

    def step_leverage(self) -> Floats:
        """Return the least leverage that each row must have, for the last step to have moved it so far."""
        squares = (self._step_scores**2).reshape(len(self.traces), -1).sum(axis=1)
        bend = float(self.traces @ squares) + self.objective.penalty.inner(self._step, self._step)
        return np.asarray(squares * (float(self.traces.sum()) / (bend + 1e-300)))

    def change_objective(self, objective: Objective) -> None:
        """Stay at the same plane, under an objective with the same matrix."""
        self.objective = objective
        self.probe(self.length, settle=True)

    def probe(self, length: float, *, settle: bool, new_step: Floats | None = None) -> Probe:
        """Look along the current step, or along a new one from the settled plane, in one pass."""
        objective, matrix, loss = self.objective, self.objective.matrix, self.objective.loss

        def visit(rows: slice, gradient: Floats) -> tuple[Any, float, float]:
            base, change, weights = self._base_scores[rows], self._step_scores[rows], objective.weights[rows]
            if new_step is not None:
                base += change if self.length == 1 else self.length * change
                matrix.block_times(rows, new_step, change)
            values, slopes, curvature = loss.terms(base + (change if length == 1 else length * change), rows)
            np.multiply(slopes.T, weights, out=slopes.T)
            if settle:
                np.multiply(loss.trace(curvature), weights, out=self.traces[rows])
                matrix.add_block(rows, slopes, gradient)
            bent = objective.weigh(loss.curve(curvature, change), rows)
            return weights @ values, _inner(slopes, change), _inner(bent, change)

        sums, gradient = matrix.map_blocks(visit, loss.shape, sums=settle)
        value, slope, curvature = (float(sum(column)) for column in zip(*sums, strict=True))
        if new_step is not None:
            self._base, self._step, self.length = self.plane, new_step, 0.0
        plane, inner = self._base + length * self._step, objective.penalty.inner
        value += inner(plane, plane) / 2
        if settle:
            self.plane, self.value, self.length = plane, value, length
            self.gradient = objective.penalty.add_gradient(plane, gradient)
        return Probe(value, slope + inner(plane, self._step), curvature + inner(self._step, self._step))


def _inner(left: Floats, right: Floats) -> float:
    return float(left @ right if left.ndim == 1 else np.einsum("ik,ik->", left, right))
