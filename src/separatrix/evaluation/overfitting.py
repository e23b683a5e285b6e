"""A straight fit and a flexible one, made from the same rows and tested on others."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.types import Floats, Labels
from separatrix.estimators.inputs import checked_number
from separatrix.evaluation.error import error, evaluate
from separatrix.evaluation.intervals import Kind
from separatrix.evaluation.polynomial import with_polynomial_terms
from separatrix.evaluation.refitting import fitted, repeatable
from separatrix.evaluation.sample import Sample, kind_of

Rows = tuple[Floats, Labels]


class Fit(NamedTuple):
    degree: int
    model: Any
    training_error: float
    test_error: float


class Contest(NamedTuple):
    kind: Kind
    train: Rows
    test: Rows
    fits: tuple[Fit, ...]


def line_and_curve(estimator: Any, X: Any, y: Any, degree: int, test: Any, seed: int) -> Contest:
    """Fit polynomials of degree 1 and `degree`. Unless `test` is (X, y), a third of the rows are held out."""
    kind = kind_of(estimator)
    if checked_number("degree", degree, whole=True) < 2:
        raise InputError(f"degree must be at least 2 for a curve, not {degree}.")
    sample = Sample.of(kind, _few_columns(X, kind), y)
    if test is None:
        learned, held_out = next(iter(sample.folds(3, 1, None, True, seed)))
        train, test = ((sample.X[rows], sample.y[rows]) for rows in (learned, held_out))
    elif isinstance(test, tuple | list) and len(test) == 2:
        train, test = (sample.X, sample.y), (_few_columns(test[0], kind), np.ravel(test[1]))
    else:
        raise InputError("test takes a pair, (X, y), of rows that are not learned from.")
    flexible, fits = with_polynomial_terms(repeatable(estimator, seed)), []
    for each in (1, degree):
        report(f"Fitting degree {each}")
        model = fitted(clone(flexible).set_params(polynomial__degree=each), *train, None)
        errors = (error(model, *r) if kind == "error" else evaluate(model, *r).error for r in (train, test))
        fits.append(Fit(each, model, *errors))
    return Contest(kind, train, test, tuple(fits))


def _few_columns(X: Any, kind: Kind) -> Floats:
    wanted, what = (2, "two columns for classes") if kind == "error" else (1, "one column for a quantity")
    rows = np.asarray(X)
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.shape[1:] != (wanted,):
        raise InputError(
            f"This picture needs {what}, but X has shape {getattr(X, 'shape', rows.shape)}. "
            "Pass a dense choice of columns, or draw a flexibility_curve, which takes any number."
        )
    if rows.dtype.kind not in "fiub" or not np.isfinite(rows).all():
        raise InputError("This picture needs a number in every cell of X. Drop the other rows or columns.")
    return rows.astype(np.float64)
