"""The likelihood of an unpenalised logistic fit near its peak, or the proof that it has none.

Class 0 is the reference, with a score of zero. Coordinates have a column for each other class.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import linalg

from separatrix.core import progress
from separatrix.core.linear import log_probabilities
from separatrix.core.types import Bools, Floats, Ints
from separatrix.evaluation.inference_design import Design

# Newton's method stops when it promises this share of the loss. Each step gains a factor e under separation.
_SETTLED, _MOST_STEPS = 1e-12, 60
# By then, a class that separation rules out for a row is far less likely than this.
_UNLIKELY = 1e-4
# Eigenvalues of the rows' Gram matrix, which are at most about 1 in these coordinates, that count as zero.
_FLAT = 1e-12


class Point(NamedTuple):
    coordinates: Floats
    scores: Floats
    chances: Floats
    loss: float


class Likelihood:
    def __init__(self, design: Design, classes: Ints, n_classes: int) -> None:
        rows, self._weights = design.problem.sample
        self._design, self._n_classes = design, n_classes
        self._is_own: Bools = np.equal.outer(classes[rows], np.arange(n_classes))

    def at(self, coordinates: Floats) -> Point:
        scores = np.pad(self._design.scores(coordinates), [(0, 0), (1, 0)])
        logs = log_probabilities(scores)
        return Point(coordinates, scores, np.exp(logs), -float(self._weights @ logs[self._is_own]))

    def is_perfect(self, point: Point) -> bool:
        return bool(((self._margins(point) > 0) | self._is_own).all())

    def climb(self, point: Point) -> Point:
        """Go on from a fit that met its `tol`, which can still be a fair part of a standard error away."""
        for count in range(_MOST_STEPS):
            if self.is_perfect(point):
                break
            progress.report(f"Newton step {count + 1}")
            slopes = (point.chances - self._is_own)[:, 1:] * self._weights[:, None]
            gradient = np.sum([piece.T @ slopes[rows] for rows, piece in self._design.blocks()], axis=0)
            step = (
                (linalg.pinvh(self._information(point.chances), rtol=1e-15) @ gradient.T.ravel())
                .reshape(gradient.T.shape)
                .T
            )
            trials = (self.at(point.coordinates - step / 2**halvings) for halvings in range(20))
            ceiling = point.loss * (1 + _SETTLED)
            point, last = next((trial for trial in trials if trial.loss <= ceiling), point), point
            if point is last or np.vdot(gradient, step) <= _SETTLED * point.loss:
                break
        return point

    def ruled_out(self, point: Point) -> tuple[Bools, Floats]:
        """Return the classes that separation rules out for each row, and the directions that it leaves open.

        The proof is a direction that keeps each row level with its other classes, and ahead of these.
        """
        suspects = (point.chances < _UNLIKELY) & ~self._is_own
        while suspects.any():
            values, vectors = linalg.eigh(self._information(1.0 - suspects))
            free = vectors[:, values <= _FLAT]
            direction = (free @ (point.coordinates.T.ravel() @ free)).reshape(point.coordinates.T.shape).T
            proven = suspects & (self._margins(self.at(direction)) > 1e-6)
            if (proven == suspects).all():
                return proven, free
            suspects = proven
        return suspects, np.empty((point.coordinates.size, 0))

    def covariance_root(self, point: Point, free: Floats) -> Floats:
        """Return R such that R Rᵀ is the coordinates' covariance, outside the `free` directions."""
        others = linalg.qr(free)[0][:, free.shape[1] :]
        values, vectors = linalg.eigh(others.T @ self._information(point.chances) @ others)
        return np.asarray(others @ vectors / np.sqrt(values))

    def lone_separators(self) -> Ints:
        """Return the columns in which some class's values lie wholly above or below all the others'."""
        lows = np.full((self._n_classes, len(self._design.basis)), np.inf)
        highs = -lows
        for rows, piece in self._design.centred_blocks():
            for k, is_own in enumerate(self._is_own[rows].T):
                lows[k] = np.minimum(lows[k], piece[is_own].min(axis=0, initial=np.inf))
                highs[k] = np.maximum(highs[k], piece[is_own].max(axis=0, initial=-np.inf))
        above = lows[:, None] > highs
        return np.flatnonzero((np.maximum(above.sum(axis=0), above.sum(axis=1)) == len(lows) - 1).any(axis=0))

    def _margins(self, point: Point) -> Floats:
        return np.asarray(point.scores[self._is_own][:, None] - point.scores)

    def _information(self, chances: Floats) -> Floats:
        """Return the Hessian. Each pair of classes adds a Gram matrix, as an edge does to a Laplacian."""
        width, pairs = self._design.basis.shape[1], list(combinations(range(self._n_classes), 2))
        grid = np.zeros((self._n_classes, width) * 2)
        for rows, piece in self._design.blocks():
            for a, b in pairs:
                weighted = piece * np.sqrt(self._weights[rows] * chances[rows, a] * chances[rows, b])[:, None]
                gram = weighted.T @ weighted
                grid[[a, b], :, [a, b]] += gram
                grid[[a, b], :, [b, a]] -= gram
        return grid[1:, :, 1:].reshape(((self._n_classes - 1) * width,) * 2)
