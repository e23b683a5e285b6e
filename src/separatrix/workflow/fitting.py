"""One fit of a learner, on all rows or on a fold's: features, target scale and weights together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from separatrix.core.linear import LinearModel
from separatrix.core.types import Bools, Data, Labels
from separatrix.model.links import Link, Logit
from separatrix.workflow.examples import Examples, Inputs
from separatrix.workflow.learners import LEAST_SQUARES, Learner, Problem, find_learner
from separatrix.workflow.settings import Settings
from separatrix.workflow.target import Scaled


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

    def answers(self) -> Labels:
        """Ask the estimator, which knows what classes its rows had."""
        return np.asarray(self.scaled.mean + self.scaled.deviation * self.estimator.predict(self.X))

    def linear(self) -> LinearModel:
        """Return weights whose scores are in the target's own units."""
        fitted: LinearModel = self.estimator._linear_model()
        _, mean, deviation = self.scaled
        return LinearModel(deviation * fitted.weights.astype(np.float64), mean + deviation * fitted.bias)

    def link(self) -> Link | None:
        calibration: Link | None = getattr(self.estimator, "calibration_", None)
        return calibration or (Logit() if hasattr(self.estimator, "predict_proba") else None)


def fit(examples: Examples, rows: Bools, name: str, options: Mapping[str, Any], seed: int) -> Fit:
    """Learn from the marked rows alone. The others get a weight of zero, which spares a copy of X."""
    output = examples.target.output
    learner, settings = find_learner(name, output), Settings(options)
    inputs, X = examples.featurise(rows)
    scaled = examples.target.scaled(rows)
    estimator = learner.build(settings, Problem(inputs, X, int(rows.sum()), scaled.deviation))
    settings.refuse_the_rest(f"{name} for {output.task}")
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=seed)
    estimator.fit(X, scaled.y, sample_weight=None if rows.all() else rows.astype(np.float64))
    return Fit(learner, settings, inputs, X, scaled, estimator)
