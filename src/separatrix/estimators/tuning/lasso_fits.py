"""The folds of the lasso and the elastic net."""

import numpy as np

from separatrix.estimators.tuning.refits import Refits


class LassoFits(Refits):
    def _span(self) -> tuple[float, float]:
        targets, total = self.truth.reshape(len(self.truth), -1), self.weights.sum()
        centred = targets - self.estimator.fit_intercept * (self.weights @ targets) / total
        force = np.abs(self.matrix.transposed_times(centred, self.weights)[:-1]).max() / total
        top = float(force / max(self.estimator.l1_ratio, 1e-3)) or 1.0
        return top, 1e-3 * top
