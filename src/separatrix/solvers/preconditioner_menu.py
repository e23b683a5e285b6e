"""Which preconditioners fit in memory, and what each costs, in the nanoseconds of `Matrix` costs.

Costs come from shapes, never from a clock, so that the same input always takes the same path.
"""

from collections.abc import Callable
from typing import NamedTuple

from separatrix.objectives.hessian import Hessian
from separatrix.solvers.preconditioners import (
    CoupledGram,
    Diagonal,
    FloatType,
    Gram,
    GramPerClass,
    Preconditioner,
    RowSpace,
)

# What Python adds to each product or factorisation.
CALL_COST = 30_000
# A Gram matrix from r rows per unknown leaves about 1/r of the error after a step.
ROWS_PER_UNKNOWN = 16
_MOST_ROWS_PER_UNKNOWN = 2000
_FEWEST_ROWS = 1000
_BLOCK_THRIFT = 2
WIDE_SHARE = 0.01


class Option(NamedTuple):
    rank: int
    cost: float
    n_rows: int
    # The share of the quadratic model's error that it leaves with no conjugate gradients, when fresh.
    error: float
    build: Callable[[FloatType], Preconditioner]


def menu(hessian: Hessian, step_cost: float) -> list[Option]:
    """List the options from the cheapest to the best. Cheap Gram matrices get rows worth part of a step."""
    objective, n_curved, traces = hessian.objective, hessian.n_curved, hessian.traces
    matrix, n_planes, width = objective.matrix, objective.n_planes, objective.matrix.n_columns + 1
    # Factors are mostly float32, and only hard problems buy large ones, so they get twice the usual room.
    numbers = 2 * matrix.spare_bytes / 4

    def sized(unknowns: int, row_cost: float, copies: int = 1) -> tuple[float, int, float]:
        affordable = min(int(step_cost / 4 / row_cost / copies), _MOST_ROWS_PER_UNKNOWN * unknowns)
        # Blocks that ignore each other are rough anyway, and gain little from more rows.
        count = max(
            max(ROWS_PER_UNKNOWN * unknowns, few) // (1 if copies == 1 else _BLOCK_THRIFT), affordable
        )
        cost = copies * (min(count, n_curved) * row_cost + _factor_cost(unknowns))
        return cost, count, unknowns / count if count < n_curved else 0.0

    # With no penalty, a direction that a sample missed would have no curvature at all.
    few = max(ROWS_PER_UNKNOWN * width, _FEWEST_ROWS) if objective.penalty.strength else matrix.n_rows
    # With fewer rows than columns, most directions have the penalty's curvature alone. Scaling every
    # column in full would scatter that one eigenvalue.
    share = WIDE_SHARE if n_curved < width else 1.0

    def diagonal(_: FloatType) -> Preconditioner:
        return Diagonal(objective, hessian.sampler.draw(traces, few, traces / n_planes), share)

    options = [Option(0, 0, few, 1, diagonal)]
    if width**2 * (n_planes + 3) <= numbers:
        cost, count, error = sized(width, matrix.gram_cost(few) / few, n_planes)
        if n_planes == 1:
            options.append(
                Option(1, cost, count, error, lambda dtype: Gram(objective, hessian.sample(count), dtype))
            )
        else:
            options.append(Option(1, cost, count, 1, lambda dtype: GramPerClass(hessian, count, dtype)))
    if n_planes == 1 and 0 < n_curved < width and 4 * n_curved**2 <= numbers and objective.penalty.strength:
        cost = (
            matrix.product_cost(matrix.n_rows, n_curved)
            + 3 * n_curved * width
            + _factor_cost(n_curved)
            + 4 * step_cost
        )
        if len(options) == 1 or cost < options[1].cost:
            options[1:] = [Option(1, cost, few, 1, lambda _: RowSpace(objective, hessian.sample(few)))]
    if n_planes > 1 and 4 * (unknowns := width * n_planes) ** 2 <= numbers:
        cost, rows, error = sized(unknowns, unknowns * (1 + unknowns / 200))
        options.append(Option(2, cost, rows, error, lambda dtype: CoupledGram(hessian, rows, dtype)))
    return options


def _factor_cost(size: int) -> float:
    return size**2 * (2 + size / 150) + CALL_COST
