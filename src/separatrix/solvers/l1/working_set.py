"""The columns that a step may move: the nonzero weights, and those pressed hardest to join them."""

import math

import numpy as np

from separatrix.core.types import Ints
from separatrix.objectives.hessian import Hessian
from separatrix.objectives.l1 import L1Iterate
from separatrix.objectives.sampling import Sampler
from separatrix.solvers.l1.column_model import ColumnModel, Columns
from separatrix.solvers.l1.gram_model import GramModel
from separatrix.solvers.l1.model import Model

# Columns join a little before they must, so that the set changes less often.
_NEARLY_FREE = 0.85
_FEWEST_NEWCOMERS = 100
_ROWS_PER_COLUMN = 30
_FEWEST_ROWS = 4000
# Limits for forming the Hessian: its side, and for a sparse X the multiplications for each entry of X.
_GRAM_COORDINATES = 1000
_GRAM_WORK = 1500


class WorkingSet:
    def __init__(self, iterate: L1Iterate) -> None:
        self._iterate, self._sampler = iterate, Sampler(iterate.objective)
        self.columns: Ints = np.zeros(0, np.intp)
        # Whether it holds every column that wants to move.
        self.is_complete = False
        self._gathered: tuple[Ints, Columns] | None = None

    def update(self) -> bool:
        """Choose the columns for the next step, and say whether they changed."""
        iterate, gradient = self._iterate, self._iterate.gradient
        pressure = iterate.own_pressure.copy()
        if not iterate.l1.strength:  # With no L1 penalty, any force moves a weight.
            pressure[np.where(gradient < 0, iterate.to_rise, iterate.to_fall) == 0] = 2
        pressure[iterate.plane != 0] = np.inf
        pressure = pressure[:-1] if pressure.ndim == 1 else pressure[:-1].max(axis=1)
        needed = np.flatnonzero(pressure > 1)
        self.is_complete = bool(np.isin(needed, self.columns, assume_unique=True).all())
        if self.is_complete and 0 < len(self.columns) <= 2 * len(needed) + _FEWEST_NEWCOMERS:
            return False
        chosen = np.arange(room := len(pressure))
        if room > _FEWEST_NEWCOMERS:
            n_nonzero, n_rows = int(np.count_nonzero(pressure == np.inf)), iterate.objective.matrix.n_rows
            room = n_nonzero + max(n_nonzero, min(_FEWEST_NEWCOMERS, n_rows), n_rows // 100)
            chosen = np.flatnonzero(pressure >= _NEARLY_FREE)
        if len(chosen) > room:
            chosen = np.sort(chosen[np.argpartition(-pressure[chosen], room)[:room]])
        self.columns = chosen if len(chosen) else np.zeros(1, np.intp)
        self.is_complete, self._gathered = len(needed) <= room, None
        return True

    def model(self) -> Model:
        """Return the Hessian on these columns; for a dense X, from a sample of its rows."""
        objective, width = self._iterate.objective, len(self.columns)
        matrix, penalty, hessian = objective.matrix, objective.penalty, Hessian(self._iterate, self._sampler)
        count = (
            math.inf if matrix.is_sparse else max(_ROWS_PER_COLUMN * width, _FEWEST_ROWS, matrix.n_rows // 8)
        )
        rows, weights = self._sampler.draw(hessian.traces, count, objective.weights)
        curvature = hessian.curvature[rows]
        if not len(rows):  # No row is curved: any will do to set a scale, and the search does the rest.
            rows = np.flatnonzero(objective.weights)
            weights, curvature = objective.weights[rows], np.full((len(rows), *objective.loss.shape), 1e-6)
        ridge = np.append(np.full(width, penalty.strength), penalty.bias_strength)
        n_coordinates = width * objective.n_planes
        is_cheap = not matrix.is_sparse or len(rows) * n_coordinates**2 <= _GRAM_WORK * max(matrix.size, 1e6)
        is_small = n_coordinates <= _GRAM_COORDINATES and is_cheap
        if is_small or self._gathered is None or not np.array_equal(rows, self._gathered[0]):
            columns, traces = matrix.submatrix(rows, self.columns), weights * objective.loss.trace(curvature)
            centre = traces @ columns / traces.sum() if penalty.has_free_bias else np.zeros(width)
            if is_small:
                return GramModel.of(columns, weights, curvature, ridge, centre)
            self._gathered = rows, Columns(columns, centre)
        return ColumnModel(self._gathered[1], objective.loss, weights, curvature, ridge)
