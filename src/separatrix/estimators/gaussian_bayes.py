"""Naive Bayes for measurements."""

from typing import Any

from separatrix.core.linear import LinearModel
from separatrix.core.types import Ints
from separatrix.estimators.bayes import NaiveBayes
from separatrix.estimators.inputs import Targets, checked_number
from separatrix.matrix.base import Matrix
from separatrix.solvers import likelihoods
from separatrix.solvers.class_sums import Moments, class_moments


class PooledGaussianNB(NaiveBayes):
    """Each column is Gaussian, with a mean for each class and one variance, which makes the model linear.

    A column's variance gains `var_smoothing` times its own overall variance, so units never matter.
    `theta_` holds the means, `var_` the variances, and `class_prior_` the priors.

    >>> model = PooledGaussianNB().fit([[1990], [2000], [2010], [2020]], ["old", "old", "new", "new"])
    >>> model.predict_proba([[2005]]).round(3).tolist()
    [[0.5, 0.5]]
    """

    def __init__(self, *, priors: Any = None, var_smoothing: float = 1e-9) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing

    def _summarise(self, matrix: Matrix, targets: Targets, rows: Ints | None = None) -> Moments:
        return class_moments(matrix, targets.classes, targets.weights, len(targets.labels), rows)

    def _model(self, summary: Moments) -> LinearModel:
        smoothing = checked_number("var_smoothing", self.var_smoothing, zero=True)
        self.theta_, self.var_ = summary.means, likelihoods.pooled_variances(summary, smoothing)
        self.class_prior_ = self._prior("priors")
        return likelihoods.posterior(self._likelihood(summary), self._log_prior("priors"))

    def _likelihood(self, moments: Moments) -> LinearModel:
        return likelihoods.gaussian(moments, self.var_)
