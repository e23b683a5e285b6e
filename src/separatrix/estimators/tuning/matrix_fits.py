"""What every learner's folds share: one `Matrix`, and folds as weights."""

from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.types import Data, Floats
from separatrix.estimators.inputs import check_model_size, class_factors
from separatrix.estimators.tuning.fold_fits import FoldFits
from separatrix.matrix.intake import as_matrix
from separatrix.solvers.fold_sums import held_out_scores


class MatrixFits(FoldFits):
    parameter = "alpha"

    def __init__(self, estimator: Any, X: Data, y: Any, sample_weight: Any, folds: Folds) -> None:
        super().__init__(estimator, X, y, sample_weight, folds)
        self.matrix = as_matrix(self.X)
        if self.labels is None:
            check_model_size(self.matrix.n_columns, self.truth[0].size, "targets")
        else:
            check_model_size(self.matrix.n_columns, len(self.labels))

    def scores(self) -> Floats:
        return held_out_scores(self.matrix, self.folds, self.models())

    @property
    def _n_rows(self) -> int:
        """How many rows there are, if each is repeated as often as its weight says."""
        return max(int(np.count_nonzero(self.weights)), int(self.weights.sum()))

    def _class_weighted(self, weights: Floats) -> Floats:
        """With "balanced", the factors come from these very weights, as in a fit on the fold alone."""
        class_weight = getattr(self.estimator, "class_weight", None)
        if class_weight is None or self.labels is None:
            return weights
        totals = np.asarray(np.bincount(self.truth, weights, len(self.labels)), np.float64)
        return np.asarray(weights * class_factors(class_weight, self.labels, totals)[self.truth])

    def _refuse_unless(self, has_weight: bool | np.bool_) -> None:
        if not has_weight:
            raise InputError("Every weight is zero in one fold's training rows. Use other folds or weights.")

    def _check_folds(self) -> None:
        folds, has_weight = self.folds, self.weights > 0
        if folds.trained is None:
            held = np.add.reduceat(has_weight[folds.tested], folds.edges[:-1], dtype=np.intp)
            self._refuse_unless(held.max() < has_weight.sum())
        else:
            self._refuse_unless(all(has_weight[rows].any() for rows in folds.trained))
