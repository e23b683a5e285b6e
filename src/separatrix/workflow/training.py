"""`train`: read, fit on all rows, and test the same recipe on held-out rows."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.types import Bools, Labels
from separatrix.evaluation.held_out import HeldOut, hold_out
from separatrix.io.notes import DataWarning, listed, note, quoted
from separatrix.io.tables import ReadOptions, Source, is_path
from separatrix.model.model import Model
from separatrix.workflow.columns import LeftOut
from separatrix.workflow.examples import Choices, Examples, read_examples
from separatrix.workflow.fitting import Fit, fit
from separatrix.workflow.learners import DEFAULT_LEARNERS, LEARNERS
from separatrix.workflow.settings import Settings
from separatrix.workflow.task import TASKS
from separatrix.workflow.uncertainty import measure_uncertainty

Names = str | int | Sequence[str | int]


class LeftOutWarning(DataWarning):
    """Columns that `train` chose not to use."""


def train(
    data: Source,
    target: str | int | None = None,
    *,
    learner: str | None = None,
    task: str | None = None,
    inference: bool = False,
    seed: int = 0,
    number: Names = (),
    category: Names = (),
    ignore: Names = (),
    encoding: str = "utf-8",
    decimal: str | None = None,
    **options: Any,
) -> Model:
    """Train a model on a CSV or LIBSVM file, or on a Polars, pandas or Arrow table.

    `target` is the column to predict, by name or counting from 1; a LIBSVM file needs none. `task` is
    "classification" or "regression", and is guessed from the target if left out. `number`, `category`
    and `ignore` override the roles guessed for columns. `seed` shuffles the folds.

    `learner` is "logistic" (the default for classes), "svm", "perceptron", "naive-bayes", "least-squares",
    "ridge" (the default for a quantity), "lasso" or "elastic-net". Its `options` are those that it has of
    `C`, `alpha`, `penalty`, `l1_ratio`, `loss`, `multi_class`, `variant`, `epsilon` and `probabilities`.

    The held-out error is `model.summary["error"]`: the share of mistakes, or for regression the RMSE.
    With `inference`, `model.inference` holds the standard errors of an unpenalised fit.
    """
    _check_before_reading(learner, task, seed, options)
    choices: Choices = {
        "number": _as_list(number),
        "category": _as_list(category),
        "ignore": _as_list(ignore),
    }
    report("Reading the rows")
    examples = read_examples(data, target, task, choices, ReadOptions(encoding, decimal))
    _warn_of_left_out(examples)
    output = examples.target.output
    learner = learner or DEFAULT_LEARNERS[output.task]

    report("Fitting on all rows")
    final = fit(examples, np.ones(len(examples.target.y), bool), learner, options, seed)
    held_out = _test(examples, learner, options, seed)
    summary = {**_summarise(examples, final, held_out), "learner": learner, "seed": int(seed)}
    found = measure_uncertainty(examples, final) if inference else None
    if inference:
        summary["inference"] = found and found.to_dict()
    source = Path(data).absolute() if is_path(data) else None
    return Model(final.inputs, final.linear(), output, final.link(), summary, source, found)


def _check_before_reading(
    learner: str | None, task: str | None, seed: int, options: Mapping[str, Any]
) -> None:
    if learner not in (None, *LEARNERS):
        raise InputError(f"There is no learner {quoted(learner)}. Choose from {', '.join(LEARNERS)}.")
    if task not in (None, *TASKS):
        raise InputError(f"--task takes {' or '.join(TASKS)}, not {quoted(task)}.")
    if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed}.")
    Settings(options)


def _as_list(names: Names) -> list[str | int]:
    return [names] if isinstance(names, str | int) else list(names)


def _warn_of_left_out(examples: Examples) -> None:
    guessed = [column for column in examples.columns if isinstance(column, LeftOut) and not column.as_asked]
    if guessed:
        reasons = listed([f"{quoted(column.name)} ({column.reason})" for column in guessed], most=20)
        warnings.warn(f"Left out {reasons}.", LeftOutWarning, stacklevel=3)


def _test(examples: Examples, learner: str, options: Mapping[str, Any], seed: int) -> HeldOut:
    options = {
        **options,
        "probabilities": False,
    }  # Calibration takes folds of its own, and changes no answer.

    def fit_and_predict(rows: Bools) -> Labels:
        return fit(examples, rows, learner, options, seed).answers()

    # A fold's own warning would be taken for one about the saved model.
    with warnings.catch_warnings(record=True, action="always", category=ConvergenceWarning) as caught:
        held_out = hold_out(fit_and_predict, examples.target.y, examples.target.folds(seed))
    if any(warning.category is ConvergenceWarning for warning in caught):
        note("In some folds the fit reached no optimum, so the held-out error is approximate.")
    return held_out


def _summarise(examples: Examples, final: Fit, held_out: HeldOut) -> dict[str, Any]:
    output, y, linear = examples.target.output, examples.target.y, final.linear()
    tested = output.judge(y[held_out.tested], held_out.answers).to_dict()
    trained = output.judge(y, output.decide(linear.scores(final.X))).to_dict()
    return {
        "task": output.task,
        **tested,
        "rows": len(y),
        "held_out_rows": tested["rows"],
        "folds": held_out.folds,
        "folds_run": held_out.folds_run,
        **{f"training_{key}": trained[key] for key in ("error", "r2") if key in trained},
        "target": output.column,
        **examples.target.summary(),
        "columns": [{"name": c.name, "role": c.role, "detail": c.describe()} for c in examples.columns],
        "features": final.inputs.width,
        "features_used": int(linear.weights.any(axis=0).sum()),
        "method": final.learner.title,
        "settings": final.settings.in_effect,
        "converged": final.converged,
    }
