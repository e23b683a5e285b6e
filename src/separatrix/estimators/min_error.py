"""The plane with the fewest training errors."""

import time
from typing import Any

import numpy as np
from scipy import sparse

from separatrix.core.errors import InputError
from separatrix.core.linear import decide
from separatrix.core.types import Data
from separatrix.discrete.min_error.problem import SAME, Problem
from separatrix.discrete.min_error.search import fewest_errors
from separatrix.estimators.base import LinearClassifier
from separatrix.estimators.inputs import checked_number, checked_rows, checked_targets
from separatrix.matrix.intake import as_matrix


class MinErrorClassifier(LinearClassifier):
    """Search for the plane that gets the fewest rows wrong, for at most `time_limit` seconds. Two classes.

    Among planes that get the same rows right, it keeps the one with the widest margin.

    - `n_errors_` counts the training rows that `predict` gets wrong, each by its weight.
    - `lower_bound_` is proven: no plane makes fewer errors.
    - `optimal_` says whether the two meet.

    >>> model = MinErrorClassifier().fit([[0], [1], [2], [3], [4], [5], [7]], [1, 0, 0, 0, 0, 1, 1])
    >>> model.n_errors_, model.lower_bound_, model.optimal_
    (1, 1, True)
    >>> model.predict([[4.4], [4.6]]).tolist()
    [0, 1]
    """

    n_errors_: float
    lower_bound_: float
    optimal_: bool

    def __init__(
        self,
        time_limit: float = 10.0,
        *,
        class_weight: Any = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.time_limit = time_limit
        self.class_weight = class_weight
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        deadline = time.monotonic() + checked_number("time_limit", self.time_limit, infinite=True)
        X = checked_rows(self, X, fitting=True)
        matrix = as_matrix(X)
        labels, classes, weights = checked_targets(y, matrix.n_rows, sample_weight, self.class_weight)
        if len(labels) > 2:
            raise InputError(
                f"Only binary classification is supported by MinErrorClassifier, and y has {len(labels)} "
                "classes. Set one class against the rest, or use LogisticRegression."
            )
        rows = sparse.csr_array(X) if sparse.issparse(X) else X
        if rows.dtype not in (np.float32, np.float64):
            rows = rows.astype(np.float64)
        if not (present := weights > 0).all():
            matrix = as_matrix(rows := rows[present])
        problem = Problem(rows, matrix, classes[present] == 1, weights[present])
        plane, bound = fewest_errors(problem, deadline, self._seed())
        self.classes_, self.coef_, self.intercept_ = labels, plane[None, :-1], plane[-1:]
        errors = float(weights[decide(self._linear_model().scores(X)) != classes].sum())
        self.optimal_ = bound >= errors * (1 - SAME)
        number = int if (weights == np.rint(weights)).all() else float
        self.n_errors_, self.lower_bound_ = number(errors), number(errors if self.optimal_ else bound)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        # Even a class of tiny weight keeps every row that costs the other nothing, which one check dislikes.
        tags.classifier_tags.poor_score = True
        return tags
