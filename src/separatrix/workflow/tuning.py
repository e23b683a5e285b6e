"""Choosing features, a penalty and a threshold from the held-out rows of some splits, and no others."""

import math
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.progress import report
from separatrix.core.threads import run_each
from separatrix.core.types import Bools, Floats, Ints
from separatrix.model.classes import Classes
from separatrix.model.quantity import Quantity
from separatrix.workflow.examples import Recipe
from separatrix.workflow.fitting import Candidate, Method
from separatrix.workflow.plan import Plan, Split
from separatrix.workflow.trials import Outcome, Trials, step_of, value_at

Key = TypeVar("Key")

# In standard errors of the difference from the best: what still ties with it, and what is clearly worse.
_TIE, _CLEARLY_WORSE = 0.5, 2.0
# Likewise, what a simpler recipe may be behind and still win.
_WORTH_MORE_TERMS = 1.0
# As shares of the loss: a change too small to matter, and a fall which shows that learning has begun.
_FLAT, _FALLEN = 0.002, 0.02


@dataclass(frozen=True, eq=False)
class Choice:
    candidate: Candidate
    output: Classes | Quantity  # With its threshold, if mistakes have unequal costs.
    tried: list[Candidate]


class Tuner:
    """Makes the choices of a plan in order, sharing fits between them."""

    def __init__(self, method: Method, plan: Plan) -> None:
        self._method = method
        self._trials: dict[tuple[bytes, Recipe], Trials] = {}
        self._tested: defaultdict[bytes, list[Ints]] = defaultdict(list)
        self._last_use: dict[bytes, Sequence[Split]] = {}
        for splits in (*plan.inner, plan.final):
            for split in splits:
                self._tested[split.key].append(split.tested)
                self._last_use[split.key] = splits

    def choose(self, splits: Sequence[Split], rows: Bools, stage: str) -> Choice:
        """Choose for a fit on the marked rows, within which the splits must lie."""
        method, recipes = self._method, self._method.recipes
        output = method.examples.target.output
        if not (splits and (method.tuned or len(recipes) > 1 or method.needs_threshold)):
            return Choice(Candidate(recipes[0]), method.with_threshold(None, None), [])
        # A trial that falls short of its optimum is judged as it stands, and no figure is reported from it.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = run_each(lambda recipe: self._walk(recipe, splits, stage), recipes)
        walks = dict(zip(recipes, found, strict=True))
        # The simplest recipe and the strongest penalty come first, and so win a tie.
        recipe = _first_near_best({each: _best(walk) for each, walk in walks.items()}, _WORTH_MORE_TERMS)
        outcomes = {
            Candidate(recipe, self._value(step, splits, rows)): each for step, each in walks[recipe].items()
        }
        chosen = _first_near_best(outcomes, _TIE)
        if method.needs_threshold:
            output = method.with_threshold(
                np.concatenate([s.tested for s in splits]), outcomes[chosen].scores
            )
        self._trials = {
            key: each for key, each in self._trials.items() if self._last_use[key[0]] is not splits
        }
        return Choice(chosen, output, list(outcomes))

    def _walk(self, recipe: Recipe, splits: Sequence[Split], stage: str) -> dict[int, Outcome]:
        """Weaken the penalty until the held-out loss has turned or flattened."""
        report(f"{stage}: fitting features")
        trials, parameter = [self._trials_of(recipe, split) for split in splits], self._method.tuned
        usual = step_of(parameter, self._method.usual_value) if parameter else 0
        outcomes: dict[int, Outcome] = {}
        for step in range(min(each.steps.start for each in trials), max(each.steps.stop for each in trials)):
            if parameter:
                report(f"{stage}: trying {parameter} = {value_at(parameter, step):.3g}")
            losses, scores = zip(
                *(t.at(step, s.tested) for t, s in zip(trials, splits, strict=True)), strict=True
            )
            outcomes[step] = Outcome(
                np.concatenate(losses), None if scores[0] is None else np.concatenate(scores)
            )
            if has_settled([outcome.losses for outcome in outcomes.values()], may_be_flat=step >= usual):
                break
        return outcomes

    def _trials_of(self, recipe: Recipe, split: Split) -> Trials:
        if (key := (split.key, recipe)) not in self._trials:
            tested = np.unique(np.concatenate(self._tested[split.key]))
            self._trials[key] = Trials(self._method, recipe, split.shown, tested)
        return self._trials[key]

    def _value(self, step: int, splits: Sequence[Split], rows: Bools) -> float | None:
        """The best penalty against a sum of losses hardly moves with n. Against a mean it falls as 1/√n."""
        if self._method.tuned is None:
            return None
        value = value_at(self._method.tuned, step)
        if self._method.learner.has_mean_loss:
            value *= math.sqrt(np.mean([split.shown.sum() for split in splits]) / rows.sum())
        return float(f"{value:.3g}")  # What is printed then gives the same model when passed back.


def _best(outcomes: Mapping[Key, Outcome]) -> Outcome:
    return min(outcomes.values(), key=lambda outcome: outcome.losses.mean())


def _first_near_best(outcomes: Mapping[Key, Outcome], errors: float) -> Key:
    best = _best(outcomes).losses
    return next(key for key, outcome in outcomes.items() if _errors_behind(outcome.losses, best) <= errors)


def has_settled(path: Sequence[Floats], may_be_flat: bool) -> bool:
    """Judge the held-out losses of each penalty so far.

    A path is also flat before anything is learned, and between columns of very unlike scales. So flatness
    counts only after a fall, and where the caller allows it.
    """
    patience = 2 if np.isin(path[-1], (0, 1)).all() else 1  # A count of mistakes moves by fits and starts.
    earlier, latest = path[:-patience], path[-patience:]
    if not earlier:
        return False
    best = min(earlier, key=np.mean)
    least, newest = best.mean(), min(losses.mean() for losses in latest)
    if newest > (1 + _FLAT) * least and all(_errors_behind(each, best) > _CLEARLY_WORSE for each in latest):
        return True
    return bool(may_be_flat and least < (1 - _FALLEN) * path[0].mean() and newest >= (1 - _FLAT) * least)


def _errors_behind(losses: Floats, best: Floats) -> float:
    """Return by how many standard errors the mean loss exceeds the best, on the same rows."""
    gaps = losses - best
    if gaps.mean() <= 0:
        return 0.0
    gaps /= np.abs(gaps).max()
    return float(gaps.mean() * math.sqrt(len(gaps)) / max(gaps.std(), 1e-12))
