"""`data=` is read a batch at a time: no batch is kept, and no result depends on the batches."""

import logging
import sqlite3
import tracemalloc
import weakref
from collections import Counter
from decimal import Decimal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from dask_clusters import two_workers
from key_columns import pl
from limits import duckdb, needs_duckdb
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

CALLS = {
    "components": lambda rw, data: rw.components("a", "b", data=data).labels,
    "cluster": lambda rw, data: rw.cluster("a", "b", "x", data=data).labels,
    "link_rows": lambda rw, data: rw.link_rows(data, ["a", "b"], max_bucket=3),
    "solve_keyed": lambda rw, data: rw.solve_keyed("a", "b", "x", rw.Real(0.1), data=data).values,
    "adjust": lambda rw, data: rw.adjust("a", "b", "x", 1, data=data).values,
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def pairs(rows=300, keys=250):
    draws = np.random.default_rng(0)
    a, b = draws.integers(0, keys, (2, rows))
    return pa.table({"a": a, "b": b, "x": draws.random(rows)})


def reader(table, rows):
    """With an empty batch at each end."""
    empty = table.to_batches()[0].slice(0, 0)
    return pa.RecordBatchReader.from_batches(table.schema, [empty, *table.to_batches(rows), empty])


@pytest.mark.parametrize("rows", [1, 7, 300])
@pytest.mark.parametrize("most_rows", [5, 1000])
def test_components_against_scipy(rw, monkeypatch, rows, most_rows):
    monkeypatch.setattr(rw._tables.known, "_MOST_ROWS", most_rows)
    table = pairs(150)
    numbers, keys = pd.factorize(np.stack([table["a"], table["b"]], axis=1).ravel())
    graph = coo_array((np.ones(150), numbers.reshape(-1, 2).T), (len(keys),) * 2)
    found = rw.components("a", "b", data=reader(table, rows))
    assert found.keys == keys.tolist()
    assert np.array_equal(found.labels, connected_components(graph, directed=False)[1])


@each_call
def test_no_result_depends_on_the_batches(rw, call):
    table = pairs()
    expected = call(rw, table)
    frame = dd.from_pandas(table.to_pandas(), npartitions=5)
    for data in reader(table, 1), reader(table, 64), frame:
        assert np.array_equal(call(rw, data), expected)


@each_call
def test_no_batch_is_kept(rw, call):
    table, alive, counts = pairs(), weakref.WeakValueDictionary(), []

    def batches():
        for place, batch in enumerate(table.to_batches(20)):
            counts.append(len({place for place, _ in alive}))
            columns = {name: batch[name].to_numpy().copy() for name in batch.schema.names}
            alive.update({(place, name): column for name, column in columns.items()})
            yield pa.record_batch(columns)  # It views the arrays, and so keeps them alive.

    call(rw, pa.RecordBatchReader.from_batches(table.schema, batches()))
    assert (len(counts), max(counts)) == (15, 1)


def test_components_needs_memory_for_the_keys_alone(rw):
    batch = pairs(2000).to_batches()[0]

    def peak(copies):
        tracemalloc.start()
        rw.components(
            "a", "b", data=pa.RecordBatchReader.from_batches(batch.schema, [batch] * copies)
        )
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # Imports take memory too.
    assert peak(30) < 1.5 * peak(3)


def spoilt(table, **rows):
    for name, row in rows.items():
        column = pa.array(table[name].to_numpy(), mask=np.arange(len(table)) == row)
        table = table.set_column(table.schema.names.index(name), name, column)
    return table


@pytest.mark.parametrize("name", ["cluster", "solve_keyed", "adjust"])
@pytest.mark.parametrize(
    "rows",
    [{"b": 130}, {"x": 130}, {"a": 130, "x": 131}, {"b": 131, "x": 130}, {"a": 250, "x": 130}],
)
def test_an_error_names_the_first_bad_row(rw, name, rows):
    table = spoilt(pairs(), **rows)
    for data in table, reader(table, 64), reader(table, 1):
        with pytest.raises(TypeError, match=r"row 130: the \w+ is missing"):
            CALLS[name](rw, data)


def test_rows_count_from_the_start_of_the_table(rw, monkeypatch):
    text = pa.array([b"a"] * 130 + [b"\xff"]).view(pa.string())
    for name in "components", "link_rows":
        with pytest.raises(ValueError, match=r"row 130: .* UTF-8"):
            CALLS[name](rw, reader(pa.table({"a": text, "b": text}), 64))
    monkeypatch.setattr(rw._tables.known, "_MOST_ROWS", 64)
    with pytest.raises(TypeError, match="row 130: the key is missing"):
        rw.components("a", "b", data=spoilt(pairs(), b=130))


def test_keys_that_only_a_late_batch_holds(rw):
    table = pa.table({"a": [1, 2, 3], "b": [1, 2, 4]})
    mixed = np.array(["z", 4], object)
    assert rw.components("a", "b", data=reader(table, 1), keys=mixed).keys == ["z", 4, 1, 2, 3]
    with pytest.raises(TypeError, match="holds text where the pairs hold numbers"):
        rw.components("a", "b", data=reader(table, 1), keys=mixed[:1])


def test_values_keep_their_type_across_batches(rw):
    big, exact = 2**62 + 1, Decimal("0.1000000000000000000001")
    table = pa.table({"a": [0, 1], "b": [1, 2], "n": [big, 1], "m": [2, 3], "d": [exact, exact]})
    assert rw.solve_keyed("a", "b", "d", rw.Real(), data=reader(table, 1)).values[2] == 2 * exact
    vectors = rw.solve_keyed("a", "b", ["n", "m"], rw.Vector(2), data=reader(table, 1))
    assert vectors.values[2].tolist() == [big + 1, 5]


@each_call
def test_a_stream_with_no_rows(rw, call):
    table = pairs()
    sources = [pa.RecordBatchReader.from_batches(table.schema, [])]
    if pl:
        sources.append(pl.LazyFrame(table).filter(pl.col("a") < 0))
    for data in sources:
        assert len(call(rw, data)) == 0


@each_call
def test_a_readers_own_error_comes_through(rw, call):
    table = pairs()

    def batches():
        yield from table.to_batches()
        raise ConnectionError("the server has gone")

    with pytest.raises(ConnectionError, match="has gone"):
        call(rw, pa.RecordBatchReader.from_batches(table.schema, batches()))


def test_a_reader_is_read_in_the_callers_thread(rw):
    connection = sqlite3.connect(":memory:")  # It refuses any other thread.
    cursor = connection.execute("values (1, 2), (2, 3)")
    batches = (pa.record_batch({"a": [a], "b": [b]}) for a, b in cursor)
    data = pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64(), "b": pa.int64()}), batches)
    assert rw.components("a", "b", data=data).labels.tolist() == [0, 0, 0]
    connection.close()


@pytest.mark.skipif(not pl, reason="needs polars")
def test_a_lazy_frame_that_fails_late_is_an_error(rw):
    parts = [pl.LazyFrame({"a": [text]}) for text in ("1", "x")]
    with pytest.raises(pl.exceptions.PolarsError):
        rw.components("a", "a", data=pl.concat(parts).cast(pl.Int64))


@needs_duckdb
def test_queries_share_a_connection(rw):
    connection, rows = duckdb.connect(), 5000
    query = connection.sql(f"select range a, range + 1 b from range({rows})")
    to_reader = getattr(query, "to_arrow_reader", None) or query.fetch_arrow_reader
    for data in lambda: query, lambda: to_reader(100):
        found = rw.components("a", "b", keys=connection.sql("select -1"), data=data())
        assert found.sizes.tolist() == [1, rows + 1]


@needs_duckdb
def test_an_error_frees_the_connection(rw):
    connection = duckdb.connect()
    with pytest.raises(TypeError, match="row 5") as held:
        rw.components(
            "a", "a", data=connection.sql("select nullif(range, 5) a from range(9000000)")
        )
    assert (connection.sql("select 1").fetchall(), held.value.row) == ([(1,)], 5)


@needs_duckdb
def test_a_query_that_fails_late_is_an_error(rw):
    query = duckdb.sql("select if(range < 300000, 0, error('no more')) a from range(400000)")
    with pytest.raises(Exception, match="no more"):
        rw.components("a", "a", data=query)


DASK_STEPS = {
    "filter": lambda frame: frame[frame.x > 0.2],
    "shuffle on disk": lambda frame: frame.shuffle("a", shuffle_method="disk"),
    "shuffle by tasks": lambda frame: frame.shuffle("a", shuffle_method="tasks"),
    "join": lambda frame: frame.merge(pd.DataFrame({"a": range(100), "y": 1}), on="a"),
    "running sum": lambda frame: frame.cumsum(),
    "split": lambda frame: frame.repartition(npartitions=13),
    "persisted": lambda frame: frame.persist(),
}


@pytest.mark.parametrize("step", DASK_STEPS.values(), ids=DASK_STEPS)
def test_a_dask_frame_runs_once(rw, step):
    whole, loads = pairs().to_pandas(), Counter()

    def load(start):
        loads[start] += 1
        return whole[start : start + 50]

    frame = step(dd.from_map(load, range(0, 300, 50), meta=whole[:0]))
    solution = rw.solve_keyed("a", "b", "a", data=frame)
    assert max(loads.values()) == 1
    rows = [(solution.keys[a], solution.keys[b]) for a, b in solution.elements]
    assert sorted(rows) == sorted(map(tuple, frame.compute()[["a", "b"]].to_numpy().tolist()))


def test_a_dask_frame_is_not_held_whole(rw, monkeypatch):
    monkeypatch.setattr(rw._base.threads, "_chosen", 2)
    alive, counts = weakref.WeakValueDictionary(), []

    def load(place):
        counts.append(len(alive))
        alive[place] = keys = np.full(10, place)
        return pd.DataFrame({"a": keys}, copy=False)

    load.__dask_tokenize__ = lambda: "load"
    with dask.config.set(scheduler="sync"):
        frame = dd.from_map(load, range(12), meta={"a": "int64"})
        assert rw.components("a", "a", data=frame).keys == list(range(12))
    assert 1 <= max(counts) <= 2


@pytest.mark.slow
def test_a_frame_that_a_cluster_shuffles(rw, tmp_path):
    table = pairs()
    with two_workers(tmp_path):
        frame = dd.from_pandas(table.to_pandas(), npartitions=4).sort_values("x")
        found = rw.components("a", "b", data=frame)
    expected = rw.components("a", "b", data=table.sort_by("x"))
    assert (found.keys, found.labels.tolist()) == (expected.keys, expected.labels.tolist())


@each_call
def test_a_long_call_reports_its_progress(rw, call, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "rootward")
    now, table = [0], pairs()
    monkeypatch.setattr(rw._base.progress, "monotonic", lambda: now[0])
    call(rw, reader(table, 100))
    assert not caplog.records

    def batches():
        for batch in table.to_batches(100):
            now[0] += 60
            yield batch

    call(rw, pa.RecordBatchReader.from_batches(table.schema, batches()))
    assert [message[:13] for message in caplog.messages[:3]] == [f"read {n}00 rows" for n in "123"]
    assert (caplog.records[1].name, caplog.messages[1][-11:]) == ("rootward", "after 120 s")


@pytest.mark.parametrize("value", ["md5_number('b')", "'10:00:00+01'::timetz"])
@needs_duckdb
def test_a_duckdb_type_that_would_arrive_altered_is_refused(rw, value):
    with pytest.raises(TypeError, match=r"column 'a'.* cast it to VARCHAR"):
        rw.components("a", "a", data=duckdb.sql(f"select {value} a"))
    as_text = duckdb.sql(f"select ({value})::varchar a")
    assert rw.components("a", "a", data=as_text).keys == [str(as_text.fetchall()[0][0])]


@needs_duckdb
def test_keys_from_the_connection_that_a_scanner_reads(rw):
    connection = duckdb.connect()
    table = connection.sql("select range a, range + 1 b from range(5000)")
    scanner = ds.Scanner.from_batches(pa.RecordBatchReader.from_stream(table))
    found = rw.components("a", "b", data=scanner, keys=connection.sql("select -1"))
    assert found.sizes.tolist() == [1, 5001]
