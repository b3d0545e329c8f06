"""The commands that read tables, as whole processes."""

import sys

import pyarrow.parquet as pq
from race import OURS, race
from table_files import offsets_file, pairs_file, pairs_parquet
from workloads import ROOTWARD, output_of

SECTION, READER = "Commands", "`list(csv.reader(file))`"
TENTHS, SCRIPT = "ten runs on 100,000 rows", "a script with pandas and SciPy"
ROWS, KEYS = 10**6, 500_000

PANDAS_AND_SCIPY = """
import sys
import numpy as np, pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

frame = pd.read_parquet(sys.argv[1])
codes, keys = pd.factorize(pd.concat([frame["left"], frame["right"]]))
graph = coo_array((np.ones(len(frame), bool), tuple(codes.reshape(2, -1))), (len(keys),) * 2)
labels = connected_components(graph, directed=False)[1]
firsts = np.unique(labels, return_index=True)[1]
table = {"key": keys, "set": labels, "representative": keys[firsts[labels]]}
pd.DataFrame(table).to_parquet(sys.argv[2])
"""


def read_with_csv(path):
    program = "import csv, os, sys; rows = list(csv.reader(open(sys.argv[1], newline='')))"
    return lambda _: output_of(sys.executable, "-c", f"{program}; os._exit(0)", path)


@race(
    SECTION,
    "`rootward audit`, 10⁶ rows of text keys, 0.1% wrong, with the repair",
    {READER: 1 / 4, TENTHS: None},
    rounds=3,
    answer=None,
)
def audit():
    large, small = offsets_file(ROWS), offsets_file(ROWS // 10)

    def run(path):
        return output_of(ROOTWARD, "audit", path, "--group", "real", status=1)

    return {
        OURS: lambda _: run(large),
        READER: read_with_csv(large),
        TENTHS: lambda _: [run(small) for _ in range(10)],
    }


@race(
    SECTION,
    "`rootward components`, 10⁶ pairs of text keys, CSV to CSV",
    {READER: 1 / 2},
    rounds=3,
    answer=None,
)
def components_of_csv():
    path = pairs_file(ROWS, KEYS)
    return {
        OURS: lambda _: output_of(ROOTWARD, "components", path, "--header"),
        READER: read_with_csv(path),
    }


def least_key_of_each_set(path):
    """What two tables of the same sets share, however they order and number them."""
    frame = pq.read_table(path).to_pandas().sort_values("key")
    return frame.groupby("representative")["key"].transform("first").tolist()


@race(
    SECTION,
    "`rootward components`, 10⁶ pairs of text keys, Parquet to Parquet",
    {SCRIPT: 2},
    rounds=3,
    answer=least_key_of_each_set,
)
def components_of_parquet():
    path = pairs_parquet(ROWS, KEYS)
    target = path.with_name("sets.parquet")

    def run(*command):
        output_of(*command, target)
        return target

    return {
        OURS: lambda _: run(ROOTWARD, "components", path, "--output"),
        SCRIPT: lambda _: run(sys.executable, "-c", PANDAS_AND_SCIPY, path),
    }
