"""X in coordinates where its weighted columns are orthonormal, so no unit or correlation costs digits."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from separatrix.core.threads import blocks
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Sample, Units
from separatrix.solvers.least_squares.problem import Problem
from separatrix.solvers.least_squares.qr import Triangle
from separatrix.solvers.least_squares.small import substitute

_BLOCK_NUMBERS = 1 << 19
# A column with a smaller part in a dependence is passed over, and an earlier one is left out instead.
_LEAST_PART = 1e-3


class Design:
    """`basis` turns coordinates into a plane, in which the `aliased` columns have no weight."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        triangle, width = Triangle(problem), problem.matrix.n_columns
        self.aliased = _latest(triangle.aliasing.null_space() * triangle.sizes[:, None])
        kept = np.setdiff1d(np.arange(width), self.aliased)
        rotation, factor = linalg.qr(triangle.factor[:, kept], mode="economic")
        self._means = triangle.means
        self._centred_basis = np.zeros((width + 1, len(kept) + problem.has_bias))
        self._centred_basis[kept, : len(kept)] = substitute(factor, np.eye(len(kept)))
        self._centred_basis[-1, len(kept) :] = problem.total**-0.5
        self.basis = self._centred_basis.copy()
        self.basis[-1] -= self._means @ self.basis[:-1]
        # With orthonormal columns, the coordinates of the least-squares fit are the targets' projections.
        self.projections = np.vstack(
            [rotation.T @ triangle.targets]
            + [np.sqrt(problem.total) * triangle.target_means] * problem.has_bias
        )

    def centred_blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Yield places in `problem.sample`, and those rows of X less its means, with the column of ones."""
        rows, units = self.problem.sample.rows, Units(self._means, np.ones(len(self.basis)))
        for block in blocks(slice(0, len(rows)), max(256, _BLOCK_NUMBERS // len(self.basis))):
            sample = Sample(rows[block], np.ones(block.stop - block.start))
            yield block, self.problem.matrix.standardised(sample, units, np.float64)

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Yield places in `problem.sample`, and those rows' coordinates."""
        return ((block, piece @ self._centred_basis) for block, piece in self.centred_blocks())

    def scores(self, coordinates: Floats) -> Floats:
        planes = self._centred_basis @ coordinates
        return np.vstack([piece @ planes for _, piece in self.centred_blocks()])


def _latest(null_space: Floats) -> Ints:
    """Return the last column of each dependence, which for a full set of dummies is the last category."""
    basis, found = linalg.qr(null_space, mode="economic")[0], []
    for column in reversed(range(len(basis))):
        if (part := np.linalg.norm(basis[column])) > _LEAST_PART:
            direction = basis[column] / part
            basis -= np.outer(basis @ direction, direction)
            found.append(column)
    return np.array(found[::-1], np.intp)
