"""The point nearest the origin in the hull of the signed rows, y × (x, 1), for a few rows.

If that point is the origin, its weights are a witness. If not, it is the normal of a separating plane.
Floats find it first. Where they are wrong, Wolfe's method goes on from their answer in whole numbers.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.linalg import lstsq
from scipy.optimize import nnls

from separatrix.core.types import Bools, Floats, Ints
from separatrix.discrete.integer_systems import Tick, Wholes, as_wholes, primes, solve

# In standardised columns, a nearer point may be the origin.
_NEAR = 1e-11


class Guess(NamedTuple):
    support: Ints  # The rows that the point is a mean of.
    plane: Floats | None  # None if the point seems to be the origin.


def float_guess(cells: Floats, sides: Bools) -> Guess:
    centre = np.median(cells, axis=0)
    spreads = np.abs(cells - centre).max(axis=0)
    spreads[spreads < 1e-200] = np.inf
    signed = (
        np.column_stack([(cells - centre) / spreads, np.ones(len(cells))]) * np.where(sides, 1, -1)[:, None]
    )
    system, target = np.vstack([signed.T, np.ones(len(cells))]), np.append(np.zeros(signed.shape[1]), 1)
    try:
        amounts, distance = nnls(system, target, maxiter=10 * len(cells))
    except RuntimeError:  # Rounding made it cycle, which whole numbers cannot.
        return Guess(np.arange(1), None)
    support = np.flatnonzero(amounts)
    if distance < _NEAR:
        return Guess(support, None)
    # The point itself is a small difference of large terms. Asking for equal margins keeps more digits.
    plane = lstsq(signed[support], np.ones(len(support)), lapack_driver="gelsy")[0]
    weights = plane[:-1] / spreads
    return Guess(support, np.append(weights, plane[-1] - weights @ centre))


def cancelling_amounts(cells: Floats, sides: Bools, tick: Tick) -> Wholes | None:
    """Return whole amounts of the signed rows that add up to zero, if any are found. Some may be negative."""
    ones = np.ones(len(cells), object)
    signed = np.vstack([as_wholes(cells)[0].T, ones]) * np.where(sides, 1, -1).astype(object)
    return solve(np.vstack([ones, signed]), np.array([1] + [0] * len(signed), object), next(primes()), tick)


def exact_answer(cells: Floats, sides: Bools, start: Ints, tick: Tick) -> tuple[Ints, Wholes, Wholes | None]:
    """Return some rows, their amounts, and a plane of Fractions: or no plane, if those amounts cancel."""
    wholes, powers = as_wholes(cells)
    centre = np.sort(wholes, axis=0)[len(wholes) // 2]
    centred = np.column_stack([wholes - centre, np.ones(len(cells), object)])
    lengths = np.array([size.bit_length() for size in np.abs(centred).max(axis=0)])
    shifts = (lengths.max() - lengths).astype(object)  # Columns of like size keep the float answer near.
    signed = (centred << shifts) * np.where(sides, 1, -1).astype(object)[:, None]

    support, shares = start, np.full(len(start), Fraction(1, len(start)))
    while True:
        support, amounts = _corral(signed, support, shares, tick)
        point = amounts @ signed[support]
        if not point.any():
            return support, amounts, None
        margins = signed @ point
        if 2 * margins.min() >= margins[support[0]]:  # At least half the widest margin.
            break
        support, shares = np.append(support, margins.argmin()), _shares(np.append(amounts, 0))
    point <<= shifts
    plane = np.append(
        point[:-1] << (-powers).astype(object), np.array([point[-1] - point[:-1] @ centre], object)
    )
    return support, amounts, plane * Fraction(1, np.abs(plane).max())


def _corral(signed: Wholes, support: Ints, shares: Wholes, tick: Tick) -> tuple[Ints, Wholes]:
    """Walk toward the nearest point of the rows' affine hull, dropping each row whose share reaches zero."""
    while True:
        rows, gram = signed[support], np.empty((len(support), len(support)), object)
        for i, row in enumerate(rows):
            tick()
            gram[i] = rows @ row + 1
        attempts = (solve(gram, np.ones(len(rows), object), prime, tick) for prime in primes())
        amounts = next(attempt for attempt in attempts if attempt is not None)
        if amounts.min() >= 0:
            return support[amounts > 0], amounts[amounts > 0]
        goal, falls = _shares(amounts), amounts < 0
        shares = shares + (goal - shares) * (shares[falls] / (shares - goal)[falls]).min()
        support, shares = support[shares > 0], shares[shares > 0]


def _shares(amounts: Wholes) -> Wholes:
    return np.asarray(amounts * Fraction(1, amounts.sum()))
