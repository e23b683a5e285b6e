"""One door for every kind of table: a file, or a Polars, pandas or Arrow table, or Python rows."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from separatrix.core.errors import InputError
from separatrix.io import records
from separatrix.io.columnar import read_columnar
from separatrix.io.date_rules import DAY_FIRST, MONTH_FIRST
from separatrix.io.delimited import read_delimited
from separatrix.io.files import (
    DECOMPRESSORS,
    PathLike,
    can_read_again,
    compression_suffix,
    is_plain_file,
    name_of,
    open_binary,
)
from separatrix.io.frames import read_frame
from separatrix.io.json_lines import read_json_lines
from separatrix.io.notes import quoted
from separatrix.io.several import JoinedTable, files_of, name_of_all
from separatrix.io.table import Table
from separatrix.io.written_numbers import DecimalMark

# A path, a pattern or a list of them, "-" for standard input, a Polars, pandas or Arrow table, a dict of
# columns, or a list of dicts.
Source: TypeAlias = Any

_DECIMAL_MARKS: dict[str | None, DecimalMark | None] = {None: None, "point": ".", "comma": ","}
_SIGNATURES = {
    "Parquet": rb"PAR1\x15",
    "Arrow": rb"ARROW1\x00",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "JSON": rb'(\xef\xbb\xbf)?\s*\[?\s*\{\s*"[^"]*"\s*:',
}
_KINDS = {".json": "JSON", ".jsonl": "JSON", ".ndjson": "JSON", ".parquet": "Parquet", ".xlsx": "workbook"}
_NO_TABLES = {".tar", ".tgz", ".7z", ".rar", ".zst", ".pdf", ".docx", ".numbers", ".npy", ".npz", ".sx"}


@dataclass(frozen=True)
class ReadOptions:
    """What a file may not show by itself."""

    encoding: str = "utf-8"
    decimal: str | None = None  # "point" or "comma"
    date_order: str | None = None  # "day-first" or "month-first"
    sheet: str | int | None = None  # A workbook's sheet: its name, or its number from 1.

    def __post_init__(self) -> None:
        if self.decimal not in _DECIMAL_MARKS:
            raise InputError(f"--decimal takes point or comma, not {quoted(self.decimal)}.")
        if self.date_order not in (None, DAY_FIRST, MONTH_FIRST):
            raise InputError(f"--date-order takes day-first or month-first, not {quoted(self.date_order)}.")


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def read_table(source: Source, expected_names: Collection[str] | None, options: ReadOptions) -> Table:
    """Read a table. The names that it should hold, or None for no header, help to find a file's layout."""
    if isinstance(source, Table):
        return source
    files = files_of(source)
    tables = [
        table for each in files or [source] for table in _read(each, expected_names, options, whole=True)
    ]
    return JoinedTable.of(tables, name_of_all(files)) if len(tables) > 1 else tables[0]


def read_batches(
    source: Source, expected_names: Collection[str] | None, options: ReadOptions
) -> Iterator[Table]:
    """Yield the rows that `read_table` gives, in batches of bounded size. Read to the end for all the notes.

    A small file, a workbook and a table in memory are one batch.
    """
    return _read(source, expected_names, options, whole=not (is_path(source) and can_read_again(source)))


def is_read_whole(path: PathLike) -> bool:
    if not can_read_again(path) or (kind := _kind_of(path)) == "workbook":
        return True
    with open_binary(path) as stream:
        is_array = stream.read(1000).removeprefix(BOM_UTF8).lstrip().startswith(b"[")
    return is_array if kind == "JSON" else kind is not None and not is_plain_file(path)


def _read(
    source: Source, expected_names: Collection[str] | None, options: ReadOptions, *, whole: bool
) -> Iterator[Table]:
    tables = _read_file(source, expected_names, options, whole) if is_path(source) else [read_frame(source)]
    habits: dict[tuple[str, str], str] = {}
    rows = 0
    for table in filter(len, tables):
        rows += len(table)
        if is_path(source):
            _refuse_long_cells(table)
        decimal = _DECIMAL_MARKS[options.decimal]
        yield replace(table, decimal=decimal, date_order=options.date_order, habits=None if whole else habits)
    if not rows:
        raise InputError(f"{name_of(source) if is_path(source) else 'The table'}: there are no rows of data.")


def _read_file(
    path: PathLike, expected_names: Collection[str] | None, options: ReadOptions, whole: bool
) -> Iterable[Table]:
    kind = _kind_of(path)
    if kind == "workbook":
        from separatrix.io.workbooks import read_workbook  # Other files do without its libraries.

        return [read_workbook(path, expected_names, options.sheet)]
    if options.sheet is not None:
        raise InputError(f"{name_of(path)}: this is not a workbook, so it has no sheets. Leave out --sheet.")
    if kind == "JSON":
        return read_json_lines(path, options.encoding, whole=whole)
    if kind:
        return read_columnar(path, kind, whole=whole)
    return read_delimited(path, expected_names, options.encoding, whole=whole)


def _kind_of(path: PathLike) -> str | None:
    """Judge by the first bytes, as names mislead, and then by the name. None means delimited text."""
    name = Path(Path(path).name.lower())
    suffix = name.with_suffix("").suffix if name.suffix in DECOMPRESSORS else name.suffix
    if suffix in _NO_TABLES:
        raise InputError(
            f"{path}: {suffix} files cannot be read as a table. "
            f"Give a CSV, TSV, JSON Lines, Parquet, Excel or LIBSVM file."
        )
    if can_read_again(path):
        with open_binary(path) as stream:
            start = stream.read(1000)
        if packed := compression_suffix(start):
            raise InputError(
                f"{name_of(path)}: this is a {packed} archive. Unpack it, or end its name in {packed}."
            )
        kind = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start)), None)
        if kind and not (kind == "JSON" and suffix == ".tsv"):  # There, a cell may hold bare JSON.
            return kind
    return _KINDS.get(suffix)


def _refuse_long_cells(table: Table) -> None:
    limit = records.MAX_CELL_CHARACTERS
    if table.frame.estimated_size() > limit:
        for name in table.frame.select(pl.col(pl.String)).columns:
            if (too_long := table[name].str.len_bytes() > limit).any():
                place = table.describe_first(name, too_long.fill_null(False).to_numpy())
                raise InputError(f"{place}, which is over the limit of {limit:,} bytes.")
