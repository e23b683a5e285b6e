"""Columns that give the target away. A model that leans on one tests well, and is of no use on new rows.

Leaving a column out cannot flatter the error, so this may look at every row's label.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from separatrix.core.types import Floats, Ints
from separatrix.roles.columns import CategoryColumn, Column, LeftOut, TextColumn, UsedColumn
from separatrix.workflow.target import ClassTarget, Target

# In a smaller table, an honest column may match the target, or divide its classes, by chance or by design.
_ROWS_FOR_A_COPY, _ROWS_FOR_A_RULE = 30, 100
# A match must hold for this many rows outside the commonest class, and may miss this share of them.
_FEWEST_OF_THE_REST, _SLIPS = 8, 0.01
_LEAST_CORRELATION = 0.9999


class Leak(NamedTuple):
    name: str
    reason: str
    left_out: bool


class _Sign(NamedTuple):
    reason: str
    is_copy: bool = False  # The column is the target in other words.
    is_formula: bool = False  # One of the two was worked out from the other.


def without_leaks(
    columns: Sequence[Column], target: Target, declared: Collection[str]
) -> tuple[list[Column], list[Leak]]:
    """Leave out copies, and formulas if another column bears on the target. Other signs are only reported.

    If none does, the formula is all that there is to learn, as in a teaching set.
    """
    used = [column for column in columns if not isinstance(column, LeftOut)]
    if len(target.y) < _ROWS_FOR_A_COPY:
        return list(columns), []
    signs = {c.name: sign for c in used if c.name not in declared and (sign := _sign(c, target))}
    others = [column for column in used if column.name not in signs]
    has_more = any(sign.is_formula for sign in signs.values()) and any(_bears_on(c, target) for c in others)
    leaks = [
        Leak(name, sign.reason, (sign.is_copy and bool(others)) or (sign.is_formula and has_more))
        for name, sign in signs.items()
    ]
    gone = {
        leak.name: LeftOut(leak.name, f"gives the target away: {leak.reason}")
        for leak in leaks
        if leak.left_out
    }
    return [gone.get(column.name, column) for column in columns], leaks


def _sign(column: UsedColumn, target: Target) -> _Sign | None:
    empty = column.empty()
    if isinstance(target, ClassTarget) and empty.any() and _match(empty.astype(np.intp), target.y):
        return _Sign("it is empty for just one class", is_copy=True)
    # A column that is filled in for only some rows still gives those away.
    if isinstance(column, TextColumn) or np.count_nonzero(~empty) < _ROWS_FOR_A_COPY:
        return None
    values = column.compared()[~empty]
    if np.ptp(target.y[~empty]) == 0 or np.ptp(values) == 0:
        return None
    are_ordered = not isinstance(column, CategoryColumn)
    if isinstance(target, ClassTarget):
        return _sign_of_classes(values, target.y[~empty], are_ordered)
    return _sign_of_quantity(values, target.y[~empty], are_ordered)


def _sign_of_classes(values: Floats | Ints, y: Ints, are_ordered: bool) -> _Sign | None:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    n_classes = np.count_nonzero(np.bincount(y))
    if len(counts) <= 2 * n_classes and _match(codes, y):
        return _Sign("it is a copy of the target, or a relabelling", is_copy=True)
    if len(y) < _ROWS_FOR_A_RULE:
        return None
    if n_classes == 2 and _match((codes == counts.argmax()).astype(np.intp), y):
        return _Sign("one of its values marks one class", is_copy=True)
    if are_ordered and (is_cut := _is_cut(values, y)) is not None and _rest(y) >= _FEWEST_OF_THE_REST:
        return _Sign("a threshold on it gives the class of every row", is_formula=is_cut)
    if 10 * len(counts) <= len(y) and _tells(codes, y):
        return _Sign("each of its values goes with one class")
    return None


def _sign_of_quantity(values: Floats | Ints, y: Floats, are_ordered: bool) -> _Sign | None:
    distinct, codes = np.unique(values, return_inverse=True)
    if are_ordered and np.mean(values == y) >= 1 - _SLIPS and np.mean(y != np.median(y)) >= 0.5:
        return _Sign("it is a copy of the target", is_copy=True)
    if are_ordered and abs(np.corrcoef(values / np.ptp(values), y / np.ptp(y))[0, 1]) >= _LEAST_CORRELATION:
        return _Sign("it is the target on another scale", is_formula=True)
    if are_ordered and len(distinct) >= _ROWS_FOR_A_COPY:
        steps = np.diff(y[np.lexsort((y, values))]), np.diff(y[np.lexsort((-y, values))])
        is_monotone = steps[0].min() >= 0 or steps[1].max() <= 0
        return _Sign("it puts the rows in the target's order", is_formula=True) if is_monotone else None
    are_full = len(y) >= max(_ROWS_FOR_A_RULE, 10 * len(distinct)) and _rest(codes) >= _FEWEST_OF_THE_REST
    return (
        _Sign("it is the target cut into bands", is_formula=True) if are_full and _is_cut(y, codes) else None
    )


def _rest(codes: Ints) -> int:
    return len(codes) - int(np.bincount(codes).max())


def _tells(codes: Ints, other: Ints) -> bool:
    """Say whether each code goes with one of the other, but for a few slips."""
    pairs, counts = np.unique(codes.astype(np.int64) * (other.max() + 1) + other, return_counts=True)
    commonest = np.zeros(codes.max() + 1, np.int64)
    np.maximum.at(commonest, pairs // (other.max() + 1), counts)
    rest = _rest(other)
    return bool(rest >= _FEWEST_OF_THE_REST and len(codes) - commonest.sum() <= _SLIPS * rest)


def _match(codes: Ints, other: Ints) -> bool:
    return _tells(codes, other) and _tells(other, codes)


def _is_cut(values: Floats | Ints, groups: Ints) -> bool | None:
    """Return None if the groups' ranges overlap, else whether they look cut from one run of values.

    Kinds that really differ, such as species, leave room between them. A cut leaves none.
    """
    lows, highs = np.full(groups.max() + 1, np.inf), np.full(groups.max() + 1, -np.inf)
    np.minimum.at(lows, groups, values.astype(np.float64))
    np.maximum.at(highs, groups, values.astype(np.float64))
    order = np.argsort(lows)[: np.count_nonzero(np.isfinite(lows))]
    gaps = lows[order[1:]] - highs[order[:-1]]
    if gaps.min() <= 0:
        return None
    return bool(gaps.max() <= max(0.1 * np.ptp(values), 1.5 * np.median(np.diff(np.unique(values)))))


def _bears_on(column: UsedColumn, target: Target) -> bool:
    """Test for any dependence on the target, by chi-square."""
    from scipy.special import chdtrc

    if isinstance(column, TextColumn):
        return True
    codes = column.compared() if isinstance(column, CategoryColumn) else _quarters(column.compared())
    y = target.y if isinstance(target, ClassTarget) else _quarters(target.y)
    codes, y = (np.unique(each, return_inverse=True)[1] for each in (codes, y))
    pairs, counts = np.unique(codes * (y.max() + 1) + y, return_counts=True)
    margins = np.bincount(codes)[pairs // (y.max() + 1)] * np.bincount(y)[pairs % (y.max() + 1)]
    chi_square = len(y) * (np.sum(counts**2 / margins) - 1)
    return bool(codes.max() > 0 and chdtrc(codes.max() * y.max(), chi_square) < 1e-3)


def _quarters(values: Floats | Ints) -> Ints:
    """Empty cells join the top quarter. A value that is an edge itself, such as a flag's 1, stands alone."""
    edges = np.nanquantile(values, [0.25, 0.5, 0.75])
    return np.searchsorted(edges, values) + np.searchsorted(edges, values, side="right")
