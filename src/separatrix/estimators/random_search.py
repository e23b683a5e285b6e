"""The best of k random planes."""

from typing import Any

from separatrix.core.errors import InputError
from separatrix.core.types import Data
from separatrix.discrete.random_search import MOST_DRAWS, best_of, standard_units
from separatrix.estimators.base import LinearClassifier
from separatrix.estimators.inputs import (
    check_model_size,
    checked_choice,
    checked_number,
    checked_rows,
    checked_targets,
)
from separatrix.matrix.intake import as_matrix


class RandomLinearClassifier(LinearClassifier):
    """Draw `k` planes at random, and keep the one with the lowest training error.

    Weights and the bias are standard normal: in standardised columns, or with `draw="plain"` in the columns
    as they are. With several classes, a draw is a plane for each. `best_errors_` is the lowest error rate
    after each draw, and with one `random_state` a larger `k` extends a smaller one.

    >>> X, y = [[1000], [1001], [1002], [1003]], [0, 0, 1, 1]
    >>> model = RandomLinearClassifier(k=100).fit(X, y)
    >>> model.predict(X).tolist(), float(model.best_errors_[-1])
    ([0, 0, 1, 1], 0.0)
    """

    def __init__(
        self, k: int = 1000, *, draw: str = "scaled", class_weight: Any = None, random_state: Any = None
    ) -> None:
        self.k = k
        self.draw = draw
        self.class_weight = class_weight
        self.random_state = random_state

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        if (k := checked_number("k", self.k, whole=True)) > MOST_DRAWS:
            raise InputError(f"k is {k:,}, and the limit is {MOST_DRAWS:,} draws.")
        is_scaled = checked_choice("draw", self.draw, ("scaled", "plain")) == "scaled"
        matrix = as_matrix(checked_rows(self, X, fitting=True))
        labels, classes, weights = checked_targets(y, matrix.n_rows, sample_weight, self.class_weight)
        check_model_size(matrix.n_columns, len(labels))
        units = standard_units(matrix, weights) if is_scaled else None
        n_planes = 1 if len(labels) == 2 else len(labels)
        planes, self.best_errors_ = best_of(k, matrix, classes, weights, n_planes, units, self._seed())
        self.classes_, self.coef_, self.intercept_ = labels, planes[:, :-1].copy(), planes[:, -1].copy()
