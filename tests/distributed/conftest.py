import multiprocessing

import dask
import pytest
from distributed import Client, LocalCluster
from distributed.utils import get_mp_context


@pytest.fixture(autouse=True)
def _no_threads_unless_a_test_asks():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(scope="session")
def cluster():
    """Two worker processes on loopback, which are restarted if they die."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    method = {"distributed.worker.multiprocessing-method": "forkserver" if can_fork else "spawn"}
    with dask.config.set(method):
        # The libraries are then imported once, and not by each worker that starts or restarts.
        get_mp_context().set_forkserver_preload(["distributed", "sklnoise.distributed"])
        with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
            yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        yield client
