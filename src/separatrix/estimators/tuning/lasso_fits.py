"""The folds of the lasso and the elastic net. Each alpha starts from the last one's answer."""

from functools import cached_property
from typing import Any

import numpy as np

from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel
from separatrix.core.threads import serial_blas
from separatrix.core.types import Data, Floats
from separatrix.estimators.inputs import checked_choice, checked_number
from separatrix.estimators.iterative import SMOOTH_TOL, checked_l1_ratio
from separatrix.estimators.tuning.matrix_fits import MatrixFits
from separatrix.objectives.l1 import L1
from separatrix.objectives.objective import Objective
from separatrix.objectives.penalty import NO_BIAS, Penalty
from separatrix.objectives.residual_losses import Squared
from separatrix.solvers.l1.gram_path import descend
from separatrix.solvers.l1.proximal_newton import proximal_newton
from separatrix.solvers.least_squares.fold_grams import are_sound, fold_grams, has_room, shown_to
from separatrix.solvers.least_squares.problem import Problem
from separatrix.solvers.least_squares.small import ROUNDING
from separatrix.solvers.least_squares.sums import Sums
from separatrix.solvers.solution import Status

# Gram matrices pay up to this many columns, or further where the rows outnumber them.
_FEW_COLUMNS, _MOST_COLUMNS = 500, 2000


class LassoFits(MatrixFits):
    def __init__(self, estimator: Any, X: Data, y: Any, sample_weight: Any, folds: Folds) -> None:
        super().__init__(estimator, X, y, sample_weight, folds)
        self._check_folds()
        self._positive = checked_choice("positive", estimator.positive, (True, False))
        self._stopping, self._bias_share = estimator._stopping(SMOOTH_TOL), estimator._bias_share()
        targets, weights = self.truth.reshape(len(self.truth), -1), self.weights / self.weights.max()
        self._problem = Problem(self.matrix, targets, weights, self._bias_share != NO_BIAS)
        self._planes = np.zeros((len(folds), targets.shape[1], self.matrix.n_columns + 1))

    def strongest(self) -> float:
        """Return the least alpha at which a fit to all rows has no weights."""
        problem = self._problem
        sums = self.matrix.transposed_times(problem.targets - problem.target_means, problem.weights)
        forces = sums[:-1] - np.outer(problem.moments(problem.sample)[0], sums[-1])
        force = float((forces if self._positive else np.abs(forces)).max(initial=0))
        return force / problem.total / (checked_l1_ratio(self.estimator.l1_ratio) or 1e-3)

    def reach(self) -> float:
        """Return how far below `strongest` alpha must go, as a share, for the smallest column to count."""
        means, variances = self._problem.moments(self._problem.sample)
        spreads = np.sqrt(variances[variances > (ROUNDING * means) ** 2])
        is_tall = 0 < len(spreads) < self._n_rows
        # Where columns outnumber rows, a weak penalty only learns the rows by heart.
        least = spreads.min() if is_tall else np.median(spreads) if len(spreads) else 1
        return float(min(1e-3, (1e-2 if is_tall else 1e-1) * least / (spreads.max(initial=0) or 1)))

    def _span(self) -> tuple[float, float]:
        top = self.strongest() or 1.0
        return top, top * self.reach()

    def _fit(self) -> None:
        alpha = checked_number("alpha", self.estimator.alpha, zero=True)
        ratio = checked_l1_ratio(self.estimator.l1_ratio)
        self._planes = self._planes.copy()  # The last models keep theirs.
        with serial_blas(), np.errstate(all="ignore"):
            for k, planes in enumerate(self._planes):
                for target, plane in enumerate(planes):
                    if not self._by_gram(self._sums[k], target, alpha * ratio, alpha * (1 - ratio), plane):
                        self._by_rows(k, target, alpha * ratio, alpha * (1 - ratio), plane)
        self._models = [LinearModel(planes[:, :-1], planes[:, -1]) for planes in self._planes]

    @cached_property
    def _sums(self) -> list[Sums | None]:
        problem, width = self._problem, self.matrix.n_columns
        pays = width <= max(_FEW_COLUMNS, min(_MOST_COLUMNS, self.matrix.n_rows))
        if not (pays and has_room(problem, width, len(self.folds))):
            return [None] * len(self.folds)
        return [sums if are_sound(sums) else None for sums in fold_grams(problem, self.folds)]

    def _by_gram(self, sums: Sums | None, target: int, l1: float, l2: float, plane: Floats) -> bool:
        if sums is None or not l1:
            return False
        slopes, cross = plane[:-1].copy(), np.ascontiguousarray(sums.cross[:, target])
        squares, penalty = float(sums.target_squares[target]), L1(sums.total * l1, self._positive)
        is_done = descend(sums.gram, cross, squares, penalty, sums.total * l2, self._stopping.tol, slopes)
        if np.isfinite(slopes).all():
            plane[:-1], plane[-1] = slopes, sums.target_means[target] - sums.means @ slopes
        return is_done

    def _by_rows(self, k: int, target: int, l1: float, l2: float, plane: Floats) -> None:
        problem = shown_to(self._problem, self.folds, k)
        mean, penalty = problem.target_means[target], Penalty(problem.total * l2, self._bias_share)
        objective = Objective(
            self.matrix, Squared(problem.targets[:, target] - mean), problem.weights, penalty
        )
        plane[-1] -= mean
        solution = proximal_newton(objective, L1(problem.total * l1, self._positive), plane, self._stopping)
        self.converged &= solution.status is Status.CONVERGED
        plane[:] = solution.plane
        plane[-1] += mean
