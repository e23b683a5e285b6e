"""Linear support vector regression."""

from typing import Any

from separatrix.core.types import Data
from separatrix.estimators.base import LinearRegressor
from separatrix.estimators.inputs import checked_amounts, checked_choice, checked_number, checked_rows
from separatrix.estimators.iterative import KINKED_TOL, SMOOTH_TOL, Iterative
from separatrix.matrix.intake import as_matrix
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.residual_losses import SquaredTube, Tube
from separatrix.objectives.task import TubeTask
from separatrix.solvers.tube import solve_tube

_LOSSES: dict[str, type[Tube | SquaredTube]] = {
    "epsilon_insensitive": Tube,
    "squared_epsilon_insensitive": SquaredTube,
}


class LinearSVR(Iterative, LinearRegressor):
    """Minimise C × Σ weight × max(0, |w·x + b − y| − epsilon) + ‖w‖² / 2, or the same with the loss squared.

    Parameters and fitted attributes are scikit-learn's, but for these:

    - `tol` is the relative distance from the optimal objective at which to stop: by default 1e-4, or
      1e-6 for the squared loss.
    - The intercept is unpenalised unless `intercept_scaling` is a number.
    - `dual` changes nothing.
    - `gap_` bounds the distance reached, and `converged_` says whether that is within `tol`.

    >>> model = LinearSVR(C=100, tol=1e-9).fit([[0], [1], [2], [3], [4]], [1, 3, 50, 7, 9])  # one outlier
    >>> model.predict([[2], [5]]).round(3).tolist()
    [5.0, 11.0]
    """

    def __init__(
        self,
        *,
        epsilon: float = 0.0,
        tol: float | None = None,
        C: float = 1.0,
        loss: str = "epsilon_insensitive",
        fit_intercept: bool = True,
        intercept_scaling: float | None = None,
        dual: bool | str = "auto",
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = 10_000,
    ) -> None:
        self.epsilon = epsilon
        self.tol = tol
        self.C = C
        self.loss = loss
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.dual = dual
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        loss = _LOSSES[checked_choice("loss", self.loss, tuple(_LOSSES))]
        C, epsilon = checked_number("C", self.C), checked_number("epsilon", self.epsilon, zero=True)
        stopping = self._stopping(KINKED_TOL if loss is Tube else SMOOTH_TOL)
        matrix = as_matrix(checked_rows(self, X, fitting=True))
        targets, weights = checked_amounts(y, matrix.n_rows, sample_weight, several=False)
        heaviest = float(weights.max())
        penalty = Penalty(1 / C / heaviest, self._bias_share())
        task = TubeTask(matrix, targets, epsilon, weights / heaviest, loss, penalty)
        self._keep([solve_tube(task, stopping, self._seed())], stopping)
        self.coef_ = self.coef_[0]
