"""One pass of dual coordinate descent over rows in a given order."""

from typing import NamedTuple

from separatrix.core.compile import kernel, struct
from separatrix.core.types import Floats, Ints
from separatrix.matrix.rows import Rows, add_to, add_to_each, dot, dot_each
from separatrix.objectives.dual_steps import HingeStep, LogisticStep, SoftmaxStep

_AHEAD = 2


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
    rows: Rows, step: HingeStep | LogisticStep, state: DualState, order: Ints, enough_slack: float
) -> tuple[int, float, float]:
    """Move the rows that still matter to the front of `order`. Return their count, the gap met, and the worst miss."""
    plane, duals, costs, stiffness, bias_gain = state
    kept, total_gap, worst = 0, 0.0, 0.0
    for k in range(len(order)):
        if k + _AHEAD < len(order):
            rows.prefetch(order[k + _AHEAD])
        i = order[k]
        score = dot(rows, i, plane) + plane[-1]
        slack = step.slack(step.signs[i], score, duals[i])
        if slack > enough_slack:
            continue
        order[kept] = i
        kept += 1
        worst = max(worst, -slack)
        dual, gap = step.solve(step.signs[i], score, duals[i], stiffness[i])
        total_gap += costs[i] * gap
        if dual != duals[i]:
            change = costs[i] * (duals[i] - dual)
            add_to(rows, i, change, plane)
            plane[-1] += bias_gain * change
            duals[i] = dual
    return kept, total_gap, worst


@kernel
def sweep_each(
    rows: Rows, step: HingeStep | SoftmaxStep, state: DualState, order: Ints, work: Floats, gaps: Floats
) -> None:
    """One read of a row serves every class. `work` is scratch space: six rows, with a column per class."""
    planes, duals, costs, stiffness, bias_gain = state
    scores, changes = work[4], work[5]
    for k in range(len(order)):
        if k + _AHEAD < len(order):
            rows.prefetch(order[k + _AHEAD])
        i = order[k]
        dot_each(rows, i, planes, scores)
        step.solve_each(i, scores, duals[i], stiffness[i], work)
        moved = 0.0
        for c in range(len(gaps)):
            changes[c] = costs[i] * (duals[i, c] - work[0, c])
            moved += abs(changes[c])
            gaps[c] += costs[i] * work[1, c]
            duals[i, c] = work[0, c]
        if moved:
            add_to_each(rows, i, changes, bias_gain, planes)
