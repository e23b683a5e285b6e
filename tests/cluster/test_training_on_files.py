import numpy as np
import polars as pl
import pytest

import separatrix as sx
from separatrix.core.errors import InputError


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
