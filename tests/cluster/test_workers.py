"""On one cluster of two processes."""

import os
import signal
import socket
import time
from contextlib import contextmanager

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import SchedulerPlugin
from oracles import reached
from problems import gaussian
from threadpoolctl import threadpool_info

import separatrix as sx
from separatrix.cluster.files import shards_on_cluster
from separatrix.core.errors import InputError, SeparatrixError
from separatrix.core.threads import thread_count

X, Y = gaussian(1, 40_000, 12)


@pytest.fixture
def persisted(client):
    rows, y = client.persist([da.from_array(X, (4000, 12)), da.from_array(Y, 4000)])
    client.compute(rows.sum() + y.sum()).result()
    return rows, y


@contextmanager
def on_each_round(client, action):
    class Watcher(SchedulerPlugin):
        def update_graph(self, *_, **__):
            rounds.append(None)
            action(len(rounds))

    rounds = []
    client.cluster.scheduler.add_plugin(Watcher(), name="watcher")
    try:
        yield rounds
    finally:
        client.cluster.scheduler.remove_plugin("watcher")


def is_optimal(model):
    best = sx.LogisticRegression(tol=1e-12).fit(X, Y)
    return reached("logistic", model, X, Y) <= reached("logistic", best, X, Y) * (1 + 1e-6)


def is_cleared(client):
    for _ in range(400):
        if not any("separatrix" in str(key) for key in list(client.cluster.scheduler.tasks)):
            return True
        time.sleep(0.05)
    return False


def test_the_optimum_is_reached_in_few_rounds_with_the_rows_left_in_place(client, persisted):
    def bytes_sent():
        return sum(client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values())

    first, before = sx.LogisticRegression().fit(*persisted), bytes_sent()
    with on_each_round(client, lambda _: None) as rounds:
        model = sx.LogisticRegression().fit(*persisted)
    assert 0 < bytes_sent() - before < X.nbytes / 2
    assert len(rounds) <= 25
    assert is_optimal(model)
    assert model.coef_.tobytes() == first.coef_.tobytes()
    assert model.score(*persisted) == model.score(X, Y)
    assert model.predict(persisted[0]).compute().tolist() == model.predict(X).tolist()
    assert is_cleared(client)


def test_a_shuffled_frame_keeps_each_row_with_its_target(client):
    frame = dd.from_pandas(pd.DataFrame({"a": X[:2000, 0], "b": X[:2000, 1]}), npartitions=5)
    frame = frame.assign(y=3 * frame.a - frame.b).shuffle("a")
    model = sx.LinearRegression().fit(frame[["a", "b"]], frame.y)
    np.testing.assert_allclose(model.coef_, [3, -1])


def test_a_failed_fit_names_the_cell_and_holds_nothing(client, persisted):
    rows = persisted[0].copy()
    rows[12_345, 6] = np.nan
    with pytest.raises(InputError, match=r"X\[12345, 6\] is NaN") as held_traceback:
        sx.LogisticRegression().fit(rows, persisted[1])
    assert is_cleared(client), held_traceback


def test_data_that_the_cluster_has_lost(client):
    scattered = client.scatter(X[:50], hash=False)
    rows = da.from_delayed(scattered, (50, 12), float)
    client.cancel(scattered)
    with pytest.raises(SeparatrixError, match="dropped the work"):
        sx.Ridge().fit(rows, Y[:50])


def test_workers_read_the_files_and_merge_in_order_on_one_thread_each(client, tmp_path):
    paths = [tmp_path / f"{i}.txt" for i in range(70)]
    for i, path in enumerate(paths):
        path.write_text(f"{i},")

    def threads(_):
        blas = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
        return {thread_count(), *blas}

    with shards_on_cluster(client.scheduler.address, paths) as sources:
        with sources.mapped(lambda path: (path.read_text(), os.getpid())).kept() as read:
            paths[0].unlink()
            assert read.total(lambda piece: piece[0], str.__add__) == "".join(f"{i}," for i in range(70))
            assert os.getpid() not in set(read.each(lambda piece: piece[1]))
            assert read.total(threads, set.union) == {1}
        assert is_cleared(client)


def test_an_address_where_nothing_listens():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(SeparatrixError, match=f"No Dask scheduler answered at {address}"):
            shards_on_cluster(address, []).__enter__()


def test_a_blank_address_starts_no_cluster():
    with pytest.raises(InputError, match="address"):
        shards_on_cluster("", []).__enter__()


def test_a_worker_killed_in_mid_fit_changes_nothing(client, persisted):
    with on_each_round(client, lambda _: None) as rounds:
        whole = sx.LogisticRegression().fit(*persisted)
    holder = max(client.has_what().items(), key=lambda held: len(held[1]))[0]
    victim, fatal = client.run(os.getpid)[holder], len(rounds) - 2

    with on_each_round(client, lambda round: round == fatal and os.kill(victim, signal.SIGKILL)):
        model = sx.LogisticRegression().fit(*persisted)
    assert holder not in client.nthreads()
    assert is_optimal(model)
    assert model.coef_.tobytes() == whole.coef_.tobytes()
