"""`separatrix explain`."""

import json
from typing import Annotated

from typer import Argument, Option

from separatrix.cli.options import DateOrder, Decimal, Encoding, Json, ModelFile, Sheet
from separatrix.cli.status import working


def explain(
    model: ModelFile,
    data: Annotated[
        str | None, Argument(metavar="[DATA]", help="The data that holds the row to explain.")
    ] = None,
    row: Annotated[
        int | None, Option(metavar="N", help="The row of DATA, counting from 1 below any header.")
    ] = None,
    label: Annotated[
        str | None, Option("--class", metavar="LABEL", help="Explain the score of this class.")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="N", help="List this many words, values or contributions.")
    ] = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Show a model's weights, or how one row's score comes about, in your own columns and units."""
    with working() as notes:
        from separatrix.model.model import load

        reading = {"encoding": encoding, "decimal": decimal, "date_order": date_order, "sheet": sheet}
        result = load(model).explain(row, data=data, label=label, top=top, **reading)
    print(json.dumps({**result.to_dict(), "notes": notes}) if as_json else result)
