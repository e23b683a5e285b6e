import errno
import tempfile
from pathlib import Path

import numpy as np
import pytest

from separatrix.core.errors import InputError
from separatrix.io import disk_shards
from separatrix.io.disk_shards import DiskShards, cache_folder
from separatrix.io.memory import bytes_allowed, memory_here
from separatrix.io.several import files_of


@pytest.fixture
def opened(tmp_path, monkeypatch):
    files, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(disk_shards, "cache_folder", lambda: str(tmp_path))
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **how: files.append(make(**how)) or files[-1])
    return files


def test_pieces_are_made_once_and_kept_in_a_file_with_no_name(tmp_path, opened):
    pieces = iter([np.arange(6.0).reshape(2, 3).T, np.zeros(0), np.arange(10)[::2]])
    with DiskShards(lambda: pieces).mapped(lambda piece: piece + 1).kept() as kept:
        for _ in range(2):
            assert list(kept.each(np.ndarray.tolist)) == [[[1, 4], [2, 5], [3, 6]], [], [1, 3, 5, 7, 9]]
        assert not list(tmp_path.iterdir())
    assert opened[0].closed


def test_the_cache_goes_at_ctrl_c(opened):
    def read():
        yield np.ones(3)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), DiskShards(read).kept():
        pass
    assert opened[0].closed


def test_a_full_disk_is_named(opened, monkeypatch):
    def add(self, piece):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(disk_shards._Cache, "add", add)
    with pytest.raises(InputError, match=r"No space left.*TMPDIR"), DiskShards(lambda: [1]).kept():
        pass
    assert opened[0].closed


def test_a_folder_in_memory_is_passed_over(tmp_path, monkeypatch):
    mounts, usual = tmp_path / "mounts", tmp_path / "in memory"
    usual.mkdir()
    monkeypatch.setattr(disk_shards, "_MOUNTS", mounts)
    monkeypatch.setattr(disk_shards, "_SPARE_FOLDER", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(usual))
    mounts.write_text(f"a / ext4 rw\nb {tmp_path.resolve()}/in\\040memory tmpfs rw\n")
    assert Path(cache_folder()) == tmp_path
    mounts.write_text("a / tmpfs rw\n")
    with pytest.raises(InputError, match="kept in memory"):
        cache_folder()


def test_a_containers_limit_counts(tmp_path):
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text("0::/jobs/one\n")
    (tmp_path / "sys/fs/cgroup/jobs/one").mkdir(parents=True)
    (tmp_path / "sys/fs/cgroup/jobs/one/memory.max").write_text("max\n")
    (tmp_path / "sys/fs/cgroup/jobs/memory.max").write_text("12345\n")
    assert memory_here(tmp_path) == 12345


@pytest.mark.parametrize("memory", ["lots", "1", "10MB", -1, 2.5, True])
def test_a_size_must_be_one_that_can_be_kept_to(memory):
    with pytest.raises(InputError, match="--memory"):
        bytes_allowed(memory)


def test_a_name_is_a_pattern_only_if_no_file_has_it(tmp_path):
    for name in ("b1.csv", "a1.csv", "a[1].csv"):
        (tmp_path / name).touch()
    assert files_of(tmp_path / "a[1].csv") == [tmp_path / "a[1].csv"]
    assert [Path(file).name for file in files_of(tmp_path / "?1.csv")] == ["a1.csv", "b1.csv"]
    with pytest.raises(InputError, match="none matches"):
        files_of(tmp_path / "c*")
    with pytest.raises(InputError, match="named twice"):
        files_of([tmp_path / "a1.csv", tmp_path / "a*"])
