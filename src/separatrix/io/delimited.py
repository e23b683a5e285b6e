"""Reading CSV and its kin as people save them. Every line becomes a row, a note or an error."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Ints
from separatrix.io.files import PathLike, read_bytes
from separatrix.io.layout import Layout, find_layout
from separatrix.io.notes import counted, note, quoted
from separatrix.io.records import MAX_CELL_CHARACTERS, split_records
from separatrix.io.table import Table, refuse_repeated_names, unnamed
from separatrix.io.written_numbers import DecimalMark, Readings

_SAMPLE_CHARACTERS = 1 << 20
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


class _Rows(NamedTuple):
    frame: pl.DataFrame
    lines: Ints  # Where each row begins, counting from 0.
    blank: Bools  # Which rows are blank lines.


def read_delimited(
    path: PathLike, expected_names: Collection[str] | None, encoding: str, decimal: DecimalMark | None
) -> Table:
    text = _read_text(path, encoding)
    sample_end = text.find("\n", _SAMPLE_CHARACTERS)
    top = text[: sample_end if sample_end > 0 else None].split("\n")
    if (layout := find_layout(top, expected_names)) is None:
        raise InputError(f"{path}: the file is empty.")
    if title := [line for line in top[: layout.first.line] if line.strip(f"{layout.separator} \t")]:
        note(f"{path}: skipped {counted(len(title), 'line')} above the table, from {quoted(title[0])}.")

    start = sum(len(line) + 1 for line in top[: layout.first.line])
    frame, lines, blank = _split_regular(text[start:], layout) or _split_irregular(text, layout, path)
    header = layout.first.cells if layout.has_header else [""] * frame.width
    names = [name or unnamed(position) for position, name in enumerate(header)]
    refuse_repeated_names(names, str(path))
    frame.columns = names

    table = Table(frame, str(path), lines + 1, layout.has_header, layout.separator, decimal)
    _refuse_long_cells(table, len(text))
    return _data_rows(table, blank)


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
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).rstrip("\n")


def _split_regular(text: str, layout: Layout) -> _Rows | None:
    """Split with Polars, which is many times faster, if the result proves to be one full row per line."""
    # Polars does not merge runs of spaces, and it drops a quote in the middle of a cell.
    plain = f'[^{layout.separator}\n"]'
    if layout.separator == " " or ('"' in text and re.search(f'"(?<={plain}"){plain}', text)):
        return None
    data = text.encode()
    try:
        frame = pl.read_csv(data, has_header=False, infer_schema=False, separator=layout.separator)
    except pl.exceptions.PolarsError:
        return None
    octets = np.frombuffer(data, np.uint8)
    blank = np.diff(np.flatnonzero(octets == ord("\n")), prepend=-1, append=len(data)) == 1
    if frame.shape != (len(blank), len(layout.first.cells)):
        return None
    if frame[:, -1].has_nulls():
        # Polars pads a short row in silence, but the count of separators gives it away.
        separators = np.count_nonzero(octets == ord(layout.separator))
        if '"' in text:
            inside_cells = pl.all().str.count_matches(layout.separator, literal=True).sum()
            separators -= sum(frame.select(inside_cells).row(0))
        if separators != np.count_nonzero(~blank) * (frame.width - 1):
            return None
    frame = frame.select(pl.all().str.strip_chars().replace("", None))
    return _Rows(frame, layout.first.line + np.arange(len(blank)), blank)


def _split_irregular(text: str, layout: Layout, path: PathLike) -> _Rows:
    width = len(layout.first.cells)
    # A header may end in separators that the rows lack.
    needed = max(i + 1 for i, cell in enumerate(layout.first.cells) if cell) if layout.has_header else width
    cells: list[str] = []
    lines, blank = [], []
    for line, row in split_records(text.split("\n"), layout.separator, layout.first.line):
        lines.append(line)
        blank.append(len(row) < needed and not any(row))
        if len(row) != width:
            if any(row[width:]) or (len(row) < needed and any(row)):
                raise InputError(
                    f"{path}, line {line + 1}: the row that begins {quoted(row[0])} has "
                    f"{counted(len(row), 'cell')}, but line {layout.first.line + 1} has {width}. "
                    f"Fix or delete it. A cell that holds the separator needs double quotes around it."
                )
            row = (row + [""] * width)[:width]
        cells += row
    flat = pl.Series(cells, dtype=pl.String).replace("", None)
    frame = pl.DataFrame({unnamed(i): flat.gather_every(width, i) for i in range(width)})
    return _Rows(frame, np.array(lines), np.array(blank))


def _refuse_long_cells(table: Table, file_length: int) -> None:
    if file_length > MAX_CELL_CHARACTERS:
        for name in table.frame.columns:
            if (too_long := table[name].str.len_bytes() > MAX_CELL_CHARACTERS).any():
                place = table.describe_first(name, too_long.fill_null(False).to_numpy())
                raise InputError(f"{place}, which is over the limit of {MAX_CELL_CHARACTERS:,} bytes.")


def _data_rows(table: Table, blank: Bools) -> Table:
    """Drop what is no example. A row of empty cells amid others stays, to keep predictions in step."""
    filled = np.zeros(len(table), bool)
    headers = np.full(len(table), table.has_header)
    for name in table.frame.columns:
        cells = table[name]
        if not filled[-1]:
            filled |= cells.is_not_null().to_numpy()
        if headers[1:].any():
            headers &= cells.eq_missing(cells[0]).to_numpy()
    last = int(np.flatnonzero(filled)[-1])
    # With one column, a blank line is how an empty cell is written.
    empty = (np.arange(len(table)) > last) | (blank & (table.frame.width > 1))
    totals = np.zeros(len(table), bool)
    totals[last] = _is_totals_row(table.frame, last)

    skipped = {"empty row": empty.sum(), "repeated header": headers[1:].sum(), "row of totals": totals.sum()}
    if counts := [counted(int(count), kind) for kind, count in skipped.items() if count]:
        note(f"{table.source}: skipped {' and '.join(counts)}.")
    return table.filter(~(empty | headers | totals))


def _is_totals_row(frame: pl.DataFrame, row: int) -> bool:
    position, word = next((i, cell) for i, cell in enumerate(frame.row(row)) if cell)
    if not _TOTAL.fullmatch(word) or (frame[:, position] == word).sum() > 1:
        return False
    # "Total" can also be a name, but then its row is complete and sums nothing.
    return None in frame.row(row) or any(_ends_in_its_sum(cells.alias("")) for cells in frame[: row + 1])


def _ends_in_its_sum(cells: pl.Series) -> bool:
    readings = Readings.of(cells)
    return any(
        np.count_nonzero(np.nan_to_num(values)) > 2
        and math.isclose(values[-1], np.nansum(values[:-1]), rel_tol=1e-3)  # The cells may be rounded.
        for values in (readings.values("."), readings.values(","))
    )
