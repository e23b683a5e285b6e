"""Laying rows out in two dimensions, so that what the picture says of the boundary is true."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, svds
from scipy.spatial.distance import cdist

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel
from separatrix.core.types import Data, Floats, Ints
from separatrix.plots.boundary_subject import Subject, dense

MOST_POINTS = 3000
_FEWEST_OF_A_CLASS = 15


@dataclass(frozen=True, eq=False)
class View:
    rows: Ints  # Those that are drawn.
    points: Floats
    score: Callable[[Floats], Floats] | None  # Of any points in the picture.
    names: tuple[str, str]
    caption: str = ""
    has_lanes: bool = False  # Height only tells the classes apart.


def view_of(subject: Subject) -> View:
    if subject.linear is not None:
        return _projected(subject, subject.linear)
    assert subject.score is not None
    score, rows = subject.score, thinned(subject.truth, np.isfinite(subject.X).all(axis=1))
    if len(subject.names) == 2:
        return View(rows, subject.X[rows], score, (subject.names[0], subject.names[1]))
    points = _in_lanes(subject.X[rows, 0], subject.truth[rows])
    return View(
        rows, points, lambda grid: score(grid[:, :1]), (subject.names[0], "True class"), has_lanes=True
    )


def thinned(truth: Ints, usable: object = True, most: int = MOST_POINTS) -> Ints:
    """Return a fair sample of the rows of known classes, and a few more so that no rare class vanishes."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero((truth >= 0) & np.asarray(usable)))
    classes = truth[rows]
    rare = np.flatnonzero(
        np.bincount(classes[:most], minlength=truth.max(initial=0) + 1) < _FEWEST_OF_A_CLASS
    )
    return np.unique(np.concatenate([rows[:most], *(rows[classes == k][:_FEWEST_OF_A_CLASS] for k in rare)]))


def _projected(subject: Subject, linear: LinearModel) -> View:
    rows = thinned(subject.truth)
    X, truth = subject.X[rows].astype(np.float64), subject.truth[rows]
    weights, space = linear.weights.astype(np.float64), f"{linear.weights.shape[1]:,} {subject.space}"
    across = weights if len(weights) == 1 else weights[1:] - weights[0]
    if not across.any():
        raise InputError("The weights tell no class from another, so there is no boundary to draw.")
    if len(weights) == 1:
        length = float(np.linalg.norm(weights))
        points = np.column_stack([linear.scores(X) / length, _widest_within(X, weights[0] / length)])
        names = ("Signed distance to the plane", "Widest direction within the plane")
        caption = f"Projected from {space}. Distances to the plane are true."
        return View(rows, points, lambda grid: length * grid[:, 0], names, caption)
    if len(weights) == 3 and weights.shape[1] > 1:
        # Only two directions change which of three scores is the largest.
        basis = np.linalg.qr(across.T)[0]
        flat = LinearModel(weights @ basis, linear.bias)
        names = ("First direction across the boundaries", "Second direction")
        return View(
            rows, X @ basis, flat.scores, names, f"Projected from {space}. Distances to boundaries are true."
        )
    points = _in_lanes(_depths(linear.scores(X), truth, weights), truth)
    names = ("Distance inside the true class's region", "True class")
    return View(rows, points, None, names, f"Measured in {space}, to the nearest boundary.", has_lanes=True)


def _widest_within(X: Data, normal: Floats) -> Floats:
    """Return the rows' first principal component at right angles to the normal. Sparse rows stay sparse."""
    if min(X.shape) < 2:
        return np.zeros(X.shape[0])
    mean = np.ravel(dense(X.mean(axis=0)))

    def within(vector: Floats) -> Floats:
        return np.asarray(vector.ravel() - normal * (normal @ vector.ravel()))

    def heights(direction: Floats) -> Floats:
        return np.asarray(X @ within(direction) - mean @ within(direction))

    spread = LinearOperator(X.shape, heights, lambda u: within(X.T @ u.ravel() - mean * u.sum()), dtype=float)
    draw = np.random.default_rng(0).normal
    if not np.ptp(heights(draw(size=X.shape[1]))):
        return np.zeros(X.shape[0])
    direction = svds(spread, k=1, tol=1e-6, v0=draw(size=min(X.shape)))[2][0]
    return heights(direction * np.sign(direction[np.abs(direction).argmax()]))


def _depths(scores: Floats, truth: Ints, weights: Floats) -> Floats:
    """Return each row's least signed distance to a plane between its own class and another."""
    leads = np.take_along_axis(scores, truth[:, None], axis=1) - scores
    lengths = cdist(weights, weights)[truth]
    return np.asarray(
        np.divide(leads, lengths, out=np.full(leads.shape, np.inf), where=lengths > 0).min(axis=1)
    )


def _in_lanes(positions: Floats, truth: Ints) -> Floats:
    return np.column_stack([positions, truth + np.random.default_rng(0).uniform(-0.25, 0.25, len(truth))])
