"""Components from Parquet to Parquet on two small workers, against one process.

It needs Linux and about six minutes, so it runs only with ROOTWARD_BENCH_DASK=1.
"""

import json
import logging
import os
import shutil
import sys
import time

import dask.dataframe as dd
import numpy as np
import pytest
from backends import using
from dask_clusters import two_workers
from dask_graphs import graph
from race import power
from workloads import output_of

pytestmark = pytest.mark.skipif(
    os.environ.get("ROOTWARD_BENCH_DASK") != "1", reason="set ROOTWARD_BENCH_DASK=1"
)

PAIRS, PARTITION, LIMIT = 4 * 10**7, 250_000, 10**9
SPREAD = 0x1E3779B97F4A7C15  # Ids in the wild are hashes, spread over all 64 bits.

# A process's peak in bytes. `getrusage` would start at its parent's size.
PEAK = "1024 * int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"

IN_MEMORY = f"""
import json, sys, time
import numpy as np, pyarrow as pa, pyarrow.dataset as ds, pyarrow.parquet as pq, rootward
wall, cpu = time.perf_counter(), time.process_time()
found = rootward.components("a", "b", data=ds.dataset(sys.argv[1]))
table = pa.table(found).drop_columns("set")
pq.write_table(table, sys.argv[2])
cost = dict(wall=time.perf_counter() - wall, cpu=time.process_time() - cpu, peak={PEAK})
keys, least = table["key"].to_numpy(), np.full(found.n_sets, 2**63 - 1)
np.minimum.at(least, found.labels, keys)
print(json.dumps([cost, [len(keys), int((keys * least[found.labels]).sum())]]))
"""


ONE_TASK_AT_A_TIME = f"""
import sys, dask, dask.dataframe as dd, rootward.dask
dask.config.set(scheduler="synchronous")
pairs = dd.read_parquet(sys.argv[1])
before = {PEAK}
rootward.dask.components(pairs, "a", "b")
print({PEAK} - before)
"""


def write_pairs(folder, shape, rows):
    folder.mkdir()
    for start in range(0, rows, PARTITION):
        pairs = graph(shape, rows, start, start + PARTITION)
        if shape != "chain":
            pairs *= SPREAD
        pairs.to_parquet(folder / f"{start:012}.parquet")


def on_two_workers(rw, folder):
    def cpu():
        return time.process_time() + sum(client.run(time.process_time).values())

    with two_workers(folder / "workers", LIMIT) as client:
        workers = client.run(os.getpid)
        client.run(exec, "import rootward.dask, pyarrow.parquet", {})
        started = time.perf_counter(), cpu()
        found = rw.dask.components(dd.read_parquet(folder / "pairs"), "a", "b")
        found.to_parquet(folder / "found", write_index=False)
        cost = {"wall": time.perf_counter() - started[0], "cpu": cpu() - started[1]}
        cost["peak"] = max(client.run(eval, PEAK, {}).values())
        assert client.run(os.getpid) == workers  # None was restarted for passing the limit.
        products = found.map_partitions(
            lambda part: np.array([(part["key"] * part["representative"]).to_numpy().sum()])
        )
        return cost, [len(found), int(products.compute().sum())]


def measure(rw, folder, shape, rows):
    folder.mkdir()
    write_pairs(folder / "pairs", shape, rows)
    alone, expected = json.loads(
        output_of(sys.executable, "-c", IN_MEMORY, folder / "pairs", folder / "alone.parquet")
    )
    spread, answer = on_two_workers(rw, folder)
    assert answer == expected
    shutil.rmtree(folder)
    return alone, spread


@pytest.mark.parametrize("kind", ["int64", "str"])
def test_memory_of_a_row(results, tmp_path, kind, rows=10**6):
    """The first three partitions of the random graph, in which few keys come twice."""
    for start in range(0, 3 * rows, rows):
        pairs = graph("random", PAIRS, start, start + rows) * SPREAD
        pairs.astype(kind).to_parquet(tmp_path / f"{start}.parquet")
    growth = int(output_of(sys.executable, "-c", ONE_TASK_AT_A_TIME, tmp_path))
    keys = "64-bit integers" if kind == "int64" else "text of 20 bytes"
    label = f"Peak bytes for a row of a partition, with {keys}"
    results.record("Dask, on two workers", label, f"{growth / rows:.0f}")


@pytest.mark.parametrize("shape", ["random", "clustered", "chain"])
def test_two_workers(results, tmp_path, caplog, shape):
    caplog.set_level(logging.INFO, "rootward.dask")
    with using("compiled") as rw:
        # A run of a few seconds varies by a third, so the median of five stands for it.
        tenths = [measure(rw, tmp_path / "tenth", shape, PAIRS // 10)[1] for _ in range(5)]
        tenth = {clock: np.median([cost[clock] for cost in tenths]) for clock in ("wall", "cpu")}
        caplog.clear()
        alone, spread = measure(rw, tmp_path / "whole", shape, PAIRS)
    assert spread["peak"] < LIMIT
    rounds = [record.args for record in caplog.records if record.name == "rootward.dask"]
    shuffled = sum(report["sent"] + report["returned"] for report in rounds)

    def against(other):
        wall, cpu = (spread[clock] / other[clock] for clock in ("wall", "cpu"))
        return f"{wall:.1f}× ({cpu:.1f}× in CPU time)"

    figures = {
        "rounds": f"{len(rounds)}",
        "rows shuffled for each pair": f"{shuffled / PAIRS:.1f}",
        "a worker's peak": f"{spread['peak'] / 1e6:,.0f} MB of {LIMIT / 1e6:,.0f} MB",
        "the in-memory call's peak": f"{alone['peak'] / 1e6:,.0f} MB",
        "time": f"{spread['wall']:.0f} s ({spread['cpu']:.0f} s of CPU)",
        "time over the in-memory call's": against(alone),
        "time over that for a tenth of the pairs": against(tenth),
    }
    for label, text in figures.items():
        results.record("Dask, on two workers", f"{power(PAIRS)} pairs, {shape}: {label}", text)
