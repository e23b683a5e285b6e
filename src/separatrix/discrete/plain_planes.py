"""Swapping a proved plane for one that is easier to use: small whole weights, or at least floats."""

from fractions import Fraction

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from separatrix.core.types import Bools, Data, Floats
from separatrix.discrete.integer_systems import Tick
from separatrix.discrete.proofs import Plane, exact_scores, wrong_rows

_MOST_BOOLEAN_COLUMNS = 20
_ROWS_AT_ONCE, _MOST_NODES = 64, 200
# Each multiple of a plane rounds differently.
_MULTIPLES = range(1, 40, 2)


def plainest(X: Data, sides: Bools, plane: Plane, tick: Tick) -> Plane:
    """Return a plane that is a proof too, or this one."""
    if not plane[:-1].any():
        return plane.astype(np.float64)
    if X.shape[1] <= _MOST_BOOLEAN_COLUMNS and np.isin(X.data if sparse.issparse(X) else X, (0, 1)).all():
        whole = _whole_weights(X.toarray() if sparse.issparse(X) else X, sides, plane, tick)
        if whole is not None:
            return whole
    if plane.dtype != object and _predicts(X, sides, plane):
        return plane
    for multiple in _MULTIPLES:
        rounded = in_floats(X, sides, plane, tick, multiple)
        if _predicts(X, sides, rounded) and not len(wrong_rows(X, sides, rounded, tick)):
            return rounded
    return plane


def in_floats(X: Data, sides: Bools, plane: Plane, tick: Tick, multiple: int = 1) -> Floats:
    """Round the weights, and put the bias midway between the classes, or else on the nearest negative row."""
    weights = (plane[:-1] / np.abs(plane[:-1]).max() * multiple).astype(np.float64)
    scores = X @ weights
    nearest = np.array([np.where(sides, scores, np.inf).argmin(), np.where(sides, -np.inf, scores).argmax()])
    middle = float(sum(exact_scores(X, nearest, np.append(weights, 0), tick)) / Fraction(2))
    return np.append(weights, 0 - (middle if middle < scores[nearest[0]] else scores[nearest[1]]))


def _predicts(X: Data, sides: Bools, plane: Floats) -> bool:
    return bool(((X @ plane[:-1] + plane[-1] > 0) == sides).all())


def _whole_weights(X: Floats, sides: Bools, plane: Plane, tick: Tick) -> Floats | None:
    """Seek the least total of whole weights with the plane's signs. The bias then ends in a half."""
    directions, signs = np.append(np.where(plane[:-1] < 0, -1, 1), 1), np.where(sides, 1, -1)
    is_weight = np.append(np.ones(X.shape[1]), 0)
    rows = np.array([sides.argmax(), sides.argmin()])
    while True:
        tick()
        signed = np.column_stack([X[rows], np.ones(len(rows))]) * directions * signs[rows, None]
        found = milp(
            is_weight,
            constraints=LinearConstraint(signed, lb=sides[rows].astype(float)),
            integrality=np.ones(len(is_weight)),
            bounds=Bounds(np.where(is_weight, 0, -np.inf), np.inf),
            options={"node_limit": _MOST_NODES},
        )
        if found.x is None:
            return None
        whole: Floats = np.round(found.x) * directions + (is_weight - 1) / 2
        if not len(wrong := wrong_rows(X, sides, whole, tick)):
            return whole
        rows = np.union1d(rows, wrong[:: 1 + len(wrong) // _ROWS_AT_ONCE])
