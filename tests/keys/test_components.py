import copy
import pickle
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from key_columns import ARROW_UUID, pl
from limits import HAS_PANDAS_3
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

NAMES = {
    "sparse": lambda n: np.random.default_rng(1).integers(0, 2**64, n, np.uint64),
    "multiples of 2**32": lambda n: np.arange(n) << 32,
    "shared prefix": lambda n: np.array([f"{'x' * 40}{i}" for i in range(n)]),
}


@pytest.mark.parametrize("names", NAMES.values(), ids=NAMES)
def test_against_scipy(rw, names, n=100_000, pairs=70_000):
    ends = np.random.default_rng(0).integers(0, n, (pairs, 2))
    names = pa.array(names(n))
    a, b = (names.take(column.copy()) for column in ends.T)
    found = rw.components(pa.chunked_array([a[:1000], a[1000:]]), b)

    count, theirs = connected_components(coo_array((np.ones(pairs), ends.T), (n, n)), False)
    order = pd.unique(ends.ravel())
    labels = pd.factorize(theirs[order])[0]
    assert found.keys == names.take(order).to_pylist()
    assert np.array_equal(found.labels, labels)
    assert np.array_equal(found.sizes, np.bincount(labels))
    assert found.n_sets == count - (n - len(order))
    assert found.labels.dtype == found.sizes.dtype == found.labels_of(a).dtype == np.int64
    table = pa.table(found).to_pandas()
    assert table["representative"].equals(table.groupby("set")["key"].transform("first"))


def test_short_lists_give_what_any_other_column_does(rw):
    usual = [0, 1, -7, 2**70, "", "a", "é", "\ud800", (1, "a"), ()]
    unusual = [None, 1.0, True, float("nan"), b"a", (1, None), [], np.int64(1), date(2024, 1, 1)]

    def outcome(a, b, keys):
        try:
            found = rw.components(a, b, keys=keys)
        except (TypeError, ValueError) as error:
            return type(error), str(error)
        return repr(found.keys), found.labels.tolist(), found.n_sets

    for seed in range(500):
        draws = random.Random(seed)
        pool = draws.sample(usual, draws.randint(1, 8)) + draws.sample(unusual, seed % 3 // 2)
        rows = draws.randrange(8)
        a, b = (draws.choices(pool, k=count) for count in (rows, rows + (seed % 20 == 0)))
        keys = draws.choice([None, [], draws.choices(pool, k=3)])
        expected = outcome(iter(a), iter(b), keys)
        assert outcome(a, draws.choice([list, tuple])(b), keys) == expected, seed


def test_keys_come_first(rw):
    found = rw.components(["a", "c"], ["b", "a"], keys=["z", "c", "z"])
    assert (found.keys, found.labels.tolist()) == (["z", "c", "a", "b"], [0, 1, 1, 1])
    assert (repr(found), len(found)) == ("<Components: 4 keys, 2 sets>", 4)


def test_keys_may_be_a_set_or_a_dict_but_pairs_may_not(rw):
    for keys in {"z"}, {"z": 1}, {"z": 1}.keys():
        assert rw.components([], [], keys=keys).keys == list(rw.KeyedUnionFind(keys)) == ["z"]
    for keys in {"z"}, {"z": 1}:
        with pytest.raises(TypeError, match="expected a column"):
            rw.components(keys, ["a"])


def test_nothing(rw):
    found = rw.components([], [])
    assert (found.keys, found.n_sets, found.sizes.size, found.labels_of([]).size) == ([], 0, 0, 0)
    assert pa.table(found).shape == (0, 3)


def test_results_cannot_spoil_it(rw):
    found = rw.components(["a"], ["b"], keys=["z"])
    found.keys.clear()
    found.labels[:] = found.sizes[:] = 9
    for same in found, copy.copy(found), pickle.loads(pickle.dumps(found)):
        assert same.labels_of(["b", "z"]).tolist() == [1, 0]
        assert pa.table(same)["representative"].to_pylist() == ["z", "a", "a"]


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ([-5, 2**62 + 1, 0], pa.int64()),
        ([5, 2**64 - 1, 0], pa.uint64()),
        ([-5, 2**64, 0], pa.decimal128(38, 0)),
        (["", "é" * 30, "a"], pa.large_string()),
        ([b"", b"\0", b"a"], pa.large_binary()),
        ([0.5, 2, -1.0], pa.float64()),
        ([Decimal("-1.25"), Decimal("1e3"), 7], pa.decimal128(38, 2)),
        ([date(2024, 1, day) for day in (1, 2, 3)], pa.date32()),
        ([datetime(2024, 1, day) for day in (1, 2, 3)], pa.timestamp("us")),
        ([datetime(2024, 1, day, tzinfo=UTC) for day in (1, 2, 3)], pa.timestamp("us", "UTC")),
        ([timedelta(day) for day in (-1, 2, 3)], pa.duration("us")),
        ([time(hour) for hour in (1, 2, 3)], pa.time64("us")),
        *([([UUID(int=n << 64) for n in (1, 2, 3)], ARROW_UUID)] if ARROW_UUID else []),
    ],
    ids=str,
)
def test_as_a_table(rw, keys, kind):
    found = rw.components(keys[2:], keys[1:2], keys=keys)
    expected = {"key": keys, "set": [0, 1, 1], "representative": [keys[0], keys[1], keys[1]]}
    table = pa.table(found)
    table.validate(full=True)
    assert (table.to_pydict(), table.schema.types) == (expected, [kind, pa.int64(), kind])
    if kind is not ARROW_UUID:  # which these two show as bytes
        frame = pd.DataFrame.from_arrow(found) if HAS_PANDAS_3 else table.to_pandas()
        assert frame.to_dict("list") == expected
        assert not pl or pl.DataFrame(found).to_dict(as_series=False) == expected


def test_a_table_of_tuples_has_structs(rw):
    table = pa.table(rw.components([(1, "a")], [(2, "b")]))
    assert table["key"].to_pylist() == [{"f0": 1, "f1": "a"}, {"f0": 2, "f1": "b"}]
    assert table["representative"].to_pylist() == [{"f0": 1, "f1": "a"}] * 2


def test_a_table_keeps_the_zone(rw):
    times = pa.array([0, 1_730_611_800, 1_730_615_400], pa.timestamp("s", "America/New_York"))
    for column in times, times.to_pandas():
        table = pa.table(rw.components(column, column))
        assert table["key"].equals(
            pa.chunked_array([times.cast(pa.timestamp("us", times.type.tz))])
        )


@pytest.mark.parametrize(
    "keys",
    [
        [1, "1"],
        [0.5, 2**53 + 1],
        [0, 10**38],
        [(1,), (1, 2)],
        ["a", "\ud800"],
        [date(2024, 1, 1), time(1)],
        [frozenset()],
    ],
    ids=ascii,
)
def test_keys_that_fit_no_one_arrow_type(rw, keys):
    with pytest.raises(TypeError, match="no one Arrow type"):
        pa.table(rw.components(keys, keys))


def test_threads_share_one_result(rw, in_threads):
    keys = pa.array(map(str, range(20_000)))
    found = rw.components(keys, keys)
    for labels in in_threads(*[lambda: found.labels_of(keys)] * 4):
        assert np.array_equal(labels, np.arange(len(keys)))


@pytest.mark.parametrize(
    ("values", "kind"), [([1], pa.int64()), (["a"], pa.large_string())], ids=["integers", "text"]
)
def test_empty_columns_give_a_table_of_their_type(rw, values, kind):
    column = pa.array(values)
    forms = [
        np.array(values)[:0],
        pd.Series(values, dtype=None if HAS_PANDAS_3 else pd.ArrowDtype(column.type))[:0],
        column[:0],
        column.dictionary_encode()[:0],
    ]
    forms += [pa.chunked_array([], column.type), *([pl.Series(values)[:0]] if pl else [])]
    for empty in forms:
        for found in rw.components(empty, empty), rw.components([], [], keys=empty):
            for same in found, pickle.loads(pickle.dumps(found)):
                assert pa.table(same).schema.types == [kind, pa.int64(), kind]
                assert (len(pa.table(same)), same.keys) == (0, [])
    assert pa.table(rw.components(forms[0], forms[0], keys=[0.5]))["key"].to_pylist() == [0.5]


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ([2**62 + 1, 2.0], pa.int64()),
        ([np.float32(-3), 7], pa.int64()),
        ([1.0, 2.0], pa.float64()),
        ([1e300, 2], pa.float64()),
        ([np.float32("-inf"), 2], pa.float64()),
        ([np.True_, Decimal("1.5")], pa.decimal128(38, 1)),
    ],
    ids=str,
)
def test_a_table_of_mixed_numbers(rw, keys, kind):
    column = pa.table(rw.components(keys, keys))["key"]
    expected = [np.asarray(key).item() for key in keys]
    assert (column.type, column.to_pylist()) == (kind, expected)


SIDES = {"s": ["x", "y"], "i": [1, 2], "j": [2, 3]}


@pytest.mark.parametrize(
    "form", [pd.DataFrame, pa.table, lambda x: pd.DataFrame(x).to_records(False)]
)
@pytest.mark.parametrize("fields", ["is", "js"])
def test_keys_with_the_pairs_fields_in_another_order(rw, form, fields):
    swapped = form({name: SIDES[name] for name in fields})
    found = rw.components(["s", "i"], ["s", "j"], data=SIDES)
    for call in [
        lambda: rw.components(["s", "i"], ["s", "j"], data=SIDES, keys=swapped),
        lambda: rw.cluster(["s", "i"], ["s", "j"], data=SIDES, keys=swapped, one_per=[1, 1]),
        lambda: rw.components(*(pa.table(SIDES).select(["s", x]) for x in "ij"), keys=swapped),
        lambda: found.labels_of(swapped),
    ]:
        with pytest.raises(
            ValueError, match=rf"\['{fields[0]}', 's'\] where .*\['s', '{fields[0]}'"
        ):
            call()


def test_nested_fields_in_another_order(rw):
    def nested(inner, last):
        ids = pa.StructArray.from_arrays([pa.array([1]), pa.array([2])], inner)
        return pa.StructArray.from_arrays([ids, pa.array(["k"])], ["id", last])

    pairs = nested(["x", "y"], "kind")
    with pytest.raises(ValueError, match=r"\['y', 'x'\] where"):
        rw.components(pairs, pairs, keys=nested(["y", "x"], "sort"))


def test_fields_in_the_order_of_either_end_or_with_other_names(rw):
    mirrored = {"a": ["i", "j"], "b": ["j", "i"], "data": SIDES}
    for names in "ij", "ji", "pq":
        keys = pa.table([[2], [1]], names=list(names))
        found = rw.components(**mirrored, keys=keys)
        assert found.keys == [(2, 1), (1, 2), (2, 3), (3, 2)]
        assert found.labels_of(keys).tolist() == [0]
