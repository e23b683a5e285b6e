"""Deciding whether the target holds classes or a quantity."""

import numpy as np
import polars as pl

from separatrix.io.notes import note, quoted
from separatrix.io.table import Table
from separatrix.roles.guess import are_codes, usual_unit

CLASSIFICATION, REGRESSION = TASKS = ("classification", "regression")

# More distinct values than these are measurements rather than classes, unless they count up from 0 or 1.
_MOST_FRACTIONS = 10
_MOST_WHOLE_NUMBERS = 30
# This few can be classes even in a table so short that they hardly repeat.
_ALWAYS_CLASSES = 4


def guess_task(table: Table, column: str) -> str:
    cells = table.cells(column)
    if _could_be_classes(cells.n_unique(), len(cells), _MOST_FRACTIONS):
        return CLASSIFICATION
    if cells.dtype in (pl.Categorical, pl.Enum) or are_codes(cells):
        return CLASSIFICATION
    values, strays = table.numbers(column, usual_unit(cells))
    known = values[~np.isnan(values)]
    if len(known) <= strays.sum():
        return CLASSIFICATION

    distinct = np.unique(known)
    if (distinct != np.round(distinct)).any():
        most = _MOST_FRACTIONS
    else:
        count_up = distinct[0] in (0, 1) and distinct[-1] < 1.1 * len(distinct)
        most = len(distinct) if count_up else _MOST_WHOLE_NUMBERS
    if not _could_be_classes(len(distinct), len(known), most):
        return REGRESSION
    if len(distinct) > _MOST_FRACTIONS:
        note(
            f"{table.source}: read the {len(distinct):,} different numbers in column {quoted(column)} as "
            f"classes. If they are amounts, pass --task regression."
        )
    return CLASSIFICATION


def _could_be_classes(distinct: int, rows: int, most: int) -> bool:
    return distinct <= _ALWAYS_CLASSES or distinct <= min(most, rows / 2)
