"""The linear support vector machine."""

from typing import Any

from separatrix.core.errors import InputError
from separatrix.estimators.calibration import CalibratesOnRequest
from separatrix.estimators.convex import ConvexClassifier
from separatrix.estimators.inputs import checked_choice, checked_number
from separatrix.objectives.crammer_singer import CrammerSinger
from separatrix.objectives.losses import Hinge, SquaredHinge
from separatrix.objectives.task import ClassLoss

_LOSSES: dict[str, type[SquaredHinge | Hinge]] = {"squared_hinge": SquaredHinge, "hinge": Hinge}


class LinearSVC(CalibratesOnRequest, ConvexClassifier):
    """Minimise C × Σ weight × (squared) hinge loss + ‖w‖² / 2 or ‖w‖₁, one class against the rest.

    Parameters and fitted attributes are scikit-learn's, but for these:

    - `tol` is the relative distance from the optimal objective at which to stop: by default 1e-6, or
      1e-4 for the hinge and for `multi_class="crammer_singer"`, which ignores `loss` and `penalty`.
    - The intercept is unpenalised unless `intercept_scaling` is a number.
    - `dual` changes nothing, and `warm_start` begins from the last fit.
    - `probability=True` adds `predict_proba`, calibrated on held-out rows.
    - `gap_` bounds the distance reached, and `converged_` says whether that is within `tol`.

    >>> model = LinearSVC(loss="hinge", C=100, tol=1e-9).fit([[0], [1], [3], [4]], [0, 0, 1, 1])
    >>> round(model.hyperplane_.distance([3]), 3)
    1.0
    """

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        dual: bool | str = "auto",
        tol: float | None = None,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float | None = None,
        class_weight: Any = None,
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = 10_000,
        warm_start: bool = False,
        probability: bool = False,
    ) -> None:
        self.penalty = penalty
        self.loss = loss
        self.dual = dual
        self.tol = tol
        self.C = C
        self.multi_class = multi_class
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.probability = probability

    def _loss_and_c(self) -> tuple[ClassLoss, float]:
        loss = _LOSSES[checked_choice("loss", self.loss, tuple(_LOSSES))]
        is_joint = checked_choice("multi_class", self.multi_class, ("ovr", "crammer_singer")) != "ovr"
        return CrammerSinger if is_joint else loss, checked_number("C", self.C)

    def _l1_ratio(self) -> float:
        if checked_choice("penalty", self.penalty, ("l2", "l1")) == "l2" or self.multi_class != "ovr":
            return 0.0
        if self.loss == "hinge":
            raise InputError('penalty="l1" needs loss="squared_hinge".')
        return 1.0
