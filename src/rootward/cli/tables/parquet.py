"""A Parquet file, read a batch at a time. A line is a row's number, from 1."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from ..source import Source
from ..wording import many, quoted
from .arrow_text import key_texts, number_texts
from .columns import Array, Column, RowBatch, Texts, from_arrow
from .hints import Hints
from .table import (
    BATCH_ROWS,
    Table,
    ask_for_columns,
    columns_note,
    extra_module,
    find_columns,
    listing,
)

_PLAIN_NUMBERS = "double", "float", "int", "uint", "bool"
_UNNAMED_INDEX = "__index_level_", "__null_dask_index__"


def integer_type(types: set[str]) -> str | None:
    """The one that holds all of these Arrow types, if there is such a one."""
    signed = {kind for kind in types if kind.startswith("int")}
    unsigned = {kind for kind in types if kind.startswith("uint")}
    if types != signed | unsigned or (signed and "uint64" in unsigned):
        return None
    return "uint64" if "uint64" in unsigned else "int64"


class ParquetTable(Table):
    has_names = True
    integer_keys: str | None = None  # The keys become text, unless this is set to a type for them.

    def __init__(self, source: Source, file: BinaryIO, hints: Hints) -> None:
        super().__init__(source, hints)
        self._arrow = extra_module("pyarrow", source.name, "reading Parquet")
        parquet = extra_module("pyarrow.parquet", source.name, "reading Parquet")
        with self._naming_damage():
            self._file = parquet.ParquetFile(file)
            schema = self._file.schema_arrow
            indexes = (schema.pandas_metadata or {}).get("index_columns", [])
        # pandas stores an index of evenly spaced integers as a range, and not as a column.
        ranges = (index for index in indexes if isinstance(index, dict) and index.get("name"))
        self._ranges = {str(it["name"]): it for it in ranges if it["name"] not in schema.names}
        names = [*self._ranges, *sorted(schema.names, key=lambda name: name not in indexes)]
        names = [name for name in names if not name.startswith(_UNNAMED_INDEX)]
        self.places, self.width = self._find_columns(names), len(names)
        self.names = [names[place] for place in self.places]
        self._types = [self._value_type(schema, name) for name in self.names]
        self.passed_over = min(hints.skip, self._file.metadata.num_rows)

    @property
    def key_types(self) -> set[str]:
        return set(map(str, self._types[:2]))

    def batches(self) -> Iterator[RowBatch]:
        stored = [name for name in dict.fromkeys(self.names) if name not in self._ranges]
        line, skip = 1, self.hints.skip
        with self._naming_damage():
            for records in self._file.iter_batches(BATCH_ROWS, columns=stored):
                lines = np.arange(line, line + len(records))
                line += len(records)
                self.source.line = line - 1
                if line - 1 > skip:
                    start = max(skip + 1 - lines.item(0), 0)
                    yield self._without_gaps(self._batch(records[start:], lines[start:]))

    def description(self) -> Iterator[str]:
        yield f"{columns_note(self)}, from Parquet"

    def _find_columns(self, names: list[str]) -> tuple[int, ...]:
        hints, needed = self.hints, self.hints.total
        try:
            if hints.matrix:
                raise ValueError("--matrix reads text and workbooks; save the matrix as CSV")
            places = find_columns(names, hints)
            if max(places) >= len(names):
                raise ValueError(f"the table has {many(len(names), 'column')}; {needed} are needed")
            if len(names) > needed and not (hints.columns or hints.first_column):
                raise ValueError(ask_for_columns(hints))
            if twice := [names[place] for place in places if names.count(names[place]) > 1]:
                raise ValueError(f"two columns are named {quoted(twice[0])}")
        except ValueError as error:
            raise self.source.error(None, f"{error}; {listing(names)}") from None
        return places

    def _value_type(self, schema: Any, name: str) -> Any:
        types = self._arrow.types
        kind = self._arrow.int64() if name in self._ranges else schema.field(name).type
        kind = kind.value_type if types.is_dictionary(kind) else kind
        if types.is_nested(kind):
            cause = f"column {quoted(name)} holds {quoted(str(kind))}, not text or numbers"
            raise self.source.error(None, cause)
        return kind

    def _batch(self, records: Any, lines: Array) -> RowBatch:
        """The rows in which no cell is null or empty."""
        valid, columns = np.ones(len(lines), np.bool_), list[Column]()
        for place, name in enumerate(self.names):
            if index := self._ranges.get(name):
                stored = self._arrow.array(index["start"] + index["step"] * (lines - 1))
            else:
                stored = records.column(name)
            try:
                array = self._converted(stored, place)
            except ValueError as error:
                raise self.source.error(None, f"column {quoted(name)} {error}") from None
            columns.append(column := from_arrow(array))
            is_missing = column.among([""]) if isinstance(column, Texts) else np.isnan(column.array)
            if array.null_count:
                is_missing |= np.asarray(array.is_null())
            if len(rows := np.flatnonzero(is_missing & valid)):
                self.refuse(lines.item(rows[0]), f"column {quoted(name)} has no value", len(rows))
                valid[rows] = False
        return RowBatch(lines, columns).kept(valid)

    def _converted(self, array: Any, place: int) -> Any:
        """As text, or as numbers where those will do. Raises ValueError."""
        hints, kind = self.hints, self._types[place]
        array = array if array.type == kind else array.cast(kind)
        if place < 2 and self.integer_keys:
            return array if str(kind) == self.integer_keys else array.cast(self.integer_keys)
        if not 2 <= place < 2 + hints.numbers:
            return key_texts(array)
        if place == hints.count and str(kind).startswith(_PLAIN_NUMBERS):  # the measure
            return array if str(kind) == "double" else array.cast("double", safe=False)
        return number_texts(array, hints.decimal or ".")

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except (self._arrow.ArrowException, OSError, ValueError) as error:
            raise self.source.error(None, f"cannot read this as Parquet: {error}") from None
