"""What estimators share when a solver approaches their optimum step by step."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.errors import InputError
from separatrix.core.types import Floats
from separatrix.estimators.base import LinearEstimator
from separatrix.estimators.inputs import checked_choice, checked_number
from separatrix.objectives.penalty import FREE_BIAS, NO_BIAS
from separatrix.solvers.solution import Solution, Status, Stopping

SMOOTH_TOL = 1e-6
KINKED_TOL = 1e-4

_SHORTFALLS = {
    Status.OUT_OF_ITERATIONS: "stopped after max_iter={max_iter} iterations, {distance}. Raise max_iter.",
    Status.STALLED: "stopped {distance}, as rounding hides further gain. Raise tol or the penalty.",
    Status.NO_FINITE_OPTIMUM: (
        "has no finite optimum: a plane separates the classes, wholly or in part, so larger weights always "
        "fit better. The size of coef_ is arbitrary. Add a penalty, with a finite C."
    ),
}


class Iterative(LinearEstimator):
    tol: float | None
    max_iter: int
    fit_intercept: bool

    def _stopping(self, default_tol: float) -> Stopping:
        tol = checked_number("tol", default_tol if self.tol is None else self.tol, zero=True)
        return Stopping(tol, checked_number("max_iter", self.max_iter, zero=True, whole=True))

    def _bias_share(self) -> float:
        if not checked_choice("fit_intercept", self.fit_intercept, (True, False)):
            return NO_BIAS
        if (scaling := getattr(self, "intercept_scaling", None)) is None:
            return FREE_BIAS
        return float(np.clip(checked_number("intercept_scaling", scaling), 1e-100, 1e100) ** -2)

    def _last_planes(self, n_planes: int, n_columns: int) -> Floats | None:
        """Return a row per plane of the last fit, if it is wanted as a start and has the right shape."""
        if not (getattr(self, "warm_start", False) and hasattr(self, "coef_")):
            return None
        model = self._linear_model()
        fits = model.weights.shape == (n_planes, n_columns)
        return np.column_stack([model.weights, model.bias]) if fits else None

    def _keep(self, solutions: list[Solution], stopping: Stopping) -> None:
        """Set the fitted attributes, with a row of `coef_` for each plane, and warn of any shortfall."""
        planes: Floats = np.vstack([solution.plane.T for solution in solutions], dtype=np.float64)
        self.coef_, self.intercept_ = planes[:, :-1], planes[:, -1].copy()
        self.gap_ = max(solution.gap for solution in solutions)
        self.converged_ = all(solution.status is Status.CONVERGED for solution in solutions)
        self._note_iterations(max(solution.n_iter for solution in solutions))
        if self.converged_:
            return
        worst = max((s for s in solutions if s.status is not Status.CONVERGED), key=lambda s: s.gap)
        distance = f"up to {worst.gap:.1e} above the optimal objective, relatively (tol={stopping.tol:g})"
        if worst.gap == np.inf:
            distance = "too far from the optimum to bound the distance"
        shortfall = _SHORTFALLS[worst.status].format(max_iter=stopping.max_iter, distance=distance)
        warnings.warn(f"{type(self).__name__} {shortfall}", ConvergenceWarning, stacklevel=4)

    def _note_iterations(self, n_iter: int) -> None:
        self.n_iter_: Any = n_iter


def checked_l1_ratio(value: Any) -> float:
    if (ratio := checked_number("l1_ratio", value, zero=True)) > 1:
        raise InputError(f"l1_ratio must lie between 0 and 1, not {value!r}.")
    return float(ratio)
