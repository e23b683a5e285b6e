"""The loss's Hessian as a sum over pieces, and the preconditioner that the sum gives."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from separatrix.core.types import Floats
from separatrix.matrix.base import Matrix, Sample, Units
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.losses import CoupledLoss
from separatrix.objectives.penalty import Penalty
from separatrix.solvers.cholesky import Cholesky
from separatrix.solvers.preconditioners import Diagonal


class Form(Enum):
    """How much of the Hessian travels."""

    WHOLE = auto()
    PER_CLASS = auto()
    DIAGONAL = auto()


class Curvature(NamedTuple):
    """Sums over rows, each weighted by its curvature. They are about their own mean, so no digit is lost."""

    total: float
    mean: Floats
    squares: Floats
    grid: Floats | None = None  # (plane, column, plane, column), with the column of ones

    def merged(self, other: "Curvature") -> "Curvature":
        if not (self.total and other.total):
            return self if self.total else other
        total, gaps = self.total + other.total, other.mean - self.mean
        mean = self.mean + other.total / total * gaps
        squares = self.squares + other.squares + self.total * other.total / total * gaps**2
        grid = None if self.grid is None else self.grid_about(mean) + other.grid_about(mean)
        return Curvature(total, mean, squares, grid)

    def grid_about(self, centre: Floats) -> Floats:
        assert self.grid is not None
        shift = np.append(self.mean - centre, 0)
        grid: Floats = self.grid + shift[:, None, None] * self.grid[:, -1:]
        grid += grid[..., -1:] * shift
        return grid


def curvatures(hessian: Hessian, form: Form, count: float) -> list[Curvature]:
    """Sum about `count` of a piece's rows: once, or for each class."""
    objective, traces, draw = hessian.objective, hessian.traces, hessian.sampler.draw
    matrix, loss, n_planes = objective.matrix, objective.loss, objective.n_planes
    if form is Form.DIAGONAL:
        return [_moments(matrix, draw(traces, np.inf, traces / n_planes))]
    if not isinstance(loss, CoupledLoss):
        return [_gram(matrix, hessian.sample(count))]
    if form is Form.PER_CLASS:
        diagonals = objective.weights * (hessian.curvature * (1 - loss.shares(hessian.curvature))).T
        return [_gram(matrix, draw(own, count, own)) for own in diagonals]
    rows, weights = draw(traces, count, objective.weights)
    bends = hessian.curvature[rows]
    sums = _moments(matrix, Sample(rows, weights * loss.trace(bends) / n_planes))
    if not sums.total:
        return [sums]
    units, links = Units(sums.mean, np.ones(matrix.n_columns + 1)), np.sqrt(bends * loss.shares(bends))
    return [sums._replace(grid=matrix.laplacian_gram(Sample(rows, weights), links, units, np.float64))]


def _moments(matrix: Matrix, sample: Sample) -> Curvature:
    total = float(sample.weights.sum())
    mean, squares = matrix.moments(sample) if total else np.zeros((2, matrix.n_columns))
    return Curvature(total, mean, squares)


def _gram(matrix: Matrix, sample: Sample) -> Curvature:
    sums = _moments(matrix, sample)
    if not sums.total:
        return sums
    # A sparse matrix tells from the scales whether it may centre its sums afterwards.
    norms = np.sqrt(np.append(sums.squares + 1e-16 * sums.total * sums.mean**2, sums.total))
    norms[norms == 0] = 1
    gram = matrix.gram(sample, Units(sums.mean, 1 / norms), np.float64)
    gram *= norms
    gram *= norms[:, None]
    return sums._replace(grid=gram[None, :, None, :])


class _Factored(Diagonal):
    def __init__(self, sums: Curvature, penalty: Penalty, share: float) -> None:
        self._set_units(penalty, sums.total, sums.mean, sums.squares, share)
        self._cholesky = None
        if sums.grid is not None:
            grid = sums.grid_about(self.units.centre)
            grid *= self.scales
            grid *= self.scales[:, None, None]
            n_planes, columns = len(grid), np.arange(len(self.scales))
            if n_planes > 1:  # No step moves every class alike, so that way can be stiffened.
                grid[:, columns, :, columns] += 1 / n_planes
            square = np.ascontiguousarray(grid.reshape(n_planes * len(columns), -1))
            self._cholesky = Cholesky(square, np.tile(self._inner_penalty(), n_planes))

    def _solve_inner(self, inner: Floats) -> Floats:
        if self._cholesky is None:
            return inner
        return self._cholesky.solve(inner.T.ravel()).reshape(inner.T.shape).T


class SummedHessian:
    """A preconditioner from what `curvatures` returned, merged over the pieces."""

    def __init__(self, sums: list[Curvature], penalty: Penalty, share: float) -> None:
        self._blocks = [_Factored(each, penalty, share) for each in sums]

    def solve(self, residual: Floats) -> Floats:
        parts = [block.solve(part) for block, part in self._paired(residual)]
        step = np.column_stack(parts) if parts[1:] else parts[0]
        return step if step.ndim == 1 else step - step.mean(axis=1, keepdims=True)

    def centred(self, gradient: Floats) -> Floats:
        parts = [block.centred(part) for block, part in self._paired(gradient)]
        return np.column_stack(parts) if parts[1:] else parts[0]

    def _paired(self, planes: Floats) -> list[tuple[_Factored, Floats]]:
        return list(zip(self._blocks, planes.T if self._blocks[1:] else [planes], strict=True))
