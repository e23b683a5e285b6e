"""One pass of dual coordinate descent over rows in a given order. A `step` is one of `dual_steps`."""

from typing import Any, NamedTuple

from separatrix.core.compile import kernel, struct
from separatrix.core.lanes import prefetch
from separatrix.core.types import Floats, Ints
from separatrix.matrix.rows import (
    Rows,
    add_to,
    add_to_each,
    dot_ahead,
    dot_each,
    prefetch_planes,
    prefetch_row,
)

_AHEAD = 2
# Up to this many weights stay in cache by themselves.
_CACHED_WEIGHTS = 2_000_000


@struct
class DualState(NamedTuple):
    """The plane is −Σ cost × dual × row, where the bias is a column whose square is `bias_gain`."""

    plane: Floats
    duals: Floats
    costs: Floats
    stiffness: Floats
    bias_gain: float


@kernel
def sweep(
    rows: Rows, step: Any, state: DualState, order: Ints, enough_slack: float
) -> tuple[int, float, float]:
    """Move the rows that still matter to the front of `order`.

    Return their count, the gap met on the way, and the worst miss.
    """
    plane, duals, costs, stiffness, bias_gain = state
    kept, total_gap, worst = 0, 0.0, 0.0
    for k in range(len(order)):
        i = order[k]
        score = dot_ahead(rows, i, plane, order[min(k + _AHEAD, len(order) - 1)]) + plane[-1]
        slack = step.slack(step.targets[i], score, duals[i])
        if slack > enough_slack:
            continue
        order[kept] = i
        kept += 1
        worst = max(worst, -slack)
        dual, gap = step.solve(step.targets[i], score, duals[i], stiffness[i])
        total_gap += costs[i] * gap
        if dual != duals[i]:
            change = costs[i] * (duals[i] - dual)
            add_to(rows, i, change, plane)
            plane[-1] += bias_gain * change
            duals[i] = dual
    return kept, total_gap, worst


@kernel
def sweep_each(rows: Rows, step: Any, state: DualState, order: Ints, work: Floats, totals: Floats) -> None:
    """One read of a row serves every class. Add each class's gap met, and its pulls, to the rows of `totals`.

    `work` is scratch space: six rows, with a column per class.
    """
    planes, duals, costs, stiffness, bias_gain = state
    best, gaps, scores, changes = work[0], work[1], work[4], work[5]
    total_gaps, total_pulls = totals[0], totals[1]
    for k in range(len(order)):
        if k + _AHEAD < len(order):
            prefetch_row(rows, order[k + _AHEAD], 256)
            for c in range(0, len(scores), 8):
                prefetch(duals, order[k + _AHEAD] * len(scores) + c)
            if planes.size > _CACHED_WEIGHTS:
                prefetch_planes(rows, order[k + 1], planes)
        i = order[k]
        own, cost, moved = duals[i], costs[i], 0.0
        dot_each(rows, i, planes, scores)
        step.solve_each(i, scores, own, stiffness[i], work)
        for c in range(len(scores)):
            total_gaps[c] += cost * gaps[c]
            total_pulls[c] += cost * abs(best[c])
        for c in range(len(scores)):
            changes[c] = cost * (own[c] - best[c])
            moved += abs(changes[c])
            own[c] = best[c]
        if moved:
            add_to_each(rows, i, changes, bias_gain, planes)


@kernel
def average(left: Floats, right: Floats) -> None:
    """Set both to their mean."""
    for j in range(len(left)):
        left[j] = right[j] = (left[j] + right[j]) / 2
