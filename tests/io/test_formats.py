import io
import lzma
import sys
import zipfile
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from separatrix import DataWarning, InputError
from separatrix.io.tables import ReadOptions, read_table

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")

HEADER = ["size", "code", "label"]
ROWS = [(1 / 3, "007", "a"), (1e-12, None, "b"), (1.234, "010", "a"), (4.0, "007", "b")]
FRAME = pl.DataFrame(ROWS, HEADER, orient="row")


def workbook(*sheets, hidden=()):
    book = xlsxwriter.Workbook(stream := io.BytesIO(), {"default_date_format": "d.m.yy"})
    for number, rows in enumerate(sheets):
        sheet = book.add_worksheet(f"Part {number + 1}")
        sheet.activate() if number not in hidden else sheet.hide()
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                sheet.write_formula(i, j, "=1/0", None, cell) if cell == "#DIV/0!" else sheet.write(
                    i, j, cell
                )
    book.close()
    return stream.getvalue()


def saved(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def zipped(*members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for number, member in enumerate(members):
            archive.writestr(f"{number}.csv", member)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(data, name="data", names=("label",), **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_table(tmp_path / name, names, ReadOptions(**options))

    return read


FILES = {
    "data.csv": saved(FRAME.write_csv),
    "data.jsonl": saved(FRAME.write_ndjson),
    "data.json": saved(FRAME.write_json),
    "data.parquet": saved(FRAME.write_parquet),
    "data.arrow": saved(FRAME.write_ipc),
    "data.xlsx": workbook([HEADER, *ROWS]),
}


@pytest.mark.parametrize("pack", [bytes, lzma.compress])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_table_plain_compressed_or_piped(read, monkeypatch, name, pack):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(FILES[name]))))
    piped, packed = read_table("-", (), ReadOptions()), lzma.compress(FILES[name])
    assert piped.source == "standard input"
    files = {name: FILES[name], f"{name}.xz": packed, "unnamed": FILES[name], "data.zip": zipped(FILES[name])}
    for table in (piped, *(read(data, name) for name, data in files.items())):
        assert table.numbers("size").values.tolist() == FRAME["size"].to_list()
        assert table.frame.drop("size").equals(FRAME.drop("size"))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("data.parquet", FILES["data.parquet"][:-30], "not an intact Parquet file"),
        ("data.xlsx", FILES["data.xlsx"][:-300], "not a workbook"),
        ("data.xlsx", workbook([]), "empty"),
        ("data.csv", lzma.compress(b"a,b"), "end its name in .xz"),
        ("data.zip", zipped("a", "b"), "holds 2 files"),
        ("data.jsonl", '{"a": 1}\n\n{"a": \n', "line 3: this is not valid JSON"),
        ("data.jsonl", '{"a": 1}\n[1]\n', "line 2: expected an object"),
        ("data.jsonl", '{"a": 1, "a": 2}\n', 'line 1: the key "a" appears twice'),
        ("data.jsonl", '{"a": ' * 100_000, "line 1: maximum recursion"),
        ("data.json", "[]", "no rows"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_with_the_cause(read, name, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data, name)


SHEETS = {
    "title": [["Sales"], [], HEADER, *ROWS],
    "title left of the table": [["Sales"], *([None, *row] for row in (HEADER, *ROWS))],
    "empty rows": [[], HEADER, *ROWS[:2], [], [" "], *ROWS[2:]],
    "repeated header": [HEADER, *ROWS[:2], HEADER, *ROWS[2:]],
    "totals": [HEADER, *ROWS, [], ["Total"]],
}


@pytest.mark.parametrize("names", [(), ("label",)])
@pytest.mark.parametrize("rows", SHEETS.values(), ids=SHEETS)
def test_a_sheet_as_people_fill_it_reads_as_the_clean_one(read, rows, names):
    with pytest.warns(DataWarning, match="skipped"):
        table = read(workbook(rows), names=names)
    assert table.frame.equals(FRAME)
    assert [rows[place - 1][-1] for place in table.places] == FRAME["label"].to_list()


def test_a_sheet_may_have_no_header(read):
    table = read(workbook(ROWS), names=())
    assert (table.has_header, table.frame.rows()) == (False, ROWS)


def test_typed_and_written_cells_mix_in_a_sheet(read):
    rows = [["x", "day"], *[[1.234, datetime(2024, 2, 1)]] * 1500, ["2,5", "13.02.2024"], ["#DIV/0!", "?"]]
    with pytest.warns(DataWarning, match="cell A1503 holds an error"):
        table = read(workbook(rows), names=["x"])
    np.testing.assert_array_equal(table.numbers("x").values[-3:], [1.234, 2.5, np.nan])
    seconds = [datetime(2024, 2, day, tzinfo=UTC).timestamp() for day in (1, 13)]
    np.testing.assert_array_equal(table.dates("day").seconds[-3:], [*seconds, np.nan])


def test_the_sheet_is_found_by_its_columns_or_named(read):
    data = workbook([HEADER, ROWS[0]], [["Read me"]], [HEADER, *ROWS], [HEADER, *ROWS[:2]], hidden=[0])
    with pytest.warns(DataWarning, match='read sheet "Part 3". Pass --sheet'):
        assert len(read(data)) == 4
    assert len(read(data, names=())) == 4
    assert [len(read(data, sheet=sheet)) for sheet in ("part 4", 4, "1")] == [2, 2, 1]
    with pytest.raises(InputError, match=r'no sheet "Data"\. The sheets are "Part 1"'):
        read(data, sheet="Data")


def test_json_keys_may_be_missing_nested_or_change_type(read):
    table = read(
        '{"x": 1.234, "who": {"home": {"town": " Bern"}}, "tags": ["a"], "id": 1}\n\n'
        '{"id": 123456789012345678901, "x": "2,5", "text": "cut \\ud83d"}\n'
    )
    assert table.numbers("x").values.tolist() == [1.234, 2.5]
    assert table.frame.drop("x").to_dict(as_series=False) == {
        "who.home.town": ["Bern", None],
        "tags": ['["a"]', None],
        "id": ["1", "123456789012345678901"],
        "text": [None, "cut \ufffd"],
    }
    assert table.place(1).endswith("line 3")


def test_a_file_that_quotes_its_commas_is_trusted_with_line_breaks(read):
    with pytest.warns(DataWarning, match="line 3: a pair of quotes .* one cell"):
        table = read('text,label\n"yes, please",a\n"no, thanks\n",b\n')
    assert table.frame.rows() == [("yes, please", "a"), ("no, thanks", "b")]


def test_a_first_row_with_a_date_is_no_header(read):
    assert len(read("2024-03-01,red\n2024-03-02,blue\n", names=())) == 2


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("text/SMSSpamCollection", (5574, 2)),
        ("text/banking77-train.csv", (10003, 2)),
        ("text/banking77-test.csv", (3080, 2)),
        ("text/imdb-train.tsv.xz", (25000, 2)),
        ("text/20news-test.jsonl.xz", (7532, 2)),
    ],
)
def test_public_files_have_their_published_sizes(data_folder, name, shape):
    assert read_table(data_folder / name, (), ReadOptions()).frame.shape == shape
