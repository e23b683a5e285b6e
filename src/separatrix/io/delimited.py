"""Reading CSV and its kin as people save them. Every line becomes a row, a note or an error."""

from collections.abc import Collection

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.types import Ints
from separatrix.io.files import PathLike, read_bytes
from separatrix.io.layout import Layout, find_layout
from separatrix.io.notes import counted, note, quoted
from separatrix.io.records import MAX_CELL_CHARACTERS, split_records
from separatrix.io.table import Table, refuse_repeated_names, unnamed
from separatrix.io.written_numbers import DecimalMark

_SAMPLE_CHARACTERS = 1 << 20


def read_delimited(
    path: PathLike, expected_names: Collection[str], encoding: str, decimal: DecimalMark | None
) -> Table:
    text = _read_text(path, encoding)
    sample_end = text.find("\n", _SAMPLE_CHARACTERS)
    top = text[: sample_end if sample_end > 0 else None].split("\n")
    if (layout := find_layout(top, expected_names)) is None:
        raise InputError(f"{path}: the file is empty.")
    if title := [line for line in top[: layout.first.line] if line.strip(f"{layout.separator} \t")]:
        note(f"{path}: skipped {counted(len(title), 'line')} above the table, from {quoted(title[0])}.")

    start = sum(len(line) + 1 for line in top[: layout.first.line])
    frame, lines = _split_regular(text[start:], layout) or _split_irregular(text, layout, path)
    header = layout.first.cells if layout.has_header else [""] * frame.width
    names = [name or unnamed(position) for position, name in enumerate(header)]
    refuse_repeated_names(names, str(path))
    frame.columns = names

    table = Table(frame, str(path), lines + 1, layout.has_header, layout.separator, decimal)
    _refuse_long_cells(table, len(text))
    return _data_rows(table)


def _read_text(path: PathLike, encoding: str) -> str:
    data = read_bytes(path)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"There is no text encoding {quoted(encoding)}. Try cp1252 or utf-16.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{path}, line {line}: this is not {encoding} text. Save the file as UTF-8, or name its "
            f"encoding: Windows programs often need --encoding cp1252 or --encoding utf-16."
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _split_regular(text: str, layout: Layout) -> tuple[pl.DataFrame, Ints] | None:
    """Split with Polars, which is many times faster, if the result proves to be one full row per line."""
    if layout.separator == " ":
        return None
    data = text.encode()
    try:
        frame = pl.read_csv(data, has_header=False, infer_schema=False, separator=layout.separator)
    except pl.exceptions.PolarsError:
        return None
    octets = np.frombuffer(data, np.uint8)
    line_count = np.count_nonzero(octets == ord("\n")) + (not data.endswith(b"\n"))
    if frame.shape != (line_count, len(layout.first.cells)):
        return None
    # Polars pads a short row in silence, but the count of separators gives it away.
    between_cells = np.count_nonzero(octets == ord(layout.separator))
    if b'"' in data:
        if f'{layout.separator} "'.encode() in data:  # Polars would keep such quotes in the cell.
            return None
        inside = pl.all().str.count_matches(layout.separator, literal=True).sum()
        between_cells -= sum(frame.select(inside).row(0))
    if frame[:, -1].has_nulls():
        blank_lines = np.count_nonzero((octets[1:] == ord("\n")) & (octets[:-1] == ord("\n")))
        if between_cells != (line_count - blank_lines) * (frame.width - 1):
            return None
    stripped = pl.all().str.strip_chars()
    return frame.select(stripped.replace("", None)), layout.first.line + np.arange(line_count)


def _split_irregular(text: str, layout: Layout, path: PathLike) -> tuple[pl.DataFrame, Ints]:
    width = len(layout.first.cells)
    # A header may end in separators that the rows lack.
    needed = max(i + 1 for i, cell in enumerate(layout.first.cells) if cell) if layout.has_header else width
    cells: list[str] = []
    lines = []
    for line, row in split_records(text.removesuffix("\n").split("\n"), layout.separator, layout.first.line):
        if len(row) != width:
            if any(row[width:]) or (len(row) < needed and any(row)):
                raise InputError(
                    f"{path}, line {line + 1}: the row that begins {quoted(row[0])} has "
                    f"{counted(len(row), 'cell')}, but line {layout.first.line + 1} has {width}. "
                    f"Fix or delete it. A cell that holds the separator needs double quotes around it."
                )
            row = (row + [""] * width)[:width]
        cells += row
        lines.append(line)
    flat = pl.Series(cells, dtype=pl.String).replace("", None)
    return pl.DataFrame({unnamed(i): flat.gather_every(width, i) for i in range(width)}), np.array(lines)


def _refuse_long_cells(table: Table, file_length: int) -> None:
    if file_length > MAX_CELL_CHARACTERS:
        for cells in table.frame:
            if (too_long := cells.str.len_bytes() > MAX_CELL_CHARACTERS).any():
                place = table.describe_first(cells.name, too_long.fill_null(False).to_numpy())
                raise InputError(f"{place}, which is over the limit of {MAX_CELL_CHARACTERS:,} bytes.")


def _data_rows(table: Table) -> Table:
    """Drop the header, its repeats where files were joined, and empty rows."""
    empty = np.ones(len(table), bool)
    headers = np.full(len(table), table.has_header)
    for cells in table.frame:
        if empty.any():
            empty &= cells.is_null().to_numpy()
        if headers[1:].any():
            headers &= cells.eq_missing(cells[0]).to_numpy()
    if count := int(empty.sum()):
        note(f"{table.source}: skipped {counted(count, 'empty row')}.")
    if count := int(headers[1:].sum()):
        note(f"{table.source}: skipped {counted(count, 'repeat')} of the header.")
    return table.filter(~(empty | headers))
