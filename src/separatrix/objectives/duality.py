"""The duality gap of a plane that was built from its dual variables."""

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.losses import MarginLoss, Softmax
from separatrix.objectives.objective import Objective


def value_and_gap(
    objective: Objective, plane: Floats, scores: Floats, duals: Floats, norms: Floats
) -> tuple[Floats, Floats]:
    """Return the objective and a bound on its distance from the optimum; for one-vs-rest, one per class.

    The weights must be −Xᵀ(row weights × duals) / strength. `norms` are the rows' Euclidean lengths.
    """
    loss, weights, penalty = objective.loss, objective.weights, objective.penalty
    feasible, repair = duals, np.zeros(())
    if penalty.has_free_bias:
        feasible = _balanced(objective, duals)
        # The repaired duals belong to slightly other weights, which are at most this far away.
        repair = (weights * norms) @ np.abs(feasible - duals)
        repair = repair**2 / (2 * penalty.strength)
    values = weights @ loss.terms(scores).values
    pairing = weights @ (feasible * scores)
    squares = np.einsum("j...,j...->...", plane[:-1], plane[:-1], dtype=np.float64) * penalty.strength
    squares += penalty.bias_strength * plane[-1].astype(np.float64) ** 2
    if not objective.is_one_vs_rest:
        pairing, repair, squares = pairing.sum(), repair.sum(), squares.sum()
    return values + squares / 2, values + weights @ loss.conjugate(feasible) - pairing + repair


def _balanced(objective: Objective, duals: Floats) -> Floats:
    """Shrink each class's duals until they sum to zero, as a free bias demands."""
    loss, weights = objective.loss, objective.weights
    if isinstance(loss, MarginLoss):
        net, both = weights @ duals, weights @ np.abs(duals)
        excess = 2 * np.abs(net) / (both + np.abs(net) + 1e-300)
        return duals * (1 - excess * (duals * net > 0))
    assert isinstance(loss, Softmax)
    # Each class sends probability to the others. The shares that balance every class's flow in and out
    # are the null vector of this matrix.
    flows = np.zeros((loss.n_classes, loss.n_classes))
    for k, column in enumerate(duals.T):
        flows[k] = np.bincount(loss.classes, weights * column, loss.n_classes)
    shares = np.abs(np.linalg.svd(flows)[2][-1])
    return np.asarray(duals * (shares / shares.max())[loss.classes, None])
