"""Columns and tables that are known only by what they offer: cursors, generators and wrappers."""

import sqlite3
import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from limits import duckdb, needs_duckdb

PAIRS = pa.table({"note": [[1], None, [2]], "a": [1, 2, 7], "b": [2, 3, 8]})


def found_in(rw, data):
    found = rw.components("a", "b", data=data)
    return found.keys, found.labels.tolist()


EXPECTED = [1, 2, 3, 7, 8], [0, 0, 0, 1, 1]


@pytest.mark.parametrize("row_factory", [None, sqlite3.Row])
def test_a_cursors_rows_are_no_keys_for_pairs_of_numbers(rw, row_factory):
    connection = sqlite3.connect(":memory:")
    connection.row_factory = row_factory
    for call in rw.components, rw.cluster:
        with pytest.raises(TypeError, match=r"`keys` holds tuples of one field .* out of each row"):
            call([1], [2], keys=connection.execute("values (1), (2)"))
    with pytest.raises(TypeError, match="`old_keys` holds tuples of one field"):
        rw.components([1], [2]).stable_ids(connection.execute("values (1), (2)"), [0, 0], 1)
    with pytest.raises(TypeError, match="`together` holds tuples of one field"):
        rw.cluster([1], [2], together=(connection.execute("values (1)"), [2]))
    keys = (row[0] for row in connection.execute("values (3), (2)"))
    assert rw.components([1], [2], keys=keys).keys == [3, 2, 1]
    connection.close()


@pytest.mark.parametrize("keys", [[7, 1, 2], ["xy", "a", "b"]])
def test_a_cursor_may_give_bare_keys_that_are_in_no_pair(rw, keys):
    connection = sqlite3.connect(":memory:")
    connection.row_factory = lambda cursor, row: row[0]
    cursor = connection.execute("values (?)", keys[:1])
    assert rw.components(keys[1:2], keys[2:], keys=cursor).keys == keys
    connection.close()


def test_a_reader_as_keys_is_a_typed_column(rw):
    with pytest.raises(TypeError, match="`keys` holds text where the pairs hold numbers"):
        rw.components([1], [2], keys=pa.table({"id": ["1"]}).to_reader())


@pytest.mark.parametrize("kinds", [("f4", "f8"), ("f8", "f4"), ("f2", "f4"), ("f4", "i8")])
def test_scores_of_several_widths_each_reach_the_threshold(rw, kinds):
    scores = [np.array([1, 0] if kind == "i8" else [0.7, 0.69], kind) for kind in kinds]
    parts = [
        pd.DataFrame({"a": [n, n + 2], "b": [n + 1, n + 3], "p": p})
        for n, p in zip([0, 4], scores, strict=True)
    ]
    frame = dd.from_map(lambda n: parts[n], [0, 1], meta=parts[0][:0], enforce_metadata=False)
    listed = {**pd.concat(parts), "p": [*scores[0], *scores[1]]}
    for data in frame, iter(parts), listed:
        assert rw.cluster("a", "b", "p", data=data, threshold=0.7).sizes.tolist() == [2, 1, 1] * 2


@pytest.mark.parametrize("kinds", [("f4", "f8"), ("f8", "f4")])
def test_a_dask_frame_over_files_of_two_widths(rw, tmp_path, kinds):
    for n, kind in enumerate(kinds):
        table = pa.table({"a": [2 * n], "b": [2 * n + 1], "p": np.array([0.7], kind)})
        pq.write_table(table, tmp_path / f"{n}.parquet")
    assert rw.cluster("a", "b", "p", data=dd.read_parquet(tmp_path), threshold=0.7).n_sets == 2


@needs_duckdb
@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize("value", ["md5_number('b')", "'10:00:00+01'::timetz"])
@pytest.mark.parametrize("nesting", ["{}", "{{'x': 1, 'y': {{'z': {}}}}}", "array_value({})"])
def test_a_duckdb_type_that_would_be_altered_is_refused_anywhere(rw, lossless, value, nesting):
    connection = duckdb.connect(config={"arrow_lossless_conversion": lossless})
    query = connection.sql(f"select {nesting.format(value)} a")
    with pytest.raises(TypeError, match=r"column 'a'.* cast it to VARCHAR"):
        rw.components("a", "a", data=query)
    with pytest.raises(TypeError, match=r"column 'a'.* cast it to VARCHAR"):
        rw.components([], [], keys=query)
    if lossless:
        with pytest.raises(TypeError, match="cast it to VARCHAR"):
            rw.components("a", "a", data=pa.table(query))


@needs_duckdb
@pytest.mark.parametrize("lossless", [False, True])
def test_duckdbs_hugeint_is_an_integer(rw, lossless):
    connection, keys = duckdb.connect(config={"arrow_lossless_conversion": lossless}), [-1, 2**126]
    query = connection.sql(f"select unnest({keys}::hugeint[]) a, {{'uhugeint': a}} b")
    assert rw.components("a", "a", data=query).keys == keys
    assert rw.components([], [], keys=query["b"]).keys == [(key,) for key in keys]


def refilling(kind, count=4):
    """Batches of the keys 000, 001, ..., which all lie in one buffer."""
    text, numbers = bytearray(6), np.zeros(2, np.int64)
    offsets = pa.py_buffer(np.array([0, 3, 6], np.int32))
    column = pa.Array.from_buffers(pa.string(), 2, [None, offsets, pa.py_buffer(text)])
    column = pa.array(numbers) if "numbers" in kind else column
    if "dictionary" in kind:
        column = pa.DictionaryArray.from_arrays(pa.array([0, 1, 0], pa.int8()), column)
    if "struct" in kind:
        column = pa.StructArray.from_arrays([column], ["x"])
    for start in range(0, 2 * count, 2):
        text[:], numbers[:] = b"%03d%03d" % (start, start + 1), [start, start + 1]
        yield pa.record_batch({"a": column})


@pytest.mark.parametrize(
    "kind", ["text", "numbers", "dictionary", "dictionary of numbers", "struct of a dictionary"]
)
def test_batches_that_refill_one_buffer(rw, kind):
    keys = list(range(8)) if "numbers" in kind else [f"{n:03}" for n in range(8)]
    keys = [(key,) for key in keys] if "struct" in kind else keys

    def reader():
        return pa.RecordBatchReader.from_batches(next(refilling(kind)).schema, refilling(kind))

    for source in reader, lambda: refilling(kind):
        assert rw.components("a", "a", data=source()).keys == keys
        assert rw.components([], [], keys=source()).keys == keys
    assert rw.components("a", "a", data=map(pa.table, refilling(kind))).keys == keys


@needs_duckdb
@pytest.mark.parametrize("kind", ["text", "numbers", "dictionary"])
def test_refilled_batches_that_are_read_before_the_query_for_keys(rw, kind):
    keys = list(range(8)) if kind == "numbers" else [f"{n:03}" for n in range(8)]
    first = duckdb.connect().sql(f"select {keys[0]!r}")
    assert rw.cluster("a", "a", data=refilling(kind), keys=first).keys == keys


def test_an_iterator_that_starts_with_none_is_not_taken_for_an_empty_one(rw):
    with pytest.raises(TypeError, match=r"data must be a table.*not NoneType"):
        found_in(rw, iter([None, PAIRS]))


class ForeignBatch:
    """As arro3's: it has no length."""

    schema = property(lambda self: self._batch.schema)

    def __init__(self, batch):
        self._batch = batch

    def __arrow_c_array__(self, requested_schema=None):
        return self._batch.__arrow_c_array__(requested_schema)


class ForeignReader:
    schema = property(lambda self: self._reader.schema)

    def __init__(self, table):
        self._reader = table.to_reader(max_chunksize=2)

    def __iter__(self):
        return self

    def __next__(self):
        return ForeignBatch(next(self._reader))

    def __arrow_c_stream__(self, requested_schema=None):
        return self._reader.__arrow_c_stream__(requested_schema)


def test_any_iterator_of_batches_is_a_table(rw, tmp_path):
    def from_parquet(table):
        pq.write_table(table, tmp_path / "pairs.parquet")
        with pq.ParquetFile(tmp_path / "pairs.parquet") as file:
            yield from file.iter_batches(2)

    for source in ForeignReader, from_parquet, lambda x: map(ForeignBatch, x.to_batches(1)):
        assert found_in(rw, source(PAIRS)) == EXPECTED
        assert found_in(rw, source(PAIRS.slice(0, 0))) == ([], [])
        assert rw.cluster("a", "b", "a", threshold=2, data=source(PAIRS)).n_sets == 3
        assert rw.components([], [], keys=source(PAIRS.select(["b"]))).keys == [2, 3, 8]
        with pytest.raises(KeyError, match="no column 'c'"):
            rw.components("a", "c", data=source(PAIRS))
    assert found_in(rw, iter([{"a": [1, 2], "b": [2, 3]}, PAIRS[2:].to_pandas()])) == EXPECTED
    assert (
        found_in(rw, iter([*PAIRS[:2].to_batches(), *PAIRS[2:].select([2, 1]).to_batches()]))
        == EXPECTED
    )
    with pytest.raises(TypeError, match="must be a table"):
        found_in(rw, iter([(1, 2)]))


class Expression:
    """As an Ibis table: it can be run whole, with every column, but should not be."""

    columns = property(lambda self: tuple(self._table.column_names))

    def __init__(self, table):
        self._table = table

    def select(self, names):
        return Expression(self._table.select(names))

    def to_pyarrow_batches(self):
        assert "note" not in self.columns
        return self._table.to_reader(max_chunksize=2)

    def __arrow_c_stream__(self, requested_schema=None):
        raise AssertionError("it was run whole")


class ColumnExpression:
    """As an Ibis column, whose `collect` makes another expression."""

    def collect(self):
        return self

    def to_pyarrow(self):
        return PAIRS["b"]

    def to_pyarrow_batches(self):
        return PAIRS.select(["b"]).to_reader()


def test_an_expression_is_streamed_for_the_named_columns(rw):
    assert found_in(rw, Expression(PAIRS)) == EXPECTED
    assert rw.components([1], [2], keys=ColumnExpression()).keys == [2, 3, 8, 1]
    with pytest.raises(KeyError, match="no column 'c'"):
        rw.components("a", "c", data=Expression(PAIRS))


def test_a_dicts_views_are_columns_and_a_set_is_none(rw):
    parents = {"b": "a", "c": "a"}
    assert rw.components(parents.keys(), parents.values()).keys == ["b", "a", "c"]
    assert rw.components(parents.items(), parents.keys()).members("c") == [("c", "a"), "c"]
    with pytest.raises(TypeError, match="not set"):
        rw.components(set(parents), parents.values())


def test_a_matrix_of_text_has_a_tuple_in_each_row(rw):
    with warnings.catch_warnings(action="ignore", category=PendingDeprecationWarning):
        matrix = np.matrix([["a", "b"], ["c", "d"]])
        assert rw.components(matrix[:, 0], matrix[:, 1]).keys == ["a", "b", "c", "d"]
        assert rw.components(matrix, matrix).keys == [("a", "b"), ("c", "d")]
        with pytest.raises(TypeError, match="row 1: the key is missing"):
            rw.components(np.ma.array(matrix, mask=[[0, 0], [0, 1]]), matrix)


class Quantity:
    """As pint's, which may wrap an array of Dask's."""

    magnitude, units = np.array([1.0]), "metre"

    def __array__(self, dtype=None, copy=None):
        return self.magnitude

    def __dask_graph__(self):
        return None


def test_a_quantity_is_refused_since_its_unit_would_be_lost(rw):
    for call in rw.adjust, rw.solve_keyed, rw.cluster:
        with pytest.raises(TypeError, match="has a unit, which would be lost"):
            call(["a"], ["b"], Quantity())
