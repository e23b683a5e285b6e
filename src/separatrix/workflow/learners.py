"""The learners that `train` offers. This module imports none of them until one is asked for."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from separatrix.core.errors import InputError


@dataclass(frozen=True)
class Learner:
    title: str
    module: str
    estimator: str
    scores_are_log_odds: bool = False

    def build(self, **settings: Any) -> Any:
        """Make the estimator, with those of the settings that it has."""
        estimator = getattr(import_module(f"separatrix.estimators.{self.module}"), self.estimator)()
        return estimator.set_params(
            **{name: settings[name] for name in settings.keys() & estimator.get_params()}
        )


LEARNERS = {
    "logistic": Learner("Logistic regression", "logistic", "LogisticRegression", scores_are_log_odds=True),
    "svm": Learner("Support vector machine", "svm", "LinearSVC"),
}


def find_learner(name: str) -> Learner:
    if name not in LEARNERS:
        raise InputError(f'There is no learner "{name}". Choose from {", ".join(LEARNERS)}.')
    return LEARNERS[name]
