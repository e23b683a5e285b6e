"""Reading a sheet of an Excel or OpenDocument workbook with the care that a CSV file gets."""

import re
import zipfile
from collections.abc import Collection
from dataclasses import replace
from io import BytesIO
from typing import Literal
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.features.spelling import name_key
from separatrix.io.data_rows import Part, data_rows
from separatrix.io.files import PathLike, name_of, read_bytes
from separatrix.io.layout import SAMPLE_ROWS, column_names, find_first_row, tell_of_title
from separatrix.io.notes import counted, listed, note, quoted
from separatrix.io.records import Record
from separatrix.io.table import Table
from separatrix.io.written_numbers import beyond_doubt

_ERROR_CELL = re.compile(rb'<(?:\w+:)?c r="(\w+)"[^>]* t="e"')


def read_workbook(path: PathLike, expected_names: Collection[str] | None, sheet: str | int | None) -> Table:
    source, data = name_of(path), read_bytes(path)
    try:
        book = fastexcel.read_excel(data)
        name, text = _choose_sheet(book, source, expected_names, sheet)
        # No one reading tells all: strings round numbers, and floats take in text such as "007".
        numbers, typed = _load(book, name, "float"), _load(book, name, "boolean")
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{source}: this is not a workbook that can be read ({str(error).splitlines()[0]}). "
            f"Save it again as .xlsx, without a password."
        ) from None
    if len(book.sheet_names) > 1:
        if sheet is None:
            note(f"{source}: read sheet {quoted(name)}. Pass --sheet for another of {_sheets(book)}.")
        source = f"{source}, sheet {quoted(name)}"
    _tell_of_errors(data, name, source)

    is_number = {c: typed[c].is_not_null() & ~text[c].is_in(["true", "false"]) for c in text.columns}
    text = text.with_columns(
        numbers[c].cast(pl.String).zip_with((is_number[c] & (numbers[c] % 1 != 0)).fill_null(False), text[c])
        for c in text.columns
    )
    table, columns = _find_table(text, source, expected_names)
    restored = (
        _with_type(cells, is_number[column].gather(table.places - 1))
        for cells, column in zip(table.frame, columns, strict=True)
    )
    return replace(table, frame=pl.DataFrame(dict(zip(table.frame.columns, restored, strict=True))))


def _load(
    book: fastexcel.ExcelReader, name: str, kind: Literal["string", "float", "boolean"]
) -> pl.DataFrame:
    report(f"Reading sheet {quoted(name)}")
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()


def _load_text(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    # A workbook holds a day as its midnight, and a time of day on its day zero.
    cells = (
        pl.all().str.strip_chars().str.replace(r"^1899-12-31 (\d\d:)|^(\d{4}-\d\d-\d\d) 00:00:00$", "$1$2")
    )
    return _load(book, name, "string").select(cells.replace("", None))


def _choose_sheet(
    book: fastexcel.ExcelReader, source: str, expected_names: Collection[str] | None, wanted: str | int | None
) -> tuple[str, pl.DataFrame]:
    """Unless told, take the first sheet in sight with half of the expected names, or else the fullest."""
    if wanted is not None:
        numbered = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
        known = numbered | {name_key(name): name for name in book.sheet_names}
        name = (
            wanted
            if isinstance(wanted, str) and wanted in book.sheet_names
            else known.get(name_key(str(wanted)))
        )
        if name is None:
            raise InputError(f"{source}: there is no sheet {quoted(wanted)}. The sheets are {_sheets(book)}.")
        return name, _load_text(book, name)
    names = set(map(name_key, expected_names or ()))
    fullest = "", pl.DataFrame()
    for name in book.sheet_names:
        if len(book.sheet_names) > 1 and not _is_visible_grid(book, name):
            continue
        text = _load_text(book, name)
        if names and (rows := _top_rows(text)):
            header, _ = find_first_row(rows, expected_names)
            if 2 * len(names.intersection(map(name_key, header.cells))) >= len(names):
                return name, text
        fullest = max(fullest, (name, text), key=lambda sheet: sheet[1].height * sheet[1].width)
    if not fullest[0]:
        raise InputError(f"{source}: the workbook is empty.")
    return fullest


def _is_visible_grid(book: fastexcel.ExcelReader, name: str) -> bool:
    return book.load_sheet(name, header_row=None, n_rows=0, dtypes="string").visible == "visible"


def _sheets(book: fastexcel.ExcelReader) -> str:
    return listed([quoted(name) for name in book.sheet_names], most=12)


def _top_rows(text: pl.DataFrame) -> list[Record]:
    if text.is_empty():
        return []
    lines = np.flatnonzero(~_blank(text))[:SAMPLE_ROWS].tolist()
    return [Record(line, [cell or "" for cell in text.row(line)]) for line in lines]


def _blank(text: pl.DataFrame) -> np.typing.NDArray[np.bool_]:
    return text.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()


def _find_table(
    text: pl.DataFrame, source: str, expected_names: Collection[str] | None
) -> tuple[Table, list[str]]:
    """Return the examples as strings, and which of the sheet's columns they take up."""
    if not (rows := _top_rows(text)):
        raise InputError(f"{source}: the sheet is empty.")
    first, has_header = find_first_row(rows, expected_names)
    tell_of_title(source, [" ".join(filter(None, row.cells)) for row in rows if row.line < first.line])
    body = text.slice(first.line)
    used = np.flatnonzero(body.count().row(0))
    margins = slice(used[0], used[-1] + 1)  # A title may begin further left than the table.
    columns = body.columns[margins]
    body = body.select(columns)
    blank = _blank(body)
    body.columns = column_names(first.cells[margins], has_header, source)
    [table] = data_rows([Part(Table(body, source, first.line + np.arange(len(body)) + 1, has_header), blank)])
    return table, columns


def _with_type(cells: pl.Series, is_number: pl.Series) -> pl.Series:
    """Give a column of numbers its type back, so that no decimal mark is in question."""
    cells, is_number = cells.alias(""), is_number.fill_null(False)
    if not is_number.any():
        return cells
    if is_number.sum() == cells.count():
        whole = cells.cast(pl.Int64, strict=False)
        return whole if whole.count() == cells.count() else cells.cast(pl.Float64)
    return pl.Series([beyond_doubt(c) if typed else c for c, typed in zip(cells, is_number, strict=True)])


def _tell_of_errors(data: bytes, name: str, source: str) -> None:
    """Count cells such as #DIV/0! in an .xlsx file. The library reads them as empty, and does not say so."""
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
            marks = {
                mark
                for s in sheets
                if s.get("name") == name
                for key, mark in s.items()
                if key.endswith("}id")
            }
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            [target] = (link.attrib["Target"] for link in links if link.get("Id") in marks)
            cells = _ERROR_CELL.findall(archive.read(target[1:] if target[0] == "/" else f"xl/{target}"))
    except (zipfile.BadZipFile, ElementTree.ParseError, KeyError, ValueError):  # Another kind of workbook.
        return
    if cells:
        note(
            f"{source}: cell {cells[0].decode()} holds an error, such as #DIV/0!. "
            f"Read {counted(len(cells), 'such cell')} as empty."
        )
