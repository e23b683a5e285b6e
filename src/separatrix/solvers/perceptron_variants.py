"""The perceptron and its variants. Averaging and the pocket make the same updates, and keep another plane."""

from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.linear import decide
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix
from separatrix.solvers.perceptron_passes import Decay, Lesson, decaying_pass, perceptron_pass, replay

_MOST_TRACE_BYTES = 1e9
_BYTES_PER_UPDATE = 400


class Update(NamedTuple):
    """A mistake on a row, and the plane after it. Passes count from 1, and `plane` is a row of `coef_`."""

    epoch: int
    row: int
    weights: Floats
    bias: float
    plane: int


class Run:
    """The textbook perceptron, on one plane, which it changes in place."""

    def __init__(self, matrix: Matrix, lesson: Lesson, plane: Floats) -> None:
        self.matrix, self.lesson, self.plane = matrix, lesson, plane
        self.passes = self.visits = self.n_mistakes = self.last_mistakes = 0
        self.loss = np.inf  # The mean miss of the last pass.
        self.mistaken: Ints = np.empty(0, np.intp)  # The rows that the last pass got wrong.
        self.log: list[Ints] | None = None  # If a list, it gains the mistaken rows of each pass.

    def visit(self, order: Ints) -> None:
        count, loss = self._pass(order)
        self.passes += 1
        self.visits += len(order)
        self.n_mistakes += count
        self.last_mistakes, self.loss = count, loss / max(1, len(order))

    def answer(self) -> Floats:
        return self.plane

    def error(self, plane: Floats, weights: Floats) -> float:
        """Return the weighted share of rows that a plane gets wrong."""
        is_wrong = decide(self.matrix.times(plane)) != (self.lesson.classes == self.lesson.positive)
        return float(weights[is_wrong].sum() / weights.sum())

    def updates(self, start: Floats, index: int) -> list[Update]:
        """Rebuild every plane on the way from `start`, from the log."""
        if self.n_mistakes * (start.nbytes + _BYTES_PER_UPDATE) > _MOST_TRACE_BYTES:
            raise InputError(
                f"A trace of {self.n_mistakes:,} updates to {len(start):,} weights would pass the limit of "
                f"{_MOST_TRACE_BYTES / 1e9:g} GB. Lower max_iter, use fewer rows, or set trace=False."
            )
        updates, plane = [], start
        for epoch, rows in enumerate(self.log or [], 1):
            for row in rows[:, None]:
                plane = self._replayed(plane, row)
                updates.append(Update(epoch, int(row[0]), plane[:-1], float(plane[-1]), index))
        return updates

    def _pass(self, order: Ints) -> tuple[int, float]:
        places = np.empty(len(order), np.intp)
        count, loss = perceptron_pass(self.matrix.rows, self.lesson, order, self.plane, places)
        self.mistaken = order[places[:count]]
        self._note(places[:count], len(order))
        if self.log is not None:
            self.log.append(self.mistaken)
        return count, loss

    def _note(self, places: Ints, n_visits: int) -> None:
        """Learn at which of its visits the pass that just ended made its mistakes."""

    def _replayed(self, plane: Floats, rows: Ints) -> Floats:
        plane = plane.copy()
        replay(self.matrix.rows, self.lesson, rows, np.ones(len(rows)), plane)
        return plane


class AveragedRun(Run):
    """Answers with the mean plane over all visits: the last, less each update for the time that it missed."""

    def __init__(self, matrix: Matrix, lesson: Lesson, plane: Floats) -> None:
        super().__init__(matrix, lesson, plane)
        self._missed = np.zeros_like(plane)

    def answer(self) -> Floats:
        return self.plane - self._missed / max(1, self.visits)

    def _note(self, places: Ints, n_visits: int) -> None:
        replay(self.matrix.rows, self.lesson, self.mistaken, places + float(self.visits), self._missed)


class PocketRun(Run):
    """Answers with the plane of fewest errors, among each pass's last plane and its longest-lived one."""

    def __init__(self, matrix: Matrix, lesson: Lesson, plane: Floats) -> None:
        super().__init__(matrix, lesson, plane)
        self._before = self._pocket = plane.copy()
        self._least_error = np.inf

    def answer(self) -> Floats:
        return self._pocket

    def _note(self, places: Ints, n_visits: int) -> None:
        lifetimes = np.diff(places, prepend=-1, append=n_visits)
        survivor = self._replayed(self._before, self.mistaken[: lifetimes.argmax()])
        self._before = self.plane.copy()
        for candidate in (survivor, self._before):
            if (error := self.error(candidate, self.lesson.steps)) <= self._least_error:
                self._pocket, self._least_error = candidate, error


class PenalisedRun(Run):
    """The weights also decay at every visit, mistake or not."""

    def __init__(self, matrix: Matrix, lesson: Lesson, plane: Floats, decay: Decay) -> None:
        super().__init__(matrix, lesson, plane)
        self._decay, self._pulled = decay, np.zeros_like(plane)

    def _pass(self, order: Ints) -> tuple[int, float]:
        return decaying_pass(
            self.matrix.rows, self.lesson, order, self.plane, self._decay, self.visits, self._pulled
        )
