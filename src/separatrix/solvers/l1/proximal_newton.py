"""Proximal Newton steps: each minimises the loss's quadratic model, plus the penalty, on a working set."""

import math

import numpy as np

from separatrix.core import progress
from separatrix.core.threads import serial_blas
from separatrix.core.types import Floats
from separatrix.objectives.l1 import L1, L1Iterate
from separatrix.objectives.losses import SquaredHinge
from separatrix.objectives.objective import Objective
from separatrix.objectives.residual_losses import Squared
from separatrix.solvers.l1.model import Model
from separatrix.solvers.l1.quadratic import minimise
from separatrix.solvers.l1.working_set import WorkingSet
from separatrix.solvers.solution import Solution, Status, Stopping, relative

# A step that moves no score by more than this leaves a smooth loss's Hessian as it was.
_SETTLED_MOVE = 0.1
# How far a step's promise may fall short of what is left to gain, with exact solves and without.
_DOUBT = {True: 100, False: 1e5}
_IDLE_STEPS = 5
_MAX_TRIALS = 60


def proximal_newton(objective: Objective, l1: L1, start: Floats | None, stopping: Stopping) -> Solution:
    """Minimise the objective plus an L1 penalty, beginning at `start` if that beats zero."""
    with serial_blas(), np.errstate(all="ignore"):
        iterate = L1Iterate(objective, l1, objective.origin())
        # A perfect fit leaves only rounding, which no share of its own objective could bound.
        least_value = 1e-20 * iterate.value
        if start is not None:
            start = np.array(start, np.float64, order="C")
            start[np.isinf(np.where(start > 0, iterate.to_rise, iterate.to_fall))] = 0
            iterate = min(iterate, L1Iterate(objective, l1, start), key=lambda each: each.value)
        return _ProximalNewton(iterate).converge(stopping, least_value)


class _ProximalNewton:
    def __init__(self, iterate: L1Iterate) -> None:
        self._iterate, self._working = iterate, WorkingSet(iterate)
        self._model: Model | None = None
        self._gain = self._last_move = math.inf
        # Only a step that reaches its end leaves exact zeros.
        self._was_whole = True

    def converge(self, stopping: Stopping, least_value: float) -> Solution:
        iterate, decrements, idle_steps = self._iterate, [math.inf] * 2, 0
        for n_iter in range(stopping.max_iter + 1):
            value = max(iterate.value, least_value)
            allowed = stopping.tol * value / (1 + stopping.tol)
            must_stop = n_iter == stopping.max_iter or idle_steps >= _IDLE_STEPS
            # On raw columns rounding keeps the gap open, and the decrements of two steps running must serve.
            gap = max(decrements[-2:])
            if must_stop or (self._was_whole and iterate.rough_gap() <= 2 * allowed):
                gap = min(gap, iterate.gap())
            if gap <= allowed or must_stop:
                break
            progress.report(
                f"Newton step {n_iter + 1}, {np.count_nonzero(iterate.plane[:-1]):,} weights in use"
            )
            decrements.append(self._step())
            idle_steps = 0 if self._gain > 1e-15 * value else idle_steps + 1
        plane = iterate.plane
        if plane.ndim == 2 and iterate.objective.penalty.has_free_bias:
            plane[-1] -= plane[-1].mean()
        shortfall = Status.STALLED if n_iter < stopping.max_iter else Status.OUT_OF_ITERATIONS
        return Solution(
            plane, None, relative(gap, value), n_iter, Status.CONVERGED if gap <= allowed else shortfall
        )

    def _step(self) -> float:
        """Take a step, and return a generous estimate of what was left to gain before it."""
        iterate, loss, value = self._iterate, self._iterate.objective.loss, self._iterate.value
        is_constant = isinstance(loss, Squared)
        has_settled = not isinstance(loss, SquaredHinge) and self._last_move < _SETTLED_MOVE
        if (
            self._working.update()
            or self._model is None
            or not (self._was_whole and (has_settled or is_constant))
        ):
            self._model = self._working.model()
        model, places = self._model, np.append(self._working.columns, -1)
        start, gradient = iterate.plane[places], iterate.gradient[places]
        gradient[:-1] -= np.multiply.outer(model.centre, gradient[-1])
        holds = iterate.to_rise[places], iterate.to_fall[places]
        accuracy = min(max(self._gain / value, 1e-4), 1e-2)
        end = minimise(model, start, gradient, holds, accuracy)
        change, moved = end - start, end != start
        promise = -float(np.vdot(gradient, change) + holds[0][moved] @ (np.abs(end) - np.abs(start))[moved])
        change[-1] -= model.centre @ change[:-1]
        step = np.zeros(iterate.plane.shape)
        step[places] = change
        self._was_whole = _search(iterate, step, max(promise, 0))
        self._gain = value - iterate.value
        self._last_move = iterate.last_move() if self._was_whole else math.inf
        # Curvature that ends within a long step would hide what lies beyond it.
        is_trusted = self._working.is_complete and (is_constant or self._last_move < _SETTLED_MOVE)
        return abs(promise) * _DOUBT[model.solves_exactly] if is_trusted else math.inf


def _search(iterate: L1Iterate, step: Floats, promise: float) -> bool:
    """Go the whole step if that gains enough, and say so; else to where the slope has eased."""
    ceiling, low, high, length = iterate.value * (1 + 1e-13), 0.0, 1.0, 1.0
    if iterate.probe(1, settle=True, new_step=step).value <= ceiling - 0.1 * promise:
        return True
    for _ in range(_MAX_TRIALS):
        length = math.sqrt(low * high) if low else high / (2 if high == 1 else 8)
        value, slope, _ = iterate.probe(length, settle=False)
        if not value <= ceiling - 0.1 * length * promise:
            high = length
        elif (low := length) and slope > -promise / 2:
            break
    iterate.probe(low, settle=True)
    return False
