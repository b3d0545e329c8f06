"""Any column with the Arrow PyCapsule interface, as chunks that view its memory.

pyarrow imports the column. Its buffers are read here, since pyarrow's own conversions drop
nanoseconds or load pandas.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from .._base.arrays import object_array
from .._base.lazy import Array, np, pa
from .._base.times import DAY, NANOSECONDS, NOT_A_TIME, TimeType
from .chunks import (
    ArrayChunk,
    Categories,
    Chunk,
    DecimalChunk,
    Fields,
    FixedBytes,
    KeyBuffers,
    ListChunk,
    Times,
    Uuids,
    categorical,
    forget_categories,
    native,
    shared_categories,
    side_by_side,
)

# By the name of an Arrow type: how its cells lie, what they hold, and the type of a cell.
_STRINGS = {
    "string": ("offsets", "text", "i4"),
    "large_string": ("offsets", "text", "i8"),
    "string_view": ("views", "text", "V16"),
    "binary": ("offsets", "bytes", "i4"),
    "large_binary": ("offsets", "bytes", "i8"),
    "binary_view": ("views", "bytes", "V16"),
}

# Comparing this many bytes of a dictionary costs less than looking one row's key up again.
_BYTES_A_ROW = 256


class NotUtf8:
    """Stands for a cell that cannot be decoded, so that the error comes in its row's turn."""

    def __hash__(self) -> int:
        raise ValueError("the text is not valid UTF-8")

    def __repr__(self) -> str:
        return "text that is not valid UTF-8"


class StringChunk(Chunk):
    """Text or bytes of any length. `values` is the Arrow array."""

    def __init__(self, values: Any) -> None:
        self.values = values
        self._name, self._holds, self._cell_type = _STRINGS[str(values.type)]
        _, self._cells, *data = values.buffers()
        if self._name == "views":
            places = [(buffer.address, buffer.size) if buffer else (0, 0) for buffer in data]
            self._data = np.array(places, np.uint64).reshape(-1, 2)
        else:
            self._data = np.frombuffer(data[0] or b"", np.uint8)

    def key_buffers(self) -> KeyBuffers:
        count = len(self) and len(self) + (self._name == "offsets")
        cells = _view(self._cells, self._cell_type, self.values.offset, count)
        return KeyBuffers(self._name, self._holds, native(cells), self._data)

    def _copied(self) -> Chunk:
        values = self.values
        if self._name == "views":  # A copy of the views would still point at the same text.
            values = values.cast(pa.large_string() if self._holds == "text" else pa.large_binary())
        return StringChunk(pa.concat_arrays([values]))

    def _objects(self) -> list[Any]:
        if (self._name, self._holds) == ("offsets", "text") and len(self):
            offsets = self.key_buffers().cells
            data = self._data[offsets[0] : offsets[-1]].tobytes()
            if data.isascii():  # Then one decoding serves all the rows.
                text, ends = data.decode(), (offsets - offsets[0]).tolist()
                return [text[start:end] for start, end in pairwise(ends)]
        try:
            return list(self.values.to_pylist())
        except UnicodeDecodeError:
            if len(self) == 1:
                return [NotUtf8()]
        half = len(self) // 2
        return self.cut(0, half)._objects() + self.cut(half, len(self))._objects()


def chunks_of(column: Any) -> list[Chunk]:
    """Read an Arrow column as chunks.

    With no rows, there is one empty chunk, which tells the type.
    """
    if not hasattr(column, "__arrow_c_stream__"):
        return [_read(column if isinstance(column, pa.Array) else pa.array(column))]
    try:
        whole = column if isinstance(column, pa.ChunkedArray) else pa.chunked_array(column)
    except pa.ArrowInvalid:
        if not hasattr(column, "n_chunks"):
            raise
        return _wide_polars_chunks(column)
    return [_read(array) for array in whole.chunks if len(array)] or [_empty(whole.type)]


def record_batch(batch: Any) -> Any:
    """View any library's record batch as pyarrow's."""
    return batch if isinstance(batch, pa.RecordBatch) else pa.record_batch(batch)


def watched(batches: Iterable[Any]) -> Iterator[Any]:
    """Yield pyarrow's batches, and forget what is known of dictionaries that may have changed.

    Dictionaries are known by their address, and a producer may fill the same memory again. So they
    are compared with a copy, unless they are nested, or too large for that to pay.
    """
    copies: dict[int, Any] = {}
    for batch in batches:
        encoded = [x.dictionary for x in batch.columns if pa.types.is_dictionary(x.type)]
        buffers = {part.address: part for x in encoded for part in x.buffers() if part}
        if buffers != copies or any(kind.num_fields for kind in batch.schema.types):
            forget_categories()
            pays = sum(map(len, buffers.values())) <= _BYTES_A_ROW * len(batch)
            copies = {x: pa.py_buffer(bytes(part)) for x, part in buffers.items() if pays}
        yield batch


def _wide_polars_chunks(column: Any) -> list[Chunk]:
    """Read a polars frame or series with integers of 128 bits, for which Arrow has no type."""
    if hasattr(column, "get_columns"):
        return side_by_side(list(map(chunks_of, column.get_columns())), column.columns)
    if hasattr(column.dtype, "fields"):
        return chunks_of(column.struct.unnest())
    if hasattr(column.dtype, "shape"):
        return chunks_of(column.arr.to_struct())
    if column.dtype.is_integer():
        narrow = column.cast(int, strict=False)  # What does not fit becomes null.
        if narrow.null_count() == column.null_count():
            return chunks_of(narrow)
    return [ListChunk(column.to_list())]


def _empty(kind: Any) -> Chunk:
    """Make an empty chunk of an Arrow type."""
    is_encoded = pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind)
    return _read(pa.nulls(0, kind.value_type if is_encoded else kind))


def _read(array: Any) -> Chunk:
    """Read one Arrow array, with its nulls."""
    kind = array.type
    if pa.types.is_null(kind):
        return ListChunk([None] * len(array))
    if pa.types.is_union(kind):
        return _union(array)
    if pa.types.is_run_end_encoded(kind):
        return _runs(array) if len(array) else _empty(kind)
    missing = ~_bits(array, 0) if array.null_count else None
    if not pa.types.is_dictionary(kind):
        return _values(array).without(missing)
    if not len(array):
        return _empty(kind)
    return categorical(_numbers(array.indices), missing, _categories(array.dictionary))


def _values(array: Any) -> Chunk:
    """Read the cells of an array that is not encoded, without regard to its nulls."""
    kind = array.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return ArrayChunk(_numbers(array))
    if str(kind) in _STRINGS:
        return StringChunk(array)
    if pa.types.is_boolean(kind):
        return ArrayChunk(_bits(array, 1))
    if pa.types.is_decimal(kind):
        return DecimalChunk(_words(array), kind.scale)
    if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
        return _times(array)
    if pa.types.is_fixed_size_binary(kind) and kind.byte_width:
        return FixedBytes(_cells(array, f"V{kind.byte_width}"))
    if getattr(kind, "extension_name", None) == "arrow.uuid":
        return Uuids(_cells(array, "V16"))
    if getattr(kind, "vendor_name", None) == "DuckDB":  # an opaque type, in its own encoding
        if kind.type_name != "hugeint":
            raise altered_by_duckdb("a column", kind.type_name)
        return DecimalChunk(_words(array.storage), 0)
    if pa.types.is_struct(kind):
        parts = [_read(array.field(place)) for place in range(kind.num_fields)]
        return Fields(parts, len(array), [field.name for field in kind])
    if pa.types.is_fixed_size_list(kind):
        rows, width = len(array), kind.list_size
        items = _read(array.values.slice(array.offset * width, rows * width))
        if (flat := items.array()) is not None:
            return ArrayChunk(flat.reshape(rows, width, *flat.shape[1:]))
        listed = items.tolist()
        return Fields([ListChunk(listed[place::width]) for place in range(width)], rows)
    return ListChunk(array.to_pylist())


def altered_by_duckdb(column: str, kind: object) -> TypeError:
    """Make the error for a type whose values do not survive the way from DuckDB to Arrow."""
    return TypeError(
        f"DuckDB cannot hand over {column} unaltered, since its type is {kind}: "
        "cast it to VARCHAR in the query"
    )


def _categories(dictionary: Any) -> Categories:
    """Read a dictionary's entries, unless those at its address have been read."""
    if dictionary.type.num_fields or pa.types.is_dictionary(dictionary.type):
        return Categories(_read(dictionary))  # Its buffers do not say where its parts begin.
    addresses = [buffer.address if buffer else 0 for buffer in dictionary.buffers()]
    place = str(dictionary.type), dictionary.offset, len(dictionary), *addresses
    return shared_categories(dictionary, place, _read)


def _runs(array: Any) -> Chunk:
    """Read a run-end encoded array as a categorical."""
    rows = np.arange(array.offset, array.offset + len(array))
    codes = _numbers(array.run_ends).searchsorted(rows, side="right")
    first, last = int(codes[0]), int(codes[-1])
    return categorical(codes - first, None, Categories(_read(array.values[first : last + 1])))


def _union(array: Any) -> Chunk:
    """Read a union as Python objects."""
    tags, is_dense = _cells(array, "i1"), array.type.mode == "dense"
    places = _cells(array, "i4", buffer=2) if is_dense else np.arange(len(array))
    values = np.empty(len(array), object)
    for child, tag in enumerate(array.type.type_codes):
        if len(wanted := places[chosen := tags == tag]):
            first, last = int(wanted.min()), int(wanted.max())
            listed = _read(array.field(child)[first : last + 1]).tolist()
            values[chosen] = object_array(listed)[wanted - first]
    return ArrayChunk(values)


def _times(array: Any) -> Chunk:
    """Read dates, times of day, durations or timestamps."""
    kind, counts = array.type, _cells(array, f"i{array.type.byte_width}")
    if pa.types.is_date(kind):
        days = counts if kind == pa.date32() else counts // (DAY // NANOSECONDS["ms"])
        return Times(days, TimeType("arrow", "date", "D"))
    if pa.types.is_time(kind):
        return Times(counts, TimeType("arrow", "time", kind.unit))
    if pa.types.is_duration(kind):
        time_type = TimeType("arrow", "duration", kind.unit)
    elif kind.tz:
        time_type = TimeType("arrow", "instant", kind.unit, _zone(kind.tz))
    else:
        time_type = TimeType("arrow", "datetime", kind.unit)
    return Times(counts, time_type).without(counts == NOT_A_TIME)


def _zone(name: str) -> tzinfo | None:
    """Look up a time zone.

    A key is known by its instant, so a zone that Python lacks is shown as UTC.
    """
    if name != "UTC":
        with suppress(ValueError):
            return datetime.strptime(name, "%z").tzinfo
        with suppress(ValueError, OSError, ZoneInfoNotFoundError):
            return ZoneInfo(name)
    return UTC


def _numbers(array: Any) -> Array:
    """View integers or floats as a NumPy array."""
    kind = array.type
    code = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    return _cells(array, f"{code}{kind.byte_width}")


def _words(array: Any) -> Array:
    """View a decimal's unscaled integers, in two or more words each."""
    size = array.type.byte_width
    if size > 8:
        return _cells(array, f"V{size}").view(np.uint64).reshape(len(array), size // 8)
    low = _cells(array, f"i{size}").astype(np.int64)
    return np.stack([low, low >> 63], axis=1).view(np.uint64)


def _bits(array: Any, buffer: int) -> Array:
    """Unpack one of an array's bitmaps into booleans."""
    first, skipped = divmod(array.offset, 8)
    size = len(array) and (skipped + len(array) + 7) // 8
    bits = np.unpackbits(_view(array.buffers()[buffer], "u1", first, size), bitorder="little")
    return bits[skipped : skipped + len(array)].view(np.bool_)


def _cells(array: Any, dtype: str, buffer: int = 1) -> Array:
    """View one of an array's buffers, as a cell for each row."""
    return _view(array.buffers()[buffer], dtype, array.offset, len(array))


def _view(buffer: Any, dtype: str, first: int, count: int) -> Array:
    if not count:  # There may then be no buffer.
        return np.empty(0, dtype)
    return np.frombuffer(buffer, dtype, count, first * np.dtype(dtype).itemsize)
