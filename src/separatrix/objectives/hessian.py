"""The objective's Hessian at an iterate, known through products with it and samples of its rows."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from separatrix.core.types import Floats
from separatrix.matrix.base import Sample
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.sampling import Sampler

Operator = Callable[[Floats], Floats]

# A smaller X is multiplied faster than it is sketched.
_SKETCH_ENTRIES = 200_000


class Hessian:
    def __init__(self, iterate: Iterate, sampler: Sampler, traces: Floats | None = None) -> None:
        """Given `traces`, the rows where they are zero count as having no curvature."""
        self.objective, self.sampler = iterate.objective, sampler
        self.traces = iterate.traces if traces is None else traces
        self.n_curved = int(np.count_nonzero(self.traces > 0))
        self._iterate = iterate

    def curvature_of(self, rows: slice) -> Floats:
        """Return some rows' curvature, unweighted, in the loss's own form."""
        curvature = self.objective.loss.terms(self._iterate.scores_of(rows), rows).curvature
        curvature[self.traces[rows] == 0] = 0
        return curvature

    @cached_property
    def curvature(self) -> Floats:
        return self.objective.per_score(self.curvature_of)

    def sample(self, count: float) -> Sample:
        """Draw about `count` rows whose weights are their curvature."""
        return self.sampler.draw(self.traces, count, self.traces)

    def operator(self, count: float, *, rough: bool) -> tuple[Operator, float]:
        """Return a function that multiplies by the Hessian of about `count` rows or more, and its cost.

        A `rough` one may work in float32.
        """
        if self.objective.loss.shape:
            return self._operator_on_planes(count, rough)
        matrix, penalty, sample = self.objective.matrix, self.objective.penalty, self.sample(count)
        cost = 1.3 * matrix.product_cost(len(sample.rows))
        return lambda plane: penalty.add_gradient(plane, matrix.gram_times(sample, plane)), cost

    def _operator_on_planes(self, count: float, rough: bool) -> tuple[Operator, float]:
        objective, curvature = self.objective, self.curvature
        matrix, weights, shape = objective.matrix, objective.weights, objective.loss.shape
        cost_share = 1.0
        if rough and matrix.size > _SKETCH_ENTRIES and 0 < min(count, self.n_curved) <= matrix.sketch_rows:
            rows, weights = self.sampler.draw(self.traces, count, weights)
            matrix, curvature = matrix.sketch(rows, self.sampler.units), np.asfortranarray(curvature[rows])
            cost_share = 0.5
        scores = matrix.empty_scores(shape)

        def times(planes: Floats) -> Floats:
            def add(rows: slice, out: Floats) -> None:
                matrix.block_times(rows, planes, scores[rows])
                matrix.add_block(
                    rows, objective.loss.curve(curvature[rows], scores[rows]) * weights[rows, None], out
                )

            return objective.penalty.add_gradient(planes, matrix.map_blocks(add, shape, sums=True)[1])

        return times, 2 * cost_share * matrix.product_cost(matrix.n_rows, *shape) + 2 * scores.size
