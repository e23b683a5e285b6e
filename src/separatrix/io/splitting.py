"""Cutting a block of delimited text into a frame. Polars takes the lines that it reads as `records` would."""

from typing import NamedTuple

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Ints
from separatrix.io.layout import Layout
from separatrix.io.notes import counted, quoted
from separatrix.io.records import Record, split_record, split_records
from separatrix.io.table import unnamed


class Rows(NamedTuple):
    frame: pl.DataFrame
    lines: Ints  # Where each row begins in the block, counting from 0.
    blank: Bools  # Which rows are blank lines.


class Block(NamedTuple):
    text: str
    source: str
    first_line: int  # In the file, counting from 0.
    more_follows: bool


class SplitBlock(NamedTuple):
    rows: Rows
    unfinished: list[str]  # The last lines, if they open a quote that the next block may close.
    in_doubt: list[int]  # The lines that open a quote which could be read in two ways.


def split_block(block: Block, layout: Layout) -> SplitBlock:
    if '"' not in block.text and (rows := _split_with_polars(block.text, layout, quote=None)):
        return SplitBlock(rows, [], [])
    lines = pl.Series([block.text]).str.split("\n")[0]
    easy = _easy_lines(lines, layout)
    left = np.logical_or.reduce(list(easy.values()))
    texts = [] if left.all() else lines.to_list()
    records, in_doubt, free, end = [], [], 0, len(lines)
    for start in np.flatnonzero(~left).tolist():
        if start < free:
            continue
        split = split_record(texts, start, layout.separator, layout.trusts_quotes, block.more_follows)
        if split is None:
            end, left[start:] = start, False
            break
        records.append(Record(start, split.cells))
        in_doubt += [start] * split.in_doubt
        free = start + split.length
        left[start:free] = False

    parts = []
    for quote, marked in easy.items():
        if len(starts := np.flatnonzero(marked & left)):
            text = block.text if len(starts) == len(lines) else lines.gather(starts).str.join("\n").item()
            if rows := _split_with_polars(text, layout, quote):
                parts.append(rows._replace(lines=starts))
            else:
                slow = split_records(text.split("\n"), layout.separator)
                records += [Record(int(starts[line]), cells) for line, cells in slow]
    if records or not parts:
        parts.append(_from_records(sorted(records), block, layout))
    return SplitBlock(_in_order(parts), texts[end:], in_doubt)


def _easy_lines(lines: pl.Series, layout: Layout) -> dict[str | None, Bools]:
    """Mark the lines whose quotes all enclose whole cells, and those whose quotes are all plain."""
    if layout.separator == " ":  # Polars does not merge runs of spaces.
        return {None: np.zeros(len(lines), bool)}
    mark = f"[{layout.separator}]"
    cell = f'(?:"(?:[^"]|"")*"|[^"{layout.separator}]*)'
    could_be_row = lines.str.contains(mark if len(layout.first.cells) > 1 else ".").to_numpy()
    enclosing = lines.str.contains(f"^{cell}(?:{mark}{cell})*$").to_numpy() & could_be_row
    plain = could_be_row & ~enclosing
    plain[plain] = ~lines.filter(plain).str.contains(rf'(?:^|{mark})\s*"').to_numpy()
    return {'"': enclosing, None: plain}


def _split_with_polars(text: str, layout: Layout, quote: str | None) -> Rows | None:
    """Split, if the result proves to be one full row per line."""
    separator, width, data = layout.separator, len(layout.first.cells), text.encode()
    if separator == " ":
        return None
    try:
        frame = pl.read_csv(data, has_header=False, infer_schema=False, separator=separator, quote_char=quote)
    except (pl.exceptions.PolarsError, OSError):
        return None
    octets = np.frombuffer(data, np.uint8)
    blank = np.diff(np.flatnonzero(octets == ord("\n")), prepend=-1, append=len(data)) == 1
    if frame.shape != (len(blank), width):
        return None
    # Polars pads a short row in silence, but the count of separators gives it away.
    if frame[:, -1].has_nulls():
        separators = np.count_nonzero(octets == ord(separator))
        if quote:
            separators -= sum(frame.select(pl.all().str.count_matches(separator, literal=True).sum()).row(0))
        if separators != np.count_nonzero(~blank) * (width - 1):
            return None
    frame = frame.select(pl.all().str.strip_chars().replace("", None))
    frame.columns = [unnamed(position) for position in range(width)]
    return Rows(frame, np.arange(len(blank)), blank)


def _from_records(records: list[Record], block: Block, layout: Layout) -> Rows:
    width = len(layout.first.cells)
    # A header may end in separators that the rows lack.
    needed = max(i + 1 for i, cell in enumerate(layout.first.cells) if cell) if layout.has_header else width
    cells: list[str] = []
    for line, row in records:
        if len(row) != width:
            if any(row[width:]) or (len(row) < needed and any(row)):
                raise InputError(
                    f"{block.source}, line {block.first_line + line + 1}: the row that begins "
                    f"{quoted(row[0])} has {counted(len(row), 'cell')}, but line {layout.first.line + 1} has "
                    f"{width}. Fix or delete it. "
                    f"A cell that holds the separator needs double quotes around it."
                )
            row = (row + [""] * width)[:width]
        cells += row
    flat = pl.Series(cells, dtype=pl.String).replace("", None)
    frame = pl.DataFrame({unnamed(i): flat.gather_every(width, i) for i in range(width)})
    blank = [len(row) < width and not any(row) for _, row in records]
    return Rows(frame, np.array([record.line for record in records], np.int64), np.array(blank, bool))


def _in_order(parts: list[Rows]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    frames, lines, blanks = zip(*parts, strict=True)
    order = np.argsort(np.concatenate(lines), kind="stable")
    return Rows(pl.concat(frames)[order], np.concatenate(lines)[order], np.concatenate(blanks)[order])
