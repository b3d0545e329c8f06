"""Any column with the Arrow PyCapsule interface, read in place.

nanoarrow takes the capsules. The buffers are read here, since its own conversions drop
nanoseconds and refuse polars' 128-bit integers.
"""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import nanoarrow  # type: ignore[import-untyped]
import numpy as np

from .._base.lazy import Array
from .._times import DAY, NANOSECONDS, ExactTime, time_of
from .chunks import (
    ArrayChunk,
    Chunk,
    DecimalChunk,
    Fields,
    FixedBytes,
    KeyBuffers,
    ListChunk,
    ReadColumn,
    Uuids,
    categorical,
    native,
    side_by_side,
)
from .results import object_array

# The keys are the format strings of Arrow's C data interface.
_NUMBERS = {"c": "i1", "s": "i2", "i": "i4", "l": "i8", "C": "u1", "S": "u2", "I": "u4", "L": "u8"}
_NUMBERS |= {"e": "f2", "f": "f4", "g": "f8"}
_TEXTS = "u", "U", "vu"
_BINARIES = "z", "Z", "vz"
_TIMES = {"td": "date", "tt": "time", "ts": "datetime", "tD": "duration"}
_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns", "D": "D"}

Dictionaries = dict[tuple[Any, ...], tuple[Any, Chunk]]  # those read so far, by where they lie


class NotUtf8:
    """Stands for a cell that cannot be decoded, so that the error comes in its row's turn."""

    def __hash__(self) -> int:
        raise ValueError("the text is not valid UTF-8")

    def __repr__(self) -> str:
        return "text that is not valid UTF-8"


class Strings(Chunk):
    """Text or bytes of any length, in any Arrow type. `values` are their places in `source`."""

    values: range

    def __init__(self, source: Any, rows: range, whole: KeyBuffers) -> None:
        self.source, self.values, self.whole = source, rows, whole

    def key_buffers(self) -> KeyBuffers:
        first = self.source.offset + self.values.start
        cells = len(self) + (self.whole.name == "offsets")
        return self.whole._replace(cells=native(self.whole.cells[first : first + cells]))

    def _objects(self) -> list[Any]:
        layout = self.key_buffers()
        if (layout.name, layout.holds) == ("offsets", "text") and layout.data is not None:
            data = layout.data[layout.cells[0] : layout.cells[-1]].tobytes()
            if data.isascii():  # Then one decoding serves all the rows.
                text, ends = data.decode(), (layout.cells - layout.cells[0]).tolist()
                return [text[start:end] for start, end in pairwise(ends)]
        try:
            return _listed(self.source, self.values)
        except UnicodeDecodeError:
            if len(self) == 1:
                return [NotUtf8()]
        half = len(self) // 2
        return self.cut(0, half)._objects() + self.cut(half, len(self))._objects()


class _Buffer:
    """Memory that NumPy can view, and the Arrow array that keeps it alive."""

    def __init__(self, owner: Any, address: int, dtype: str, count: int) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, True),
            "shape": (count,),
            "typestr": np.dtype(dtype).str,
        }


def chunks_of(column: Any) -> list[Chunk]:
    with nanoarrow.c_array_stream(column) as stream:
        schema = stream.get_schema()
        known: Dictionaries = {}
        chunks = [_read(array, range(len(array)), known) for array in stream if len(array)]
    return chunks or _empty(schema)


def columns_of(table: Any, choose: Callable[[list[str]], Sequence[int]]) -> list[ReadColumn]:
    """Some columns of a table, in one pass. `choose` gets the names, and gives the places."""
    with nanoarrow.c_array_stream(table) as stream:
        schema = stream.get_schema()
        if schema.format != "+s":
            raise TypeError(f"data must be a table, not a {type(table).__name__} of one column")
        places = choose([field.name for field in schema.children])
        known: Dictionaries = {}
        columns: list[list[Chunk]] = [[] for _ in places]
        for batch in filter(len, stream):
            rows = range(batch.offset, batch.offset + len(batch))
            missing = _nulls(batch, range(len(batch)))
            for chunks, place in zip(columns, places, strict=True):
                chunks.append(_read(batch.child(place), rows, known).without(missing))
    return [
        ReadColumn(chunks or _empty(schema.child(place)))
        for chunks, place in zip(columns, places, strict=True)
    ]


def _empty(schema: Any) -> list[Chunk]:
    """No rows, but the type if it is of numbers or text, or a struct of them."""
    form = (schema if schema.dictionary is None else schema.dictionary).format
    if form == "+s" and schema.dictionary is None and schema.n_children:
        names = [field.name for field in schema.children]
        return side_by_side(list(map(_empty, schema.children)), names)
    dtype = "U1" if form in _TEXTS else _NUMBERS.get(form)
    return [ArrayChunk(np.empty(0, dtype))] if dtype else []


def _categories(dictionary: Any, known: Dictionaries) -> Chunk:
    """Chunks often share one dictionary, which is then read once."""
    place = _whereabouts(dictionary)
    if place not in known:  # The array is held, so that no other can take its memory.
        known[place] = dictionary, _read(dictionary, range(len(dictionary)), known)
    return known[place][1]


def _whereabouts(array: Any) -> tuple[Any, ...]:
    inner = [*array.children, *([] if array.dictionary is None else [array.dictionary])]
    return array.schema.format, array.offset, len(array), *array.buffers, *map(_whereabouts, inner)


def _read(array: Any, rows: range, known: Dictionaries) -> Chunk:
    """Some rows of an array. They count from its own offset."""
    form = array.schema.format
    if form == "n" or not rows:
        return ListChunk([None] * len(rows))
    if form.startswith(("+u", "+r")):  # These have no bitmap of nulls.
        return _runs(array, rows, known) if form == "+r" else _union(array, form, rows, known)
    missing = _nulls(array, rows)
    extension = dict((array.schema.metadata or {}).items()).get(b"ARROW:extension:name")
    if extension == b"arrow.uuid":
        return Uuids(_cells(array, "V16", rows)).without(missing)
    if extension and (pyarrow := sys.modules.get("pyarrow")):
        # Extension types say what their values are by registering with pyarrow. Where it is not in
        # use none has, and Arrow's rule for an unknown type applies: it is read as its storage.
        return ListChunk(pyarrow.array(array)[rows.start : rows.stop].to_pylist()).without(missing)
    if array.dictionary is not None:
        categories = _categories(array.dictionary, known)
        return categorical(_cells(array, _NUMBERS[form], rows), missing, categories)
    return _values(array, form, rows, known).without(missing)


def _nulls(array: Any, rows: range) -> Array | None:
    return ~_bits(array, 0, rows) if array.null_count and array.buffers[0] else None


def _values(array: Any, form: str, rows: range, known: Dictionaries) -> Chunk:
    if form in _NUMBERS:
        return ArrayChunk(_cells(array, _NUMBERS[form], rows))
    if form == "b":
        return ArrayChunk(_bits(array, 1, rows))
    if form in _TEXTS or form in _BINARIES:
        return Strings(array, rows, _string_buffers(array, form))
    if form.startswith("w:") and form != "w:0":
        return FixedBytes(_cells(array, f"V{form[2:]}", rows))
    if form.startswith("d:"):
        _, scale, bits = map(int, f"{form[2:]},128".split(",")[:3])
        return DecimalChunk(_words(array, bits, rows), scale)
    if form in ("_pli128", "_plu128"):
        words = _words(array, 128, rows)  # polars's own; a word of zeros keeps the second unsigned
        return DecimalChunk(words if form == "_pli128" else np.pad(words, [(0, 0), (0, 1)]), 0)
    if form[:2] in _TIMES:
        return _times(array, form, rows)
    start, stop = array.offset + rows.start, array.offset + rows.stop
    if form == "+s":
        parts = [_read(child, range(start, stop), known) for child in array.children]
        return Fields(parts, len(rows), [field.name for field in array.schema.children])
    if form.startswith("+w:"):
        width = int(form[3:])
        items = _read(array.child(0), range(start * width, stop * width), known)
        if (flat := items.array()) is not None:
            return ArrayChunk(flat.reshape(len(rows), width, *flat.shape[1:]))
        listed = items.tolist()
        return Fields([ListChunk(listed[place::width]) for place in range(width)], len(rows))
    return ListChunk(_listed(array, rows))


def _runs(array: Any, rows: range, known: Dictionaries) -> Chunk:
    ends, values = array.children
    places = np.arange(array.offset + rows.start, array.offset + rows.stop)
    codes = _read(ends, range(len(ends)), known).values.searchsorted(places, side="right")
    first, last = int(codes[0]), int(codes[-1])
    return categorical(codes - first, None, _read(values, range(first, last + 1), known))


def _union(array: Any, form: str, rows: range, known: Dictionaries) -> Chunk:
    start, stop = array.offset + rows.start, array.offset + rows.stop
    tags = _buffer(array, 0, "i1", stop)[start:]
    places = _cells(array, "i4", rows) if form[2] == "d" else np.arange(start, stop)
    values = np.empty(len(rows), object)
    for tag, child in zip(form[4:].split(","), array.children, strict=True):
        if len(wanted := places[chosen := tags == int(tag)]):
            first, last = int(wanted.min()), int(wanted.max())
            listed = _read(child, range(first, last + 1), known).tolist()
            values[chosen] = object_array(listed)[wanted - first]
    return ListChunk(values.tolist())


def _buffer(array: Any, place: int, dtype: str, count: int) -> Array:
    if not count:
        return np.empty(0, dtype)
    return np.asarray(_Buffer(array, array.buffers[place], dtype, count))


def _cells(array: Any, dtype: str, rows: range, width: int = 1) -> Array:
    cells = _buffer(array, 1, dtype, (array.offset + rows.stop) * width)
    return cells[(array.offset + rows.start) * width :]


def _bits(array: Any, place: int, rows: range) -> Array:
    start, stop = array.offset + rows.start, array.offset + rows.stop
    packed = _buffer(array, place, "u1", (stop + 7) // 8)[start // 8 :]
    return np.unpackbits(packed, bitorder="little")[start % 8 :][: len(rows)].view(np.bool_)


def _words(array: Any, bits: int, rows: range) -> Array:
    if bits >= 128:
        return _cells(array, "u8", rows, bits // 64).reshape(len(rows), -1)
    low = _cells(array, f"i{bits // 8}", rows).astype(np.int64)
    return np.stack([low, low >> 63], axis=1).view(np.uint64)


def _string_buffers(array: Any, form: str) -> KeyBuffers:
    end, holds = array.offset + len(array), "text" if form in _TEXTS else "bytes"
    if not form.startswith("v"):
        offsets = _buffer(array, 1, "i4" if form.islower() else "i8", end + 1)
        return KeyBuffers("offsets", holds, offsets, _buffer(array, 2, "u1", int(offsets[-1])))
    addresses = np.array(array.buffers[2:-1], np.uint64)
    buffers = np.stack([addresses, _buffer(array, -1, "u8", len(addresses))], axis=1)
    return KeyBuffers("views", holds, _buffer(array, 1, "u1", 16 * end).reshape(end, 16), buffers)


def _times(array: Any, form: str, rows: range) -> Chunk:
    kind, unit, zone = _TIMES[form[:2]], _UNITS[form[2]], form[4:]
    narrow = form in ("tdD", "tts", "ttm")
    counts, codes = np.unique(_cells(array, "i4" if narrow else "i8", rows), return_inverse=True)
    nanoseconds = [count * NANOSECONDS[unit] for count in counts.tolist()]
    if kind == "date":
        nanoseconds = [count - count % DAY for count in nanoseconds]
    times = [time_of("instant" if zone else kind, count) for count in nanoseconds]
    if zone:
        clock = _zone(zone)
        times = [_local(time, clock) for time in times]
    elif kind in ("datetime", "duration"):  # NumPy has a type for what Python cannot hold.
        scalar: Any = np.datetime64 if kind == "datetime" else np.timedelta64
        pairs = zip(times, counts.tolist(), strict=True)
        times = [scalar(count, unit) if type(x) is ExactTime else x for x, count in pairs]
    return ListChunk(np.fromiter(times, object)[codes].tolist())


def _zone(name: str) -> tzinfo | None:
    """A key is known by its instant, so a zone that Python cannot look up is shown as UTC."""
    if name != "UTC":
        with suppress(ValueError):
            return datetime.strptime(name, "%z").tzinfo
        with suppress(ValueError, OSError, ZoneInfoNotFoundError):
            return ZoneInfo(name)
    return UTC


def _local(instant: Any, zone: tzinfo | None) -> Any:
    if isinstance(instant, ExactTime) or not 1 < instant.year < 9999:
        return instant
    return instant.astimezone(zone)


def _listed(array: Any, rows: range) -> list[Any]:
    return list(nanoarrow.Array(array[rows.start : rows.stop]).iter_py())
