import errno
import gzip
import os
from datetime import timedelta

import polars as pl
import pytest

from separatrix import InputError
from separatrix.io.atomic import check_output, write_atomically
from separatrix.io.csv_output import save_csv


@pytest.fixture
def existing(tmp_path):
    (tmp_path / "out").write_text("before")
    return tmp_path / "out"


@pytest.mark.parametrize(
    ("failure", "seen_as"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_folder_as_it_was(existing, monkeypatch, failure, seen_as):
    def fail(descriptor):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(seen_as), write_atomically(existing) as stream:
        stream.write(b"after")
    assert existing.read_text() == "before"
    assert list(existing.parent.iterdir()) == [existing]


def test_replacing_keeps_links_and_permissions(existing):
    existing.chmod(0o600)
    link = existing.with_name("link")
    link.symlink_to(existing)
    with write_atomically(link) as stream:
        stream.write(b"after")
    assert (existing.read_text(), existing.stat().st_mode & 0o777) == ("after", 0o600)


def test_an_input_is_recognised_under_another_name(existing):
    existing.with_name("link").symlink_to(existing)
    with pytest.raises(InputError, match="is an input"):
        check_output(existing.with_name("link"), existing)


def test_formulas_are_written_as_text_and_numbers_as_they_are(tmp_path):
    cells = ["=1+1", "@sum(1)", "-2+3", "+cmd", "-1", "+1", "-", "<=50K"]
    save_csv(pl.DataFrame({"=name": cells}), tmp_path / "out.csv.gz")
    lines = gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode().split()
    assert lines == ["'=name", "'=1+1", "'@sum(1)", "'-2+3", "'+cmd", "-1", "+1", "-", "<=50K"]


@pytest.mark.parametrize("name", ["out.xlsx", "out.Parquet", "out.tsv.gz", "out.zip"])
def test_csv_is_not_written_under_the_name_of_another_format(tmp_path, name):
    with pytest.raises(InputError, match="the output is CSV"):
        save_csv(pl.DataFrame({"x": [1]}), tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_no_file_is_named_after_stdout():
    with pytest.raises(InputError, match="stdout"):
        check_output("-")


def test_bytes_are_written_in_hex_and_lists_are_refused(existing):
    for cell in ([1, 2], {"a": 1}, timedelta(1)):
        with pytest.raises(InputError, match='"id" holds'):
            save_csv(pl.DataFrame({"id": [cell]}), existing)
    assert existing.read_text() == "before"
    save_csv(pl.DataFrame({"id": [b"\xff="]}), existing)
    assert existing.read_text() == "id\nff3d\n"
