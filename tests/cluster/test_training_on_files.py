import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

import separatrix as sx
from separatrix.core.errors import InputError
from separatrix.io.notes import DataWarning, note
from separatrix.workflow.large.notes import collected_notes


def test_a_cluster_trains_the_model_that_the_disk_does(client, tmp_path):
    random = np.random.default_rng(0)
    for name in "abc":
        x, kind = random.normal(size=400), random.choice(["red", "green", name], 400)
        y = x + (kind == "red") + random.logistic(size=400) > 0
        pl.DataFrame({"x": x, "kind": kind, "y": y}).write_csv(tmp_path / f"{name}.csv")
    files, address = tmp_path / "*.csv", client.scheduler.address
    there = sx.train(files, "y", folds=2, bends=False, scheduler=address)
    here = sx.train(files, "y", folds=2, bends=False, memory="1GB")
    np.testing.assert_allclose(there.linear.weights, here.linear.weights, atol=1e-6)
    assert there.summary["error"] == here.summary["error"]

    (tmp_path / "d.csv").write_text("x,kind,y\n1,red,true\n2,red,true,extra\n3,red,false\n")
    with pytest.raises(InputError, match=r"d\.csv, line 3"):
        sx.train(files, "y", scheduler=address)


def test_workers_tell_of_dropped_rows_as_the_disk_does(client, tmp_path):
    rows = "".join(f"{i % 17},{'ab'[i % 3 > 0]}\n" for i in range(60))
    (tmp_path / "a.csv").write_text(f"x,y\n{rows}x,y\n{rows}")
    (tmp_path / "b.csv").write_text(f"x,y\n{rows}5,\n{rows},\n,\n")

    def notes(**how):
        with pytest.warns(DataWarning) as caught:
            sx.train(tmp_path / "*.csv", "y", C=1, folds=2, bends=False, **how)
        return [str(each.message) for each in caught if each.category is DataWarning]

    there = notes(scheduler=client.scheduler.address)
    assert there == notes(memory="1GB")
    for told in ("a.csv: skipped 1 repeated header.", "b.csv: skipped 2 empty rows.", "Left out 1 such row."):
        assert sum(each.endswith(told) for each in there) == 1


def test_each_thread_of_a_worker_collects_its_own_notes():
    meeting, before = threading.Barrier(3, timeout=30), (warnings.showwarning, list(warnings.filters))

    def parse(name):
        with collected_notes() as notes:
            meeting.wait()
            note(name)
        return notes

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(parse, "aab")) == [["a"], ["a"], ["b"]]
    assert (warnings.showwarning, warnings.filters) == before
