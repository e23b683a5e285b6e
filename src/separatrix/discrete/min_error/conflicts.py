"""A lower bound in any dimension: sets of rows that no plane gets all right, and that share no weight."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import nnls

from separatrix.core import progress
from separatrix.core.types import Floats, Ints
from separatrix.discrete.min_error.boxes import round_basis
from separatrix.discrete.min_error.reading import Rows, cancel

# A conflict is sought among this many rows per column that are near the plane, and as many others.
_POOL = 20
# Least squares turns to short rows last.
_RELUCTANCE = 1e-3


def pack_conflicts(rows: Rows, margins: Floats, rng: np.random.Generator) -> Iterator[float]:
    """Yield a rising bound, once for each row that a good plane, which has these margins, gets wrong.

    Each is set against right rows where it can be, as a conflict with two errors in it wastes one.
    """
    Z = rows.centred @ round_basis(rows.centred)
    Z /= np.linalg.norm(Z, axis=1, keepdims=True)
    nearest, left, bound = np.argsort(np.abs(margins)), rows.weights.copy(), 0.0
    size, is_right = _POOL * Z.shape[1], margins > 0
    Z[~is_right] *= _RELUCTANCE
    for row in nearest[~is_right[nearest]]:
        while left[row] > 0:
            progress.report("finding rows that no plane gets all right")
            pool = nearest[(left[nearest] > 0) & (nearest != row)]
            if len(pool) > 2 * size:
                pool = np.append(pool[:size], rng.choice(pool[size:], size, replace=False))
            conflict = _conflict(Z, pool, row)
            if conflict is None or not (
                _clearly_cancel(rows.centred[conflict]) or cancel(rows.exact[conflict])
            ):
                break
            share = float(left[conflict].min())
            left[conflict] -= share
            bound += share
        yield bound


def _conflict(Z: Floats, pool: Ints, row: int) -> Ints | None:
    """Return rows of the pool that seem to cancel this row, and then the row itself."""
    if not len(pool):
        return None
    try:
        amounts, distance = nnls(Z[pool].T, -Z[row] / _RELUCTANCE)
    except RuntimeError:  # It cycled.
        return None
    return np.append(pool[amounts > 1e-11], row) if distance < 1e-7 else None


def _clearly_cancel(rows: Floats) -> bool:
    """Prove what `cancel` does, far sooner, if the multiples are positive beyond any rounding."""
    if len(rows) != rows.shape[1] + 1:
        return False
    system, target, rounding = rows[:-1].T, -rows[-1], 2 * (len(rows) + 2) * np.finfo(np.float64).eps
    try:
        inverse = np.linalg.inv(system)
    except np.linalg.LinAlgError:
        return False
    amounts = inverse @ target
    defect = np.abs(np.eye(len(system)) - inverse @ system) + rounding * np.abs(inverse) @ np.abs(system)
    residual = np.abs(target - system @ amounts) + rounding * (
        np.abs(system) @ np.abs(amounts) + np.abs(target)
    )
    # With a defect under a half, the amounts are off by at most twice the inverse times the residual.
    return bool(defect.sum(axis=1).max() < 0.4 and amounts.min() > 2 * (np.abs(inverse) @ residual).max())
