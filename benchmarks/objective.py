"""The objective that every entrant is judged by, computed without any entrant's code."""

import numpy as np
from scipy.special import logsumexp

from benchmarks.datasets import Matrix

MARGIN_LOSSES = {
    "logistic": lambda margins: np.logaddexp(0, -margins),
    "hinge": lambda margins: np.maximum(0, 1 - margins),
    "squared_hinge": lambda margins: np.maximum(0, 1 - margins) ** 2,
}


def objective(
    loss: str, C: float, X: Matrix, y: np.ndarray, weights: np.ndarray, bias: np.ndarray | float = 0.0
) -> float:
    """Return ½‖weights‖² + C × the summed loss.

    `y` counts from 0. `weights` has a row per class, or one row that scores class 1 against class 0.
    With a row per class, a margin loss is summed over the one-vs-rest problems.
    """
    weights = np.atleast_2d(np.asarray(weights, dtype=np.float64))
    scores = X @ weights.T + bias
    scored_classes = np.arange(len(weights)) if len(weights) > 1 else np.array([1])
    is_own_class = y[:, None] == scored_classes
    if loss == "softmax":
        losses = logsumexp(scores, axis=1) - scores[is_own_class]
    else:
        losses = MARGIN_LOSSES[loss](np.where(is_own_class, scores, -scores))
    value = float(np.sum(weights**2) / 2 + C * np.sum(losses))
    return value if np.isfinite(value) else np.inf
