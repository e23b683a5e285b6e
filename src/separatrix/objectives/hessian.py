"""The objective's Hessian at an iterate, known through products with it and samples of its rows."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from separatrix.core.types import Floats
from separatrix.matrix.base import Sample
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.sampling import Sampler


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

    def operator(self, count: float) -> tuple[Callable[[Floats], Floats], float]:
        """Return a function that multiplies by the Hessian of at least about `count` rows, and its cost."""
        objective, matrix = self.objective, self.objective.matrix
        if not objective.loss.shape:
            sample = self.sample(count)
            return (
                lambda plane: objective.penalty.add_gradient(plane, matrix.gram_times(sample, plane)),
                1.3 * matrix.product_cost(len(sample.rows)),
            )
        curvature, scores = self.curvature, matrix.empty_scores(objective.loss.shape)

        def times(planes: Floats) -> Floats:
            def add(rows: slice, out: Floats) -> None:
                matrix.block_times(rows, planes, scores[rows])
                bent = objective.loss.curve(curvature[rows], scores[rows])
                matrix.add_block(rows, objective.weigh(bent, rows), out)

            return objective.penalty.add_gradient(
                planes, matrix.map_blocks(add, planes.shape[1:], sums=True)[1]
            )

        return times, 2 * matrix.product_cost(matrix.n_rows, *objective.loss.shape) + 2 * scores.size
