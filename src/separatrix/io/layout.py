"""Finding the table in a text file: its separator, its first line, and whether that line is a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from separatrix.features.spelling import key_of, means_no_number, name_key
from separatrix.io.records import Record, split_records

# A tie goes to the earlier. The comma is last, as it also turns up inside cells and numbers.
_SEPARATORS = ("\t", ";", "|", ",")
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30
# The first columns are enough to tell a header from data.
_JUDGED_COLUMNS = 50
_NUMBER = re.compile(r"[-+]?[$€£]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?%?")


@dataclass(frozen=True)
class Layout:
    separator: str
    first: Record  # The header, or else the first row of data.
    has_header: bool


def find_layout(lines: Sequence[str], expected_names: Collection[str]) -> Layout | None:
    """Judge from a file's first lines, helped by the names that its header should hold. None if blank."""
    names = {name_key(name) for name in expected_names if not _NUMBER.fullmatch(name)}
    samples = {separator: _sample(lines, separator) for separator in _SEPARATORS}
    samples = {separator: rows for separator, rows in samples.items() if rows}
    if len(samples) < len(_SEPARATORS):  # Nothing but separators.
        return None
    separator = max(samples, key=lambda candidate: _merit(samples[candidate], names))
    rows = samples[separator]
    if _merit(rows, names) == (0, 0) and _merit(spaced := _sample(lines, " "), names)[1] == len(spaced):
        separator, rows = " ", spaced

    # A title has fewer cells than the table, or as many with most of them empty.
    width = _usual_width(rows)
    usually_filled = sorted(row.filled() for row in rows)[len(rows) // 2]
    top = rows[:_MOST_TITLE_ROWS]
    named = max(top, key=lambda row: (_named(row, names), 2 * row.filled() > usually_filled))
    start = next((i for i, row in enumerate(top) if not _is_title(row, width, usually_filled)), 0)
    if _named(named, names) and not _recurs(named, rows):
        return Layout(separator, named, has_header=True)
    return Layout(separator, rows[start], _is_header(rows[start], rows[start + 1 :]))


def _sample(lines: Sequence[str], separator: str) -> list[Record]:
    return list(islice(filter(Record.filled, split_records(lines, separator)), _SAMPLE_ROWS))


def _usual_width(rows: list[Record]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _named(row: Record, names: set[str]) -> int:
    return len(names.intersection(map(name_key, row.cells[:_JUDGED_COLUMNS] + row.cells[-1:])))


def _merit(rows: list[Record], names: set[str]) -> tuple[int, int]:
    """Rate a separator by the expected names that it brings out, then by the rows that agree in width."""
    width = _usual_width(rows)
    agreeing = sum(len(row.cells) == width for row in rows) if width > 1 else 0
    return max(_named(row, names) for row in rows[:_MOST_TITLE_ROWS]), agreeing


def _is_title(row: Record, width: int, usually_filled: int) -> bool:
    if len(row.cells) == 1 < width:
        return True
    could_be_data = len(row.cells) == width and any(map(_NUMBER.fullmatch, row.cells))
    return 2 * row.filled() <= usually_filled and not could_be_data


def _recurs(row: Record, rows: list[Record]) -> bool:
    """Say whether a row is data, as its words come up again in their columns. A repeated header is not."""
    others = [other.cells for other in rows if other.cells != row.cells]
    cells = [(i, key_of(cell)) for i, cell in enumerate(row.cells[:_JUDGED_COLUMNS])]
    words = [(i, key) for i, key in cells if key and not _NUMBER.fullmatch(key)]
    again = sum(any(key_of(other[i]) == key for other in others if i < len(other)) for i, key in words)
    return 2 * again > len(words)


def _is_header(first: Record, body: list[Record]) -> bool:
    if len(first.cells) > 2 and first.cells == [str(i) for i in range(len(first.cells))]:
        return True  # As pandas names columns.
    number_on_top = new_word_on_top = False
    for i, top in enumerate(first.cells):
        below = [row.cells[i] for row in body if i < len(row.cells)] if top else []
        if _NUMBER.fullmatch(top):
            number_on_top = True
        elif (below := [cell for cell in below if not means_no_number(cell)]) and not means_no_number(top):
            if 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in below) > len(below):
                return True
            # In a file sorted by a column, even its rarest value would come up again soon.
            keys = Counter(map(key_of, below))
            new_word_on_top |= key_of(top) not in keys and min(keys.values()) >= 5
    return not _recurs(first, body) and (new_word_on_top or not number_on_top)
