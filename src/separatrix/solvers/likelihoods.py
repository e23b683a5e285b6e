"""From each class's sums to its log likelihood, which for these models is a plane."""

import numpy as np

from separatrix.core.linear import LinearModel
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Floats
from separatrix.solvers.class_sums import Counts, Moments

# Stands for the logarithm of a zero prior: no evidence outweighs it, yet scores stay finite.
_RULED_OUT = -1e200
# Stands for no smoothing. An unseen word then costs about 700 nats, not infinitely many.
LEAST_ALPHA = 1e-290


def posterior(likelihood: LinearModel, log_prior: Floats) -> LinearModel:
    """Apply Bayes' rule. Two classes share one plane, whose score is the log odds of the second."""
    weights, bias = likelihood.weights, likelihood.bias + np.maximum(log_prior, _RULED_OUT)
    if len(bias) == 2:
        return LinearModel(weights[1:] - weights[:1], bias[1:] - bias[:1])
    return LinearModel(weights, bias)


def multinomial(sums: Floats, alpha: Floats | float) -> LinearModel:
    """A weight is the logarithm of the column's smoothed share of the class's counts."""
    weights = np.empty(sums.shape)

    def fill(part: slice) -> None:
        # A class at a time and in place, as a wide model is far larger than the cache.
        for counts, out in zip(sums[part], weights[part], strict=True):
            np.add(counts, alpha, out=out)
            log_total = np.log(out.sum())
            np.log(out, out=out)
            out -= log_total

    run_parts(fill, split(len(sums), 4 * sums.size))
    return LinearModel(weights, np.zeros(len(sums)))


def complement(sums: Floats, alpha: Floats | float, *, normalise: bool) -> LinearModel:
    """A class scores well where all the other classes, taken together, explain the row badly."""
    rest = multinomial(sums.sum(axis=0) - sums, alpha)
    totals = rest.weights.sum(axis=1, keepdims=True)
    # A single column has all the counts, and so a weight of zero.
    np.divide(rest.weights, np.where(totals < 0, totals, -1) if normalise else -1, out=rest.weights)
    return rest


def log_presence(counts: Counts, alpha: Floats | float) -> Floats:
    """Return the log of the smoothed chance that a column is 1, for each class."""
    return np.log(counts.sums + alpha) - np.log(counts.sizes[:, None] + 2 * alpha)


def bernoulli(counts: Counts, alpha: Floats | float) -> LinearModel:
    """The bias is the log chance of a row of zeros, and a weight is the log odds of a 1."""
    # Counting the zeros keeps the digits that 1 − p would lose.
    zeros = np.maximum(counts.sizes[:, None] - counts.sums, 0)
    log_absence = log_presence(Counts(counts.sizes, zeros), alpha)
    return LinearModel(log_presence(counts, alpha) - log_absence, log_absence.sum(axis=1))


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


def _from_centre(moments: Moments) -> Floats:
    """Return each class's mean less the overall mean: exactly zero for a constant column, or an empty class."""
    gaps = moments.means - moments.means[moments.sizes.argmax()]
    offsets = gaps - moments.sizes / moments.sizes.sum() @ gaps
    return np.where(moments.sizes[:, None] > 0, offsets, 0)
