"""One pass over LIBSVM text, compiled or as plain Python.

No bounds are checked. Two facts keep every access inside its array: the text ends with a line break,
which stops every inner loop; and each row takes up a line break and each entry a colon, which the
caller has counted.
"""

from math import nan

from separatrix.core.compile import inlined, strict_kernel
from separatrix.core.types import Floats, Ints
from separatrix.io.decimals import byte_at, read_decimal, read_digits

SPACE, TAB, LINE_FEED, RETURN, HASH, COLON = b" \t\n\r#:"
_Q, _I, _D = b"qid"


@strict_kernel
def scan(
    text: bytes,
    max_index: int,
    labels: Floats,
    label_places: Ints,
    row_starts: Ints,
    indices: Ints,
    values: Floats,
    entry_places: Ints,
) -> tuple[int, int, int, int, bool]:
    """Fill the arrays, up to the first token that should start with an index and does not.

    Return where that is (else the text's length), the counts of lines, rows and entries, and whether
    indices rise in every row. A place is an offset in the text. NaN marks a number left to `float`.
    """
    at = lines = rows = entries = 0
    rising = True
    while at < len(text):
        at = _skip_blanks(text, at)
        if not _ends_row(byte_at(text, at)):
            label_places[rows], row_starts[rows] = at, entries
            labels[rows], at = _read_number(text, at)
            rows += 1
            at = _skip_blanks(text, _skip_query_id(text, _skip_blanks(text, at)))
            previous = -1
            while not _ends_row(byte_at(text, at)):
                index, colon = read_digits(text, at, 0)
                if colon == at or byte_at(text, colon) != COLON or index > max_index:
                    return at, lines, rows, entries, rising
                rising &= index > previous
                previous = index
                entry_places[entries], indices[entries] = at, index
                values[entries], at = _read_number(text, colon + 1)
                entries += 1
                at = _skip_blanks(text, at)
        while not _ends_line(byte_at(text, at)):
            at += 1
        at += 1
        if at < len(text) and text[at - 1] == RETURN and text[at] == LINE_FEED:
            at += 1
        lines += 1
    return at, lines, rows, entries, rising


@inlined
def _read_number(text: bytes, at: int) -> tuple[float, int]:
    number, at = read_decimal(text, at)
    while not _ends_token(byte_at(text, at)):
        number = nan
        at += 1
    return number, at


@inlined
def _skip_query_id(text: bytes, at: int) -> int:
    if text[at] == _Q and text[at + 1] == _I and text[at + 2] == _D and text[at + 3] == COLON:
        end = at + 4
        while not _ends_token(text[end]) and text[end] != COLON:
            end += 1
        if end > at + 4 and text[end] != COLON:
            return end
    return at


@inlined
def _skip_blanks(text: bytes, at: int) -> int:
    while byte_at(text, at) == SPACE or byte_at(text, at) == TAB:
        at += 1
    return at


@inlined
def _ends_token(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB) | _ends_row(byte)


@inlined
def _ends_row(byte: int) -> bool:
    return (byte == HASH) | _ends_line(byte)


@inlined
def _ends_line(byte: int) -> bool:
    return (byte == LINE_FEED) | (byte == RETURN)
