import logging
import signal
import time

import dask
import pytest
from distributed import Client, LocalCluster


@pytest.fixture(autouse=True)
def _no_hanging():
    def give_up(*_):
        pytest.fail("The cluster did not answer within two minutes.")

    before = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(120)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


@pytest.fixture(scope="package")
def shared_client():
    # Dask would otherwise set its workers' thread counts in this process too, for all later tests.
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ": {}}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
            death_timeout=60,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
        # Dask cannot close a worker that it is still restarting.
        for _ in range(300):
            if all(nanny.process.status.name == "running" for nanny in cluster.workers.values()):
                break
            time.sleep(0.1)


@pytest.fixture
def client(shared_client):
    shared_client.wait_for_workers(2, timeout=60)
    with shared_client.as_current():
        yield shared_client
