"""Two-class logistic fits on all the folds of a tall, narrow X at once.

There the folds' planes lie so close together that the curvature at their centre serves each as a Hessian.
One read of X then gives every fold's Hessian, and one more gives every fold's step.
"""

import operator
from dataclasses import replace
from typing import Literal

import numpy as np

from separatrix.core import progress
from separatrix.core.folds import Folds
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Sample
from separatrix.objectives.iterate import Iterate
from separatrix.objectives.losses import Logistic
from separatrix.objectives.objective import Objective
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.task import Task
from separatrix.solvers.cholesky import Cholesky
from separatrix.solvers.fold_sums import training_sums
from separatrix.solvers.newton import Newton
from separatrix.solvers.newton_system import NewtonSystem
from separatrix.solvers.preconditioners import Diagonal
from separatrix.solvers.solution import Solution, Status, Stopping, relative

_FOLDS = range(3, 17)
_MOST_COLUMNS = 128
_ROWS_PER_COLUMN = 100
# Steps that promise more than this share of the objective are taken by the centre alone, at a plane's cost.
_FAR = 1e-3
_MOST_CENTRE_STEPS = 20
_MOST_PASSES = 6


def suits_lockstep(task: Task, folds: Folds, stopping: Stopping) -> bool:
    rows, columns = task.matrix.n_rows, task.matrix.n_columns
    is_tall = columns <= _MOST_COLUMNS and rows >= _ROWS_PER_COLUMN * (columns + 1)
    has_steps = stopping.max_iter >= _MOST_CENTRE_STEPS + _MOST_PASSES
    is_plain = task.loss is Logistic and task.n_classes == 2 and folds.trained is None
    return is_tall and has_steps and is_plain and len(folds) in _FOLDS


class _FoldHessians(Diagonal):
    """Solves for a column per fold. `curvature` is each row's, weighted."""

    def __init__(self, objective: Objective, curvature: Floats, folds: Folds) -> None:
        some = np.arange(0, len(curvature), 1 + len(curvature) // 2000)
        super().__init__(objective, Sample(some, curvature[some] * (len(curvature) / len(some))))

        def gram(rows: Ints) -> Floats:
            if not len(rows):
                return np.zeros((len(self.scales),) * 2)
            return objective.matrix.gram(Sample(rows, curvature[rows]), self.units, np.float64)

        self.curvature = curvature
        self._grams: list[Floats] = list(training_sums(folds, gram, operator.add))

    def factor(self, penalty: Penalty) -> None:
        self._penalty = penalty
        self._factors = [Cholesky(gram.copy(), self._inner_penalty()) for gram in self._grams]

    def _solve_inner(self, inner: Floats) -> Floats:
        return np.column_stack([each.solve(part) for each, part in zip(self._factors, inner.T, strict=True)])


class Lockstep:
    """Planes and gradients have a column per fold."""

    _hessians: _FoldHessians

    def __init__(self, task: Task, folds: Folds, tol: float) -> None:
        self._objective, self._folds, self._tol = task.objective(0), folds, tol
        self._matrix, self._shape = task.matrix, (len(folds),)
        self._order: Literal["C", "F"] = "C" if task.matrix.is_sparse else "F"  # That of the matrix's scores.
        self._shown = np.ones((task.matrix.n_rows, len(folds)), np.bool_, order=self._order)
        for fold, column in enumerate(self._shown.T):
            column[folds.test(fold)] = False
        assert isinstance(self._objective.loss, Logistic)
        self._loss = Logistic(np.full_like(self._shown, self._objective.loss.signs[:, None], np.int8))
        self._planes: Floats = np.zeros((task.matrix.n_columns + 1, len(folds)))
        self._system: NewtonSystem | None = None
        # For each row, the most by which the Hessians overstate its curvature at any fold's plane.
        self._overstated = np.empty(task.matrix.n_rows)

    def solve(self, penalty: Penalty) -> list[Solution] | None:
        """Return each fold's solution, or None if the folds turn out to differ too much."""
        n_iter = 0
        if self._system is None:
            n_iter = self._recentre(penalty, self._planes[:, 0])
        self._hessians.factor(penalty)
        last_promise = np.inf
        for passes in range(_MOST_PASSES):
            values = self._losses + _inners(penalty, self._planes) / 2
            gradients = penalty.add_gradient(self._planes, self._gradients.copy())
            steps = self._hessians.solve(-gradients)
            promise = np.max(-np.vecdot(gradients.T, steps.T) / 2 / values)
            if promise <= self._tol:
                gaps = list(map(relative, self._gaps(steps, penalty), values))
                if max(gaps) <= self._tol:
                    found = zip(self._planes.T.copy(), gaps, strict=True)
                    return [
                        Solution(plane, None, gap, n_iter + passes, Status.CONVERGED) for plane, gap in found
                    ]
            if promise > _FAR and not n_iter + passes:
                n_iter = self._recentre(penalty, (self._planes + steps).mean(axis=1))
                continue
            if not promise < last_promise / 4:
                break
            last_promise = promise
            self._move_to(self._planes + steps)
        return None

    def _recentre(self, penalty: Penalty, start: Floats) -> int:
        """Roughly fit all rows, move the folds along, and take the new curvature. Return the steps."""
        stronger = replace(penalty, strength=penalty.strength / self._shown.mean())
        objective = replace(self._objective, penalty=stronger)
        self._system = self._system or NewtonSystem(objective)
        newton = Newton(Iterate(objective, np.ascontiguousarray(start)), _MOST_CENTRE_STEPS, self._system)
        while newton.has_steps and newton.step() > 10 * _FAR * newton.iterate.value:
            pass
        self._hessians = _FoldHessians(objective, newton.iterate.traces, self._folds)
        self._hessians.factor(penalty)
        self._move_to(self._planes + (newton.iterate.plane - self._planes.mean(axis=1))[:, None])
        return newton.n_iter

    def _move_to(self, planes: Floats) -> None:
        progress.report("Stepping all the folds")

        def visit(rows: slice, gradients: Floats) -> Floats:
            weights, shown = self._objective.weights[rows], self._shown[rows]
            values, slopes, curvature = self._loss.terms(self._scores(rows, planes), rows)
            self._overstated[rows] = self._hessians.curvature[rows] / (
                weights * curvature.min(axis=1) + 1e-300
            )
            slopes *= shown
            slopes *= weights[:, None]
            self._matrix.add_block(rows, slopes, gradients)
            return np.asarray(weights @ np.multiply(values, shown, out=values))

        losses, self._gradients = self._matrix.map_blocks(visit, self._shape, sums=True)
        self._planes, self._losses = planes, np.sum(losses, axis=0)

    def _gaps(self, steps: Floats, penalty: Penalty) -> Floats:
        """Bound each gap to the duals that the steps predict: slope + assumed curvature × change of score.

        The planes after the steps are exactly those of these duals. So the gap is the penalty of the step,
        and each row's divergence between its dual and its slope, which is at most their χ² distance.
        """

        def visit(rows: slice, _: Floats) -> Floats:
            changes, overstated = self._scores(rows, steps), self._overstated[rows]
            squares = np.square(changes, out=changes)
            squares *= self._shown[rows]
            is_feasible = (squares.max(axis=1) * overstated**2 <= 1).all()
            return (self._hessians.curvature[rows] * overstated) @ squares + (0 if is_feasible else np.inf)

        return np.asarray(sum(self._matrix.map_blocks(visit, self._shape)[0]) + _inners(penalty, steps) / 2)

    def _scores(self, rows: slice, planes: Floats) -> Floats:
        scores = np.empty((rows.stop - rows.start, *self._shape), order=self._order)
        self._matrix.block_times(rows, planes, scores)
        return scores


def _inners(penalty: Penalty, planes: Floats) -> Floats:
    return np.array([penalty.inner(plane, plane) for plane in planes.T])
