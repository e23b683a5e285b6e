"""Refusing a file's whole numbers where reading rounded them, as a proof would be about other points."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.discrete.labelled_points import EXACT_BELOW
from separatrix.io.notes import quoted
from separatrix.io.table import Table
from separatrix.roles.columns import Column, LeftOut, NumberColumn
from separatrix.roles.guess import CONSTANT

_ROUNDED = "which float64 would round, so a proof would be about other points."
_EXPONENT = r"[0-9.,][eE][-+]?[0-9]"
_LONG_WHOLE = re.compile(r"(?:^|(?<=[0-9]:))[-+]?0*([0-9]{16,})(?:\.0*)?(?!\S)")


def refuse_rounded_cells(table: Table, column: Column) -> None:
    """Rounding can also make a column seem constant, and so get it left out."""
    name = column.name
    if isinstance(column, NumberColumn):
        values = column.values
    elif isinstance(column, LeftOut) and column.reason == CONSTANT and table[name].n_unique() > 1:
        values = table.numbers(name).values
    else:
        return
    rounded = np.isfinite(values) & (np.abs(values) >= EXACT_BELOW)
    if not rounded.any() or table[name].dtype.is_float():
        return
    cells = table[name].filter(rounded).cast(pl.String)
    digits = cells.str.normalize("NFKC").str.replace_all("[^0-9]", "").str.strip_chars_start("0")
    pairs = zip(digits, np.abs(values[rounded]).tolist(), strict=True)
    are_exact = np.array([written.startswith(str(int(read))) for written, read in pairs])
    # With an exponent, a cell is a float as programs write it.
    rounded[rounded] = ~(are_exact | cells.str.contains(_EXPONENT).to_numpy())
    if rounded.any():
        raise InputError(
            f"{table.describe_first(name, rounded)}, {_ROUNDED} "
            "Subtract a constant from the column, or pass it to --category or --ignore."
        )


def refuse_rounded_lines(path: str, lines: Iterable[tuple[int, str]]) -> None:
    """Look through the labels and values on the numbered lines of a LIBSVM file."""
    for number, line in lines:
        for digits in _LONG_WHOLE.findall(line.partition("#")[0].strip()):
            if float(digits) != int(digits):
                raise InputError(
                    f"{path}, line {number}: it holds {quoted(digits)}, {_ROUNDED} Subtract a constant."
                )
