"""The order of the work. Turns are counted in work, never in time, so a search that ends is repeatable."""

import copy
import itertools
import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from separatrix.core import progress
from separatrix.core.threads import run_each, serial_blas, thread_count
from separatrix.core.types import Floats
from separatrix.discrete.min_error.boxes import BoxSearch
from separatrix.discrete.min_error.clock import until
from separatrix.discrete.min_error.conflicts import pack_conflicts
from separatrix.discrete.min_error.local import LocalSearch
from separatrix.discrete.min_error.margin import widen
from separatrix.discrete.min_error.problem import SAME, Best, Problem
from separatrix.discrete.min_error.reading import Rows, independent_columns, read
from separatrix.objectives.losses import Hinge, Logistic, SquaredHinge
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.task import ClassLoss, Task
from separatrix.solvers.choose import solve
from separatrix.solvers.solution import Stopping

# Dimensions, the bias included, in which boxes are likely to finish, and in which they are worth a try.
_LOW, _HIGHEST = 5, 10
# Exact arithmetic is tried on data up to this size.
_MOST_COLUMNS, _MOST_CELLS = 200, 4_000_000
_PACKINGS = 5
# Seconds past the limit for the starting fits, and then for the margin.
_GRACE = 0.3
# The default fits of LogisticRegression and LinearSVC, and one that separates whatever can be.
_STARTS: list[tuple[ClassLoss, float, Stopping]] = [
    (Logistic, 1, Stopping(1e-6, 10_000)),
    (SquaredHinge, 1, Stopping(1e-6, 10_000)),
    (Hinge, 1, Stopping(1e-4, 10_000)),
    (SquaredHinge, 1e4, Stopping(1e-2, 30)),
]


class Found(NamedTuple):
    plane: Floats
    lower_bound: float


def fewest_errors(problem: Problem, deadline: float, seed: int) -> Found:
    """Search until the best plane is proved, or `time.monotonic()` reaches the deadline."""
    # Planes that overflow lose on their count of errors.
    with serial_blas(), np.errstate(all="ignore"):
        search = _Search(problem, seed)
        # Wide data needs a share of the time for its margin.
        end = deadline - min(0.2 * (deadline - time.monotonic()), problem.matrix.size * 1e-6)
        with until(end):
            search.try_quick_proof()
        with until(deadline + _GRACE):
            search.fit_convex_planes()
        with until(end):
            search.go_on()
        with until(max(deadline, min(time.monotonic(), deadline + 2 * _GRACE)) + _GRACE):
            widen(search.best)
    return Found(search.best.plane, search.lower_bound)


class _Search:
    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.seed, self.best, self.lower_bound = problem, seed, Best(problem), 0.0
        self.is_whole = bool((problem.weights == np.rint(problem.weights)).all())
        self.local = LocalSearch(problem)
        self.best.offer_direction(self.local.first_guess())
        self.proofs: list[tuple[Iterator[float], float]] | None = None

    @property
    def is_proved(self) -> bool:
        return self.lower_bound >= self.best.errors * (1 - SAME)

    def try_quick_proof(self) -> None:
        """Small data is often proved in less time than the convex fits would take."""
        if self.problem.X.shape[1] < _LOW and self.problem.matrix.size <= 20_000:
            self._prove(share=0.5)

    def fit_convex_planes(self) -> None:
        heaviest, classes = float(self.problem.weights.max()), self.problem.is_positive.astype(np.int16)
        for loss, C, stopping in _STARTS:
            if not self.is_proved:
                progress.report("fitting a plane to start from")
                penalty = Penalty(min(1 / C / heaviest, 1e250))
                task = Task(self.problem.matrix, classes, 2, self.problem.weights / heaviest, loss, penalty)
                self.best.offer_direction(solve(task, None, stopping, self.seed)[0].plane)

    def go_on(self) -> None:
        if not self.is_proved and self.problem.X.shape[1] >= _LOW:
            self._raise_bound(0)
            self._improve(range(thread_count()))  # A proof is far off, and a better plane shortens it.
        for first in itertools.count(thread_count(), thread_count()):
            if self.is_proved:
                return
            progress.report(f"{self.best.errors:g} errors, and no plane has under {self.lower_bound:g}")
            self._prove(share=1)
            if not self.is_proved:
                self._improve(range(first, first + thread_count()))

    def _improve(self, numbers: range) -> None:
        start, tries = self.best.plane, {number: copy.copy(self.best) for number in numbers}
        try:
            run_each(
                lambda k: self.local.attempt(k, start, tries[k], np.random.default_rng([self.seed, k])),
                numbers,
            )
        finally:
            for each in tries.values():
                self.best.offer(each.plane)

    def _prove(self, share: float) -> None:
        """Give each way of proving its turns."""
        if self.proofs is None:
            self.proofs = [] if self.is_proved else list(self._proofs())
        for proof, turns in self.proofs:
            left = turns * share
            while left > 0 and not self.is_proved:
                left -= next(proof, math.inf)

    def _proofs(self) -> Iterator[tuple[Iterator[float], float]]:
        self._raise_bound(0)
        n_rows, n_columns = len(self.problem.netted.rows), self.problem.X.shape[1]
        if self.is_proved or n_columns > _MOST_COLUMNS or n_rows * n_columns > _MOST_CELLS:
            return
        rows, to_plane = read(self.problem)
        if to_plane.shape[1] <= 4 * _HIGHEST:
            columns = independent_columns(rows.exact)
            rows, to_plane = rows.take(slice(None), columns), to_plane[:, columns]
        if (width := to_plane.shape[1]) <= _HIGHEST:
            yield self._boxes(rows, to_plane), 40 if width <= _LOW else 10 if width <= _LOW + 2 else 1
        yield self._conflicts(rows), 2

    def _boxes(self, rows: Rows, to_plane: Floats) -> Iterator[float]:
        """Where the search may not finish, aim at weaker bounds first, which cost far less."""
        unavoidable = self.problem.netted.unavoidable
        for aim in (1,) if to_plane.shape[1] <= _LOW else (0.25, 0.5, 0.7, 0.85, 1):
            boxes, offered = BoxSearch(rows, aim * (self.best.errors - unavoidable)), None
            for work in itertools.chain(boxes.run(), [0.0]):
                if boxes.plane is not None and boxes.plane is not offered:
                    self.best.offer(to_plane @ (offered := boxes.plane))
                self._raise_bound(boxes.lower_bound)
                yield work
                boxes.cutoff = min(boxes.cutoff, self.best.errors - unavoidable)

    def _conflicts(self, rows: Rows) -> Iterator[float]:
        netted, rng = self.problem.netted, np.random.default_rng(self.seed)
        work = (rows.exact.shape[1] / 100) ** 2 + len(netted.rows) / 1e6 + 0.03
        for _ in range(_PACKINGS):
            margins = netted.signs * self.problem.scores(self.best.plane)[netted.rows]
            for bound in pack_conflicts(rows, margins, rng):
                self._raise_bound(bound)
                yield work

    def _raise_bound(self, among_netted_rows: float) -> None:
        bound = self.problem.netted.unavoidable + among_netted_rows
        if self.is_whole and bound < 1e9:
            bound = math.ceil(bound * (1 - SAME))
        self.lower_bound = max(self.lower_bound, bound)
