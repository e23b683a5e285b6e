"""Reading a column of a training table as dates."""

import re
import shlex

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Floats
from separatrix.features.dates import seconds_of_serials
from separatrix.io.notes import quoted
from separatrix.io.table import Table
from separatrix.roles.columns import DateColumn

_DATE_NAME = re.compile(
    r"(?i:(^|[ _.-])(date|datetime|datum|fecha|dob)($|[ _.-])|birthdate)|[a-z]Date$|^Date[A-Z]"
)
# As a spreadsheet counts days: from 1927 to 2099, and up to the year 9999.
_LIKELY_SERIALS, _POSSIBLE_SERIALS = (10_000, 73_050), (1, 2_958_466)


def are_serials(column: str, numbers: Floats) -> bool:
    """Only the column's name can show that 45,000 is a day in 2023."""
    return bool(_DATE_NAME.search(column)) and _lie_within(numbers, _LIKELY_SERIALS)


def serial_dates(name: str, numbers: Floats) -> DateColumn:
    return DateColumn(name, seconds_of_serials(numbers), serial=True)


def written_dates(table: Table, name: str) -> DateColumn:
    seconds, strays, order = table.dates(name)
    if np.isnan(seconds).all():
        raise InputError(f"{table.source}: column {quoted(name)} holds no dates. Do not pass it to --date.")
    if strays.any():
        raise InputError(
            f"{table.describe_first(name, strays)} but is otherwise dates. Fix the cell, or empty it, "
            f"or pass --ignore {shlex.quote(name)}."
        )
    return DateColumn(name, seconds, order)


def declared_dates(table: Table, name: str) -> DateColumn:
    if not table.cells(name).dtype.is_temporal():
        numbers, strays = table.numbers(name)
        known = numbers[~np.isnan(numbers)]
        if len(known) and not strays.any() and _lie_within(known, _POSSIBLE_SERIALS):
            if _lie_within(known, (1800, 2200)):
                raise InputError(
                    f"{table.source}: column {quoted(name)} holds years, not dates. Pass it to --number."
                )
            return serial_dates(name, numbers)
    return written_dates(table, name)


def _lie_within(numbers: Floats, ends: tuple[int, int]) -> bool:
    return bool(ends[0] <= np.nanmin(numbers) and np.nanmax(numbers) <= ends[1])
