"""What every naive Bayes classifier shares: sum the rows by class, then turn the sums into planes."""

from typing import Any, Self

import numpy as np
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel, log_probabilities, probabilities
from separatrix.core.types import Bools, Data, Floats, Ints, Labels
from separatrix.estimators.base import LinearClassifier
from separatrix.estimators.inputs import (
    Targets,
    check_model_size,
    checked_batch,
    checked_rows,
    checked_targets,
)
from separatrix.matrix.base import Matrix
from separatrix.matrix.intake import as_matrix
from separatrix.matrix.ranges import cell_outside


def _is_offered(estimator: "NaiveBayes") -> bool:
    """scikit-learn's checks fit negative cells to any unfitted estimator that has these methods."""
    if get_tags(estimator).input_tags.positive_only:
        check_is_fitted(estimator)
    return True


class NaiveBayes(LinearClassifier):
    """A subclass says what to sum in `_summarise`, and what the sums mean in `_model`."""

    class_count_: Floats
    _summary: Any

    decision_function = available_if(_is_offered)(LinearClassifier.decision_function)
    sparsify = available_if(_is_offered)(LinearClassifier.sparsify)

    def partial_fit(self, X: Data, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add rows to those already learnt. The first call must list all `classes`."""
        with self._fitting():
            known = getattr(self, "classes_", None)
            matrix = as_matrix(checked_rows(self, X, fitting=known is None))
            targets = checked_batch(y, matrix.n_rows, sample_weight, None, classes, known)
            self._learn(matrix, targets, afresh=known is None)
        return self

    def predict_proba(self, X: Data) -> Floats:
        """Return a column of probabilities for each of `classes_`."""
        return probabilities(self._scores(X))

    def predict_log_proba(self, X: Data) -> Floats:
        """Return the logarithms of `predict_proba`, which stay finite where it rounds to zero."""
        return log_probabilities(self._scores(X))

    def _check_cells(self, matrix: Matrix) -> None:
        """Refuse cells that the model has no meaning for."""

    def _summarise(self, matrix: Matrix, targets: Targets, rows: Ints | None = None) -> Any:
        raise NotImplementedError

    def _model(self, summary: Any) -> LinearModel:
        """Set the subclass's own fitted attributes, and return the planes."""
        raise NotImplementedError

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        matrix = as_matrix(checked_rows(self, X, fitting=True))
        self._learn(matrix, checked_targets(y, matrix.n_rows, sample_weight, None), afresh=True)

    def _learn(self, matrix: Matrix, targets: Targets, *, afresh: bool) -> None:
        check_model_size(matrix.n_columns, len(targets.labels))
        self._check_cells(matrix)
        summary = self._summarise(matrix, targets)
        self._adopt(summary if afresh else self._summary.merged(summary), targets.labels)

    def _adopt(self, summary: Any, labels: Labels) -> None:
        self._summary, self.classes_, self.class_count_ = summary, labels, summary.sizes
        model = self._model(summary)
        self.coef_, self.intercept_ = model.weights, model.bias

    def _prior(self, name: str) -> Floats:
        """Return the parameter of this name, or if it is None, each class's share of the rows."""
        if (given := getattr(self, name)) is None:
            return np.asarray(self.class_count_ / self.class_count_.sum())
        prior = np.array(given, np.float64)
        if prior.shape != self.classes_.shape:
            raise InputError(
                f"Number of priors must match number of classes: {name} has {prior.size}, "
                f"and the classes are {self.classes_.tolist()}."
            )
        if not (np.isfinite(prior).all() and prior.min() >= 0 and prior.any()):
            raise InputError(f"{name} must hold probabilities, not {prior.tolist()}.")
        return prior

    def _log_prior(self, name: str) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self._prior(name))

    def _refuse_negative_counts(self, matrix: Matrix, remedy: str, columns: Bools | None = None) -> None:
        if cell := cell_outside(matrix, columns=columns):
            name = type(self).__name__
            raise InputError(f"Negative values in data passed to {name}: {cell}, which is no count. {remedy}")
