"""Dual variables, the plane that they build, and sweeps that improve both, on one thread or two."""

import math

import numpy as np

from separatrix.core.lanes import LANES
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Floats, Ints
from separatrix.objectives.dual_steps import step_for
from separatrix.objectives.objective import Objective
from separatrix.solvers.dual_sweeps import DualState, average, sweep, sweep_each

# A float32 plane doubles what the cache holds. Within these limits its rounding is far below `tol`.
_FLOAT32_TOL = 1e-7
_FLOAT32_STIFFNESS = 200
# A free bias moves like a column with this share of a typical row's squared norm.
_BIAS_GAIN = 0.06
# With a small C that is too slow, so the bias adds at least this much stiffness over all the rows.
_BIAS_STIFFNESS = 100
# A row is set aside once it clears its bound by this share of the last sweep's worst miss.
_SHRINK = 0.5
# Two threads average their planes this often in a sweep, which pays only if X has many entries a column.
_MEETINGS = 3
_ENTRIES_PER_COLUMN = 8
_TWIN_DAMPING = 1.05


class DualPlane:
    """With two threads, each sweeps half the rows on its own copy of the plane, and the copies are averaged.

    Each moves its copy twice as far, to stand in for what the other does to the columns that they share.
    So the average is exactly the plane of the duals, and no race makes the result depend on timing.
    """

    def __init__(self, objective: Objective, squared_norms: Floats, tol: float, *, two_threads: bool) -> None:
        penalty, weights, matrix = objective.penalty, objective.weights, objective.matrix
        self.objective, self.squared_norms, self._step = objective, squared_norms, step_for(objective.loss)
        # A free bias is a penalised one whose centre follows it: the method of multipliers on Σ duals = 0.
        costs = weights / penalty.strength
        free_gain = _BIAS_GAIN * float(weights @ squared_norms / weights.sum())
        free_gain = max(free_gain, min(_BIAS_STIFFNESS, np.count_nonzero(weights) / 2) / float(costs.sum()))
        self.bias_gain = free_gain if penalty.has_free_bias else 1 / penalty.bias_share
        stiffness = costs * (squared_norms + self.bias_gain) + 1e-300
        is_mild = tol >= _FLOAT32_TOL and stiffness.max() <= _FLOAT32_STIFFNESS
        shape, dtype = (matrix.n_columns + 1, *objective.loss.shape), np.float32 if is_mild else np.float64
        self.duals = np.zeros((matrix.n_rows, *objective.loss.shape))
        self._state = DualState(_aligned_zeros(shape, dtype), self.duals, costs, stiffness, self.bias_gain)
        self._states = [self._state]
        if two_threads and is_mild and matrix.size >= _ENTRIES_PER_COLUMN * matrix.n_columns:
            doubled = self._state._replace(costs=2 * costs, stiffness=_TWIN_DAMPING * stiffness)
            self._states = [doubled, doubled._replace(plane=_aligned_zeros(shape, dtype))]
        self._enough_slack = math.inf

    @property
    def plane(self) -> Floats:
        return self._unpadded(self._state.plane)

    def scores(self) -> Floats:
        return self._unpadded(self.objective.matrix.times(self._state.plane))

    def move_to(self, plane: Floats, duals: Floats) -> None:
        self.duals[:] = duals
        for state in self._states:
            self._unpadded(state.plane)[:] = plane

    def use_one_thread(self) -> None:
        """Where rows overlap heavily, two threads overshoot."""
        self._states = [self._state]

    def sweep(self, order: Ints) -> tuple[Ints, Floats, Floats]:
        """Visit rows in order. Return those that still matter, and each plane's gap met and total pull."""
        n_threads = len(self._states)
        pieces = np.array_split(order, 1 if n_threads == 1 else n_threads * _MEETINGS)
        results = []
        for first in range(0, len(pieces), n_threads):
            results += run_parts(self._sweep_piece, list(zip(self._states, pieces[first:], strict=False)))
            if n_threads > 1:
                self._average()
        kept, totals, worst = zip(*results, strict=True)
        gaps, pulls = np.sum(totals, axis=0) / n_threads
        self._enough_slack = _SHRINK * max(worst)
        if self.objective.penalty.has_free_bias:
            imbalance = self._state.costs @ self.duals
            for state in self._states:
                self._unpadded(state.plane)[-1] -= self.bias_gain * imbalance
        return (
            np.concatenate(kept),
            gaps,
            pulls if self.duals.ndim > 1 else self._state.costs @ np.abs(self.duals),
        )

    def revisit(self, order: Ints) -> None:
        """Visit a few rows, on one thread. The order may repeat them."""
        self._sweep_piece((self._state, order))
        for twin in self._states[1:]:
            twin.plane[:] = self._state.plane

    def moves_since(self, duals: Floats) -> Floats:
        """Return the square of how far each row has moved the plane."""
        changes = (self.duals - duals).reshape(len(duals), -1)
        return np.asarray(np.einsum("ik,ik->i", changes, changes) * self._state.costs * self._state.stiffness)

    def _sweep_piece(self, job: tuple[DualState, Ints]) -> tuple[Ints, Floats, float]:
        (state, order), rows = job, self.objective.matrix.rows
        totals = np.zeros((2, self.objective.n_planes))
        if self.duals.ndim > 1:
            sweep_each(rows, self._step, state, order, np.empty((6, totals.shape[1])), totals)
            return order, totals, 0
        kept, totals[0], worst = sweep(rows, self._step, state, order, self._enough_slack)
        return order[:kept], totals, worst

    def _average(self) -> None:
        left, right = (state.plane.ravel() for state in self._states)
        run_parts(lambda part: average(left[part], right[part]), split(len(left), len(left)))

    def _unpadded(self, array: Floats) -> Floats:
        return array if array.ndim == 1 else array[:, : self.objective.n_planes]


def _aligned_zeros(shape: tuple[int, ...], dtype: type[np.floating]) -> Floats:
    """Pad several planes so that no column's weights straddle more cache lines than they must."""
    if len(shape) > 1:
        shape = (
            shape[0],
            1 << (shape[1] - 1).bit_length() if shape[1] < LANES else -(-shape[1] // LANES) * LANES,
        )
    memory = np.zeros(math.prod(shape) + LANES, dtype)
    return memory[-memory.ctypes.data % 64 // memory.itemsize :][: math.prod(shape)].reshape(shape)
