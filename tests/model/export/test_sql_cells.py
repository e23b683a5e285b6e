"""A cell is read as the model reads it, or its row gets NULL."""

import re
import unicodedata
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from sql_engines import DIALECTS, assert_matches, connect, fetch, model_of, run, scores_of

from separatrix.features.categories import CategoryFeature
from separatrix.features.dates import CalendarFeature, DateFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.spelling import key_of, tidy
from separatrix.model.export.sql import to_sql
from separatrix.model.export.sql_cells import PLAIN

every_engine = pytest.mark.parametrize("dialect", DIALECTS)
NUMBER = model_of(NumberFeature("x", 0.3, 0.01, True, empty_words=("refused",)))


def column(cells, dtype=None):
    return pl.DataFrame({"x": pl.Series(cells, dtype=dtype), "id": range(len(cells))})


def categories(*spellings, match_case=False, rare=()):
    keys = tuple(sorted({key_of(spelling, match_case=match_case) for spelling in spellings}))
    return model_of(CategoryFeature("x", keys, match_case, rare))


def dates(serial=False):
    parts = (CalendarFeature("x", part, serial=serial) for part in ("month", "weekday", "hour"))
    return model_of(DateFeature("x", 1e9, 1e6, True, serial=serial), *parts)


def check(dialect, model, cells, dtype=None):
    frame = column(cells, dtype)
    assert_matches(run(dialect, model, frame), model, frame)


def check_unreadable(dialect, model, cells):
    result = run(dialect, model, column(cells))
    assert result == {"prediction": [None] * len(cells), "unreadable": ["x"] * len(cells)}


@every_engine
def test_numbers_of_every_type(dialect):
    check(dialect, NUMBER, [0.1 + 0.2, None, float("nan"), -1e20, 1e-200, 7.0])
    check(dialect, NUMBER, [1, None, -3, 2**62 + 1])
    check(dialect, NUMBER, [0.1, None, float("nan"), 1234.567], pl.Float32)
    check(dialect, NUMBER, [True, None, False])
    check(dialect, NUMBER, [Decimal("1.10"), None], pl.Decimal(12, 2))
    check(dialect, NUMBER, ["1", " 2.5 ", "-.5", "+3.", "1E3", "007", "0.30000000000000004"])
    check(dialect, NUMBER, ["1", None, "", " ", "NA", "n/a", "?", "\\N", "NaN", "--", "None", "Refused"])


@every_engine
def test_a_cell_that_is_no_plain_number_is_never_taken_for_one(dialect):
    words = ["abc", "12abc", "1,234", "1,5", "$5", "5%", "1_000", "0x10", "1e", ".", "1 2", "1-2", "true"]
    check_unreadable(dialect, NUMBER, [*words, "inf", "-Infinity", "1e101", "1.2.3", "1\n2"])
    check_unreadable(dialect, NUMBER, [float("inf"), -1e101, 1e99])


@every_engine
def test_units(dialect):
    model = model_of(NumberFeature("x", 1.0, 2.0, False, unit="k'g"))
    check(dialect, model, ["5 k'g", "6.5k'g", "7", "", None, "NA"])
    check(dialect, model, [1.5, None])
    check_unreadable(dialect, model, ["5 lb", "5 K'G", "k'g 5"])


@every_engine
def test_spellings_of_categories(dialect):
    known = ["Owner", ">50K", "a b", "", "São Paulo", "Straße", "ΟΔΟΣ", "東京", "हिन्दी", "İzmir", "izmir"]
    known += ["Съешь ещё этих мягких французских булок да выпей же чаю", "o'k\\", "100%"]
    cells = [f(word) for word in known for f in (str, str.upper, " {}. ".format)]
    cells += [None, "N/A", "a \t\n b", "a\xa0b", "owner..", "owner .", "οδος", "new", "Zürich", "大阪"]
    check(dialect, categories(*known), cells)
    check(dialect, categories(*known, rare=("new", "ไทย")), [*cells, "ไทย"])
    check(dialect, categories("AA", "Aa", "é", "", match_case=True), ["AA", "Aa.", "aa", "É", "é", "nA"])


@every_engine
def test_what_needs_unicode_tables_is_unreadable(dialect):
    cells = ["cafe\u0301", "\uff4fwner", "ow\u200bner", "\ufeffowner", "\x1b[1mowner", "İzmir", "a\u2003b"]
    if dialect != "postgres":
        cells.append("owner\0")
    check_unreadable(dialect, categories("café", "owner", "izmir", "a b"), cells)


@every_engine
def test_categories_of_every_type(dialect):
    model = categories("0", "1", "-2", "10", "2.5", "007", "1,000", "")
    check(
        dialect, model, ["1.0", "+1", "10", "10.", "2,50", "007", "7", "1,000", "1.000", "-2.00", "1x", "0.0"]
    )
    check(dialect, model, [0, 1, -2, 10, 7, None])
    check(dialect, model, [0.0, 1.0, 10.0, 2.5, float("nan"), None])
    check(dialect, categories("true", "false", ""), [True, False, None])
    check_unreadable(dialect, categories("0.00001", "2"), [1e-5])


@pytest.mark.parametrize("dialect", ["duckdb", "postgres"])
def test_times_and_infinities_as_categories_are_never_taken_for_new_values(dialect):
    model = categories("2024-02-29 10:00:00.000000")
    check(dialect, model, ["2024-02-29 10:00:00.000000", "never"])
    check_unreadable(dialect, model, [datetime(2024, 2, 29, 10)])
    model, rows = categories("inf", "1"), column([float("inf")])
    assert run(dialect, model, rows)["prediction"] in ([None], [pytest.approx(scores_of(model, rows)[0])])


@pytest.mark.parametrize("dialect", ["duckdb", "postgres"])
def test_booleans_that_a_loader_made_of_words(dialect):
    model = categories("Yes", "No")
    result = run(dialect, model, column([True, False]))
    assert_matches(result, model, column(["Yes", "No"]))
    check_unreadable(dialect, categories("on", "off"), [True, False])


def test_a_real_that_sqlite_prints_short_is_unreadable():
    check_unreadable("sqlite", categories("0.3", "1"), [0.1 + 0.2])


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
def test_a_column_s_collation_changes_nothing(dialect):
    model = categories("AA", "Aa", match_case=True)
    with connect(dialect) as connection:
        connection.execute("CREATE TABLE data (x text COLLATE NOCASE)")
        connection.execute("INSERT INTO data VALUES ('AA'), ('Aa'), ('aa')")
        result = fetch(connection, to_sql(model, dialect=dialect))
    assert_matches(result, model, column(["AA", "Aa", "aa"]))


@every_engine
@pytest.mark.parametrize("match_case", [False, True])
def test_random_cells_get_the_model_s_answer_or_null(dialect, match_case):
    rng = np.random.default_rng(1)
    pieces = [*"aAnNsS0011..,+-e  \t", "000", *"ßéÉİiIΣςǰ\u0301\xa0\u212a\xb2\u200b\u1e9e"]
    cells = ["".join(rng.choice(pieces, rng.integers(1, 6))) for _ in range(6000)]
    model, frame = categories(*cells[:600], match_case=match_case), column(cells)
    found = np.array(run(dialect, model, frame)["prediction"], float)
    answered = ~np.isnan(found)
    np.testing.assert_allclose(found[answered], scores_of(model, frame)[answered], rtol=0, atol=1e-9)
    assert 0.5 < answered.mean() < 1


def test_plain_characters_need_no_normalising():
    plain = "".join(re.findall(f"[{PLAIN}]", "".join(map(chr, range(0xD800)))))
    assert tidy(plain) == plain.strip()
    assert not any(map(unicodedata.combining, plain))


@every_engine
def test_dates_typed_and_as_text(dialect):
    offsets = np.random.default_rng(2).integers(-(10**15) * 3, 10**15 * 3, 300).tolist()
    moments = [datetime(1970, 1, 1) + timedelta(microseconds=offset) for offset in offsets]
    check(dialect, dates(), [*moments, None])
    # Before 1920 the session's zone is some seconds off a whole minute.
    check(dialect, dates(), [moment.replace(tzinfo=UTC) for moment in moments if moment.year > 1920])
    check(dialect, dates(), [date(2024, 2, 29), date(1969, 12, 31), date(9999, 12, 31), None])
    clocks = ["", " 23:30", "T00:00:01", " 23:59:59.9999", "T23:30Z", " 01:00:00+05:30", " 23:00:00-0800"]
    cells = [day + clock for day in ("2024-02-29", "2023-01-01", "1969-12-31") for clock in clocks]
    check(dialect, dates(), [*cells, "2020-05-05 10:00:00 UTC", "2020-05-05 22:00:00 -03", "", "NA", None])


@every_engine
def test_other_dates_are_unreadable(dialect):
    days = ["2023-02-29", "2024-04-31", "2024-13-01", "2024-01-00", "01/02/2024", "2024", "now", "45000"]
    clocks = ["x", " 24:00", " 10:61", " 10", " 10:00 pm", " 10:00 est", " 10:00:00:00", " 10:00:00.1.2"]
    check_unreadable(dialect, dates(), [*days, *("2024-01-02" + clock for clock in clocks)])


@every_engine
def test_spreadsheet_dates(dialect):
    check(dialect, dates(serial=True), [45000.0, 45000.333333333, 20000.75, None])
    check(dialect, dates(serial=True), ["45000", "45000.5", "2024-02-29", ""])
    check_unreadable(dialect, dates(serial=True), ["soon", "1e30"])
