"""`separatrix train`."""

import json
import warnings
from typing import Annotated

from typer import Option

from separatrix.cli.options import DataFile, Decimal, Encoding, Json
from separatrix.cli.status import working
from separatrix.workflow.learners import LEARNERS


def train(
    data: DataFile,
    target: Annotated[
        str | None, Option(metavar="COL", help="The column to predict: its name, or its number from 1.")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="MODEL", help="Save the model here.")
    ] = None,
    learner: Annotated[str, Option(metavar="|".join(LEARNERS), help="How to find the weights.")] = "logistic",
    c: Annotated[
        float, Option("-C", metavar="NUMBER", help="Smaller values hold the weights nearer 0.")
    ] = 1.0,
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
    """Train a classifier, and measure its error on held-out rows."""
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
            C=c,
            seed=seed,
            number=number or (),
            category=category or (),
            ignore=ignore or (),
            encoding=encoding,
            decimal=decimal,
        )
        if output is not None:
            model.save(output)
    if as_json:
        print(json.dumps({**model.summary, "notes": notes}))
    else:
        from separatrix.cli.reports import show_training

        show_training(model.summary, data, output)
