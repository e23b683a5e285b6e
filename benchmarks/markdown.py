"""Markdown tables, and the generated sections of a page."""

from collections.abc import Iterable, Sequence
from pathlib import Path


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table whose columns line up in a terminal too."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in [header, *rows]]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def replace_section(page: Path, name: str, text: str) -> None:
    """Replace what lies between a section's two marker comments."""
    start, end = f"<!-- {name}: start -->", f"<!-- {name}: end -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"{page} needs the line {start} and, after it, the line {end}.")
    page.write_text(f"{before}{start}\n{text}\n{end}{after}", encoding="utf-8")


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    rounded = float(f"{seconds:.3g}")
    return f"{rounded:g} s" if rounded >= 1 else f"{1000 * rounded:.3g} ms"


def megabytes(size: float | None) -> str:
    return "" if size is None else f"{size / 1e6:.0f} MB"
