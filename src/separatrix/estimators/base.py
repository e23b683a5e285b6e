"""What every linear classifier shares once it has weights: one rule of prediction."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from separatrix.core.hyperplane import Hyperplane
from separatrix.core.linear import LinearModel, decide
from separatrix.core.types import Data, Floats, Labels
from separatrix.estimators.inputs import checked_rows
from separatrix.matrix.intake import well_formed


class LinearClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    classes_: Labels
    coef_: Data
    intercept_: Floats

    def decision_function(self, X: Data) -> Floats:
        """Return w·x + b for each row: one score with two classes, else a score per class."""
        model = self._linear_model()
        X = checked_rows(self, X, fitting=False)
        return model.checked_scores(well_formed(X) if sparse.issparse(X) else X)

    def predict(self, X: Data) -> Labels:
        """Return each row's label. With two classes, a score of exactly zero gives the first."""
        scores = self.decision_function(X)
        return self.classes_[decide(scores)]

    @property
    def hyperplane_(self) -> Hyperplane:
        """The boundary between two classes. Its positive side is `classes_[1]`."""
        model = self._linear_model()
        if len(model.bias) > 1:
            raise AttributeError(
                f"hyperplane_ needs two classes, not {len(model.bias)}. See coef_ and intercept_."
            )
        return Hyperplane(model.weights[0], model.bias[0])

    def sparsify(self) -> Self:
        """Store `coef_` as a sparse matrix."""
        self.coef_ = sparse.csr_matrix(self._linear_model().weights)
        return self

    def densify(self) -> Self:
        """Store `coef_` as an array again."""
        self.coef_ = self._linear_model().weights
        return self

    def _linear_model(self) -> LinearModel:
        if not hasattr(self, "coef_"):
            check_is_fitted(self, "coef_")
        weights = self.coef_.toarray() if sparse.issparse(self.coef_) else np.asarray(self.coef_)
        return LinearModel(weights, np.full(len(weights), self.intercept_, np.float64))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
