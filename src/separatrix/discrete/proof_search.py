"""Finding a plane or a witness for two classes. Few rows decide, so a working set of them is kept."""

import numpy as np
from scipy import sparse

from separatrix.core.errors import SeparatrixError
from separatrix.core.types import Bools, Data, Floats, Ints
from separatrix.discrete.integer_systems import Tick
from separatrix.discrete.nearest_point import cancelling_amounts, exact_answer, float_guess
from separatrix.discrete.proofs import Plane, Witness, checked_witness, dense_rows, wrong_rows

# With more rows and columns than this, many rows may touch the margin, and an SVM finds a plane sooner.
_WIDE = 100
# Limits on the working set: its cells, and its cells times its shorter side, which is what a step costs.
_MOST_CELLS, _MOST_WORK = 10_000_000, 2_000_000_000


class UndecidedError(SeparatrixError):
    """Neither a plane nor a witness was proved within the limits."""


def prove(X: Data, sides: Bools, tick: Tick) -> Plane | Witness:
    """Return a proof that has passed its check. X is a float64 array or CSR array."""
    if sides.all() or not sides.any():
        return np.append(np.zeros(X.shape[1]), 1.0 if sides.all() else -1.0)
    if witness := _contradiction(X, sides, tick):
        return witness
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(sides))[: 4 * _WIDE]
    if X.shape[1] > _WIDE and len(sides) > _WIDE:
        plane = _svm_plane(X, sides)
        if not len(wrong := wrong_rows(X, sides, plane, tick)):
            return plane
        # The worst rows alone are split by the flipped plane, so others inside the margin join them.
        inside = np.flatnonzero((X @ plane[:-1] + plane[-1]) * np.where(sides, 1, -1) < 0.9)
        rows = np.union1d(wrong[:_WIDE], rng.permutation(inside)[: 2 * _WIDE])
    while True:
        tick()
        proof, support, wrong = _attempt(X, sides, rows, tick)
        if proof is not None:
            return proof
        added = wrong[: max(_WIDE, len(support))]
        rows = np.union1d(rows, added)
        if not _fits(X, rows):
            rows = np.union1d(support, added[: max(_WIDE, len(support) // 3)])


def _attempt(X: Data, sides: Bools, rows: Ints, tick: Tick) -> tuple[Plane | Witness | None, Ints, Ints]:
    """Settle the working set. Return a proof for all rows, or the rows that bind and those yet to be met."""
    if not _fits(X, rows):
        raise UndecidedError(
            "Separability is undecided: no plane was found, and the rows that stand in its way are too many "
            "and too wide to settle exactly. Try fewer columns."
        )
    cells, columns = dense_rows(X, rows)
    support, small = float_guess(cells, sides[rows])
    if small is None:
        amounts = cancelling_amounts(dense_rows(X, rows[support])[0], sides[rows[support]], tick)
        if amounts is not None and (witness := checked_witness(X, sides, rows[support], amounts, tick)):
            return witness, rows, rows
    elif np.isfinite(small).all():
        plane = _widened(small, columns, X.shape[1])
        wrong = wrong_rows(X, sides, plane, tick)
        if not np.isin(wrong, rows).any():
            return None if len(wrong) else plane, rows[support], wrong
    support, amounts, exact = exact_answer(cells, sides[rows], support, tick)
    if exact is None:
        return checked_witness(X, sides, rows[support], amounts, tick), rows, rows
    plane = _widened(exact, columns, X.shape[1])
    wrong = wrong_rows(X, sides, plane, tick)
    return None if len(wrong) else plane, rows[support], wrong


def _fits(X: Data, rows: Ints) -> bool:
    width = len(np.unique(X[rows].indices)) if sparse.issparse(X) else X.shape[1]
    cells = len(rows) * width
    return bool(cells <= _MOST_CELLS and cells * min(len(rows), width) <= _MOST_WORK)


def _widened(plane: Plane, columns: Ints, width: int) -> Plane:
    wide = np.zeros(width + 1, plane.dtype)
    wide[np.append(columns, width)] = plane
    return wide


def _contradiction(X: Data, sides: Bools, tick: Tick) -> Witness | None:
    """Look for one point with both labels: the shortest witness, and the commonest."""
    keys = X @ np.random.default_rng(0).random(X.shape[1])
    up, down = np.flatnonzero(sides), np.flatnonzero(~sides)
    _, ups, downs = np.intersect1d(keys[up], keys[down], return_indices=True)
    for pair in np.column_stack([up[ups], down[downs]])[:_WIDE]:
        if witness := checked_witness(X, sides, pair, np.ones(2, object), tick):
            return witness
    return None


def _svm_plane(X: Data, sides: Bools) -> Floats:
    """Fit an SVM with almost no penalty, on columns of one size."""
    # These bring in Numba, which narrow data does without.
    from separatrix.matrix.intake import as_matrix
    from separatrix.objectives.losses import SquaredHinge
    from separatrix.objectives.penalty import FREE_BIAS, Penalty
    from separatrix.objectives.task import Task
    from separatrix.solvers.choose import solve
    from separatrix.solvers.solution import Stopping

    sizes = (
        (X.max(axis=0).toarray() - X.min(axis=0).toarray()).ravel()
        if sparse.issparse(X)
        else np.ptp(X, axis=0)
    )
    scales = 1 / np.where(sizes > 1e-200, sizes, np.inf)
    matrix = as_matrix(X @ sparse.diags_array(scales) if sparse.issparse(X) else X * scales)
    signs, plane, starts = np.where(sides, 1, -1), np.zeros(X.shape[1] + 1), None
    for strength in (1e-2, 1e-5, 1e-8):
        task = Task(
            matrix, sides.astype(np.int16), 2, np.ones(len(sides)), SquaredHinge, Penalty(strength, FREE_BIAS)
        )
        solution = solve(task, starts, Stopping(tol=0.01, max_iter=200), seed=0)[0]
        earlier, plane, starts = plane, solution.plane, [solution.start]
        is_settled = np.linalg.norm(plane) < 1.1 * np.linalg.norm(earlier)
        if is_settled or (matrix.times(plane) * signs).min() > 0:
            break
    return np.asarray(plane * np.append(scales, 1))
