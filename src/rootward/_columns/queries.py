"""Queries: whatever is computed when it is read, such as a lazy frame, a data set or a stream.

Two runs of a query may give its rows in different orders, so columns that must line up have to
come from a single run. A query is known by what it offers, and no library is imported to tell.
"""

from collections.abc import Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from .._base.errors import brief
from .._base.lazy import LazyModule, pa
from .._base.threads import get_threads
from . import arrow
from .chunks import forget_categories

dask = LazyModule("dask")
polars = LazyModule("polars")

# What runs a query whole, in Dask, Ibis, polars, Arrow's data sets and Parquet's readers. The first
# that it offers counts, since `collect` is an aggregate in Ibis.
_WAYS_TO_RUN = "compute", "to_pyarrow", "collect", "to_table", "read"

# On their way to Arrow these wrap at 2¹²⁷, turn into bytes, or lose their offset.
_ALTERED_BY_DUCKDB = "uhugeint", "bignum", "varint", "time with time zone"
_NESTED_IN_DUCKDB = "struct", "union", "array", "list", "map"

_FILES_A_SCAN = 4  # Starting a scan costs a third as much as reading a tiny file.


def offers(source: Any, *members: str) -> bool:
    """Tell whether an object's class has all these members.

    The object itself is not asked, since a pandas object has its labels as attributes.
    """
    return _members(type(source)).issuperset(members)  # type: ignore[arg-type]


@lru_cache
def _members(kind: type) -> frozenset[str]:
    return frozenset(name for base in kind.__mro__ for name in vars(base))


def unwrapped(source: Any) -> Any:
    """Take a frame out of a wrapper of any library's frames, such as narwhals's."""
    return source.to_native() if offers(source, "to_native") else source


def is_query(source: Any) -> bool:
    """Tell whether it has a graph or a plan, or gives rows without knowing how many it has."""
    members = _members(type(source))  # type: ignore[arg-type]
    if "to_native" in members:
        return is_query(source.to_native())
    if "__dask_graph__" in members:  # A wrapper of arrays may or may not hold a graph.
        return "dask" in members or source.__dask_graph__() is not None
    if ("explain" in members and "columns" in members) or "to_pyarrow_batches" in members:
        return True  # These may have a length, which takes a run to find.
    if "__len__" in members or "__arrow_c_array__" in members:
        return False
    can_be_run = "schema" in members and not members.isdisjoint(_WAYS_TO_RUN)
    return can_be_run or "__arrow_c_stream__" in members or "to_batches" in members


def is_streamed(table: Any) -> bool:
    """Tell whether a table comes in batches, as a query or an iterator of tables does."""
    return is_query(table) or isinstance(table, Iterator)


def refuse_queries(columns: Iterable[Any]) -> None:
    """Raise a TypeError for a query among columns whose rows must line up."""
    for column in columns:
        if is_query(column):
            raise TypeError(
                f"a {type(column).__name__} is a query that has not run yet, and each run may put "
                "its rows in another order: pass the whole query as data= and name the columns, "
                "or run it once and take the columns from its result"
            )


def result_of(query: Any) -> Any:
    """Run a query for all its columns, and give them in memory or as an Arrow stream."""
    if offers(query, "project", "columns"):
        _check_duckdb_types(zip(query.columns, query.types, strict=True))
    if offers(query, "__arrow_c_stream__"):
        return query
    method = next((name for name in _WAYS_TO_RUN if offers(query, name)), None)
    if method is None:
        raise TypeError(f"a {type(query).__name__} offers no way to read it: run it first")
    return getattr(query, method)()


def places_of(names: Sequence[Hashable], known: list[Any]) -> list[int]:
    """Find where each name stands among a table's columns. It must stand there exactly once."""
    for name in names:
        if name not in known:
            raise KeyError(f"no column {brief(name)}: the table has {brief(known)}")
        if known.count(name) > 1:
            raise ValueError(f"the table has {known.count(name)} columns named {brief(name)}")
    return list(map(known.index, names))


def needs_the_connection(query: Any) -> bool:
    """Tell whether a query may be unable to run while another result is read, as in DuckDB."""
    query = unwrapped(query)
    return offers(query, "project", "columns") or offers(query, "to_pyarrow_batches")


def run_in_batches(query: Any, names: list[Hashable]) -> Generator[Any, None, None]:
    """Run a query once, and yield at least one table in memory. Each has the named columns.

    A query that can leave out its other columns is told to. DuckDB and polars would read a name as
    an expression or a pattern, so they get positions.
    """
    if offers(query, "__dask_graph__", "map_partitions", "columns") and query.ndim == 2:
        places_of(names, list(query.columns))
        yield from _dask_partitions(query[names])
    elif isinstance(query, Mapping):  # labelled arrays that Dask computes
        places_of(names, list(query))
        yield result_of(query[names])
    elif offers(query, "collect_schema"):
        places = places_of(names, query.collect_schema().names())
        yield from _polars_batches(query.select(polars.nth(places)))
    elif offers(query, "fragments", "read"):  # A `ParquetDataset` has no public way to stream.
        yield from _data_set_batches(query._dataset, names, query._filter_expression)
    elif offers(query, "get_fragments", "replace_schema"):
        yield from _data_set_batches(query, names, None)
    elif offers(query, "to_batches", "projected_schema"):  # a data set's scanner
        yield from _arrow_batches(query.projected_schema, query.to_batches(), names)
    elif offers(query, "to_pyarrow_batches", "select"):
        places_of(names, list(query.columns))
        with _ibis_reader(query.select(names)) as reader:
            yield from _arrow_batches(reader.schema, reader, names)
    elif offers(query, "__next__", "schema"):  # The user's own reader is theirs to close.
        yield from _arrow_batches(pa.schema(query.schema), query, names)
    elif not is_query(query):
        yield from _iterated_tables(query, names)
    elif offers(query, "__arrow_c_stream__"):
        with _opened(_projected(query, names)) as reader:
            yield from _arrow_batches(reader.schema, reader, names)
    else:
        yield result_of(query)


def peeked(items: Iterator[Any]) -> tuple[Any, Iterator[Any]]:
    """Give the first item, or None if there is none, and an iterator that still has them all."""
    first = list(islice(items, 1))
    return first[0] if first else None, chain(iter(first), items)


def is_record_batch(item: Any) -> bool:
    return offers(item, "__arrow_c_array__", "schema")


def _iterated_tables(tables: Iterator[Any], names: list[Hashable]) -> Iterator[Any]:
    """Yield the tables of a plain iterator, such as a generator of record batches."""
    first, tables = peeked(tables)
    if is_record_batch(first):
        return _arrow_batches(pa.schema(first.schema), tables, names)
    return chain(map(_read_afresh, tables), [{name: [] for name in names}])  # There may be none.


def _read_afresh(table: Any) -> Any:
    """Pass on a table whose dictionaries may lie where an earlier table's did."""
    forget_categories()
    return table


def _opened(stream: Any) -> Any:
    """Import an Arrow stream as a reader of record batches."""
    try:
        return pa.RecordBatchReader.from_stream(stream)
    except pa.ArrowInvalid as error:
        raise TypeError(f"data must be a table that Arrow can read: {error}") from None


def _ibis_reader(table: Any) -> Any:
    """Run an Ibis table as a stream, or whole where Ibis cannot stream it.

    It streams from DuckDB by a method that DuckDB 2 lacks, and trying would block the connection.
    """
    connection = getattr(table.get_backend(), "con", None) if offers(table, "get_backend") else None
    is_broken = offers(connection, "from_arrow") and not offers(connection, "fetch_record_batch")
    return _opened(table) if is_broken else table.to_pyarrow_batches()


def _check_duckdb_types(fields: Iterable[tuple[str, Any]], column: str | None = None) -> None:
    """Refuse a relation's named types if any would be altered, at any depth."""
    for name, kind in fields:
        if getattr(kind, "id", None) in _ALTERED_BY_DUCKDB:
            raise arrow.altered_by_duckdb(f"the column {brief(column or name)}", kind)
        if getattr(kind, "id", None) in _NESTED_IN_DUCKDB:
            _check_duckdb_types(kind.children, column or name)


def _projected(relation: Any, names: list[Any]) -> Any:
    """Narrow a DuckDB relation to the named columns. Any other stream stays as it is."""
    if not offers(relation, "project", "columns"):
        return relation
    places = places_of(names, list(relation.columns))
    _check_duckdb_types((relation.columns[place], relation.types[place]) for place in places)
    quoted = [name.replace('"', '""') for name in names]
    chosen = [f'#{place + 1} as "{name}"' for place, name in zip(places, quoted, strict=True)]
    # On a join itself, positions count a shared column twice.
    return relation.project("*").project(", ".join(chosen))


def _data_set_batches(data_set: Any, names: list[Any], condition: Any) -> Iterator[Any]:
    """Scan an Arrow data set for the named columns of the rows that meet a condition."""
    schema = pa.schema(map(data_set.schema.field, places_of(names, data_set.schema.names)))
    # It reads ahead in the background even so. The defaults would hold over 500 MB that way.
    modest = {"use_threads": False, "batch_readahead": 1, "fragment_readahead": 1}
    scans = (
        part.to_batches(columns=names, filter=condition, **modest)
        for part in _few_files_at_a_time(data_set, condition)
    )
    return _arrow_batches(schema, chain.from_iterable(scans), names)


def _few_files_at_a_time(data_set: Any, condition: Any) -> Iterator[Any]:
    """Split a data set into small ones.

    A scan that is given up, as after an error or Ctrl-C, still runs to its end.
    """
    try:
        files, form = data_set.get_fragments(condition), data_set.format
    except (AttributeError, ValueError):  # It is not of files, or has a filter that hides them.
        yield data_set
        return
    while some := list(islice(files, _FILES_A_SCAN)):
        yield type(data_set)(some, data_set.schema, form, data_set.filesystem)


def _arrow_batches(schema: Any, batches: Iterable[Any], names: list[Hashable]) -> Iterator[Any]:
    """Yield the named columns of record batches, or an empty table of this schema."""
    places = places_of(names, schema.names)
    filled = filter(len, map(arrow.record_batch, batches))
    is_empty = True
    for batch in arrow.watched(x.select(places_of(names, x.schema.names)) for x in filled):
        is_empty = False
        yield batch
    if is_empty:  # It still tells the types.
        yield pa.Table.from_batches([], schema).select(places)


def _polars_batches(query: Any) -> Iterator[Any]:
    """Run a lazy frame, and yield at least one frame."""
    frames = query.collect_batches() if offers(query, "collect_batches") else [query.collect()]
    first, frames = peeked(iter(frames))
    return iter([query.clear().collect()]) if first is None else frames


def _dask_partitions(frame: Any) -> Iterator[Any]:
    """Compute a frame's partitions in order, a few at a time.

    No task runs twice, so even a shuffled frame has one run.
    """
    schedule = dask.base.get_scheduler(collections=[frame])
    if offers(getattr(schedule, "__self__", None), "persist"):  # A cluster holds the result.
        yield from (partition.compute() for partition in frame.persist().to_delayed())
        return
    frame = frame.optimize()
    graph, partitions, step = dict(frame.__dask_graph__()), frame.__dask_keys__(), get_threads()
    _, readers = dask.core.get_deps(graph)
    unread = set(partitions)
    for start in range(0, len(partitions), step):
        wanted = partitions[start : start + step]
        tasks, _ = dask.optimization.cull(graph, wanted)
        unread.difference_update(wanted)
        for task in tasks:
            readers[task] = {reader for reader in readers[task] if reader not in tasks}
        needed_later = [task for task in tasks if readers[task] or task in unread]
        results = schedule({task: graph.pop(task) for task in tasks}, [wanted, needed_later])
        for task, value in zip(needed_later, results[1], strict=True):
            graph[task] = (dask.core.literal(value),)
        yield from results[0]
        del results, tasks
