"""One door for every kind of table: a file, or a Polars, pandas or Arrow table, or Python rows."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.io.date_rules import DAY_FIRST, MONTH_FIRST
from separatrix.io.delimited import read_delimited
from separatrix.io.files import DECOMPRESSORS, PathLike
from separatrix.io.notes import quoted
from separatrix.io.table import Table, refuse_repeated_names
from separatrix.io.written_numbers import DecimalMark

# A path, a Polars, pandas or Arrow table, a dict of columns, or a list of dicts.
Source: TypeAlias = Any

_IN_MEMORY = "The table"
_DECIMAL_MARKS: dict[str | None, DecimalMark | None] = {None: None, "point": ".", "comma": ","}
_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".parquet", ".feather", ".json", ".jsonl", ".zip", ".tar", ".sx"}


@dataclass(frozen=True)
class ReadOptions:
    """What a text file may not show by itself."""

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
    decimal = _DECIMAL_MARKS[options.decimal]
    if is_path(source):
        _refuse_other_formats(source)
        table = read_delimited(source, expected_names, options.encoding, decimal)
    else:
        frame = _to_polars(source).with_columns(pl.col(pl.String).str.strip_chars())
        table = Table(frame, _IN_MEMORY, np.arange(1, frame.height + 1), decimal=decimal)
    if len(table) == 0:
        raise InputError(f"{table.source}: there are no rows of data.")
    return replace(table, date_order=options.date_order)


def read_batches(
    source: Source, expected_names: Collection[str] | None, options: ReadOptions
) -> Iterator[Table]:
    """Yield the rows that `read_table` gives, a part at a time."""
    yield read_table(source, expected_names, options)


def _refuse_other_formats(path: PathLike) -> None:
    name = Path(Path(path).name.lower())
    suffix = name.with_suffix("").suffix if name.suffix in DECOMPRESSORS else name.suffix
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} files cannot be read as data. Give a CSV, TSV or LIBSVM file.")


def _to_polars(source: Source) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        refuse_repeated_names([str(name) for name in source.columns], _IN_MEMORY)
        return pl.DataFrame({str(name): _from_pandas(column) for name, column in source.items()})
    if isinstance(source, list) and all(isinstance(row, Mapping) for row in source):
        names = dict.fromkeys(name for row in source for name in row)
        source = {name: [row.get(name) for row in source] for name in names}
    try:
        if isinstance(source, Mapping):
            return pl.DataFrame({str(name): _from_python(values) for name, values in source.items()})
        if hasattr(source, "__arrow_c_stream__"):
            return pl.DataFrame(source)
    except (TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{_IN_MEMORY} cannot be read: {error}") from None
    raise InputError(
        f"Expected a path, a Polars, pandas or Arrow table, a dict of columns or a list of dicts, "
        f"not {type(source).__name__}. For arrays, use an estimator such as LogisticRegression."
    )


def _from_pandas(column: Any) -> pl.Series:
    """Convert by way of NumPy, as Polars' own conversion needs PyArrow and refuses mixed columns."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy())
    cells = _from_python(column.astype(object).where(column.notna(), None).tolist())
    is_category = column.dtype.name == "category" and (cells.dtype == pl.String or cells.dtype.is_numeric())
    return cells.cast(pl.String).cast(pl.Categorical) if is_category else cells


def _from_python(values: Any) -> pl.Series:
    if isinstance(values, str):
        raise TypeError("each column must be a list of values. For one row, use predict_one.")
    try:
        cells = pl.Series(values)
        if cells.dtype != pl.Object:
            return cells
    except (TypeError, OverflowError):
        pass
    # Mixed types are read as a file's cells would be.
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
