"""`rootward.dask.components` on Dask's local schedulers, against `rootward.components`."""

import gc
import math

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from dask_graphs import SHAPES, graph, in_memory, listed

pytestmark = pytest.mark.slow


def split(pairs, partitions):
    return dd.from_pandas(pairs, npartitions=partitions)


def from_parts(parts, meta=None):
    meta = parts[0][:0] if meta is None else meta
    return dd.from_map(lambda i: parts[i], range(len(parts)), meta=meta, enforce_metadata=False)


def run(rw, frame):
    return listed(rw.dask.components(frame, "a", "b"))


@pytest.mark.parametrize("partitions", [1, 2, 7])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_and_partitionings(rw, shape, partitions):
    pairs = graph(shape, 600)
    assert run(rw, split(pairs, partitions)) == in_memory(rw, pairs)


def test_sparse_pairs_with_loops_and_repeats(rw):
    pairs = pd.DataFrame(np.random.default_rng(0).integers(0, 500, (300, 2)), columns=["a", "b"])
    pairs = pd.concat([pairs, pairs[:40], pd.DataFrame({"a": [-5, 3], "b": [-5, 3]})])
    parts = [pairs[:0], pairs[:1], pairs[1:100], pairs[:0], pairs[100:200], pairs[200:]]
    assert run(rw, from_parts(parts)) == in_memory(rw, pairs)


def test_text_is_taken_as_it_is_and_ordered_as_in_python(rw):
    words = ["", " ", "a", "a ", "A", "a\0", "a\0b", "é", "e\u0301", "\uffff", "😀", "nan", "None"]
    pairs = graph("clustered", 400).map(lambda n: words[n % 13] + "1" * (n // 13))
    assert run(rw, split(pairs, 4)) == in_memory(rw, pairs)


def test_long_text_that_differs_only_near_its_end(rw):
    tails = ["", "\0", "\0" * 9, "a", "é", "a" * 8, "a" * 8 + "\0"]
    pairs = graph("clustered", 400).map(lambda n: f"{n // 7:x>{n // 70 * 5}}{tails[n % 7]}")
    assert run(rw, split(pairs, 4)) == in_memory(rw, pairs)


def test_text_whose_hashes_tie(rw, monkeypatch):
    hashed = pd.util.hash_array
    monkeypatch.setattr(pd.util, "hash_array", lambda keys, **options: hashed(keys, **options) % 16)
    pairs = graph("random", 200).astype(str)
    assert run(rw, split(pairs, 3)) == in_memory(rw, pairs)


@pytest.mark.parametrize(
    ("a", "b", "base", "expected"),
    [
        ("int64", "int64", -(2**63), "int64"),
        ("uint64", "uint64", 2**64 - 100, "uint64"),
        ("int64", "uint64", 2**62, "int64"),
        ("Int64", "Int64", 2**62, "Int64"),
        ("uint8", "uint8", 0, "uint8"),
        ("int32", "int64[pyarrow]", 0, "int64"),
        ("category", "int64", 2**62, "int64"),
        ("object", "object", 2**62, "int64"),
    ],
)
def test_integers_never_pass_through_floats(rw, a, b, base, expected):
    pairs = graph("clustered", 80).astype(object) + base
    with dask.config.set({"dataframe.convert-string": False}):
        found = rw.dask.components(split(pairs, 2).astype({"a": a, "b": b}), "a", "b")
        assert listed(found) == in_memory(rw, pairs)
    assert list(map(str, found.dtypes)) == [expected] * 2


def test_a_signed_column_beside_the_largest_unsigned_keys(rw):
    pairs = pd.DataFrame({"a": [1, 2, 3], "b": np.array([2**64 - 1, 2**64 - 2, 2**64 - 1], "u8")})
    assert run(rw, split(pairs, 2)) == [(1, 1), (2, 2), (3, 1), (2**64 - 2, 2), (2**64 - 1, 1)]


@pytest.mark.parametrize(
    "kind", [object, "category", "string", pd.ArrowDtype(pa.string())], ids=str
)
def test_kinds_of_text(rw, kind):
    pairs = graph("clustered", 40).astype(str)
    with dask.config.set({"dataframe.convert-string": False}):
        assert run(rw, split(pairs, 2).astype({"a": kind})) == in_memory(rw, pairs)


@pytest.mark.parametrize("kind", ["int64", "string", "float64"])
def test_an_empty_frame(rw, kind):
    assert run(rw, from_parts([pd.DataFrame({"a": [], "b": []}, dtype=kind)] * 2)) == []


def test_any_names_and_other_columns(rw):
    frame = split(pd.DataFrame({"to": [5, 6], 0: [4, 5], "key": [None, 0.5]}), 2)
    assert listed(rw.dask.components(frame, "to", 0)) == [(4, 4), (5, 4), (6, 4)]
    assert listed(rw.dask.components(frame, "to", "to")) == [(5, 5), (6, 6)]


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ([1, 2, 3, 4], [1, 2, 3, None], "column 'b', partition 1, row 1: the key is missing"),
        (pd.array([1, 2, None, 4]), [1, 2, 3, 4], "'a', partition 1, row 0: the key is missing"),
        (["x", None, "y", "z"], list("wxyz"), "'a', partition 0, row 1: the key is missing"),
        ([1, 2], ["1", "2"], "'b' holds text but column 'a' holds integers"),
        ([1, 2], [1.0, 2.0], "'b', partition 0: keys must be integers or text, not double"),
        ([True, False], [1, 2], "not bool"),
        ([-1, 2], np.array([1, 2**63], "u8"), "'a' holds negative keys and column 'b'"),
    ],
)
def test_bad_keys(rw, a, b, message):
    with pytest.raises(TypeError, match=message):
        rw.dask.components(split(pd.DataFrame({"a": a, "b": b}), 2), "a", "b")


@pytest.mark.parametrize(
    ("odd", "message"), [(None, "row 1: the key is missing"), (2.0**60, "not double"), ("x", "all")]
)
def test_a_partition_that_is_not_as_declared(rw, odd, message):
    parts = [pd.DataFrame({"a": [1, 2], "b": [3, last]}) for last in (4, odd)]
    with (
        dask.config.set({"dataframe.convert-string": False}),
        pytest.raises(TypeError, match=f"'b', partition 1.*{message}"),
    ):
        rw.dask.components(from_parts(parts), "a", "b")


def test_bad_arguments(rw):
    pairs = graph("chain", 4)
    with pytest.raises(KeyError, match=r"no column 'c': the table has \['a', 'b'\]"):
        rw.dask.components(split(pairs, 1), "a", "c")
    with pytest.raises(TypeError, match=r"use rootward\.components"):
        rw.dask.components(pairs, "a", "b")


def test_without_the_extra_the_import_says_what_to_install(python):
    program = """
import sys
sys.modules["dask"] = None
from rootward import *
try:
    import rootward.dask
except ImportError as error:
    print(error)
"""
    assert 'pip install ".[dask]"' in python(program)


@pytest.mark.parametrize("shape", ["random", "chain", "shuffled chain", "hub"])
def test_one_giant_set_takes_few_rounds_and_no_large_task(rw, monkeypatch, rounds, shape):
    partitions, rows, sizes = 24, 500, []
    opened = rw.dask._steps._opened  # Every step after the first reads its parcels through this.
    monkeypatch.setattr(
        rw.dask._steps,
        "_opened",
        lambda parcels, **types: sizes.append(parcels["rows"].sum()) or opened(parcels, **types),
    )
    pairs = graph(shape, partitions * rows)
    assert run(rw, split(pairs, partitions)) == in_memory(rw, pairs)
    assert max(sizes) <= 2 * rows
    assert 2 <= len(rounds()) <= 2 + math.log(2 * partitions, 1.5)


@pytest.mark.parametrize(("partitions", "senders"), [(1, 3), (4, 1), (257, 2)])
def test_parcels_go_where_they_are_addressed(rw, partitions, senders):
    rows = pd.DataFrame({"key": range(900), "to": np.arange(900, dtype="u4") ** 2 // 7})
    steps = rw.dask._steps
    packed = split(rows, 3).map_partitions(steps.packed, partitions, meta=steps.packed(rows[:0], 1))
    sent = rw.dask._rounds._delivered(packed, partitions, senders)
    for place, parcels in enumerate(dask.compute(*sent.to_delayed())):
        keys = steps._opened(parcels, key=pa.int64())["key"].to_pylist()
        assert sorted(keys) == rows["key"][rows["to"] % partitions == place].tolist()
        assert parcels["sender"].repeat(parcels["rows"]).tolist() == [key // 300 for key in keys]
    assert sent.npartitions == partitions


def test_rounds_wait_on_disk_and_go_with_the_result(rw, tmp_path):
    found = rw.dask.components(split(graph("random", 600), 5), "a", "b")
    keys = found["key"] + 0
    del found
    gc.collect()
    [folder] = {path.parent for path in tmp_path.rglob("*") if path.is_file()}
    assert folder.name.startswith("rootward-")
    assert keys.max().compute() == 299
    del keys
    gc.collect()
    assert list(tmp_path.glob("rootward-*")) == []
