"""Dual coordinate descent: the fastest method on wide rows that barely overlap, such as text.

It gives up early on data where it would crawl, and leaves a start for Newton's method.
"""

import math
from functools import partial

import numpy as np

from separatrix.core import progress
from separatrix.core.types import Floats, Ints
from separatrix.objectives.duality import gaps_of_dual_plane
from separatrix.objectives.losses import Logistic, Softmax
from separatrix.solvers.dual_plane import DualPlane
from separatrix.solvers.solution import Solution, Start, Status, Stopping, relative

_PASSES_BETWEEN_CHECKS = 30
# The rest of `max_iter` is left for Newton's method.
_SHARE_OF_ITERATIONS = 0.7
# Once a sweep leaves this share of the gap, rows that move this many times the mean are visited again.
_SLOW_RATE = 0.6
_RESTLESS = 12
_MOST_REVISITS = 100
_SHARES = 0.7 ** np.arange(14)


class DualDescent:
    """A run for one plane, for softmax, or for several one-vs-rest planes at once."""

    def __init__(self, dual: DualPlane, stopping: Stopping, patience: float, seed: int) -> None:
        """It gives up when it expects to need more than `patience` further passes over the rows."""
        self._dual, self._objective, self._stopping = dual, dual.objective, stopping
        self._patience, self._random = patience, np.random.default_rng(seed)
        self._weighted_rows = np.flatnonzero(dual.objective.weights > 0)
        self._order: Ints = self._weighted_rows.copy()
        self._gaps_met: list[float] = []
        self._gaps: list[float] = []
        self._passes, self._last_check, self._caution = 0.0, 0.0, 1.0
        self._is_revisiting = False

    def begin_at(self, start: Start) -> None:
        """Take the start's duals, or else its slopes, shrunk as suits them best: perhaps to zero.

        Under a weaker penalty the same duals build a longer plane, which fits so well that they fall.
        """
        objective, penalty, duals = self._objective, self._objective.penalty, start.duals
        if duals is None:
            duals = objective.slopes(objective.matrix.times(start.plane).__getitem__)
        if start.strength and start.duals is not None:
            plane = np.multiply(start.plane, start.strength / penalty.strength, dtype=np.float64)
        else:
            plane = objective.row_sum(duals) / -penalty.strength
            plane[-1] *= self._dual.bias_gain
        if penalty.has_free_bias:
            plane[-1] = start.plane[-1]
        half_square, best, least = penalty.inner(plane, plane) / 2, 0.0, 0.0

        def conjugates(share: float, rows: slice) -> float:
            return float(
                np.sum(objective.weights[rows] @ objective.loss.conjugate(share * duals[rows], rows))
            )

        for share in _SHARES:
            if (value := objective.sum_blocks(partial(conjugates, share)) + share**2 * half_square) < least:
                best, least = share, value
            elif best:
                break
        if best:
            plane[: -1 if penalty.has_free_bias else None] *= best
            self._dual.move_to(plane, best * duals)

    def advance(self) -> bool:
        """Sweep once, and say whether there is more to do."""
        met, (tol, max_iter) = self._sweep() + 1e-300, self._stopping
        rate = min(1, met / self._gaps_met[-1]) if self._gaps_met else 1
        if self._gaps_met and not rate < 0.95:
            self._dual.use_one_thread()
        self._is_revisiting |= bool(self._gaps_met) and rate > _SLOW_RATE
        self._gaps_met.append(met)
        progress.report(f"dual sweep {len(self._gaps_met)}, gap about {met:.0e}")
        expected = met * rate**0.7 * self._caution  # The gap met on the way is most of a sweep old.
        if 2 * len(self._order) < len(self._weighted_rows):  # A sweep now costs far less than a failed check.
            expected *= 2
        giving_up = (
            not math.isfinite(met) or self._passes >= _SHARE_OF_ITERATIONS * max_iter or self._too_slow()
        )
        if expected > tol and not giving_up and self._passes < self._last_check + _PASSES_BETWEEN_CHECKS:
            return True
        gap = self._check()
        self._caution *= min(max(gap / (expected + 1e-300), 1), 3)
        return gap > tol and not giving_up

    def solutions(self) -> list[Solution]:
        """Return the last check's verdict: one solution, or one for each one-vs-rest plane."""
        plane, duals, (tol, max_iter) = self._dual.plane, self._dual.duals, self._stopping
        parts = zip(plane.T, duals.T, strict=True) if self._objective.is_one_vs_rest else [(plane, duals)]
        n_iter = min(math.ceil(self._passes), max_iter)
        strength = self._objective.penalty.strength
        return [
            Solution(
                *part, gap, n_iter, Status.CONVERGED if gap <= tol else Status.OUT_OF_ITERATIONS, strength
            )
            for part, gap in zip(parts, self._gaps, strict=True)
        ]

    def _sweep(self) -> float:
        """Return the gap met on the way, over a rough value of the objective."""
        self._random.shuffle(self._order)
        self._passes += max(len(self._order) / len(self._weighted_rows), 0.01)
        before = self._dual.duals.copy() if self._is_revisiting else None
        self._order, gaps, pulls = self._dual.sweep(self._order)
        if before is not None:
            self._revisit(self._dual.moves_since(before))
        values = pulls * (1.5 if isinstance(self._objective.loss, Logistic | Softmax) else 0.5) + 1e-300
        return float(np.max(gaps / values) if self._objective.is_one_vs_rest else gaps.sum() / values.sum())

    def _revisit(self, moves: Floats) -> None:
        """Spend up to a quarter of a sweep on the rows that moved most.

        Near copies that disagree trade their duals a little at each visit, and all that time they disturb
        every row that shares a column with them.
        """
        restless = np.flatnonzero(moves > _RESTLESS * moves.sum() / len(self._weighted_rows))
        if len(restless):
            rounds = min(_MOST_REVISITS, len(self._weighted_rows) // (4 * len(restless)))
            self._dual.revisit(self._random.permuted(np.tile(restless, (rounds, 1)), axis=1).ravel())
            self._passes += rounds * len(restless) / len(self._weighted_rows)

    def _too_slow(self) -> bool:
        """Judge by the rate over the later half of the run."""
        if self._passes < 3 + self._patience / 20:
            return False
        before, now = min(self._gaps_met[: len(self._gaps_met) // 2]), min(self._gaps_met[-3:])
        to_go = math.log(max(now / (self._stopping.tol + 1e-300), 1))
        is_crawling = to_go * self._passes / 2 > self._patience * math.log(before / now)
        return is_crawling or self._passes > 2 * self._patience

    def _check(self) -> float:
        dual = self._dual
        values, gaps = gaps_of_dual_plane(
            self._objective, dual.plane, dual.scores(), dual.duals, dual.squared_norms
        )
        self._gaps = list(map(relative, gaps.ravel().tolist(), values.ravel().tolist()))
        self._last_check, self._order = self._passes, self._weighted_rows.copy()
        return max(self._gaps)
