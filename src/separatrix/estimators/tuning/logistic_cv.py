"""Logistic regression that chooses its own C."""

from typing import Any

import numpy as np
from sklearn.metrics import get_scorer

from separatrix.core.errors import InputError
from separatrix.core.types import Data, Floats
from separatrix.estimators.inputs import checked_choice, checked_rows
from separatrix.estimators.iterative import SMOOTH_TOL
from separatrix.estimators.logistic import LogisticRegression
from separatrix.estimators.tuning.search import adopt, folds_for, plain
from separatrix.estimators.tuning.trace import Trace, refit


class LogisticRegressionCV(LogisticRegression):
    """`LogisticRegression`, with C and `l1_ratio` chosen by cross-validation.

    Parameters and fitted attributes are scikit-learn's, with the departures of `LogisticRegression`. Also:

    - A number for `Cs` spreads that many values over the range that matters for this X.
    - Of candidates that score alike, the one with the lowest held-out log loss wins.
    - A fold may lack a class.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = LogisticRegressionCV(use_legacy_attributes=False).fit(X, y)
    >>> model.scores_.shape, model.score(X, y) > 0.96
    ((5, 1, 10), True)
    """

    def __init__(
        self,
        *,
        Cs: Any = 10,
        l1_ratios: Any = None,
        fit_intercept: bool = True,
        cv: Any = None,
        dual: bool = False,
        penalty: str = "deprecated",
        scoring: Any = None,
        solver: str = "auto",
        tol: float | None = SMOOTH_TOL,
        max_iter: int = 10_000,
        class_weight: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        refit: bool = True,
        intercept_scaling: float | None = None,
        random_state: Any = None,
        use_legacy_attributes: bool = True,
    ) -> None:
        self.Cs = Cs
        self.l1_ratios = l1_ratios
        self.fit_intercept = fit_intercept
        self.cv = cv
        self.dual = dual
        self.penalty = penalty
        self.scoring = scoring
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.refit = refit
        self.intercept_scaling = intercept_scaling
        self.random_state = random_state
        self.use_legacy_attributes = use_legacy_attributes

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        """Return the measure that `scoring` names, by default the share of right answers."""
        extra = {} if sample_weight is None else {"sample_weight": sample_weight}
        return float(get_scorer(self.scoring or "accuracy")(self, X, y, **extra))

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        X = checked_rows(self, X, fitting=True)
        ratios, folds = self._ratios(), folds_for(self, X, y)
        estimators = [
            plain(self, LogisticRegression, penalty="deprecated", l1_ratio=ratio) for ratio in ratios
        ]
        traces: list[Trace] = []
        for estimator in estimators:
            Cs = traces[0].Cs if traces else self.Cs
            traces.append(Trace.of(estimator, X, y, sample_weight, folds, Cs, self.scoring))
        self.Cs_ = traces[0].Cs
        # The axes are fold, ratio and C, and then for planes class and column.
        scores, losses, planes, n_iter = (
            _by_ratio([getattr(trace, name) for trace in traces])
            for name in ("scores", "losses", "planes", "n_iter")
        )
        if self.refit:
            ratio, place = Trace.best(scores, losses)
            C, l1_ratio, start = self.Cs_[place], ratios[ratio], planes[:, ratio, place]
            adopt(self, refit(estimators[ratio].set_params(C=C), start, X, y, sample_weight))
        else:
            ratio, place = np.transpose([Trace.best(scores[[k]], losses[[k]]) for k in range(len(folds))])
            C, l1_ratio = self.Cs_[place].mean(), np.take(ratios, ratio).mean()
            plane = planes[np.arange(len(folds)), ratio, place].mean(axis=0)
            self.classes_, self.coef_, self.intercept_ = traces[0].labels, plane[:, :-1], plane[:, -1]
        self._record(
            float(C), float(l1_ratio), scores, planes if self.fit_intercept else planes[..., :-1], n_iter
        )

    def _ratios(self) -> list[float]:
        penalty = checked_choice("penalty", self.penalty, ("deprecated", "l1", "l2", "elasticnet"))
        if penalty in ("l1", "l2") or (penalty == "deprecated" and self.l1_ratios is None):
            return [float(penalty == "l1")]
        if np.ndim(self.l1_ratios) != 1 or not len(self.l1_ratios):
            raise InputError(f"l1_ratios must be a list of numbers from 0 to 1, not {self.l1_ratios!r}.")
        return list(self.l1_ratios)

    def _record(self, C: float, l1_ratio: float, scores: Floats, planes: Floats, n_iter: Floats) -> None:
        self.l1_ratios_ = np.array([None] if self.l1_ratios is None else self.l1_ratios)
        self.C_: Any = C
        self.l1_ratio_: Any = l1_ratio
        self.scores_: Any = scores
        self.coefs_paths_: Any = planes
        self.n_iter_ = n_iter
        if not self.use_legacy_attributes:
            return

        def legacy(array: Floats) -> Floats:
            return array[:, 0] if self.l1_ratios is None else array.swapaxes(1, 2)

        labels = self.classes_[-planes.shape[3] :]
        self.C_, self.l1_ratio_ = np.full(len(labels), C), np.full(len(labels), l1_ratio)
        self.scores_ = dict.fromkeys(labels, legacy(scores))
        self.coefs_paths_ = {label: legacy(planes[..., k, :]) for k, label in enumerate(labels)}
        self.n_iter_ = legacy(n_iter)[None]


def _by_ratio(arrays: list[Floats]) -> Floats:
    """Stacking would copy a path, which can be larger than X."""
    return arrays[0][:, None] if len(arrays) == 1 else np.stack(arrays, axis=1)
