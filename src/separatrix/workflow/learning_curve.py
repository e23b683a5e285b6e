"""The learning curve of one of `train`'s learners."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from separatrix.core.types import Ints, Labels
from separatrix.evaluation.curves import Curve, learning_curve
from separatrix.workflow.examples import Examples
from separatrix.workflow.fitting import Candidate, Method
from separatrix.workflow.learners import DEFAULT_LEARNERS, check_learner
from separatrix.workflow.task import CLASSIFICATION

_SIZES = 10  # Each is half the next, so that even a large file's curve starts where rows are scarce.


def learning_curve_of(examples: Examples, learner: str | None, seed: int) -> Curve:
    """Cross-validate one of `train`'s learners at its usual penalty, with features fitted for each sample."""
    check_learner(learner)
    method = Method(examples, learner or DEFAULT_LEARNERS[examples.target.output.task], {}, seed)
    y, dependence = examples.target.y, examples.dependence
    numbers = np.arange(len(y))[:, None]
    return learning_curve(
        _OnRowNumbers(method), numbers, y, _SIZES, groups=dependence.groups, time=dependence.times, seed=seed
    )


class _OnRowNumbers(BaseEstimator):  # type: ignore[misc]
    """A method as an estimator whose X holds the numbers of its examples' rows."""

    def __init__(self, method: Method) -> None:
        self.method = method

    def fit(self, X: Ints, y: Any) -> Self:
        shown = np.bincount(X[:, 0], minlength=len(self.method.all_rows)) > 0
        self.scores_ = self.method.scores(Candidate(self.method.recipes[0]), shown, np.arange(len(shown)))
        return self

    def predict(self, X: Ints) -> Labels:
        return self.method.examples.target.output.decide(self.scores_[X[:, 0]])

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.method)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        is_classifier = self.method.examples.target.output.task == CLASSIFICATION
        tags.estimator_type = "classifier" if is_classifier else "regressor"
        return tags
