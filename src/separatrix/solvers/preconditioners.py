"""Approximate inverses of the Hessian. All centre and scale the columns, so raw data costs nothing extra."""

from typing import Any, ClassVar, Protocol

import numpy as np
from scipy.linalg import blas, lapack

from separatrix.core.threads import blocks, run_parts, split
from separatrix.core.types import Floats
from separatrix.matrix.base import Sample, Units, sum_parts
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.objective import Objective

# A Gram matrix from this many rows per unknown leaves about 1/20 of the error after a step.
ROWS_PER_UNKNOWN = 16
# Below this many unknowns, float32 saves too little.
_FLOAT32_UNKNOWNS = 100
# float32 cannot tell a column from the earlier ones once it has less than this share of its own.
_FLOAT32_PIVOT = 2e-5
_CALL_COST = 40_000


class IllConditionedError(ArithmeticError):
    """The columns are too nearly dependent for float32."""


class Preconditioner(Protocol):
    # Whether it is the Hessian itself, but for sampling.
    def solve(self, residual: Floats) -> Floats: ...

    def centred(self, gradient: Floats) -> Floats:
        """Return the weights' gradient as it would be with the bias at its best."""


class Diagonal:
    """The change to coordinates in which the sampled Hessian has a unit diagonal."""

    def __init__(self, objective: Objective, sample: Sample) -> None:
        penalty, n_columns = objective.penalty, objective.matrix.n_columns
        total = float(sample.weights.sum())
        mean, squares = objective.matrix.moments(sample) if total else np.zeros((2, n_columns))
        if not penalty.has_free_bias:
            squares += total * mean**2
            mean = np.zeros(n_columns)
        diagonal = np.empty(n_columns + 1)
        diagonal[:-1] = squares + penalty.strength
        diagonal[-1] = (total or 1) + penalty.bias_strength if penalty.has_bias else np.inf
        if not penalty.strength:  # Nothing holds a constant column's weight, so it must not move.
            diagonal[:-1][squares <= 1e-28 * total * mean**2] = np.inf
        self.scales = 1 / np.sqrt(diagonal)
        self.units = Units(mean, self.scales[:-1])
        self._penalty = penalty

    def centred(self, gradient: Floats) -> Floats:
        return gradient[:-1] - np.multiply.outer(self.units.centre, gradient[-1])

    def solve(self, residual: Floats) -> Floats:
        return self.outward(self.inward(residual))

    def inward(self, gradient: Floats) -> Floats:
        inner = gradient.copy()
        inner[:-1] = self.centred(gradient)
        return (inner.T * self.scales).T

    def outward(self, inner: Floats) -> Floats:
        plane = (inner.T * self.scales).T
        plane[-1] -= self.units.centre @ plane[:-1]
        return plane

    def penalty_diagonal(self) -> Floats:
        """The penalty's Hessian in these coordinates, with a 1 for each that cannot move."""
        diagonal = self._penalty.strength * self.scales**2
        diagonal[-1] = self._penalty.bias_strength * self.scales[-1] ** 2
        return np.asarray(diagonal + (self.scales == 0))


class Cholesky:
    """A factored matrix with a diagonal near 1, which may be singular."""

    def __init__(self, matrix: Floats, diagonal: Floats) -> None:
        if matrix.dtype == np.float32:
            matrix.flat[:: len(matrix) + 1] += diagonal
            self._factor, failed = lapack.spotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
            if failed or self._factor.diagonal().min() ** 2 < _FLOAT32_PIVOT:
                raise IllConditionedError
            return
        for jitter in (1e-14, 1e-12, 1e-9, 1e-6, 1e-3, 1):
            matrix.flat[:: len(matrix) + 1] += diagonal + jitter
            self._factor, failed = lapack.dpotrf(matrix.T, lower=True, clean=False)
            if not failed:
                return
            diagonal = np.zeros(1)

    def solve(self, target: Floats) -> Floats:
        trsv = blas.strsv if self._factor.dtype == np.float32 else blas.dtrsv
        size = np.abs(target).max() or 1.0  # Keeps the numbers inside float32's range.
        half = trsv(self._factor, target / size, lower=True)
        return np.asarray(trsv(self._factor, half, lower=True, trans=1), np.float64) * size


class Gram:
    """The Hessian of one plane, formed from a sample and factored."""

    def __init__(self, objective: Objective, sample: Sample, dtype: type[np.floating[Any]]) -> None:
        self._diagonal = diagonal = Diagonal(objective, sample)
        if len(sample.rows):
            gram = objective.matrix.gram(sample, diagonal.units, dtype)
            gram[-1] *= diagonal.scales[-1]
            gram[:, -1] *= diagonal.scales[-1]
            self._cholesky = Cholesky(gram, diagonal.penalty_diagonal())
        else:
            self._cholesky = None
        self.centred = diagonal.centred

    def solve(self, residual: Floats) -> Floats:
        if self._cholesky is None:
            return self._diagonal.solve(residual)
        return self._diagonal.outward(self._cholesky.solve(self._diagonal.inward(residual)))


class GramPerClass:
    """Softmax: each class's own block of the Hessian."""

    def __init__(self, hessian: Hessian, count: int, dtype: type[np.floating[Any]]) -> None:
        objective = hessian.objective
        diagonals = (objective.weights * chances * (1 - chances) for chances in hessian.curvature.T)
        self._grams = [Gram(objective, hessian.sampler.draw(own, count, own), dtype) for own in diagonals]

    def centred(self, gradient: Floats) -> Floats:
        return np.column_stack(
            [gram.centred(part) for gram, part in zip(self._grams, gradient.T, strict=True)]
        )

    def solve(self, residual: Floats) -> Floats:
        return np.column_stack([gram.solve(part) for gram, part in zip(self._grams, residual.T, strict=True)])


class CoupledGram:
    """Softmax: the whole Hessian. Each pair of classes adds a Gram matrix, as an edge does to a Laplacian."""

    def __init__(self, hessian: Hessian, count: int, dtype: type[np.floating[Any]]) -> None:
        objective = hessian.objective
        (n_classes,), width = objective.loss.shape, objective.matrix.n_columns + 1
        rows, weights = hessian.sampler.draw(hessian.traces, count, objective.weights)
        chances = hessian.curvature[rows]
        mean_curvature = objective.loss.trace(chances) / n_classes
        self._diagonal = diagonal = Diagonal(objective, Sample(rows, weights * mean_curvature))
        self.centred = diagonal.centred

        def part_sum(part: slice) -> Floats:
            total = np.zeros((n_classes * width, n_classes * width), dtype)
            for block in blocks(part, 512):
                piece = objective.matrix.standardised(
                    Sample(rows[block], np.sqrt(weights[block])), diagonal.units, dtype
                )
                piece[:, -1] *= diagonal.scales[-1]
                spread = np.einsum("ik,ij->ikj", chances[block].astype(dtype), piece).reshape(len(piece), -1)
                total += spread.T @ spread
            return total

        pairs = sum_parts(part_sum, len(rows), len(rows) * (n_classes * width) ** 2 / 100)
        grid = pairs.reshape(n_classes, width, n_classes, width)
        each, columns = np.arange(n_classes), np.arange(width)
        grid[each, :, each] = 0
        grid[each, :, each] = -grid.sum(axis=2)
        pairs *= -1
        # Moving every class alike changes no probability; stiffen that direction, which no step takes.
        grid[:, columns, :, columns] += 1 / n_classes
        self._cholesky = Cholesky(pairs, np.tile(diagonal.penalty_diagonal(), n_classes))

    def solve(self, residual: Floats) -> Floats:
        inner = self._cholesky.solve(self._diagonal.inward(residual).T.ravel())
        return self._diagonal.outward(inner.reshape(residual.T.shape).T)
