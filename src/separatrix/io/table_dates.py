"""Reading a table's column as dates, and settling whether the day or the month comes first."""

from typing import TYPE_CHECKING, NamedTuple

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Floats
from separatrix.io.table_numbers import strays_among
from separatrix.io.written_dates import DateReadings, looks_like_dates

if TYPE_CHECKING:
    from separatrix.io.table import Table

_OPTION = "--date-order"


class Dates(NamedTuple):
    seconds: Floats  # Since 1970, in UTC. NaN where the cell is empty or holds something else.
    strays: Bools  # Where it holds something else.
    order: str | None  # "day-first" or "month-first"; None if no cell needed one.


def read_dates(table: "Table", column: str, order: str | None) -> Dates:
    cells = table.cells(column)
    readings = DateReadings.of(cells)
    order = order or table.keep_habit(_OPTION, column, _find_order(table, column, readings))
    seconds = readings.seconds(order)
    return Dates(seconds, strays_among(cells, seconds), order)


def _find_order(table: "Table", column: str, readings: DateReadings) -> str | None:
    proofs, ambiguous = readings.proofs(), readings.ambiguous()
    if len(proofs) == 1:
        return next(iter(proofs))
    if not proofs and not ambiguous.any():
        return None
    if order := table.date_order or table.habit(_OPTION, column):
        return order
    if proofs:
        day, month = proofs.values()
        raise InputError(
            f"{table.describe_first(column, day)}, with the day first. "
            f"{table.describe_first(column, month)}, with the month first. Write them all one way."
        )
    others = (table[name] for name in table.frame.columns if name != column)
    orders = {o for cells in others if looks_like_dates(cells) for o in DateReadings.of(cells).proofs()}
    if len(orders) == 1:
        return orders.pop()
    raise InputError(
        f"{table.describe_first(column, ambiguous)}, which could have the day or the month first. "
        f"Pass --date-order day-first or --date-order month-first."
    )
