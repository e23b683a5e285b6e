"""The two proofs, and their checks. However a proof was found, it is believed only if it passes here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import lcm

import numpy as np
from scipy import sparse

from separatrix.core.threads import blocks
from separatrix.core.types import Bools, Data, Floats, Ints
from separatrix.discrete.integer_systems import Tick, Wholes, as_wholes

# The weights, then the bias: floats, or objects that are Fractions of size 1 or less.
Plane = Floats | Wholes
# More than underflow can take from a score, with cells of up to 1e100.
_UNDERFLOW = 1e-200
_BLOCK_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Witness:
    """A point in both classes' convex hulls: a weighted mean of positive rows, and also of negative rows.

    The weights are exact, and each side's add up to 1. `point` is rounded to floats.
    """

    point: Floats
    positive_rows: tuple[int, ...]
    negative_rows: tuple[int, ...]
    positive_weights: tuple[Fraction, ...] = field(repr=False)
    negative_weights: tuple[Fraction, ...] = field(repr=False)


def dense_rows(X: Data, rows: Ints) -> tuple[Floats, Ints]:
    """Return some rows as an array, without the columns that are zero in all of them, and those it kept."""
    part = X[rows]
    columns = np.unique(part.indices) if sparse.issparse(X) else np.flatnonzero(part.any(axis=0))
    return part[:, columns].toarray() if sparse.issparse(X) else part[:, columns], columns


def checked_witness(X: Data, sides: Bools, rows: Ints, amounts: Wholes, tick: Tick) -> Witness | None:
    """Return the witness that these whole amounts of the rows make, if they make one."""
    order = [i for i in np.argsort(rows) if amounts[i]]
    rows, amounts = rows[order], amounts[order]
    up, (cells, columns) = sides[rows], dense_rows(X, rows)
    total = amounts[up].sum()
    if not len(rows) or amounts.min() < 0 or amounts[~up].sum() != total:
        return None
    wholes, powers = as_wholes(cells)
    point = np.zeros(X.shape[1])
    for j, column, power in zip(columns, wholes.T, powers.tolist(), strict=True):
        tick()
        if (weighted := amounts[up] @ column[up]) != amounts[~up] @ column[~up]:
            return None
        point[j] = weighted / (total << -power)

    def shares(side: Bools) -> tuple[Fraction, ...]:
        found = []
        for amount in amounts[side]:
            tick()
            found.append(Fraction(amount, total))
        return tuple(found)

    return Witness(point, tuple(rows[up].tolist()), tuple(rows[~up].tolist()), shares(up), shares(~up))


def wrong_rows(X: Data, sides: Bools, plane: Plane, tick: Tick) -> Ints:
    """Return rows that are not strictly on their own side, the worst first. None means a proof.

    A row whose float score exceeds the most that rounding could move it needs no more. The others are scored
    in whole numbers, unless some row is plainly wrong.
    """
    rounded, signs = plane.astype(np.float64), np.where(sides, 1, -1)
    with np.errstate(all="ignore"):
        margins = (X @ rounded[:-1] + rounded[-1]) * signs
        sizes = abs(X) @ np.abs(rounded[:-1]) + abs(rounded[-1])
    slack = (X.shape[1] + 4) * np.finfo(float).eps * sizes + _UNDERFLOW
    wrong = np.flatnonzero(margins < -slack)
    if len(wrong):
        return wrong[np.argsort(margins[wrong], kind="stable")]
    doubtful = np.flatnonzero(~(margins > slack))
    scores = exact_scores(X, doubtful, plane, tick)
    misses = [
        (score * sign, row)
        for score, sign, row in zip(scores, signs[doubtful].tolist(), doubtful, strict=True)
    ]
    return np.array([row for _, row in sorted(miss for miss in misses if miss[0] <= 0)], np.intp)


def exact_scores(X: Data, rows: Ints, plane: Plane, tick: Tick) -> Sequence[Fraction]:
    scores: list[Fraction] = []
    for block in blocks(slice(0, len(rows)), max(1, min(10_000, _BLOCK_CELLS // X.shape[1]))):
        tick()
        cells, columns = dense_rows(X, rows[block])
        wholes, powers = as_wholes(cells)
        terms = [
            Fraction(w) / (1 << -power) for w, power in zip(plane[columns], powers.tolist(), strict=True)
        ]
        terms.append(Fraction(plane[-1]))
        unit = lcm(*(term.denominator for term in terms))
        weights = np.array([term.numerator * (unit // term.denominator) for term in terms], object)
        scores += [Fraction(score, unit) for score in wholes @ weights[:-1] + weights[-1]]
    return scores
