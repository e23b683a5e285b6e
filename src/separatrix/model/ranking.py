"""How good the scores and probabilities are, whatever answers were made of them."""

import numpy as np

from separatrix.core.types import Bools, Floats, Ints

# As in scikit-learn, so that one sure and wrong answer costs 36 and not infinity.
_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


def auc(is_positive: Bools, scores: Floats, weights: Floats | None = None) -> float | None:
    """Return the chance that a positive row outscores a negative one. A tie counts as half.

    >>> auc(np.array([True, True, False, False]), np.array([np.inf, 1, 1, 0]))
    0.875
    """
    if is_positive.all() or not is_positive.any() or np.isnan(scores).any():
        return None
    positives, positive_weights = in_order(scores, is_positive, weights)
    negatives, negative_weights = in_order(scores, ~is_positive, weights)
    below = np.append(0, np.cumsum(negative_weights))
    beaten = (
        below[np.searchsorted(negatives, positives)] + below[np.searchsorted(negatives, positives, "right")]
    )
    return float(np.average(beaten / (2 * below[-1]), weights=positive_weights))


def class_aucs(truth: Ints, scores: Floats, weights: Floats | None) -> list[float | None]:
    """Return the AUC of each class against the rest. A vector holds the scores of the second of two."""
    if scores.ndim == 1:
        return [auc(truth == 1, scores, weights)] * 2
    return [auc(truth == k, np.ascontiguousarray(column), weights) for k, column in enumerate(scores.T)]


def log_loss(truth: Ints, probabilities: Floats, weights: Floats | None) -> float | None:
    """Return the mean of −ln(the probability that was given to the true class)."""
    given = probabilities[np.arange(len(truth)), truth].astype(np.float64)
    if not len(given) or np.isnan(given).any():
        return None
    return abs(float(np.average(np.log(np.clip(given, _LEAST_PROBABILITY, 1)), weights=weights)))


def in_order(scores: Floats, chosen: Bools, weights: Floats | None) -> tuple[Floats, Floats]:
    scores = scores[chosen]
    if weights is None:  # Sorting values is several times quicker than finding their order.
        return np.sort(scores), np.ones(len(scores))
    order = np.argsort(scores)
    return scores[order], weights[chosen][order]
