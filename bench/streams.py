"""One call on a stream of pairs, in a process of its own so that its peak memory can be read.

Usage: python streams.py CALL SOURCE IDS KEYS PAIRS. It needs Linux.
"""

import json
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from workloads import output_of

BATCH, FILE_ROWS = 1 << 18, 10**6
SET_SIZE = 8  # of the planted sets, whose keys are consecutive

IDS = {
    "row numbers": pa.array,
    "sparse integers": lambda keys: pa.array(keys * 0x2545F4914F6CDD1D),  # Odd, so none collide.
    "text of 20 bytes": lambda keys: pc.utf8_lpad(pa.array(keys).cast(pa.string()), 20, "0"),
}


class Cost(NamedTuple):
    seconds: float  # less those spent in making up the pairs
    processor_seconds: float  # the same, summed over the threads
    peak: int  # the process's resident bytes
    growth: int  # the same, beyond what it held before the call


def measured(call, source, ids, keys, pairs):
    return Cost(
        *json.loads(output_of(sys.executable, __file__, call, source, ids, str(keys), str(pairs)))
    )


def clocks():
    return np.array([time.perf_counter(), time.process_time()])


class RandomPairs:
    """Pairs within the planted sets, in no order. One in twenty has a low score."""

    def __init__(self, ids, keys, pairs):
        self.ids, self.keys, self.pairs, self.seconds = ids, keys, pairs, np.zeros(2)

    def reader(self, rows=BATCH):
        schema = self._batch(np.random.default_rng(0), 0).schema
        return pa.RecordBatchReader.from_batches(schema, self._batches(rows))

    def _batches(self, rows):
        draws = np.random.default_rng(0)
        for start in range(0, self.pairs, rows):
            started = clocks()
            batch = self._batch(draws, min(rows, self.pairs - start))
            self.seconds += clocks() - started
            yield batch

    def _batch(self, draws, rows):
        a = draws.integers(0, self.keys, rows)
        b = a ^ draws.integers(1, SET_SIZE, rows, np.int8)
        score = np.minimum(10 * draws.random(rows), draws.uniform(0.5, 1, rows))
        return pa.record_batch({"a": self.ids(a), "b": self.ids(b), "score": score})


def opened(source, pairs, folder):
    """The pairs as `data`. All but the reader read them from a folder of Parquet files."""
    if source == "a reader":
        return pairs.reader()
    for place, batch in enumerate(pairs.reader(FILE_ROWS)):
        pq.write_table(pa.table(batch), f"{folder}/{place:04}.parquet", use_dictionary=False)
    pairs.seconds[:] = 0
    module, function, path = {
        "a data set": ("pyarrow.dataset", "dataset", folder),
        "DuckDB": ("duckdb", "read_parquet", f"{folder}/*.parquet"),
        "polars": ("polars", "scan_parquet", f"{folder}/*.parquet"),
        "Dask": ("dask.dataframe", "read_parquet", folder),
    }[source]
    return getattr(import_module(module), function)(path)


def resident(field):
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def main(call, source, ids, keys, rows):
    rootward = import_module("rootward")
    pairs, names = RandomPairs(IDS[ids], keys, rows), ["a", "b", "score"]
    work = partial(getattr(rootward, call), *names[: 2 + (call == "cluster")])
    work(data=RandomPairs(IDS[ids], 80, 200).reader())  # Its imports are not what is measured.
    with TemporaryDirectory() as folder:
        data = opened(source, pairs, folder)
        pa.default_memory_pool().release_unused()
        Path("/proc/self/clear_refs").write_text("5")  # This resets the peak.
        before, started = resident("VmRSS"), clocks()
        found = work(data=data)
        seconds, peak = clocks() - started - pairs.seconds, resident("VmHWM")
    if call == "components":
        check(found, next(pairs.reader(BATCH if source == "a reader" else FILE_ROWS)), keys)
    print(json.dumps(Cost(*seconds, peak, peak - before)))


def check(found, batch, keys):
    """The planted sets have pairs enough that nearly all are whole, and no two are ever joined."""
    assert found.sizes.max() == SET_SIZE
    assert 0.999 < found.n_sets / (keys / SET_SIZE) < 1.02
    assert np.array_equal(found.labels_of(batch["a"]), found.labels_of(batch["b"]))


if __name__ == "__main__":
    main(*sys.argv[1:4], *map(int, sys.argv[4:]))
