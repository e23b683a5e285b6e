"""The linear support vector machine that chooses its own C."""

from typing import Any

from separatrix.core.types import Data
from separatrix.estimators.base import LinearClassifier
from separatrix.estimators.inputs import checked_rows
from separatrix.estimators.svm import LinearSVC
from separatrix.estimators.tuning.search import adopt, folds_for, plain
from separatrix.estimators.tuning.trace import Trace, refit


class LinearSVCCV(LinearClassifier):
    """`LinearSVC`, with C chosen by cross-validation.

    `Cs` lists the candidates, or says how many to spread over the range that matters for this X. `cv` and
    `scoring` are as in scikit-learn. The choice is `C_`, and `scores_` has a row per fold and a column for
    each of `Cs_`.

    >>> from sklearn.datasets import load_wine
    >>> model = LinearSVCCV(Cs=[1e-9, 0.1]).fit(*load_wine(return_X_y=True))
    >>> model.C_, model.scores_.shape
    (0.1, (5, 2))
    """

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        Cs: Any = 10,
        cv: Any = None,
        scoring: Any = None,
        tol: float | None = None,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float | None = None,
        class_weight: Any = None,
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = 10_000,
    ) -> None:
        self.penalty = penalty
        self.loss = loss
        self.Cs = Cs
        self.cv = cv
        self.scoring = scoring
        self.tol = tol
        self.multi_class = multi_class
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        X, svm = checked_rows(self, X, fitting=True), plain(self, LinearSVC)
        trace = Trace.of(svm, X, y, sample_weight, folds_for(self, X, y), self.Cs, self.scoring)
        (place,) = Trace.best(trace.scores, trace.losses)
        self.C_, self.Cs_, self.scores_ = float(trace.Cs[place]), trace.Cs, trace.scores
        adopt(self, refit(svm.set_params(C=self.C_), trace.planes[:, place], X, y, sample_weight))
