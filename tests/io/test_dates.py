import random
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import polars as pl
import pytest

from separatrix import InputError
from separatrix.io import written_dates
from separatrix.io.date_rules import date_readings, date_seconds
from separatrix.io.tables import ReadOptions, read_table
from separatrix.io.written_dates import DateReadings, looks_like_dates

MIDNIGHT = datetime(2024, 3, 31, tzinfo=UTC).timestamp()
AFTERNOON = MIDNIGHT + 14 * 3600 + 5 * 60
DAYS = """2024-03-31 | 2024/3/31 | 2024.03.31. | 31/03/2024 | 3/31/24 | 31.3.24 | 31. 3. 2024 | 03-31-2024
    | 31-Mar-24 | 31 March 2024 | March 31st, 2024 | Mar. 31, 2024 | 31MAR2024 | Sunday, 31st of March 2024
    | Sun 31/03/2024 | 20240331 | 2024年3月31日 | 3/31/2024 12:00 AM | 2024-Mar-31"""
TIMES = """2024-03-31T14:05:00Z | 2024-03-31 14:05 | 2024-03-31T16:05:00.000+02:00 | 2024-03-31 08:35:00-0530
    | 2024-04-01 00:05:00+10 | 3/31/2024 2:05 PM | March 31, 2024 at 2:05 p.m. | 31.03.2024, 14:05:00 UTC
    | Sun, 31 Mar 2024 14:05:00 GMT | Sun Mar 31 14:05:00 +0000 2024 | Sun Mar 31 10:05:00 EDT 2024
    | Sun Mar 31 2024 16:05:00 GMT+0200 (Central European Summer Time) | 20240331T140500Z"""


def dates(columns, order=None, **options):
    return read_table(columns, (), ReadOptions(**options)).dates("d", order)


def days(found):
    return [None if np.isnan(s) else f"{datetime.fromtimestamp(s, UTC):%d %b}" for s in found.seconds]


@pytest.mark.parametrize(("cells", "seconds"), [(DAYS, MIDNIGHT), (TIMES, AFTERNOON)])
def test_every_spelling_gives_the_same_moment(cells, seconds):
    assert [cell for cell in cells.split("|") if date_seconds(cell, None) != seconds] == []


@pytest.mark.parametrize(
    "cell",
    [
        "2023-02-29",
        "13/13/2024",
        "2024-03-31 24:00",
        "2024-03-31 13:00 pm",
        "12:30",
        "1.5",
        "May",
        "1/2-2024",
    ],
)
def test_what_is_no_date_has_no_reading(cell):
    assert date_readings(cell) == (None, None)


@pytest.mark.parametrize("spelling", written_dates._COMMON_FORMATS[::2])
def test_whole_columns_read_as_single_cells_do(spelling, monkeypatch):
    rng = random.Random(spelling)
    style = spelling.replace("%.f", ".%f").replace("%:z", "-03:30").replace("%z", "+0100")
    styles = [style, style.replace(".%f", ""), style.replace("%d", "%-d").replace("%m", "%-m")]
    moments = [datetime(1900, 1, 1) + timedelta(days=rng.uniform(0, 73_000)) for _ in range(150)]
    cells = [moment.strftime(rng.choice(styles)) for moment in moments]
    sound = len(cells)
    for cell in cells[:sound]:  # Near misses, such as a 61st second or a month of zero.
        at = rng.randrange(len(cell))
        cells.append(cell[:at] + rng.choice(["0", "3", "6", "9", ""]) + cell[at + 1 :])
    expected = np.array([date_readings(cell) for cell in cells], float).T
    slow = []
    monkeypatch.setattr(written_dates, "_MANY_CELLS", 0)
    monkeypatch.setattr(written_dates, "date_readings", lambda c: slow.append(c) or date_readings(c))
    np.testing.assert_allclose(DateReadings.of(pl.Series(cells)), expected, rtol=1e-15, atol=0)
    assert not set(slow) & set(cells[:sound])


def test_the_order_comes_from_the_column_then_the_option_then_other_columns():
    assert days(dates({"d": ["01/02/2024", "13/02/2024"]}, date_order="month-first")) == ["01 Feb", "13 Feb"]
    table = {"d": ["01/02/2024"], "e": ["02/13/2024"]}
    assert days(dates(table)) == ["02 Jan"]
    assert days(dates(table, date_order="day-first")) == ["01 Feb"]
    assert dates({"d": ["2024-02-01", "03/03/2024"]}).order is None


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["03/03/2024", "01/02/2024"], 'row 2: column "d" holds "01/02/2024".*--date-order'),
        (["13/02/2024", "02/14/2024"], "row 1.*day first.*row 2.*month first"),
    ],
)
def test_an_order_in_doubt_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        dates({"d": cells})


def test_a_cell_against_the_order_of_training_is_a_stray():
    found = dates({"d": ["01/02/2024", "02/13/2024", "NA", None, "soon", "2024-05-06"]}, "day-first")
    assert days(found) == ["01 Feb", None, None, None, None, "06 May"]
    assert found.strays.tolist() == [False, True, False, False, True, False]


@pytest.mark.parametrize(
    "cell",
    [
        date(2024, 3, 31),
        datetime(2024, 3, 31),
        datetime(2024, 3, 31, 2, tzinfo=timezone(timedelta(hours=2))),
        20240331,
        20240331.0,
    ],
)
def test_typed_cells_are_dates_too(cell):
    found = dates({"d": [cell, None]})
    np.testing.assert_array_equal(found.seconds, [MIDNIGHT, np.nan])
    assert not found.strays.any()
    assert looks_like_dates(pl.Series([cell])) == isinstance(cell, date)


def test_a_column_looks_like_dates_if_most_of_its_filled_cells_are():
    assert looks_like_dates(pl.Series(["NA"] * 5000 + ["1 May 2020"]))
    for cells in (["20240331"], ["2024-03-31", "a", "b"], [None]):
        assert not looks_like_dates(pl.Series(cells, dtype=pl.String))
    assert days(dates({"d": pl.Series([None], dtype=pl.String)})) == [None]
