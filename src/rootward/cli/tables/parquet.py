"""A Parquet file, read a batch at a time. A line is a row's number, from 1.

Typed cells become text, which is the same for one value in whichever type it comes.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from typing import Any, BinaryIO

from ..._base.lazy import Array, LazyModule, np, pa, pc
from ..libraries import check_room
from ..messages import many, quoted
from ..source import Source
from .cells import BATCH_ROWS, TEXT, CellArray, RowBatch, as_mask
from .options import MAY_BE_A_MATRIX, TableOptions, ask_for_columns, find_columns, listing
from .reader import TableReader
from .workbook import cell_text

pq = LazyModule("pyarrow.parquet")

_UNNAMED_INDEX = "__index_level_", "__null_dask_index__"
_READER_MEGABYTES = 64  # of address space. In pyarrow 27 its modules take 46.
_LAST_NANO_TIME = 2**63 // 1000  # in microseconds
_SECONDS = {"s": 0, "ms": -3, "us": -6, "ns": -9}  # as powers of ten


def integer_type(types: Collection[str]) -> str | None:
    """Name the integer type that holds all of these Arrow types, if there is one."""
    signed = {kind for kind in types if kind.startswith("int")}
    unsigned = {kind for kind in types if kind.startswith("uint")}
    if set(types) != signed | unsigned or (signed and "uint64" in unsigned):
        return None
    return "uint64" if "uint64" in unsigned else "int64"


class ParquetReader(TableReader):
    has_names = True

    def __init__(self, source: Source, file: BinaryIO, options: TableOptions) -> None:
        super().__init__(source, options)
        check_room(_READER_MEGABYTES)
        with self._naming_damage():
            # Arrow may crash if it cannot start a thread, so neither this nor `_records` uses any.
            self._open = partial(pq.ParquetFile, file, pre_buffer=False)
            self._file = self._open()
            self._stored = {column.path: column for column in self._file.schema}
            schema = self._file.schema_arrow
            indexes = (schema.pandas_metadata or {}).get("index_columns", [])
        self._ranges = {str(it["name"]): it for it in indexes if self._is_whole_range(it, schema)}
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
            for records in self._records(stored):
                lines = np.arange(line, line + len(records))
                line += len(records)
                self.source.line = line - 1
                if line - 1 > skip:
                    start = max(skip + 1 - lines.item(0), 0)
                    yield self._without_gaps(self._batch(records[start:], lines[start:]))

    def description(self) -> Iterator[str]:
        yield f"{self._columns_note()}, from Parquet"

    def _records(self, names: list[str]) -> Iterator[Any]:
        """Read these columns, a batch at a time. INT96 times become text.

        Arrow reads those as nanoseconds, which wrap round outside the years 1677 to 2262. So they
        are read as microseconds too, which are used wherever the two disagree.
        """
        read = partial(pq.ParquetFile.iter_batches, batch_size=BATCH_ROWS, use_threads=False)
        times = [name for name in names if self._stored[name].physical_type == "INT96"]
        coarse = read(self._open(coerce_int96_timestamp_unit="us"), columns=times)
        for records in read(self._file, columns=names):
            for name, micros in zip(times, next(coarse).columns if times else (), strict=True):
                nanos = records.column(name)
                fits = pc.less(pc.abs(micros.cast("int64")), _LAST_NANO_TIME)
                texts = pc.if_else(fits, _time_texts(nanos), _time_texts(micros))
                records = records.set_column(records.schema.get_field_index(name), name, texts)
            yield records

    def _is_whole_range(self, index: Any, schema: Any) -> bool:
        """Whether a pandas index is a named range with a value for each of this file's rows.

        pandas stores evenly spaced integers so, and not as a column. Each file of a partitioned
        frame has the whole frame's range, which fits no part of it.
        """
        name = index.get("name") if isinstance(index, dict) else None
        if name in (None, "") or str(name) in schema.names:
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
            if len(names) > needed and not (options.columns or options.key_list):
                is_square = len(names) - self._file.metadata.num_rows in (0, 1)
                doubt = MAY_BE_A_MATRIX * (is_square and not options.numbers)
                raise ValueError(doubt + ask_for_columns(options))
            if twice := [names[place] for place in places if names.count(names[place]) > 1]:
                raise ValueError(f"two columns are named {quoted(twice[0])}")
        except ValueError as error:
            raise self.source.error(None, f"{error}; {listing(names)}") from None
        return places

    def _value_type(self, schema: Any, name: str) -> Any:
        """Choose the type to read a column as. Raises if it is nested."""
        kind = pa.int64() if name in self._ranges else schema.field(name).type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        if pa.types.is_nested(kind):
            cause = f"column {quoted(name)} holds {quoted(str(kind))}, not text or numbers"
            raise self.source.error(None, cause)
        if name in self._ranges:
            return kind
        if self._stored[name].logical_type.type == "UUID":  # Older pyarrows see only bytes.
            return pa.uuid()
        return TEXT if self._stored[name].physical_type == "INT96" else kind

    def _batch(self, records: Any, lines: Array) -> RowBatch:
        """Convert a batch, and refuse the rows in which a cell is null or empty."""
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

    def _converted(self, array: Any, place: int) -> CellArray:
        """Convert a column to text, or to numbers where those will do. Raises ValueError."""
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
        """Blame the file for any error of Arrow's in the block, other than a lack of memory."""
        try:
            yield
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            raise self.source.error(None, f"cannot read this as Parquet: {error}") from None


def _key_texts(array: Any) -> Any:
    """Spell values of any flat type as keys. Raises ValueError, with what to say of the column."""
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):  # such as UUIDs
        return _spelled(array.to_pylist(), str)
    if pa.types.is_floating(kind):  # as pandas holds integers with gaps
        return _float_texts(array)
    if pa.types.is_decimal(kind):
        return _spelled(array.to_pylist(), _decimal_text)
    if pa.types.is_duration(kind):
        counts, power = array.cast(pa.int64()).to_pylist(), _SECONDS[kind.unit]
        return _spelled(counts, lambda count: f"{_decimal_text(Decimal(count).scaleb(power))} s")
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        return _time_texts(array)
    try:
        texts = array.cast(TEXT)
        texts.validate(full=True)
    except pa.ArrowInvalid:
        raise ValueError("holds bytes that are not UTF-8; save them as text, such as hex") from None
    return texts


def _number_texts(array: Any, decimal_mark: str) -> Any:
    """Spell values as a text file would, to be read exactly."""
    if pa.types.is_floating(array.type) or pa.types.is_decimal(array.type):
        texts = array.cast(TEXT)
        return texts if decimal_mark == "." else pc.replace_substring(texts, ".", ",")
    if pa.types.is_duration(array.type):  # in its own unit
        return array.cast(TEXT)
    return pc.utf8_trim_whitespace(_key_texts(array))


def _float_texts(array: Any) -> Any:
    """Spell floats as keys. A narrow one counts as the decimal that it prints as."""
    floats = array.to_numpy(zero_copy_only=False)
    if array.type.bit_width < 64:
        floats = floats.astype(str).astype(np.float64)
    keys = [None if key != key else key for key in floats.tolist()]
    bits = np.finfo(f"float{array.type.bit_width}").nmant + 1
    if large := next((key for key in keys if key and abs(key) >= 2**bits), None):
        cause = f"holds the key {large!r} as a float, and from 2^{bits} on those merge ids"
        raise ValueError(f"{cause}; save the ids again from their source, as integers or text")
    return _spelled(keys, cell_text)


def _spelled(values: list[Any], spell: Callable[[Any], str]) -> Any:
    """Make a column of text, in which None stays null."""
    return pa.array([None if value is None else spell(value) for value in values], TEXT)


def _decimal_text(value: Decimal) -> str:
    text = f"{value:f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _time_texts(array: Any) -> Any:
    """Spell times without zeros at the end of the seconds, and zoned ones in UTC."""
    is_zoned = bool(getattr(array.type, "tz", None))
    texts = (array.cast(pa.timestamp(array.type.unit)) if is_zoned else array).cast(TEXT)
    texts = pc.replace_substring_regex(texts, r"\.0+$|(\.[0-9]*[1-9])0+$", r"\1")
    return pc.replace_substring_regex(texts, "^(.+)$", r"\1Z") if is_zoned else texts
