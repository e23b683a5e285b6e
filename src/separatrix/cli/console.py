"""Lines and grids on stdout. Users' words go in as `Text`, so they are never read as markup."""

import sys
from collections.abc import Collection, Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from separatrix.core.blocks import Block, Line, Piece, Verbatim, as_words
from separatrix.core.wording import printable

_STYLES = {
    "": "",
    "strong": "bold",
    "code": "bold",
    "caution": "yellow",
    "good": "green",
    "best": "bold green",
    "number": "cyan",
    "category": "magenta",
    "date": "blue",
    "text": "green",
}


def show(*blocks: Block) -> None:
    for block in blocks:
        if isinstance(block, Line):
            say(*map(styled, block.pieces))
        elif isinstance(block, Verbatim):
            print("", *(f"  {printable(line)}".rstrip() for line in block.lines), "", sep="\n")
        else:
            heading = [[text(word, "dim") for word in block.heading]] if block.heading else []
            right = [number for number, side in enumerate(block.sides) if side == ">"]
            show_grid([*heading, *([*map(styled, row)] for row in block.rows)], right)


def tell_of_report(path: str | None) -> None:
    if path is not None:
        say("Wrote the report to ", text(path, "bold"))


def styled(piece: Piece) -> Text:
    words, tone = as_words(piece)
    return text(words, _STYLES[tone])


def show_grid(rows: Iterable[Sequence[Text]], right: Collection[int] = ()) -> None:
    """`right` numbers the columns that are aligned to the right."""
    grid = Table.grid(padding=(0, 3))
    for row in rows:
        grid.add_row(*row)
    for number, column in enumerate(grid.columns):
        column.overflow, column.justify = "fold", "right" if number in right else "left"
    _print(Padding(grid, (1, 0, 0, 2), expand=False))


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


def say(*pieces: str | Text) -> None:
    _print(Text.assemble(*(text(piece) if isinstance(piece, str) else piece for piece in pieces)))


def _print(renderable: Text | Padding) -> None:
    # A file or a pipe has no right edge to wrap at.
    console = Console(width=None if sys.stdout.isatty() else 1000)
    with console.capture() as capture:
        console.print(renderable)
    for line in capture.get().splitlines():
        print(line.rstrip())
