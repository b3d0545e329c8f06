"""Named columns from any library's table: the one reader behind every `data=`.

A table is read once, however many columns are wanted, so their rows line up even if it is a query
or a stream. Its other columns are never converted, and a query is told to leave them out.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from .._base.errors import brief
from . import queries
from .chunks import ReadColumn, side_by_side
from .reading import check_lengths, is_arrow, is_pandas, read_column


def row_arguments(data: Any, *, a: Any, b: Any, **others: Any) -> list[Any]:
    """A call's per-row arguments as columns. With `data`, each is a name or a list of names.

    One of the `others` that is None stays None.
    """
    if data is None:
        queries.refuse_queries([a, b, *others.values()])
        return [a, b, *others.values()]
    width_a, width_b = len(_checked_names(a)), len(_checked_names(b))
    if width_a != width_b:
        raise ValueError(f"a and b must name equally many columns, not {width_a} and {width_b}")
    given = [names for names in others.values() if names is not None]
    a, b, *read = columns_named(data, [a, b, *given])
    return [a, b, *(None if names is None else read.pop(0) for names in others.values())]


def columns_named(data: Any, wanted: list[Any]) -> list[Any]:
    """A column for each name. A list of names gives one column of tuples."""
    distinct = dict.fromkeys(name for names in wanted for name in _checked_names(names))
    columns = _read_once(data, list(distinct))

    def column_for(names: Any) -> Any:
        if not isinstance(names, list):
            return columns[names]
        fields = [read_column(columns[name]) for name in names]
        check_lengths(fields)
        return ReadColumn(side_by_side([field.chunks for field in fields], names), is_table=True)

    return list(map(column_for, wanted))


def _read_once(data: Any, names: list[Hashable]) -> dict[Hashable, Any]:
    """Some columns of a table, by name. Each can be read any number of times."""
    if queries.is_query(data):
        known = queries.column_names(data)
        if known is not None:
            places = places_of(names, known)
            result = queries.narrowed(data, known, places)
            return dict(zip(names, _columns_at(result, range(len(names))), strict=True))
        data = queries.result_of(data)
    if isinstance(data, Mapping):
        return _from_mapping(data, names)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _from_mapping({name: data[name] for name in data.dtype.names}, names)
    if _is_frame(data):
        columns = _columns_at(data, places_of(names, list(data.columns)))
    elif is_arrow(data) and not is_pandas(data):
        from . import arrow

        columns = arrow.columns_of(data, lambda known: places_of(names, known))
    else:
        raise TypeError(
            "data must be a table, such as a frame, a query, a reader of record batches or a dict "
            f"of columns, not {type(data).__name__}"
        )
    return dict(zip(names, columns, strict=True))


def places_of(names: Sequence[Hashable], known: list[Any]) -> list[int]:
    """Where each name stands among a table's columns. It must stand there exactly once."""
    for name in names:
        if name not in known:
            raise KeyError(f"no column {brief(name)}: the table has {brief(known)}")
        if known.count(name) > 1:
            raise ValueError(f"the table has {known.count(name)} columns named {brief(name)}")
    return list(map(known.index, names))


def _checked_names(given: Any) -> list[Hashable]:
    names = given if isinstance(given, list) else [given]
    if not names:
        raise ValueError("a list of columns' names is empty")
    for name in names:
        if not isinstance(name, Hashable) or queries.is_query(name):
            raise TypeError(
                f"with a table as data, expected a column's name, not {type(name).__name__}"
            )
    return names


def _from_mapping(data: Mapping[Any, Any], names: list[Hashable]) -> dict[Hashable, Any]:
    places_of(names, list(data))
    columns = {name: data[name] for name in names}
    if len(columns) > 1:
        queries.refuse_queries(columns.values())
    # An iterator or a stream would be empty the second time that its name is used.
    return {name: read_column(column) for name, column in columns.items()}


def _is_frame(data: Any) -> bool:
    """pandas and polars frames may hold Python objects, which cannot pass through Arrow."""
    return data.ndim == 2 if is_pandas(data) else hasattr(type(data), "to_series")


def _columns_at(table: Any, places: Sequence[int]) -> list[Any]:
    if is_pandas(table):
        return [table.iloc[:, place] for place in places]
    if _is_frame(table):
        return list(map(table.to_series, places))
    from . import arrow

    return list(arrow.columns_of(table, lambda _: places))
