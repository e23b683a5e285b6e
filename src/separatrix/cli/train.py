"""`separatrix train`."""

import json
import warnings
from typing import Annotated, Any

from typer import Option

from separatrix.cli import data_options as reading
from separatrix.cli import learner_options as learning
from separatrix.cli.options import DataFiles, DateOrder, Decimal, Encoding, Json, Memory, Report, Sheet
from separatrix.cli.status import working


def train(
    data: DataFiles,
    target: reading.Target = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="MODEL", help="Save the model here.")
    ] = None,
    task: reading.Task = None,
    learner: learning.Learner = None,
    c: learning.C = None,
    alpha: learning.Alpha = None,
    penalty: learning.Penalty = None,
    l1_ratio: learning.L1Ratio = None,
    loss: learning.Loss = None,
    multi_class: learning.MultiClass = None,
    variant: learning.Variant = None,
    epsilon: learning.Epsilon = None,
    probabilities: learning.Probabilities = False,
    kind: learning.Kind = None,
    max_terms: learning.MaxTerms = None,
    no_negations: learning.NoNegations = False,
    time_limit: learning.TimeLimit = None,
    k: learning.Draws = None,
    positive: learning.Positive = None,
    cost: learning.Cost = None,
    inference: Annotated[
        bool, Option("--inference", help="Show standard errors, intervals and odds ratios, if unpenalised.")
    ] = False,
    group: reading.Group = None,
    time: reading.Time = None,
    folds: reading.Folds = None,
    seed: reading.Seed = 0,
    number: reading.Number = None,
    category: reading.Category = None,
    date: reading.Date = None,
    text: reading.Text = None,
    ignore: reading.Ignore = None,
    bends: reading.Bends = None,
    degree: reading.Degree = 1,
    interact: reading.Interact = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    memory: Memory = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Have this Dask cluster's workers read and hold DATA.")
    ] = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Tune and train a model, and cross-validate the method that made it."""
    options: dict[str, Any] = {
        "C": c,
        "alpha": alpha,
        "penalty": penalty,
        "l1_ratio": l1_ratio,
        "loss": loss,
        "multi_class": multi_class,
        "variant": variant,
        "epsilon": epsilon,
        "probabilities": probabilities,
        "kind": kind,
        "max_terms": max_terms,
        "negations": not no_negations,
        "time_limit": time_limit,
        "k": k,
    }
    with working() as notes:
        from separatrix.io.atomic import check_output
        from separatrix.io.several import files_of, name_of_all, without_folders
        from separatrix.workflow import training
        from separatrix.workflow.request import LeftOutWarning

        warnings.simplefilter("ignore", LeftOutWarning)  # The report shows every column's role.
        files = files_of(data)
        name = name_of_all(files)
        if output is not None:
            check_output(output, *files)
        if report is not None:
            from separatrix.plots.report import pages

            pages.check_destination(report, *files, output)
        model = training.train(
            files,
            target,
            learner=learner,
            task=task,
            positive=positive,
            cost=cost,
            inference=inference,
            group=group,
            time=time,
            folds=folds,
            seed=seed,
            number=number or (),
            category=category or (),
            date=date or (),
            text=text or (),
            ignore=ignore or (),
            bends=bends,
            degree=degree,
            interact=interact or (),
            encoding=encoding,
            decimal=decimal,
            date_order=date_order,
            sheet=sheet,
            memory=memory,
            scheduler=scheduler,
            **{name: value for name, value in options.items() if value is not None},
        )
        if output is not None:
            model.save(output)
    if report is not None:
        told = [without_folders(note, files) for note in notes]
        with working():
            pages.of_training(model, name, told).write(report)
    if as_json:
        print(json.dumps({**model.summary, "notes": notes}))
    else:
        from separatrix.cli.console import tell_of_report
        from separatrix.cli.reports import show_training

        show_training(model.summary, model.inference, name, output)
        tell_of_report(report)
