"""Reading dates in SQL, from their ISO text.

The engines' own parsers differ: they accept 30 February, stop the query, or assume a local time zone.
"""

from separatrix.features.dates import DAY, LAST_SERIAL, SERIAL_OF_1970
from separatrix.model.export.sql_cells import DIGITS, Reading, is_not_empty, tidied_cell
from separatrix.model.export.sql_dialects import Dialect

# A date, then its zone, then its time of day: 2024-02-29+010013:45:59.25
_STAMP = "[1-9]###-[01]#-[0-3]#[-+][01]#[0-5]#[0-2]#:[0-5]#:[0-5]#*".replace("#", "[0-9]")


def read_date(sql: Dialect, cell: str, name: str, serial: bool, points_may_group: bool) -> Reading:
    """Give the seconds since 1970 began in UTC, or NULL for an empty cell."""
    zone, clock, stamp, days = (f"{name}_{part}" for part in ("zone", "clock", "stamp", "days"))
    after_date = f"substr({name}, 12)"
    after_clock = f"ltrim({after_date}, '0123456789:.')"

    def field(start: int, length: int = 2) -> str:
        return sql.double(f"substr({stamp}, {start}, {length})")

    split = {
        clock: f"substr({after_date}, 1, length({after_date}) - length({after_clock}))",
        zone: f"replace(trim({after_clock}), ':', '')",
    }
    joined = (
        f"substr({name}, 1, 10)"
        f" || CASE WHEN {zone} IN ('', 'z', 'utc') THEN '+0000' WHEN length({zone}) = 3 THEN {zone} || '00'"
        f" WHEN length({zone}) = 5 THEN {zone} END"
        f" || CASE length({clock}) WHEN 0 THEN '00:00:00' WHEN 5 THEN {clock} || ':00' ELSE {clock} END"
    )
    is_well_formed = (
        f"{sql.matches(stamp, _STAMP)} AND substr({name}, 11, 1) IN ('', ' ', 't')"
        f" AND substr({stamp}, 6, 2) BETWEEN '01' AND '12' AND substr({stamp}, 16, 2) < '24'"
        f" AND substr({stamp}, 24, 1) IN ('', '.') AND ltrim(substr({stamp}, 25), {DIGITS}) = ''"
    )
    first_of_month = sql.days(f"substr({stamp}, 1, 8) || '01'")
    day = f"CASE WHEN {is_well_formed} THEN {first_of_month} + {field(9)} - 1 END"

    east = f"CASE substr({stamp}, 11, 1) WHEN '+' THEN 60 ELSE -60 END * ({field(12)} * 60 + {field(14)})"
    whole = f"{days} * {DAY} + {field(16)} * 3600 + {field(19)} * 60 - {east}"
    # A day that the month lacks has run into the next one.
    seconds = f"WHEN {sql.month(f'{days} * {DAY}')} = {field(6)} THEN {whole} + {field(22, 9)}"
    from_serial = "NULL"
    if serial:
        count = sql.double(name)
        from_serial = (
            f"CASE WHEN {sql.is_number(name)} THEN CASE WHEN {count} BETWEEN 0 AND {LAST_SERIAL}"
            f" THEN floor(({count} - {SERIAL_OF_1970}) * {DAY} + {sql.number(0.5)}) END END"
        )
    value = f"{name}_seconds"
    steps = [
        {name: tidied_cell(sql, cell, serial and points_may_group)},
        {name: name, **split},
        {name: name, stamp: joined},
        {name: name, stamp: stamp, days: day},
        {name: name, value: f"CASE WHEN {days} IS NULL THEN {from_serial} {seconds} END"},
        {name: value},
    ]
    return Reading(steps, f"{value} IS NULL AND {is_not_empty(sql, name)}")
