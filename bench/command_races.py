"""The commands that read tables, as whole processes."""

import sys
from functools import partial

import polars as pl
from race import OURS, race
from table_files import offsets_file, pairs_file, pairs_parquet, scored_file
from workloads import ROOTWARD, output_of, saved

SECTION = "Commands"
TENTHS, SCRIPT = "ten runs on 100,000 rows", "a script with pandas and SciPy"
CALL = "the same call from Python"
POLARS, PYARROW = "a script on polars and rootward, one thread", "a script on pyarrow and rootward"
ROWS, KEYS = 10**6, 500_000
MANY_ROWS, MANY_KEYS = 5 * 10**6, 10**6

PANDAS_AND_SCIPY = """
import sys
import numpy as np, pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

source, target = sys.argv[1:]
frame = pd.read_parquet(source)
codes, keys = pd.factorize(pd.concat([frame["left"], frame["right"]]))
graph = coo_array((np.ones(len(frame), bool), tuple(codes.reshape(2, -1))), (len(keys),) * 2)
labels = connected_components(graph, directed=False)[1]
firsts = np.unique(labels, return_index=True)[1]
table = {"key": keys, "set": labels, "representative": keys[firsts[labels]]}
pd.DataFrame(table).to_parquet(target, index=False)
"""

FROM_PYTHON = """
import sys
import pyarrow as pa, pyarrow.parquet as pq, rootward

source, target = sys.argv[1:]
found = rootward.cluster("left", "right", "p", data=pq.ParquetFile(source).read())
table = pa.RecordBatchReader.from_stream(found).read_all()
pq.write_table(table, target, use_dictionary=["set", "representative"])
"""


WITH_POLARS = """
import os, sys
os.environ["POLARS_MAX_THREADS"] = "1"
import polars as pl, rootward

source, target = sys.argv[1:]
frame = pl.read_csv(source)
call = rootward.cluster if "p" in frame.columns else rootward.components
pl.DataFrame(call(*frame.columns, data=frame)).write_csv(target)
"""

WITH_PYARROW = """
import sys
import pyarrow as pa, pyarrow.csv as csv, rootward

types = csv.ConvertOptions(column_types={"offset": pa.decimal128(18, 2)})
table = csv.read_csv(sys.argv[1], csv.ReadOptions(use_threads=False), convert_options=types)
repair = rootward.solve_keyed("from", "to", "offset", rootward.Real(), data=table).repair()
print(repair.wrong, repair.corrections, repair.at_least)
"""


@race(
    SECTION,
    "`rootward audit`, 10⁶ rows of text keys, 0.1% wrong, with the repair",
    {PYARROW: 1 / 1.3, TENTHS: None},
    rounds=2,
    answer=None,
)
def audit():
    large, small = offsets_file(ROWS), offsets_file(ROWS // 10)

    def run(path):
        return output_of(ROOTWARD, "audit", path, "--group", "real", status=1)

    return {
        OURS: lambda _: run(large),
        PYARROW: lambda _: output_of(sys.executable, "-c", WITH_PYARROW, large),
        TENTHS: lambda _: [run(small) for _ in range(10)],
    }


@race(
    SECTION,
    "`rootward audit`, 2·10⁵ rows, with 20 loops of 10⁵ to show",
    {PYARROW: None},  # The script finds no loops or rivals.
    rounds=2,
    answer=None,
)
def audit_of_long_loops():
    chain = (f"k{x},k{x + 1},1\n" for x in range(200_000))
    wrong = (f"k{4000 * x},k{4000 * x + 100_000},{x}\n" for x in range(20))
    path = saved("long-loops.csv", ["from,to,offset\n", *chain, *wrong])
    return {
        OURS: lambda _: output_of(ROOTWARD, "audit", path, "--group", "real", status=1),
        PYARROW: lambda _: output_of(sys.executable, "-c", WITH_PYARROW, path),
    }


def least_key_of_each_set(path):
    """What two tables of the same sets share, however they order and number them."""
    frame = (pl.read_csv if path.suffix == ".csv" else pl.read_parquet)(path).sort("key")
    return frame.select(pl.col("key").first().over("representative")).to_series().hash().to_numpy()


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


def against_polars(work, goal, make_file, *options):
    @race(
        SECTION,
        f"`rootward components`, 5·10⁶ {work}, CSV to CSV",
        {POLARS: 1 / goal},
        rounds=2,
        answer=least_key_of_each_set,
    )
    def prepare():
        return against_a_script(make_file(MANY_ROWS, MANY_KEYS), options, POLARS, WITH_POLARS)


against_polars("pairs of text keys", 1.3, pairs_file, "--header")
against_polars("pairs of integers", 1.3, partial(pairs_file, line="{},{}\n"), "--header")
against_polars("scored pairs", 1.3, partial(scored_file, suffix=".csv"), "--score", "p")
QUOTED = '"station{}","station{}"\n'
against_polars("pairs in quotes", 1.5, partial(pairs_file, line=QUOTED), "--header")


@race(SECTION, "`rootward components`, ten pairs", {POLARS: None}, answer=least_key_of_each_set)
def ten_pairs():
    path = saved("ten.csv", ["left,right\n", *(f"k{x},k{x // 2}\n" for x in range(10))])
    return against_a_script(path, ["--header"], POLARS, WITH_POLARS)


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
    return against_a_script(
        scored_file(ROWS, KEYS, ".parquet"), ["--score", "p"], CALL, FROM_PYTHON
    )
