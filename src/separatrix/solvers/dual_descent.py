"""Dual coordinate descent: the fastest method on wide rows that barely overlap, such as text.

It gives up early on data where it would crawl, and leaves a start for Newton's method.
"""

import math

import numpy as np

from separatrix.core import progress
from separatrix.core.types import Floats
from separatrix.objectives.dual_steps import step_for
from separatrix.objectives.duality import gaps_of_dual_plane
from separatrix.objectives.losses import EVERY_ROW, Logistic, Softmax
from separatrix.objectives.objective import Objective
from separatrix.solvers.dual_sweeps import DualState, sweep, sweep_each
from separatrix.solvers.solution import Solution, Start, Status, Stopping, relative

# A float32 plane doubles what the cache holds. Within these limits its rounding is far below `tol`.
_FLOAT32_TOL = 1e-7
_FLOAT32_STIFFNESS = 200
# A free bias moves like a column with this share of a typical row's squared norm.
_BIAS_GAIN = 0.1
# A row is set aside once it clears its bound by this share of the last sweep's worst miss.
_SHRINK = 0.5
_PASSES_BETWEEN_CHECKS = 30


class DualDescent:
    """A run for one plane, for softmax, or for several one-vs-rest planes at once."""

    def __init__(
        self, objective: Objective, squared_norms: Floats, stopping: Stopping, patience: float, seed: int
    ) -> None:
        """It gives up when it expects to need more than `patience` further passes over the rows."""
        self._objective, self._squared_norms, self._stopping = objective, squared_norms, stopping
        self._patience = min(patience, stopping.max_iter / 4)
        self._step, self._random = step_for(objective.loss), np.random.default_rng(seed)
        self._state = _zero_state(objective, squared_norms, stopping.tol)
        self._weighted_rows = np.flatnonzero(objective.weights > 0)
        self._order, self._enough_slack = self._weighted_rows.copy(), math.inf
        self._gaps_met: list[float] = []
        self._gaps: list[float] = []
        self._passes, self._last_check, self._caution = 0.0, 0.0, 1.0

    def begin_at(self, start: Start) -> None:
        """Take the start's duals, or else its slopes, unless zero is better."""
        objective, state, penalty = self._objective, self._state, self._objective.penalty
        duals = (
            objective.slopes(objective.matrix.times(start.plane).__getitem__)
            if start.duals is None
            else start.duals
        )
        plane = objective.row_sum(duals) / -penalty.strength
        plane[-1] = start.plane[-1] if penalty.has_free_bias else plane[-1] * state.bias_gain
        conjugates = np.sum(objective.weights @ objective.loss.conjugate(duals, EVERY_ROW))
        if conjugates + penalty.inner(plane, plane) / 2 < 0:
            state.plane[:], state.duals[:] = plane, duals

    def advance(self) -> bool:
        """Sweep once, and say whether there is more to do."""
        met, tol = self._sweep() + 1e-300, self._stopping.tol
        rate = min(1, met / self._gaps_met[-1]) if self._gaps_met else 1
        self._gaps_met.append(met)
        progress.report(f"dual sweep {len(self._gaps_met)}, gap about {met:.0e}")
        expected = met * rate**0.7 * self._caution  # The gap met on the way is most of a sweep old.
        giving_up = not math.isfinite(met) or self._passes >= self._stopping.max_iter or self._too_slow()
        if expected > tol and not giving_up and self._passes < self._last_check + _PASSES_BETWEEN_CHECKS:
            return True
        gap = self._check()
        self._caution *= min(max(gap / (expected + 1e-300), 1), 3)
        return gap > tol and not giving_up

    def solutions(self) -> list[Solution]:
        """Return the last check's verdict: one solution, or one for each one-vs-rest plane."""
        plane, duals = self._state.plane, self._state.duals
        parts = zip(plane.T, duals.T, strict=True) if self._objective.is_one_vs_rest else [(plane, duals)]
        n_iter = min(math.ceil(self._passes), self._stopping.max_iter)
        return [
            Solution(
                *part,
                gap,
                n_iter,
                Status.CONVERGED if gap <= self._stopping.tol else Status.OUT_OF_ITERATIONS,
            )
            for part, gap in zip(parts, self._gaps, strict=True)
        ]

    def _sweep(self) -> float:
        """Return the gap met on the way, over a rough value of the objective."""
        objective, state, rows = self._objective, self._state, self._objective.matrix.rows
        self._random.shuffle(self._order)
        self._passes += max(len(self._order) / len(self._weighted_rows), 0.01)
        gaps, pulls = totals = np.zeros((2, objective.n_planes))
        if objective.loss.shape:
            sweep_each(rows, self._step, state, self._order, np.empty((6, len(gaps))), totals)
        else:
            kept, gaps[0], worst = sweep(rows, self._step, state, self._order, self._enough_slack)
            self._order, self._enough_slack = self._order[:kept], _SHRINK * worst
            pulls[0] = state.costs @ np.abs(state.duals)
        if objective.penalty.has_free_bias:
            state.plane[-1] -= state.bias_gain * (state.costs @ state.duals)
        values = pulls * (1.5 if isinstance(objective.loss, Logistic | Softmax) else 0.5) + 1e-300
        return float(np.max(gaps / values) if objective.is_one_vs_rest else gaps.sum() / values.sum())

    def _too_slow(self) -> bool:
        """Judge by the rate over the later half of the run."""
        if self._passes < 3 + self._patience / 20:
            return False
        before, now = min(self._gaps_met[: len(self._gaps_met) // 2]), min(self._gaps_met[-3:])
        to_go = math.log(max(now / (self._stopping.tol + 1e-300), 1))
        return self._passes > 2 * self._patience or to_go * self._passes / 2 > self._patience * math.log(
            before / now
        )

    def _check(self) -> float:
        values, gaps = gaps_of_dual_plane(
            self._objective, self._state.plane, self._state.duals, self._squared_norms
        )
        self._gaps = [relative(gap, value) for gap, value in zip(gaps.ravel(), values.ravel(), strict=True)]
        self._last_check, self._order = self._passes, self._weighted_rows.copy()
        return max(self._gaps)


def _zero_state(objective: Objective, squared_norms: Floats, tol: float) -> DualState:
    penalty, weights, shape = objective.penalty, objective.weights, objective.loss.shape
    # A free bias is a penalised one whose centre follows it: the method of multipliers on Σ duals = 0.
    free_gain = _BIAS_GAIN * float(weights @ squared_norms / weights.sum())
    gain = free_gain if penalty.has_free_bias else 1 / penalty.bias_share
    costs = weights / penalty.strength
    stiffness = costs * (squared_norms + gain) + 1e-300
    dtype = np.float32 if tol >= _FLOAT32_TOL and stiffness.max() <= _FLOAT32_STIFFNESS else np.float64
    plane = np.zeros((objective.matrix.n_columns + 1, *shape), dtype)
    return DualState(plane, np.zeros((len(weights), *shape)), costs, stiffness, gain)
