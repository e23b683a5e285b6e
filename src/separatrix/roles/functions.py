"""Running the user's own functions over a training table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.features.functions import Function, results_of
from separatrix.features.numbers import NumberFeature
from separatrix.io.notes import quoted
from separatrix.io.table import Table
from separatrix.roles.columns import Column, FunctionColumn, LeftOut, NumberColumn


class _Cells:
    """The columns that one function asks for. Each is read when first wanted, and the model then needs it."""

    def __init__(self, table: Table, columns: Sequence[Column]) -> None:
        self.table, self.columns = table, {column.name: column for column in columns}
        self.numbers: list[NumberFeature] = []
        self.texts: list[str] = []
        self._read: dict[str, list[Any]] = {}

    def of(self, name: str) -> list[Any]:
        if name not in self._read:
            self._read[name] = self._cells(name)
        return self._read[name]

    def _cells(self, name: str) -> list[Any]:
        if name not in self.columns:
            if name in self.table.frame.columns:
                raise InputError(
                    f"A function reads the target, {quoted(name)}, which new rows will not have."
                )
            raise self.table.no_such_column(str(name), list(self.columns))
        column, cells = self.columns[name], self.table.cells(name)
        if isinstance(column, LeftOut):
            values, strays = self.table.numbers(name)
            column = column if strays.any() or np.isnan(values).all() else NumberColumn(name, values)
        if isinstance(column, NumberColumn):
            self.numbers.append(column.feature(np.ones(len(cells), bool)))
            return list(column.values.tolist())
        self.texts.append(name)
        return cells.cast(pl.String).fill_null("").to_list()


class _Row(Mapping[str, Any]):
    def __init__(self, cells: _Cells, position: int) -> None:
        self._cells, self._position = cells, position

    def __getitem__(self, name: str) -> Any:
        return self._cells.of(name)[self._position]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells.columns)

    def __len__(self) -> int:
        return len(self._cells.columns)


def function_column(table: Table, columns: Sequence[Column], name: str, function: Function) -> FunctionColumn:
    """`columns` are all that the function may read: every one but the target."""
    if not (isinstance(name, str) and callable(function)):
        raise InputError('features must map names to functions, such as {"area": lambda row: row["w"] ** 2}.')
    if name in table.frame.columns:
        raise InputError(f"There is a column {quoted(name)} already. Give the function another name.")
    report(f"Working out {quoted(name)}")
    cells = _Cells(table, columns)
    results = results_of(name, function, (_Row(cells, i) for i in range(len(table))), table.place)
    if np.isnan(results).all():
        raise InputError(f"The function {quoted(name)} returned a number for no row.")
    return FunctionColumn(NumberColumn(name, results), tuple(cells.numbers), tuple(cells.texts))
