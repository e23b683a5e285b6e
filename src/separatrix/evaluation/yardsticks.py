"""What a linear learner is measured against."""

from typing import Any

import numpy as np

from separatrix.core.folds import Folds
from separatrix.core.types import Floats, Labels
from separatrix.evaluation.intervals import Kind


def baseline(truth: Labels, folds: Folds, kind: Kind, weights: Floats | None = None) -> Labels:
    """Return the held-out answers of ignoring X: the commonest class, or the mean.

    It is that of all rows, as holding out a row makes its class rarer, and the baseline worse than
    chance. Folds that learn from only some of the other rows, such as the past, each get their own.
    """

    def constant(weights: Floats | None) -> Any:
        return np.bincount(truth, weights).argmax() if kind == "error" else np.average(truth, 0, weights)

    if folds.trained is None:
        return np.repeat([constant(weights)], len(folds.tested), axis=0)
    constants = [constant((1 if weights is None else weights) * folds.shown(k)) for k in range(len(folds))]
    return np.repeat(constants, np.diff(folds.edges), axis=0)


def decision_tree(kind: Kind) -> Any:
    """Grown in full, a tree learns its rows by heart and is too easily beaten."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    return (DecisionTreeClassifier if kind == "error" else DecisionTreeRegressor)(min_samples_leaf=5)
