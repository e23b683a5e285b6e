"""Reading the column to be predicted, and refusing one that no classifier could learn."""

import shlex

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_CLASSES
from separatrix.core.types import Bools, Ints
from separatrix.io.notes import counted, listed, note, quoted
from separatrix.io.table import Table
from separatrix.model.classes import Classes

# More distinct values than these are measurements rather than classes, unless they count up from 0 or 1.
_MOST_FRACTIONS = 10
_MOST_WHOLE_NUMBERS = 30


def read_target(table: Table, column: str, declared_classes: bool) -> tuple[Classes, Bools, Ints]:
    """Return the classes, which rows have a label, and the class of each of those."""
    about = f"{table.source}: column {quoted(column)}"
    cells = table.cells(column)
    if not declared_classes and _is_continuous(table, column):
        raise InputError(
            f"{about} holds {cells.n_unique():,} different numbers, so it looks like a quantity, and only "
            f"classes can be predicted. Choose another target or group the values; if they are classes, "
            f"pass --category {shlex.quote(column)}."
        )
    if (distinct := cells.n_unique()) > MAX_CLASSES:
        raise InputError(f"{about} has {distinct:,} different values; the limit is {MAX_CLASSES:,} classes.")

    classes = Classes.fit(column, cells)
    labelled, y = classes.read(table, column)
    counts = np.bincount(y)
    if len(counts) == 1:
        raise InputError(
            f"{about} has only one class, {quoted(classes.labels[0])}. Training needs two or more."
        )
    lone = [quoted(classes.labels[code]) for code in np.flatnonzero(counts == 1)]
    if len(lone) == len(y) or (not declared_classes and len(lone) > max(len(y) / 2, _MOST_FRACTIONS)):
        raise InputError(
            f"{about} has {len(counts):,} different values in {counted(len(y), 'row')}, too few rows of "
            f"each class to learn from. Choose another target, or add rows."
        )
    if lone:
        note(f"{about} has only one row of {listed(lone)}. Held out, such a row is always a mistake.")
    return classes, labelled, y


def _is_continuous(table: Table, column: str) -> bool:
    if table[column].n_unique() <= _MOST_FRACTIONS:
        return False
    values, strays = table.numbers(column)
    known = values[~np.isnan(values)]
    if len(known) <= 9 * strays.sum():
        return False
    distinct = np.unique(known)
    if (distinct != np.round(distinct)).any():
        return len(distinct) > _MOST_FRACTIONS
    are_class_numbers = distinct[0] in (0, 1) and distinct[-1] < 1.1 * len(distinct)
    return 2 * len(distinct) > len(known) or (len(distinct) > _MOST_WHOLE_NUMBERS and not are_class_numbers)
