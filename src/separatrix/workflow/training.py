"""`train`: read, cross-validate the method with its tuning, then tune and fit on all rows."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.types import Labels
from separatrix.features.bends import BendFeature
from separatrix.features.functions import Function
from separatrix.io.notes import quoted
from separatrix.io.tables import Source, is_path
from separatrix.model.classes import Classes
from separatrix.model.explain.checklist import checklist_of
from separatrix.model.model import Model
from separatrix.model.table_inputs import TableInputs
from separatrix.roles.guess import Names
from separatrix.roles.products import Interaction
from separatrix.workflow.conditions import only_terms
from separatrix.workflow.fitting import Fit, Method
from separatrix.workflow.held_out import HeldOut, hold_out
from separatrix.workflow.learners import DEFAULT_LEARNERS, LEARNERS
from separatrix.workflow.request import Request, with_costs
from separatrix.workflow.settings import Settings
from separatrix.workflow.tuning import Choice, Tuner
from separatrix.workflow.uncertainty import measure_uncertainty


def train(
    data: Source,
    target: str | int | None = None,
    *,
    learner: str | None = None,
    task: str | None = None,
    positive: Any = None,
    cost: float | None = None,
    inference: bool = False,
    group: str | int | None = None,
    time: str | int | None = None,
    folds: int | None = None,
    seed: int = 0,
    number: Names = (),
    category: Names = (),
    date: Names = (),
    text: Names = (),
    ignore: Names = (),
    bends: bool | None = None,
    degree: int = 1,
    interact: Sequence[Interaction] = (),
    features: Mapping[str, Function] | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    date_order: str | None = None,
    sheet: str | int | None = None,
    **options: Any,
) -> Model:
    """Train a model on a table's file, a LIBSVM file, a folder of classes, or a table in memory.

    `target` is the column to predict, by name or counting from 1; a LIBSVM file needs none. `task` is
    "classification" or "regression", and is guessed from the target if left out. `number`, `category`,
    `date`, `text` and `ignore` override the roles guessed for columns.

    Numbers get `bends` if cross-validation finds that they help, unless this is True or False. `degree` adds
    the numbers' powers and products, and `interact` the products that it lists, such as ["age:sex"].
    `features` maps names to functions that take one row, as a mapping, and return a number.

    `learner` is "logistic" (the default for classes), "svm", "perceptron", "naive-bayes", "least-squares",
    "ridge" (the default for a quantity), "lasso", "elastic-net", "rule", "min-error" or "random". Its
    `options` are those that it has of `C`, `alpha`, `penalty`, `l1_ratio`, `loss`, `multi_class`, `variant`,
    `epsilon`, `probabilities`, `kind`, `max_terms`, `negations`, `time_limit` and `k`.

    `C` or `alpha` is tuned unless it is given. `model.summary["error"]` is the cross-validated error of the
    whole method, tuning included: the share of mistakes, or for regression the RMSE. There are 5 `folds`,
    shuffled by `seed`. Rows alike in the column `group` share a fold, and with the column `time` each fold
    learns only from its past.

    `positive` names the class to be found, and `cost` says how many false alarms one miss of it is worth.
    With `inference`, `model.inference` holds the standard errors of an unpenalised fit.
    """
    if learner not in (None, *LEARNERS):
        raise InputError(f"There is no learner {quoted(learner)}. Choose from {', '.join(LEARNERS)}.")
    Settings(options)  # Mistakes that need no data to be seen are refused before any is read.
    request = Request(
        task=task,
        group=group,
        time=time,
        folds=folds,
        seed=seed,
        number=number,
        category=category,
        date=date,
        text=text,
        ignore=ignore,
        bends=bends,
        degree=degree,
        interact=interact,
        features=features,
        encoding=encoding,
        decimal=decimal,
        date_order=date_order,
        sheet=sheet,
    )
    examples, plan = request.read(data, target)
    examples = with_costs(examples, positive, cost)
    name = learner or DEFAULT_LEARNERS[examples.target.output.task]
    method = Method(examples, name, options, seed, len(plan.outer))

    tuner = Tuner(method, plan)
    held_out = hold_out(method, plan, tuner)
    choice = tuner.choose(plan.final, method.all_rows, "Tuning for all rows")
    final = _fit_all_rows(method, choice)
    summary = (
        held_out.figures() | request.summary(method.examples, plan) | _summarise(held_out, choice, final)
    )
    found = measure_uncertainty(examples, final) if inference else None
    if inference:
        summary["inference"] = found and found.to_dict()
    source = Path(data).absolute() if is_path(data) else None
    inputs, linear, X = only_terms(examples, final.inputs, final.linear(), final.X)
    model = Model(
        inputs, linear, choice.output, final.link(), summary, source, found, held_out=held_out.scored_rows()
    )
    if checklist := checklist_of(model):
        model = replace(model, summary=summary | {"rule": checklist.to_dict()})
    return model.with_typical_row(X)


def _fit_all_rows(method: Method, choice: Choice) -> Fit:
    """The estimator's warnings speak of its own attributes and parameters, which `train` does not have."""
    report("Fitting on all rows")
    with warnings.catch_warnings(record=True, action="always", category=ConvergenceWarning) as caught:
        final = method.fit(choice.candidate, method.all_rows)
    for warning in caught:
        message = str(warning.message)
        if "no finite optimum" in message:
            message = (
                "A plane separates the classes, wholly or in part, so the fit has no finite optimum: larger "
                "weights always fit better. Their size is arbitrary. Leave out --penalty none."
            )
        warnings.warn(message, warning.category, stacklevel=3)
    return final


def _summarise(held_out: HeldOut, choice: Choice, final: Fit) -> dict[str, Any]:
    method, output, linear = held_out.method, choice.output, final.linear()
    answers = output.decide(linear.scores(final.X))
    trained = output.judge(method.examples.target.y, answers, link=final.link()).to_dict()
    features = final.inputs.features if isinstance(final.inputs, TableInputs) else ()
    return {
        **{f"training_{key}": trained[key] for key in ("error", "r2") if key in trained},
        **{key: trained[key] for key in ("threshold", "threshold_probability") if key in trained},
        "features": final.inputs.width,
        "features_used": int(linear.weights.any(axis=0).sum()),
        "bends": [f.column for f in features if isinstance(f, BendFeature)],
        "learner": method.name,
        "method": final.learner.title,
        "settings": final.settings.in_effect,
        "tuning": _describe_tuning(held_out, choice),
        "converged": final.converged,
        **({"search": _describe_search(method, final, answers)} if final.learner.counts_errors else {}),
    }


def _describe_search(method: Method, final: Fit, answers: Labels) -> dict[str, Any]:
    """With costs, a missed positive counts as that many errors. A random search proves no bound."""
    output, y = method.examples.target.output, method.examples.target.y
    assert isinstance(output, Classes)
    missed = y[answers != y] == output.positive_index
    errors = len(missed) + int(missed.sum()) * ((output.cost or 1) - 1)
    is_optimal = bool(getattr(final.estimator, "optimal_", errors == 0))
    bound = errors if is_optimal else float(getattr(final.estimator, "lower_bound_", 0))
    return {"errors": errors, "lower_bound": bound, "optimal": is_optimal}


def _describe_tuning(held_out: HeldOut, choice: Choice) -> dict[str, Any] | None:
    recipe, value = choice.candidate
    if value is None:
        return None
    return {
        "parameter": held_out.method.tuned,
        "chosen": value,
        "tried": [each.value for each in choice.tried if each.recipe is recipe],
        "chosen_by_fold": [each.candidate.value for each in held_out.choices],
    }
