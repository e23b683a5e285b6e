"""Each row's score under the ridge fit that leaves it out, from the one fit that leaves none out.

A row's residual grows by 1 / (1 − its leverage) when it is left out. NaN marks a row whose leverage is too
near 1 for that, and which must be refitted.
"""

from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np
from scipy import linalg

from separatrix.core import progress
from separatrix.core.threads import blocks, run_parts, split
from separatrix.core.types import Floats
from separatrix.matrix.base import Sample, Units
from separatrix.solvers.least_squares.choose import solve
from separatrix.solvers.least_squares.fold_ridge import Overlaps, RowSystem, column_solver
from separatrix.solvers.least_squares.problem import Problem, through
from separatrix.solvers.least_squares.qr import Triangle
from separatrix.solvers.least_squares.shifted import ROUGHEST
from separatrix.solvers.least_squares.small import stacked_triangle, substitute
from separatrix.solvers.least_squares.sums import gather
from separatrix.solvers.solution import Stopping

_LEAST_SLACK = 1e-7
_BLOCK_NUMBERS = 4_000_000


class TallLeaveOneOut:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._sums = problem, gather(problem)
        self._solver = column_solver(self._sums)
        self._planned: list[float] = []
        self._slacks: dict[float, Floats] = {}

    def plan(self, alphas: Iterable[float]) -> None:
        """Name the alphas to come, whose leverages can then share a read of X."""
        self._planned = list(alphas)

    def scores(self, alpha: float) -> Floats:
        problem, sums = self._problem, self._sums
        if self._solver and (spectrum := self._solver.spectrum(alpha)):
            planes = through(sums.means, sums.target_means, spectrum.solve(alpha, sums.cross))
            if alpha not in self._slacks:
                room = max(1, int(problem.matrix.spare_bytes / 8 / problem.matrix.n_rows))
                later = [each for each in self._planned if each < alpha and spectrum.error(each) <= ROUGHEST]
                batch = [alpha, *sorted(later, reverse=True)][:room]
                gains = np.array([spectrum.gains(each) for each in batch])
                self._slacks = dict(zip(batch, self._slack(sums.means, spectrum.basis, gains), strict=True))
            slack = self._slacks[alpha]
        else:
            triangle, root = self._triangle, self._root(alpha)
            slopes = triangle.slopes(alpha, np.arange(problem.targets.shape[1]))
            planes = through(triangle.means, triangle.target_means, slopes)
            slack = self._slack(triangle.means, root, np.ones((1, root.shape[1])))[0]
        fitted = problem.matrix.times(planes[:, 0] if planes.shape[1] == 1 else planes)
        residuals = problem.targets - fitted.reshape(problem.targets.shape)
        return problem.targets - residuals / np.where(slack > _LEAST_SLACK, slack, np.nan)[:, None]

    @cached_property
    def _triangle(self) -> Triangle:
        return Triangle(self._problem)

    def _root(self, alpha: float) -> Floats:
        """Return a matrix whose square is the inverse, by QR, as the Gram matrix holds too few digits."""
        factor = self._triangle.factor
        kept = np.arange(factor.shape[1]) if alpha else self._triangle.aliasing.kept
        root, identity = np.zeros((factor.shape[1], len(kept))), np.eye(len(kept))
        root[kept] = substitute(stacked_triangle(factor[:, kept], np.sqrt(alpha) * identity), identity)
        return root

    def _slack(self, means: Floats, basis: Floats, gains: Floats) -> Floats:
        """Return 1 − each row's leverage, for each row of `gains`."""
        problem, matrix = self._problem, self._problem.matrix
        roots, units = np.sqrt(problem.weights), Units(means, np.ones(len(means) + 1))
        out = np.tile(1 - problem.has_bias * problem.weights / problem.total, (len(gains), 1))

        def fill(part: slice) -> None:
            for block in blocks(part, matrix.block_rows):
                progress.report("finding each row's leverage")
                sample = Sample(np.arange(block.start, block.stop), roots[block])
                turned = matrix.standardised(sample, units, np.float64)[:, :-1] @ basis
                out[:, block] -= gains @ np.square(turned, out=turned).T

        run_parts(fill, split(matrix.n_rows, matrix.n_rows * basis.size / 10))
        return out


class WideLeaveOneOut:
    """Here a left-out row's residual is its dual over its entry on the inverse's diagonal."""

    def __init__(self, problem: Problem, stopping: Stopping) -> None:
        self._problem, self._stopping = problem, stopping
        self._system = RowSystem(problem, Overlaps.of(problem))

    def scores(self, alpha: float) -> Floats:
        problem, system = self._problem, self._system
        if spectrum := system.solver.spectrum(alpha):
            root = spectrum.basis * np.sqrt(spectrum.gains(alpha))
        else:
            root = self._root(alpha)
        if problem.has_bias:  # Take out the direction that was stiffened.
            root -= np.outer(system.roots / problem.total, system.roots @ root)
        residuals = root @ (root.T @ system.targets) / (np.vecdot(root, root) * system.roots)[:, None]
        scores = np.empty(problem.targets.shape)
        if len(system.rows) < len(scores):  # Leaving out a row that has no weight changes nothing.
            solutions = solve(problem, np.full(problem.targets.shape[1], alpha), self._stopping).solutions
            scores[:] = problem.matrix.times(np.column_stack([solution.plane for solution in solutions]))
        scores[system.rows] = problem.targets[system.rows] - residuals
        return scores

    def _root(self, alpha: float) -> Floats:
        """Return a matrix whose square is the inverse, by QR, as the rows' products hold too few digits."""
        identity = np.eye(len(self._system.rows))
        stacked = np.vstack([self._triangle, np.sqrt(alpha) * identity])
        factor, order = linalg.qr(stacked, mode="r", pivoting=True, check_finite=False)
        pivots = np.abs(factor.diagonal())
        if not pivots.min() > (1e-13 if alpha else 1e-7) * pivots.max():
            return np.full(identity.shape, np.nan)
        return substitute(factor[: len(identity)], identity)[np.argsort(order)]

    @cached_property
    def _triangle(self) -> Floats:
        """A factor of the rows' products. Taking the largest columns first keeps the small ones accurate."""
        problem, system = self._problem, self._system
        means, variances = problem.moments(problem.sample)
        order = np.argsort(-variances)[: np.count_nonzero(variances)]

        def piece(block: slice) -> Floats:
            progress.report(f"factoring column {block.start + 1:,} of {len(order):,}")
            cells = problem.matrix.submatrix(system.rows, order[block])
            dense = cells.toarray() if problem.matrix.is_sparse else cells
            return np.asarray((dense - means[order[block]]).T * system.roots)

        stiffening = problem.has_bias * np.sqrt(variances.sum() / len(system.rows)) * system.roots[None]
        pieces = map(piece, blocks(slice(0, len(order)), max(1, _BLOCK_NUMBERS // len(system.rows))))
        return reduce(stacked_triangle, pieces, stiffening)
