"""`separatrix export`."""

import sys
from typing import Annotated

from typer import Option

from separatrix.cli.options import ModelFile
from separatrix.cli.status import working


def export(
    model: ModelFile,
    to: Annotated[str, Option(metavar="python|sql|liblinear", help="The form to write the model in.")],
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write here instead of to stdout.")
    ] = None,
    dialect: Annotated[
        str | None, Option(metavar="NAME", help="For SQL: sqlite (the default), duckdb or postgres.")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="For SQL: the table to read. Default data.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COL", help="For SQL: copy a column, such as an id. Repeatable.")
    ] = None,
) -> None:
    """Write a model as one Python file, one SQL SELECT, or a LIBLINEAR model file."""
    output = None if output == "-" else output
    with working():
        from separatrix.io.atomic import check_output, write_atomically
        from separatrix.model.export import export as export_model
        from separatrix.model.model import load

        if output is not None:
            check_output(output, model)
        # Code is UTF-8 whatever the terminal's encoding, as an escape could change its meaning.
        code = export_model(load(model), to, dialect=dialect, table=table, keep=keep or ()).encode()
        if output is not None:
            with write_atomically(output) as stream:
                stream.write(code)
    while output is None and code:  # An unbuffered stream may take only a part.
        code = code[sys.stdout.buffer.write(code) :]
