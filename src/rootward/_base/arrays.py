"""NumPy's arrays: viewing plain ones, and making those that users get with no integer cut short."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .lazy import Array, np

_INT64_MAX = 2**63 - 1


def integer_array(values: Any) -> Array:
    """Make an array of integers: of int64 when all fit, and otherwise of objects."""
    if type(values) is memoryview and values.format == "q" and values.contiguous:  # a kernel's
        return np.frombuffer(values, np.int64)
    if isinstance(values, list) or np.asarray(values).dtype == object:
        with suppress(OverflowError):
            return np.array(values, np.int64)
        return np.array(values, object)
    array = np.asarray(values)
    if too_wide(array):
        return array.astype(object)
    # The view turns C's `long long` into NumPy's own int64, which prints as users expect.
    return array.astype(np.int64, copy=False).view(np.int64)


def plain_view(array: Array) -> memoryview | None:
    """View an array as a buffer, if it is one aligned column of native int32 or int64."""
    if array.dtype.kind != "i" or array.ndim != 1:
        return None
    view = memoryview(array)  # type: ignore[arg-type, unused-ignore]
    return view if view.format in ("i", "l", "q") else None  # Other orders have a prefix.


def with_cell(array: Array, row: int, value: int) -> Array:
    """Store an integer, first widening the array to objects if it needs that."""
    if array.dtype != object and not -_INT64_MAX - 1 <= value <= _INT64_MAX:
        array = array.astype(object)
    array[row] = value
    return array


def object_array(values: Sequence[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def flag_array(flags: bytearray) -> Array:
    return np.frombuffer(flags, np.bool_)


def verdict_array(verdicts: bytearray) -> Array:
    return np.frombuffer(verdicts, np.uint8)


def first_places(labels: Array) -> Array:
    """Find where each label first stands, for labels that are numbered by first appearance."""
    # Each new label is then the highest so far.
    return np.flatnonzero(np.diff(np.maximum.accumulate(labels), prepend=-1))


def too_wide(array: Array) -> bool:
    """Tell whether an array of integers holds one that int64 cannot."""
    # NumPy 1 would compare a uint64 with an int as floats.
    return array.dtype.kind == "u" and int(array.max(initial=0)) > _INT64_MAX
