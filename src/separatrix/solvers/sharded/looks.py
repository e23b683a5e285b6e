"""What a round asks of each piece, and what comes back. Pieces know the loss, and nothing of the penalty."""

import operator
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from separatrix.core.threads import blocks
from separatrix.core.types import Floats
from separatrix.matrix.base import Units
from separatrix.objectives.duality import loss_and_mismatch
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.losses import EVERY_ROW, Logistic
from separatrix.objectives.objective import Objective
from separatrix.objectives.sampling import Sampler
from separatrix.solvers.sharded.curvature import Curvature, Form, curvatures
from separatrix.solvers.sharded.pieces import Rows

ObjectiveOf = Callable[[Rows, int], Objective]

_FEWEST_ROWS = 200
# Dask has its workers' allocator map each large array afresh, which costs more than filling it.
_BLOCK_NUMBERS, _GRAM_NUMBERS = 4096, 8000
# BLAS is slow on fewer rows, and with so many columns its work outweighs the mapping.
_FEWEST_GRAM_ROWS = 64


class Draw(NamedTuple):
    """A piece's part of `size` rows is its share of all rows, or of all curvature if that is more."""

    form: Form
    size: float
    n_rows: int
    trace: float


class Look(NamedTuple):
    """The loss and its gradient at `plane` are always wanted."""

    plane: Floats
    draw: Draw | None
    step: Floats | None = None
    offsets: tuple[float, ...] = ()  # Slopes along the step are wanted at plane + offset × step.
    certifies: bool = False  # The duals that the step predicted, from plane − step, are wanted.
    wants_margin: bool = False


class Duals(NamedTuple):
    """Sums over the duals that a Newton step predicts."""

    mismatch: float
    row_sum: Floats
    n_doubtful: int  # Rows whose curvature may end near the step, and so hide what is left to gain.


class Sight(NamedTuple):
    loss: float
    gradient: Floats
    trace: float
    n_curved: int
    least_margin: float
    slopes: Floats
    curvatures: list[Curvature]
    duals: Duals | None

    def merged(self, other: "Sight") -> "Sight":
        return Sight(
            self.loss + other.loss,
            self.gradient + other.gradient,
            self.trace + other.trace,
            self.n_curved + other.n_curved,
            min(self.least_margin, other.least_margin),
            self.slopes + other.slopes,
            list(map(Curvature.merged, self.curvatures, other.curvatures)),
            Duals(*map(operator.add, self.duals, other.duals)) if self.duals and other.duals else None,
        )


def see(objective_of: ObjectiveOf, units: Units | None, looks: dict[int, Look], rows: Rows) -> list[Sight]:
    """Answer each problem's look. The whole data's `units` spare a pass, and say which rows are rare."""
    height = _GRAM_NUMBERS // next(iter(looks.values())).plane.size
    if _FEWEST_GRAM_ROWS <= height < rows.matrix.block_rows:
        rows.matrix.block_rows = height
    sampler = Sampler(objective_of(rows, next(iter(looks))))
    if units:
        sampler.units = units
    return [_sight(objective_of(rows, problem), sampler, look) for problem, look in looks.items()]


def merge_sights(left: list[Sight], right: list[Sight]) -> list[Sight]:
    return list(map(Sight.merged, left, right))


def _sight(objective: Objective, sampler: Sampler, look: Look) -> Sight:
    iterate = Iterate(objective, look.plane)
    hessian, trace = Hessian(iterate, sampler), float(iterate.traces.sum())
    slopes: Floats = np.zeros(0)
    sums, duals = [], None
    if (draw := look.draw) is not None:
        share = max(objective.matrix.n_rows / draw.n_rows, min(trace / (draw.trace or np.inf), 1))
        sums = curvatures(hessian, draw.form, max(share * draw.size, _FEWEST_ROWS))
    if look.step is not None:
        change = objective.matrix.times(look.step)
        slopes = _slopes(iterate, change, look.offsets) if look.offsets else slopes
        duals = _duals(iterate, change) if look.certifies else None
    margin = iterate.least_margin(above=0) if look.wants_margin else 0.0
    return Sight(iterate.value, iterate.gradient, trace, hessian.n_curved, margin, slopes, sums, duals)


def _slopes(iterate: Iterate, change: Floats, offsets: tuple[float, ...]) -> Floats:
    objective, loss = iterate.objective, iterate.objective.loss

    def part_sums(part: slice) -> Floats:
        sums = np.zeros(len(offsets))
        for rows in blocks(part, max(_BLOCK_NUMBERS // objective.n_planes, 64)):
            scores, move = iterate.scores_of(rows), change[rows]
            weighted = objective.weigh(move, rows)
            if isinstance(loss, Logistic):
                signs = loss.signs[rows].astype(np.float64)
                sums -= _logistic_pulls(signs * scores, signs * move, signs * weighted, offsets)
            else:
                sums += [np.vdot(weighted, loss.terms(scores + each * move, rows).slopes) for each in offsets]
        return sums

    return np.asarray(objective.sum_blocks(part_sums))


def _logistic_pulls(margins: Floats, move: Floats, weighted: Floats, offsets: tuple[float, ...]) -> Floats:
    """Most of the work of the loss's `terms` goes on its values and curvature, which are not wanted here."""
    sums, buffer = np.empty(len(offsets)), np.empty_like(margins)
    for i, offset in enumerate(offsets):
        np.multiply(move, offset, out=buffer)
        buffer += margins
        np.exp(buffer, out=buffer)
        buffer += 1
        sums[i] = np.divide(weighted, buffer, out=buffer).sum()
    return sums


def _duals(iterate: Iterate, change: Floats) -> Duals:
    objective, loss = iterate.objective, iterate.objective.loss
    before = iterate.scores_of(EVERY_ROW) - change
    duals = np.empty_like(before)

    def predict(rows: slice) -> int:
        _, slopes, curvature = loss.terms(before[rows], rows)
        move = loss.curve(curvature, change[rows])
        duals[rows] = loss.feasible(slopes + move, rows)
        further = slopes + 2 * move  # A step from a sample may be a little short.
        outside = (loss.feasible(further, rows) != further).reshape(len(move), -1).any(axis=1)
        return int(np.count_nonzero(outside & (objective.weights[rows] > 0)))

    n_doubtful = objective.sum_blocks(predict)
    mismatch = float(loss_and_mismatch(objective, before.__getitem__, duals)[1])
    return Duals(mismatch, objective.row_sum(duals), n_doubtful)
