"""Keys, arrays and Python's values as Arrow arrays, in memory of their own."""

from decimal import Decimal
from typing import Any
from uuid import UUID

import nanoarrow as na  # type: ignore[import-untyped]
import numpy as np

from .._base.lazy import Array
from .._keys.column_types import FieldNames
from .._keys.identity import identity
from .._keys.known import KnownKeys
from .._times import NANOSECONDS, measure

_UUID = na.extension_type(na.fixed_size_binary(16), "arrow.uuid", b"")
_PACKED = {
    "l": na.int64(),
    "L": na.uint64(),
    "U": na.large_string(),
    "Z": na.large_binary(),
    "uuid": _UUID,
}
_SIMPLE = {
    (bool, np.bool_): na.bool_(),
    (str,): na.large_string(),
    (bytes,): na.large_binary(),
}


def stream_of(fields: dict[str, Any], rows: int) -> object:
    """The capsule that `__arrow_c_stream__` returns."""
    return na.c_array_stream(_struct(fields, rows)).__arrow_c_stream__()


def from_keys(known: KnownKeys, chosen: Array) -> Any:
    """The keys with these numbers, in the one type that holds all the known keys.

    If there are none, that is the type of their example, so that a join finds the type it expects.
    """
    if known.example is not None:
        return from_objects([known.example], [], known.names)
    # Some keys always share a type if all do, but not the reverse.
    everything = known.packed(np.arange(len(known)))
    if everything is not None and len(chosen):
        is_everything = np.array_equal(chosen, np.arange(len(known)))
        packed = everything if is_everything else known.packed(chosen)
        return _from_packed(packed, len(chosen), known.names)
    return from_objects(known.tolist(), chosen.tolist(), known.names)


def from_array(values: Array) -> Any:
    """Integers become int64 and floats float64. A row of several values is a fixed-size list."""
    if values.ndim == 2:
        items = from_array(values.reshape(-1))
        schema = na.fixed_size_list(items.schema, values.shape[1])
        return na.c_array_from_buffers(schema, len(values), [None], children=[items])
    if values.dtype.kind == "b":
        bits = np.packbits(values, bitorder="little")
        return na.c_array_from_buffers(na.bool_(), len(values), [None, bits])
    if values.dtype.kind == "i":
        return _array(na.int64(), values.astype(np.int64))
    if values.dtype.kind == "f":
        return _array(na.float64(), values.astype(np.float64))
    return from_objects(values.tolist())


def _from_packed(packed: Any, rows: int, names: FieldNames) -> Any:
    form, contents = packed
    if form == "+s":
        fields = zip(_names_for(len(contents), names), contents, strict=True)
        return _struct({name: _from_packed(x, rows, inner) for (name, inner), x in fields}, rows)
    if form == "U" and b"\xed" in contents[1]:  # Every surrogate starts so.
        _check_unicode(contents[1].decode(errors="surrogatepass"))
    return na.c_array_from_buffers(_PACKED[form], rows, [None, *contents])


def _names_for(width: int, names: FieldNames) -> tuple[tuple[str, FieldNames], ...]:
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
    """The keys, or those in `rows`, in the one Arrow type that holds all of the keys exactly."""
    kinds = set(map(type, keys))

    def all_are(*bases: type) -> bool:
        return all(issubclass(kind, bases) for kind in kinds)

    def chosen(values: list[Any]) -> list[Any]:
        return values if rows is None else [values[row] for row in rows]

    count = len(keys if rows is None else rows)
    if all_are(type(None)):
        return na.c_array_from_buffers(na.null(), count, [], null_count=count)
    if all_are(str):
        _check_unicode("".join(keys))
    for bases, schema in _SIMPLE.items():
        if all_are(*bases):
            return na.c_array(chosen(keys), schema)
    if all_are(tuple) and len(widths := set(map(len, keys))) == 1:
        fields = {
            name: from_objects([key[place] for key in keys], rows, inner)
            for place, (name, inner) in enumerate(_names_for(widths.pop(), names))
        }
        return _struct(fields, count)
    if all_are(UUID):
        return _array(_UUID, np.array([key.bytes for key in chosen(keys)], "S16"))
    numbers = int, float, Decimal, np.floating, np.bool_
    fixed = _numbers(keys, kinds) if all_are(*numbers) else _times(keys)
    if fixed is None:
        listed = ", ".join(sorted(kind.__name__ for kind in kinds))
        raise _no_arrow_type(f"none holds all these values of {listed}")
    schema, values = fixed
    return _array(schema, values if rows is None else values[rows])


def _numbers(keys: list[Any], kinds: set[type]) -> tuple[Any, Array] | None:
    if any(issubclass(kind, np.generic) for kind in kinds):
        keys = [key.item() if isinstance(key, np.generic) else key for key in keys]
    if any(issubclass(kind, float | np.floating) for kind in kinds):
        # Integer ids beside a column that once had a gap, and so became floats, stay integers.
        others = (key for key in keys if not isinstance(key, int))
        whole = int in kinds and all(type(key) is float and key.is_integer() for key in others)
        if whole and max(map(abs, keys)) < 2**64:
            return _numbers(list(map(int, keys)), {int})
        if all(abs(key) < 2**1023 and float(key) == key for key in keys if type(key) is not float):
            return na.float64(), np.array(keys, np.float64)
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
        return na.int64(), np.array(keys, np.int64)
    elif min(keys) >= 0 and max(keys) < 2**64:
        return na.uint64(), np.array(keys, np.uint64)
    if max(map(abs, keys)) >= 10**38:
        return None
    words = [(key % 2**64, (key >> 64) % 2**64) for key in map(int, keys)]
    return na.decimal128(38, scale), np.array(words, np.uint64)


def _times(keys: list[Any]) -> tuple[Any, Array] | None:
    measured = [time for key in keys if (time := measure(identity(key)))]
    kinds = {kind for kind, _ in measured}
    if len(measured) < len(keys) or len(kinds) > 1:
        return None
    kind = kinds.pop()
    unit = "D" if kind == "date" else "ns" if any(n % 1000 for _, n in measured) else "us"
    counts = [nanoseconds // NANOSECONDS[unit] for _, nanoseconds in measured]
    if max(map(abs, counts)) >= 2 ** (31 if kind == "date" else 63):
        return None
    if kind == "date":
        return na.date32(), np.array(counts, np.int32)
    if kind == "instant":
        clocks = (getattr(key, "tzinfo", None) for key in keys)  # zoneinfo's, or pytz's
        zones = {getattr(x, "key", None) or getattr(x, "zone", None) for x in clocks} - {None}
        schema = na.timestamp(unit, zones.pop() if len(zones) == 1 else "UTC")
    else:
        schema = {"datetime": na.timestamp, "duration": na.duration, "time": na.time64}[kind](unit)
    return schema, np.array(counts, np.int64)


def _array(schema: Any, values: Array) -> Any:
    return na.c_array_from_buffers(schema, len(values), [None, values.reshape(-1).view(np.uint8)])


def _struct(fields: dict[str, Any], rows: int) -> Any:
    schema = na.struct({name: field.schema for name, field in fields.items()})
    return na.c_array_from_buffers(schema, rows, [None], children=list(fields.values()))
