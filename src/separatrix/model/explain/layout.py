"""Explanations as plain text."""

from collections.abc import Iterable, Sequence

from separatrix.core.blocks import Block, Grid, Line, as_words
from separatrix.core.wording import amount, printable


def signed(value: float) -> str:
    return f"+{amount(value)}" if value > 0 else amount(value)


def grid(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Align each column to its side, "<" or ">". Users' words belong in the last, whose width is free."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "   ".join(map("{:{}{}}".format, row, sides, widths)).rstrip() for row in rows]


def as_text(blocks: Iterable[Block]) -> str:
    lines = []
    for block in blocks:
        if isinstance(block, Line):
            lines.append("".join(piece.text for piece in block.pieces))
        elif isinstance(block, Grid):
            rows = [[as_words(cell).text for cell in row] for row in block.rows]
            lines += grid([block.heading, *rows] if block.heading else rows, block.sides)
        else:
            lines += block.lines
    return lines_of(lines)


def lines_of(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))
