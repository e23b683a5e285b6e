"""How sure held-out losses make us: of one algorithm's error, and of a difference between two.

Losses come in the order of `folds.tested`. Groups and weights have one entry for each row of X.
"""

import math
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.special import chdtri, stdtr, stdtrit

from separatrix.core.folds import Folds
from separatrix.core.types import Floats, Ints
from separatrix.evaluation.splits import numbered
from separatrix.model.error_rate import ErrorRate

Kind: TypeAlias = Literal["error", "squared"]

_TAIL = 0.025


class _Spread(NamedTuple):
    mean: float
    variance: float  # Of the mean.
    rows: float  # As many equally weighted rows, each tested once, would tell as much.
    units: float  # The same for groups.


def as_error(mean_loss: Any, kind: Kind) -> Any:
    """Turn a mean loss into what is reported: the share of mistakes, or the RMSE."""
    return mean_loss**0.5 if kind == "squared" else mean_loss


def held_out_error(
    losses: Floats, folds: Folds, *, kind: Kind = "error", weights: Floats | None = None
) -> float:
    return float(
        as_error(np.average(losses, weights=None if weights is None else weights[folds.tested]), kind)
    )


def held_out_interval(
    losses: Floats,
    folds: Folds,
    *,
    groups: Any = None,
    kind: Kind = "error",
    weights: Floats | None = None,
    columns: int = 0,
) -> tuple[float, float]:
    """Return a 95% interval for the average error of the folds' models on new rows, or new groups.

    Folds learn from each other's rows, so they share their luck. In simulations that raises the variance by
    up to a half: most where errors are common, or a regression has many `columns` for its rows.

    >>> folds = Folds.leave_one_out(100)
    >>> [round(end, 2) for end in held_out_interval(np.arange(100) < 10, folds)]
    [0.05, 0.18]
    """
    scale = float(np.max(losses)) if kind == "squared" else 1.0
    if scale == 0:
        return 0.0, 0.0
    mean, variance, rows, units = _spread(losses / scale, folds, groups, weights)
    if units < 1.5:  # One group holds nearly everything, and shows nothing of how groups differ.
        return (0.0, 1.0) if kind == "error" else _rmse_interval(mean * scale, 1)
    # The losses are worth `size` independent rows. A few seldom show the tails, so it is never above `rows`.
    per_row = mean * (1 - mean) if kind == "error" else 2 * mean**2
    # With no mistakes, nothing shows that the rows of a group do not all stand or fall together.
    size = min(rows, per_row / variance) if variance and per_row else rows if per_row else units
    # A few groups may hide a bad one, so add one group's worth of that worst case.
    size = 1 / (1 / size + max(1 / units - 1 / size, 0) / units)
    # The spread between groups is itself a guess, the more so the fewer they are (Korn and Graubard).
    # Their totals are skewed, so each is worth only part of a degree of freedom.
    size *= float(stdtrit(max(0.6 * rows, 1), _TAIL) / stdtrit(max(0.6 * units, 1), _TAIL)) ** 2
    if kind == "squared":
        return _rmse_interval(mean * scale, size / (1.2 + min(columns / rows, 0.3)))
    size /= 1 + min(mean, 0.5)
    return ErrorRate(mean * size, size).interval


def independent_interval(mean_losses: Floats, n_rows: int, kind: Kind) -> tuple[float, float]:
    """Return a 95% interval for the expected error, from trials that each had their own rows."""
    mean, count = float(mean_losses.mean()), len(mean_losses)
    doubt = float(stdtrit(count * n_rows, _TAIL) / stdtrit(count - 1, _TAIL)) ** 2
    spread = float(np.var(mean_losses / (mean or 1), ddof=1)) / count / doubt
    if kind == "squared":
        return _rmse_interval(mean, min(count * n_rows, 2 / spread if spread else math.inf))
    size = min(count * n_rows, (1 - mean) / mean / spread if spread else math.inf)
    return ErrorRate(mean * size, size).interval


def paired_test(
    losses_a: Floats, losses_b: Floats, folds: Folds, *, groups: Any = None, weights: Floats | None = None
) -> float:
    """Return the two-sided p-value for two algorithms being equally good, from losses on the same folds.

    Luck comes from the rows tested and from the models fitted. Rows show the first precisely, and folds
    show both roughly, so the larger counts. It is then raised for the rows that the folds' models share
    (Nadeau and Bengio).
    """
    gaps = np.asarray(losses_a, np.float64) - losses_b
    if not gaps.any():
        return 1.0
    gaps /= np.abs(gaps).max()
    mean, by_rows, _, units = _spread(gaps, folds, groups, weights)
    if units < 1.5:
        return 1.0
    by_folds, n_folds = _between_folds(gaps - mean, folds, weights)
    # Gaps that are all alike have no spread, yet a few of them prove little.
    variance = max(by_rows, by_folds, 1 / len(gaps) ** 2)
    excess = max(0.0, by_folds - by_rows) / variance
    freedom = 1 / ((1 - excess) ** 2 / max(units - 1, 1) + excess**2 / max(n_folds - 1, 1))
    tested = len(folds.tested) / folds.n_rows / len(folds)
    overlap = 1 + 1 / (1 - min(tested, 0.5))
    return float(2 * stdtr(freedom, -abs(mean) / math.sqrt(variance * overlap)))


def _rmse_interval(mean_square: float, freedom: float) -> tuple[float, float]:
    freedom = max(freedom, 1)
    low, high = (math.sqrt(mean_square * freedom / chdtri(freedom, tail)) for tail in (_TAIL, 1 - _TAIL))
    return low, high


def _spread(values: Floats, folds: Folds, groups: Any, weights: Floats | None) -> _Spread:
    """A row that is tested again is taken to bring no news, so repeats never narrow an interval."""
    tested = folds.tested
    visits = np.bincount(tested, minlength=folds.n_rows)
    shares = np.ones(folds.n_rows) if weights is None else weights / weights.max()
    shares /= shares @ visits
    share = shares[tested]
    mean = float(np.clip(share @ values, values.min(), values.max()))
    pulls, masses = share * (values - mean), shares * visits
    rows = units = 1 / float(masses @ masses)
    if groups is None:
        variance = float((pulls * visits[tested]) @ pulls)
    else:
        members = numbered(groups, folds.n_rows, "groups")
        masses = np.bincount(members, masses)
        units, most = 1 / float(masses @ masses), int(visits.max())
        totals = np.bincount(
            members[tested] * most + _earlier_visits(tested, visits), pulls, len(masses) * most
        )
        totals = totals.reshape(-1, most)
        variance = float(np.count_nonzero(totals, axis=1) @ (totals**2).sum(axis=1))
    return _Spread(mean, variance * units / max(units - 1, 0.5), rows, units)


def _earlier_visits(tested: Ints, visits: Ints) -> Ints:
    earlier = np.zeros(len(tested), np.intp)
    if visits.max() > 1:
        firsts = np.repeat(np.cumsum(visits) - visits, visits)
        earlier[np.argsort(tested, kind="stable")] = np.arange(len(tested)) - firsts
    return earlier


def _between_folds(deviations: Floats, folds: Folds, weights: Floats | None) -> tuple[float, int]:
    """Return the variance of one repeat's mean as the folds show it, and how many folds show it."""
    share = np.ones(len(deviations)) if weights is None else weights[folds.tested] / weights.max()
    totals = np.add.reduceat(share * deviations, folds.edges[:-1]) / share.sum()
    repeats = len(folds.tested) / np.count_nonzero(np.bincount(folds.tested))
    return float(totals @ totals) * repeats * len(folds) / max(len(folds) - 1, 1), len(folds)
