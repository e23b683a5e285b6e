"""Dividing rows into folds: shuffled, stratified, grouped or in order of time."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.types import Ints
from separatrix.estimators.inputs import checked_number

# The largest groups are placed one by one. Any others are small enough to be dealt like cards.
_PLACED_WITH_CARE = 500


def make_folds(
    y: Any,
    *,
    cv: Any = 5,
    repeats: int = 1,
    stratify: bool,
    groups: Any = None,
    time: Any = None,
    shuffle: bool = True,
    seed: int = 0,
) -> Folds:
    """`cv` is a count, "loo", a scikit-learn splitter, or pairs of training and test rows.

    A count is lowered to the number of rows, groups or times that there are.

    >>> folds = make_folds(["a", "a", "b", "b"], cv=2, stratify=True, time=[4, 3, 2, 1])
    >>> [(train.tolist(), test.tolist()) for train, test in folds]
    [([3], [1, 2]), ([1, 2, 3], [0])]
    """
    n_rows, repeats = len(y), checked_number("repeats", repeats, whole=True)
    rng = np.random.default_rng(checked_number("seed", seed, zero=True, whole=True))
    cv = 5 if cv is None else cv  # As in scikit-learn.
    is_count, is_loo = isinstance(cv, Integral), isinstance(cv, str) and cv == "loo"
    if n_rows < 2:
        raise InputError(f"Cross-validation needs at least 2 rows, not {n_rows}.")
    if is_count and cv < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {cv!r}.")
    if repeats > 1 and not (is_count and shuffle and time is None):
        raise InputError("Only shuffled folds can be repeated, as any others would be the same each time.")
    members = None if groups is None else numbered(groups, n_rows, "groups")
    if not (is_count or is_loo):
        if time is not None:
            raise InputError("cv already says what the folds are. With time, make cv a count.")
        return _given(cv, y, groups, members)
    n_units = n_rows if members is None else int(members.max()) + 1
    if n_units < 2:
        raise InputError("Every row is in the same group, so none can be held out. Give at least 2 groups.")
    if time is not None:
        return _in_time(moments_of(time, n_rows), n_rows if is_loo else int(cv), members)
    count = n_units if is_loo else min(int(cv), n_units)
    if count == n_units:
        return _from_hands([np.arange(n_rows) if members is None else members], count)
    classes = numbered(y, n_rows, "y") if stratify else None
    if not shuffle:
        return _unshuffled(n_rows, count, classes, members)
    if members is None:
        return _from_hands([_dealt(rng.permutation(n_rows), count, classes) for _ in range(repeats)], count)
    classes = np.zeros(n_rows, np.intp) if classes is None else classes
    return _from_hands([_placed(members, classes, count, rng) for _ in range(repeats)], count)


def numbered(values: Any, n_rows: int, name: str) -> Ints:
    """Return each row's place among the sorted distinct values."""
    values = np.asarray(values)
    if values.shape != (n_rows,):
        raise InputError(f"{name} has shape {values.shape}, but there are {n_rows:,} rows. Give one per row.")
    if values.dtype.kind in "iub" and values.min() >= 0 and values.max() <= n_rows:
        values = values.astype(np.intp, copy=False)
        return np.asarray((np.cumsum(np.bincount(values) > 0) - 1)[values])
    try:
        blanks, distinct = np.flatnonzero(values != values), np.unique(values)
    except TypeError as error:
        raise InputError(f"{name} has missing values, or mixes text and numbers. Fix those rows.") from error
    for row in blanks[:1]:
        raise InputError(f"{name}[{row}] is missing. Fill it, or drop its row.")
    return np.searchsorted(distinct, values) if len(distinct) < 1000 else np.unique_inverse(values)[1]


def moments_of(time: Any, n_rows: int) -> Ints:
    """Return each row's place among the distinct times. Text would sort 10/1 before 9/1, so it is parsed."""
    time = np.asarray(time)
    if time.size and isinstance(time.flat[0], str):
        try:
            time = time.astype(object).astype(np.datetime64)
        except ValueError as error:
            raise InputError(
                "time holds text that is not like 2024-12-31. Convert it to dates or numbers."
            ) from error
    return numbered(time, n_rows, "time")


def _narrow(codes: Ints) -> Ints:
    """NumPy sorts integers of 16 bits or fewer in linear time."""
    return codes.astype(np.min_scalar_type(codes.max()))


def _dealt(order: Ints, count: int, classes: Ints | None) -> Ints:
    """Deal one class after another, so that folds differ by at most one of each. Return each one's fold."""
    if classes is not None:
        order = order[np.argsort(_narrow(classes)[order], kind="stable")]
    hands = np.empty(len(order), np.min_scalar_type(count))
    for fold in range(count):
        hands[order[fold::count]] = fold
    return hands


def _placed(members: Ints, classes: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Return each row's fold, keeping groups whole, and folds alike in size and in classes."""
    sizes, totals = np.bincount(members), np.bincount(classes)
    # Blurred sizes make repeats differ even where no two groups are equally large.
    order = np.argsort(-sizes * rng.uniform(0.5, 1, len(sizes)))
    a_class = np.empty(len(sizes), classes.dtype)
    a_class[members] = classes
    hands = _dealt(order, count, a_class)
    large = order[: max(_PLACED_WITH_CARE, count)]
    rank = np.full(len(sizes), len(large))
    rank[large] = np.arange(len(large))
    tallies = np.bincount(rank[members] * len(totals) + classes, minlength=(len(large) + 1) * len(totals))
    loads, rows = np.zeros((count, len(totals))), np.zeros(count)
    for group, tally in zip(large, tallies.reshape(-1, len(totals)), strict=False):
        hands[group] = fold = np.lexsort((rows, loads @ (tally / totals)))[0]
        loads[fold] += tally
        rows[fold] += sizes[group]
    return hands[members]


def _from_hands(repeats: list[Ints], count: int) -> Folds:
    tested = np.concatenate([np.argsort(hands, kind="stable") for hands in repeats])
    sizes = np.concatenate([[0], *(np.bincount(hands, minlength=count) for hands in repeats)])
    return Folds(len(repeats[0]), tested, np.cumsum(sizes))


def _unshuffled(n_rows: int, count: int, classes: Ints | None, members: Ints | None) -> Folds:
    if members is not None:
        return Folds.of(GroupKFold(count).split(members, groups=members), n_rows)
    if classes is None or np.bincount(classes).max() < count:
        return Folds.of(KFold(count).split(np.arange(n_rows)), n_rows)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return Folds.of(StratifiedKFold(count).split(classes, classes), n_rows)


def _in_time(moments: Ints, count: int, members: Ints | None) -> Folds:
    """Cut time into periods of about equal rows. Each but the first is tested on what came before it."""
    before = np.cumsum(np.bincount(moments))[:-1]
    if not len(before):
        raise InputError("Every row has the same time, so there is no past to learn from.")
    cuts = np.arange(len(before))
    if count < len(before):
        even = np.arange(1, count + 1) * len(moments) / (count + 1)
        cuts = np.unique(np.interp(even, before, cuts).round())
    periods, splits = np.searchsorted(cuts, moments), []
    for period in range(1, len(cuts) + 1):
        train, test = np.flatnonzero(periods < period), np.flatnonzero(periods == period)
        if members is not None:
            # Groups that span the cut take turns to be tested. In other turns they are learned from.
            spanning = np.intersect1d(members[train], members[test])
            turns = max(1, min(max(2, len(cuts)), len(spanning)))
            held = spanning[period % turns :: turns]
            train = train[~np.isin(members[train], held)]
            test = test[~np.isin(members[test], np.setdiff1d(spanning, held))]
        if len(train) and len(test):
            splits.append((train, test))
    if not splits:
        raise InputError("No period has a past outside its own groups. Use time or groups, but not both.")
    return Folds.of(splits, len(moments))


def _given(cv: Any, y: Any, groups: Any, members: Ints | None) -> Folds:
    if isinstance(cv, str) or not (hasattr(cv, "split") or hasattr(cv, "__iter__")):
        raise InputError(f'cv must be a count, "loo", a splitter or a list of splits, not {cv!r}.')
    try:
        splits = list(cv.split(np.zeros((len(y), 1)), y, groups) if hasattr(cv, "split") else cv)
    except ValueError as error:
        raise InputError(f"cv cannot split these rows. {error}") from error
    folds = Folds.of(splits, len(y))
    if members is not None or folds.trained is not None:
        what, units = ("row", np.arange(len(y))) if members is None else ("group", members)
        for number, (train, test) in enumerate(folds, 1):
            if np.isin(units[test], units[train]).any():
                raise InputError(
                    f"Fold {number} of cv is tested on a {what} that it learns from, which would flatter "
                    "the error. Make cv a count, or keep the two sides apart."
                )
    return folds
