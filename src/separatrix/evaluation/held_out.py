"""The error of an algorithm, on rows that it was not shown."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedKFold

from separatrix.core.progress import report
from separatrix.core.types import Bools, Ints
from separatrix.model.error_rate import ErrorRate

FOLDS = 5
# This many held-out rows pin an error down to ±0.5 points or better, so more folds would only cost time.
ENOUGH_ROWS = 40_000


@dataclass(frozen=True)
class HeldOutError(ErrorRate):
    folds: int
    folds_run: int


def stratified_folds(y: Ints, seed: int) -> list[Bools]:
    """Mark the held-out rows of each fold. Some class must have two rows; others may have one."""
    splitter = StratifiedKFold(min(FOLDS, int(np.bincount(y).max())), shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return [np.bincount(held_out, minlength=len(y)) > 0 for _, held_out in splitter.split(y, y)]


def held_out_error(fit_and_predict: Callable[[Bools], Ints], y: Ints, seed: int) -> HeldOutError:
    """Cross-validate. `fit_and_predict` learns from the marked rows alone, and answers for all rows."""
    folds = stratified_folds(y, seed)
    tested = np.cumsum([fold.sum() for fold in folds])
    to_run = min(len(folds), int(np.searchsorted(tested, ENOUGH_ROWS)) + 1)
    mistakes = 0
    for number, held_out in enumerate(folds[:to_run], 1):
        report(f"Testing on held-out rows, fold {number} of {to_run}")
        shown = y[~held_out]
        # A rare class may be wholly held out. If one class remains, it is the only possible answer.
        answers = shown[0] if shown.min() == shown.max() else fit_and_predict(~held_out)[held_out]
        mistakes += int((answers != y[held_out]).sum())
    return HeldOutError(mistakes, int(tested[to_run - 1]), len(folds), to_run)
