import json
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from separatrix.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("private").mkdir()
    random = np.random.default_rng(0)
    for name in "ab":
        x = random.normal(size=200)
        y = pl.Series((x + random.logistic(size=200) > 0).astype(int)).scatter(
            [7] if name == "b" else [], None
        )
        pl.DataFrame({"x": x, "y": y}).write_csv(f"private/{name}.csv")

    def run(command):
        monkeypatch.setattr(sys, "argv", ["separatrix", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_files_go_through_every_command(run):
    code, out, err = run("train private/*.csv --target y --folds 2 --memory 1GB -o m.sx --report r.html")
    assert not code, err
    assert "a.csv and 1 more file: 399 rows" in out
    assert "b.csv, line 9" in Path("r.html").read_text()
    assert "private" not in Path("r.html").read_text()
    assert json.loads(run("evaluate m.sx private/a.csv private/b.csv --memory 1GB --json")[1])["rows"] == 399
    apart = [run(f"predict m.sx private/{name}.csv")[1].splitlines() for name in "ab"]
    assert run("predict m.sx private/*.csv --memory 1GB")[1].splitlines() == apart[0] + apart[1][1:]
    assert "is an input" in run("predict m.sx private/*.csv -o private/b.csv")[2]
    assert "is an input" in run("train private/*.csv --target y -o private/b.csv")[2]
    assert "--target" in run("train private/*.csv --memory 1GB")[2]
