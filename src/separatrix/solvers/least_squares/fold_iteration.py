"""Ridge on every fold of an X too large for any factor. Each alpha starts from the last one's answer."""

import numpy as np

from separatrix.core import progress
from separatrix.core.threads import blocks
from separatrix.core.types import Floats
from separatrix.solvers.least_squares.fold_ridge import ProblemOf
from separatrix.solvers.least_squares.iterative import newton_ridge
from separatrix.solvers.least_squares.problem import Problem
from separatrix.solvers.least_squares.small import ROUNDING
from separatrix.solvers.solution import Status, Stopping

_DUAL_PRODUCTS = 200
# So many folds' and targets' products share one read of X.
_SIDE_BY_SIDE = 16


class ByIteration:
    """Conjugate gradients on the duals of wide rows; Newton's method where those need a preconditioner."""

    def __init__(self, problem_of: ProblemOf, n_folds: int, stopping: Stopping) -> None:
        self._problems, self._stopping = [problem_of(k) for k in range(n_folds)], stopping
        self._matrix, self._n_targets = self._problems[0].matrix, self._problems[0].targets.shape[1]
        self._planes = np.zeros((n_folds * self._n_targets, self._matrix.n_columns + 1))
        self._duals = np.zeros((len(self._planes), self._matrix.n_rows))
        self._tries_duals = self._matrix.n_rows < self._matrix.n_columns

    def planes(self, alpha: float) -> list[Floats | None]:
        if not alpha:
            return [None] * len(self._problems)
        self._planes, is_done = self._planes.copy(), np.ones(len(self._planes), np.bool_)
        for block in blocks(slice(0, len(self._planes)), _SIDE_BY_SIDE):
            self._tries_duals = self._tries_duals and self._by_duals(block, alpha)
            if not self._tries_duals:
                is_done[block] = [self._by_newton(place, alpha) for place in range(block.start, block.stop)]
        by_fold = np.split(np.arange(len(is_done)), len(self._problems))
        return [self._planes[own[0] : own[-1] + 1].T if is_done[own].all() else None for own in by_fold]

    def _own(self, place: int) -> tuple[Problem, Floats, float]:
        problem, target = self._problems[place // self._n_targets], place % self._n_targets
        return (
            problem,
            problem.targets[:, target] - problem.target_means[target],
            problem.target_means[target],
        )

    def _by_newton(self, place: int, alpha: float) -> bool:
        problem, target, mean = self._own(place)
        start = self._planes[place].copy()
        start[-1] -= mean * start.any()
        solution = newton_ridge(problem, target, alpha, self._stopping, start)
        self._planes[place] = solution.plane
        self._planes[place, -1] += mean
        return solution.status is Status.CONVERGED

    def _by_duals(self, block: slice, alpha: float) -> bool:
        """Solve (X Xᵀ + alpha) duals = target, a row of each array for each fold and target."""
        problems, targets, means = zip(*map(self._own, range(block.start, block.stop)), strict=True)
        roots, has_bias = np.sqrt([problem.weights for problem in problems]), problems[0].has_bias
        wanted, totals, duals = roots * targets, np.vecdot(roots, roots), self._duals[block]
        wanted[np.abs(wanted).max(axis=1) <= ROUNDING * np.abs(means) * roots.max()] = 0  # A constant target.

        def times(vectors: Floats) -> tuple[Floats, Floats]:
            """Return the product, and the planes that those duals stand for."""
            progress.report("multiplying by X")
            amounts = (roots * vectors).T
            planes = self._matrix.transposed_times(amounts[:, 0] if len(vectors) == 1 else amounts)
            planes[-1] = 0
            scores = np.atleast_2d(self._matrix.times(planes).T) * roots
            # Duals that sum to zero need no centred X; only the scores must be centred.
            planes[-1] = np.reshape(-1.0 * has_bias * np.vecdot(scores, roots) / totals, planes[-1].shape)
            return scores + roots * np.reshape(planes[-1], (-1, 1)) + alpha * vectors, planes.T

        def is_within(residuals: Floats, share: float) -> bool:
            """The squared residual is the duality gap."""
            bound = alpha * np.vecdot(duals, wanted + residuals)
            return bool((np.vecdot(residuals, residuals) <= share * self._stopping.tol * bound).all())

        residuals = wanted - times(duals)[0] if duals.any() else wanted.copy()
        direction, sizes = residuals.copy(), np.vecdot(residuals, residuals)
        for _ in range(min(_DUAL_PRODUCTS, self._stopping.max_iter)):
            if is_within(residuals, 0.5):
                image, planes = times(duals)
                self._planes[block] = planes
                self._planes[block, -1] += means
                return is_within(wanted - image, 1)
            image = times(direction)[0]
            lengths = (sizes / np.maximum(np.vecdot(direction, image), 1e-300))[:, None]
            duals += lengths * direction
            residuals -= lengths * image
            sizes, last_sizes = np.vecdot(residuals, residuals), sizes
            direction = residuals + (sizes / np.maximum(last_sizes, 1e-300))[:, None] * direction
        return False
