"""Passes of the perceptron, until one makes no mistake or more of them are of no use."""

import math
from typing import NamedTuple

import numpy as np

from separatrix.core import progress
from separatrix.core.threads import run_parts, serial_blas, split
from separatrix.core.types import Floats
from separatrix.solvers.perceptron_margin import is_separable
from separatrix.solvers.perceptron_variants import PenalisedRun, Run

# Beyond this many columns, an SVM with a hard margin can cost thousands of passes.
_MOST_COLUMNS_TO_ASK = 1000
_LEAST_WAIT = 30


class Schedule(NamedTuple):
    max_passes: int
    shuffle: bool
    seed: int
    # Give up after `patience` passes that each fail to lower the loss by `tol`. None never gives up.
    tol: float | None = None
    patience: int = 1
    # If given, the weights of rows whose error takes the place of the loss.
    held_out: Floats | None = None
    ends_when_clean: bool = True


class Watch:
    """Decides when one run is over."""

    def __init__(self, run: Run, schedule: Schedule) -> None:
        self.run, self._schedule = run, schedule
        self.is_separable = False
        self._best, self._idle_passes = math.inf, 0
        self._fewest_mistakes, self._record_pass = math.inf, 0

    def wants_more(self) -> bool:
        run = self.run
        if run.last_mistakes == 0 and self._schedule.ends_when_clean:
            return False
        if run.last_mistakes < self._fewest_mistakes:
            self._fewest_mistakes, self._record_pass = run.last_mistakes, run.passes
        if self.is_separable or not self._has_stalled():
            return True
        if self._schedule.held_out is not None or isinstance(run, PenalisedRun):
            return False
        # A narrow margin looks just like no margin for a long time, so wait or ask before giving up.
        if run.matrix.n_columns > _MOST_COLUMNS_TO_ASK:
            return run.passes < 2 * self._record_pass + _LEAST_WAIT
        self.is_separable = is_separable(run.matrix, run.lesson, run.mistaken)
        return self.is_separable

    def _has_stalled(self) -> bool:
        run, tol, held_out = self.run, self._schedule.tol, self._schedule.held_out
        if tol is None:
            return False
        loss = run.loss if held_out is None else run.error(run.answer(), held_out)
        self._idle_passes = self._idle_passes + 1 if loss > self._best - tol else 0
        self._best = min(self._best, loss)
        return self._idle_passes >= self._schedule.patience


def make_passes(runs: list[Run], schedule: Schedule) -> list[Watch]:
    """Take the runs through the rows that have a step, in one order. Return those that ran out of passes."""
    order, rng = np.flatnonzero(runs[0].lesson.steps), np.random.default_rng(schedule.seed)
    busy = [Watch(run, schedule) for run in runs]

    def visit(part: slice) -> None:
        for watch in busy[part]:
            watch.run.visit(order)

    with serial_blas():
        for number in range(1, schedule.max_passes + 1):
            if schedule.shuffle:
                rng.shuffle(order)
            # Threads meet after each pass, so that Ctrl-C leaves none running.
            run_parts(visit, split(len(busy), runs[0].matrix.size * len(busy)))
            progress.report(f"pass {number}: {sum(run.n_mistakes for run in runs):,} mistakes so far")
            if not (busy := [watch for watch in busy if watch.wants_more()]):
                break
    return busy
