"""A Parquet file, read a batch at a time. A line is a row's number, from 1."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, BinaryIO

import numpy as np

from ..._errors import brief
from ..source import Source
from ..wording import many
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
from .texts import Array, Batch, Texts
from .workbook import cell_text


class ParquetTable(Table):
    def __init__(self, source: Source, file: BinaryIO, hints: Hints) -> None:
        super().__init__(source, hints)
        self._arrow = extra_module("pyarrow", source.name, "reading Parquet")
        parquet = extra_module("pyarrow.parquet", source.name, "reading Parquet")
        with self._naming_damage():
            self._file = parquet.ParquetFile(file)
            schema = self._file.schema_arrow
        self._columns = self._find_columns(schema.names)
        self.names = [schema.names[place] for place in self._columns]
        self._types = [self._value_type(schema.field(place)) for place in self._columns]
        self.passed_over = min(hints.skip, self._file.metadata.num_rows)

    def whole(self) -> Batch:
        kind, count = self._arrow.large_string(), self.hints.count
        lines, columns = [np.arange(0)], [[self._arrow.nulls(0, kind)] * count]
        for some_lines, some_columns in self._valid([kind] * count):
            lines.append(some_lines)
            columns.append(some_columns)
        joined = map(self._arrow.concat_arrays, zip(*columns, strict=True))
        return Batch(np.concatenate(lines), list(map(Texts.from_arrow, joined)))

    def key_batches(self) -> Iterator[list[Any]]:
        """Integers stay integers, if both columns hold them."""
        arrow, (first, second) = self._arrow, self._types
        kind, are_integers = arrow.large_string(), all(map(arrow.types.is_integer, self._types))
        if first == second and (are_integers or first == arrow.string()):
            kind = first
        elif are_integers and arrow.uint64() not in self._types:
            kind = arrow.int64()
        for _, columns in self._valid([kind, kind]):
            yield columns

    def description(self) -> Iterator[str]:
        yield f"{columns_note(self._columns, self.names)}, from Parquet"

    def _find_columns(self, names: list[str]) -> tuple[int, ...]:
        hints = self.hints
        # pandas adds a column for a frame's index.
        places = [at for at, name in enumerate(names) if not name.startswith("__index_level_")]
        try:
            if hints.matrix:
                raise ValueError("--matrix reads text and workbooks; save the matrix as CSV")
            if not hints.columns and len(places) > hints.count:
                raise ValueError(ask_for_columns(hints))
            if len(places) < hints.count and not hints.columns:
                found = many(len(places), "column")
                raise ValueError(f"the table has {found}; {hints.count} are needed")
            columns = find_columns(names, hints) or tuple(places)
            if twice := [names[place] for place in columns if names.count(names[place]) > 1]:
                raise ValueError(f"two columns are named {brief(twice[0])}")
        except ValueError as error:
            raise self.source.error(None, f"{error}; {listing(names)}") from None
        return columns

    def _value_type(self, field: Any) -> Any:
        types = self._arrow.types
        kind = field.type.value_type if types.is_dictionary(field.type) else field.type
        if types.is_nested(kind):
            cause = f"column {brief(field.name)} holds {brief(kind)}, not text or numbers"
            raise self.source.error(None, cause)
        return kind

    def _valid(self, kinds: list[Any]) -> Iterator[tuple[Array, list[Any]]]:
        """The lines and the columns of the rows in which no cell is missing."""
        line, skip = 1, self.hints.skip
        with self._naming_damage():
            for batch in self._file.iter_batches(BATCH_ROWS, columns=self.names):
                lines = np.arange(line, line + len(batch))
                line += len(batch)
                self.source.line = line - 1
                columns = [self._converted(batch, place, kind) for place, kind in enumerate(kinds)]
                missing = np.array([self._missing(column) for column in columns]) & (lines > skip)
                invalid = missing.any(axis=0)
                if count := int(invalid.sum()):
                    row = int(invalid.argmax())
                    name = self.names[int(missing[:, row].argmax())]
                    self.refuse(lines.item(row), f"column {brief(name)} has no value", count)
                if not (wanted := ~invalid & (lines > skip)).all():
                    mask = self._arrow.array(wanted)
                    lines, columns = lines[wanted], [each.filter(mask) for each in columns]
                yield lines, columns

    def _converted(self, batch: Any, place: int, kind: Any) -> Any:
        arrow, column = self._arrow, batch.column(self.names[place])
        given = self._types[place]
        if place < 2 and arrow.types.is_floating(given):  # as pandas holds integers with gaps
            keys = [
                None if key is None or key != key else cell_text(key) for key in column.to_pylist()
            ]
            return arrow.array(keys, kind)
        if column.type != given:
            column = column.cast(given)
        if isinstance(given, arrow.BaseExtensionType):  # such as UUIDs
            return arrow.array([key and str(key) for key in column.to_pylist()], kind)
        column = column if column.type == kind else column.cast(kind)
        if place == 2 and _is_text(given):
            return import_module("pyarrow.compute").utf8_trim_whitespace(column)
        if place == 2 and self.hints.decimal == ",":
            return import_module("pyarrow.compute").replace_substring(column, ".", ",")
        return column

    def _missing(self, column: Any) -> Array:
        missing: Array = np.zeros(len(column), np.bool_)
        if column.null_count:
            missing |= np.asarray(column.is_null())
        if _is_text(column.type):
            missing |= np.diff(Texts.from_arrow(column).offsets) == 0
        return missing

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except (self._arrow.ArrowException, OSError, UnicodeError) as error:
            raise self.source.error(None, f"cannot read this as Parquet: {error}") from None


def _is_text(kind: Any) -> bool:
    return "string" in str(kind)
