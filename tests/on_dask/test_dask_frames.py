"""Frames that have passed through Dask's optimiser, as users' frames have."""

from contextlib import nullcontext

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask_clusters import two_workers
from dask_graphs import graph, in_memory, listed
from manual import examples_of

pytestmark = pytest.mark.slow

APART = pd.DataFrame({"a": np.arange(0, 2000, 2), "b": np.arange(1, 2000, 2)})


@pytest.fixture(scope="module", params=["local", "cluster"])
def scheduler(rw, request, tmp_path_factory):
    """While a client is open, Dask uses it."""
    is_local = request.param == "local"
    with nullcontext() if is_local else two_workers(tmp_path_factory.mktemp("cluster")):
        yield


def written(folder, pairs, files):
    """With a third column, which makes the optimiser read several files as one partition."""
    wide = pairs.assign(note=["a long remark " * 9 + str(row) for row in range(len(pairs))])
    for number, rows in enumerate(np.array_split(np.arange(len(wide)), files)):
        wide.iloc[rows].to_parquet(folder / f"part-{number}.parquet", index=False)
    return dd.read_parquet(folder)


def grouped(frame):
    return frame.groupby(["a", "b"]).size().reset_index()


def merged(frame):
    wanted = dd.from_pandas(pd.DataFrame({"b": np.arange(0, 400, 3), "x": 1}), npartitions=3)
    return frame.merge(wanted, on="b")


STEPS = {
    "read": lambda frame: frame,
    "filtered": lambda frame: frame[frame["a"] % 3 > 0],
    "filtered to nothing": lambda frame: frame[frame["a"] < 0],
    "grouped": grouped,
    "merged": merged,
    "repartitioned": lambda frame: frame.repartition(npartitions=5),
    "deduplicated": lambda frame: frame.drop_duplicates(["a", "b"]),
    "sorted": lambda frame: frame.sort_values("b"),
    "stacked": lambda frame: dd.concat([frame, frame.rename(columns={"a": "b", "b": "a"})]),
    "all in turn": lambda frame: grouped(merged(frame[frame["a"] > 9])).repartition(npartitions=3),
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_against_components_in_memory(rw, scheduler, tmp_path_factory, step):
    frame = step(written(tmp_path_factory.mktemp("pairs"), graph("clustered", 800), files=4))
    assert listed(rw.dask.components(frame, "a", "b")) == in_memory(rw, frame.compute())


def test_twenty_partitions_that_a_groupby_makes_fewer(rw, scheduler):
    frame = grouped(dd.from_pandas(APART, npartitions=20))
    assert listed(rw.dask.components(frame, "a", "b")) == [(x, x & ~1) for x in range(2000)]


def test_two_files_with_a_third_column(rw, scheduler, tmp_path_factory):
    frame = written(tmp_path_factory.mktemp("pairs"), APART, files=2)
    assert listed(rw.dask.components(frame, "a", "b")) == [(x, x & ~1) for x in range(2000)]


@pytest.mark.parametrize(
    ("declared", "key"), [("int32", 2**32 + 1), ("uint64", -1), ("int64", 2**63), ("UInt8", 256)]
)
def test_a_later_file_whose_keys_do_not_fit_the_first_ones_type(
    rw, scheduler, tmp_path_factory, declared, key
):
    folder = tmp_path_factory.mktemp("pairs")
    pd.DataFrame({"a": [1], "b": [2]}, dtype=declared).to_parquet(folder / "0.parquet")
    pd.DataFrame({"a": [key], "b": [9]}).to_parquet(folder / "1.parquet")
    with pytest.raises(TypeError, match=f"'a', partition 1: the key {key} does not fit"):
        rw.dask.components(dd.read_parquet(folder), "a", "b")


def test_the_manuals_recipe_for_scored_pairs(rw, tmp_path_factory):
    recipe = examples_of("dask.md")["cluster_on_dask"]
    pairs = graph("clustered", 900).astype(str)
    pairs["p"] = np.random.default_rng(0).choice([0.1, 0.3, 0.6, 0.7, 0.9], len(pairs))
    found = recipe(written(tmp_path_factory.mktemp("pairs"), pairs, files=3)).compute()
    whole = rw.cluster("a", "b", "p", data=pairs[::-1])
    expected = {frozenset(whole.members(key)) for key in found["key"]}
    assert set(found.groupby("representative")["key"].agg(frozenset)) == expected
    assert len(whole.overruled) > 50 and len(found) >= whole.sizes[whole.sizes > 1].sum()
