"""Cutting delimited text into rows, line by line, without letting a stray quote swallow any."""

import csv
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MAX_CELL_CHARACTERS = 10_000_000


class Record(NamedTuple):
    line: int  # Where it begins, counting from 0.
    cells: list[str]

    def filled(self) -> int:
        return sum(map(bool, self.cells))


def split_records(lines: Sequence[str], separator: str, start: int = 0) -> Iterator[Record]:
    """Yield the rows from line `start` on, with the spaces around each cell removed."""
    while start < len(lines) and (found := split_record(lines, start, separator, more_follows=False)):
        yield Record(start, found[0])
        start += found[1]


def split_record(
    lines: Sequence[str], start: int, separator: str, more_follows: bool
) -> tuple[list[str], int] | None:
    """Return the cells of one row and how many lines it takes, or None if the lines that follow decide."""
    line = lines[start]
    if '"' not in line:
        return [cell.strip() for cell in line.split(None if separator == " " else separator)], 1
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    rest = (lines[i] + "\n" for i in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        if more_follows and start + reader.line_num == len(lines):
            return None
        return _split_with_stray_quotes(line, separator), 1
    # Two stray quotes can look like one cell with line breaks, but then each line is a whole row.
    if reader.line_num > 1 and len(cells) > 1:
        alone = _split_with_stray_quotes(line, separator)
        spanned = filter(str.strip, lines[start + 1 : start + reader.line_num])
        widths = (len(_split_with_stray_quotes(other, separator)) for other in spanned)
        if len(alone) >= len(cells) and all(width == len(alone) for width in widths):
            return alone, 1
    return [cell.strip() for cell in cells], reader.line_num


def _split_with_stray_quotes(line: str, separator: str) -> list[str]:
    """Honour the quotes that enclose a whole cell, and read the others as plain characters."""
    pieces, cells = line.split(separator), []
    position = 0
    while position < len(pieces):
        end = position + 1
        if pieces[position].lstrip().startswith('"') and pieces[position].count('"') % 2:
            end = next((i + 1 for i in range(end, len(pieces)) if '"' in pieces[i]), end)
        cell = separator.join(pieces[position:end]).strip()
        if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', ""):
            cells.append(cell[1:-1].replace('""', '"'))
            position = end
        else:
            cells.append(pieces[position])
            position += 1
    return [cell.strip() for cell in cells]
