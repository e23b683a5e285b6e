"""For an X with too many rows and columns for any factor: methods that only multiply by it."""

from typing import Any

import numpy as np

from separatrix.core import progress
from separatrix.core.types import Floats
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.objective import Objective
from separatrix.objectives.penalty import FREE_BIAS, NO_BIAS, Penalty
from separatrix.objectives.residual_losses import Squared
from separatrix.solvers.conjugate_gradient import conjugate_gradient
from separatrix.solvers.least_squares.problem import Answer, Problem
from separatrix.solvers.least_squares.small import ROUNDING
from separatrix.solvers.newton import Newton
from separatrix.solvers.solution import Solution, Status, Stopping, relative

# LSQR stops on a backward error. This share of `tol` allows for a condition number of about 1e7.
_BACKWARD_SHARE = 1e-4
_DUAL_PRODUCTS = 200


def by_iteration(problem: Problem, alphas: Floats, stopping: Stopping, *, positive: bool) -> Answer:
    rows, is_wide = _CentredRows(problem), len(problem.sample.rows) < problem.matrix.n_columns
    solutions = []
    for target, mean, alpha in zip(problem.targets.T, problem.target_means, alphas.tolist(), strict=True):
        if positive:
            solution = _bounded(rows, (target - mean) * rows.roots, alpha, stopping)
        elif alpha:
            attempt = _dual_ridge(rows, (target - mean) * rows.roots, alpha, stopping) if is_wide else None
            solution = attempt or newton_ridge(problem, target - mean, alpha, stopping)
        else:
            solution = _least_norm(rows, (target - mean) * rows.roots, stopping)
        solution.plane[-1] += mean
        solutions.append(solution)
    return Answer(solutions, "lbfgs" if positive else "cg" if alphas.any() else "lsqr")


class _CentredRows:
    """X less its means, with each row times the root of its weight."""

    def __init__(self, problem: Problem) -> None:
        self._matrix, self.roots = problem.matrix, np.sqrt(problem.weights)
        self._means, variance = problem.moments(problem.sample)
        self.squares = variance * problem.total
        self.varies = variance > (ROUNDING * self._means) ** 2

    def scales(self, alpha: float) -> Floats:
        """Return the factors that give each column a curvature of one, or of zero if it is constant."""
        return np.where(self.varies, (self.squares + alpha) ** -0.5, 0)

    def plane(self, slopes: Floats) -> Floats:
        return np.append(slopes, -self._means @ slopes)

    def times(self, slopes: Floats) -> Floats:
        return np.asarray(self._matrix.times(self.plane(slopes)) * self.roots)

    def transposed_times(self, amounts: Floats) -> Floats:
        progress.report("multiplying by X")
        sums = self._matrix.transposed_times(amounts, self.roots)
        return np.asarray(sums[:-1] - self._means * sums[-1])


def _dual_ridge(rows: _CentredRows, target: Floats, alpha: float, stopping: Stopping) -> Solution | None:
    """Solve (X Xᵀ + alpha) duals = target. Return None if that needs a preconditioner, as raw columns do."""

    def times(duals: Floats) -> Floats:
        return rows.times(rows.transposed_times(duals)) + alpha * duals

    duals, residuals, accuracy, count = np.zeros(len(target)), target, 1e-2, 0
    # A rough round sizes the optimum, which says how far the second must go.
    for _ in range(2):
        limit = min(stopping.max_iter, _DUAL_PRODUCTS) - count
        step, products, _ = conjugate_gradient(times, np.copy, residuals, accuracy, limit)
        duals, count = duals + step, count + products
        plane = rows.plane(slopes := rows.transposed_times(duals))
        misfit = target - rows.times(slopes)
        residuals = misfit - alpha * duals
        gap, value = float(residuals @ residuals), float(misfit @ misfit + alpha * slopes @ slopes)
        if relative(gap, value) <= stopping.tol:
            return Solution(plane, None, relative(gap, value), count, Status.CONVERGED)
        accuracy = stopping.tol * alpha * float(duals @ target) / (2 * gap)
    return None


def newton_ridge(
    problem: Problem, target: Floats, alpha: float, stopping: Stopping, start: Floats | None = None
) -> Solution:
    penalty = Penalty(alpha, FREE_BIAS if problem.has_bias else NO_BIAS)
    objective = Objective(problem.matrix, Squared(target), problem.weights, penalty)
    plane = objective.origin() if start is None else start
    return Newton(Iterate(objective, plane), stopping.max_iter).solution(stopping.tol)


def _least_norm(rows: _CentredRows, target: Floats, stopping: Stopping) -> Solution:
    """On raw columns LSQR heads for the least norm. On scaled ones it then gains what their units hid."""
    from scipy.sparse.linalg import LinearOperator, lsqr

    def run(scales: Floats, residuals: Floats, limit: int) -> Any:
        operator = LinearOperator(
            (len(target), len(scales)),
            matvec=lambda inner: rows.times(scales * inner),
            rmatvec=lambda amounts: scales * rows.transposed_times(amounts),
            dtype=np.float64,
        )
        # However little is left to fit, a residual is small enough once it is so beside the target.
        share = backward * np.linalg.norm(target) / (np.linalg.norm(residuals) or 1)
        return lsqr(operator, residuals, atol=backward, btol=share, conlim=0, iter_lim=limit)

    backward, scales = _BACKWARD_SHARE * stopping.tol, rows.scales(0)
    slopes, _, first_count, *_ = run(rows.varies * 1.0, target, stopping.max_iter // 2)
    inner, _, count, residual, _, norm, condition, slope, *_ = run(
        scales, target - rows.times(slopes), stopping.max_iter - first_count
    )
    # LSQR's estimate of the least singular value stands in for a penalty's strong convexity.
    excess = min(residual, slope * condition / norm if norm else slope) ** 2
    plane = rows.plane(slopes + scales * inner)
    return _judged(plane, excess, residual**2, target, first_count + count, stopping)


def _bounded(rows: _CentredRows, target: Floats, alpha: float, stopping: Stopping) -> Solution:
    """Weights that may not be negative, by L-BFGS-B on scaled columns until rounding stops it."""
    from scipy.optimize import Bounds, minimize

    size = np.linalg.norm(target) or 1.0
    scales = size * rows.scales(alpha)

    def value_and_gradient(inner: Floats) -> tuple[float, Floats]:
        slopes = scales * inner
        residuals = rows.times(slopes) - target
        gradient = 2 * (rows.transposed_times(residuals) + alpha * slopes)
        return float(residuals @ residuals + alpha * slopes @ slopes) / size**2, scales * gradient / size**2

    options = {"maxiter": stopping.max_iter, "maxfun": 20 * stopping.max_iter, "ftol": 0, "gtol": 0}
    found = minimize(
        value_and_gradient,
        np.zeros(len(scales)),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(0),
        options=options,
    )
    # An estimate: the sum of what each weight could still gain alone, at its curvature of two.
    moves = np.maximum(-found.jac / 2, -found.x)
    excess = -float(moves @ (found.jac + moves)) * size**2
    return _judged(rows.plane(scales * found.x), excess, found.fun * size**2, target, found.nit, stopping)


def _judged(
    plane: Floats, excess: float, value: float, target: Floats, n_iter: int, stopping: Stopping
) -> Solution:
    """An optimum of zero has no relative distance, so a perfect fit is measured against the target."""
    gap = float(excess / max(value - excess, stopping.tol * float(target @ target), 1e-300))
    short = Status.OUT_OF_ITERATIONS if n_iter >= stopping.max_iter else Status.STALLED
    return Solution(plane, None, gap, n_iter, Status.CONVERGED if gap <= stopping.tol else short)
