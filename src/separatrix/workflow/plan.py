"""Which rows test the method, and which rows make its choices for each test.

Every choice for a fold is made within that fold's training rows. To make that cheap, a fit that holds out
folds i and j serves twice: its answers on j choose for i, and its answers on i choose for j.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.types import Bools, Ints
from separatrix.evaluation.splits import make_folds
from separatrix.workflow.examples import Examples
from separatrix.workflow.target import ClassTarget

FOLDS = 5
MOST_FOLDS = 100
# This many held-out rows pin an error down to ±0.5 points or better, so more folds would only cost time.
ENOUGH_ROWS = 40_000
# Candidates are judged on the same rows, so far fewer rank them, if some are outside the commonest class.
ENOUGH_TO_CHOOSE, ENOUGH_OF_THE_REST = 1_500, 200
# With fewer folds, holding out two leaves too little. With more, there are more pairs than inner folds.
_FOLDS_THAT_PAIR = range(4, 11)


@dataclass(frozen=True, eq=False)
class Split:
    shown: Bools
    tested: Ints

    @cached_property
    def key(self) -> bytes:
        """Splits with one key can share their features and fits."""
        return np.packbits(self.shown).tobytes()


@dataclass(frozen=True, eq=False)
class Plan:
    folds: Folds  # Those that are run.
    n_folds: int
    outer: list[Split]
    inner: list[list[Split]]  # What chooses for each of `outer`.
    final: list[Split]  # What chooses for the fit on all rows.


def make_plan(examples: Examples, count: int | None, seed: int) -> Plan:
    """A count that the user gave is run in full."""
    splits = _divide(examples, np.arange(len(examples.target.y)), count or FOLDS, seed)
    is_timed = examples.dependence.times is not None
    so_far = np.cumsum([len(split.tested) for split in splits])
    outer = splits if count else splits[: int(np.searchsorted(so_far, ENOUGH_ROWS)) + 1]
    pairs_up = not is_timed and len(splits) in _FOLDS_THAT_PAIR

    def inside(k: int) -> Iterable[Split]:
        if pairs_up:
            return _paired(splits, k)
        # Earlier folds serve, unless they hold rows that this one leaves out for the sake of its groups.
        shown = splits[k].shown
        past = [s for s in splits[k + 1 :] if is_timed and shown[s.tested].all() and shown[s.shown].all()]
        try:
            return past or _divide(examples, np.flatnonzero(shown), FOLDS, seed)
        except InputError:  # One row, group or time cannot be divided, and then nothing is tuned.
            return []

    inner = [_enough(examples, inside(k)) for k in range(len(outer))]
    final = [split for each in inner for split in each] if pairs_up else _enough(examples, splits)
    folds = Folds.of([(np.flatnonzero(s.shown), s.tested) for s in outer], len(examples.target.y))
    return Plan(folds, len(splits), outer, inner, final)


def _divide(examples: Examples, rows: Ints, count: int, seed: int) -> list[Split]:
    """Folds in time come latest first, as those are the most like what the model will meet."""
    y, groups, times = examples.target.y, examples.dependence.groups, examples.dependence.times
    folds = make_folds(
        y[rows],
        cv=count,
        stratify=isinstance(examples.target, ClassTarget),
        groups=None if groups is None else groups[rows],
        time=None if times is None else times[rows],
        seed=seed,
    )
    splits = [Split(np.bincount(rows[train], minlength=len(y)) > 0, rows[test]) for train, test in folds]
    return splits if times is None else splits[::-1]


def _paired(splits: list[Split], k: int) -> Iterator[Split]:
    """Take partners in an order that they return: 0 with 1 and 2 with 3, then the nearest round a ring."""
    n = len(splits)
    for partner in sorted(
        set(range(n)) - {k}, key=lambda j: (j != (k ^ 1) % n, min((j - k) % n, (k - j) % n))
    ):
        yield Split(splits[k].shown & splits[partner].shown, splits[partner].tested)


def _enough(examples: Examples, splits: Iterable[Split]) -> list[Split]:
    """Take splits until they can rank candidates. One that could only give a fixed answer cannot."""
    y, has_classes = examples.target.y, isinstance(examples.target, ClassTarget)
    taken: list[Split] = []
    for split in splits:
        shown = y[split.shown]
        tested = split.tested[np.isin(y[split.tested], shown)] if has_classes else split.tested
        if shown.min() == shown.max() or not len(tested):
            continue
        taken.append(Split(split.shown, tested))
        truth = y[np.concatenate([each.tested for each in taken])]
        rest = len(truth) - (np.bincount(truth).max() if has_classes else 0)
        if len(truth) >= ENOUGH_TO_CHOOSE and rest >= ENOUGH_OF_THE_REST:
            break
    return taken
