"""A lower bound in any dimension: sets of rows that no plane gets all right, and that share no weight."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import nnls

from separatrix.core import progress
from separatrix.core.types import Floats, Ints
from separatrix.discrete.min_error.boxes import round_basis
from separatrix.discrete.min_error.reading import Rows, cancel

# A conflict is sought among this many rows per column that are near the plane, and as many others.
_POOL = 12


def pack_conflicts(rows: Rows, margins: Floats, rng: np.random.Generator) -> Iterator[float]:
    """Yield a rising bound, once for each row that a good plane, which has these margins, gets wrong.

    Each is set against rows that the plane gets right, as a conflict with two errors in it wastes one.
    """
    Z = rows.centred @ round_basis(rows.centred)
    Z /= np.linalg.norm(Z, axis=1, keepdims=True)
    nearest, left, bound = np.argsort(np.abs(margins)), rows.weights.copy(), 0.0
    size, is_right = _POOL * Z.shape[1], margins > 0
    for row in nearest[~is_right[nearest]]:
        for helpers in (is_right, np.arange(len(Z)) != row):
            while left[row] > 0:
                progress.report("finding rows that no plane gets all right")
                pool = nearest[((left > 0) & helpers)[nearest]]
                if len(pool) > 2 * size:
                    pool = np.append(pool[:size], rng.choice(pool[size:], size, replace=False))
                conflict = _conflict(Z, pool, row)
                if conflict is None or not cancel(rows.exact[conflict]):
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
        amounts, distance = nnls(Z[pool].T, -Z[row])
    except RuntimeError:  # It cycled.
        return None
    return np.append(pool[amounts > 1e-11], row) if distance < 1e-7 else None
