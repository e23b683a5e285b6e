"""Support vector regression, in units in which the targets are about 1 in size, as a hinge's margin is."""

from dataclasses import replace

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.objective import Objective
from separatrix.objectives.residual_losses import Tube
from separatrix.objectives.task import TubeTask
from separatrix.solvers.choose import solve
from separatrix.solvers.solution import Solution, Status, Stopping

# A target is wild if it is this many times as far out as the median one.
_WILD = 100
_FINEST_TOL = 1e-12


def solve_tube(task: TubeTask, stopping: Stopping, seed: int) -> Solution:
    """Return the plane in the targets' own units. A free bias lets the targets be centred too."""
    has_weight, is_free = task.weights > 0, task.penalty.has_free_bias
    targets, weights = task.targets[has_weight], task.weights[has_weight]
    middle = (targets.min() + targets.max()) / 2 * is_free
    if np.abs(targets - middle).max() <= task.epsilon:  # The optimum is zero, and no gap is relative to that.
        return Solution(np.append(np.zeros(task.matrix.n_columns), middle), None, 0.0, 0, Status.CONVERGED)
    centre = _median(targets, weights) if is_free else 0.0
    # Only rows outside the tube set the unit, so that the first rounding gives some of them curvature.
    distances = np.abs(targets - centre)
    weights = weights * ((distances >= task.epsilon) & (distances > 0))
    unit = float(np.average(distances, weights=weights))
    tol = stopping.tol * (_tame_share(distances, weights) if task.loss is Tube else 1)

    standard = _in_units(task, centre, unit)
    (solution,) = solve(standard, None, stopping._replace(tol=max(tol, min(stopping.tol, _FINEST_TOL))), seed)
    plane, gap = unit * solution.plane.astype(np.float64), solution.gap
    offset = plane[-1]
    plane[-1] += centre
    if abs(lost := (plane[-1] - centre - offset) / unit) > 1e-15:  # 1e9 has few digits left for a fraction.
        gap = _gap_after_moving_bias(standard.objective(), solution, lost)
    shortfall = Status.STALLED if solution.status is Status.CONVERGED else solution.status
    return Solution(plane, None, gap, solution.n_iter, Status.CONVERGED if gap <= stopping.tol else shortfall)


def _in_units(task: TubeTask, centre: float, unit: float) -> TubeTask:
    strength = float(np.clip(task.penalty.strength * unit ** (2 - task.loss.power), 1e-250, 1e250))
    return replace(
        task,
        targets=np.where(task.weights > 0, task.targets - centre, 0) / unit,
        epsilon=task.epsilon / unit,
        penalty=replace(task.penalty, strength=strength),
    )


def _tame_share(distances: Floats, weights: Floats) -> float:
    """Return the share of the loss that is left once wild targets are pulled in.

    A sentinel such as 999999999 adds a huge constant to the objective, and any plane is then within `tol`
    of the optimum. People choose this loss to ignore such targets, so `tol` is applied to the rest.
    """
    return float(weights @ np.minimum(distances, _WILD * _median(distances, weights)) / (weights @ distances))


def _median(values: Floats, weights: Floats) -> float:
    values, weights = values[weights > 0], weights[weights > 0]
    unequal = weights if weights.min() < weights.max() else None  # Equal weights need no sort.
    return float(np.quantile(values, 0.5, weights=unequal, method="inverted_cdf"))


def _gap_after_moving_bias(objective: Objective, solution: Solution, move: float) -> float:
    scores = objective.matrix.times(solution.plane)
    before = objective.value(solution.plane, scores.__getitem__)
    after = objective.value(solution.plane, lambda rows: scores[rows] + move)
    return solution.gap + (1 + solution.gap) * (after / before - 1) if after > before else solution.gap
