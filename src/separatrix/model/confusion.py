"""Which classes were taken for which."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from separatrix.core.types import Floats, Ints
from separatrix.io.notes import quoted

Counts = NDArray[Any]  # Whole numbers, unless the rows have weights that are not.


@dataclass(frozen=True, eq=False)
class Confusion:
    """The cells of a confusion matrix that hold rows, the fullest first. Among many classes most hold none.

    >>> Confusion.of(np.array([0, 0, 1]), np.array([0, 1, 1]), 2).matrix().tolist()
    [[1, 1], [0, 1]]
    """

    classes: int
    truth: Ints  # Negative for a label that is none of the classes.
    answer: Ints
    rows: Counts

    @classmethod
    def of(cls, truth: Ints, decided: Ints, classes: int, weights: Floats | None = None) -> Self:
        places = truth.astype(np.int64) * classes + decided
        cells, rows = np.unique(places, return_counts=True)
        if weights is not None:
            rows = np.bincount(np.searchsorted(cells, places), weights)
            rows = rows.astype(np.int64) if are_counts(weights) else rows
        order = np.argsort(-rows, kind="stable")
        return cls(classes, cells[order] // classes, cells[order] % classes, rows[order])

    def matrix(self) -> Counts:
        """Return a row for each true class, and a column for each answer."""
        known = self.truth >= 0
        matrix = np.zeros((self.classes, self.classes), self.rows.dtype)
        matrix[self.truth[known], self.answer[known]] = self.rows[known]
        return matrix

    def by_class(self) -> tuple[Counts, Counts, Counts]:
        """Count the rows that are of each class, those that were given it, and those that were both."""
        known, right = self.truth >= 0, self.truth == self.answer
        return (
            self._totals(self.truth[known], self.rows[known]),
            self._totals(self.answer, self.rows),
            self._totals(self.answer[right], self.rows[right]),
        )

    def _totals(self, classes: Ints, rows: Counts) -> Counts:
        return np.bincount(classes, rows, self.classes).astype(rows.dtype)


def confusion_in_words(truth: object, answer: object) -> str:
    return f"{'an unknown label' if truth is None else quoted(truth)} taken for {quoted(answer)}"


def are_counts(weights: Floats) -> bool:
    return bool((weights == np.round(weights)).all() and weights.sum() < 2**53)


def evidence_in(weights: Floats) -> float:
    """Return how many rows the weights are worth to an interval.

    Whole weights count repeats. Others say only which rows matter more, so Kish's effective size stands in.

    >>> evidence_in(np.array([2.0, 3.0])), evidence_in(np.full(4, 0.25))
    (5.0, 4.0)
    """
    total = float(weights.sum())
    return total if are_counts(weights) else 1 / float(np.sum((weights / total) ** 2))
