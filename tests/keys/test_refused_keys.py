"""What is no key: missing values, text that is not UTF-8, and `keys` that could match nothing."""

import copy
from collections import namedtuple
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

Person = namedtuple("Person", "name email")
GAPS = [None, float("nan"), np.float32("nan"), complex("nan"), Decimal("NaN"), Decimal("sNaN")]
GAPS += [pd.NA, pd.NaT, np.datetime64("NaT", "s"), np.timedelta64("NaT", "s"), np.ma.masked]
GAPS += [("ann", None), ("ann", (1, float("nan"))), Person("ann", pd.NA)]


@pytest.mark.parametrize("gap", GAPS, ids=repr)
def test_a_single_call_refuses_a_missing_key_and_adds_nothing(rw, gap):
    sets, levels = rw.KeyedUnionFind(["a"]), rw.KeyedRelations()
    for call, arguments in [
        (sets.add, [gap]),
        (sets.union, ["new", gap]),
        (sets.union, [gap, "new"]),
        (levels.relate, ["new", gap, 1]),
        (levels.require, [gap, "new", 10**30]),
    ]:
        with pytest.raises(TypeError, match="is missing"):
            call(*arguments)
    assert (list(sets), len(levels)) == (["a"], 0)


@pytest.mark.parametrize("gap", GAPS, ids=repr)
def test_a_tuple_in_a_list_is_refused_with_its_row(rw, gap):
    with pytest.raises(TypeError, match="row 1: the bucket is missing"):
        rw.KeyedUnionFind().union_by([1, 2, 3], [("ann", "x"), ("ann", gap), ("ann", gap)])
    with pytest.raises(TypeError, match="row 1: the key is missing"):
        rw.components([1], [2]).labels_of([1, ("ann", gap)])


def test_the_rows_of_a_frame_with_gaps(rw):
    frame, sets = pd.DataFrame({"x": [1, 2, 3], "y": [4, None, None]}), rw.KeyedUnionFind()
    with pytest.raises(TypeError, match="the key is missing"):
        for x, y in frame.itertuples(index=False):
            sets.union(x, y)
    assert sets.sets() == [[1, 4]]


def test_what_only_looks_missing_is_a_key(rw):
    keys = [0.0, float("inf"), "", "nan", (), ((),), b"", np.float32(2), Decimal(3), ("a", 0.5)]
    sets = rw.KeyedUnionFind()
    for key in keys:
        sets.add(key)
    assert list(sets) == rw.components(keys, keys).keys == keys


def test_the_drop_ins_keep_their_originals_rules(rw):
    assert rw.compat.scipy.DisjointSet([None, ("a", None)]).merge(None, ("a", None))
    assert rw.compat.networkx.UnionFind()[None] is None


def test_a_stored_object_answers_for_its_missing_keys(rw):
    sets = rw.KeyedUnionFind(["a", "b", "c"])
    sets.union("a", "b")
    sets.__setstate__({**sets.__getstate__(), "keys": [None, ("x", None), "c"]})
    for same in sets, copy.copy(sets):
        assert (None in same, same.connected(None, ("x", None))) == (True, True)
        assert same.find_many([("x", None), None, "c"]).tolist() == [None, None, "c"]
        assert same.components().labels_of(["c", ("x", None)]).tolist() == [1, 0]
        with pytest.raises(TypeError, match="missing"):
            same.union(None, "c")


def test_a_null_in_a_struct_in_a_list_of_fixed_size(rw):
    rows = [[{"x": 1}, {"x": 2}], [{"x": 1}, {"x": None}]]
    column = pa.array(rows, pa.list_(pa.struct({"x": pa.int64()}), 2))
    with pytest.raises(TypeError, match="row 1: the key is missing"):
        rw.components(column, column)


TEXT = [pa.array(["1", "2"]), np.array(["1", "2"]), pd.Series(["1", "2"])]
TEXT += [pd.Series(["1", "2"], dtype=object), pd.Series(["1", "2"], dtype="category")]
NUMBERS = [pa.array([1, 2]), np.array([1, 2]), pd.Series([1.0, 2.0]), pd.array([1, 2])]


@pytest.mark.parametrize("text", TEXT, ids=lambda column: type(column).__name__)
@pytest.mark.parametrize("numbers", NUMBERS, ids=lambda column: type(column).__name__)
def test_text_as_keys_beside_pairs_of_numbers(rw, text, numbers):
    for call in rw.components, rw.cluster:
        with pytest.raises(TypeError, match="`keys` holds text where the pairs hold numbers"):
            call(numbers, numbers, keys=text)
        with pytest.raises(TypeError, match="`keys` holds numbers where the pairs hold text"):
            call(text, text, keys=numbers)
    assert len(rw.components(numbers, text, keys=text)) == 4
    assert len(rw.components(numbers, numbers, keys=["1", "2"])) == 4
    assert len(rw.components(numbers, numbers, keys=text[:0])) == 2


def test_a_field_of_text_beside_a_field_of_numbers(rw):
    pairs = pd.DataFrame({"source": ["x"], "id": [1]})
    with pytest.raises(
        TypeError, match=r"holds \(text, text\) where the pairs hold \(text, numbers"
    ):
        rw.components(pairs, pairs, keys=pairs.astype(str))


@pytest.mark.parametrize(
    ("keys", "pair"),
    [
        (pd.DataFrame({"id": [1], "source": ["x"]}), 1),
        (pd.DataFrame({"id": [1], "source": ["x"], "more": [2]}), (1, "x")),
        (pa.array([str(UUID(int=1))]), UUID(int=1)),
        (pa.array([UUID(int=1).bytes]), UUID(int=1)),
        (pa.array([b"a"]), "a"),
        (np.array(["2024-01-01"], "M8[s]"), date(2024, 1, 1)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_type_of_keys_that_could_be_in_no_pair(rw, keys, pair):
    with pytest.raises(TypeError, match="none of its keys could be in a pair"):
        rw.cluster([pair], [pair], keys=keys)
    with pytest.raises(TypeError, match="none of its keys could be in a pair"):
        rw.components([pair], [pair]).stable_ids(keys, [0], 1)


def unchecked_text(cells, kind=None):
    """As a writer that never looks at the bytes would make it."""
    kind = kind or pa.string()
    binary = {pa.string(): pa.binary(), pa.string_view(): pa.binary_view()}[kind]
    held = pa.array(cells, binary)
    if kind == pa.string():
        return held.view(kind)
    return pa.Array._import_from_c_capsule(kind.__arrow_c_schema__(), held.__arrow_c_array__()[1])


@pytest.mark.parametrize("kind", [pa.string(), pa.string_view()], ids=str)
@pytest.mark.parametrize("bad", [b"\xff", b"caf\xe9 and a long tail", b"\xed\xa0\x80", b"\xc3"])
def test_text_that_is_not_utf8_is_refused_with_its_row(rw, kind, bad):
    column = unchecked_text([b"ok", "é".encode()] * 200 + [bad, b"\xa9"], kind)
    coded = pa.DictionaryArray.from_arrays(np.arange(len(column)), column)
    for form in column, coded, pa.table({"x": column, "y": range(len(column))}):
        with pytest.raises(ValueError, match="row 400: the text is not valid UTF-8"):
            rw.components(form, form)
    assert rw.components(coded[:400], coded[:400]).keys == ["ok", "é"]
    with pytest.raises(TypeError, match="row 1"):
        rw.solve(2, [0, 0], [1, 1], unchecked_text([b"1", bad], kind), rw.Real())


EDGES = b"\x00a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xf8"


@given(
    start=st.text(max_size=12).map(str.encode),
    rest=st.lists(st.sampled_from(EDGES), max_size=4).map(bytes),
)
def test_utf8_is_what_python_decodes(rw, start, rest):
    column = unchecked_text([start + rest])
    try:
        expected = (start + rest).decode()
    except UnicodeDecodeError:
        with pytest.raises(ValueError, match="row 0"):
            rw.components(column, column)
    else:
        assert rw.components(column, column).keys == [expected]


@pytest.mark.parametrize("zone", ["utc", "Z", "UTC", "+01", "-03:30", "europe/paris", "../x"])
def test_any_zone_gives_the_instant(rw, zone):
    column = pa.array([86_400], pa.timestamp("s", zone))
    assert rw.components(column, column).keys == [datetime(1970, 1, 2, tzinfo=UTC)]
