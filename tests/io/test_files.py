import bz2
import gzip
import lzma
import random

import pytest

from separatrix import InputError
from separatrix.io.files import open_binary, read_bytes, share_read

CONTENT = random.Random(0).randbytes(300_000).hex().encode()
COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".GZ": gzip.compress}


@pytest.fixture(scope="module", params=COMPRESSORS)
def archive(request):
    return f"data{request.param}", COMPRESSORS[request.param](CONTENT)


def test_an_archive_is_read_to_the_end_of_its_last_member(tmp_path, archive):
    name, packed = archive
    (tmp_path / name).write_bytes(packed * 2)
    assert read_bytes(str(tmp_path / name)) == CONTENT * 2


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda packed: packed[:-20], "cut short"),
        (lambda packed: packed[:50] + bytes(50) + packed[100:], "not an intact"),
        (lambda packed: CONTENT, "not an intact"),
    ],
)
def test_a_damaged_archive_is_named(tmp_path, archive, damage, cause):
    name, packed = archive
    (tmp_path / name).write_bytes(damage(packed))
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_bytes(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "no such file"),
        ("absent.gz", "no such file"),
        ("sub", "folder"),
        ("x" * 300, "cannot be read"),
    ],
)
def test_a_path_that_is_no_file_is_named(tmp_path, name, cause):
    (tmp_path / "sub").mkdir()
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_bytes(tmp_path / name)


@pytest.mark.parametrize(("name", "pack"), [("data", bytes), ("data.xz", lzma.compress)])
def test_share_read_follows_the_file_on_disk(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(CONTENT))
    with open_binary(tmp_path / name) as stream:
        stream.read(len(CONTENT) // 3)
        assert 0.3 < share_read(stream) < 0.9
        stream.read()
        assert share_read(stream) == 1
