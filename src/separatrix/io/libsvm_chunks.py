"""Cutting LIBSVM text into chunks of whole lines, and parsing a chunk with no knowledge of the others."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from math import isfinite, nan

import numpy as np
from scipy.sparse import csr_matrix

from separatrix.core.limits import MAX_COLUMNS
from separatrix.core.types import Floats, Ints
from separatrix.io.libsvm_faults import NUMBER, Fault, entry_problem, label_problem, token_at
from separatrix.io.libsvm_scan import COLON, RETURN, scan

CHUNK_BYTES = 1 << 19
# Ten million entries. A file with no line breaks is refused here, instead of being read whole.
MAX_LINE_BYTES = 1 << 28


@dataclass(frozen=True, eq=False)
class Rows:
    """A chunk's rows. Indices are as written, since only the whole file can tell their base."""

    labels: Floats
    row_starts: Ints
    indices: Ints
    values: Floats
    lines: int


def split_chunks(stream: BufferedIOBase) -> Iterator[bytes | Fault]:
    """Yield runs of whole lines, each with its line break."""
    unfinished: list[bytes] = []
    block = stream.read(CHUNK_BYTES).removeprefix(BOM_UTF8)
    while block:
        # A return at the very end may be the first half of a Windows line break.
        if cut := block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1:
            yield b"".join([*unfinished, memoryview(block)[:cut]])
            unfinished.clear()
        unfinished.append(block[cut:])
        if sum(map(len, unfinished)) > MAX_LINE_BYTES:
            yield Fault(
                1, f"the line is over the limit of {MAX_LINE_BYTES:,} bytes. Put one row on each line."
            )
            return
        block = stream.read(CHUNK_BYTES)
    if any(unfinished):
        yield b"".join([*unfinished, b"\n"])


def parse_chunk(text: bytes, *, compiled: bool = True) -> Rows | Fault:
    """Parse whole lines into rows with rising indices, or find the first mistake in them."""
    if not text.endswith((b"\n", b"\r")):
        text += b"\n"
    codes = np.frombuffer(text, np.uint8)
    most_rows, most_entries = np.count_nonzero(codes <= RETURN), np.count_nonzero(codes == COLON)
    labels, values = np.empty(most_rows), np.empty(most_entries)
    label_places, row_starts = np.empty((2, most_rows + 1), np.int32)
    entry_places, indices = np.empty((2, most_entries), np.int32)
    stop, lines, rows, entries, rising = (scan if compiled else scan.interpreted)(
        text, MAX_COLUMNS, labels, label_places, row_starts, indices, values, entry_places
    )
    row_starts[rows] = entries
    labels, values, indices = labels[:rows], values[:entries], indices[:entries]

    problems: dict[int, str] = {}
    if stop < len(text):
        problems[stop] = entry_problem(token_at(text, stop))
    if (place := _finish_numbers(text, labels, label_places, after_colon=False)) is not None:
        problems[place] = label_problem(token_at(text, place))
    if (place := _finish_numbers(text, values, entry_places, after_colon=True)) is not None:
        problems[place] = entry_problem(token_at(text, place))
    if not rising:
        order = _sort_rows(row_starts[: rows + 1], indices)
        values = values[order]
        if (place := _first_repeat(row_starts[: rows + 1], indices, entry_places[order])) is not None:
            problems.setdefault(place, "repeats an index of its line. Keep one value, or add them up.")
    if problems:
        return Fault.at(text, *min(problems.items()))
    return Rows(labels, row_starts[:rows], indices, values, lines)


def _finish_numbers(text: bytes, numbers: Floats, places: Ints, *, after_colon: bool) -> int | None:
    """Let `float` read what the scan left. Return the place of the first that is no finite number."""
    for i in np.flatnonzero(np.isnan(numbers)):
        token = token_at(text, places[i])
        written = token.partition(b":")[2] if after_colon else token
        numbers[i] = float(written) if NUMBER.fullmatch(written) else nan
        if not isfinite(numbers[i]):
            return int(places[i])
    return None


def _sort_rows(bounds: Ints, indices: Ints) -> Ints:
    """Sort each row's indices in place, and return the order that its other arrays must follow."""
    rows = csr_matrix((np.arange(len(indices)), indices, bounds), (len(bounds) - 1, MAX_COLUMNS + 1))
    rows.sort_indices()
    indices[:] = rows.indices
    return np.asarray(rows.data)


def _first_repeat(bounds: Ints, indices: Ints, places: Ints) -> int | None:
    """Return the place of an entry that repeats an index, in the first sorted row that has one."""
    repeats = np.flatnonzero(indices[1:] == indices[:-1]) + 1
    repeats = repeats[~np.isin(repeats, bounds)]
    return int(np.maximum(places[repeats], places[repeats - 1]).min()) if len(repeats) else None
