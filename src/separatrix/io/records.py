"""Cutting delimited text into rows, line by line, without letting a stray quote swallow any."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MAX_CELL_CHARACTERS = 10_000_000
_SAMPLE_LINES = 5000


class Record(NamedTuple):
    line: int  # Where it begins, counting from 0.
    cells: list[str]

    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Split(NamedTuple):
    cells: list[str]  # With the spaces around each removed.
    length: int = 1  # In lines.
    in_doubt: bool = False  # It could be one row with line breaks, or several with two stray quotes.


def split_records(lines: Sequence[str], separator: str) -> Iterator[Record]:
    start = 0
    while start < len(lines) and (split := split_record(lines, start, separator)):
        yield Record(start, split.cells)
        start += split.length


def split_record(
    lines: Sequence[str], start: int, separator: str, trusts_quotes: bool = False, more_follows: bool = False
) -> Split | None:
    """Split the row that begins on a line, or return None if that depends on the lines that follow these."""
    line = lines[start]
    if '"' not in line:
        return Split([cell.strip() for cell in line.split(None if separator == " " else separator)])
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    rest = (lines[i] + "\n" for i in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells = [cell.strip() for cell in next(reader)]
    except csv.Error:
        if more_follows and start + reader.line_num == len(lines):
            return None
        return Split(_split_with_stray_quotes(line, separator))
    # Two stray quotes can look like one cell with line breaks, but then each line is a whole row.
    if reader.line_num > 1 and len(cells) > 1:
        alone = _split_with_stray_quotes(line, separator)
        spanned = filter(str.strip, lines[start + 1 : start + reader.line_num])
        widths = (len(_split_with_stray_quotes(other, separator)) for other in spanned)
        if len(alone) >= len(cells) and all(width == len(alone) for width in widths):
            split = Split(cells, reader.line_num) if trusts_quotes else Split(alone)
            return split._replace(in_doubt=True)
    return Split(cells, reader.line_num)


def quotes_enclose_cells(lines: Sequence[str], separator: str) -> bool:
    """Say whether the file's writer puts quotes around separators more often than it leaves quotes bare."""
    mark, plain = f"[{separator}]", f'[^"{separator}]'
    enclosing = re.compile(f'(?:^|{mark})"{plain}*{mark}[^"]*"(?:$|{mark})')
    bare = re.compile(f'{plain}"{plain}')
    quoted = [line for line in lines[:_SAMPLE_LINES] if '"' in line]
    count = sum(bool(enclosing.search(line)) for line in quoted)
    return count > 0 and count > sum(bool(bare.search(line)) for line in quoted)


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
