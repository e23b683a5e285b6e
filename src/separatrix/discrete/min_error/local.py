"""Better planes near a good one, with no proof: descent on a smoothed count of errors, and annealing."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from separatrix.core import progress
from separatrix.core.types import Data, Floats
from separatrix.discrete.min_error import kernels
from separatrix.discrete.min_error.problem import Best, Problem

# Up to this many columns are decorrelated, and a random direction has a fair chance to help.
_NARROW = 300
# Only rows near the plane can change sides in a short walk.
_NEAR_ROWS = 4000
_ROWS_PER_WALK = 1_500_000
_STAGES = 12
_POINTS_ON_A_LINE = 33


class LocalSearch:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.is_narrow = problem.X.shape[1] <= _NARROW
        self.basis = _decorrelated(problem) if self.is_narrow else _rescaled(problem)

    def first_guess(self) -> Floats:
        """Return the least-squares plane, or the step towards it that X's width allows."""
        problem = self.problem
        amounts = problem.weights * (problem.signs - np.average(problem.signs, weights=problem.weights))
        pull = np.append(amounts.astype(np.result_type(problem.X.dtype, np.float32)) @ problem.X, 0)
        return np.asarray(self.basis @ (self.basis.T @ pull))

    def attempt(self, number: int, start: Floats, best: Best, rng: np.random.Generator) -> None:
        """Offer `best` the planes of one try."""
        plane = start if start[:-1].any() else self.first_guess()
        if number % 4 == 0 or not self.is_narrow:
            plane = self._descend(plane, best, rng, shaken=number > 0)
        if self.is_narrow:
            self._anneal(plane, best, rng)

    def _descend(self, plane: Floats, best: Best, rng: np.random.Generator, *, shaken: bool) -> Floats:
        """Minimise a sigmoid of the margins, made steeper in stages."""
        problem, matrix = self.problem, self.problem.matrix
        shares = problem.weights / problem.weights.sum()

        def loss(step: Floats, origin: Floats, weights: Floats) -> tuple[float, Floats]:
            progress.report("smoothing the count of errors")
            wrongness = expit(-problem.signs * matrix.times(origin + self.basis @ step))
            slopes = -problem.signs * weights * wrongness * (1 - wrongness)
            return float(weights @ wrongness), self.basis.T @ matrix.transposed_times(slopes)

        for stage, steepness in enumerate(rng.uniform(0.5, 2) * 2.0 ** np.arange(7)):
            plane = plane * (steepness / _typical(problem.scores(plane)))
            weights = shares * rng.exponential(size=len(shares)) if shaken and stage < 2 else shares
            options = {"maxiter": 20, "maxcor": 5, "gtol": 1e-12}
            step = np.zeros(self.basis.shape[1])
            step = minimize(loss, step, (plane, weights), "L-BFGS-B", jac=True, options=options).x
            plane = plane + self.basis @ step
            best.offer_direction(plane)
        return plane

    def _anneal(self, plane: Floats, best: Best, rng: np.random.Generator) -> None:
        problem, width = self.problem, self.basis.shape[1]
        hottest = rng.uniform(0.4, 2) * problem.weights.mean()
        for heat in np.geomspace(hottest, 0.2 * problem.weights.mean(), _STAGES):
            progress.report("annealing")
            scores = problem.scores(plane)
            plane, scores = plane / _typical(scores), scores / _typical(scores)
            near = np.argpartition(np.abs(scores), min(_NEAR_ROWS, len(scores)) - 1)[:_NEAR_ROWS]
            rows = np.column_stack([problem.dense(near), np.ones(len(near))]) * problem.signs[near, None]
            margins = rows @ plane
            directions = rng.standard_normal((min(4 * width, 128), width)) @ self.basis.T
            # Moving along the plane itself would only rescale it.
            directions -= np.outer(directions @ (margins @ rows) / (margins @ margins), plane)
            slopes = directions @ rows.T
            slopes[slopes == 0] = 1e-100
            reach = _typical(margins) / _typical(slopes[0]) * (0.5 if len(near) == len(scores) else 0.1)
            luck = rng.random((_ROWS_PER_WALK // (len(near) + 200), 3))
            moves, best_moves = np.zeros((2, len(slopes)))
            odds = np.empty(_POINTS_ON_A_LINE + 1)
            kernels.walk(slopes, margins, problem.weights[near], luck, reach, heat, odds, moves, best_moves)
            best.offer(plane + best_moves @ directions)
            plane = plane + moves @ directions


def _typical(scores: Floats) -> float:
    return float(np.median(np.abs(scores)) or np.abs(scores).max() or 1)


def _decorrelated(problem: Problem) -> Floats:
    """Return planes, as columns, whose scores are uncorrelated and of size 1."""
    sample = problem.dense(np.arange(0, len(problem.signs), 1 + len(problem.signs) // 5000))
    centre = sample.mean(axis=0)
    sample -= centre
    sizes = np.abs(sample).max(axis=0)
    sizes[sizes <= 1e-14 * problem.column_sizes] = np.inf
    sample /= sizes
    variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
    kept = variances > 1e-11
    weights = axes[:, kept] / np.sqrt(variances[kept]) / sizes[:, None]
    return np.block([[weights, np.zeros((len(sizes), 1))], [-centre @ weights, np.ones(1)]])


def _rescaled(problem: Problem) -> Data:
    """Return planes, as columns, that each use one centred column of X, scaled to size 1."""
    scales = 1 / problem.column_sizes
    biases = -np.ravel(problem.X.mean(axis=0)) * scales
    blocks: Data = [[sparse.diags_array(scales), None], [biases[None], np.ones((1, 1))]]
    return sparse.block_array(blocks, format="csr")
