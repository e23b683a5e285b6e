import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from separatrix.io import disk_shards


def cached_bytes(pid, folder):
    """The size of the files in the folder that the process has open, named or not."""
    with suppress(FileNotFoundError):  # It may close one meanwhile.
        links = Path(f"/proc/{pid}/fd").iterdir()
        return sum(link.stat().st_size for link in links if link.readlink().is_relative_to(folder))
    return 0


@pytest.mark.skipif(sys.platform != "linux", reason="Only /proc shows a file that has no name.")
def test_a_killed_train_leaves_nothing_behind(tmp_path):
    cache = tmp_path.resolve() / "cache"
    cache.mkdir()
    if disk_shards._is_in_memory(cache):
        pytest.skip("The cache would go in another folder.")
    x = np.random.default_rng(0).normal(size=50_000)
    pl.DataFrame({"x": x, "y": np.sin(9 * x) > 0}).write_csv(tmp_path / "a.csv")
    command = [sys.executable, "-m", "separatrix", "train", "a.csv", "--target", "y", "--memory", "1GB"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(cache)}) as process:
        try:
            give_up = time.monotonic() + 120
            while cached_bytes(process.pid, cache) < x.nbytes:
                assert process.poll() is None, "It ended before it had a cache."
                assert time.monotonic() < give_up
                time.sleep(0.005)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.csv", "cache"]
