"""What a column and a table are, for type checkers. Each is known by what it offers."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from .lazy import Array


class _OffersArray(Protocol):
    def __array__(self) -> Any: ...


class _OffersArrowArray(Protocol):
    def __arrow_c_array__(self) -> Any: ...


class _OffersArrowStream(Protocol):
    def __arrow_c_stream__(self) -> Any: ...


class _OffersColumns(Protocol):
    @property
    def columns(self) -> Any: ...


class _OffersSchema(Protocol):
    @property
    def schema(self) -> Any: ...


_Arrays: TypeAlias = _OffersArray | _OffersArrowArray | _OffersArrowStream

# A value for each row: a list, an array, a series, or a frame whose rows are the values.
Column: TypeAlias = Iterable[Any] | _Arrays

# A column once it has been read into memory.
ColumnValues: TypeAlias = "list[Any] | Array"

# What `data=` takes: a frame, a query, a reader of record batches or a mapping of columns.
Table: TypeAlias = Mapping[Any, Column] | _Arrays | _OffersColumns | _OffersSchema

# One column of a table, or a list of several that are read as one column of tuples.
ColumnNames: TypeAlias = Hashable | list[Any]
