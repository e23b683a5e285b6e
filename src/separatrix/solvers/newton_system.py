"""Newton steps for as little work as will do.

Conjugate gradients start with a diagonal preconditioner. The work that they spend earns credit, which
buys a better or fresher one. So easy problems never pay for a Gram matrix, and hard ones soon get it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.sampling import Sampler
from separatrix.objectives.objective import Objective
from separatrix.solvers.conjugate_gradient import conjugate_gradient
from separatrix.solvers.preconditioners import (
    CoupledGram,
    Diagonal,
    Gram,
    GramPerClass,
    IllConditionedError,
    Preconditioner,
)

ROWS_PER_UNKNOWN = 16
# What Python adds to each product or factorisation, in the nanoseconds of `Matrix` costs.
_CALL_COST = 30_000
_LOSS_COST = 12
_FLOAT32_UNKNOWNS = 100
_FIXED_BYTES = 120e6
LOG = False
HV = 2.5


class Option(NamedTuple):
    rank: int
    cost: float
    n_rows: int
    # The share of the error that one step leaves, if the objective is quadratic.
    error: float
    build: Callable[[type[np.floating[Any]]], Preconditioner]


class NewtonSystem:
    def __init__(self, objective: Objective) -> None:
        matrix = objective.matrix
        self._n_planes = n_planes = int(np.prod(objective.loss.shape))
        self._sampler = Sampler(objective)
        self.step_cost = (
            2 * matrix.product_cost(matrix.n_rows, n_planes)
            + _LOSS_COST * matrix.n_rows * n_planes
            + 3 * _CALL_COST
        )
        self._bytes = _FIXED_BYTES + matrix.size
        self._credit = 0.0
        self._rank = -1
        self._float32 = (matrix.n_columns + 1) * n_planes >= _FLOAT32_UNKNOWNS
        self.preconditioner: Preconditioner | None = None
        self.best_cost = 0.0

    def hessian(self, iterate: Iterate) -> Hessian:
        return Hessian(iterate, self._sampler)

    def solve(
        self, hessian: Hessian, gradient: Floats, accuracy: float, *, exact: bool = False
    ) -> tuple[Floats, bool]:
        """Return a step that leaves `accuracy` of the quadratic model's error, and whether it surely does.

        An `exact` step uses every row, float64, and the best preconditioner, freshly made.
        """
        options = self._options(hessian)
        self.best_cost = options[-1].cost
        affordable = [o for o in options if exact or o.cost <= self._credit + self.step_cost or o.rank == 0]
        option, error = affordable[-1], 1.0
        if option.rank >= self._rank or exact:
            self._build(option, exact)
            error = option.error
        if error <= accuracy:
            if LOG:
                print("   direct", option.rank, option.n_rows)
            return self._precondition(-gradient), True
        times, product_cost = hessian.operator(np.inf if exact else HV * options[-1].n_rows)
        product_cost += _CALL_COST + gradient.size * (5 + (self._rank > 0) * len(gradient) / 4)
        if exact or len(options) == 1:
            limit = 100 + 2 * min(gradient.size, 1000)
            accuracy **= 2 if exact and self._rank == 0 else 1
        else:
            wanted = options[min(self._rank + 1, len(options) - 1)]
            limit = 5 + int(wanted.cost / product_cost)
        step, products, solved = conjugate_gradient(times, self._precondition, -gradient, accuracy, limit)
        self._credit += (products - 1) * product_cost
        if LOG:
            print(
                "   cg",
                "rank",
                self._rank,
                "fresh" if option.rank >= self._rank else "",
                products,
                "f32",
                self._float32,
                "exact",
                exact,
            )
        return step, solved

    def _precondition(self, residual: Floats) -> Floats:
        assert self.preconditioner is not None
        step = self.preconditioner.solve(residual)
        # Softmax is blind to what all classes share, and the penalty wants none of it.
        return step if step.ndim == 1 else step - step.mean(axis=1, keepdims=True)

    def _build(self, option: Option, exact: bool) -> None:
        self.preconditioner = None  # Frees the old factor before the new one is made.
        try:
            self.preconditioner = option.build(np.float32 if self._float32 and not exact else np.float64)
        except IllConditionedError:
            self._float32 = False
            self.preconditioner = option.build(np.float64)
        self._rank = option.rank
        self._credit = max(0.0, self._credit - max(0.0, option.cost - self.step_cost))

    def _options(self, hessian: Hessian) -> list[Option]:
        """List the preconditioners that fit in memory, from the cheapest to the best."""
        objective, n_planes = hessian.objective, self._n_planes
        matrix, width = objective.matrix, objective.matrix.n_columns + 1
        traces = hessian.traces

        def sized(unknowns: int, row_cost: float, copies: int = 1) -> tuple[float, int, float]:
            count = max(
                ROWS_PER_UNKNOWN * unknowns,
                min(int(self.step_cost / 4 / row_cost / copies), 2000 * unknowns),
                1000,
            )
            cost = copies * (
                min(count, hessian.n_curved) * row_cost + unknowns**2 * (2 + unknowns / 150) + _CALL_COST
            )
            return cost, count, unknowns / count if count < hessian.n_curved else 0.0

        count = max(ROWS_PER_UNKNOWN * width, 1000)
        options = [
            Option(
                0,
                0,
                count,
                1,
                lambda _: Diagonal(objective, hessian.sampler.draw(traces, count, traces / n_planes)),
            )
        ]
        if 8 * width**2 * (n_planes + 3) <= self._bytes:
            cost, rows, error = sized(width, matrix.gram_cost(count) / count, n_planes)
            if n_planes == 1:
                options.append(
                    Option(1, cost, rows, error, lambda dtype: Gram(objective, hessian.sample(rows), dtype))
                )
            else:
                options.append(Option(1, cost, rows, 1, lambda dtype: GramPerClass(hessian, rows, dtype)))
        unknowns = width * n_planes
        if n_planes > 1 and 8 * unknowns**2 * 4 <= self._bytes:
            cost, all_rows, error = sized(unknowns, unknowns * (1 + unknowns / 200))
            options.append(
                Option(2, cost, all_rows, error, lambda dtype: CoupledGram(hessian, all_rows, dtype))
            )
        return options
