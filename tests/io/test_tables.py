import gzip

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from workflow.sample_tables import written

from separatrix import DataWarning, InputError
from separatrix.io import records
from separatrix.io.tables import ReadOptions, read_table

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")

CLEAN = "size,colour,label\n1.5,red,a\n2,,b\n3.25,red,a\n4,blue,b\n"
ROWS = [("1.5", "red", "a"), ("2", None, "b"), ("3.25", "red", "a"), ("4", "blue", "b")]


@pytest.fixture
def read(tmp_path):
    return lambda text, names=(), **options: read_table(
        written(tmp_path, text), names, ReadOptions(**options)
    )


AS_SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces around cells": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",red,", ', "red" ,'),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("a\n", "a\n\n"),
    "lines of spaces": CLEAN.replace("a\n", "a\n  \n"),
    "bare separators below": CLEAN + ",,\n,,\n",
    "title": "Sales, by size\n\n" + CLEAN.replace(",", ";"),
    "comments": "# size, colour, label, as of May\n# by hand\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "joined files": CLEAN.replace("b\n3", "b\nsize,colour,label\n3"),
    "totals": CLEAN + "Total,,\n",
    "rows end in a separator": CLEAN.replace("a\n", "a,\n").replace("b\n", "b,\n"),
}


@pytest.mark.parametrize("names", [(), ("label",)])
@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, text, names):
    frame = read(text, names).frame
    assert (frame.columns, frame.rows()) == (["size", "colour", "label"], ROWS)


def test_skipped_lines_are_counted_and_the_rest_keep_their_numbers(read):
    with pytest.warns(DataWarning) as caught:
        table = read('Title\nx,y,z\n1,"two\nlines",a\n\n2,b,c\n')
    assert "1 line above the table" in str(caught[0].message)
    assert "1 empty row" in str(caught[1].message)
    assert table.places.tolist() == [3, 6]
    assert table.frame["y"].to_list() == ["two\nlines", "b"]


@pytest.mark.parametrize(("last", "rows"), [("Total;4,75;7", 3), ("Total;2,5;7", 4)])
def test_a_complete_closing_row_is_one_of_totals_if_it_adds_up(read, last, rows):
    assert len(read(f"firm;sales;grade\nA;1,5;3\nB;2;1\nC;1,25;2\n{last}\n")) == rows


@pytest.mark.parametrize("text", ["x,y\n1,2\n,\n3,4\n", "x\n1\n\n3\n"])
def test_a_row_of_empty_cells_keeps_its_place(read, text):
    assert read(text).frame["x"].to_list() == ["1", None, "3"]


@pytest.mark.parametrize(
    ("text", "has_header"),
    [
        ("1,2,0\n3,4,1\n", False),
        ("1.5,red,a\n2,blue,b\n3,red,a\n", False),
        ("ham,see you\nspam,win now\nham,on my way\n", False),
        ("?,,a\n2,5,b\n3,6,a\n", False),
        ("1,5;2,5;a\n3,5;4,5;a\n", False),
        ("vote,party\ny,left\nn,right\n", True),
        ("1O,2,0\n3,4,1\n", False),
        ("0,1,2,3\n5,7,1,1\n6,8,0,0\n", True),
        ("2019,2020,label\n" + "5,7,a\n6,8,b\n" * 5, True),
    ],
)
def test_a_header_is_told_from_data(read, text, has_header):
    table = read(text)
    assert (table.has_header, len(table)) == (has_header, text.count("\n") - has_header)


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize(
    "cells",
    [
        ['"opens', "plain", 'closes"'],
        ['5" nail', "plain", '6" nail'],
        ['"never closed', "b"],
        ['"a" or "b"', "c"],
    ],
)
def test_stray_quotes_swallow_no_rows(read, separator, cells):
    text = f"n{separator}text\n" + "".join(f"{n}{separator}{cell}\n" for n, cell in enumerate(cells))
    assert read(text).frame["text"].to_list() == cells


@pytest.mark.parametrize(("row", "count"), [("5,a", 2), ("5,a,b,c", 4), ('"5,5",a', 2)])
def test_a_row_of_the_wrong_width_is_named(read, row, count):
    with pytest.raises(InputError, match=f"line 6: .* has {count} cells, but line 1 has 3"):
        read(f"{CLEAN}{row}\n6,red,a\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), (" \n,,\n", "empty"), ("x,y,x\n1,2,3\n", "columns 1 and 3 are both named")],
)
def test_unusable_files_are_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_cell_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(records, "MAX_CELL_CHARACTERS", 100)
    with pytest.raises(InputError, match=r"line 6.*over the limit"):
        read(f"{CLEAN}5,{'x' * 101},a\n")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["n,town\r\n1,Bern\r\n", '{"n": 1, "town": "Bern"}\n'])
def test_utf16_with_no_byte_order_mark_asks_for_its_encoding(tmp_path, encoding, text):
    (path := tmp_path / ("data.jsonl" if "{" in text else "data.csv")).write_bytes(text.encode(encoding))
    with pytest.raises(InputError, match=r"line 1.*--encoding.*utf-16-le"):
        read_table(path, (), ReadOptions())
    assert read_table(path, (), ReadOptions(encoding)).frame["town"].to_list() == ["Bern"]


def test_another_encoding_is_read_only_when_named(tmp_path):
    path = tmp_path / "data.csv.gz"
    path.write_bytes(gzip.compress("n,town\n1,Bern\n2,Zürich\n".encode("cp1252")))
    with pytest.raises(InputError, match=r"line 3.*--encoding cp1252"):
        read_table(path, (), ReadOptions())
    assert read_table(path, (), ReadOptions("cp1252")).frame["town"][1] == "Zürich"


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,5 | 2 | -0,25", [1.5, 2, -0.25]),
        ("1.234,5 | 1.234 | 2 000", [1234.5, 1234, 2000]),
        ("1,234.5 | 1,234 | 1.234", [1234.5, 1234, 1.234]),
        ("$1,200.00 | (3.5) | 12% | \u22124 | 1e3", [1200, -3.5, 0.12, -4, 1000]),
        ("NA | ? | - | 7", [np.nan, np.nan, np.nan, 7]),
    ],
)
def test_numbers_are_read_as_written(read, cells, values):
    numbers = read("x;y\n" + "".join(f"{cell};a\n" for cell in cells.split("|")), ["x"]).numbers("x")
    np.testing.assert_array_equal(numbers.values, values)
    assert not numbers.strays.any()


def test_an_ambiguous_number_needs_evidence_or_an_option(read):
    with pytest.raises(InputError, match=r"line 2: .* could be 1\.234 or 1234\. Pass --decimal"):
        read("x;y\n1.234;1\n950;2\n").numbers("x")
    assert read("x;y\n1.234;1\n950;2\n", decimal="comma").numbers("x").values[0] == 1234
    assert read("x;y\n1.234;1,5\n950;2\n").numbers("x").values[0] == 1234
    assert read("x;y\n1.234;1.5\n950;2\n").numbers("x").values[0] == 1.234


COLUMNS = {"x": [1.5, None, 3.0], "word": ["a", " b ", None]}


@pytest.mark.parametrize(
    "source",
    [
        COLUMNS,
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pa.table(COLUMNS),
        pd.DataFrame(COLUMNS, index=[7, 5, 6]),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame({**COLUMNS, "x": [1.5, "?", 3]}),
        [{"x": 1.5, "word": "a"}, {"word": "b"}, {"x": "3"}],
    ],
)
def test_tables_in_memory_read_alike(source):
    table = read_table(source, (), ReadOptions())
    np.testing.assert_array_equal(table.numbers("x").values, [1.5, np.nan, 3])
    assert table.frame["word"].to_list() == ["a", "b", None]


@pytest.mark.parametrize("row", [{"x": 1, "y": "a"}, pd.Series({"x": 1, "y": "a"})])
def test_a_lone_row_is_no_table(row):
    with pytest.raises(InputError, match="use predict_one"):
        read_table(row, (), ReadOptions())
