"""Polynomial terms in front of a learner, so that one number sets its flexibility."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from separatrix.estimators.inputs import checked_number
from separatrix.features.products import MOST_CELLS, refuse_explosion


class _Terms(PolynomialFeatures):  # type: ignore[misc]
    """Powers of standardised columns, as those of a year or a price are alike to the last digit."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        self.scaler_ = StandardScaler(with_mean=not sparse.issparse(X)).fit(X, sample_weight=sample_weight)
        X, degree = self.scaler_.transform(X), checked_number("degree", self.degree, whole=True)
        filled = np.diff(X.tocsr().indptr).max() if sparse.issparse(X) else X.shape[1]
        refuse_explosion(degree, X.shape[0], X.shape[1], filled=int(filled), most_terms=MOST_CELLS)
        return super().fit(X)

    def transform(self, X: Any) -> Any:
        return super().transform(self.scaler_.transform(X))


def with_polynomial_terms(estimator: Any) -> Any:
    """Return a pipeline with a parameter `polynomial__degree`. The terms come just before the learner."""
    *before, learner = estimator.steps if isinstance(estimator, Pipeline) else [("learner", estimator)]
    return Pipeline([*before, ("polynomial", _Terms(include_bias=False)), learner])
