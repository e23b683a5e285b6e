"""Fitting a `Calibration` to held-out scores: Platt's method, with a softmax for several classes."""

import math

import numpy as np
from scipy.optimize import minimize

from separatrix.core.calibration import Calibration
from separatrix.core.linear import log_probabilities
from separatrix.core.types import Floats, Ints

# Scores that say nothing still keep their order.
_LEAST_SLOPE = 1e-6


def fit_calibration(scores: Floats, classes: Ints, weights: Floats) -> Calibration:
    """Offsets can overrule the learner's decision, so they are kept only where the rows call for them."""
    n_planes = 1 if scores.ndim == 1 else scores.shape[1]
    columns = np.column_stack([np.zeros_like(scores), scores]) if n_planes == 1 else scores
    columns = columns - columns.mean(axis=1, keepdims=True)
    spread = float(np.abs(columns).mean()) or 1.0
    columns /= spread
    # Weights that are shares of 1 say nothing of how much evidence there is, so the rows count instead.
    evidence = max(float(weights.sum()), len(weights))
    targets = _smoothed_targets(classes, weights / weights.sum(), columns.shape[1], evidence)

    plain_loss, plain = _minimise(columns, targets, with_offsets=False)
    shifted_loss, shifted = _minimise(columns, targets, with_offsets=True)
    price = (columns.shape[1] - 1) * math.log(evidence) / 2  # Schwarz's criterion.
    best = shifted if evidence * (plain_loss - shifted_loss) > price else plain
    offsets = best[1:] - best[1]
    return Calibration(float(best[0]) / spread, offsets[-n_planes:])


def _smoothed_targets(classes: Ints, shares: Floats, n_classes: int, evidence: float) -> Floats:
    """Spread each row's share over the classes. Laplace's doubt keeps the slope finite if no row is wrong."""
    doubt = 1 / (evidence * np.bincount(classes, shares)[classes] + 2)
    targets = np.repeat((shares * doubt / (n_classes - 1))[:, None], n_classes, axis=1)
    targets[np.arange(len(classes)), classes] = shares * (1 - doubt)
    return targets


def _minimise(columns: Floats, targets: Floats, *, with_offsets: bool) -> tuple[float, Floats]:
    """Return the least cross-entropy, and the slope and offsets that reach it."""
    shares = targets.sum(axis=1, keepdims=True)

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        logs = log_probabilities(point[0] * columns + point[1:])
        excess = shares * np.exp(logs) - targets
        return -float(np.vdot(targets, logs)), np.append(np.vdot(excess, columns), excess.sum(axis=0))

    bounds = [(_LEAST_SLOPE, None)] + [(None, None) if with_offsets else (0, 0)] * columns.shape[1]
    start = np.append(1.0, np.zeros(columns.shape[1]))
    found = minimize(loss_and_gradient, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-11)
    return float(found.fun), found.x
