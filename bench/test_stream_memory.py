"""The resident memory of calls that read `data=` a batch at a time."""

import sys

import pytest
from backends import using
from race import power
from streams import IDS, measured

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's record of the peak")


@pytest.fixture(autouse=True)
def compiled():
    with using("compiled"):
        yield


@pytest.mark.parametrize("source", ["a reader", "a data set", "DuckDB", "polars", "Dask"])
def test_ten_times_the_pairs(results, source, keys=10**6, pairs=5 * 10**6):
    few, many = (
        measured("components", source, "sparse integers", keys, rows).growth
        for rows in (pairs, 10 * pairs)
    )
    label = f"`components` from {source}, {power(keys)} keys: {power(pairs)} pairs; ten times that"
    results.memory[label] = f"{few >> 20} MB; {many >> 20} MB"


@pytest.mark.parametrize("ids", IDS)
def test_bytes_a_key(results, ids, sizes=(3_200_000, 4_000_000, 5_000_000)):
    """The index doubles somewhere between these sizes."""
    costs = [measured("components", "a reader", ids, n, 3 * n).growth / n for n in sizes]
    label = f"`components` from a reader, {ids}: peak bytes a key"
    results.memory[label] = f"{min(costs):.0f} to {max(costs):.0f}"


def test_bytes_a_scored_pair(results, keys=6 * 10**6, pairs=4 * 10**7):
    cost = measured("cluster", "a data set", "sparse integers", keys, pairs)
    label = f"`cluster` from a data set, {power(pairs)} pairs of {power(keys)} keys"
    results.memory[f"{label}: peak bytes a pair"] = f"{cost.growth / pairs:.0f}"
