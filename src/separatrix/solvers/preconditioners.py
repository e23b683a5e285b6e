"""Approximate inverses of the Hessian. All centre and scale the columns, so raw data costs nothing extra."""

from typing import Any, Protocol

import numpy as np

from separatrix.core.threads import blocks
from separatrix.core.types import Floats
from separatrix.matrix.base import Sample, Units
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.losses import CoupledLoss
from separatrix.objectives.objective import Objective
from separatrix.objectives.penalty import Penalty
from separatrix.solvers.cholesky import Cholesky

FloatType = type[np.floating[Any]]

# Woodbury's identity loses the digits of a penalty weaker than this share of the curvature.
_WOODBURY_FLOOR = 1e-10
_BLOCK_NUMBERS = 1_000_000


class Preconditioner(Protocol):
    def solve(self, residual: Floats) -> Floats: ...

    def centred(self, gradient: Floats) -> Floats:
        """Return the weights' gradient as it would be with the bias at its best."""


class Diagonal:
    """Works in inner coordinates: those in which the sample's Hessian has ones on its diagonal."""

    def __init__(self, objective: Objective, sample: Sample, share: float = 1.0) -> None:
        """Only a `share` of the columns' curvature is counted beside the penalty."""
        total, n_columns = float(sample.weights.sum()), objective.matrix.n_columns
        mean, squares = objective.matrix.moments(sample) if total else np.zeros((2, n_columns))
        self._set_units(objective.penalty, total, mean, squares, share)

    def _set_units(self, penalty: Penalty, total: float, mean: Floats, squares: Floats, share: float) -> None:
        self._penalty, n_columns = penalty, len(mean)
        if not penalty.has_free_bias:
            squares = squares + total * mean**2
            mean = np.zeros(n_columns)
        diagonal = np.empty(n_columns + 1)
        diagonal[:-1] = share * squares + penalty.strength
        diagonal[-1] = share * (total or 1) + penalty.bias_strength if penalty.has_bias else np.inf
        if not penalty.strength:  # Nothing holds a constant column's weight, so it must not move.
            diagonal[:-1][squares <= 1e-28 * total * mean**2] = np.inf
        self.scales = diagonal**-0.5
        self.units = Units(mean, self.scales)

    def centred(self, gradient: Floats) -> Floats:
        return np.asarray(gradient[:-1] - np.multiply.outer(self.units.centre, gradient[-1]))

    def solve(self, residual: Floats) -> Floats:
        return self.outward(self._solve_inner(self.inward(residual)))

    def inward(self, gradient: Floats) -> Floats:
        inner = gradient.copy()
        inner[:-1] = self.centred(gradient)
        return (inner.T * self.scales).T

    def outward(self, inner: Floats) -> Floats:
        plane = np.ascontiguousarray((inner.T * self.scales).T)
        plane[-1] -= self.units.centre @ plane[:-1]
        return plane

    def _solve_inner(self, inner: Floats) -> Floats:
        return inner

    def _inner_penalty(self) -> Floats:
        """The penalty's Hessian, with a 1 for each coordinate that cannot move."""
        diagonal = self._penalty.strength * self.scales**2
        diagonal[-1] = self._penalty.bias_strength * self.scales[-1] ** 2
        return np.asarray(diagonal + (self.scales == 0))


class Gram(Diagonal):
    """The Hessian of one plane, formed from a sample and factored."""

    def __init__(self, objective: Objective, sample: Sample, dtype: FloatType) -> None:
        super().__init__(objective, sample)
        has_rows = len(sample.rows) > 0
        gram = objective.matrix.gram(sample, self.units, dtype) if has_rows else np.eye(len(self.scales))
        self._cholesky = Cholesky(gram, has_rows * self._inner_penalty())

    def _solve_inner(self, inner: Floats) -> Floats:
        return self._cholesky.solve(inner)


class RowSpace(Diagonal):
    """The Hessian of one plane, by Woodbury's identity: for fewer curved rows than columns."""

    def __init__(self, objective: Objective, sample: Sample) -> None:
        super().__init__(objective, sample)
        self._matrix, self._rows, self._roots = objective.matrix, sample.rows, np.sqrt(sample.weights)
        self._freedom = 1 / np.maximum(self._inner_penalty(), _WOODBURY_FLOOR)
        overlaps = np.empty((len(sample.rows), len(sample.rows)))
        for block in blocks(
            slice(0, len(overlaps)), max(16, _BLOCK_NUMBERS // max(self._matrix.n_rows, len(self.scales)))
        ):
            piece = self._matrix.standardised(
                Sample(sample.rows[block], self._roots[block]), self.units, np.float64
            )
            overlaps[block] = self._scores((piece * self._freedom).T).T
        self._cholesky = Cholesky(overlaps, 1.0)

    def _solve_inner(self, inner: Floats) -> Floats:
        amounts = np.zeros(self._matrix.n_rows)
        amounts[self._rows] = self._roots * self._cholesky.solve(self._scores(self._freedom * inner))
        return self._freedom * (inner - self.inward(self._matrix.transposed_times(amounts)))

    def _scores(self, inner: Floats) -> Floats:
        return (self._matrix.times(self.outward(inner))[self._rows].T * self._roots).T


class GramPerClass:
    """A coupled loss: each class's own block of the Hessian."""

    def __init__(self, hessian: Hessian, count: int, dtype: FloatType) -> None:
        objective = hessian.objective
        assert isinstance(objective.loss, CoupledLoss)
        by_class = zip(hessian.curvature.T, objective.loss.shares(hessian.curvature).T, strict=True)
        diagonals = (objective.weights * curvature * (1 - shares) for curvature, shares in by_class)
        self._grams = [Gram(objective, hessian.sampler.draw(own, count, own), dtype) for own in diagonals]

    def centred(self, gradient: Floats) -> Floats:
        return np.column_stack(
            [gram.centred(part) for gram, part in zip(self._grams, gradient.T, strict=True)]
        )

    def solve(self, residual: Floats) -> Floats:
        return np.column_stack([gram.solve(part) for gram, part in zip(self._grams, residual.T, strict=True)])


class CoupledGram(Diagonal):
    """A coupled loss's whole Hessian. Each pair of classes adds a Gram matrix, as edges do to a Laplacian."""

    def __init__(self, hessian: Hessian, count: int, dtype: FloatType) -> None:
        objective = hessian.objective
        assert isinstance(objective.loss, CoupledLoss)
        n_classes, width = objective.loss.n_classes, objective.matrix.n_columns + 1
        rows, weights = hessian.sampler.draw(hessian.traces, count, objective.weights)
        curvature = hessian.curvature[rows]
        super().__init__(objective, Sample(rows, weights * objective.loss.trace(curvature) / n_classes))
        links = np.sqrt(curvature * objective.loss.shares(curvature))
        grid = objective.matrix.laplacian_gram(Sample(rows, weights), links, self.units, dtype)
        columns = np.arange(width)
        # Moving every class alike changes no loss. No step goes that way, so it can be stiffened.
        grid[:, columns, :, columns] += 1 / n_classes
        self._cholesky = Cholesky(
            grid.reshape(n_classes * width, -1), np.tile(self._inner_penalty(), n_classes)
        )

    def _solve_inner(self, inner: Floats) -> Floats:
        return self._cholesky.solve(inner.T.ravel()).reshape(inner.T.shape).T
