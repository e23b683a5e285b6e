import os
import subprocess
import sys

import numpy as np
import pytest

from separatrix.core.compile import kernel
from separatrix.core.lanes import load, multiply_add, store

FIT = "import separatrix as sx; print(sx.LogisticRegression().fit([[0], [1]], [0, 1]).predict([[2]])[0])"


@kernel
def _scaled_sum(left, right, count, out):
    store(out, 1, count, multiply_add(3.0, load(left, 2, count), load(right, 0, count)))


@pytest.mark.parametrize("count", [0, 5, 16, 40])
def test_lanes_touch_only_what_they_are_asked_to(count):
    left, right, used = np.arange(20, dtype=np.float32), np.arange(20.0), min(count, 16)
    expected = np.full(20, -1.0)
    expected[1 : 1 + used] = 3 * left[2 : 2 + used] + right[:used]
    for function in (_scaled_sum, _scaled_sum.interpreted):
        function(left, right, count, out := np.full(20, -1.0))
        assert out.tolist() == expected.tolist()


def fit_in_a_process(cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.run([sys.executable, "-c", FIT], env=environment, capture_output=True, text=True).stdout


def test_a_second_process_compiles_nothing(tmp_path):
    def cached():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nb?")}

    assert fit_in_a_process(tmp_path) == "1\n"
    first = cached()
    assert first
    assert fit_in_a_process(tmp_path) == "1\n"
    assert cached() == first


def test_fits_work_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert fit_in_a_process(tmp_path / "file" / "cache") == "1\n"
