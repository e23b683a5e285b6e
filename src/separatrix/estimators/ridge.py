"""Ridge regression, and the classifier that regresses on ±1."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import MultiOutputMixin
from sklearn.utils.class_weight import compute_sample_weight

from separatrix.core.errors import InputError
from separatrix.core.types import Data, Floats, Ints, Labels
from separatrix.estimators.base import LinearClassifier, LinearRegressor
from separatrix.estimators.inputs import checked_amounts, checked_number, checked_rows, checked_targets
from separatrix.estimators.iterative import SMOOTH_TOL
from separatrix.estimators.least_squares import SquaredLoss
from separatrix.matrix.base import Matrix
from separatrix.matrix.intake import as_matrix


class _Penalised(SquaredLoss):
    alpha: Any

    def _fit_targets(self, matrix: Matrix, targets: Floats, weights: Floats) -> None:
        n_targets = targets.shape[1]
        alphas = [checked_number("alpha", each, zero=True) for each in np.ravel(self.alpha).tolist()]
        if len(alphas) not in (1, n_targets):
            raise InputError(
                f"alpha has {len(alphas)} values for {n_targets} targets. Give one, or one each."
            )
        self._solve(matrix, targets, weights, np.full(n_targets, alphas))
        if n_targets == 1:  # As in scikit-learn, even a column of targets or two classes give a vector.
            self.coef_ = self.coef_[0]


class Ridge(MultiOutputMixin, _Penalised, LinearRegressor):  # type: ignore[misc]
    """Minimise Σ weight × (y − w·x − b)² + alpha × ‖w‖². `alpha` may have a value for each target.

    Parameters and fitted attributes are scikit-learn's, but for these:

    - `tol` is the relative distance from the optimal objective at which to stop. It and `max_iter` matter
      only where X has too many rows and columns for a direct method.
    - `solver`, `copy_X` and `random_state` change nothing. `solver_` names the method that was used.

    >>> Ridge(alpha=2).fit([[0], [1], [2]], [1, 3, 5]).coef_.round(9).tolist()
    [1.0]
    """

    def __init__(
        self,
        alpha: Any = 1.0,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int | None = None,
        tol: float | None = SMOOTH_TOL,
        solver: str = "auto",
        positive: bool = False,
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self.max_iter = max_iter
        self.tol = tol
        self.solver = solver
        self.positive = positive
        self.random_state = random_state

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        matrix = as_matrix(checked_rows(self, X, fitting=True))
        y, weights = checked_amounts(y, matrix.n_rows, sample_weight, several=True)
        self._fit_targets(matrix, y.reshape(len(y), -1), weights)
        if y.ndim == 1:
            self.intercept_ = self.intercept_[0]


class RidgeClassifier(_Penalised, LinearClassifier):
    """`Ridge` on a target of +1 for a row's own class and −1 for each other; with two classes, one target.

    y may also be a matrix of zeros and ones, with a column for each label that a row may have.

    >>> model = RidgeClassifier().fit([[1990], [2000], [2010], [2020]], ["old", "old", "new", "new"])
    >>> model.predict([[1995], [2015]]).tolist()
    ['old', 'new']
    """

    def __init__(
        self,
        alpha: Any = 1.0,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int | None = None,
        tol: float | None = SMOOTH_TOL,
        class_weight: Any = None,
        solver: str = "auto",
        positive: bool = False,
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self.max_iter = max_iter
        self.tol = tol
        self.class_weight = class_weight
        self.solver = solver
        self.positive = positive
        self.random_state = random_state

    def predict(self, X: Data) -> Labels:
        """Return each row's label, or its row of zeros and ones if y was such a matrix."""
        if (dtype := getattr(self, "_indicator_type", None)) is None:
            return super().predict(X)
        return (self.decision_function(X) > 0).astype(dtype)

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        matrix = as_matrix(checked_rows(self, X, fitting=True))
        self._fit_targets(matrix, *self._signs(y, matrix.n_rows, sample_weight)[1:])

    def _signs(self, y: Any, n_rows: int, sample_weight: Any) -> tuple[Any, Floats, Floats]:
        """Note the classes. Return y as an array, the targets of ±1, and the weights."""
        y = y.toarray() if sparse.issparse(y) else y if y is None else np.asarray(y)
        if y is not None and y.ndim == 2 and y.shape[1] > 1:
            is_own, weights = self._indicators(y, n_rows, sample_weight)
            self.classes_, self._indicator_type = np.arange(y.shape[1]), y.dtype
            return y, 2.0 * is_own - 1, weights
        self.classes_, classes, weights = checked_targets(y, n_rows, sample_weight, self.class_weight)
        self._indicator_type = None
        return self.classes_[classes], signs(classes, len(self.classes_)), weights.copy()

    def _indicators(self, y: Labels, n_rows: int, sample_weight: Any) -> tuple[Floats, Floats]:
        if y.dtype.kind not in "fiub" or not np.isin(y, (0, 1)).all():
            raise InputError(
                f"y has {y.shape[1]} columns, so each must be a label's zeros and ones. "
                "For one class a row, pass a vector."
            )
        is_own, weights = checked_amounts(y, n_rows, sample_weight, several=True)
        if self.class_weight is not None:
            weights *= compute_sample_weight(self.class_weight, is_own.astype(int))
        return is_own, weights

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def signs(classes: Ints, n_classes: int) -> Floats:
    """Return a ridge classifier's targets."""
    return 2.0 * np.equal.outer(classes, range(n_classes) if n_classes > 2 else [1]) - 1
