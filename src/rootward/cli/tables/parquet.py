"""A Parquet file, read a batch at a time. A line is a row's number, from 1.

Typed cells become text, which is the same for one value in whichever type it comes.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, BinaryIO

import numpy as np

from ..._base.lazy import Array, LazyModule, pa, pc
from ..messages import many, quoted
from ..source import Source
from .cells import BATCH_ROWS, TEXT, Cells, RowBatch, as_mask
from .options import MAY_BE_A_MATRIX, TableOptions, ask_for_columns, find_columns, listing
from .reader import TableReader
from .workbook import cell_text

pq = LazyModule("pyarrow.parquet")

_UNNAMED_INDEX = "__index_level_", "__null_dask_index__"
_SECONDS = {"s": 0, "ms": -3, "us": -6, "ns": -9}  # as powers of ten


def integer_type(types: Collection[str]) -> str | None:
    """The one that holds all of these Arrow types, if there is such a one."""
    signed = {kind for kind in types if kind.startswith("int")}
    unsigned = {kind for kind in types if kind.startswith("uint")}
    if set(types) != signed | unsigned or (signed and "uint64" in unsigned):
        return None
    return "uint64" if "uint64" in unsigned else "int64"


class ParquetReader(TableReader):
    has_names = True

    def __init__(self, source: Source, file: BinaryIO, options: TableOptions) -> None:
        super().__init__(source, options)
        with self._naming_damage():
            self._file = pq.ParquetFile(file)
            schema = self._file.schema_arrow
            indexes = (schema.pandas_metadata or {}).get("index_columns", [])
        self._ranges = {
            str(index["name"]): index for index in indexes if self._is_whole_range(index, schema)
        }
        names = [*self._ranges, *sorted(schema.names, key=lambda name: name not in indexes)]
        names = [name for name in names if not name.startswith(_UNNAMED_INDEX)]
        self.places, self.width = self._find_columns(names), len(names)
        self.names = [names[place] for place in self.places]
        self._types = [self._value_type(schema, name) for name in self.names]
        self.passed_over = min(options.skip, self._file.metadata.num_rows)
        self.key_types = frozenset(map(str, self._types[:2]))

    def batches(self) -> Iterator[RowBatch]:
        stored = [name for name in dict.fromkeys(self.names) if name not in self._ranges]
        line, skip = 1, self.options.skip
        with self._naming_damage():
            for records in self._file.iter_batches(BATCH_ROWS, columns=stored):
                lines = np.arange(line, line + len(records))
                line += len(records)
                self.source.line = line - 1
                if line - 1 > skip:
                    start = max(skip + 1 - lines.item(0), 0)
                    yield self._without_gaps(self._batch(records[start:], lines[start:]))

    def description(self) -> Iterator[str]:
        yield f"{self._columns_note()}, from Parquet"

    def _is_whole_range(self, index: Any, schema: Any) -> bool:
        """pandas stores an index of evenly spaced integers as a range, and not as a column.

        Each file of a partitioned frame has the whole frame's range, which fits no part of it.
        """
        if not isinstance(index, dict) or not index.get("name") or index["name"] in schema.names:
            return False
        steps = range(index["start"], index["stop"], index["step"])
        return bool(len(steps) == self._file.metadata.num_rows)

    def _find_columns(self, names: list[str]) -> tuple[int, ...]:
        options, needed = self.options, self.options.total
        try:
            if options.matrix:
                raise ValueError("--matrix reads text and workbooks; save the matrix as CSV")
            places = find_columns(names, options)
            if max(places) >= len(names):
                raise ValueError(f"the table has {many(len(names), 'column')}; {needed} are needed")
            if len(names) > needed and not (options.columns or options.first_column):
                is_square = len(names) - self._file.metadata.num_rows in (0, 1)
                doubt = MAY_BE_A_MATRIX * (is_square and not options.numbered)
                raise ValueError(doubt + ask_for_columns(options))
            if twice := [names[place] for place in places if names.count(names[place]) > 1]:
                raise ValueError(f"two columns are named {quoted(twice[0])}")
        except ValueError as error:
            raise self.source.error(None, f"{error}; {listing(names)}") from None
        return places

    def _value_type(self, schema: Any, name: str) -> Any:
        kind = pa.int64() if name in self._ranges else schema.field(name).type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        if pa.types.is_nested(kind):
            cause = f"column {quoted(name)} holds {quoted(str(kind))}, not text or numbers"
            raise self.source.error(None, cause)
        return kind

    def _batch(self, records: Any, lines: Array) -> RowBatch:
        """The rows in which no cell is null or empty."""
        valid, columns = np.ones(len(lines), np.bool_), []
        for place, name in enumerate(self.names):
            if index := self._ranges.get(name):
                stored = pa.array(index["start"] + index["step"] * (lines - 1))
            else:
                stored = records.column(name)
            try:
                columns.append(cells := self._converted(stored.cast(self._types[place]), place))
            except ValueError as error:
                raise self.source.error(None, f"column {quoted(name)} {error}") from None
            is_missing = pc.equal(cells, "") if cells.type == TEXT else pc.is_nan(cells)
            if len(rows := np.flatnonzero(as_mask(is_missing.fill_null(True)) & valid)):
                self.refuse(lines.item(rows[0]), f"column {quoted(name)} has no value", len(rows))
                valid[rows] = False
        return RowBatch(lines, columns).kept(valid)

    def _converted(self, array: Any, place: int) -> Cells:
        """As text, or as numbers where those will do. Raises ValueError."""
        options, kind = self.options, str(array.type)
        if place < 2 and not options.coordinates and (integers := integer_type(self.key_types)):
            return array.cast(integers)
        if not 2 <= place < 2 + options.numbers:
            return _key_texts(array)
        if place >= options.count and kind == "float":
            return array.cast(TEXT).cast("double")  # A score that prints as 0.7 reaches 0.7.
        if place >= options.count and kind.startswith(("double", "int", "uint", "bool")):
            return array.cast("double", safe=False)
        return _number_texts(array, options.decimal or ".")

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            raise self.source.error(None, f"cannot read this as Parquet: {error}") from None


def _key_texts(array: Any) -> Any:
    """Raises ValueError, with what to say of the column."""
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):  # such as UUIDs
        return pa.array([key if key is None else str(key) for key in array.to_pylist()], TEXT)
    if pa.types.is_floating(kind):  # as pandas holds integers with gaps
        return _float_texts(array)
    if pa.types.is_decimal(kind):
        return pa.array(
            [key if key is None else _decimal_text(key) for key in array.to_pylist()], TEXT
        )
    if pa.types.is_duration(kind):
        counts, power = array.cast(pa.int64()).to_pylist(), _SECONDS[kind.unit]
        return pa.array(
            [n if n is None else f"{_decimal_text(Decimal(n).scaleb(power))} s" for n in counts],
            TEXT,
        )
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        return _time_texts(array)
    try:
        texts = array.cast(TEXT)
        texts.validate(full=True)
    except pa.ArrowInvalid:
        raise ValueError("holds bytes that are not UTF-8; save them as text, such as hex") from None
    return texts


def _number_texts(array: Any, decimal_mark: str) -> Any:
    if pa.types.is_floating(array.type) or pa.types.is_decimal(array.type):
        texts = array.cast(TEXT)
        return texts if decimal_mark == "." else pc.replace_substring(texts, ".", ",")
    if pa.types.is_duration(array.type):  # in its own unit
        return array.cast(TEXT)
    return pc.utf8_trim_whitespace(_key_texts(array))


def _float_texts(array: Any) -> Any:
    keys = [None if key != key else key for key in array.to_pylist()]
    bits = np.finfo(f"float{array.type.bit_width}").nmant + 1
    if large := next((key for key in keys if key and abs(key) >= 2**bits), None):
        raise ValueError(
            f"holds the key {large!r} as a float, and from 2^{bits} on those merge different ids; "
            "save the ids again from their source, as integers or text"
        )
    return pa.array([key if key is None else cell_text(key) for key in keys], TEXT)


def _decimal_text(value: Decimal) -> str:
    text = f"{value:f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _time_texts(array: Any) -> Any:
    """Without zeros at the end of the seconds. A zoned time is its instant, in UTC."""
    is_zoned = bool(getattr(array.type, "tz", None))
    texts = (array.cast(pa.timestamp(array.type.unit)) if is_zoned else array).cast(TEXT)
    texts = pc.replace_substring_regex(texts, r"\.0+$|(\.[0-9]*[1-9])0+$", r"\1")
    return pc.replace_substring_regex(texts, "^(.+)$", r"\1Z") if is_zoned else texts
