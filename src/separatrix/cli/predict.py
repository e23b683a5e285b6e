"""`separatrix predict`."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from separatrix.cli.options import DataFiles, DateOrder, Decimal, Encoding, Json, Memory, ModelFile, Sheet
from separatrix.cli.status import working

if TYPE_CHECKING:
    import polars as pl


def predict(
    model: ModelFile,
    data: DataFiles,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="CSV", help="Write here instead of to stdout.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COL", help="Copy a column of DATA, such as an id. Repeatable.")
    ] = None,
    reasons: Annotated[
        int | None, Option(metavar="N", help="Add the N contributions that most drove each answer.")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="K", help="Give the K likeliest classes, not the probability of each.")
    ] = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    memory: Memory = None,
    as_json: Json = False,
) -> None:
    """Write a prediction for each row, as CSV."""
    output = None if output == "-" else output
    with working() as notes:
        from separatrix.io.atomic import check_output
        from separatrix.io.csv_output import print_csv, save_csv
        from separatrix.io.notes import note
        from separatrix.io.several import files_of
        from separatrix.io.spool import Spool
        from separatrix.model.costs import rule_in_words
        from separatrix.model.model import load

        files = files_of(data)
        if output is not None:
            check_output(output, model, *files)
        loaded = load(model)
        reading = {"encoding": encoding, "decimal": decimal, "date_order": date_order, "sheet": sheet}
        spool = Spool()
        answers = spool.counting(
            loaded.predict_batches(files, keep or (), reasons=reasons, top=top, memory=memory, **reading)
        )
        if output is None:  # A fault in the last row must leave nothing on stdout.
            spool.hold(answers)
        else:
            save_csv(answers, output)
        if rule := loaded.decision_rule:
            note(rule_in_words(**rule))
    result = {"rows": spool.rows, **(rule or {}), "notes": notes}
    if output is None and as_json:
        _print_json(result, spool.release())
    elif output is None:
        print_csv(spool.release())
    elif as_json:
        print(json.dumps({**result, "output": output}))


def _print_json(result: dict[str, Any], frames: Iterable["pl.DataFrame"]) -> None:
    import polars as pl

    opening = json.dumps(result)[:-1] + ', "predictions": ['
    for frame in frames:
        rows = frame.with_columns(pl.col(pl.Float32, pl.Float64).fill_nan(None)).to_dicts()
        print(opening + json.dumps(rows, default=str)[1:-1], end="")
        opening = ", "
    print("]}")
