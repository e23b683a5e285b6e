"""`train`: read, cross-validate the method with its tuning, then tune and fit on all rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from separatrix.core.progress import report
from separatrix.core.types import Labels
from separatrix.features.functions import Function
from separatrix.io.files import PathLike
from separatrix.io.several import files_of
from separatrix.io.tables import Source
from separatrix.model.classes import Classes
from separatrix.model.explain.checklist import checklist_of
from separatrix.model.model import Model
from separatrix.roles.guess import Names
from separatrix.roles.products import Interaction
from separatrix.workflow.conditions import only_terms
from separatrix.workflow.fitting import Fit, Method
from separatrix.workflow.held_out import hold_out
from separatrix.workflow.large.limits import memory_for_streaming, refuse_options
from separatrix.workflow.learners import DEFAULT_LEARNERS, check_learner
from separatrix.workflow.request import Request, with_costs
from separatrix.workflow.settings import Settings
from separatrix.workflow.summary import rewording_shortfalls, summarise
from separatrix.workflow.tuning import Tuner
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
    memory: str | int | None = None,
    scheduler: str | None = None,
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

    `data` may also be a list of files, or a pattern such as "logs/*.csv". Files are streamed from disk within
    `memory`, such as "1GB", if that is given or they would not fit; "all" holds them in memory regardless.
    With the address of a Dask `scheduler`, its workers read and hold them.
    """
    check_learner(learner)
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
    files = files_of(data)
    if allowed := memory_for_streaming(files, memory, scheduler):
        refuse_options(request, learner, options, inference)
        from separatrix.workflow.large.training import Job, train_on_files

        job = Job(files, target, request, learner, options, positive, cost, allowed)
        return _with_files(train_on_files(job, scheduler), files)

    examples, plan = request.read(files[0] if len(files) == 1 else files or data, target)
    examples = with_costs(examples, positive, cost)
    name = learner or DEFAULT_LEARNERS[examples.target.output.task]
    method = Method(examples, name, options, seed, len(plan.outer))

    tuner = Tuner(method, plan)
    held_out = hold_out(method, plan, tuner)
    choice = tuner.choose(plan.final, method.all_rows, "Tuning for all rows")
    report("Fitting on all rows")
    with rewording_shortfalls():
        final = method.fit(choice.candidate, method.all_rows)
    answers = choice.output.decide(final.linear().scores(final.X))
    trained = choice.output.judge(examples.target.y, answers, link=final.link()).to_dict()
    summary = held_out.figures() | request.summary(method.examples, plan)
    summary |= summarise(held_out, choice, final, trained)
    if final.learner.counts_errors:
        summary["search"] = _describe_search(method, final, answers)
    found = measure_uncertainty(examples, final) if inference else None
    if inference:
        summary["inference"] = found and found.to_dict()
    inputs, linear, X = only_terms(examples, final.inputs, final.linear(), final.X)
    model = Model(
        inputs, linear, choice.output, final.link(), summary, inference=found, held_out=held_out.scored_rows()
    )
    if checklist := checklist_of(model):
        model = replace(model, summary=summary | {"rule": checklist.to_dict()})
    return _with_files(model.with_typical_row(X), files)


def _with_files(model: Model, files: Sequence[PathLike]) -> Model:
    paths = [Path(file).absolute() for file in files]
    return replace(model, trained_on=paths[0], also_trained_on=tuple(paths[1:])) if paths else model


def _describe_search(method: Method, final: Fit, answers: Labels) -> dict[str, Any]:
    """With costs, a missed positive counts as that many errors. A random search proves no bound."""
    output, y = method.examples.target.output, method.examples.target.y
    assert isinstance(output, Classes)
    missed = y[answers != y] == output.positive_index
    errors = len(missed) + int(missed.sum()) * ((output.cost or 1) - 1)
    is_optimal = bool(getattr(final.estimator, "optimal_", errors == 0))
    bound = errors if is_optimal else float(getattr(final.estimator, "lower_bound_", 0))
    return {"errors": errors, "lower_bound": bound, "optimal": is_optimal}
