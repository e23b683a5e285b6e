import csv
import gzip
import io
import json
import random
import subprocess
import sys
import warnings

import numpy as np
import polars as pl
import pytest

from separatrix import InputError
from separatrix.io import delimited, text_blocks
from separatrix.io.csv_output import save_csv
from separatrix.io.records import split_records
from separatrix.io.tables import ReadOptions, read_batches, read_table

NAMES = ["n", "text", "label"]


@pytest.fixture
def batches(monkeypatch):
    def read(path, size=40, names=NAMES, **options):
        with monkeypatch.context() as patch:
            patch.setattr(text_blocks, "BLOCK_BYTES", size)
            return list(read_batches(path, names, ReadOptions(**options)))

    return read


def outcome(read):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tables = read()
    frame = pl.concat(table.frame for table in tables)
    places = np.concatenate([table.places for table in tables]).tolist()
    return frame.rows(), frame.schema, places, [str(note.message) for note in caught]


def agreed(path, batches, size, **options):
    whole = outcome(lambda: [read_table(path, NAMES, ReadOptions(**options))])
    assert (
        len(
            outcome(
                lambda: [table.filter(np.arange(len(table)) < 1) for table in batches(path, size, **options)]
            )[0]
        )
        > 1
    )
    assert outcome(lambda: batches(path, size, **options)) == whole
    return whole


@pytest.mark.parametrize("seed", range(12))
def test_what_a_csv_writer_wrote_is_read_back_in_batches_of_any_size(tmp_path, batches, seed):
    rng = random.Random(seed)
    separator, encoding = rng.choice(",;\t|"), rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    pieces = ["a", "é", "語", " ", '"', "\n", "\n\n", separator]
    rows = [(str(n), "x" + "".join(rng.choices(pieces, k=rng.randrange(5))) + "y", "k") for n in range(30)]
    rows += [(str(n), f"p{separator}q", "k") for n in range(30, 40)]
    text = io.StringIO()
    text.write("A title\r\n\r\n")
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(NAMES)
    for row in rows:
        writer.writerows([row, *rng.choice([[], [], [], [[]], [NAMES]])])
    writer.writerows([[""] * 3, ["Total", "", ""], *[[""] * 3] * 20])
    path = tmp_path / "data.csv.gz"
    path.write_bytes(gzip.compress(text.getvalue().encode(encoding)))
    assert agreed(path, batches, rng.randrange(20, 200), encoding=encoding)[0] == rows


@pytest.mark.parametrize("seed", range(12))
def test_stray_quotes_are_read_as_the_plain_splitter_reads_them(tmp_path, batches, seed):
    rng = random.Random(seed)
    cells = ["a", "b c", '"a', 'a"', '"a"', '5" x', '"a" b', ' "a"', 'a""', '""', "", '"a""b"']
    lines = ["\t".join(NAMES), *(f"{n}\t{rng.choice(cells)}\tk" for n in range(40))]
    (path := tmp_path / "data.tsv").write_text("\n".join(lines))
    expected = [tuple(cell or None for cell in row.cells) for row in split_records(lines, "\t")][1:]
    assert len(expected) == 40
    assert agreed(path, batches, rng.randrange(20, 200))[0] == expected


@pytest.mark.parametrize(("total", "count"), [(435, 30), (400, 31)])
def test_a_complete_row_of_totals_is_checked_against_all_batches(tmp_path, batches, total, count):
    path = tmp_path / "data.csv"
    path.write_text("text,n,label\n" + "".join(f"a,{n},k\n" for n in range(30)) + f"Total,{total},k\n")
    assert len(agreed(path, batches, 40)[0]) == count


def test_json_lines_have_the_same_columns_and_types_in_every_batch(tmp_path, batches):
    rows = [{"n": n, "x": n} for n in range(30)] + [{"n": "many", "x": 0.5, "late": True}]
    (path := tmp_path / "data.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    found, _, places, notes = agreed(path, batches, 50)
    assert (found[0], found[-1], places[-1]) == (("0", 0.0, None), ("many", 0.5, True), 61)
    assert notes == [f"{path}: skipped 30 empty rows."]


def test_parquet_is_read_in_batches(tmp_path, batches):
    frame = pl.DataFrame({"n": range(100), "text": ["a", None] * 50})
    frame.write_parquet(path := tmp_path / "data[1].parquet", row_group_size=30)
    assert agreed(path, batches, 40)[0] == frame.rows()


def test_a_fault_in_a_later_batch_is_named_by_its_line(tmp_path, batches, monkeypatch):
    monkeypatch.setattr(delimited, "_SAMPLE_CHARACTERS", 50)
    path = tmp_path / "data.csv"
    for fault, cause in ((b"1,b\n", "the row that begins"), (b"1,\xfc,k\n", "this is not utf-8")):
        path.write_bytes(b"n,text,label\n" + b'1,"a\n\nb",k\n' * 20 + fault + b"2,c,k\n")
        with pytest.raises(InputError, match=f"line 62: {cause}"):
            batches(path)


def test_what_early_batches_prove_holds_for_later_ones(tmp_path, batches):
    (path := tmp_path / "data.tsv").write_text("n\ttext\n1,5\t13/01/2024\n" + "1.234\t01/02/2024\n" * 20)
    read = [(table.numbers("n").values[-1], table.dates("text").order) for table in batches(path)]
    assert len(read) > 2
    assert set(read[1:]) == {(1234, "day-first")}


def test_a_file_is_not_read_with_two_decimal_marks(tmp_path, batches):
    (path := tmp_path / "data.tsv").write_text("n\ttext\n" + "1.234\ta\n" * 20 + "1,5\ta\n")
    with pytest.raises(InputError, match="--decimal"):
        [table.numbers("n") for table in batches(path)]
    assert batches(path, decimal="comma")[0].numbers("n").values[0] == 1234


def test_a_pipe_is_read_whatever_it_holds():
    script = (
        "from separatrix.io.tables import *; from separatrix.io import text_blocks\n"
        "text_blocks.BLOCK_BYTES = 8\n"
        "print([row for table in read_batches('-', ['n'], ReadOptions()) for row in table.frame.rows()])"
    )
    piped = gzip.compress(b'{"n": 1}\n{"n": 2, "m": 3}\n')
    ran = subprocess.run([sys.executable, "-c", script], input=piped, capture_output=True, check=True)
    assert ran.stdout.strip() == b"[(1, None), (2, 3)]"


def test_frames_are_written_under_one_header_or_not_at_all(tmp_path):
    def frames(fail):
        yield from (pl.DataFrame({"x": pl.Series([cell], dtype=pl.Categorical)}) for cell in ("a", "=b"))
        if fail:
            raise InputError("A bad row.")

    save_csv(frames(fail=False), path := tmp_path / "out.csv")
    with pytest.raises(InputError, match="A bad row"):
        save_csv(frames(fail=True), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("x\na\n'=b\n", [path])
