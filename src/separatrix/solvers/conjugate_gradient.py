"""Solving a symmetric positive definite system from products alone."""

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.hessian import Operator


def conjugate_gradient(
    times: Operator, precondition: Operator, target: Floats, accuracy: float, max_products: int
) -> tuple[Floats, int, bool]:
    """Shrink the preconditioned squared residual by `accuracy`. Return the answer, products, and success."""
    answer, residual = np.zeros(target.shape), target.copy()
    direction = precondition(residual)
    size = first_size = np.vdot(residual, direction)
    for product in range(1, max_products + 1):
        image = times(direction)
        curvature = np.vdot(direction, image)
        if not curvature > 1e-14 * size:  # Flat this way: only the line search can tell how far to go.
            return (answer if product > 1 else direction), product, size <= accuracy * first_size
        answer += size / curvature * direction
        residual -= size / curvature * image
        preconditioned = precondition(residual)
        size, last_size = np.vdot(residual, preconditioned), size
        if size <= accuracy * first_size:
            return answer, product, True
        direction *= size / last_size
        direction += preconditioned
    return answer, max_products, False
