"""`separatrix predict`."""

import json
from typing import Annotated

from typer import Option

from separatrix.cli.options import DataFile, Decimal, Encoding, Json, ModelFile
from separatrix.cli.status import working


def predict(
    model: ModelFile,
    data: DataFile,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="CSV", help="Write here instead of to stdout.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COL", help="Copy a column of DATA, such as an id. Repeatable.")
    ] = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    as_json: Json = False,
) -> None:
    """Write a prediction for each row, as CSV."""
    with working() as notes:
        from separatrix.io.atomic import check_output
        from separatrix.io.csv_output import print_csv, save_csv
        from separatrix.io.notes import note
        from separatrix.model.costs import rule_in_words
        from separatrix.model.model import load

        if output is not None:
            check_output(output, model, data)
        loaded = load(model)
        answers = loaded.predict_table(data, keep or (), encoding=encoding, decimal=decimal)
        if rule := loaded.decision_rule:
            note(rule_in_words(**rule))
        if output is not None:
            save_csv(answers, output)
    if as_json:
        result = {"predictions": answers.to_dicts()} if output is None else {"output": output}
        print(json.dumps({"rows": len(answers), **(rule or {}), **result, "notes": notes}))
    elif output is None:
        print_csv(answers)
