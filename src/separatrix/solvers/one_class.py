"""The one-class SVM: minimise ‖w‖² / 2 + nu × n × b + Σ max(0, −w·x − b), over n rows.

Its dual is the shortest w = Σ dual × row, where duals lie between 0 and 1 and add up to nu × n.
"""

import math

import numpy as np

from separatrix.core import progress
from separatrix.core.threads import serial_blas
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix
from separatrix.solvers.one_class_pairs import score, trade
from separatrix.solvers.solution import Solution, Status, Stopping

# A plane whose squared length is this share of the longest possible one's is zero, but for rounding.
_VANISHING = 1e-18
_MOST_ROUNDS = 20
_IDLE_PASSES = 5


def solve_one_class(matrix: Matrix, shown: Ints, nu: float, stopping: Stopping, seed: int) -> Solution:
    """Learn from the rows in `shown`. The plane is zero if they surround the origin."""
    total, norms, random = nu * len(shown), matrix.squared_norms(), np.random.default_rng(seed)
    duals = np.zeros(matrix.n_rows)
    duals[random.permutation(shown)] = _fill(total, len(shown))
    vanishing = _VANISHING * total**2 * float(norms[shown].mean())
    zeros, shortest, idle = np.zeros(matrix.n_columns + 1), math.inf, 0
    with serial_blas():
        for n_iter in range(stopping.max_iter + 1):
            plane = matrix.transposed_times(duals)  # Built anew, so that the gap is of these very duals.
            plane[-1] = 0
            if (square := float(plane @ plane)) <= vanishing:
                return Solution(zeros, duals, 0.0, n_iter, Status.CONVERGED)
            scores = matrix.times(plane)[shown]
            ranked = np.sort(scores)
            # With its best bias, the plane's objective is square / 2 less the least that duals could score.
            excess = max(square - float(_fill(total, len(shown)) @ ranked), 0)
            gap = excess / (square / 2 - excess) if excess < square / 2 else math.inf
            shortest, idle = min(shortest, square), 0 if square < shortest else idle + 1
            if gap <= stopping.tol or idle >= _IDLE_PASSES or n_iter == stopping.max_iter:
                break
            progress.report(f"one-class pass {n_iter + 1}, gap {gap:.0e}")
            unsettled = _unsettled(shown, scores, duals[shown])
            for _ in range(min(_MOST_ROUNDS, 2 * len(shown) // max(len(unsettled), 1))):
                trade(matrix.rows, *_pairs(matrix, unsettled, duals, plane), norms, duals, plane, zeros)
    plane[-1] = -_best_level(ranked, total)
    shortfall = Status.STALLED if n_iter < stopping.max_iter else Status.OUT_OF_ITERATIONS
    return Solution(plane, duals, gap, n_iter, Status.CONVERGED if gap <= stopping.tol else shortfall)


def _fill(total: float, length: int) -> Floats:
    """Return ones, then a fraction, then zeros, that add up to the total."""
    return np.asarray(np.clip(total - np.arange(length), 0, 1))


def _unsettled(rows: Ints, scores: Floats, duals: Floats) -> Ints:
    """Return the rows that could give to one of lower score, or take from one of higher score."""
    gives, takes = duals > 0, duals < 1
    highest, lowest = scores[gives].max(initial=-math.inf), scores[takes].min(initial=math.inf)
    return np.asarray(rows[(gives & (scores >= lowest)) | (takes & (scores <= highest))])


def _pairs(matrix: Matrix, rows: Ints, duals: Floats, plane: Floats) -> tuple[Ints, Ints]:
    """Match the highest scores that can give with the lowest that can take, while they are higher."""
    score(matrix.rows, rows, plane, scores := np.empty(len(rows)))
    order = np.argsort(scores)
    ranked_duals = duals[rows[order]]
    givers, takers = order[ranked_duals > 0][::-1], order[ranked_duals < 1]
    count = min(len(givers), len(takers))
    count = int(np.count_nonzero(scores[givers[:count]] > scores[takers[:count]]))
    return rows[givers[:count]], rows[takers[:count]]


def _best_level(ranked: Floats, total: float) -> float:
    """Return the score that `total` rows lie below. A row at that level is put just inside."""
    below, above = ranked[math.ceil(total) - 1], ranked[min(math.floor(total), len(ranked) - 1)]
    return float((below + above) / 2 - 1e-13 * abs(below))
