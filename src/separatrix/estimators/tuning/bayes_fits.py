"""The folds of naive Bayes."""

from separatrix.estimators.tuning.refits import Refits


class BayesFits(Refits):
    def _span(self) -> tuple[float, float]:
        return 10, 1e-3
