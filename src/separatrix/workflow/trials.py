"""Candidates' scores and losses on held-out rows. Each is fitted when first asked for, and only once."""

import math
from typing import NamedTuple

import numpy as np

from separatrix.core.folds import Folds
from separatrix.core.types import Bools, Floats, Ints
from separatrix.estimators.tuning.choose import fold_fits
from separatrix.workflow.examples import Recipe
from separatrix.workflow.fitting import Candidate, Method

# A fit that only ranks candidates need not be nearer than this to its optimum.
_RANKING_TOL = 1e-3


class Outcome(NamedTuple):
    losses: Floats
    scores: Floats | None  # Kept only where a threshold is to be chosen.


class Trials:
    """One recipe on one set of training rows, along the learner's grid of penalties.

    A penalty's `step` counts powers of √10, and grows as the penalty weakens. Steps are always fitted in
    order from the first, so no outcome depends on who else has asked for what.
    """

    def __init__(self, method: Method, recipe: Recipe, shown: Bools, tested: Ints) -> None:
        self._tested, self._keeps_scores = tested, method.needs_threshold
        self._outcomes: list[Outcome] = []
        if method.tuned is None and len(method.recipes) == 1:
            scores = method.scores(Candidate(recipe), shown, tested)
            target = method.examples.target
            self._keep(target.losses(tested, target.output.decide(scores)), scores)
            self.steps = range(1)
            return
        draft = method.draft(Candidate(recipe), shown)
        if hasattr(draft.estimator, "tol"):
            draft.estimator.tol = _RANKING_TOL
        folds = Folds(len(shown), tested, np.array([0, len(tested)]), (np.flatnonzero(shown),))
        # As weights, the marks also keep held-out rows from shaping the grid.
        self._fits = fold_fits(draft.estimator, draft.X, draft.scaled.y, shown.astype(np.float64), folds)
        if method.tuned is None:  # Recipes are still ranked by the loss that would choose the penalty.
            self._fit(None)
            self.steps = range(1)
            return
        self._parameter, grid = method.tuned, self._fits.grid()
        # A lasso's grid spans a fixed ratio, which one large column of raw amounts can use up by itself.
        weakest = min(grid[-1], method.usual_value) if method.learner.has_mean_loss else grid[-1]
        self.steps = range(step_of(method.tuned, grid[0]), step_of(method.tuned, weakest) + 1)

    def at(self, step: int, rows: Ints) -> Outcome:
        """Beyond its ends, the grid would change nothing more."""
        position = min(max(step - self.steps.start, 0), len(self.steps) - 1)
        while len(self._outcomes) <= position:
            self._fit(value_at(self._parameter, self.steps[len(self._outcomes)]))
        (losses, scores), places = self._outcomes[position], np.searchsorted(self._tested, rows)
        return Outcome(losses[places], None if scores is None else scores[places])

    def _fit(self, value: float | None) -> None:
        self._fits.fit(value)
        held_out = self._fits.scores()
        self._keep(self._fits.losses(held_out), held_out)

    def _keep(self, losses: Floats, scores: Floats) -> None:
        self._outcomes.append(Outcome(losses, scores if self._keeps_scores else None))


def step_of(parameter: str, value: float) -> int:
    """
    >>> step_of("C", 10), step_of("alpha", 10), value_at("alpha", -2)
    (2, -2, 10.0)
    """
    return round(2 * math.log10(value)) * (1 if parameter == "C" else -1)


def value_at(parameter: str, step: int) -> float:
    return float(10 ** (step / 2 * (1 if parameter == "C" else -1)))
