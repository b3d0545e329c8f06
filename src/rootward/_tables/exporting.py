"""Keys, arrays and Python's values as Arrow arrays, in memory of their own."""

from decimal import Decimal
from typing import Any
from uuid import UUID

from .._base.lazy import Array, np, pa
from .._base.times import NANOSECONDS, TimeType, measure
from .._keys.identity import identity
from .._keys.numbering import FieldNames
from .known import BYTES, FLOAT64, INT64, STRUCT, TEXT, UINT64, UUIDS, KnownKeys


def stream_of(columns: dict[str, Any]) -> object:
    """Make the capsule that `__arrow_c_stream__` returns."""
    batch = pa.RecordBatch.from_arrays(list(columns.values()), list(columns))
    return pa.RecordBatchReader.from_batches(batch.schema, [batch]).__arrow_c_stream__()


def from_keys(known: KnownKeys, chosen: Array) -> Any:
    """Export the keys with these numbers, in the one type that holds all the known keys.

    If there are none, that is the type of their example, so that a join finds the type it expects.
    """
    if known.example is not None:
        return from_objects([known.example], [], known.names)
    # Some keys always share a type if all do, but not the reverse.
    everything = known.packed(np.arange(len(known)))
    if everything is not None and len(chosen):
        keys = _from_packed(everything, len(known), known.names)
        is_everything = np.array_equal(chosen, np.arange(len(known)))
        return keys if is_everything else keys.take(from_array(chosen))
    return from_objects(known.tolist(), chosen.tolist(), known.names)


def from_array(values: Array) -> Any:
    """Export an array, with integers as int64 and floats as float64.

    A row of several values is a fixed-size list.
    """
    if values.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(from_array(values.reshape(-1)), values.shape[1])
    if values.dtype.kind == "b":
        return _over(pa.bool_(), len(values), np.packbits(values, bitorder="little"))
    if values.dtype.kind == "i":
        return _over(pa.int64(), len(values), values.astype(np.int64))
    if values.dtype.kind == "f":
        return _over(pa.float64(), len(values), values.astype(np.float64))
    return from_objects(values.tolist())


def _from_packed(packed: Any, rows: int, names: FieldNames) -> Any:
    """Export keys as `KnownKeys.packed` gives them."""
    form, contents = packed
    if form == STRUCT:
        fields = zip(_names_for(len(contents), names), contents, strict=True)
        return _struct({name: _from_packed(x, rows, inner) for (name, inner), x in fields}, rows)
    if isinstance(form, TimeType):
        counts = np.frombuffer(contents[0], np.int64)
        kind, counts = _typed_times(form.kind, form.unit, [form.zone], counts)
        return _over(kind, rows, counts)
    if form == TEXT and b"\xed" in contents[1]:  # Every surrogate starts so.
        _check_unicode(contents[1].decode(errors="surrogatepass"))
    types = {
        INT64: pa.int64,
        UINT64: pa.uint64,
        FLOAT64: pa.float64,
        TEXT: pa.large_string,
        BYTES: pa.large_binary,
        UUIDS: pa.uuid,
    }
    return _over(types[form](), rows, *contents)


def _names_for(width: int, names: FieldNames) -> tuple[tuple[str, FieldNames], ...]:
    """Name a struct's fields: as given if the names fit, and otherwise f0, f1 and so on."""
    if names is not None and len(names) == width:
        return names
    return tuple((f"f{place}", None) for place in range(width))


def _check_unicode(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise _no_arrow_type("one has a lone surrogate") from None


def _no_arrow_type(reason: str) -> TypeError:
    return TypeError(f"the keys fit no one Arrow type, as {reason}; use `keys` and `labels`")


def from_objects(keys: list[Any], rows: list[int] | None = None, names: FieldNames = None) -> Any:
    """Export the keys, or those in `rows`, in the one Arrow type that holds all keys exactly."""
    kinds = set(map(type, keys))

    def all_are(*bases: type) -> bool:
        return all(issubclass(kind, bases) for kind in kinds)

    def chosen(values: list[Any]) -> list[Any]:
        return values if rows is None else [values[row] for row in rows]

    count = len(keys if rows is None else rows)
    if all_are(type(None)):
        return pa.nulls(count)
    if all_are(str):
        _check_unicode("".join(keys))
        return pa.array(chosen(keys), pa.large_string())
    if all_are(bytes):
        return pa.array(chosen(keys), pa.large_binary())
    if all_are(bool, np.bool_):
        return from_array(np.array(chosen(keys), np.bool_))
    if all_are(tuple) and len(widths := set(map(len, keys))) == 1:
        fields = {
            name: from_objects([key[place] for key in keys], rows, inner)
            for place, (name, inner) in enumerate(_names_for(widths.pop(), names))
        }
        return _struct(fields, count)
    if all_are(UUID):
        return _over(pa.uuid(), count, b"".join(key.bytes for key in chosen(keys)))
    numbers = int, float, Decimal, np.floating, np.bool_
    fixed = _numbers(keys, kinds) if all_are(*numbers) else _times(keys)
    if fixed is None:
        listed = ", ".join(sorted(kind.__name__ for kind in kinds))
        raise _no_arrow_type(f"none holds all these values of {listed}")
    kind, values = fixed
    return _over(kind, count, values if rows is None else values[rows])


def _numbers(keys: list[Any], kinds: set[type]) -> tuple[Any, Array] | None:
    """Find an Arrow type that holds all these numbers exactly, and its cells, or give None."""
    if any(issubclass(kind, np.generic) for kind in kinds):
        keys = [key.item() if isinstance(key, np.generic) else key for key in keys]
    if any(issubclass(kind, float | np.floating) for kind in kinds):
        # Integer ids beside a column that once had a gap, and so became floats, stay integers.
        others = (key for key in keys if not isinstance(key, int))
        whole = int in kinds and all(type(key) is float and key.is_integer() for key in others)
        if whole and max(map(abs, keys)) < 2**64:
            return _numbers(list(map(int, keys)), {int})
        # The bound keeps `float` from overflowing on a huge integer.
        if all(abs(key) < 2**1023 and float(key) == key for key in keys if type(key) is not float):
            return pa.float64(), np.array(keys, np.float64)
        return None
    scale = 0
    if any(issubclass(kind, Decimal) for kind in kinds):
        exponents = [key.as_tuple().exponent for key in keys if isinstance(key, Decimal)]
        if not all(isinstance(exponent, int) and abs(exponent) <= 38 for exponent in exponents):
            return None
        scale = max(0, -min(map(int, exponents)))
        ratios = (key.as_integer_ratio() for key in keys)
        keys = [above * 10**scale // below for above, below in ratios]
    elif min(keys) >= -(2**63) and max(keys) < 2**63:
        return pa.int64(), np.array(keys, np.int64)
    elif min(keys) >= 0 and max(keys) < 2**64:
        return pa.uint64(), np.array(keys, np.uint64)
    if max(map(abs, keys)) >= 10**38:
        return None
    # decimal128 holds 38 digits, as two words of two's complement with the low one first.
    words = [(key % 2**64, (key >> 64) % 2**64) for key in map(int, keys)]
    return pa.decimal128(38, scale), np.array(words, np.uint64)


def _times(keys: list[Any]) -> tuple[Any, Array] | None:
    """Find an Arrow type that holds all these times exactly, and its cells, or give None."""
    measured = [time for key in keys if (time := measure(identity(key)))]
    kinds = {kind for kind, _ in measured}
    if len(measured) < len(keys) or len(kinds) > 1:
        return None
    kind = kinds.pop()
    unit = "D" if kind == "date" else "ns" if any(n % 1000 for _, n in measured) else "us"
    counts = [nanoseconds // NANOSECONDS[unit] for _, nanoseconds in measured]
    if max(map(abs, counts)) >= 2 ** (31 if kind == "date" else 63):
        return None
    clocks = [getattr(key, "tzinfo", None) for key in keys]
    return _typed_times(kind, unit, clocks, np.array(counts, np.int64))


def _typed_times(kind: str, unit: str, clocks: list[Any], counts: Array) -> tuple[Any, Array]:
    """Choose the Arrow type of some times in these zones, and its cells."""
    if kind == "date":
        return pa.date32(), (counts // (NANOSECONDS["D"] // NANOSECONDS[unit])).astype(np.int32)
    if kind == "instant":  # zoneinfo calls a zone's name its key, and pytz its zone.
        zones = {getattr(x, "key", None) or getattr(x, "zone", None) for x in clocks} - {None}
        return pa.timestamp(unit, zones.pop() if len(zones) == 1 else "UTC"), counts
    types = {"datetime": pa.timestamp, "duration": pa.duration, "time": pa.time64}
    return types[kind](unit), counts


def _over(kind: Any, rows: int, *buffers: Any) -> Any:
    """Make an Arrow array over this memory. Unlike `pyarrow.array`, this never imports pandas."""
    return pa.Array.from_buffers(kind, rows, [None, *map(pa.py_buffer, buffers)])


def _struct(fields: dict[str, Any], rows: int) -> Any:
    kind = pa.struct([(name, field.type) for name, field in fields.items()])
    return pa.Array.from_buffers(kind, rows, [None], children=list(fields.values()))
