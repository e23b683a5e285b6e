"""Markdown tables, and the generated sections of a page."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table whose columns line up in a terminal too."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in [header, *rows]]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def read_tables(text: str) -> list[list[dict[str, str]]]:
    """Return the rows of each table in the text, by column."""
    tables = []
    for block in re.findall(r"(?:^\|.*\n?)+", text, re.MULTILINE):
        header, _, *rows = (
            [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in block.splitlines()
        )
        tables.append([dict(zip(header, row, strict=True)) for row in rows])
    return tables


def read_section(page: Path, name: str) -> str:
    """Return what lies between a section's two marker comments."""
    return _around_section(page, name)[1]


def replace_section(page: Path, name: str, text: str) -> None:
    before, _, after = _around_section(page, name)
    page.write_text(f"{before}\n{text}\n{after}", encoding="utf-8")


def _around_section(page: Path, name: str) -> tuple[str, str, str]:
    start, end = f"<!-- {name}: start -->", f"<!-- {name}: end -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    inside, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"{page} needs the line {start} and, after it, the line {end}.")
    return before + start, inside, end + after


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    rounded = float(f"{seconds:.3g}")
    return f"{rounded:g} s" if rounded >= 1 else f"{1000 * rounded:.3g} ms"


def megabytes(size: float | None) -> str:
    return "" if size is None else f"{size / 1e6:.0f} MB"
