"""The folds of least squares and ridge."""

import numpy as np

from separatrix.estimators.tuning.refits import Refits


class RidgeFits(Refits):
    def _span(self) -> tuple[float, float]:
        """A column's squares are the alpha that halves its weight. Wide rows share the columns out."""
        means, squares = self._column_moments()
        squares, n_rows = np.sort(squares[squares > 1e-26 * self.weights.sum() * means**2]), len(self.weights)
        if not len(squares):
            return 1.0, 1.0
        per_row = squares[: max(len(squares) - n_rows // 2, 0)].sum() / n_rows
        return max(squares.sum(), 30 * squares[-1]), max(1e-5 * squares[0], 1e-2 * per_row)
