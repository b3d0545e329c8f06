"""Bytes, UUIDs and tuples, which the compiled index holds with no Python object."""

import pickle
import tracemalloc
from collections import namedtuple
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from key_columns import INTEGER_FORMS, TEXT_FORMS, chunked, dictionary, pl, sliced

Record = namedtuple("Record", "source id")
LEAVES = st.one_of(
    st.sampled_from([0, 1, -1, 2**63 - 1, 2**63, 2**64 - 1, -(2**63)]),
    st.text("a\0\5\6é😀\ud800", max_size=2),
    st.lists(st.sampled_from(b"a\0\5\6"), max_size=2).map(bytes),
    st.sampled_from([0, 1, 2**64, 2**128 - 1]).map(lambda number: UUID(int=number)),
)
KEYS = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3).map(tuple), max_leaves=4)


@given(keys=st.lists(KEYS.filter(lambda key: not isinstance(key, int | str)), max_size=30))
def test_the_index_is_a_dict(rw, keys):
    model, sets = list(dict.fromkeys(keys)), rw.KeyedUnionFind(keys[::2][:1])
    sets.add_many(keys)
    assert repr(list(sets)) == repr(model)
    assert [sets.find(key) for key in keys] == keys
    with pytest.raises(ZeroDivisionError), sets.transaction():
        sets.add_many([(key,) * 4 for key in keys])
        raise ZeroDivisionError
    assert sets.components().labels_of(keys).tolist() == list(map(model.index, keys))
    assert not any((key,) * 4 in sets for key in keys)


class OwnBytes(bytes):
    pass


class OwnUuid(UUID):
    pass


@pytest.mark.parametrize(
    ("key", "equal"),
    [
        (("a", 1), ("a", 1.0)),
        (("a", 1), ("a", True)),
        (("a", 1), (np.str_("a"), np.uint8(1))),
        (("a", 1), Record("a", 1)),
        (b"a", OwnBytes(b"a")),
        (b"a", memoryview(b"a")),
        (UUID(int=5), OwnUuid(int=5)),
    ],
    ids=lambda key: type(key).__name__,
)
def test_equal_keys_of_other_types_are_one_key(rw, key, equal):
    for first, second in (key, equal), (equal, key):
        sets = rw.KeyedUnionFind([(), first])
        assert not sets.union(first, second)
        assert (len(sets), sets.components().labels_of([second]).tolist()) == (2, [1])


def test_keys_that_share_their_bytes_stay_apart(rw):
    uuid = UUID(bytes=b"sixteen bytes ok")
    keys = [uuid, uuid.bytes, (uuid.bytes,), ("sixteen bytes ok",), ("a", "b"), ("ab",)]
    keys += [("ab", ""), (("a",), "b"), (-1,), (2**64 - 1,), (2**64,), "sixteen bytes ok"]
    assert rw.components(keys, keys).keys == keys


def test_deep_and_long_keys(rw):
    deep = ()
    for _ in range(200):
        deep = (deep, 1)
    keys = [(n, "é" * n if n % 100 == 0 else "") for n in range(3000)] + [deep, (1, "")]
    assert rw.components(keys, keys).keys == keys[:-1]


SOURCES, IDS = ["abt", "buy", "abt", "é" * 20, "abt"], [7, 7, -(2**63), 2**62 + 1, 7]


@pytest.mark.parametrize(
    ("source", "number"),
    [pytest.param(form, np.array, id=f"text, {name}") for name, form in TEXT_FORMS.items()]
    + [pytest.param(pa.array, form, id=f"id, {name}") for name, form in INTEGER_FORMS.items()],
)
def test_fields_of_every_form(rw, source, number):
    expected = list(zip(SOURCES, IDS, strict=True))
    data = {"source": source(SOURCES), "id": number(IDS)}
    found = rw.components(["source", "id"], ["source", "id"], data=data)
    if any(
        getattr(column, "ndim", 1) == 2 or isinstance(column, pa.Table) for column in data.values()
    ):
        assert len(found) == 4  # A table within a table is a tuple within a tuple.
        return
    assert found.keys == expected[:4]
    assert found.labels_of(expected).tolist() == [0, 1, 2, 3, 0]


BYTES = [b"sixteen bytes ok", b"\xff" * 16, b"\0" * 16, b"sixteen bytes ok"]
BYTE_FORMS = {
    "binary": lambda values: chunked(pa.array(values)),
    "large": lambda values: sliced(values, pa.large_binary()),
    "view": lambda values: sliced(values, pa.binary_view()),
    "fixed": lambda values: sliced(values, pa.binary(16)),
    "dictionary": lambda values: dictionary(values, pa.binary(16)),
    "pandas": pd.Series,
    **({"polars": pl.Series} if pl else {}),
}


@pytest.mark.parametrize("form", BYTE_FORMS.values(), ids=BYTE_FORMS)
def test_bytes_of_every_form(rw, form):
    found = rw.components(form(BYTES), BYTES)
    assert (found.keys, found.n_sets) == (BYTES[:3], 3)
    assert pa.table(found)["representative"].to_pylist() == BYTES[:3]


def test_the_fields_of_a_composite_key_keep_their_names(rw):
    inner = pa.array([{"day": 1, "tag": b"x"}, {"day": 2, "tag": b""}])
    left = pa.table({"source": ["abt", "buy"], "id": inner})
    found = rw.components(left, left.rename_columns(["s", "i"]).take([1, 1]))
    for same in found, pickle.loads(pickle.dumps(found)):
        table = pa.table(same)
        table.validate(full=True)
        assert table["key"].to_pylist() == left.to_pylist()
        assert table["representative"].to_pylist() == left.take([0, 0]).to_pylist()
    unnamed = pd.DataFrame([[1, 2]])
    assert pa.table(rw.components(unnamed, unnamed))["key"].to_pylist() == [{"f0": 1, "f1": 2}]


def test_tuples_whose_fields_need_one_wider_type(rw):
    keys = [(1, "a"), (2**64 - 1, "b")]
    column = pa.table(rw.components(keys[:1], keys[1:]))["representative"]
    assert column.type == pa.struct({"f0": pa.uint64(), "f1": pa.large_string()})
    for mixed in [(1, "a"), (1, 2)], [(1,), (1, 2)], [(1, 2), (1,)], [("\ud800",)]:
        with pytest.raises(TypeError, match="no one Arrow type"):
            pa.table(rw.components(mixed, mixed))


def test_the_compiled_index_keeps_no_objects(rw):
    """The pure index is a dict, so this compares each backend with one."""
    count = 20_000
    table = pa.table({"source": ["abt"] * count, "id": np.arange(count) + 1000})
    rw.components(table[:1], table[:1])
    tracemalloc.start()
    try:
        found = rw.components(table, table)
        blocks = len(tracemalloc.take_snapshot().traces)
    finally:
        tracemalloc.stop()
    assert (len(found), blocks < count / 10) == (count, rw.BACKEND == "compiled")
