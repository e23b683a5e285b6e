"""One fit of a learner, on all rows or on a fold's: features, target scale and weights together."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.linear import LinearModel
from separatrix.core.types import Bools, Data, Floats, Ints
from separatrix.model.classes import Classes
from separatrix.model.inputs import Inputs
from separatrix.model.links import Link, Logit
from separatrix.model.quantity import Quantity
from separatrix.workflow.conditions import with_conditions
from separatrix.workflow.examples import Examples, Recipe
from separatrix.workflow.learners import LEAST_SQUARES, RULE, Learner, Problem, find_learner
from separatrix.workflow.plan import FOLDS
from separatrix.workflow.settings import Settings
from separatrix.workflow.target import Scaled
from separatrix.workflow.time_budget import TimeBudget

# Nearer than this to its optimum, a large fold's fit changes too few answers to show in the error.
_MANY_ROWS, _FOLD_TOL = 4_000, 1e-4


class Candidate(NamedTuple):
    recipe: Recipe
    value: float | None = None  # Of the penalty that is tuned. None leaves it at its usual value.


@dataclass(frozen=True, eq=False)
class Fit:
    learner: Learner
    settings: Settings
    inputs: Inputs
    X: Data  # Of all rows, shown or not.
    scaled: Scaled
    estimator: Any

    @property
    def converged(self) -> bool:
        return bool(np.all(getattr(self.estimator, "converged_", True)))

    @property
    def is_maximum_likelihood(self) -> bool:
        return self.settings.in_effect.get("penalty") == "none" or self.learner is LEAST_SQUARES

    def linear(self) -> LinearModel:
        """Return weights whose scores are in the target's own units."""
        fitted: LinearModel = self.estimator._linear_model()
        _, mean, deviation = self.scaled
        return LinearModel(deviation * fitted.weights.astype(np.float64), mean + deviation * fitted.bias)

    def link(self) -> Link | None:
        calibration: Link | None = getattr(self.estimator, "calibration_", None)
        return calibration or (Logit() if hasattr(self.estimator, "predict_proba") else None)


class Method:
    """A learner and its options, on some examples. What the options leave open is for tuning to choose."""

    def __init__(
        self, examples: Examples, name: str, options: Mapping[str, Any], seed: int, folds: int = FOLDS
    ) -> None:
        self.learner = find_learner(name, examples.target.output)
        if self.learner is RULE:
            examples = with_conditions(examples, Settings(options).switch("negations"))
        self.examples, self.name, self._options, self._seed = examples, name, options, seed
        self._budget = TimeBudget(folds)
        self.all_rows = np.ones(len(examples.target.y), bool)
        self.tuned: str | None = None
        self._whole = examples.recipes[0].featurise(self.all_rows)
        # This refuses options that do not apply before any fit has been made.
        draft = self.draft(Candidate(examples.recipes[0]), self.all_rows)
        self.width = draft.inputs.width
        self.tuned, self.usual_value = draft.settings.left_open or (None, 1.0)
        # A bend has many weights, which only a penalty on their size keeps from fitting noise.
        is_penalised = self.learner.shrinks_weights and not draft.is_maximum_likelihood
        self.recipes = examples.recipes if is_penalised else examples.recipes[:1]
        # Probabilities that come on request are calibrated for the final fit alone.
        self.has_log_odds = draft.link() is not None and not hasattr(draft.estimator, "probability")

    @property
    def has_costs(self) -> bool:
        output = self.examples.target.output
        return isinstance(output, Classes) and output.cost is not None

    @property
    def needs_threshold(self) -> bool:
        return self.has_costs and not self.learner.counts_errors

    def draft(self, candidate: Candidate, rows: Bools) -> Fit:
        """Fit features on the marked rows alone, and set up an estimator that is yet to be fitted."""
        options = dict(self._options)
        if self.tuned and candidate.value is not None:
            options[self.tuned] = candidate.value
        if not rows.all():  # Calibration takes folds of its own, and changes no answer.
            options["probabilities"] = False
        settings, target = Settings(options), self.examples.target
        is_whole = candidate.recipe is self.examples.recipes[0] and rows.all()
        inputs, X = self._whole if is_whole else candidate.recipe.featurise(rows)
        scaled = target.scaled(rows)
        seconds = partial(self._budget.seconds, is_last=bool(rows.all()))
        positive = target.output.positive_index if isinstance(target.output, Classes) else 1
        problem = Problem(inputs, X, int(rows.sum()), scaled.deviation, positive, seconds)
        estimator = self.learner.build(settings, problem)
        settings.refuse_the_rest(f"{self.name} for {target.output.task}")
        if hasattr(estimator, "random_state"):
            estimator.random_state = self._seed
        return Fit(self.learner, settings, inputs, X, scaled, estimator)

    def fit(self, candidate: Candidate, rows: Bools) -> Fit:
        """Learn from the marked rows alone. The others get a weight of zero, which spares a copy of X."""
        fit = self.draft(candidate, rows)
        if rows.sum() >= _MANY_ROWS and not rows.all() and hasattr(fit.estimator, "C"):
            fit.estimator.tol = _FOLD_TOL
        y = np.where(rows, fit.scaled.y, fit.scaled.y[rows.argmax()])
        weights, output = rows.astype(np.float64), self.examples.target.output
        if self.learner.counts_errors and isinstance(output, Classes):
            weights[y == output.positive_index] *= output.cost or 1
        fit.estimator.fit(fit.X, y, sample_weight=None if (weights == 1).all() else weights)
        return fit

    def scores(self, candidate: Candidate, shown: Bools, tested: Ints) -> Floats:
        """Return the tested rows' scores, from a fit on the shown rows."""
        target = self.examples.target
        # A rare class or value may be wholly held out. If one remains, it is the only possible answer.
        if np.ptp(target.y[shown]) == 0:
            return target.completed(None, shown, 1).scores(np.zeros((len(tested), 1)))
        fit = self.fit(candidate, shown)
        return target.completed(fit.linear(), shown, fit.X.shape[1]).scores(fit.X[tested])

    def with_threshold(self, tested: Ints | None, scores: Floats | None) -> Classes | Quantity:
        """Return the output, with the threshold that these held-out scores suggest if it needs one."""
        output, y = self.examples.target.output, self.examples.target.y
        if not (isinstance(output, Classes) and self.needs_threshold):
            return output
        truth, scores = (y[:0], np.zeros(0)) if scores is None else (y[tested], scores)
        return output.with_threshold(truth.astype(np.intp), scores, log_odds=self.name == "logistic")
