"""Standard errors, tests and intervals for the weights of an unpenalised fit."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from separatrix.core.errors import InputError
from separatrix.core.threads import serial_blas
from separatrix.core.types import Data, Floats
from separatrix.estimators.inputs import checked_amounts, checked_rows, checked_targets
from separatrix.estimators.least_squares import LinearRegression
from separatrix.estimators.logistic import LogisticRegression
from separatrix.estimators.ridge import Ridge
from separatrix.evaluation.inference_design import Design
from separatrix.evaluation.inference_logistic import Likelihood
from separatrix.evaluation.inference_result import INTERCEPT, Inference, Separation
from separatrix.matrix.base import Matrix
from separatrix.matrix.intake import as_matrix
from separatrix.solvers.least_squares.problem import Problem

__all__ = ["Inference", "Separation", "inference"]

# Their covariance takes 200 MB.
MAX_UNKNOWNS = 5_000
# A fit this far above the best loss on the given rows, relatively, was made on other rows or stopped early.
_STRANGER = 1e-3
_UNPENALISED = "Fit LinearRegression() or LogisticRegression(penalty=None)."


class _Estimates(NamedTuple):
    """Planes and their standard errors are columns."""

    design: Design
    planes: Floats
    errors: Floats
    separation: Separation | None = None


def inference(
    fitted: Any,
    X: Data,
    y: Any,
    sample_weight: Any = None,
    names: Sequence[str] | None = None,
    level: float = 0.95,
) -> Inference:
    """Return the uncertainty of a least-squares or unpenalised logistic fit, given the rows it was fitted on.

    >>> X, y = [[1], [2], [3], [4], [5]], [2.1, 3.9, 6.2, 7.8, 10.0]
    >>> found = inference(LinearRegression().fit(X, y), X, y, names=["dose"])
    >>> found.names, found.standard_errors.round(3).tolist()
    (['(intercept)', 'dose'], [0.183, 0.055])
    """
    _refuse_other_fits(fitted)
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"level must lie between 0 and 1, as 0.95 does, not {level!r}.")
    matrix, model = as_matrix(checked_rows(fitted, X, fitting=False)), fitted._linear_model()
    columns = _column_names(fitted, names, matrix.n_columns)
    planes, is_logistic = (
        np.column_stack([model.weights, model.bias]).T,
        isinstance(fitted, LogisticRegression),
    )
    if (unknowns := planes.size if is_logistic else len(planes)) > MAX_UNKNOWNS:
        raise InputError(
            f"Standard errors are limited to {MAX_UNKNOWNS:,} weights, and the fit has {unknowns:,}."
        )
    with serial_blas(), np.errstate(all="ignore"):
        if is_logistic:
            reference, *outcomes = fitted.classes_.tolist()
            found = _logistic(fitted, matrix, y, sample_weight, planes, columns)
        else:
            reference, outcomes = None, list(range(planes.shape[1]))
            found = _least_squares(fitted, matrix, y, sample_weight, planes)
    design, has_bias = found.design, found.design.problem.has_bias
    figures = np.array([found.planes.T, found.errors.T])
    figures[..., design.aliased] = np.nan
    coef, errors = figures[:, 0 if len(outcomes) == 1 else slice(None)][
        ..., np.arange(-has_bias, len(columns))
    ]
    return Inference(
        kind="logistic" if is_logistic else "least squares",
        names=[INTERCEPT] * has_bias + columns,
        outcomes=outcomes,
        reference=reference,
        coef=coef,
        standard_errors=errors,
        level=float(level),
        rows=design.problem.total,
        degrees_of_freedom=design.problem.total
        - design.basis.shape[1] * (len(outcomes) if is_logistic else 1),
        aliased=[columns[j] for j in design.aliased],
        separation=found.separation,
    )


def _least_squares(fitted: Any, matrix: Matrix, y: Any, sample_weight: Any, planes: Floats) -> _Estimates:
    y, weights = checked_amounts(y, matrix.n_rows, sample_weight, several=True)
    problem = Problem(matrix, y.reshape(len(y), -1), weights, bool(fitted.fit_intercept))
    if problem.targets.shape[1] != planes.shape[1]:
        raise InputError(f"y has {problem.targets.shape[1]} targets, and the fit has {planes.shape[1]}.")
    design = Design(problem)
    if (freedom := problem.total - design.basis.shape[1]) <= 0:
        raise InputError(
            f"{problem.total:g} rows and {design.basis.shape[1]} weights leave nothing to measure the noise "
            "by, so there are no standard errors. A row counts as often as its sample_weight says."
        )
    best = design.basis @ design.projections
    squares = problem.residual_sums(best)[1]
    rounding = 1e-16 * (weights @ problem.targets**2)
    _refuse_stranger(fitted, problem.residual_sums(planes)[1], squares + rounding)
    return _Estimates(design, best, np.outer(_row_norms(design.basis), np.sqrt(squares / freedom)))


def _logistic(
    fitted: Any, matrix: Matrix, y: Any, sample_weight: Any, planes: Floats, columns: list[str]
) -> _Estimates:
    labels, classes, weights = checked_targets(y, matrix.n_rows, sample_weight, None)
    if labels.tolist() != fitted.classes_.tolist():
        raise InputError(f"y has the classes {labels.tolist()}, and the fit has {fitted.classes_.tolist()}.")
    scores = matrix.times(planes if len(labels) == 2 else planes[:, 1:] - planes[:, :1])
    design = Design(Problem(matrix, scores, weights, bool(fitted.fit_intercept)))
    likelihood = Likelihood(design, classes, len(labels))
    start = likelihood.at(design.projections)
    peak = likelihood.climb(start)
    if likelihood.is_perfect(peak):
        named = [columns[j] for j in likelihood.lone_separators()] or columns
        nothing = np.full((len(planes), len(labels) - 1), np.nan)
        return _Estimates(design, nothing, nothing, Separation("perfect", named, design.problem.total))
    _refuse_stranger(fitted, start.loss, peak.loss)
    ruled_out, free = likelihood.ruled_out(peak)

    def plane_norms(directions: Floats) -> Floats:
        return np.column_stack(
            [_row_norms(design.basis @ part) for part in np.split(directions, len(labels) - 1)]
        )

    is_unbounded = plane_norms(free) > 1e-8 * _row_norms(design.basis)[:, None]
    best, errors = design.basis @ peak.coordinates, plane_norms(likelihood.covariance_root(peak, free))
    best[is_unbounded] = errors[is_unbounded] = np.nan
    if not ruled_out.any():
        return _Estimates(design, best, errors)
    named = [columns[j] for j in np.flatnonzero(is_unbounded[:-1].any(axis=1))]
    rows = float(design.problem.sample.weights @ ruled_out.any(axis=1))
    return _Estimates(design, best, errors, Separation("partial", named, rows))


def _row_norms(matrix: Floats) -> Floats:
    return np.asarray(np.hypot.reduce(matrix, axis=1, initial=0))


def _refuse_other_fits(fitted: Any) -> None:
    name = type(fitted).__name__
    if isinstance(fitted, LogisticRegression):
        is_penalised = fitted.penalty is not None and math.inf > fitted.C
    elif isinstance(fitted, LinearRegression | Ridge):
        is_penalised = bool(np.any(getattr(fitted, "alpha", 0)))
    else:
        raise InputError(
            f"{name} has no standard errors. They need the likelihood of a least-squares or logistic fit by "
            f"separatrix, with no penalty to pull the weights toward zero. {_UNPENALISED}"
        )
    if is_penalised:
        raise InputError(
            f"This {name} is penalised, so it has no standard errors: a penalty pulls the weights toward "
            f"zero by an unknown amount, so intervals around them would miss the true values. {_UNPENALISED}"
        )
    if getattr(fitted, "positive", False):
        raise InputError(
            "With positive=True there are no standard errors: a weight that is held at zero has no normal "
            "spread around its estimate. Fit with positive=False."
        )
    if getattr(fitted, "class_weight", None) is not None:
        raise InputError(
            "With class_weight there are no standard errors: they would count rows that were never seen. "
            "Fit with class_weight=None."
        )
    check_is_fitted(fitted)


def _refuse_stranger(fitted: Any, loss: Floats | float, best: Floats | float) -> None:
    if np.any(loss > best * (1 + max(_STRANGER, fitted.gap_))):
        raise InputError(
            "The fit is not the best one for these rows. Pass the X, y and sample_weight it was fitted on."
        )


def _column_names(fitted: Any, names: Sequence[str] | None, n_columns: int) -> list[str]:
    if names is None:
        names = getattr(fitted, "feature_names_in_", [f"x{j}" for j in range(n_columns)])
    if len(names) != n_columns:
        raise InputError(f"names has {len(names)} entries, and X has {n_columns} columns.")
    return [str(name) for name in names]
