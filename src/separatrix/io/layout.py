"""Finding the table in a text file or a sheet: its separator, its first row, and whether that is a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from separatrix.features.spelling import key_of, means_no_number, name_key
from separatrix.io.date_rules import is_date
from separatrix.io.notes import counted, note, quoted
from separatrix.io.records import Record, quotes_enclose_cells, split_records
from separatrix.io.table import refuse_repeated_names, unnamed

# A tie goes to the earlier. The comma is last, as it also turns up inside cells and numbers.
_SEPARATORS = ("\t", ";", "|", ",")
SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?[$€£]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?%?")


@dataclass(frozen=True)
class Layout:
    separator: str
    first: Record  # The header, or else the first row of data.
    has_header: bool
    trusts_quotes: bool  # The file shows that its quotes enclose cells.


def find_layout(lines: Sequence[str], expected_names: Collection[str] | None) -> Layout | None:
    """Judge from a file's first lines, or return None if they are blank.

    `expected_names` are some that its header should hold, or None if it should have no header.
    """
    names = _keys(expected_names)
    samples = {separator: _sample(lines, separator) for separator in _SEPARATORS}
    samples = {separator: rows for separator, rows in samples.items() if rows}
    if len(samples) < len(_SEPARATORS):  # Nothing but separators.
        return None
    separator = max(samples, key=lambda candidate: _merit(samples[candidate], names))
    rows = samples[separator]
    if _merit(rows, names) == (0, 0) and _merit(spaced := _sample(lines, " "), names)[1] == len(spaced):
        separator, rows = " ", spaced
    return Layout(separator, *find_first_row(rows, expected_names), quotes_enclose_cells(lines, separator))


def find_first_row(rows: list[Record], expected_names: Collection[str] | None) -> tuple[Record, bool]:
    """Return which of the top rows that are not blank begins the table, and whether it is a header."""
    names = _keys(expected_names)
    width, usually_filled = _usual_width(rows), sorted(row.filled() for row in rows)[len(rows) // 2]
    top = rows[:_MOST_TITLE_ROWS]
    in_table = [not _is_title(row, width, usually_filled) for row in top]
    start = int(np.argmax(in_table))
    named = [_named(row, names) for row in top]
    best = max(range(len(top)), key=lambda i: (named[i], in_table[i]))
    # Below the first row, a name that several rows hold is a value that happens to match.
    if named[best] and (best == start or named.count(named[best]) <= 2):
        return top[best], True
    return rows[start], _is_header(rows[start], rows[start + 1 :], by_default=expected_names is not None)


def tell_of_title(source: str, title: Sequence[str]) -> None:
    if title:
        note(f"{source}: skipped {counted(len(title), 'line')} above the table, from {quoted(title[0])}.")


def column_names(first_row: Sequence[str], has_header: bool, source: str) -> list[str]:
    names = [name if has_header and name else unnamed(position) for position, name in enumerate(first_row)]
    refuse_repeated_names(names, source)
    return names


def _keys(names: Collection[str] | None) -> set[str]:
    return set(map(name_key, names or ())) - {""}


def _sample(lines: Sequence[str], separator: str) -> list[Record]:
    return list(islice(filter(Record.filled, split_records(lines, separator)), SAMPLE_ROWS))


def _usual_width(rows: list[Record]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _named(row: Record, names: set[str]) -> int:
    return len(names.intersection(name_key(cell) for cell in row.cells if not _NUMBER.fullmatch(cell)))


def _merit(rows: list[Record], names: set[str]) -> tuple[int, int]:
    """Rate a separator by the expected names that it brings out, then by the rows that agree in width."""
    width = _usual_width(rows)
    agreeing = sum(len(row.cells) == width for row in rows) if width > 1 else 0
    return max(_named(row, names) for row in rows[:_MOST_TITLE_ROWS]), agreeing


def _is_number_or_date(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or is_date(cell)


def _is_word(cell: str) -> bool:
    return not (_is_number_or_date(cell) or means_no_number(cell))


def _is_title(row: Record, width: int, usually_filled: int) -> bool:
    """A title has fewer cells than the table, or as many with most of them empty."""
    if len(row.cells) != width and (len(row.cells) == 1 or row.cells[0].startswith("#")):
        return True
    could_be_data = len(row.cells) == width and any(map(_NUMBER.fullmatch, row.cells))
    return 2 * row.filled() <= usually_filled and not could_be_data


def _is_header(first: Record, body: list[Record], by_default: bool) -> bool:
    """Let each column vote on whether its top cell is of a kind with those below."""
    if first.cells[:4] == ["0", "1", "2", "3"]:  # As pandas names columns.
        return True
    repeats = sum(row.cells == first.cells for row in body)  # A duplicate row, or joined files.
    over_numbers = new_words = known_words = 0
    for i, top in enumerate(first.cells):
        if not _is_word(top):
            continue
        below = [cell for row in body for cell in row.cells[i : i + 1]]
        words = Counter(map(key_of, filter(_is_word, below)))
        if sum(map(_is_number_or_date, below)) > 2 * (words.total() - repeats):
            over_numbers += 1
        elif key_of(top) in words:
            known_words += 1
        elif min(words.values(), default=0) >= 5:  # A new word surprises only where all the others repeat.
            new_words += 1
    if repeats:
        return over_numbers > 0
    # Names can be numbers too, such as years, so all of those share one vote.
    against = known_words + any(map(_is_number_or_date, first.cells))
    if over_numbers + new_words != against:
        return over_numbers + new_words > against
    return new_words > 0 if against else by_default
