"""One column or table from any library, as an array or a list, with no value altered."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence, Set
from operator import index
from typing import Any

from .._base.arrays import integer_array, too_wide
from .._base.errors import at_row, brief
from .._base.lazy import Array, np
from .._base.missing import MISSING_TYPES, is_missing
from .._base.numbers import integer
from .._base.protocols import ColumnValues
from .._base.times import TimeType
from . import arrow, queries
from .chunks import (
    ArrayChunk,
    Chunk,
    DecimalChunk,
    Fields,
    ListChunk,
    ReadColumn,
    Times,
    categorical,
    joined,
    only_field,
    shared_categories,
    side_by_side,
)


def cells(column: Any, *, as_table: bool = False) -> ColumnValues:
    """Read a column as an array of numbers with nothing missing, or else as a list.

    A table's array is 2-D. One of one column stands for that column, unless wanted `as_table`.
    """
    if isinstance(column, list):
        return column
    if not (type(column) is np.ndarray and column.ndim and column.dtype.kind in "iubf"):
        read = read_column(column)
        may_unwrap = read.is_table and not as_table
        whole = joined(list(map(only_field, read.chunks)) if may_unwrap else read.chunks)
        if (column := whole.array()) is None:
            return whole.tolist()
    array: Array = column[:, 0] if column.shape[1:] == (1,) and not as_table else column
    return array


def read_column(column: Any) -> ReadColumn:
    """Read a column now, so that it can be used again even if it is a stream."""
    if isinstance(column, ReadColumn):
        return column
    if type(column) is list:
        return ReadColumn([ListChunk(column.copy())])
    if isinstance(column, Iterator) and not (is_arrow(column) or hasattr(column, "__array__")):
        first, column = queries.peeked(column)
        if queries.is_record_batch(first):
            return ReadColumn(_copied_batches(column), is_table=True)
    column = _in_memory(column)
    has_columns = queries.offers(column, "columns") or queries.offers(column, "schema")
    return ReadColumn(_chunks_in_memory(column), has_columns or getattr(column, "ndim", 1) == 2)


def chunks_of(column: Any) -> list[Chunk]:
    """Read a column's rows, in place wherever its memory can be read as it is."""
    if isinstance(column, ReadColumn):
        return column.chunks
    return _chunks_in_memory(_in_memory(column))


def _chunks_in_memory(column: Any) -> list[Chunk]:
    if isinstance(column, range):
        ends = column.start, column.stop, column.step
        if max(map(abs, ends)) < 2**52:  # NumPy works out a range's length in floats.
            return [ArrayChunk(np.arange(*ends))]
    if is_pandas(column):
        return _pandas_chunks(column)
    if queries.offers(column, "__next__", "schema", "__arrow_c_stream__"):
        return _copied_batches(column) or arrow.chunks_of(column)  # Even spent, it tells its type.
    if is_arrow(column):
        return _polars_objects(column) if _holds_objects(column) else arrow.chunks_of(column)
    if queries.offers(column, "magnitude", "units"):
        raise TypeError(
            f"a {type(column).__name__} has a unit, which would be lost: "
            "convert it to the unit that you mean, and give its magnitude"
        )
    if hasattr(column, "__array__") or hasattr(column, "itemsize"):
        return [_numpy_chunk(np.asanyarray(column))]
    if isinstance(column, str):
        raise TypeError(
            f"expected a column, such as a list or array, not the text {brief(column)}; "
            "a name serves only with a table as data=, and only for the cells of its rows"
        )
    has_no_order = isinstance(column, Set) and not isinstance(column, MappingView)
    if has_no_order or isinstance(column, Mapping) or not isinstance(column, Iterable):
        raise TypeError(f"expected a column, such as a list or array, not {type(column).__name__}")
    return [ListChunk(list(column))]


def _copied_batches(batches: Iterator[Any]) -> list[Chunk]:
    """Read record batches into memory of their own, since their producer may refill its buffers."""
    imported = arrow.watched(map(arrow.record_batch, batches))
    return [chunk.detached() for batch in imported for chunk in arrow.chunks_of(batch)]


def _in_memory(column: Any) -> Any:
    """Strip a column of any wrapper and labels, and run a query that does not stream."""
    column = queries.unwrapped(column)
    if queries.offers(column, "dims", "__array__"):  # xarray would export its coordinates too.
        return np.asarray(column)
    return queries.result_of(column) if queries.is_query(column) else column


def decimals(column: Any) -> tuple[Array, int] | None:
    """Read decimals with no nulls as (low, high) words of unscaled integers, and a scale."""
    # These two name no type, but unlike a stream they can be read again.
    can_be_tried = isinstance(column, ReadColumn) or hasattr(column, "__arrow_c_array__")
    unnamed = "decimal" if can_be_tried else ""
    kind = str(getattr(column, "type", getattr(column, "dtype", unnamed)))
    if not kind.lower().startswith("decimal"):
        return None
    chunks = chunks_of(column)
    exact = [chunk for chunk in chunks if isinstance(chunk, DecimalChunk) and chunk.missing is None]
    if not exact or len(exact) < len(chunks):
        return None
    words = exact[0].values if len(exact) == 1 else np.concatenate([x.values for x in exact])
    signed = words.view(np.int64)
    if (signed[:, 2:] != signed[:, 1:2] >> 63).any():
        return None
    return np.require(words[:, :2], requirements=["C", "A"]), exact[0].scale


def integers(column: ColumnValues, read: Callable[[Any], int] = integer) -> Array:
    """Convert one column to int32 or int64, or to objects if some value needs more."""
    if isinstance(column, list):
        plain = set(map(type, column)) <= {int}
        return integer_array(column if plain else list(map(read, column)))
    if len(column) == 0:
        return np.empty(0, np.int64)
    if column.ndim != 1 or column.dtype.kind not in ("iub" if read is integer else "iu"):
        raise TypeError(f"expected one column of integers, not {column.dtype} {column.shape}")
    return column.astype(object) if too_wide(column) else _native(column)


def checked_integers(column: Any, noun: str) -> Array:
    """Read a user's column as `integers` does. An error names the first row that holds none."""
    values = _one_column(column, noun)
    try:
        return integers(values, strict_index)
    except TypeError:
        _check_each(values, noun, strict_index)
        raise


def checked_floats(column: Any, noun: str, *, keep_narrow: bool = False) -> Array:
    """Read a user's column of real numbers, as a new float64 array. NaN counts as missing.

    With `keep_narrow`, a column of float16 or float32 keeps that type. Where such floats stand
    among other numbers, each becomes the decimal that it prints as.
    """
    column = read_column(column)
    values = _one_column(column, noun)
    if keep_narrow and isinstance(values, list) and len(column.chunks) > 1:
        values = _typed_cells(column)
    kinds = set(map(type, values)) if isinstance(values, list) else {values.dtype.type}
    narrow = kinds & {np.float16, np.float32} if keep_narrow else set()
    if narrow and len(kinds) > 1:
        values, narrow = [float(str(x)) if type(x) in narrow else x for x in values], set()
    if isinstance(values, list) and not kinds <= {float}:
        values = _check_each(values, noun, _real)
    floats: Array = np.array(values, narrow.pop() if narrow else np.float64)
    if (is_nan := np.isnan(floats)).any():
        raise at_row(int(is_nan.argmax()), TypeError(f"the {noun} is missing"))
    return floats


def _typed_cells(column: ReadColumn) -> list[Any]:
    """List the cells of chunks that differ in type. Narrow floats stay NumPy's scalars."""
    values: list[Any] = []
    for chunk in map(only_field, column.chunks) if column.is_table else column.chunks:
        array = chunk.array()
        is_narrow = array is not None and array.dtype.kind == "f" and array.itemsize < 8
        values.extend(array if is_narrow else chunk.tolist())  # type: ignore[arg-type]
    return values


def _one_column(column: Any, noun: str) -> ColumnValues:
    values = cells(read_column(column))
    if not isinstance(values, list) and values.ndim != 1:
        raise TypeError(f"expected one {noun} a row, not a table of shape {values.shape}")
    return values


def _check_each(values: ColumnValues, noun: str, convert: Callable[[Any], Any]) -> list[Any]:
    """Convert each value in turn, so that an error names its row."""
    converted = []
    for row, value in enumerate(as_list(values)):
        try:
            if is_missing(value):
                raise TypeError(f"the {noun} is missing")
            converted.append(convert(value))
        except (TypeError, ValueError) as error:
            raise at_row(row, error) from None
    return converted


def _real(value: Any) -> float:
    """Convert a real number to a float, and refuse anything else."""
    # NumPy would turn its text, times and complex numbers into floats.
    is_real = (
        value.dtype.kind in "iubf" if isinstance(value, np.generic) else hasattr(value, "__float__")
    )
    if not is_real:
        raise TypeError(f"expected a number, not {brief(value)}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{brief(value)} is too large for a float") from None


def integer_table(table: Any, width: int) -> ColumnValues:
    """Read a table as a (rows, width) array for the kernels, or else as a list of the rows."""
    rows = cells(table, as_table=True)
    if isinstance(rows, list):
        return rows
    if len(rows) == 0:
        return np.empty((0, width), np.int64)
    if rows.ndim != 2 or rows.shape[1] != width:
        raise ValueError(f"expected an array of shape (rows, {width}), not {rows.shape}")
    if rows.dtype.kind not in "iu":
        raise TypeError(f"row 0: expected integers, not {rows.dtype}")
    return as_list(rows) if too_wide(rows) else _native(rows)


def doubles(column: ColumnValues) -> Array | None:
    """Convert a column to float64, or give None if it holds anything that this might round."""
    if isinstance(column, list):
        return np.array(column, np.float64) if set(map(type, column)) <= {float} else None
    if column.ndim != 1:
        raise ValueError(f"expected one column, not an array of shape {column.shape}")
    if column.dtype.kind != "f" or column.itemsize > 8:
        return None
    return np.require(column, np.dtype("=f8"), "A")


def as_list(column: ColumnValues) -> list[Any]:
    values: list[Any] = column if isinstance(column, list) else column.tolist()
    return values


def strict_index(cell: Any) -> int:
    """Convert to an int as `operator.index` does, but refuse a boolean."""
    if isinstance(cell, bool | np.bool_):
        raise TypeError("expected an integer, not a boolean")
    return index(cell)


def check_lengths(columns: Iterable[Any]) -> None:
    lengths = list(map(len, columns))
    if len(set(lengths)) > 1:
        raise ValueError(f"the columns differ in length: {', '.join(map(str, lengths))}")


def check_present(cell: Any) -> None:
    if type(cell).__name__ in MISSING_TYPES:
        raise TypeError("the value is missing")


def is_arrow(column: Any) -> bool:
    return hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__")


def _holds_objects(column: Any) -> bool:
    """Tell whether a polars column holds Python objects, which it would export as addresses."""
    types = getattr(column, "dtypes", None)
    types = types if isinstance(types, list) else [getattr(column, "dtype", None)]
    return any(getattr(kind, "__name__", type(kind).__name__) == "Object" for kind in types)


def _polars_objects(column: Any) -> list[Chunk]:
    if hasattr(column, "get_columns"):
        return _table(column.get_columns(), len(column), column.columns)
    return [ListChunk(list(column))]


def _table(columns: list[Any], rows: int, names: Sequence[Any] | None = None) -> list[Chunk]:
    """Read some columns as one column of tuples."""
    return side_by_side(list(map(chunks_of, columns)), names) if columns else [Fields([], rows)]


def _numpy_chunk(array: Array) -> Chunk:
    if array.ndim == 0:
        raise TypeError("expected a column, such as a list or array, not a single value")
    if array.dtype.names:
        fields = [_numpy_chunk(array[name]) for name in array.dtype.names]
        return Fields(fields, len(array), array.dtype.names)
    masked = type(array) is not np.ndarray and np.ma.is_masked(array)
    if array.ndim == 2 and (masked or array.dtype.kind not in "iubf"):
        plain = np.asarray(array)  # The rows of a matrix would be matrices again.
        plain = np.ma.array(plain, mask=np.ma.getmaskarray(array)) if masked else plain
        return Fields(list(map(_numpy_chunk, plain.T)), len(array))
    if masked:
        missing = np.asarray(np.ma.getmaskarray(array).reshape(len(array), -1).any(axis=1))
        return _numpy_chunk(np.asarray(array)).without(missing)
    if array.dtype.kind in "iubfmMUO":
        return ArrayChunk(np.asarray(array))
    return ListChunk(array.tolist())


def is_pandas(column: Any) -> bool:
    homes = (kind.__module__.partition(".")[0] for kind in type(column).__mro__)
    return queries.offers(column, "isna") and "pandas" in homes


def _pandas_chunks(column: Any) -> list[Chunk]:
    """Read a pandas object, whose own export would convert objects and add the index."""
    if column.ndim == 2:
        return _table([part for _, part in column.items()], len(column), list(column.columns))
    if hasattr(type(column), "levels"):
        levels = list(map(column.get_level_values, range(column.nlevels)))
        return _table(levels, len(column), list(column.names))
    array = getattr(column, "array", column)
    if getattr(array.dtype, "storage", "").startswith("pyarrow"):
        return chunks_of(array.__arrow_array__())
    if hasattr(array, "categories"):
        if 100 * len(array) < len(array.categories):  # A few rows cut from a large frame.
            array = array.remove_unused_categories()
        entries = array.categories
        categories = shared_categories(entries, id(entries), lambda x: joined(chunks_of(x)))
        return [categorical(array.codes, array.codes < 0, categories)]
    kind = array.dtype.kind
    if kind == "O" and array.dtype.name == "object":
        return [ArrayChunk(np.asarray(array))]
    missing = np.asarray(array.isna())
    if kind in "mM" and hasattr(array, "asi8"):
        zone = getattr(array, "tz", None)
        time = "duration" if kind == "m" else "datetime" if zone is None else "instant"
        return [Times(array.asi8, TimeType("pandas", time, array.unit, zone)).without(missing)]
    if kind not in "iubf":
        return [ArrayChunk(np.asarray(array, object)).without(missing)]
    dtype = getattr(array.dtype, "numpy_dtype", None)
    if not missing.any():
        return [ArrayChunk(np.asarray(array, dtype))]
    present = np.asarray(array[~missing], dtype)
    # pandas turns integers into floats to make room for a gap: the gap is at fault, not they.
    if kind == "f" and ((np.trunc(present) == present) & (abs(present) < np.float64(2**63))).all():
        present = present.astype(np.int64)
    values = np.zeros(len(array), present.dtype)
    values[~missing] = present
    return [ArrayChunk(values).without(missing)]


def _native(array: Array) -> Array:
    """Convert integers to aligned int32, or to int64 if their type needs it."""
    narrow = array.itemsize < 4 or (array.itemsize == 4 and array.dtype.kind == "i")
    return np.require(array, np.int32 if narrow else np.int64, "A")
