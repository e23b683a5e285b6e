"""What only a process of its own can show."""

import subprocess
import sys
from pathlib import Path

import pytest
from workflow.sample_tables import customers, written

SAVED = Path(__file__).parents[1] / "model" / "saved"
PREDICT = ["-m", "separatrix", "predict"]
HEAVY = {"sklearn", "numba", "scipy", "pandas", "rich"}


@pytest.mark.parametrize(
    ("name", "unwanted"),
    [
        ("v1-table", HEAVY),
        ("v1-quantity", HEAVY),
        ("v1-calibration", HEAVY),
        ("v1-libsvm", {"sklearn", "numba"}),
    ],
)
def test_predicting_imports_nothing_heavy(name, unwanted):
    command = [sys.executable, "-v", *PREDICT, SAVED / f"{name}.sx", SAVED / f"{name}.input.txt"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("'")[1] for line in log.splitlines() if line.startswith("import '")}
    assert "numpy" in imported
    assert not imported & unwanted


@pytest.fixture
def long_predict(tmp_path):
    return [sys.executable, *PREDICT, SAVED / "v1-table.sx", written(tmp_path, customers(20_000))]


def test_a_closed_pipe_is_quiet(long_predict):
    with subprocess.Popen(long_predict, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"prediction")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_running_out_of_room_leaves_the_old_output(long_predict, tmp_path):
    pytest.importorskip("resource")
    output = written(tmp_path, "before", "out.csv")
    limited = ["sh", "-c", 'ulimit -f 100; exec "$@"', "sh", *long_predict, "-o", output]
    result = subprocess.run(limited, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "cannot be written" in result.stderr
    assert output.read_text() == "before"
