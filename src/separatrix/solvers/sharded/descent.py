"""One problem's way to its optimum: Newton's method, or L-BFGS where the whole Hessian cannot travel.

It is a generator, which yields a look and is sent what the pieces saw. So many problems can share a round.
"""

import math
from collections import deque
from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.penalty import Penalty
from separatrix.solvers.preconditioner_menu import WIDE_SHARE
from separatrix.solvers.sharded.curvature import Curvature, Form, SummedHessian
from separatrix.solvers.sharded.looks import Draw, Duals, Look, Sight
from separatrix.solvers.sharded.search import CUTS, LEAPS, Point, search
from separatrix.solvers.solution import Solution, Status, Stopping, relative

# What a part of the Hessian says is left to gain is multiplied by these: in any direction, and for the bias.
_DOUBT, _BIAS_DOUBT = 1e6, 100
# A step that leaves this share of its slope fell short, as those along the logistic loss's tail do.
_STEEP = 0.3
_IDLE_STEPS = {Form.WHOLE: 6, Form.PER_CLASS: 30, Form.DIAGONAL: 60}
_LONG_LAST_STEPS = 4
_REFRESH_EVERY = 16


class Step(NamedTuple):
    """Where a step ended, its length, and what the next one promises to gain."""

    point: Point
    length: float
    promise: float


class Descent:
    """It keeps the loss's sums at its plane, so the first step under another penalty costs no round."""

    point: Point
    _hessian: SummedHessian

    def __init__(self, plane: Floats, draw: Draw, memory: int) -> None:
        self._plane, self._draw, self._is_whole = plane, draw, draw.form is Form.WHOLE
        self._sight: Sight | None = None
        self._curvatures: list[Curvature] = []
        self._penalty = Penalty(0)
        # Past steps, each with the change that it made to the gradient.
        self._pairs: deque[tuple[Floats, Floats]] = deque(maxlen=0 if self._is_whole else memory)

    def run(
        self, penalty: Penalty, stopping: Stopping, pauses: Callable[[Step], bool] | None = None
    ) -> Generator[Look, Sight, Solution]:
        """A step that `pauses` the run counts as the last that was allowed."""
        self._change_penalty(penalty)
        unpenalised = not penalty.strength  # Then a direction that a sample missed would have no curvature.
        draw = self._draw._replace(size=math.inf) if unpenalised else self._draw
        sight = self._sight or (yield Look(self._plane, draw, wants_margin=unpenalised))
        point = self._settle(Point.of(self._plane, sight, penalty))
        gap = least_left = math.inf
        n_iter = idle_steps = long_steps = 0
        lengths: tuple[float, ...] = ()
        is_paused = False
        while True:
            allowed, gap = stopping.tol * point.value / (1 + stopping.tol), min(gap, self._slope_gap(point))
            runs_off = point.sight.least_margin > 0 or long_steps >= _LONG_LAST_STEPS
            endings = {
                Status.NO_FINITE_OPTIMUM: unpenalised and runs_off,
                Status.CONVERGED: gap <= allowed,
                Status.STALLED: idle_steps >= _IDLE_STEPS[draw.form],
                Status.OUT_OF_ITERATIONS: is_paused or n_iter >= stopping.max_iter,
            }
            if status := next(filter(endings.get, endings), None):
                return Solution(point.plane, None, relative(gap, point.value), n_iter, status)
            n_iter += 1
            step, left = self._step(point.gradient), self._left(point.gradient)
            is_near = left / 4 <= allowed or (idle_steps > 0 and self._is_whole)
            is_due = self._is_whole or n_iter.bit_count() == 1 or n_iter % _REFRESH_EVERY == 0
            look = Look(
                point.plane + step,
                draw._replace(trace=point.sight.trace) if is_due else None,
                step if lengths or is_near else None,
                offsets=tuple(length - 1 for length in lengths),
                certifies=is_near,
                wants_margin=unpenalised,
            )
            sight = yield look
            if sight.duals:
                gap = min(gap, self._newton_gap(point, step, sight.duals))
                long_steps = long_steps + 1 if sight.duals.n_doubtful else 0
            last, length, slope = point, 0.0, float(np.vdot(point.gradient, step))
            if gap <= allowed:  # The step is kept if it gains, but is worth no further round.
                if (ahead := Point.of(look.plane, sight, penalty)).value <= point.value:
                    point, length = ahead, 1.0
            elif slope < 0:
                point, length = yield from search(point, step, look, sight, penalty)
            self._move(last, point)
            is_steep = self._is_whole and length >= 1 and np.vdot(point.gradient, step) < _STEEP * slope
            # With no penalty, a leap would hide that the weights are running off.
            lengths = CUTS if length < 1 else LEAPS if is_steep and not unpenalised else ()
            blames_sample = length < 1 or is_near or (not is_steep and left > least_left / 2)
            if blames_sample and self._is_whole:
                draw = draw._replace(size=2 * draw.size)
            is_idle = not (point.value < last.value * (1 - 1e-11) or left < 0.9 * least_left)
            idle_steps, least_left = (idle_steps + 1) * is_idle, min(left, least_left)
            is_paused = pauses is not None and pauses(Step(point, length, self._left(point.gradient) / 2))

    def _change_penalty(self, penalty: Penalty) -> None:
        change = Penalty(penalty.strength - self._penalty.strength, penalty.bias_share)
        for step, turn in self._pairs:
            change.add_gradient(step, turn)
        self._penalty = penalty

    def _settle(self, point: Point) -> Point:
        is_new = bool(point.sight.curvatures) or point.sight is self._sight
        self.point, self._plane, self._sight = point, point.plane, point.sight
        self._curvatures = point.sight.curvatures or self._curvatures
        if is_new:
            is_wide = self._draw.form is Form.DIAGONAL and point.sight.n_curved < len(point.plane)
            self._hessian = SummedHessian(self._curvatures, self._penalty, WIDE_SHARE if is_wide else 1)
        return point

    def _move(self, last: Point, point: Point) -> None:
        if point is last:  # The remembered steps led nowhere.
            self._pairs.clear()
            return
        self._pairs.append((point.plane - last.plane, point.gradient - last.gradient))
        self._settle(point)

    def _step(self, gradient: Floats) -> Floats:
        """L-BFGS's two loops, around the summed Hessian."""
        residual, shares = -gradient, []
        pairs = [(step, turn, bend) for step, turn in self._pairs if (bend := np.vdot(step, turn)) > 0]
        for step, turn, bend in reversed(pairs):
            shares.append(np.vdot(step, residual) / bend)
            residual -= shares[-1] * turn
        direction = self._hessian.solve(residual)
        for _, turn, bend in pairs[-1:]:
            direction *= bend / np.vdot(turn, self._hessian.solve(turn))
        for step, turn, bend in pairs:
            direction += (shares.pop() - np.vdot(turn, direction) / bend) * step
        return direction

    def _left(self, residual: Floats, doubt: float = _DOUBT) -> float:
        """Return twice what a Newton step would gain from this gradient, or far more if that is unknown."""
        return abs(float(np.vdot(residual, self._hessian.solve(residual)))) * (1 if self._is_whole else doubt)

    def _slope_gap(self, point: Point) -> float:
        """As `certificates.slope_gap`: free, but pessimistic on raw columns."""
        penalty, gradient = self._penalty, point.gradient
        if not penalty.strength:
            return math.inf
        if not penalty.has_free_bias:
            return penalty.conjugate(gradient)
        centred, of_bias = self._hessian.centred(gradient), gradient.copy()
        of_bias[:-1] -= centred
        return float(np.vdot(centred, centred)) / penalty.strength + self._left(of_bias, _BIAS_DOUBT)

    def _newton_gap(self, base: Point, step: Floats, duals: Duals) -> float:
        """As `certificates.newton_gap`, but rows are not pinned: while any would be, steps go on."""
        if duals.n_doubtful:
            return math.inf
        residual = self._penalty.add_gradient(base.plane + step, duals.row_sum.copy())
        gap = max(duals.mismatch + self._penalty.inner(step, step) / 2, 0)
        return (math.sqrt(gap) + math.sqrt(self._left(residual))) ** 2
