"""From each class's sums to its log likelihood, which for these models is a plane."""

import numpy as np

from separatrix.core.linear import LinearModel
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Floats
from separatrix.solvers.class_sums import Counts, Moments

# Stands for the logarithm of a zero prior: no evidence outweighs it, yet scores stay finite.
RULED_OUT = -1e200
# Stands for no smoothing. An unseen word then costs about 700 nats, not infinitely many.
LEAST_ALPHA = 1e-290


def posterior(likelihood: LinearModel, log_prior: Floats) -> LinearModel:
    """Apply Bayes' rule. Two classes share one plane, whose score is the log odds of the second."""
    weights, bias = likelihood.weights, likelihood.bias + np.maximum(log_prior, RULED_OUT)
    if len(bias) == 2:
        return LinearModel(weights[1:] - weights[:1], bias[1:] - bias[:1])
    return LinearModel(weights, bias)


def multinomial(sums: Floats, alpha: Floats | float) -> LinearModel:
    """A weight is the logarithm of the column's smoothed share of the class's counts."""
    return LinearModel(_log_shares(sums, alpha), np.zeros(len(sums)))


def complement(sums: Floats, alpha: Floats | float, *, normalise: bool) -> LinearModel:
    """A class scores well where all the other classes, taken together, explain the row badly."""
    rest = multinomial(sums.sum(axis=0) - sums, alpha)
    totals = rest.weights.sum(axis=1, keepdims=True)
    # A single column has all the counts, and so a weight of zero.
    np.divide(rest.weights, np.where(totals < 0, totals, -1) if normalise else -1, out=rest.weights)
    return rest


def bernoulli(counts: Counts, alpha: Floats | float) -> tuple[LinearModel, Floats]:
    """A weight is the log odds of a 1, and the bias the log chance of all zeros. Also return log P(1)."""
    # Counting the zeros keeps the digits that 1 − p would lose.
    zeros = counts.sizes[:, None] - counts.sums
    np.maximum(zeros, 0, out=zeros)
    log_one, log_zero = (_log_shares(cells, alpha, counts.sizes) for cells in (counts.sums, zeros))
    return LinearModel(np.subtract(log_one, log_zero, out=zeros), log_zero.sum(axis=1)), log_one


def pooled_variances(moments: Moments, smoothing: float) -> Floats:
    """Return each column's variance within classes, plus `smoothing` times its own overall variance."""
    total = moments.sizes.sum()
    within, between = moments.scatter / total, moments.sizes / total @ _from_centre(moments) ** 2
    return np.asarray(within + max(smoothing, np.finfo(np.float64).eps ** 2) * (within + between))


def gaussian(moments: Moments, variances: Floats) -> LinearModel:
    """Leave out what all classes share: the term in x², and the likelihood of a class at the overall mean."""
    offsets = _from_centre(moments)
    weights = offsets / np.where(variances > 0, variances, np.inf)
    return LinearModel(weights, -(weights * (moments.means - offsets / 2)).sum(axis=1))


def _log_shares(sums: Floats, alpha: Floats | float, trials: Floats | None = None) -> Floats:
    """Return the log of each smoothed sum's share of its class's total, or of that many two-sided trials."""
    logs = np.empty(sums.shape)

    def fill(part: slice) -> None:
        # A class at a time and in place, as a wide model is far larger than the cache.
        for k, out in enumerate(logs[part], part.start):
            np.add(sums[k], alpha, out=out)
            log_total = np.log(out.sum() if trials is None else trials[k] + 2 * alpha)
            np.log(out, out=out)
            out -= log_total

    run_parts(fill, split(len(sums), 4 * sums.size))
    return logs


def _from_centre(moments: Moments) -> Floats:
    """Return each class's mean less the overall mean: exactly zero for a constant column or empty class."""
    gaps = moments.means - moments.means[moments.sizes.argmax()]
    offsets = gaps - moments.sizes / moments.sizes.sum() @ gaps
    return np.where(moments.sizes[:, None] > 0, offsets, 0)
