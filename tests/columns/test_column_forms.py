from array import array
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest


def unaligned(values):
    return np.frombuffer(b"\0" + np.array(values).tobytes(), np.int64, offset=1)


FORMS = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "range": lambda values: range(values[0], values[-1] + 1),
    "array.array": lambda values: array("H", values),
    "numpy scalars": lambda values: list(np.array(values)),
    **{
        dtype: lambda values, dtype=dtype: np.array(values, dtype)
        for dtype in ("i1", "u1", "i2", "i4", "u4", "i8", "u8", ">i4", ">i8", ">u8", "O")
    },
    "strided": lambda values: np.repeat(values, 3)[::3],
    "reversed": lambda values: np.array(values[::-1], np.int32)[::-1],
    "unaligned": unaligned,
    "unmasked": np.ma.array,
    "pandas": lambda values: pd.Series(values, index=[9, 8, 7]),
    "pandas nullable": lambda values: pd.Series(values, dtype="Int32"),
    "pandas categorical": lambda values: pd.Series(values, dtype="category"),
    "arrow": pa.array,
    "arrow decimal": lambda values: pa.array(values, pa.decimal128(38, 0)),
    "arrow chunked": lambda values: pa.chunked_array([values[:1], values[1:]]),
}
WITH_ROW_1_MISSING = {
    "list": [0, None, 2],
    "list with NaN": [0, float("nan"), 2],
    "masked": np.ma.array([0, 1, 2], mask=[0, 1, 0]),
    "pandas": pd.Series([0, None, 2], dtype="Int64"),
    "pandas floats": pd.Series([0, None, 2]),
    "pandas array": pd.array([0, None, 2]),
    "arrow": pa.array([0, None, 2]),
    "arrow decimal": pa.array([0, None, 2], pa.decimal128(38, 0)),
    "arrow dictionary": pa.chunked_array([pa.array([0, None, 2]).dictionary_encode()]),
    "pandas categorical": pd.Series([0, None, 2], dtype="category"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_column(rw, form):
    def columns():
        return form([0, 1, 2]), form([1, 2, 3]), form([4, 5, 6])

    relations, keyed = rw.Relations(4), rw.KeyedRelations()
    verdicts = relations.relate_many(*columns())
    assert (verdicts.tolist(), verdicts.dtype) == ([1, 1, 1], np.uint8)
    keyed.relate_many(*columns())
    assert keyed.values() == {0: 0, 1: 4, 2: 9, 3: 15}
    for values in relations.values(), rw.solve(4, *columns()).values:
        assert (values.tolist(), values.dtype) == ([0, 4, 9, 15], np.int64)


@pytest.mark.parametrize("column", WITH_ROW_1_MISSING.values(), ids=WITH_ROW_1_MISSING)
@pytest.mark.parametrize("place", range(3))
def test_missing_values(rw, column, place):
    columns = [[0, 1, 2]] * 3
    columns[place] = column
    for call in rw.Relations(3).relate_many, rw.KeyedRelations().relate_many, rw.solve_keyed:
        with pytest.raises(TypeError, match="row 1"):
            call(*columns)


@pytest.mark.parametrize("make", [pd.Series, pa.array, list])
def test_text_keys(rw, make):
    assert rw.solve_keyed(make(["007", "NA"]), make(["7", "7"]), [1, 2]).keys == ["007", "7", "NA"]
    with pytest.raises(TypeError, match="row 1"):
        rw.solve_keyed(make(["a", None]), ["b", "c"], [1, 2])


@pytest.mark.parametrize(
    ("a", "b", "d", "error", "message"),
    [
        ([0, 1], [1, 3], [0, 0], IndexError, "row 1: no element 3"),
        ([0, -1], [1, 2], [0, 10**30], IndexError, "row 1: no element -1"),
        ([0, 1, 9], [1, 2**32, 0], [0, 0, 0], IndexError, "row 1"),
        ([0, 10**30], [1, 2], [0, 0], IndexError, "row 1"),
        (np.array([0, 2**64 - 1], "u8"), [1, 2], [0, 0], IndexError, "row 1"),
        ([0, 1, None], [1, 7, 0], [0, 0, 0], IndexError, "row 1"),
        ([0, 1, 7], [1, 2, 0], [0, 0.5, 0], TypeError, "row 1"),
        ([0, True], [1, 2], [0, 0], TypeError, "row 1"),
        (np.array([True]), [1], [0], TypeError, "row 0"),
        (np.array([0.0]), [1], [0], TypeError, "row 0"),
        (np.array([[0, 0]]), [1], [0], TypeError, "row 0"),
        ([0, 1], [1], [0, 0], ValueError, "2, 1, 2"),
        ([0], [1], 0, TypeError, "column"),
        ({0}, [1], [0], TypeError, "column"),
    ],
)
def test_a_bad_batch_names_its_first_bad_row_and_changes_nothing(rw, a, b, d, error, message):
    relations = rw.Relations(3)
    with pytest.raises(error, match=message):
        relations.relate_many(a, b, d)
    assert relations.n_sets == 3
    with pytest.raises(error, match=message):
        rw.solve(3, a, b, d, order=range(len(b))[::-1])


def test_a_bad_row_deep_in_a_batch(rw):
    sets, a = rw.UnionFind(5000), np.arange(5000)
    for call in sets.union_many, sets.connected_many, rw.Relations(5000).diff_many:
        with pytest.raises(IndexError, match="row 4999: no element 5000"):
            call(a, a + 1)
    assert sets.n_sets == 5000


def test_missing_values_in_tables_and_text(rw):
    with pytest.raises(TypeError, match="row 1"):
        rw.food_chain.count_lies(3, pa.table({"kind": [1, 1], "x": [1, None], "y": [1, 1]}))
    with pytest.raises(TypeError, match="row 1: the value is missing"):
        rw.solve(2, [0, 0], [1, 1], pd.Series(["1.0", None]), rw.Real(1))


@pytest.mark.parametrize("column", [pd.array([1, None, 2]), pd.Series([0, None, 2])])
def test_a_gap_in_pandas_is_not_blamed_on_its_neighbours(rw, column):
    for columns in (column, [0] * 3, [0] * 3), ([0] * 3, [0] * 3, column):
        with pytest.raises(TypeError, match="row 1: the value is missing"):
            rw.solve(3, *columns)


def test_a_table_of_mixed_integer_types(rw):
    frame = pd.DataFrame({"kind": [2, 2], "x": np.array([1, 2], np.uint64), "y": [2, 1]})
    assert rw.food_chain.count_lies(3, frame) == rw.food_chain.count_lies(3, pa.table(frame)) == 1


def test_vectors_from_tables_and_lists_of_fixed_size(rw):
    rows = [[2**62 + 1, 1], [1, 2]]
    frame = pd.DataFrame(rows, columns=["x", "y"]).astype({"x": np.uint64})
    for d in frame, pa.table(frame), pa.array([[0, 0], *rows], pa.list_(pa.int64(), 2))[1:]:
        assert rw._columns.reading.cells(d).shape == (2, 2)
        assert rw.solve(3, [0, 1], [1, 2], d, rw.Vector(2)).values[2].tolist() == [2**62 + 2, 3]


@pytest.mark.parametrize("bits", [32, 64, 128, 256])
def test_decimals(rw, bits):
    kind = getattr(pa, f"decimal{bits}", None) or pytest.skip("this pyarrow has no such type")
    reading, values = rw._columns.reading, [Decimal("-1.25"), Decimal("3.00")]
    column = pa.chunked_array([values[:1], values[1:]], kind(9, 2))
    assert reading.cells(column) == values
    for form in column, pd.Series(column, dtype=pd.ArrowDtype(column.type)):
        words, scale = reading.decimals(form)
        assert (words.tolist(), scale) == ([[2**64 - 125, 2**64 - 1], [300, 0]], 2)
    assert reading.decimals(pa.array([*values, None], column.type)) is None
    assert reading.decimals(values) is reading.decimals(pa.array([1])) is None


def test_decimals_wider_than_a_word(rw):
    values = [-(10**37), 2**63, 1]
    assert rw._columns.reading.cells(pa.array(values, pa.decimal128(38, 0))) == values
    assert rw._columns.reading.decimals(pa.array([2**127], pa.decimal256(60, 0))) is None


def test_empty_batches(rw):
    for empty in [], np.array([]), pd.Series([]), pa.array([]):
        assert rw.UnionFind().union_many(empty, empty).tolist() == []
        for group in rw.Int(), rw.Xor(), rw.Vector(2), rw.Real():
            solution = rw.solve_keyed(empty, empty, empty, group)
            assert (solution.suspects(), solution.residuals.size, solution.keys) == ([], 0, [])
            assert rw.Relations(0, group).relate_many(empty, empty, empty).tolist() == []


def test_results_are_int64_when_all_fit(rw):
    bits = rw.Relations(3, rw.Xor())
    bits.relate_many([0], [1], np.array([True]))
    assert bits.values().dtype == np.int64
    bits.relate_many([1], [2], np.array([2**64 - 2], np.uint64))
    assert (bits.values().dtype, bits.values()[2]) == (object, 2**64 - 1)
    assert bits.diff_many([0], [1])[0].dtype == np.int64


@pytest.mark.parametrize("group", ["Int", "Xor", "Real", "Ratio"])
@pytest.mark.parametrize("make", [np.array, pd.DataFrame])
def test_a_table_where_one_column_of_values_is_due(rw, group, make):
    a, b, group = make([[0], [0]]), make([[1], [2]]), getattr(rw, group)()
    assert rw.solve(3, a, b, make([[5], [2]]), group).values[1:].tolist() == [5, 2]
    with pytest.raises(TypeError, match=r"one column, not a table of shape \(2, 2\)"):
        rw.solve(3, a, b, make([[1, 1], [2, 2]]), group)


@pytest.mark.parametrize("form", [pa.array, pd.Series])
def test_fractions_from_other_libraries_columns(rw, form):
    closest_many = rw.rationals.closest_many
    assert np.array(closest_many(form([0.75]))).tolist() == [[3], [4]]
    assert np.array(closest_many(form([6]), denominators=form([4]))).tolist() == [[3], [2]]
    assert np.array(closest_many(form([]), denominators=form([]))).tolist() == [[], []]


def test_a_null_among_fractions(rw):
    with pytest.raises(TypeError, match=r"row 1: .*missing"):
        rw.rationals.closest_many(pa.array([1.0, None]))
    with pytest.raises(TypeError, match="row 1: the numer"):
        rw.rationals.closest_many(pa.array([1, None]), denominators=[1, 2])
