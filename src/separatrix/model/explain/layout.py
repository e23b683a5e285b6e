"""Explanations as plain text."""

from collections.abc import Iterable, Sequence

from separatrix.core.wording import amount, printable


def signed(value: float) -> str:
    return f"+{amount(value)}" if value > 0 else amount(value)


def grid(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Align each column to its side, "<" or ">". Users' words belong in the last, whose width is free."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "   ".join(map("{:{}{}}".format, row, sides, widths)).rstrip() for row in rows]


def lines_of(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))
