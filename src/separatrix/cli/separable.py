"""`separatrix separable`."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from separatrix.cli import data_options as reading
from separatrix.cli.options import DateOrder, Decimal, Encoding, Json, Sheet
from separatrix.cli.status import working
from separatrix.core.errors import InputError

if TYPE_CHECKING:
    from separatrix.roles.guess import Names, Role


def separable(
    data: Annotated[
        str | None, Argument(metavar="[DATA]", help="A table, a LIBSVM file, or - for stdin.")
    ] = None,
    target: reading.Target = None,
    expr: Annotated[
        str | None, Option(metavar="TEXT", help='A Boolean expression, such as "a xor b".')
    ] = None,
    truth_table: Annotated[
        str | None, Option(metavar="DIGITS", help="The outputs for inputs 00, 01, 10, 11: such as 0110.")
    ] = None,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="Give up after this long. Default 60.")] = 60,
    number: reading.Number = None,
    category: reading.Category = None,
    date: reading.Date = None,
    text: reading.Text = None,
    ignore: reading.Ignore = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Prove that a linear classifier can get every row right, or that none can."""
    if [data, expr, truth_table].count(None) != 2:
        raise InputError('Give one of DATA, --expr "a xor b" and --truth-table 0110.')
    roles: dict[Role, Names] = {
        "number": number or (),
        "category": category or (),
        "date": date or (),
        "text": text or (),
        "ignore": ignore or (),
    }
    if data is None and (target is not None or any(roles.values())):
        raise InputError("A Boolean function has no columns. Leave out --target and the options for roles.")
    with working() as notes:
        from separatrix.discrete.expressions import read_expression, read_truth_table
        from separatrix.io.tables import ReadOptions
        from separatrix.workflow.separable import about_file, about_function

        if data is not None:
            question = about_file(data, target, roles, ReadOptions(encoding, decimal, date_order, sheet))
        else:
            question = about_function(
                read_truth_table(truth_table or "") if expr is None else read_expression(expr)
            )
        answer = question.answer(time_limit)
    if as_json:
        print(json.dumps({**answer, "notes": notes}))
    else:
        from separatrix.cli.separable_report import show_proof

        show_proof(answer, question.place_word)
