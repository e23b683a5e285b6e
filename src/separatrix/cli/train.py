"""`separatrix train`."""

import json
import warnings
from typing import Annotated, Any

from typer import Option

from separatrix.cli import learner_options as learning
from separatrix.cli.options import DataFile, Decimal, Encoding, Json
from separatrix.cli.status import working


def train(
    data: DataFile,
    target: Annotated[
        str | None, Option(metavar="COL", help="The column to predict: its name, or its number from 1.")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="MODEL", help="Save the model here.")
    ] = None,
    task: learning.Task = None,
    learner: learning.Learner = None,
    c: learning.Cost = None,
    alpha: learning.Alpha = None,
    penalty: learning.Penalty = None,
    l1_ratio: learning.L1Ratio = None,
    loss: learning.Loss = None,
    multi_class: learning.MultiClass = None,
    variant: learning.Variant = None,
    epsilon: learning.Epsilon = None,
    probabilities: learning.Probabilities = False,
    inference: Annotated[
        bool, Option("--inference", help="Show standard errors, intervals and odds ratios, if unpenalised.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="Shuffles the folds.")] = 0,
    number: Annotated[list[str] | None, Option(metavar="COL", help="Read as numbers. Repeatable.")] = None,
    category: Annotated[
        list[str] | None, Option(metavar="COL", help="Read as categories. Repeatable.")
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar="COL", help="Leave out. Repeatable.")] = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    as_json: Json = False,
) -> None:
    """Train a model, and measure its error on held-out rows."""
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
    }
    with working() as notes:
        from separatrix.io.atomic import check_output
        from separatrix.workflow import training

        warnings.simplefilter("ignore", training.LeftOutWarning)  # The report shows every column's role.
        if output is not None:
            check_output(output, data)
        model = training.train(
            data,
            target,
            learner=learner,
            task=task,
            inference=inference,
            seed=seed,
            number=number or (),
            category=category or (),
            ignore=ignore or (),
            encoding=encoding,
            decimal=decimal,
            **{name: value for name, value in options.items() if value is not None},
        )
        if output is not None:
            model.save(output)
    if as_json:
        print(json.dumps({**model.summary, "notes": notes}))
    else:
        from separatrix.cli.reports import show_training

        show_training(model.summary, model.inference, data, output)
