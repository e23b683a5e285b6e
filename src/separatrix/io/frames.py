"""Tables held in memory: Polars, pandas or Arrow tables, or Python rows."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.lazy_input import refuse_dask
from separatrix.io.table import Table, refuse_repeated_names
from separatrix.io.written_numbers import beyond_doubt

_IN_MEMORY = "The table"


def read_frame(source: Any) -> Table:
    return table_of(_to_polars(source), _IN_MEMORY)


def table_of(frame: pl.DataFrame, source: str, rows_above: int = 0) -> Table:
    frame = frame.with_columns(pl.col(pl.String).str.strip_chars())
    return Table(frame, source, rows_above + np.arange(1, frame.height + 1))


def _to_polars(source: Any) -> pl.DataFrame:
    refuse_dask(source, "reading a table")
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
        if hasattr(source, "__arrow_c_stream__") and not _is_series(source):
            return pl.DataFrame(source)
    except (TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{_IN_MEMORY} cannot be read: {error}") from None
    advice = (
        "For one row, use predict_one; for one column, to_frame()."
        if _is_series(source)
        else "For arrays, use an estimator such as LogisticRegression."
    )
    raise InputError(
        f"Expected a path, a Polars, pandas or Arrow table, a dict of columns or a list of dicts, "
        f"not {type(source).__name__}. {advice}"
    )


def _is_series(source: Any) -> bool:
    return hasattr(source, "to_frame")


def _from_pandas(column: Any) -> pl.Series:
    """Convert by way of NumPy, as Polars' own conversion needs PyArrow and refuses mixed columns."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy())
    cells = _from_python(column.astype(object).where(column.notna(), None).tolist())
    is_category = column.dtype.name == "category" and (cells.dtype == pl.String or cells.dtype.is_numeric())
    return cells.cast(pl.String).cast(pl.Categorical) if is_category else cells


def _from_python(values: Any) -> pl.Series:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError("each column must be a list of values. For one row, use predict_one.")
    try:
        cells = pl.Series(values)
        if cells.dtype != pl.Object:
            return cells
    except (TypeError, OverflowError):
        pass
    # Mixed types are read as a file's cells would be.
    return pl.Series(list(map(_written, values)), dtype=pl.String)


def _written(value: object) -> str | None:
    if value is None or (not isinstance(value, str) and str(value) in ("NaT", "<NA>")):  # From pandas.
        return None
    return beyond_doubt(str(value)) if isinstance(value, float | np.floating | Decimal) else str(value)
