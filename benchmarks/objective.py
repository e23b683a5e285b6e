"""The objective that every entrant is judged by, computed without any entrant's code."""

import numpy as np
from scipy.special import logsumexp

from benchmarks.datasets import Matrix

MARGIN_LOSSES = {
    "logistic": lambda margins: np.logaddexp(0, -margins),
    "hinge": lambda margins: np.maximum(0, 1 - margins),
    "squared_hinge": lambda margins: np.maximum(0, 1 - margins) ** 2,
}
PENALTIES = {"l2": lambda weights: np.sum(weights**2) / 2, "l1": lambda weights: np.sum(np.abs(weights))}


def objective(
    loss: str,
    C: float,
    X: Matrix,
    y: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray | float = 0.0,
    *,
    penalty: str = "l2",
) -> float:
    """Return the penalty + C × the summed loss.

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
    return _or_worst(PENALTIES[penalty](weights) + C * np.sum(losses))


def squared_objective(
    X: Matrix, y: np.ndarray, weights: np.ndarray, bias: float = 0.0, *, l1: float = 0.0, l2: float = 0.0
) -> float:
    """Return ‖residuals‖² + l1 ‖weights‖₁ + l2 ‖weights‖²."""
    weights = np.asarray(weights, dtype=np.float64).ravel()
    return _or_worst(
        np.sum((X @ weights + bias - y) ** 2) + l1 * np.sum(np.abs(weights)) + l2 * weights @ weights
    )


def _or_worst(value: float) -> float:
    return float(value) if np.isfinite(value) else np.inf
