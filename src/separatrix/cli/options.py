"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

DataFile = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A table (CSV, TSV, JSON Lines, Parquet, Excel), a LIBSVM file, a folder, or - for stdin.",
    ),
]
DataFiles = Annotated[
    list[str],
    Argument(
        metavar="DATA...",
        help="Tables (CSV, TSV, JSON Lines, Parquet, Excel) or LIBSVM files, a pattern for them, a folder, "
        "or - for stdin.",
    ),
]
Memory = Annotated[
    str | None,
    Option(metavar="SIZE", help="Stream DATA within this much memory, such as 1GB. With all, never stream."),
]
ModelFile = Annotated[str, Argument(metavar="MODEL", help="A model that `train -o` saved.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Report = Annotated[
    str | None, Option("--report", metavar="FILE.html", help="Also write a page to show to others.")
]
Encoding = Annotated[str, Option(metavar="NAME", help="The text encoding of DATA, such as cp1252.")]
Decimal = Annotated[
    str | None, Option(metavar="point|comma", help="The decimal mark, if DATA leaves it in doubt.")
]
DateOrder = Annotated[
    str | None,
    Option(metavar="day-first|month-first", help="How to read 03/04/2024, if DATA leaves it in doubt."),
]
Sheet = Annotated[
    str | None, Option(metavar="NAME", help="The sheet of a workbook: its name, or its number.")
]
