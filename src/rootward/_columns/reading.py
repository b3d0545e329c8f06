"""One column or table from any library, as an array or a list, with no value altered."""

from collections.abc import Callable, Iterable, Mapping, Set
from operator import index
from typing import Any, TypeAlias

import numpy as np

from .._values.law import integer
from .results import Array, integer_array, too_wide

Cells: TypeAlias = list[Any] | Array

_LISTERS = "to_pylist", "to_list", "tolist"


def cells(column: Any) -> Cells:
    """An array of numbers with nothing missing, or else a list."""
    if isinstance(column, list):
        return column
    if isinstance(column, range):
        ends = column.start, column.stop, column.step
        # NumPy works out a range's length in floats.
        return np.arange(*ends) if max(map(abs, ends)) < 2**52 else list(column)
    is_array = hasattr(column, "__array__") or hasattr(column, "itemsize")
    if isinstance(column, str | Set | Mapping) or not (is_array or isinstance(column, Iterable)):
        raise TypeError(f"expected a column, such as a list or array, not {type(column).__name__}")
    if not is_array:
        return list(column)
    parts = getattr(column, "itercolumns", None) or getattr(column, "iter_columns", None)
    if parts and any(map(_numpy_would_alter, parts())):  # an Arrow or polars table
        return list(zip(*(as_list(cells(part)) for part in parts()), strict=True))
    if _numpy_would_alter(column):
        return _owners_list(column)
    array = np.asarray(column)
    if array.ndim == 0:
        raise TypeError("expected a column, such as a list or array, not a single value")
    if array.dtype.kind in "iubf":
        return array
    if array.dtype.kind in "mM" and (isinstance(column, np.ndarray) or "ns" in array.dtype.name):
        return list(array)  # Python's own types would drop the nanoseconds.
    return _owners_list(column) if array.ndim == 1 else list(array.tolist())


def integers(column: Cells, read: Callable[[Any], int] = integer) -> Array:
    """One column of int32 or int64; of object if some value needs more."""
    if isinstance(column, list):
        plain = set(map(type, column)) <= {int}
        return integer_array(column if plain else list(map(read, column)))
    if len(column) == 0:
        return np.empty(0, np.int64)
    if column.ndim != 1 or column.dtype.kind not in ("iub" if read is integer else "iu"):
        raise TypeError(f"expected one column of integers, not {column.dtype} {column.shape}")
    return column.astype(object) if too_wide(column) else _native(column)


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
    return as_list(rows) if too_wide(rows) else _native(rows)


def doubles(column: Cells) -> Array | None:
    """The column as float64, or None if it holds anything that this might round."""
    if isinstance(column, list):
        return np.array(column, np.float64) if set(map(type, column)) <= {float} else None
    if column.ndim != 1:
        raise ValueError(f"expected one column, not an array of shape {column.shape}")
    if column.dtype.kind != "f" or column.itemsize > 8:
        return None
    return np.require(column, np.dtype("=f8"), "A")


def as_list(column: Cells) -> list[Any]:
    values: list[Any] = column if isinstance(column, list) else column.tolist()
    return values


def strict_index(cell: Any) -> int:
    if isinstance(cell, bool | np.bool_):
        raise TypeError("expected an integer, not a boolean")
    return index(cell)


def check_present(cell: Any) -> None:
    if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        raise TypeError("the value is missing")


def _numpy_would_alter(column: Any) -> bool:
    """NumPy drops a mask, fills a null or turns its whole column to floats, and has no int128."""
    if isinstance(column, np.ndarray):
        return type(column) is not np.ndarray and bool(np.ma.is_masked(column))
    nulls = column.has_nulls() if hasattr(column, "has_nulls") else getattr(column, "null_count", 0)
    return (
        (isinstance(nulls, int) and nulls > 0)
        or getattr(column, "hasnans", False)
        or "Int128" in str(getattr(column, "dtype", ""))
    )


def _owners_list(column: Any) -> list[Any]:
    name = next((name for name in _LISTERS if hasattr(column, name)), None)
    values = list(getattr(column, name)() if name else np.asarray(column).tolist())
    if getattr(column, "hasnans", False) and column.dtype.kind != "f":  # pandas's NaN for null
        return [None if absent else x for x, absent in zip(values, column.isna(), strict=True)]
    return values


def _native(array: Array) -> Array:
    narrow = array.itemsize < 4 or (array.itemsize == 4 and array.dtype.kind == "i")
    return np.require(array, np.int32 if narrow else np.int64, "A")
