"""Logistic regression."""

import math
from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.linear import log_probabilities, probabilities
from separatrix.core.types import Data, Floats
from separatrix.estimators.convex import ConvexClassifier
from separatrix.estimators.inputs import checked_choice, checked_number
from separatrix.estimators.iterative import SMOOTH_TOL, checked_l1_ratio
from separatrix.objectives.losses import Logistic


class LogisticRegression(ConvexClassifier):
    """Minimise C × Σ weight × log loss + l1_ratio × ‖w‖₁ + (1 − l1_ratio) × ‖w‖² / 2.

    More than two classes get softmax.

    Parameters and fitted attributes are scikit-learn's, but for these:

    - `tol` is the relative distance from the optimal objective at which to stop.
    - The intercept is unpenalised unless `intercept_scaling` is a number.
    - `solver`, `dual` and `n_jobs` change nothing.
    - `gap_` bounds the distance reached, and `converged_` says whether that is within `tol`.

    >>> model = LogisticRegression().fit([[1990], [2000], [2010], [2020]], ["old", "old", "new", "new"])
    >>> model.predict([[1995], [2015]]).tolist(), model.converged_
    (['old', 'new'], True)
    """

    def __init__(
        self,
        penalty: str | None = "deprecated",
        *,
        C: float = 1.0,
        l1_ratio: float | None = 0.0,
        dual: bool = False,
        tol: float | None = SMOOTH_TOL,
        fit_intercept: bool = True,
        intercept_scaling: float | None = None,
        class_weight: Any = None,
        random_state: Any = None,
        solver: str = "auto",
        max_iter: int = 10_000,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.C = C
        self.l1_ratio = l1_ratio
        self.dual = dual
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.random_state = random_state
        self.solver = solver
        self.max_iter = max_iter
        self.verbose = verbose
        self.warm_start = warm_start
        self.n_jobs = n_jobs

    def predict_proba(self, X: Data) -> Floats:
        """Return a column of probabilities for each of `classes_`."""
        return probabilities(self.decision_function(X))

    def predict_log_proba(self, X: Data) -> Floats:
        """Return the logarithms of `predict_proba`, which stay finite where it rounds to zero."""
        return log_probabilities(self.decision_function(X))

    def _loss_and_c(self) -> tuple[type[Logistic], float]:
        C = checked_number("C", self.C, infinite=True)
        return Logistic, math.inf if self.penalty is None else C

    def _l1_ratio(self) -> float:
        """`penalty` decides where it is given, and otherwise `l1_ratio`."""
        penalty = checked_choice("penalty", self.penalty, ("deprecated", "l1", "l2", "elasticnet", None))
        if penalty == "elasticnet" and self.l1_ratio is None:
            raise InputError('penalty="elasticnet" needs an l1_ratio between 0 and 1.')
        ratio = checked_l1_ratio(self.l1_ratio or 0)
        return {"l1": 1.0, "l2": 0.0, None: 0.0}.get(penalty, ratio)

    def _note_iterations(self, n_iter: int) -> None:
        self.n_iter_ = np.array([n_iter], np.int32)
