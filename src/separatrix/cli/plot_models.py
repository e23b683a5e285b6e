"""The `separatrix plot` commands that draw a saved model."""

from collections.abc import Callable
from typing import Annotated

from typer import Option

import separatrix as sx
from separatrix.cli.options import DataFile, DateOrder, Decimal, Encoding, ModelFile, Sheet
from separatrix.cli.plot_options import Label, Output, Positive, Top, drawing, reading


def weights(model: ModelFile, output: Output, label: Label = None, top: Top = 20) -> None:
    """What weighs most in a saved model."""
    with drawing(output, model) as write:
        write(sx.plot.weights(sx.load(model), label=label, top=top))


def effects(
    model: ModelFile,
    output: Output,
    column: Annotated[str | None, Option(metavar="COL", help="Draw this column alone.")] = None,
    label: Label = None,
    top: Top = 6,
) -> None:
    """How each column moves a saved model's score."""
    with drawing(output, model) as write:
        write(sx.plot.effects(sx.load(model), column=column, label=label, top=top))


def confusion(
    model: ModelFile,
    data: DataFile,
    output: Output,
    top: Top = 15,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
) -> None:
    """Which classes a saved model takes for which."""
    with drawing(output, model, data) as write:
        write(
            sx.plot.confusion(sx.load(model), data, top=top, **reading(encoding, decimal, date_order, sheet))
        )


def of_scores(name: str) -> Callable[..., None]:
    """Return the command for one of the plots that take what `roc` does."""

    def command(
        model: ModelFile,
        data: DataFile,
        output: Output,
        positive: Positive = None,
        encoding: Encoding = "utf-8",
        decimal: Decimal = None,
        date_order: DateOrder = None,
        sheet: Sheet = None,
    ) -> None:
        with drawing(output, model, data) as write:
            options = reading(encoding, decimal, date_order, sheet)
            write(getattr(sx.plot, name)(sx.load(model), data, positive=positive, **options))

    return command
