"""The figures of one evaluation, laid out for a terminal."""

from rich.text import Text

from separatrix.cli.console import styled, text
from separatrix.core.blocks import Block, Grid, Line
from separatrix.model.account import metrics
from separatrix.model.account.data import Result

_WIDEST_MATRIX = 80  # In characters.


def metrics_lines(
    result: Result, title: str = "Test", *, training: Result | None = None, with_error: bool = True
) -> list[Text]:
    """Lay out `metrics.figures` and those of each class, as lines for `say`."""
    figures, *rule = metrics.figures(result, title, training, with_error)
    lines = _lines(figures, *([Line(), *rule] if rule else []))
    if "per_class" not in result:
        return lines
    return [*lines, *_lines(*metrics.per_class(result)), *_confusions(result)]


def _confusions(result: Result) -> list[Text]:
    if not result["confusions"]:
        return []
    if matrix := metrics.confusion_matrix(result):
        lines = _grid(matrix)
        if max(line.cell_len for line in lines) <= _WIDEST_MATRIX:
            return lines
    return _grid(metrics.commonest_mistakes(result))


def _lines(*blocks: Block) -> list[Text]:
    lines = []
    for block in blocks:
        if isinstance(block, Grid):
            lines += _grid(block)
        elif isinstance(block, Line):
            lines.append(Text.assemble(*map(styled, block.pieces)))
    return lines


def _grid(grid: Grid) -> list[Text]:
    """After a blank line, align each column to its side by the width that its text takes on a screen."""
    heading = [[text(word, "bold") for word in grid.heading]] if grid.heading else []
    rows = [*heading, *([*map(styled, row)] for row in grid.rows)]
    for column, side in zip(zip(*rows, strict=True), grid.sides, strict=False):
        width = max(cell.cell_len for cell in column)
        for cell in column:
            cell.align("left" if side == "<" else "right", width)
    lines = [Text("  ") + Text("   ").join(row) for row in rows]
    for line in lines:
        line.rstrip()
    return [Text(), *lines] if lines else []
