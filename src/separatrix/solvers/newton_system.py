"""Newton steps for as little work as will do.

Conjugate gradients start with a diagonal preconditioner. The work that they spend earns credit, which
buys a better or fresher one. So easy problems never pay for a Gram matrix, and hard ones soon get it.
"""

import math

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.objective import Objective
from separatrix.objectives.sampling import Sampler
from separatrix.solvers.cholesky import IllConditionedError
from separatrix.solvers.conjugate_gradient import conjugate_gradient
from separatrix.solvers.preconditioner_menu import CALL_COST, Option, menu
from separatrix.solvers.preconditioners import Preconditioner

_LOSS_COST = 12
# With only a diagonal preconditioner, an exact step costs about this many ordinary ones.
_DIAGONAL_EXACT_STEPS = 4
# Below this many unknowns, float32 saves too little.
_FLOAT32_UNKNOWNS = 100
# Products with the Hessian read at least this many times the rows that its preconditioner did.
_PRODUCT_ROWS = 2.5


class NewtonSystem:
    def __init__(self, objective: Objective) -> None:
        matrix, n_planes = objective.matrix, objective.n_planes
        self.sampler = Sampler(objective)
        self.preconditioner: Preconditioner | None = None
        self.step_cost = (
            2 * matrix.product_cost(matrix.n_rows, n_planes)
            + _LOSS_COST * matrix.n_rows * n_planes
            + 3 * CALL_COST
        )
        self.exact_cost = 0.0
        # Whether the preconditioner was made for nearly the next Hessian, as that of another fold is.
        self.is_fresh = False
        self._credit, self._rank, self._error = 0.0, 0, 1.0
        self._float32 = (matrix.n_columns + 1) * n_planes >= _FLOAT32_UNKNOWNS

    def solve(
        self, hessian: Hessian, gradient: Floats, accuracy: float, *, exact: bool = False
    ) -> tuple[Floats, bool]:
        """Return a step that leaves `accuracy` of the quadratic model's error, and whether it got there.

        An `exact` step uses every row, float64, and the best preconditioner, freshly made.
        """
        options = menu(hessian, self.step_cost)
        self.exact_cost = options[-1].cost or _DIAGONAL_EXACT_STEPS * self.step_cost
        # With so few rows each holds up a direction of its own, and a stale or crude preconditioner
        # would hide from conjugate gradients that only the penalty is left there.
        few_rows = hessian.n_curved <= 2 * len(gradient)
        is_fresh, self.is_fresh = self.is_fresh and self._rank > 0 and not (exact or few_rows), False
        if not is_fresh:
            self._error = self._refresh(options, exact, few_rows)
        if self._error <= accuracy:
            return self.precondition(-gradient), True
        n_rows = _PRODUCT_ROWS * max(option.n_rows for option in options)
        if self._rank == 0:  # A sample's noise would undo the many products that a diagonal needs.
            accuracy *= 1e-4 if exact else 1e-2 if few_rows else 1
            n_rows = max(n_rows, len(gradient) / accuracy)
        times, cost = hessian.operator(math.inf if exact else n_rows, rough=self._float32 and not exact)
        factor_width = min(len(gradient), hessian.n_curved) if self._rank else 0
        cost += CALL_COST + gradient.size * (5 + factor_width / 4)
        limit = 100 + 2 * min(gradient.size, 1000)
        if not exact and len(options) > 1:  # Stop once the work would have bought a better preconditioner.
            wanted = next((option for option in options if option.rank > self._rank), options[-1])
            limit = min(limit, 5 + int(wanted.cost / cost))
        step, products, solved = conjugate_gradient(times, self.precondition, -gradient, accuracy, limit)
        self._credit += (products - 1) * cost + self.step_cost / 4
        return step, solved

    def precondition(self, residual: Floats) -> Floats:
        assert self.preconditioner is not None
        step = self.preconditioner.solve(residual)
        # Softmax is blind to what all classes share, and the penalty wants none of it.
        return step if step.ndim == 1 else step - step.mean(axis=1, keepdims=True)

    def _refresh(self, options: list[Option], exact: bool, must: bool) -> float:
        """Build the best option that the credit buys, unless a better one is at hand. Return its error."""
        funds = math.inf if exact else self._credit + self.step_cost
        option = [o for o in options if o.cost <= funds or (must and o.rank <= self._rank)][-1]
        if option.rank < self._rank and not (exact or must):
            return 1
        self.preconditioner = None  # Frees the old factor before the new one is made.
        try:
            self.preconditioner = option.build(np.float32 if self._float32 and not exact else np.float64)
        except IllConditionedError:
            self._float32 = False
            self.preconditioner = option.build(np.float64)
        self._rank = option.rank
        self._credit = max(0, self._credit - max(0, option.cost - self.step_cost))
        return option.error
