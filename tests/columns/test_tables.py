"""`data=`, fed as users feed it: from queries, lazy frames, streams and Parquet folders."""

from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from key_columns import pl
from limits import duckdb, needs_duckdb

needs_polars = pytest.mark.skipif(not pl, reason="needs polars")
datafusion, nw, xr = (
    import_module(name) if find_spec(name) else None
    for name in ("datafusion", "narwhals", "xarray")
)

ROWS = {
    "note": [[1], None, [2, 3], []],  # no key, and never looked at
    "left": ["ann", "cy", "anne", "é"],
    "right": ["anne", "di", "annie", "é"],
    "n": [1, 2, 1, 3],
    "m": [1, 2, 2, 3],
    "d": [5, 6, 7, 0],
}
TABLE = pa.table(ROWS)


def folder(path):
    for part in range(2):
        pq.write_table(TABLE.slice(2 * part, 2), path / f"part-{part}.parquet")
    return str(path)


class Stream:
    """Of a library that nobody has heard of."""

    def __init__(self, rows):
        self.rows = rows

    def __arrow_c_stream__(self, requested_schema=None):
        return self.rows.__arrow_c_stream__(requested_schema)


SOURCES = {
    "dict": lambda _: ROWS,
    "dict of iterators": lambda _: {name: iter(column) for name, column in ROWS.items()},
    "pandas": lambda _: pd.DataFrame(ROWS, index=[7, 7, 1, 0]),
    "records": lambda _: pd.DataFrame(ROWS).to_records(),
    "arrow": lambda _: TABLE,
    "arrow slice": lambda _: pa.concat_tables([TABLE, TABLE]).combine_chunks().slice(4),
    "batch": lambda _: TABLE.to_batches()[0],
    "struct": lambda _: pa.concat_arrays([TABLE.to_batches()[0].to_struct_array()] * 2)[4:],
    "reader": lambda _: TABLE.to_reader(max_chunksize=3),
    "data set": lambda path: ds.dataset(folder(path)),
    "scanner": lambda path: ds.dataset(folder(path)).scanner(),
    "parquet data set": lambda path: pq.ParquetDataset(folder(path)),
    "stream": lambda _: Stream(TABLE.to_reader(max_chunksize=3)),
    "dask": lambda path: dd.read_parquet(folder(path)),
}
if datafusion:
    SOURCES["datafusion"] = lambda _: datafusion.SessionContext().from_arrow(TABLE)
if xr:
    SOURCES["xarray"] = lambda _: pd.DataFrame(ROWS, index=[7, 8, 1, 0]).to_xarray()
    SOURCES["xarray on dask"] = lambda _: xr.Dataset(
        {name: ("row", ROWS[name]) for name in list(ROWS)[1:]}, {"row": [7, 8, 1, 0]}
    ).chunk(row=3)
if nw:
    SOURCES["narwhals"] = lambda _: nw.from_native(pd.DataFrame(ROWS, index=[7, 7, 1, 0]))
if duckdb:
    SOURCES["duckdb"] = lambda path: duckdb.read_parquet(f"{folder(path)}/*.parquet")
if pl:
    SOURCES["polars"] = lambda _: pl.DataFrame(ROWS)
    SOURCES["polars objects"] = lambda _: pl.DataFrame(ROWS, schema_overrides={"left": pl.Object})
    SOURCES["polars lazy"] = lambda path: pl.scan_parquet(f"{folder(path)}/*.parquet")
    SOURCES["polars subclass"] = lambda _: type("Pairs", (pl.LazyFrame,), {})(ROWS)
if pl and nw:
    SOURCES["narwhals lazy"] = lambda path: nw.from_native(SOURCES["polars lazy"](path))
    SOURCES["narwhals objects"] = lambda _: nw.from_native(SOURCES["polars objects"](_))


@pytest.fixture(params=SOURCES.values(), ids=SOURCES)
def table(request, tmp_path):
    return lambda: request.param(tmp_path)


@pytest.mark.slow
def test_columns_by_name(rw, table):
    found = rw.components("left", "right", data=table(), keys=["zoe"])
    assert found.keys == ["zoe", "ann", "anne", "cy", "di", "annie", "é"]
    assert found.labels.tolist() == [0, 1, 1, 2, 2, 1, 3]
    assert rw.components("n", "n", data=table()).keys == [1, 2, 3]
    assert rw.solve_keyed("left", "right", "d", data=table()).values.tolist() == [0, 5, 0, 6, 12, 0]
    assert rw.cluster("left", "right", "d", threshold=5.5, data=table()).n_sets == 4
    assert rw.link_rows(table(), ["n", ["left", "m"]], max_bucket=None).tolist() == [0, 1, 0, 2]


def test_a_list_of_names_is_a_composite_key_or_a_vector(rw, table):
    found = rw.components(["left", "n"], ["right", "m"], data=table())
    assert found.keys == [("ann", 1), ("anne", 1), ("cy", 2), ("di", 2), ("annie", 2), ("é", 3)]
    assert pa.table(found)["representative"][4].as_py() == {"left": "ann", "n": 1}
    solution = rw.solve_keyed(["left"], ["right"], ["d", "n"], rw.Vector(2), data=table())
    assert (solution.keys[4], solution.values[4].tolist()) == ("annie", [12, 2])


def test_a_list_of_one_name_is_that_column_or_one_coordinate(rw, table):
    assert rw.solve_keyed("left", "right", ["d"], data=table()).values[4] == 12
    vectors = rw.solve_keyed("left", "right", ["d"], rw.Vector(1), data=table())
    assert vectors.values[4].tolist() == [12]


def test_an_unknown_name_lists_the_known_ones(rw, table):
    with pytest.raises(KeyError, match=r"no column 'Left': the table has .*'left'"):
        rw.components("Left", "right", data=table())


@pytest.mark.parametrize(
    ("a", "b", "data", "error", "message"),
    [
        ("x", "y", pa.table([[1], [2], [3]], names=list("xyy")), ValueError, "2 columns named 'y'"),
        ("x", "y", pd.DataFrame([[1, 2, 3]], columns=list("xyy")), ValueError, "2 columns named"),
        (["n", "m"], "d", ROWS, ValueError, "equally many columns, not 2 and 1"),
        ([], [], ROWS, ValueError, "empty"),
        (pd.Series([1]), "n", ROWS, TypeError, "a column's name, not Series"),
        (["x", "y"], ["x", "x"], {"x": [1], "y": [1, 2]}, ValueError, "differ in length"),
        ("x", "y", [[1, 2]], TypeError, "must be a table"),
        ("x", "y", "pairs.csv", TypeError, "must be a table"),
        ("x", "y", pd.Series([1], ["x"]), TypeError, "must be a table"),
        ("x", "y", pa.array([1]), TypeError, "must be a table"),
        ("x", "y", Stream(pa.chunked_array([[1]])), TypeError, "must be a table"),
        ("x", "x", pa.array([{"x": 1}, None]), TypeError, "row 1: the key is missing"),
    ],
)
def test_bad_arguments(rw, a, b, data, error, message):
    with pytest.raises(error, match=message):
        rw.components(a, b, data=data)


def test_names_are_never_expressions_or_patterns(rw):
    names = ["a b", "x.y", 'Q"', "*", "^.*$", "A"]
    table = pa.table({name: [place] for place, name in enumerate(names)})
    queries = [ds.dataset(table)]
    if duckdb:
        queries.append(duckdb.from_arrow(table))
    if pl:
        queries.append(pl.LazyFrame(table))
    for data in queries:
        for place, name in enumerate(names):
            assert rw.components(name, "a b", data=data).keys[0] == place


@needs_duckdb
def test_two_columns_of_a_query_come_from_one_run(rw):
    count = 300_000  # enough for DuckDB to spread the rows over its threads
    query = duckdb.sql(f"select distinct 2 * range l, 2 * range + 1 r from range({count})")
    found = rw.components("l", "r", data=query)
    assert found.n_sets == count
    assert np.array_equal(*found.labels_of(np.arange(2 * count)).reshape(-1, 2).T)
    assert len(rw.components([], [], keys=query["l"])) == count


@needs_duckdb
def test_a_query_leaves_out_the_columns_that_are_not_named(rw):
    query = duckdb.sql("select range l, range r, error('was computed') other from range(3)")
    assert rw.components("l", "r", data=query).keys == [0, 1, 2]
    if pl:
        lazy = pl.LazyFrame({"l": ["x"]}).with_columns(other=pl.col("l").cast(pl.Int64))
        assert rw.components("l", "l", data=lazy).keys == ["x"]


QUERIES = {
    "dask": lambda: dd.from_dict({"l": [0, 1]}, npartitions=2)["l"],
    "data set": lambda: ds.dataset(pa.table({"l": [0, 1]})),
    **({"duckdb": lambda: duckdb.sql("select range l from range(2)")} if duckdb else {}),
    **({"polars": lambda: pl.LazyFrame({"l": [0, 1]})} if pl else {}),
    "dask array": lambda: dd.from_dict({"l": [0, 1]}, npartitions=2)["l"].values,
    "reader": lambda: pa.table({"l": [0, 1]}).to_reader(),
    "scanner": lambda: ds.dataset(pa.table({"l": [0, 1]})).scanner(),
}
if datafusion:
    QUERIES["datafusion"] = lambda: datafusion.SessionContext().from_pydict({"l": [0, 1]})["l"]
if xr:
    QUERIES["xarray on dask"] = lambda: xr.DataArray([0, 1], {"row": [5, 6]}).chunk()
if pl and nw:
    QUERIES["narwhals"] = lambda: nw.from_native(pl.LazyFrame({"l": [0, 1]}))


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_query_is_refused_as_one_of_several_columns(rw, query):
    x, known = [0, 1], rw.components([0], [1])
    for call in [
        lambda: rw.components(query(), x),
        lambda: rw.components("a", "b", data={"a": x, "b": query()}),
        lambda: rw.cluster(x, x, query()),
        lambda: rw.cluster(x, x, keys=query(), one_per=x),
        lambda: rw.cluster(x, x, apart=(x, query())),
        lambda: known.stable_ids(query(), x, 5),
        lambda: rw.solve(2, x, x, query()),
        lambda: rw.solve_keyed(x, query(), x),
        lambda: rw.UnionFind(2).union_many(x, query()),
        lambda: rw.UnionFind(2).connected_many(query(), x),
        lambda: rw.KeyedUnionFind().union_by(x, query()),
        lambda: rw.KeyedRelations().relate_many(x, x, query()),
        lambda: rw.rationals.closest_many(x, denominators=query()),
        lambda: rw.checkers.distance_many(query(), query()),
    ]:
        with pytest.raises(TypeError, match=r"has not run yet.*data="):
            call()
    assert known.labels_of(query()).tolist() == [0, 0]
    assert rw.components([], [], keys=query()).keys == x


def test_pythons_own_iterators_serve_as_columns(rw):
    found = rw.components(iter("ab"), (key for key in "bc"))
    assert (found.keys, found.n_sets) == (["a", "b", "c"], 1)


@needs_duckdb
def test_a_join_is_read_by_its_names(rw):
    left = duckdb.sql("select 1 id, 'p' l, 5 twice").set_alias("x")
    right = duckdb.sql("select 1 id, 'q' r, 6 twice, 'z' last").set_alias("y")
    for kind in "inner", "outer":
        joined = left.join(right, "id", kind)
        assert rw.components("r", "last", data=joined).keys == ["q", "z"]
        assert rw.components("id", "l", data=joined).keys == [1, "p"]


@needs_duckdb
def test_names_that_differ_only_in_case(rw):
    query = duckdb.sql('select 1 a, 2 "A"')
    assert rw.components(*query.columns, data=query).keys == [1, 2]


def test_a_parquet_data_set_keeps_its_filters(rw, tmp_path):
    pq.write_to_dataset(TABLE, tmp_path, partition_cols=["n"])
    chosen = pq.ParquetDataset(tmp_path, filters=[("n", "=", 1)])
    assert rw.components("left", "n", data=chosen).keys == ["ann", 1, "anne"]
    assert rw.components("n", "n", data=ds.dataset(TABLE).filter(ds.field("d") > 5)).keys == [2, 1]


def test_a_data_sets_files_are_read_by_its_schema(rw, tmp_path):
    pq.write_table(pa.table({"x": pa.array([1], pa.int8()), "y": [2]}), tmp_path / "0.parquet")
    pq.write_table(pa.table({"y": [4], "x": [3]}), tmp_path / "1.parquet")
    pq.write_table(pa.table({"x": [5]}), tmp_path / "2.parquet")
    data = ds.dataset(tmp_path, schema=pa.schema({"x": pa.string(), "y": pa.int64()}))
    assert rw.components("x", "x", data=data).keys == ["1", "3", "5"]
    with pytest.raises(TypeError, match="row 2: the key is missing"):
        rw.components("x", "y", data=data)


@pytest.mark.skipif(not xr, reason="needs xarray")
def test_a_labelled_array_is_its_values(rw):
    columns = {"a": ("row", ["p", "q"]), "b": ("row", ["q", "r"]), "d": ("row", [5, 2])}
    table = xr.Dataset({**columns, "shift": (("row", "axis"), [[1, 2], [3, 4]])}, {"row": [8, 9]})
    solution = rw.solve_keyed(table["a"], table["b"], table["d"])
    assert (solution.keys, solution.values.tolist()) == (["p", "q", "r"], [0, 5, 7])
    assert rw.solve_keyed("a", "b", "shift", rw.Vector(2), data=table).values[2].tolist() == [4, 6]
    assert rw.components(table["row"], table["d"].variable).keys == [8, 5, 9, 2]
    with pytest.raises(TypeError, match="must be a table"):
        rw.components("row", "a", data=table["a"])


@pytest.mark.skipif(not (pl and nw), reason="needs polars and narwhals")
def test_objects_behind_narwhals_are_keyed_by_value(rw):
    column = pl.Series([frozenset([1]), frozenset([1])], dtype=pl.Object)
    for wrapped in nw.from_native(column, series_only=True), nw.from_native(column.to_frame()):
        assert rw.components(wrapped, wrapped).keys == [frozenset([1])]


@needs_duckdb
def test_decimals_from_a_query_stay_exact(rw):
    query = duckdb.sql("from (values (1, 2, 0.1), (2, 3, 0.2), (1, 3, 0.3)) t(a, b, d)")
    solution = rw.solve_keyed("a", "b", "d", rw.Real(), data=query)
    assert (solution.conflicts.size, solution.values[2]) == (0, Decimal("0.3"))


@needs_duckdb
def test_a_query_with_no_rows_keeps_its_types(rw):
    query = duckdb.sql("select 'x' s, 1 n where false")
    assert pa.table(rw.components("s", "s", data=query))["key"].type == pa.large_string()
    found = pa.table(rw.components(["s", "n"], ["s", "n"], data=query))
    assert found["key"].type == pa.struct({"s": pa.large_string(), "n": pa.int64()})


@needs_duckdb
def test_results_go_back_into_a_query(rw):
    found = rw.cluster("left", "right", "d", threshold=5.5, data=TABLE)
    by_row = found.by_row  # noqa: F841  DuckDB finds it by its name.
    assert duckdb.sql("select max(set) from found").fetchall() == [(3,)]
    assert duckdb.sql("select a from by_row where together").fetchall() == [
        ("cy",),
        ("anne",),
        ("é",),
    ]


def extension_columns():
    periods = pa.table(pd.DataFrame({"x": pd.period_range("2024-01", periods=3, freq="M")}))["x"]
    json = [pa.array(['"a"', "1", "[]"], pa.json_())] if hasattr(pa, "json_") else []
    return [periods, *json]


@pytest.mark.parametrize("column", extension_columns(), ids=lambda column: str(column.type))
def test_a_stream_of_an_extension_type_gives_the_keys_of_its_table(rw, column):
    table, expected = pa.table({"x": column}), column.to_pylist()

    def stream(table=table):
        return table.to_reader(max_chunksize=2)

    assert len(set(expected)) == 3
    assert rw.components(table, table).keys == expected
    assert rw.components([], [], keys=stream()).keys == expected
    assert rw.components("x", "x", data=stream()).keys == expected
    beside = stream(table.append_column("y", [[1, 2, 3]]))
    assert rw.components([], [], keys=beside).keys == list(zip(expected, [1, 2, 3], strict=True))
