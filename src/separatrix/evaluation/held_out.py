"""An algorithm's answers for rows that it was not shown."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from separatrix.core.progress import report
from separatrix.core.types import Bools, Ints, Labels

FOLDS = 5
# This many held-out rows pin an error down to ±0.5 points or better, so more folds would only cost time.
ENOUGH_ROWS = 40_000


@dataclass(frozen=True, eq=False)
class HeldOut:
    tested: Bools
    answers: Labels  # Of the tested rows, in order.
    folds: int
    folds_run: int


def stratified_folds(y: Ints, seed: int) -> list[Bools]:
    """Mark the held-out rows of each fold. Some class must have two rows; others may have one."""
    splitter = StratifiedKFold(min(FOLDS, int(np.bincount(y).max())), shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return _marked(splitter.split(y, y), len(y))


def shuffled_folds(rows: int, seed: int) -> list[Bools]:
    """Mark the held-out rows of each fold. There must be two rows."""
    return _marked(KFold(min(FOLDS, rows), shuffle=True, random_state=seed).split(np.arange(rows)), rows)


def hold_out(fit_and_predict: Callable[[Bools], Labels], y: Labels, folds: list[Bools]) -> HeldOut:
    """Cross-validate. `fit_and_predict` learns from the marked rows alone, and answers for all rows."""
    rows_so_far = np.cumsum([fold.sum() for fold in folds])
    to_run = min(len(folds), int(np.searchsorted(rows_so_far, ENOUGH_ROWS)) + 1)
    answers = np.zeros_like(y)
    for number, fold in enumerate(folds[:to_run], 1):
        report(f"Testing on held-out rows, fold {number} of {to_run}")
        shown = y[~fold]
        # A rare class or value may be wholly held out. If one remains, it is the only possible answer.
        answers[fold] = shown[0] if shown.min() == shown.max() else fit_and_predict(~fold)[fold]
    tested = np.logical_or.reduce(folds[:to_run])
    return HeldOut(tested, answers[tested], len(folds), to_run)


def _marked(splits: Iterable[tuple[Ints, Ints]], rows: int) -> list[Bools]:
    return [np.bincount(held_out, minlength=rows) > 0 for _, held_out in splits]
