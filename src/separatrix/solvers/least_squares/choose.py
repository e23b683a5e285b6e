"""From a least-squares problem to its planes, by the quickest method that is accurate for it."""

from collections.abc import Iterator

import numpy as np

from separatrix.core.threads import serial_blas
from separatrix.core.types import Floats
from separatrix.solvers.least_squares.iterative import by_iteration
from separatrix.solvers.least_squares.normal_equations import by_normal_equations
from separatrix.solvers.least_squares.problem import Answer, Problem
from separatrix.solvers.least_squares.qr import by_qr
from separatrix.solvers.least_squares.row_space import by_row_space
from separatrix.solvers.solution import Stopping

# A sparse X is read as if dense if it then has this many cells, or if it is a quarter full.
_DENSE_CELLS = 1e8
# float32 halves a Gram matrix's cost, and adds a few products with X to win the digits back.
_FLOAT32_PRODUCTS, _FLOAT32_COST = 12, 2e7


def solve(problem: Problem, alphas: Floats, stopping: Stopping, *, positive: bool = False) -> Answer:
    """Minimise the problem for each target and its alpha. `stopping` matters only where no factor fits."""
    # Each method checks its own accuracy, which overflow never passes.
    with serial_blas(), np.errstate(all="ignore"):
        answer = next(filter(None, _direct_attempts(problem, alphas, positive)), None)
        return answer or by_iteration(problem, alphas, stopping, positive=positive)


def _direct_attempts(problem: Problem, alphas: Floats, positive: bool) -> Iterator[Answer | None]:
    matrix = problem.matrix
    height, width = len(problem.sample.rows), matrix.n_columns
    room, side = matrix.spare_bytes / 8, min(height, width)
    may_densify = height * width <= max(_DENSE_CELLS, 4 * matrix.size)
    if not positive and side**2 <= room:
        if height > width:
            if alphas.all() and _float32_pays(problem):
                yield by_normal_equations(problem, alphas, np.float32)
            yield by_normal_equations(problem, alphas, np.float64)
        elif may_densify:
            yield by_row_space(problem, alphas)
    if may_densify and width * (width if positive and alphas.any() else side) <= room:
        yield by_qr(problem, alphas, positive=positive)


def _float32_pays(problem: Problem) -> bool:
    matrix, n_rows = problem.matrix, len(problem.sample.rows)
    products = _FLOAT32_PRODUCTS * matrix.product_cost(n_rows, problem.targets.shape[1])
    return not matrix.is_sparse and matrix.gram_cost(n_rows) > products + _FLOAT32_COST
