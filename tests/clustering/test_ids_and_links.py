"""Representatives, members, stable ids, and `link_rows`."""

from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from key_columns import pl
from limits import duckdb
from naive_clusters import naive_stable_ids, pairs_that_share_a_value


@pytest.mark.parametrize(
    ("key", "dtype"),
    [(int, np.int64), (str, object), (lambda n: ("x", n), object), (lambda n: n + 2**63, object)],
)
def test_representatives_and_members(rw, key, dtype):
    def keys(*numbers):
        return list(map(key, numbers))

    found = rw.components(keys(5, 7, 3), keys(3, 8, 1), keys=keys(9, 3))
    leaders = found.representatives_of(keys(1, 8, 9, 1))
    assert (leaders.tolist(), leaders.dtype) == (keys(3, 7, 9, 3), dtype)
    assert [found.members(x) for x in keys(1, 9)] == [keys(3, 5, 1), keys(9)]
    assert found.representatives_of([]).shape == (0,)
    with pytest.raises(KeyError, match="row 1"):
        found.representatives_of(keys(1, 2))
    with pytest.raises(KeyError):
        found.members(key(2))


@given(
    pairs=st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)), max_size=12),
    old=st.dictionaries(st.integers(0, 17), st.integers(-2, 5)),
)
def test_stable_ids_against_the_naive_oracle(rw, pairs, old):
    found = rw.components([x for x, _ in pairs], [y for _, y in pairs])
    ids, next_id = found.stable_ids(list(old), list(old.values()), 8)
    assert (ids.tolist(), next_id) == naive_stable_ids(found.keys, found.labels.tolist(), old, 8)
    assert (ids.dtype, type(next_id)) == (np.int64, int)
    again, same_next = found.stable_ids(found.keys, ids, next_id)
    assert (again.tolist(), same_next) == (ids.tolist(), next_id)


@pytest.mark.parametrize(
    "keys",
    [
        ["a", "b", "c", "d"],
        ["9", "zz", "10", "11"],
        [-5, 9, 0, 1],
        [("x", 1), ("z", 0), ("x", 2), ("y", 0)],
        [7, "z", "a", "b"],
    ],
)
def test_ids_follow_the_least_keys_in_any_order_of_the_rows(rw, keys):
    """`keys[0]` is the least. It is paired with `keys[1]`."""
    for rows in permutations([keys[1::-1], keys[2:]]):
        found = rw.components(*zip(*rows, strict=True))
        for old_keys, old_ids in ([], []), (keys, [5] * 4):
            ids, _ = found.stable_ids(old_keys, old_ids, 5 + bool(old_keys))
            assert list(map(dict(zip(found.keys, ids, strict=True)).get, keys)) == [5, 5, 6, 6]


def test_keys_with_no_order_get_ids_as_they_appear(rw):
    found = rw.components([], [], keys=[frozenset("b"), frozenset("a"), 2, 1])
    assert found.stable_ids([], [], 0)[0].tolist() == [2, 3, 1, 0]


def test_an_old_key_that_is_listed_twice_counts_once(rw):
    found = rw.components(["a", "b"], ["b", "c"])
    assert found.stable_ids(list("aaabc"), [1, 1, 1, 2, 2], 3)[0].tolist() == [2, 2, 2]


@pytest.mark.parametrize(
    ("keys", "ids", "next_id", "error", "message"),
    [
        (["a", "gone"], [1, 5], 5, ValueError, "row 1: the old id 5"),
        (["a"], np.array([2**63], "u8"), 5, ValueError, "row 0: the old id"),
        (["a", "a"], [1, 2], 5, ValueError, "'a' has two ids"),
        (["a", "b"], pd.Series([1, None]), 5, TypeError, "row 1: the old id is missing"),
        (["a", "b"], [1, 1.5], 5, TypeError, "row 1"),
        (["a", None], [1, 2], 5, TypeError, "row 1: the key is missing"),
        (np.array([1, 2]), [1, 2], 5, TypeError, "`old_keys` holds numbers where the pairs hold"),
        (["a"], [1, 2], 5, ValueError, "differ in length"),
        ([], [], 2**63 - 1, ValueError, "within int64"),
        ([], [], 1.0, TypeError, "integer"),
    ],
)
def test_bad_old_ids(rw, keys, ids, next_id, error, message):
    found = rw.components(["a"], ["b"])
    with pytest.raises(error, match=message):
        found.stable_ids(keys, ids, next_id)
    assert found.keys == ["a", "b"]


def in_two_chunks(columns):
    return pa.table(columns).to_reader(max_chunksize=5)


TABLES = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "categories": lambda columns: pd.DataFrame(columns).astype("category"),
    "stream": in_two_chunks,
    **({"duckdb": lambda columns: duckdb.from_arrow(pa.table(columns))} if duckdb else {}),
    **({"polars": pl.LazyFrame} if pl else {}),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("max_bucket", [None, 1, 2, 3])
def test_link_rows_against_networkx(rw, table, max_bucket):
    draws = np.random.default_rng(max_bucket or 0)
    values = [[None, None, "", *"abcdefgh", "long enough for a buffer"], [None, None, *range(20)]]
    for _ in range(5):
        columns = [[pool[place] for place in draws.integers(0, len(pool), 16)] for pool in values]
        graph = nx.Graph(pairs_that_share_a_value(columns, max_bucket))
        graph.add_nodes_from(range(16))
        firsts = [min(nx.node_connected_component(graph, row)) for row in range(16)]
        data = table({"email": columns[0], "phone": columns[1]})
        labels = rw.link_rows(data, ["email", "phone"], max_bucket=max_bucket)
        assert labels.tolist() == pd.factorize(np.array(firsts))[0].tolist()


def test_link_rows_on_columns_together(rw):
    data = {"name": ["a", "a", "a", "", "", "b", "b"], "born": [1, 2, 1, 3, 3, None, None]}
    for table in data, pa.table(data):
        labels = rw.link_rows(table, [["name", "born"]], max_bucket=None)
        assert labels.tolist() == [0, 1, 0, 2, 3, 4, 5]
    for blank in ("a", ""), b"":
        assert rw.link_rows({"x": [blank] * 2}, ["x"], max_bucket=None).tolist() == [0, 1]


def test_values_in_different_columns_are_not_shared(rw):
    data = {"x": ["a", "b"], "y": ["b", "a"]}
    assert rw.link_rows(data, ["x", "y"], max_bucket=9).tolist() == [0, 1]
    assert rw.link_rows({"email": []}, "email", max_bucket=9).tolist() == []


def test_bad_arguments_of_link_rows(rw):
    data = {"x": [1, 1], "y": [1]}
    for columns, options, error in [
        (["x"], {}, TypeError),
        (["x"], {"max_bucket": 0}, ValueError),
        ([], {"max_bucket": 2}, ValueError),
        (["z"], {"max_bucket": 2}, KeyError),
        (["x", "y"], {"max_bucket": 2}, ValueError),
    ]:
        with pytest.raises(error):
            rw.link_rows(data, columns, **options)


@pytest.mark.parametrize("step", [1, -1])
def test_a_blank_field_joins_nothing_wherever_plain_text_stands(rw, step):
    cells = ["x", ("a", ""), ("a", "")][::step]
    assert rw.link_rows({"e": cells}, ["e"], max_bucket=9).tolist() == [0, 1, 2]
