"""Duality gaps: proofs of how far a plane's objective can be above the optimum.

For feasible duals, the gap is the loss's mismatch with them, Σ weight × (loss + conjugate − dual × score),
plus ‖strength × w + Xᵀ(weight × dual)‖² / (2 × strength). A free bias needs the duals to sum to zero.
One-vs-rest objectives get a figure for each plane.
"""

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.losses import CoupledLoss, Kinked
from separatrix.objectives.objective import Objective, ScoresOf


def loss_and_mismatch(objective: Objective, scores_of: ScoresOf, duals: Floats) -> tuple[Floats, Floats]:
    """Return the weighted loss, and its mismatch with the duals."""
    loss = objective.loss

    def block_sums(rows: slice) -> Floats:
        weights, scores = objective.weights[rows], scores_of(rows)
        value = weights @ loss.values(scores, rows)
        pairing = weights @ (duals[rows] * scores)
        pairing = pairing if objective.is_one_vs_rest else pairing.sum()
        return np.array([value, value + weights @ loss.conjugate(duals[rows], rows) - pairing])

    value, mismatch = objective.sum_blocks(block_sums)
    return value, mismatch


def gap_to(objective: Objective, plane: Floats, scores_of: ScoresOf, duals: Floats) -> float:
    """Return the gap between any plane and any feasible duals, which are balanced in place."""
    if objective.penalty.has_free_bias:
        balance(objective, duals)
    residual = objective.penalty.add_gradient(plane, objective.row_sum(duals))
    return float(loss_and_mismatch(objective, scores_of, duals)[1]) + objective.penalty.conjugate(residual)


def gaps_of_dual_plane(
    objective: Objective, plane: Floats, scores: Floats, duals: Floats, squared_norms: Floats
) -> tuple[Floats, Floats]:
    """Return the objective and the gap of a plane whose weights were built from its duals."""
    penalty, weights, drift = objective.penalty, objective.weights, np.zeros(())
    if penalty.has_free_bias:
        balanced = duals.copy()
        balance(objective, balanced)
        # Balanced duals belong to slightly other weights, which are at most this far away.
        lengths = weights * np.sqrt(squared_norms)
        drift = objective.sum_blocks(lambda rows: lengths[rows] @ np.abs(balanced[rows] - duals[rows]))
    feasible = balanced if penalty.has_free_bias else duals
    losses, gaps = loss_and_mismatch(objective, scores.__getitem__, feasible)
    if isinstance(objective.loss, Kinked):  # A rounding of the scores costs it in proportion.
        pulling = weights @ (duals != 0)
        gaps += 1e-13 * (pulling if objective.is_one_vs_rest else pulling.sum())
    squares = penalty.strength * np.einsum("j...,j...->...", plane[:-1], plane[:-1])
    squares += penalty.bias_strength * plane[-1] ** 2
    if not objective.is_one_vs_rest:
        return losses + squares.sum() / 2, gaps + np.sum(drift**2) / (2 * penalty.strength)
    return losses + squares / 2, gaps + drift**2 / (2 * penalty.strength)


def balance(objective: Objective, duals: Floats) -> None:
    """Shrink each class's duals until their weighted sum is zero."""
    loss, weights = objective.loss, objective.weights
    if not isinstance(loss, CoupledLoss):
        net = weights @ duals
        both = objective.sum_blocks(lambda rows: weights[rows] @ np.abs(duals[rows]))
        excess = 2 * np.abs(net) / (both + np.abs(net) + 1e-300)

        def shrink(rows: slice) -> None:
            duals[rows] *= 1 - excess * (duals[rows] * np.sign(net) > 0)

        objective.each_block(shrink)
        return
    # Each class sends probability to the others. The shares that even out every class's flow in and
    # out are a null vector of this matrix. Each group of classes that keeps to itself has its own.
    flows = np.array([np.bincount(loss.classes, weights * column, loss.n_classes) for column in duals.T])
    _, sizes, directions = np.linalg.svd(np.nan_to_num(flows))
    null = directions[sizes <= max(sizes[-1], 1e-15 * sizes[0])]
    shares = np.abs(null.sum(axis=1) @ null)
    duals *= (shares / shares.max())[loss.classes, None]
