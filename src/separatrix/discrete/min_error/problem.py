"""The rows to get right, and the best plane so far. A plane is its weights followed by its bias."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from separatrix.core.linear import LinearModel, decide
from separatrix.core.types import Bools, Data, Floats, Ints
from separatrix.matrix.base import Matrix

# Sums of weights that agree this closely, relatively, are equal. It is the rounding of a long sum.
SAME = 1e-12


class Netted(NamedTuple):
    """Distinct rows, each with its heavier label and the weight by which that wins."""

    rows: Ints
    signs: Floats
    weights: Floats
    unavoidable: float  # The weight of the lighter labels.


class Problem:
    """X is an array or a CSR matrix, and `matrix` wraps it. Every weight is positive."""

    def __init__(self, X: Data, matrix: Matrix, is_positive: Bools, weights: Floats) -> None:
        self.X, self.matrix, self.is_positive, self.weights = X, matrix, is_positive, weights
        self.signs: Floats = np.where(is_positive, 1.0, -1.0)

    def scores(self, plane: Floats) -> Floats:
        return LinearModel(plane[None, :-1], plane[-1:]).scores(self.X)

    def errors(self, scores: Floats) -> float:
        if not np.isfinite(scores).all():
            return np.inf
        return float(self.weights[decide(scores) != self.is_positive].sum())

    def dense(self, rows: Ints) -> Floats:
        return np.asarray(self.X[rows].toarray() if sparse.issparse(self.X) else self.X[rows], np.float64)

    @cached_property
    def column_sizes(self) -> Floats:
        """Each column's largest magnitude, or 1 if it has none to speak of."""
        ends = [self.X.min(axis=0), self.X.max(axis=0)]
        low, high = (np.ravel(end.toarray() if sparse.issparse(end) else end).astype(float) for end in ends)
        sizes = np.maximum(-low, high)
        return np.where(sizes > 1e-290, sizes, 1.0)

    @cached_property
    def netted(self) -> Netted:
        n_rows, n_columns = self.X.shape
        mixer = np.random.default_rng(0).uniform(1, 2, n_columns) / self.column_sizes
        keys = self.X @ mixer if sparse.issparse(self.X) else np.einsum("ij,j->i", self.X, mixer)
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        leaders = firsts[groups]
        copies = np.flatnonzero(leaders != np.arange(n_rows))
        false_copies = copies[np.ravel((self.X[copies] != self.X[leaders[copies]]).sum(axis=1)) > 0]
        leaders[false_copies] = false_copies
        positive, negative = (
            np.bincount(leaders, self.weights * side, n_rows)
            for side in (self.is_positive, ~self.is_positive)
        )
        rows = np.flatnonzero(positive != negative)
        net = np.asarray(positive - negative, np.float64)[rows]
        return Netted(rows, np.sign(net), np.abs(net), float(np.minimum(positive, negative).sum()))


class Best:
    """The best plane offered so far, by the errors that `predict` would make. It starts as a constant."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.plane: Floats = np.zeros(problem.X.shape[1] + 1)
        self.plane[-1] = 1 if problem.weights @ problem.signs > 0 else -1
        self.errors = problem.errors(np.full(len(problem.signs), self.plane[-1]))

    def offer(self, plane: Floats) -> None:
        if (errors := self.problem.errors(self.problem.scores(plane))) < self.errors:
            self.plane, self.errors = plane.copy(), errors

    def offer_direction(self, plane: Floats) -> None:
        """Offer a plane, and the best of those parallel to it."""
        self.offer(plane)
        scores = self.problem.scores(plane)
        order = np.argsort(scores)
        scores, changes = scores[order], np.cumsum((self.problem.signs * self.problem.weights)[order])
        gaps = np.flatnonzero(np.diff(scores) > 1e-12 * np.abs(scores).max())
        if len(gaps):
            gap = gaps[changes[gaps].argmin()]
            self.offer(np.append(plane[:-1], plane[-1] - scores[gap : gap + 2].mean()))
