"""What the `separatrix plot` commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Argument, Option

from separatrix.cli.status import working
from separatrix.core.wording import printable

Output = Annotated[str, Option("-o", "--output", metavar="FILE", help="The picture to write: .png or .svg.")]
DataOrToy = Annotated[
    str | None, Argument(metavar="[DATA]", help="Labelled rows, as for train. Left out, some are made up.")
]
Columns = Annotated[
    list[str] | None, Option("--column", metavar="COL", help="A column of numbers for an axis. Repeatable.")
]
Seed = Annotated[int, Option(metavar="N", help="Chooses the made-up rows, and all else that is random.")]
Positive = Annotated[str | None, Option(metavar="LABEL", help="Set this class against the rest.")]
Label = Annotated[str | None, Option("--label", metavar="LABEL", help="Draw this class's score alone.")]
Top = Annotated[int, Option(metavar="N", help="How many to draw.")]


@contextmanager
def drawing(output: str, *inputs: str | None, moves: bool = False) -> Iterator[Callable[[Any], None]]:
    """Refuse a bad destination before any work, and yield the function that writes the picture there."""
    with working():
        from separatrix.io.atomic import check_output
        from separatrix.plots import style

        check_output(output, *filter(None, inputs))
        style.format_of(output, ("gif", *style.FORMATS) if moves else style.FORMATS)
        yield lambda picture: picture.save(output) if moves else style.save(picture, output)
    print(f"Wrote {printable(output)}")


def reading(encoding: str, decimal: str | None, date_order: str | None, sheet: str | None) -> dict[str, Any]:
    return {"encoding": encoding, "decimal": decimal, "date_order": date_order, "sheet": sheet}
