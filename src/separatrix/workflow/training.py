"""`train`: read, test on held-out rows, then fit on all of them."""

import math
import warnings
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel, decide
from separatrix.core.progress import report
from separatrix.core.types import Bools, Ints
from separatrix.evaluation.held_out import HeldOutError, held_out_error
from separatrix.io.notes import DataWarning, listed, quoted
from separatrix.io.tables import ReadOptions, Source, is_path
from separatrix.model.links import Logit
from separatrix.model.model import Model
from separatrix.workflow.columns import LeftOut
from separatrix.workflow.examples import Choices, Examples, read_examples
from separatrix.workflow.learners import find_learner

Names = str | int | Sequence[str | int]


class LeftOutWarning(DataWarning):
    """Columns that `train` chose not to use."""


def train(
    data: Source,
    target: str | int | None = None,
    *,
    learner: str = "logistic",
    C: float = 1.0,
    seed: int = 0,
    number: Names = (),
    category: Names = (),
    ignore: Names = (),
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Model:
    """Train a classifier on a CSV or LIBSVM file, or on a Polars, pandas or Arrow table.

    `target` is the column to predict, by name or counting from 1; a LIBSVM file needs none. `number`,
    `category` and `ignore` override the roles guessed for columns. A smaller `C` holds the weights
    closer to zero. `seed` shuffles the folds. The held-out error is `model.summary["error"]`.
    """
    method = find_learner(learner)
    if not 0 < C < math.inf:
        raise InputError(f"C must be a finite number above 0, not {C}.")
    if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed}.")
    choices: Choices = {
        "number": _as_list(number),
        "category": _as_list(category),
        "ignore": _as_list(ignore),
    }

    report("Reading the rows")
    examples = read_examples(data, target, choices, ReadOptions(encoding, decimal))
    _warn_of_left_out(examples)
    y = examples.y

    def fit_and_predict(rows: Bools) -> Ints:
        _, X = examples.featurise(rows)
        estimator = method.build(C=C, random_state=seed).fit(X, y, sample_weight=rows.astype(np.float64))
        return np.asarray(estimator.predict(X))

    held_out = held_out_error(fit_and_predict, y, seed)

    report("Fitting on all rows")
    inputs, X = examples.featurise(np.ones(len(y), bool))
    estimator = method.build(C=C, random_state=seed).fit(X, y)
    linear = LinearModel(np.array(estimator.coef_, np.float64), np.array(estimator.intercept_, np.float64))
    summary = {
        **_summarise(examples, held_out, decide(linear.scores(X))),
        "features": inputs.width,
        "learner": learner,
        "C": float(C),
        "seed": int(seed),
        "converged": bool(np.all(getattr(estimator, "converged_", True))),
    }
    link = Logit() if method.scores_are_log_odds else None
    return Model(
        inputs, linear, examples.classes, link, summary, Path(data).absolute() if is_path(data) else None
    )


def _as_list(names: Names) -> list[str | int]:
    return [names] if isinstance(names, str | int) else list(names)


def _warn_of_left_out(examples: Examples) -> None:
    guessed = [column for column in examples.columns if isinstance(column, LeftOut) and not column.as_asked]
    if guessed:
        reasons = listed([f"{quoted(column.name)} ({column.reason})" for column in guessed], most=20)
        warnings.warn(f"Left out {reasons}.", LeftOutWarning, stacklevel=3)


def _summarise(examples: Examples, held_out: HeldOutError, answers: Ints) -> dict[str, Any]:
    y, labels = examples.y, examples.classes.labels
    counts = np.bincount(y)
    return {
        "rows": len(y),
        "error": held_out.error,
        "interval": list(held_out.interval),
        "held_out_rows": held_out.rows,
        "folds": held_out.folds,
        "folds_run": held_out.folds_run,
        "training_error": float(np.mean(answers != y)),
        "baseline_error": float(np.mean(counts.argmax() != y)),
        "commonest_class": labels[counts.argmax()],
        "target": examples.classes.column,
        "classes": dict(zip(labels, counts.tolist(), strict=True)),
        "columns": [{"name": c.name, "role": c.role, "detail": c.describe()} for c in examples.columns],
    }
