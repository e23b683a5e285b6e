"""Each kind of estimator's fit on shards. What one fit learns of the rows is kept for the next."""

import copy
from functools import partial
from typing import Any, ClassVar

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.shards import Shards
from separatrix.core.threads import serial_blas
from separatrix.core.types import Floats, Labels
from separatrix.estimators.inputs import (
    Targets,
    check_model_size,
    checked_choice,
    checked_number,
    checked_targets,
    class_factors,
)
from separatrix.estimators.iterative import SMOOTH_TOL
from separatrix.estimators.naive_bayes import ComplementNB, MultinomialNB
from separatrix.estimators.ridge import signs
from separatrix.estimators.shard_survey import Part, Reading, surveyed
from separatrix.estimators.spans import span_of_c, span_of_ridge, span_of_smoothing
from separatrix.objectives.losses import Logistic
from separatrix.objectives.objective import Objective
from separatrix.objectives.penalty import Penalty
from separatrix.objectives.residual_losses import Squared
from separatrix.objectives.task import ClassLoss, Task
from separatrix.solvers.least_squares.problem import Answer, Problem
from separatrix.solvers.sharded.curvature import Form
from separatrix.solvers.sharded.pieces import Rows
from separatrix.solvers.sharded.smooth import SmoothPath
from separatrix.solvers.sharded.squares import WIDEST_GRAM, SummedSquares, piece_sums


def needs_memory(what: str, remedy: str) -> InputError:
    return InputError(f"{what} needs all the rows in memory at once. {remedy}")


class ShardFit:
    """Making one runs the survey. A subclass writes `fit`, which sets the estimator's attributes."""

    parameter: ClassVar[str] = "alpha"

    def __init__(self, estimator: Any, shards: Shards[Part], labels: Labels | None, summarise: Any) -> None:
        self.estimator = estimator
        self.survey = survey = surveyed(shards, None if labels is None else len(labels), summarise)
        estimator.n_features_in_ = survey.n_columns
        # Solvers see weights of about 1 at most, so that only the penalty's strength can be extreme.
        self.heaviest = 1.0 if survey.summary else survey.heaviest
        factors: Floats = np.ones(1)
        numbers = None
        if labels is not None:
            factors = class_factors(getattr(estimator, "class_weight", None), labels, survey.totals)
            self.present = survey.totals * factors > 0
            checked_targets(labels, len(labels), survey.totals * factors, None)
            numbers = (self.present * (np.cumsum(self.present) - 1)).astype(np.int16)
            self.labels, self.heaviest = labels[self.present], self.heaviest * float(factors.max())
            self.shares = (survey.totals * factors)[self.present] / (survey.totals @ factors)
        check_model_size(survey.n_columns, len(survey.totals), "targets" if labels is None else "classes")
        self.rows = shards.mapped(
            Reading(survey.n_columns, survey.is_ready, factors / self.heaviest, numbers)
        )
        (self.total,), (self.means,), self.squares = survey.extent.moments

    def fit(self) -> None:
        raise NotImplementedError

    def span(self) -> tuple[float, float]:
        """As `FoldFits._span`: where the penalty nearly erases the weights, and nearly stops mattering."""
        raise NotImplementedError

    def _flat_planes(self, biases: Floats) -> Floats:
        planes = np.zeros((len(biases), self.survey.n_columns + 1))
        planes[:, -1] = biases * bool(self.estimator.fit_intercept)
        return planes


class ConvexFit(ShardFit):
    parameter = "C"

    def __init__(self, estimator: Any, shards: Shards[Part], labels: Labels | None) -> None:
        self._loss, self._bias_share = estimator._loss_and_c()[0], estimator._bias_share()
        self._stopping = estimator._stopping(SMOOTH_TOL)
        super().__init__(estimator, shards, labels, None)
        n_classes, logs = len(self.labels), np.log(self.shares)
        biases = logs - logs.mean() if self._loss is Logistic else 2 * self.shares - 1
        if n_classes == 2:
            biases = biases[1:] * (2 if self._loss is Logistic else 1)
        planes = estimator._last_planes(len(biases), self.survey.n_columns)
        planes = self._flat_planes(biases) if planes is None else planes
        planes[:, -1] *= bool(estimator.fit_intercept)
        is_softmax = self._loss is Logistic and n_classes > 2
        starts = [np.ascontiguousarray((planes - planes.mean(axis=0)).T)] if is_softmax else list(planes)
        objective_of = partial(_class_objective, n_classes, self._loss, Penalty(0, self._bias_share))
        self._path = SmoothPath(self.rows, objective_of, self.survey.extent, starts)
        self._n_problems = len(starts)

    def fit(self) -> None:
        penalty = Penalty(min(1 / self.estimator._loss_and_c()[1] / self.heaviest, 1e250), self._bias_share)
        if not penalty.strength and self._path.form is not Form.WHOLE:
            raise needs_memory(
                "With no penalty, a model of so many weights", "Add a penalty, with a finite C."
            )
        solutions = self._path.solve(
            [penalty] * self._n_problems, self._stopping, has_margin=self._loss is not Logistic
        )
        self.estimator.classes_ = self.labels
        self.estimator._keep(solutions, self._stopping)

    def span(self) -> tuple[float, float]:
        return span_of_c(self.squares, self.total, 0.25 if self._loss is Logistic else 2)


class SquaresFit(ShardFit):
    def __init__(self, estimator: Any, shards: Shards[Part], labels: Labels | None) -> None:
        self._penalty, self._stopping = Penalty(0, estimator._bias_share()), estimator._stopping(SMOOTH_TOL)
        self._positive = bool(checked_choice("positive", estimator.positive, (True, False)))
        self._is_regression, has_bias = labels is None, self._penalty.has_bias
        # A classifier's targets and weights are known only after the survey.
        early = partial(piece_sums, partial(_problem, 0, has_bias)) if labels is None else None
        super().__init__(estimator, shards, labels, early)
        n_classes = 0 if labels is None else len(self.labels)
        means = (2 * self.shares - 1)[n_classes == 2 :] if n_classes else self.survey.totals / self.total
        self._n_targets, problem_of = len(means), partial(_problem, n_classes, has_bias)
        self._solver: SummedSquares | SmoothPath
        if self.survey.n_columns <= WIDEST_GRAM:
            self._solver = SummedSquares(self.rows, problem_of, self.survey.summary)
        else:
            objective_of = partial(_squared_objective, n_classes, self._penalty)
            self._solver = SmoothPath(
                self.rows, objective_of, self.survey.extent, list(self._flat_planes(means))
            )

    def fit(self) -> None:
        estimator, answer = self.estimator, self._answer(self._alphas() / self.heaviest)
        if not self._is_regression:
            estimator.classes_, estimator._indicator_type = self.labels, None
        estimator._keep(answer.solutions, self._stopping)
        estimator.n_iter_ = np.array([max(1, each.n_iter) for each in answer.solutions], np.int32)
        estimator.solver_, is_ridge = answer.method, hasattr(estimator, "alpha")
        is_vector = self._is_regression and not self.survey.y_shape
        if is_vector or (is_ridge and self._n_targets == 1):
            estimator.coef_ = estimator.coef_[0]
        if is_vector:
            estimator.intercept_ = estimator.intercept_[0]
        for stale in ("rank_", "singular_"):
            vars(estimator).pop(stale, None)
        if not is_ridge and answer.rank is not None and answer.singular_values:
            with serial_blas():
                values, side = answer.singular_values(), min(self.survey.extent.n_rows, len(self.means))
            estimator.rank_, estimator.singular_ = int(answer.rank), np.pad(values, (0, side))[:side]

    def span(self) -> tuple[float, float]:
        squares = self.squares + (not self._penalty.has_bias) * self.total * self.means**2
        return span_of_ridge(self.means, squares, self.total, self.survey.extent.n_rows)

    def _alphas(self) -> Floats:
        given = np.ravel(getattr(self.estimator, "alpha", 0)).tolist()
        if len(given) not in (1, self._n_targets):
            raise InputError(
                f"alpha has {len(given)} values for {self._n_targets} targets. Give one, or one each."
            )
        return np.full(self._n_targets, [checked_number("alpha", each, zero=True) for each in given])

    def _answer(self, alphas: Floats) -> Answer:
        if isinstance(self._solver, SummedSquares):
            return self._solver.solve(alphas, positive=self._positive)
        if self._positive or not alphas.all():
            what = "positive=True" if self._positive else "least squares"
            raise needs_memory(
                f"With over {WIDEST_GRAM:,} columns, {what}", "Use ridge, with an alpha above zero."
            )
        penalties = [Penalty(alpha, self._penalty.bias_share) for alpha in alphas.tolist()]
        return Answer(self._solver.solve(penalties, self._stopping), "lbfgs")


class BayesFit(ShardFit):
    def __init__(self, estimator: Any, shards: Shards[Part], labels: Labels | None) -> None:
        assert labels is not None
        unfitted = type(estimator)(**estimator.get_params())  # An earlier fit's sums need not travel.
        super().__init__(estimator, shards, labels, partial(_class_sums, unfitted, labels))

    def fit(self) -> None:
        self.estimator._adopt(self.survey.summary.only(self.present), self.labels)

    def span(self) -> tuple[float, float]:
        has_counts = isinstance(self.estimator, MultinomialNB | ComplementNB)
        moments = (self.means, self.squares) if has_counts else None
        return span_of_smoothing(moments, self.total, self.survey.extent.n_rows)


def _class_objective(
    n_classes: int, loss: ClassLoss, penalty: Penalty, rows: Rows, problem: int
) -> Objective:
    return Task(rows.matrix, rows.y, n_classes, rows.weights, loss, penalty).objective(problem)


def _problem(n_classes: int, has_bias: bool, rows: Rows) -> Problem:
    return Problem(rows.matrix, signs(rows.y, n_classes) if n_classes else rows.y, rows.weights, has_bias)


def _squared_objective(n_classes: int, penalty: Penalty, rows: Rows, problem: int) -> Objective:
    targets = 2.0 * (rows.y == problem + (n_classes == 2)) - 1 if n_classes else rows.y[:, problem]
    return Objective(rows.matrix, Squared(targets), rows.weights, penalty)


def _class_sums(estimator: Any, labels: Labels, rows: Rows) -> Any:
    estimator = copy.copy(estimator)
    estimator.n_features_in_ = rows.matrix.n_columns
    check_model_size(rows.matrix.n_columns, len(labels))
    estimator._check_cells(rows.matrix)
    return estimator._summarise(rows.matrix, Targets(labels, rows.y, rows.weights))
