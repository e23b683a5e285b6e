"""Dual coordinate descent: the fastest method on wide sparse rows that barely overlap, such as text.

It gives up early on data where it would crawl, and leaves a start for Newton's method.
"""

import math
from dataclasses import replace

import numpy as np

from separatrix.core import progress
from separatrix.core.compile import read_only
from separatrix.core.types import Floats
from separatrix.objectives.dual_steps import HingeStep, LogisticStep, SoftmaxStep, Step
from separatrix.objectives.duality import value_and_gap
from separatrix.objectives.losses import Hinge, Logistic, Loss, Softmax, SquaredHinge
from separatrix.objectives.objective import Objective
from separatrix.solvers.dual_sweeps import DualState, sweep, sweep_each
from separatrix.solvers.solution import Solution, Start, Status, Stopping, relative

# A float32 plane doubles what the cache holds. Its rounding enters a smooth objective only squared.
_FLOAT32_TOL = 1e-7
BIAS_GAIN = 0.1
SHRINK = 0.5
_PATIENCE = 150
LOG = False


class DualDescent:
    """A run for one plane, for softmax, or for several one-vs-rest planes at once."""

    def __init__(
        self, objective: Objective, squared_norms: Floats, start: Start | None, stopping: Stopping, seed: int
    ) -> None:
        self._objective, self._stopping = objective, stopping
        self._squared_norms = squared_norms
        self._step = _step_for(objective.loss)
        self._random = np.random.default_rng(seed)
        penalty, weights = objective.penalty, objective.weights
        costs = weights / penalty.strength
        # A free bias is a penalised one whose centre follows it: the method of multipliers on Σ duals = 0.
        gain = (
            BIAS_GAIN * (weights @ squared_norms) / weights.sum()
            if penalty.has_free_bias
            else 1 / penalty.bias_share
        )
        dtype = np.float32 if stopping.tol >= _FLOAT32_TOL else np.float64
        plane = np.zeros((objective.matrix.n_columns + 1, *objective.loss.shape), dtype)
        duals = np.zeros((len(weights), *objective.loss.shape))
        self._state = DualState(plane, duals, costs, costs * (squared_norms + gain) + 1e-300, gain)
        if start is not None:
            self._begin_at(start)
        self._weighted_rows = np.flatnonzero(weights > 0)
        self._order = self._weighted_rows.copy()
        self._enough_slack = math.inf
        self._optimism = 1.0
        self._history: list[float] = []
        self._passes = 0.0
        self._last_check = 0.0
        self._gaps: list[float] = []

    def advance(self) -> bool:
        """Sweep once, and say whether there is more to do."""
        met = self._sweep()
        rate = min(1, met / self._history[-1]) if self._history else 1
        self._history.append(met + 1e-300)
        if LOG:
            print(len(self._history), f"{self._passes:.1f} met {met:.2e} rows {len(self._order)}")
        progress.report(f"dual sweep {len(self._history)}, gap about {met:.0e}")
        # The gap met during a sweep is that of about half a sweep ago.
        expected = met * rate**0.7 * self._optimism
        hopeless = not math.isfinite(met) or self._passes >= self._stopping.max_iter or self._too_slow()
        if expected > self._stopping.tol and not hopeless and self._passes < self._last_check + 30:
            return True
        gap = self._check()
        self._optimism *= min(max(gap / (expected + 1e-300), 1), 3)
        return gap > self._stopping.tol and not hopeless

    def solutions(self) -> list[Solution]:
        """Return the last check's verdict: one solution, or one for each one-vs-rest plane."""
        plane, duals = self._state.plane, self._state.duals
        parts = zip(plane.T, duals.T, strict=True) if self._objective.is_one_vs_rest else [(plane, duals)]
        return [
            Solution(
                *part,
                gap,
                math.ceil(self._passes),
                Status.CONVERGED if gap <= self._stopping.tol else Status.OUT_OF_ITERATIONS,
            )
            for part, gap in zip(parts, self._gaps, strict=True)
        ]

    def _begin_at(self, start: Start) -> None:
        objective, state = self._objective, self._state
        duals = start.duals
        if duals is None:
            duals = objective.loss.terms(objective.matrix.times(start.plane)).slopes
        plane = objective.matrix.transposed_times(objective.weigh(duals)) / -objective.penalty.strength
        plane[-1] *= 0 if objective.penalty.has_free_bias else state.bias_gain
        dual_value = -objective.penalty.inner(plane, plane) / 2 - np.sum(
            objective.weights @ objective.loss.conjugate(duals)
        )
        if dual_value > 0:  # Else zero is the better start.
            state.plane[:], state.duals[:] = plane, duals
            if objective.penalty.has_free_bias:
                state.plane[-1] = start.plane[-1]

    def _sweep(self) -> float:
        """Return the gap met on the way, over a rough value of the objective."""
        objective, state = self._objective, self._state
        self._random.shuffle(self._order)
        self._passes += len(self._order) / len(self._weighted_rows) + 0.01
        if objective.loss.shape:
            gaps = np.zeros(objective.loss.shape)
            sweep_each(objective.matrix.rows, self._step, state, self._order, np.empty((6, len(gaps))), gaps)
        else:
            kept, gaps, worst = sweep(
                objective.matrix.rows, self._step, state, self._order, self._enough_slack
            )
            self._order, self._enough_slack = self._order[:kept], SHRINK * worst
        if objective.penalty.has_free_bias:
            state.plane[-1] -= state.bias_gain * (state.costs @ state.duals)
        pulls = state.costs @ np.abs(state.duals) / 2 + 1e-300
        return float(np.max(gaps / pulls) if objective.is_one_vs_rest else np.sum(gaps) / pulls.sum())

    def _too_slow(self) -> bool:
        """Whether, at the rate of its second half, the run would need too many passes."""
        count = len(self._history)
        if self._passes < 10:
            return False
        before, now = min(self._history[: count // 2]), min(self._history[-3:])
        needed = math.log(max(now / self._stopping.tol, 1)) * self._passes / 2
        patience = min(_PATIENCE, self._stopping.max_iter / 4)
        return self._passes > 2 * patience or needed > patience * math.log(before / now)

    def _check(self) -> float:
        objective, state = self._objective, self._state
        scores = objective.matrix.times(state.plane)
        values, gaps = value_and_gap(
            objective, state.plane, scores, state.duals, np.sqrt(self._squared_norms)
        )
        self._gaps = [
            relative(gap, value) for gap, value in zip(np.ravel(gaps), np.ravel(values), strict=True)
        ]
        if LOG:
            print("   check", max(self._gaps), np.sum(values) / objective.penalty.strength)
        self._last_check = self._passes
        self._order = self._weighted_rows.copy()
        return max(self._gaps)


def _step_for(loss: Loss) -> Step:
    match loss:
        case Hinge():
            return HingeStep(read_only(loss.signs), 0.0, 1.0)
        case SquaredHinge():
            return HingeStep(read_only(loss.signs), 0.5, math.inf)
        case Logistic():
            return LogisticStep(read_only(loss.signs))
        case Softmax():
            return SoftmaxStep(read_only(loss.classes))
    raise TypeError(f"{type(loss).__name__} has no dual step")
