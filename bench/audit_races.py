"""The commands that read tables, as whole processes."""

import sys

import pandas as pd
from race import OURS, race
from table_files import offsets_file, pairs_file, pairs_parquet, scored_parquet
from workloads import ROOTWARD, output_of

SECTION, READER = "Commands", "`list(csv.reader(file))`"
TENTHS, SCRIPT = "ten runs on 100,000 rows", "a script with pandas and SciPy"
CALL = "the same call from Python"
ROWS, KEYS = 10**6, 500_000

PANDAS_AND_SCIPY = """
import sys
import numpy as np, pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

source, target = sys.argv[1:]
is_csv = source.endswith(".csv")
frame = pd.read_csv(source) if is_csv else pd.read_parquet(source)
codes, keys = pd.factorize(pd.concat([frame["left"], frame["right"]]))
graph = coo_array((np.ones(len(frame), bool), tuple(codes.reshape(2, -1))), (len(keys),) * 2)
labels = connected_components(graph, directed=False)[1]
firsts = np.unique(labels, return_index=True)[1]
table = {"key": keys, "set": labels, "representative": keys[firsts[labels]]}
frame = pd.DataFrame(table)
(frame.to_csv if is_csv else frame.to_parquet)(target, index=False)
"""

FROM_PYTHON = """
import sys
import pyarrow as pa, pyarrow.parquet as pq, rootward

source, target = sys.argv[1:]
found = rootward.cluster("left", "right", "p", data=pq.ParquetFile(source).read())
table = pa.RecordBatchReader.from_stream(found).read_all()
pq.write_table(table, target, use_dictionary=["set", "representative"])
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


def least_key_of_each_set(path):
    """What two tables of the same sets share, however they order and number them."""
    frame = (pd.read_csv if path.suffix == ".csv" else pd.read_parquet)(path).sort_values("key")
    return frame.groupby("representative")["key"].transform("first").tolist()


def against_a_script(path, options, rival, script):
    """Each contender writes the sets in the format of `path`."""
    target = path.with_stem("sets")

    def run(*command):
        output_of(*command, target)
        return target

    return {
        OURS: lambda _: run(ROOTWARD, "components", path, *options, "--output"),
        rival: lambda _: run(sys.executable, "-c", script, path),
    }


@race(
    SECTION,
    "`rootward components`, 10⁶ pairs of text keys, CSV to CSV",
    {SCRIPT: 1.2},
    rounds=3,
    answer=least_key_of_each_set,
)
def components_of_csv():
    return against_a_script(pairs_file(ROWS, KEYS), ["--header"], SCRIPT, PANDAS_AND_SCIPY)


@race(
    SECTION,
    "`rootward components`, 10⁶ pairs of text keys, Parquet to Parquet",
    {SCRIPT: 2},
    rounds=3,
    answer=least_key_of_each_set,
)
def components_of_parquet():
    return against_a_script(pairs_parquet(ROWS, KEYS), [], SCRIPT, PANDAS_AND_SCIPY)


@race(
    SECTION,
    "`rootward components --score`, 10⁶ scored pairs of text keys, Parquet to Parquet",
    {CALL: 1 / 1.5},
    rounds=3,
    answer=least_key_of_each_set,
)
def scored_components():
    return against_a_script(scored_parquet(ROWS, KEYS), ["--score", "p"], CALL, FROM_PYTHON)
