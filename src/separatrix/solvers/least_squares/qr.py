"""QR of X, a block of rows at a time. It loses half the digits that squaring X does."""

from functools import cached_property, reduce

import numpy as np
from scipy import linalg

from separatrix.core import progress
from separatrix.core.threads import blocks, run_parts, split
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Sample, Units
from separatrix.solvers.least_squares.problem import Answer, Problem, by_alpha, exact, through
from separatrix.solvers.least_squares.small import ROUNDING, Aliasing, damped, stacked_triangle, substitute

_BLOCK_ROWS = 2048


class Factor:
    """A few rows that stand for all: ‖factor @ w − targets‖² is the problem's loss, less a constant."""

    def __init__(self, whole: Floats, centre: Floats, target_centre: Floats, total: float) -> None:
        """`whole` is from `triangle_about` these centres, and `total` is its rows' weight."""
        width = len(centre)
        self.means, self.target_means = centre, target_centre
        if whole.shape[1] > width + len(target_centre):
            # The ones come first, so the first row holds what rounding left of the means.
            offsets, whole = whole[0, 1:] / whole[0, 0], whole[1:, 1:]
            self.means, self.target_means = centre + offsets[:width], self.target_means + offsets[width:]
        self.factor, self.targets = whole[:width, :width], whole[:width, width:]
        # Rounding errors are relative to a column's size before centring. `hypot` cannot underflow.
        norms = np.hypot.reduce(self.factor, axis=0, initial=0)
        self.sizes = np.hypot(norms, np.sqrt(total) * self.means)
        self.factor[:, norms <= ROUNDING * self.sizes] = 0
        self.sizes[self.sizes == 0] = 1

    @cached_property
    def aliasing(self) -> Aliasing:
        factor, _, order = self._pivoted
        return Aliasing.of(factor, order, self.sizes)

    def slopes(self, alpha: float, targets: Ints) -> Floats:
        factor, rotated, order = self._pivoted
        unscaled = factor * self.sizes[order]
        if alpha:
            return damped(unscaled, rotated[:, targets], alpha)[np.argsort(order)]
        return self.aliasing.least_norm(substitute(unscaled[:, : len(factor)], rotated[:, targets]))

    def positive_slopes(self, alpha: float, targets: Ints) -> Floats:
        from scipy.optimize import nnls

        width = len(self.means)
        # A row of zeros stands in for the penalty, as there may be no other row.
        stacked = np.vstack([self.factor, np.sqrt(alpha) * np.eye(width if alpha else 1, width)])
        sizes = np.hypot.reduce(stacked, axis=0, initial=0)
        sizes[sizes == 0] = 1
        padded = np.pad(self.targets[:, targets], [(0, len(stacked) - len(self.factor)), (0, 0)])
        return np.column_stack(
            [nnls(stacked / sizes, each, maxiter=50 * width)[0] / sizes for each in padded.T]
        )

    @cached_property
    def _pivoted(self) -> tuple[Floats, Floats, Ints]:
        """The factor of the scaled columns and its targets, down to the rank, and the columns' order."""
        rotation, factor, order = linalg.qr(self.factor / self.sizes, mode="economic", pivoting=True)
        rank = np.count_nonzero(np.abs(factor.diagonal()) > ROUNDING)
        return factor[:rank], rotation[:, :rank].T @ self.targets, order


class Triangle(Factor):
    """The factor of a problem in memory."""

    def __init__(self, problem: Problem) -> None:
        centres = problem.moments(problem.sample)[0], problem.target_means
        super().__init__(triangle_about(problem, *centres), *centres, problem.total)


def by_qr(problem: Problem, alphas: Floats, *, positive: bool = False) -> Answer:
    return from_triangle(Triangle(problem), alphas, positive=positive)


def from_triangle(triangle: Factor, alphas: Floats, *, positive: bool) -> Answer:
    slopes = np.empty((len(triangle.means), len(alphas)))
    for alpha, targets in by_alpha(alphas):
        slopes[:, targets] = (triangle.positive_slopes if positive else triangle.slopes)(alpha, targets)
    solutions = exact(through(triangle.means, triangle.target_means, slopes))
    if positive or alphas.any():
        return Answer(solutions, "nnls" if positive else "qr")
    return Answer(solutions, "qr", len(triangle.aliasing.kept), lambda: linalg.svdvals(triangle.factor))


def triangle_about(problem: Problem, centre: Floats, target_centre: Floats) -> Floats:
    """Return R of the weighted [ones, X − centre, targets − theirs]; with no bias, of the last two."""
    (rows, weights), matrix = problem.sample, problem.matrix
    roots, units = np.sqrt(weights), Units(centre, np.ones(len(centre) + 1))

    def piece(block: slice) -> Floats:
        progress.report(f"factoring row {block.start + 1:,} of {len(rows):,}")
        dense = matrix.standardised(Sample(rows[block], roots[block]), units, np.float64)
        targets = (problem.targets[rows[block]] - target_centre) * roots[block, None]
        return np.hstack([dense[:, -1:]] * problem.has_bias + [dense[:, :-1], targets])

    def part_triangle(part: slice) -> Floats:
        empty = np.empty((0, problem.has_bias + len(centre) + problem.targets.shape[1]))
        return reduce(stacked_triangle, map(piece, blocks(part, max(_BLOCK_ROWS, len(centre)))), empty)

    # A second thread repays the merging of its triangle only where rows far outnumber columns.
    work = (len(rows) > 4 * len(centre)) * len(rows) * len(centre)
    return reduce(stacked_triangle, run_parts(part_triangle, split(len(rows), work)))
