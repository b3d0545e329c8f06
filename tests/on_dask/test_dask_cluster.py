"""`rootward.dask.components` on a cluster of two processes, which these tests start and close."""

import gc
import logging
import time

import dask.dataframe as dd
import pandas as pd
import psutil
import pytest
from dask_clusters import two_workers
from dask_graphs import graph, in_memory, listed
from distributed import futures_of, wait

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client(rw, tmp_path_factory):
    with two_workers(tmp_path_factory.mktemp("cluster")) as client:
        assert set(client.run(lambda: __import__("rootward").BACKEND).values()) == {rw.BACKEND}
        yield client


@pytest.mark.parametrize(
    ("shape", "kind", "partitions"), [("random", int, 5), ("clustered", str, 3)]
)
def test_from_parquet(rw, client, tmp_path, shape, kind, partitions):
    pairs = (graph(shape, 2000) + 2**62).astype(kind)
    dd.from_pandas(pairs, npartitions=partitions).to_parquet(tmp_path / "pairs")
    found = rw.dask.components(dd.read_parquet(tmp_path / "pairs"), "a", "b")
    assert listed(found) == in_memory(rw, pairs)


def test_only_the_result_is_left_on_the_workers(rw, client):
    found = rw.dask.components(dd.from_pandas(graph("random", 2000), npartitions=4), "a", "b")
    wait(found)
    result, deadline = {future.key for future in futures_of(found)}, time.monotonic() + 20
    gc.collect()
    while (held := set().union(*client.has_what().values())) != result:
        assert time.monotonic() < deadline, held - result
        time.sleep(0.05)
    assert len(result) == found.npartitions > 1


def test_a_workers_error_reaches_the_caller(rw, client):
    pairs = pd.DataFrame({"a": pd.array([1, 2, 3, None]), "b": [1, 2, 3, 4]})
    with pytest.raises(TypeError, match="'a', partition 1, row 1: the key is missing"):
        rw.dask.components(dd.from_pandas(pairs, npartitions=2), "a", "b")


def test_a_worker_killed_midway(rw, client, rounds, monkeypatch):
    nannies = {nanny.worker_address: nanny.pid for nanny in client.cluster.workers.values()}
    killed = []

    def kill_after_round_two(record):
        if record.args["round"] == 2:
            address, held = max(client.has_what().items(), key=lambda item: len(item[1]))
            killed.extend(held)
            psutil.Process(nannies[address]).kill()
        return True

    monkeypatch.setattr(logging.getLogger("rootward.dask"), "filters", [kill_after_round_two])
    pairs = graph("random", 3000)
    found = rw.dask.components(dd.from_pandas(pairs, npartitions=6), "a", "b")
    assert listed(found) == in_memory(rw, pairs)
    assert killed and len(rounds()) > 2
