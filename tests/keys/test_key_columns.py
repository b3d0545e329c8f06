"""One value is one key, whatever held it."""

import tracemalloc
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from key_columns import ARROW_UUID, INTEGER_FORMS, TEXT_FORMS, chunked, pl
from limits import HAS_PANDAS_3

from rootward._columns.reading import chunks_of

needs_polars = pytest.mark.skipif(not pl, reason="needs polars")
INTEGERS = [2**62, 5, -1, 2**62 + 1, 5, -(2**63), 0, 2**63 - 1, -1]
TEXTS = ["a", "", "a ", "A", "é", "e\u0301", "a\0b", "😀€", "twelve bytes", "thirteen bytes", "a"]
TEXTS += ["x" * 50 + "1", "x" * 50 + "2", "5", ""]
FORMS = [
    pytest.param(values, form, id=f"{kind}, {name}")
    for kind, values, forms in [("integers", INTEGERS, INTEGER_FORMS), ("text", TEXTS, TEXT_FORMS)]
    for name, form in forms.items()
]


def keys_of(rw, column):
    return rw.components([], [], keys=column).keys


@pytest.mark.parametrize(("values", "form"), FORMS)
def test_every_form_gives_the_same_keys(rw, values, form):
    if not HAS_PANDAS_3 and form is TEXT_FORMS["pandas categorical"]:
        values = [text for text in values if "\0" not in text]  # It would cut the text there.
    distinct = list(dict.fromkeys(values))
    found = rw.components(form(values), values)
    assert (found.keys, found.n_sets) == (distinct, len(distinct))
    assert set(map(type, found.keys)) == {type(values[0])}
    assert found.labels_of(form(values)).tolist() == list(map(distinct.index, values))
    mixed = rw.components(form(values), form(values), keys=[(), *distinct])
    assert mixed.keys == [(), *distinct]
    assert keys_of(rw, form([])) == []


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_integers_of_every_width(rw, dtype):
    ends = [np.iinfo(dtype).min, np.iinfo(dtype).max, 5]
    for column in np.array(ends, dtype), pa.array(np.array(ends, dtype)):
        assert rw.components(column, ends).keys == ends
        assert rw.components(column, [-1] * 3, keys=[5.0]).sizes.tolist() == [4]


def test_a_negative_integer_is_not_the_unsigned_one_with_its_bits(rw):
    signed, unsigned = np.arange(-600, 0), np.arange(-600, 0).view(np.uint64)
    for first, second in (signed, unsigned), (unsigned, signed):
        assert rw.components(second, second, keys=first).keys == first.tolist() + second.tolist()
        with pytest.raises(KeyError, match="row 0"):
            rw.components(first, first).labels_of(second)


def test_numbers_follow_a_dicts_rules(rw):
    found = rw.components(np.array([5.0, 0.5, 1.0]), [5, Decimal("0.5"), True], keys=["5"])
    assert (found.keys, found.n_sets) == (["5", 5, 0.5, 1], 4)
    with pytest.raises(KeyError, match="row 1: unknown key"):
        rw.components([2**53 + 1], [7]).labels_of(np.array([7, 2**53 + 1], float))


ROWS = [(2**62 + 1, "a"), (2**62, "a"), (2**62 + 1, "a"), (2**62, "b")]
FRAME = pd.DataFrame(ROWS, columns=["x", "y"], index=[9, 8, 7, 6])
STRUCT = pa.array([{"x": 0, "y": ""}, *FRAME.to_dict("records")])[1:]
TABLES = {
    "frame": FRAME,
    "MultiIndex": pd.MultiIndex.from_frame(FRAME),
    "struct": STRUCT,
    "chunked struct": chunked(STRUCT),
    "arrow table": pa.Table.from_pandas(FRAME, preserve_index=False),
    "records": np.array(ROWS, [("x", "i8"), ("y", "U1")]),
    "objects": np.array(ROWS, object),
}
if pl:
    TABLES["polars objects"] = pl.DataFrame(
        [pl.Series("x", FRAME["x"]), pl.Series("y", list(FRAME["y"]), pl.Object)]
    )
    TABLES |= {"polars": pl.DataFrame(FRAME), "polars struct": pl.DataFrame(FRAME).to_struct()}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_several_columns_give_tuples(rw, table):
    assert rw.components(table, ROWS).keys == [ROWS[0], ROWS[1], ROWS[3]]


def test_tables_of_numbers_keep_their_integers(rw):
    big = 2**62 + 1
    assert keys_of(rw, np.array([[big, 2], [big, 2]])) == [(big, 2)]
    assert keys_of(rw, pd.DataFrame({"x": [big], "y": [0.5]})) == [(big, 0.5)]
    assert keys_of(rw, pa.array([[0, 0], [big, 2]], pa.list_(pa.int64(), 2))[1:]) == [(big, 2)]


@pytest.mark.parametrize(
    "values",
    [
        [b"a", b"", b"a\0"],
        [True, False],
        [Decimal("-1.50"), Decimal("12345678901234567890123456789012345.67")],
        [UUID(int=0), UUID(int=2**127)],
        [pd.Period("2024-01"), pd.Period("2024-02")],
        [pd.Interval(0, 1), pd.Interval(1, 2)],
    ],
    ids=lambda values: type(values[0]).__name__,
)
def test_other_types(rw, values):
    columns = [pd.Series(values), pd.Categorical(values)]
    if isinstance(values[0], UUID):
        if ARROW_UUID:
            columns.append(chunked(pa.array([value.bytes for value in values], ARROW_UUID)))
    elif not type(values[0]).__module__.startswith("pandas"):
        columns.append(chunked(pa.array(values)))
    for column in columns:
        found = rw.components(column, values)
        assert (found.keys, found.n_sets) == (values, len(values))


WITH_ROW_2_MISSING = {
    **{
        f"list with {gap!r}": [1, "a", gap, gap]
        for gap in (None, np.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s"))
    },
    "Decimal": [1, 2, Decimal("NaN"), 3],
    "signalling Decimal": [1, 2, Decimal("sNaN"), 3],
    "floats": np.array([1, 2, np.nan, 3]),
    "times": np.array([1, 2, "NaT", 3], "M8[ns]"),
    "masked": np.ma.array(list("abcd"), mask=[0, 0, 1, 0]),
    "pandas floats": pd.Series([1, 2, None, 3]),
    "pandas text": pd.Series(["a", "b", None, "c"]),
    "pandas categorical": pd.Categorical(["a", "b", None, "c"]),
    "pandas times": pd.to_datetime([1, 2, None, 3], utc=True),
    "frame": pd.DataFrame({"x": [1, 2, 3, None], "y": ["a", "b", None, "c"]}),
    "MultiIndex": pd.MultiIndex.from_arrays([[1, 2, 3, 4], ["a", "b", None, "c"]]),
    "arrow": chunked(pa.array(["a", "b", None, None])),
    "arrow NaN": pa.array([1, 2, np.nan, None]),
    "arrow times": pa.array([1, 2, None, 3], pa.timestamp("ns", "UTC")),
    "null code": pa.array(["a", "b", None, "c"]).dictionary_encode(),
    "null entry": pa.array(["a", "b", None, "c"]).dictionary_encode("encode"),
    "null struct": pa.array([{"x": 1}, {"x": 2}, None, {"x": 3}]),
}


@pytest.mark.parametrize("column", WITH_ROW_2_MISSING.values(), ids=WITH_ROW_2_MISSING)
def test_a_missing_key_names_its_row(rw, column):
    for a, b in (column, range(4)), ([0, 1, 2, None], column):
        with pytest.raises(TypeError, match="row 2: the key is missing"):
            rw.components(a, b)


def test_the_first_bad_row_is_named_whatever_its_fault(rw):
    found = rw.components(["a"], ["b"])
    for column, error, message in [
        (["a", "y", [], None], KeyError, "row 1: unknown key 'y'"),
        (["a", [], "y", None], TypeError, "row 1: unhashable"),
        (["a", None, "y", []], TypeError, "row 1: the key is missing"),
        (pa.array(["a"] * 70_000 + ["y", None]), KeyError, "row 70000: unknown key 'y'"),
        (pa.nulls(2), TypeError, "row 0: the key is missing"),
        ("ab", TypeError, "expected a column"),
    ]:
        with pytest.raises(error, match=message):
            found.labels_of(column)
    with pytest.raises(ValueError, match="the columns differ in length: 2, 1"):
        rw.components([1, 2], [1])


def test_ctrl_c_deep_in_a_batch_leaves_no_key_behind(rw):
    class Interrupting:
        def __hash__(self):
            raise KeyboardInterrupt

    sets, keys = rw.KeyedUnionFind([-1]), list(range(70_000))
    with pytest.raises(KeyboardInterrupt):
        sets.union_many([*keys, Interrupting()], [*keys, 0])
    assert (list(sets), 5 in sets, sets.union(5, -1), list(sets)) == ([-1], False, True, [-1, 5])


def test_a_few_rows_of_a_large_dictionary(rw):
    column = pa.array(map(str, range(1000))).dictionary_encode()[500:502]
    assert rw.components(column, column, keys=[()]).keys == [(), "500", "501"]


def test_long_text_among_short(rw):
    values = [f"é{n}" if n % 300 else "€" * n for n in range(3000)]
    for column in values, np.array(values):
        assert keys_of(rw, column) == values


@needs_polars
def test_memory_follows_the_bytes(rw):
    column = pl.Series([*map(str, range(20_000)), "x" * 2000])
    keys_of(rw, column[:1])
    tracemalloc.start()
    try:
        assert rw.components(column, column).n_sets == len(column)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


def test_lists_and_arrays_load_no_pyarrow(python):
    program = """
import sys, numpy as np, rootward
for column in ["x"], [(1, 0.5)], np.array([1]), np.array(["x"]), np.array([1], "M8[s]"):
    assert rootward.components(column, column).labels_of(column) == [0]
print("pyarrow" in sys.modules)
"""
    assert python(program) == "False"


@needs_polars
def test_polars_integers_of_128_bits_at_any_depth(rw):
    for values in [1, -2], [2**127 - 1, -2]:
        column = pl.Series("x", values, pl.Int128)
        frame, rows = pl.DataFrame([column, column.alias("y")]), [(x, x) for x in values]
        arrays = pl.Series(rows, dtype=pl.Array(pl.Int128, 2))
        assert keys_of(rw, column) == values
        assert [keys_of(rw, table) for table in (frame, frame.to_struct(), arrays)] == [rows] * 3


def test_pandas_needs_no_pyarrow(python):
    program = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd, rootward
frame = pd.DataFrame({"a": ["x", "y"], "b": pd.Categorical(["y", "z"])})
print(rootward.components(frame["a"], frame["b"]).keys)
"""
    assert python(program) == "['x', 'y', 'z']"


def test_a_series_labels_are_not_taken_for_its_attributes(rw):
    assert keys_of(rw, pd.Series([1, 2, 3], ["levels", "columns", "schema"])) == [1, 2, 3]


def test_a_stream_of_one_column_is_that_column(rw):
    assert keys_of(rw, pa.table({"id": [4, 5]}).to_reader()) == [4, 5]


def test_arrays_in_a_table_are_tuples(rw):
    cells = pa.array([[1, 2], [3, 4]], pa.list_(pa.int32(), 2))
    assert keys_of(rw, pa.table({"cell": cells})) == [(1, 2), (3, 4)]
    assert keys_of(rw, pa.table({"cell": cells, "z": [5, 6]})) == [((1, 2), 5), ((3, 4), 6)]


def test_runs_and_unions_keep_their_nanoseconds_and_fields(rw):
    times, pairs = pa.array([1, 2, 3], pa.timestamp("ns")), pa.array([{"x": 1, "y": "a"}] * 3)
    ticks = list(times.to_numpy())
    runs = pa.RunEndEncodedArray.from_arrays([2, 3, 6], times)
    assert rw.components(runs[1:5], [0] * 4, keys=ticks).sizes.tolist() == [4]
    assert keys_of(rw, runs[2:]) == ticks[1:]
    assert keys_of(rw, pa.RunEndEncodedArray.from_arrays([2, 3, 6], pairs)) == [(1, "a")]
    tags, places = pa.array([0, 0, 1], pa.int8()), pa.array([0, 2, 1], pa.int32())
    sparse = pa.UnionArray.from_sparse(tags, [times, pairs])
    dense = pa.UnionArray.from_dense(tags, places, [times, pairs])
    assert keys_of(rw, sparse) == [ticks[0], ticks[1], (1, "a")]
    assert keys_of(rw, sparse[1:]) == [ticks[1], (1, "a")]
    assert keys_of(rw, dense[1:]) == [ticks[2], (1, "a")]


def test_a_missing_field_or_number_is_found_in_any_encoding(rw):
    pairs = pa.array([{"x": 1, "y": "a"}, {"x": 2, "y": None}])
    for column in [
        pa.RunEndEncodedArray.from_arrays([2, 3], pairs),
        pa.DictionaryArray.from_arrays([0, 0, 1], pairs),
        np.array([1j, 2j, np.nan]),
    ]:
        with pytest.raises(TypeError, match="row 2: the key is missing"):
            keys_of(rw, column)


def test_chunks_that_share_a_dictionary_share_its_keys(rw):
    names = pa.array(range(3000), pa.timestamp("s"))
    whole = pa.DictionaryArray.from_arrays(np.arange(3000), names)
    other = pa.DictionaryArray.from_arrays([0], names[7:])
    column = pa.chunked_array([*(whole[i : i + 30] for i in range(0, 3000, 30)), other])
    found = rw.components(column, column)
    assert found.keys == names.to_pylist()
    assert found.labels_of(column).tolist() == [*range(3000), 7]
    again = chunks_of(pa.chunked_array([whole[:5], whole[:5]]))
    assert again[0].categories is again[1].categories


def test_a_few_rows_of_a_large_categorical(rw):
    days = pd.Series(pd.date_range("2020", periods=500)).astype("category")
    assert keys_of(rw, days[[400, 3, 400]]) == [days[400], days[3]]
    with pytest.raises(TypeError, match="row 1: the key is missing"):
        keys_of(rw, days.shift()[[1, 0]])
