"""Named columns from any library's table, a batch at a time: the one reader behind every `data=`.

A table is read once, however many columns are wanted, so their rows line up even if it is a query
or a stream. Its other columns are never converted. A table in memory is one batch.
"""

from collections.abc import Generator, Hashable, Mapping, Sequence
from contextlib import closing
from typing import Any

from .._base.lazy import Array, np, pa
from . import arrow, queries
from .chunks import ArrayChunk, Chunk, ReadColumn, side_by_side
from .queries import offers, places_of
from .reading import check_lengths, is_arrow, is_pandas, read_column


def batches_of(data: Any, wanted: Sequence[Any]) -> Generator[list[Any], None, None]:
    """Yield at least one batch, each as a column for each of the wanted names.

    A list of names gives one column of tuples, and None gives None. Close the generator, since a
    query that is half read may block its connection.
    """
    given = [names for names in wanted if names is not None]
    distinct = list(dict.fromkeys(name for names in given for name in checked_names(names)))
    data = queries.unwrapped(data)
    if not queries.is_streamed(data):
        yield _arranged(_columns_named(data, distinct), wanted)
        return
    with closing(queries.run_in_batches(data, distinct)) as tables:
        for table in tables:
            yield _arranged(_columns_named(table, distinct), wanted)


def checked_names(given: Any) -> list[Hashable]:
    """Check a column's name, or a list of names, and give a list."""
    names = given if isinstance(given, list) else [given]
    if not names:
        raise ValueError("a list of columns' names is empty")
    for name in names:
        if not isinstance(name, Hashable) or queries.is_query(name):
            raise TypeError(
                f"with a table as data, expected a column's name, not {type(name).__name__}"
            )
    return names


def _arranged(columns: dict[Hashable, Any], wanted: Sequence[Any]) -> list[Any]:
    """Pick the wanted columns, and zip those that a list names into a column of tuples."""

    def column_for(names: Any) -> Any:
        if not isinstance(names, list):
            return None if names is None else columns[names]
        fields = [read_column(columns[name]) for name in names]
        check_lengths(fields)
        return ReadColumn(side_by_side([field.chunks for field in fields], names), is_table=True)

    return list(map(column_for, wanted))


def _columns_named(table: Any, names: list[Hashable]) -> dict[Hashable, Any]:
    """Pick some columns of a table in memory. Each can be read any number of times."""
    if isinstance(table, np.ndarray) and table.dtype.names:
        table = {name: table[name] for name in table.dtype.names}
    if isinstance(table, Mapping):
        places_of(names, list(table))
        if len(names) > 1:
            queries.refuse_queries(table[name] for name in names)
        # An iterator would be empty the second time that its name is used.
        return {name: read_column(table[name]) for name in names}
    # pandas and polars frames may hold Python objects, which cannot pass through Arrow.
    if is_pandas(table) and table.ndim == 2:
        columns = [table.iloc[:, place] for place in places_of(names, list(table.columns))]
    elif offers(table, "to_series", "columns"):
        columns = list(map(table.to_series, places_of(names, table.columns)))
    elif is_arrow(table) and not is_pandas(table) and not offers(table, "dims"):
        columns = [ReadColumn(arrow.chunks_of(x)) for x in _arrow_columns(table, names)]
    else:
        raise TypeError(
            "data must be a table, such as a frame, a query, an iterator of record batches or a "
            f"dict of columns, not {type(table).__name__}"
        )
    return dict(zip(names, columns, strict=True))


def _arrow_columns(table: Any, names: list[Hashable]) -> list[Any]:
    if isinstance(table, (pa.Table, pa.RecordBatch)):
        return list(map(table.column, places_of(names, table.schema.names)))
    rows = pa.chunked_array(table) if offers(table, "__arrow_c_stream__") else pa.array(table)
    if not pa.types.is_struct(rows.type):
        raise TypeError(f"data must be a table, not a {type(table).__name__} of one column")
    fields = rows.flatten()  # A row that is null is then null in each.
    return [fields[place] for place in places_of(names, [field.name for field in rows.type])]


class GrowingArray:
    """An array whose length is not known beforehand. It grows in place where the system can."""

    def __init__(self, dtype: Any) -> None:
        self.dtype, self._bytes = dtype, bytearray()

    def extend(self, values: Array) -> None:
        self._bytes.extend(np.ascontiguousarray(values, self.dtype).data)

    def finished(self) -> Array:
        return np.frombuffer(self._bytes, self.dtype)


class GrowingColumn:
    """A copy of a stream's column, in its own type."""

    def __init__(self) -> None:
        self._numbers: GrowingArray | None = None  # the first rows, while they have one type
        self._chunks: list[Chunk] = []  # the rest
        self._empty = ReadColumn([])  # It tells the type if there are no rows.

    def extend(self, column: Any) -> None:
        batch = read_column(column)
        if not self._empty.chunks:
            self._empty = ReadColumn([x.cut(0, 0).detached() for x in batch.chunks], batch.is_table)
        for chunk in filter(len, batch.chunks):
            array = chunk.array() if isinstance(chunk, ArrayChunk) else None
            if array is not None and array.ndim == 1 and not self._chunks:
                self._numbers = self._numbers or GrowingArray(array.dtype)
                if array.dtype == self._numbers.dtype:
                    self._numbers.extend(array)
                    continue
            self._chunks.append(chunk.detached())

    def finished(self) -> ReadColumn:
        first = [] if self._numbers is None else [ArrayChunk(self._numbers.finished())]
        return ReadColumn([*first, *self._chunks] or self._empty.chunks, self._empty.is_table)
