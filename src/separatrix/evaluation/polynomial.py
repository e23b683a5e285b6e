"""Polynomial terms in front of a learner, so that one number sets its flexibility."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from separatrix.core.errors import InputError
from separatrix.estimators.inputs import checked_number

# 4 GB of float64.
MAX_CELLS = 500_000_000


class _Terms(PolynomialFeatures):  # type: ignore[misc]
    """Powers of standardised columns, as those of a year or a price are alike to the last digit."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        self.scaler_ = StandardScaler(with_mean=not sparse.issparse(X)).fit(X, sample_weight=sample_weight)
        X, degree = self.scaler_.transform(X), checked_number("degree", self.degree, whole=True)
        filled = np.diff(X.tocsr().indptr).max() if sparse.issparse(X) else X.shape[1]
        terms, per_row = (math.comb(int(width) + degree, degree) for width in (X.shape[1], filled))
        if max(terms, per_row * X.shape[0]) > MAX_CELLS:
            raise InputError(
                f"Degree {degree} on {X.shape[1]:,} columns and {X.shape[0]:,} rows passes the limit of "
                f"{MAX_CELLS:,} cells. Use a lower degree, or fewer columns."
            )
        return super().fit(X)

    def transform(self, X: Any) -> Any:
        return super().transform(self.scaler_.transform(X))


def with_polynomial_terms(estimator: Any) -> Any:
    """Return a pipeline with a parameter `polynomial__degree`. The terms come just before the learner."""
    *before, learner = estimator.steps if isinstance(estimator, Pipeline) else [("learner", estimator)]
    return Pipeline([*before, ("polynomial", _Terms(include_bias=False)), learner])
