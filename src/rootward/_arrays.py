"""Columns in, arrays out. Importing this imports NumPy, so callers do it on first use.

Columns are converted whole. Only when that fails are they walked row by row, to name the first
bad one.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from itertools import chain, count
from operator import index
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core.law import Law, integer
from ._core.outcomes import at_row, brief, no_such_element
from ._numbers import is_float
from .groups import Vector

Array: TypeAlias = NDArray[Any]
Cells: TypeAlias = list[Any] | Array
Check: TypeAlias = Callable[[Any], object]

_BAD_INPUT = (TypeError, ValueError, IndexError)
_INT64_MAX = 2**63 - 1


def cells(column: Any) -> Cells:
    """An array of numbers with nothing missing, or else a list."""
    if isinstance(column, list):
        return column
    if isinstance(column, range):
        ends = column.start, column.stop, column.step
        # NumPy works out a range's length in floats.
        return np.arange(*ends) if max(map(abs, ends)) < 2**52 else list(column)
    if isinstance(column, str | Set | Mapping) or not (
        isinstance(column, Iterable) or hasattr(column, "__array__")
    ):
        raise TypeError(f"expected a column, such as a list or array, not {type(column).__name__}")
    if not hasattr(column, "__array__") and not hasattr(column, "itemsize"):
        return list(column)
    array = np.asarray(column)
    if array.ndim == 0:
        raise TypeError("expected a column, such as a list or array, not a single value")
    if isinstance(column, np.ndarray):
        if type(column) is not np.ndarray and np.ma.is_masked(column):
            return list(column.tolist())
    elif array.ndim == 1 and (array.dtype.kind not in "iubf" or np.isnan(array).any()):
        # NumPy turns a whole column into floats for the sake of one null; its owner does not.
        for name in ("to_pylist", "to_list", "tolist"):
            if hasattr(column, name):
                return list(getattr(column, name)())
    if array.dtype.kind in "iubf":
        return array
    return list(array) if array.dtype.kind in "mM" else list(array.tolist())


def element_columns(limit: int, *columns: Any) -> list[Array]:
    """Columns of elements, as the kernels read them. The kernels check the range."""
    return _convert([(column, _elements, _element_check(limit)) for column in columns])


def statement_columns(limit: int, law: Law, a: Any, b: Any, d: Any) -> list[Any]:
    """Columns `a`, `b` and `d`. For `Vector`, `d` is a (rows, k) array: see `kernel_claims`."""
    check = _element_check(limit)
    return _convert([(a, _elements, check), (b, _elements, check), _claim_reader(law, d)])


def kernel_claims(law: Law, claims: Cells) -> Cells:
    return list(map(tuple, _as_list(claims))) if isinstance(law.group, Vector) else claims


def keyed_columns(
    key_columns: Sequence[Any], law: Law | None = None, d: Any = None
) -> tuple[list[Hashable], list[Any]]:
    """The keys in order of first appearance, then the columns as their numbers, and `d`."""
    columns = [cells(column) for column in key_columns]
    checks: list[Check] = [_check_key] * len(columns)
    if law:
        d, read_claims, check_claim = _claim_reader(law, cells(d))
        columns.append(d)
        checks.append(check_claim)
    _check_lengths(columns)
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    width = len(key_columns)
    try:
        in_order = chain.from_iterable(zip(*map(_as_list, columns[:width]), strict=True))
        flat = np.fromiter(map(numbers.__getitem__, in_order), np.int64, width * len(columns[0]))
        if not set(map(type, numbers)) <= {int, str, tuple}:
            for key in numbers:
                _check_key(key)
        claims = [read_claims(d)] if law else []
    except _BAD_INPUT as error:
        _raise_first_bad_row(columns, checks, error)
    return list(numbers), [*(flat[place::width] for place in range(width)), *claims]


def integer_table(table: Any, width: int) -> Cells:
    """A (rows, width) array that the kernels can read, or else a list of the rows."""
    rows = cells(table)
    if isinstance(rows, list):
        return rows
    if len(rows) == 0:
        return np.empty((0, width), np.int64)
    if rows.ndim != 2 or rows.shape[1] != width:
        raise ValueError(f"expected an array of shape (rows, {width}), not {rows.shape}")
    if rows.dtype.kind not in "iu":
        raise TypeError(f"row 0: expected integers, not {rows.dtype}")
    return _as_list(rows) if _too_wide(rows) else _native(rows)


def doubles(column: Cells) -> Array | None:
    """The column as float64, or None if it holds anything that this might round."""
    if isinstance(column, list):
        return np.array(column, np.float64) if set(map(type, column)) <= {float} else None
    if column.ndim != 1:
        raise ValueError(f"expected one column, not an array of shape {column.shape}")
    if column.dtype.kind != "f" or column.itemsize > 8:
        return None
    return np.require(column, np.dtype("=f8"), "A")


def integer_array(values: Any) -> Array:
    """int64 when all fit, otherwise object."""
    if isinstance(values, list) or np.asarray(values).dtype == object:
        with suppress(OverflowError):
            return np.array(values, np.int64)
        return np.array(values, object)
    array = np.asarray(values)
    if _too_wide(array):
        return array.astype(object)
    # The view turns C's `long long` into NumPy's own int64, which prints as users expect.
    return array.astype(np.int64, copy=False).view(np.int64)


def with_cell(array: Array, row: int, value: int) -> Array:
    """Store an integer, first widening the array to objects if it needs that."""
    if array.dtype != object and not -_INT64_MAX - 1 <= value <= _INT64_MAX:
        array = array.astype(object)
    array[row] = value
    return array


def value_array(law: Law, values: Any) -> Array:
    if law.kind != "object":
        return integer_array(values)
    if isinstance(law.group, Vector):
        return integer_array(values).reshape(len(values), law.group.k)
    kinds = set(map(type, values)) | {type(law.identity)}
    if kinds == {int}:
        return integer_array(values)
    return np.array(values, np.float64) if kinds == {float} else object_array(values)


def object_array(values: Sequence[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def flag_array(flags: bytearray) -> NDArray[np.bool_]:
    return np.frombuffer(flags, np.bool_)


def verdict_array(verdicts: bytearray) -> NDArray[np.uint8]:
    return np.frombuffer(verdicts, np.uint8)


def integers(column: Cells, read: Callable[[Any], int] = integer) -> Array:
    """One column of int32 or int64; of object if some value needs more."""
    if isinstance(column, list):
        plain = set(map(type, column)) <= {int}
        return integer_array(column if plain else list(map(read, column)))
    if len(column) == 0:
        return np.empty(0, np.int64)
    if column.ndim != 1 or column.dtype.kind not in ("iub" if read is integer else "iu"):
        raise TypeError(f"expected one column of integers, not {column.dtype} {column.shape}")
    return column.astype(object) if _too_wide(column) else _native(column)


def strict_index(cell: Any) -> int:
    if isinstance(cell, bool | np.bool_):
        raise TypeError("expected an integer, not a boolean")
    return index(cell)


def check_present(cell: Any) -> None:
    if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        raise TypeError("the value is missing")


def _too_wide(array: Array) -> bool:
    return array.dtype.kind == "u" and array.itemsize == 8 and array.max(initial=0) > _INT64_MAX


def _native(array: Array) -> Array:
    narrow = array.itemsize < 4 or (array.itemsize == 4 and array.dtype.kind == "i")
    return np.require(array, np.int32 if narrow else np.int64, "A")


def _as_list(column: Cells) -> list[Any]:
    return column if isinstance(column, list) else list(column.tolist())


def _elements(column: Cells) -> Array:
    elements = integers(column, strict_index)
    if elements.dtype == object:
        raise IndexError("an element is out of range")
    return elements


def _element_check(limit: int) -> Check:
    def check(cell: Any) -> None:
        if not 0 <= strict_index(cell) < limit:
            raise no_such_element(cell, limit)

    return check


def _check_key(key: Any) -> None:
    check_present(key)
    if (is_float(key) or isinstance(key, np.datetime64 | np.timedelta64)) and key != key:
        raise TypeError(f"the key is missing: {brief(key)}")
    hash(key)


def _claim_reader(law: Law, d: Any) -> tuple[Any, Callable[[Cells], Any], Check]:
    def read(column: Cells) -> Any:
        if isinstance(law.group, Vector):
            return _vector_claims(law, column)
        return _object_claims(law, column) if law.kind == "object" else word_claims(law, column)

    return d, read, law.element


def word_claims(law: Law, column: Cells) -> Cells:
    """An array for the compiled kernel, or a list if some value needs more than 64 bits."""
    claims = integers(column)
    if law.kind == "xor" and claims.min(initial=0) < 0:
        raise ValueError("Xor takes non-negative integers")
    if claims.dtype != object:
        return claims
    with suppress(OverflowError):
        if law.kind == "xor":
            return claims.astype(np.uint64)
        if law.modulus:
            return (claims % law.modulus).astype(np.int64)
    return _as_list(claims)


def _vector_claims(law: Law, column: Cells) -> Array:
    if isinstance(column, list) or column.shape[1:] != (law.group.k,):
        return value_array(law, list(map(law.element, column)))
    return integers(column.reshape(-1)).reshape(column.shape)


def _object_claims(law: Law, column: Cells) -> list[Any]:
    if not isinstance(column, list) and column.ndim > 1:
        column = list(column.copy())  # A custom group's values may be arrays themselves.
    claims = []
    for value in _as_list(column):
        check_present(value)
        claims.append(law.element(value))
    return claims


def _convert(readers: list[tuple[Any, Callable[[Cells], Any], Check]]) -> list[Any]:
    columns = [cells(column) for column, _, _ in readers]
    _check_lengths(columns)
    try:
        return [read(column) for column, (_, read, _) in zip(columns, readers, strict=True)]
    except _BAD_INPUT as error:
        _raise_first_bad_row(columns, [check for _, _, check in readers], error)


def _check_lengths(columns: list[Cells]) -> None:
    lengths = [len(column) for column in columns]
    if len(set(lengths)) > 1:
        raise ValueError(f"the columns differ in length: {', '.join(map(str, lengths))}")


def _raise_first_bad_row(columns: list[Cells], checks: list[Check], error: Exception) -> NoReturn:
    for row, values in enumerate(zip(*columns, strict=True)):
        for value, check in zip(values, checks, strict=True):
            try:
                check_present(value)
                check(value)
            except _BAD_INPUT as cause:
                raise at_row(row, cause) from None
    raise error
