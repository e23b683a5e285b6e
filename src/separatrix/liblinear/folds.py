"""Held-out answers for `-v` and `-C`, from the folds that LIBLINEAR draws."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import cast

import numpy as np

from separatrix.core import progress
from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.types import Floats
from separatrix.io.files import name_of
from separatrix.io.liblinear import ONE_CLASS, LiblinearModel
from separatrix.io.notes import note
from separatrix.liblinear.fitting import SEED, fit, fit_one_class
from separatrix.liblinear.problems import Part, Problem
from separatrix.objectives.residual_losses import Tube
from separatrix.objectives.task import Task
from separatrix.solvers.path import Path
from separatrix.solvers.tube import solve_tube


def draw_folds(problem: Problem, count: int) -> Folds:
    """Shuffle and cut the rows as LIBLINEAR does on Linux, so that scores can be compared with its own."""
    n_rows = len(problem.y)
    if n_rows < 2:
        raise InputError(f"{name_of(problem.flags.data)}: cross-validation needs at least two rows.")
    if count > n_rows:
        note(f"There are only {n_rows:,} rows, so each is a fold of its own.")
        count = n_rows
    order = list(range(n_rows))
    for i, number in zip(range(n_rows), _c_random_numbers(), strict=False):
        j = i + number % (n_rows - i)
        order[i], order[j] = order[j], order[i]
    return Folds(n_rows, np.array(order), np.arange(count + 1) * n_rows // count)


def _c_random_numbers() -> Iterator[int]:
    """Yield what glibc's `rand` does when unseeded: each number adds those 31 and 3 places before it.

    >>> next(_c_random_numbers())
    1804289383
    """
    recent = deque((pow(16807, i % 31, 2**31 - 1) for i in range(34)), maxlen=31)

    def numbers() -> Iterator[int]:
        while True:
            recent.append((recent[0] + recent[-3]) & 0xFFFF_FFFF)
            yield recent[-1] >> 1

    return islice(numbers(), 310, None)


class FoldModels:
    """A model for each fold, at one cost after another. Each fit starts from its neighbours."""

    def __init__(self, problem: Problem, folds: Folds, tube: float | None = None) -> None:
        self._problem, self._folds = problem, folds
        has_path = problem.flags.solver != ONE_CLASS and problem.solver.loss is not Tube
        self._on_path = [k for k in range(len(folds)) if has_path and self._has_every_class(k)]
        self._parts = [problem.part(number, tube) for number in range(problem.n_parts) if self._on_path]
        self._paths = list(map(self._path, self._parts))

    def at(self, cost: float) -> list[LiblinearModel]:
        found = [
            path.solve(*part.strengths(cost)) for part, path in zip(self._parts, self._paths, strict=True)
        ]
        models = {
            k: self._problem.model(list(chain.from_iterable(solutions)))
            for k, *solutions in zip(self._on_path, *found, strict=True)
        }
        return [models.get(k) or self._alone(k, cost) for k in range(len(self._folds))]

    def answers(self, models: list[LiblinearModel]) -> Floats:
        """Return each row's answer from the model that did not learn from it."""
        answers = np.empty(self._folds.n_rows)
        for model, (start, stop) in zip(models, pairwise(self._folds.edges), strict=True):
            rows = self._folds.tested[start:stop]
            answers[rows] = model.answers(model.linear().scores(self._problem.X[rows]))
        return answers

    def _path(self, part: Part) -> Path:
        def weights_of(number: int) -> Floats:
            return part.task.weights * self._folds.shown(self._on_path[number])

        # A path asks nothing of a task that a regression lacks.
        return Path(cast(Task, part.task), weights_of, len(self._on_path), self._problem.stopping, SEED)

    def _has_every_class(self, k: int) -> bool:
        problem = self._problem
        return not problem.has_classes or bool(np.bincount(problem.classes, self._folds.shown(k)).all())

    def _alone(self, k: int, cost: float) -> LiblinearModel:
        problem, rows = self._problem, self._folds.train(k)
        progress.report(f"fold {k + 1} of {len(self._folds)}")
        if problem.flags.solver == ONE_CLASS:
            return problem.model([fit_one_class(problem, rows)])
        if not problem.has_classes:
            task = replace(problem.part(0).at(cost), weights=self._folds.shown(k))
            return problem.model([solve_tube(task, problem.stopping, SEED)])
        smaller = Problem(problem.flags, problem.X[rows], problem.y[rows])
        if len(smaller.labels) == 1:
            return LiblinearModel(problem.flags.solver, smaller.labels, np.zeros((problem.X.shape[1], 1)))
        return smaller.model(fit(smaller, cost))
