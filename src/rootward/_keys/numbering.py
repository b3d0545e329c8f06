"""Columns of keys: their numbers in an index, and what their types say beyond their values."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from numbers import Number
from typing import Any, TypeAlias
from uuid import UUID

from .._base.errors import at_row, brief
from .._base.lazy import Array, np
from .._base.missing import is_missing, may_be_missing
from .._base.times import measure
from .._columns.chunks import (
    ArrayChunk,
    Categories,
    Chunk,
    Coded,
    Fields,
    ListChunk,
    aligned,
    categorical,
    only_field,
)
from .._columns.reading import check_lengths, read_column
from . import KeyIndex
from .identity import identity

_PIECE = 1 << 16  # rows between two chances for Ctrl-C
_CATEGORIES_A_ROW = 64  # Making room for the numbers of this many costs about one look-up.

# For a composite key, each field's name and that field's own names; otherwise None.
FieldNames: TypeAlias = "tuple[tuple[str, FieldNames], ...] | None"

_KINDS = {Number: "numbers", str: "text", bytes: "bytes", UUID: "UUIDs"}
_TIMES = {
    "date": "dates",
    "datetime": "timestamps with no zone",
    "instant": "timestamps with a zone",
    "duration": "durations",
    "time": "times of day",
}


@dataclass(frozen=True)
class KeyColumn:
    """A column that has been read as keys."""

    chunks: list[Chunk]  # With no rows, one empty chunk may be here to tell the column's type.
    rows: int

    def __len__(self) -> int:
        return self.rows


class _CategoryNumbers:
    """The numbers that the categories of a column have had in an index, so far. -1 is none."""

    def __init__(self, index: KeyIndex) -> None:
        self.index, self.truncations, self.rows = index, index.truncations, 0
        self.numbers: Array | None = None

    @staticmethod
    def of(piece: Chunk, index: KeyIndex) -> Array | None:
        """Give the numbers that are kept for a categorical's categories.

        None for any other piece, and until enough rows have come for them to pay.
        """
        if not isinstance(piece, Coded) or piece.missing is not None:
            return None
        noted: _CategoryNumbers | None = piece.categories.numbering
        count = len(piece.categories.entries)
        if noted is None or noted.index is not index or noted.truncations != index.truncations:
            noted = piece.categories.numbering = _CategoryNumbers(index)
        noted.rows += len(piece)
        if noted.numbers is None and _CATEGORIES_A_ROW * noted.rows >= count:
            noted.numbers = np.full(count, -1, np.int32)
        return noted.numbers


def key_column(column: Any) -> KeyColumn:
    """Read a user's column. A missing key is reported later, when its row's turn comes."""
    read = read_column(column)
    chunks = list(map(_as_keys, read.chunks))
    if read.is_table:
        chunks = list(map(only_field, chunks))
    return KeyColumn(list(filter(len, chunks)) or chunks[:1], len(read))


def key_collection(keys: Any) -> KeyColumn:
    """Read keys that line up with no other column, so that a set or a dict will do."""
    return key_column(list(keys) if isinstance(keys, Set | Mapping) else keys)


def numbers(
    index: KeyIndex,
    columns: Sequence[KeyColumn],
    *,
    add: bool,
    noun: str = "key",
    first_row: int = 0,
) -> list[Array]:
    """Number each column's keys as int32, row by row. An error leaves the index as it was.

    Errors count the rows from `first_row`.
    """
    check_lengths(columns)
    width, count, row = len(columns), len(index), 0
    flat = np.empty(width * len(columns[0]), np.int32)
    try:
        for pieces in aligned([column.chunks for column in columns], len(columns[0]), _PIECE):
            out = flat[width * row : width * (row + len(pieces[0]))]
            out.fill(-1)
            remembered = [
                (out[place::width], piece.values, known)
                for place, piece in enumerate(pieces)
                if (known := _CategoryNumbers.of(piece, index)) is not None
            ]
            for column_out, categories, known in remembered:
                column_out[:] = known.take(categories)
            if not index.number_in_place(pieces, out, add):
                _number_as_objects(index, pieces, out, add, noun, first_row + row)
            for column_out, categories, known in remembered:
                known.put(categories, column_out)
            row += len(pieces[0])
        return [flat[place::width] for place in range(width)]
    except BaseException:
        if add:
            index.truncate(count)
        raise


def _number_as_objects(
    index: KeyIndex, pieces: list[Chunk], out: Array, add: bool, noun: str, first_row: int
) -> None:
    """Number the cells where `out` has -1, or raise the error of the first bad row."""
    width, unknown = len(pieces), np.flatnonzero(out < 0)
    if not len(unknown):
        return
    keys: list[Any] = [None] * len(out)
    for place, piece in enumerate(pieces):
        keys[place::width] = piece.tolist()
    first_gap = len(out)
    for place, piece in enumerate(pieces):
        flags = missing_flags(piece)
        for row in () if flags is None else np.flatnonzero(flags):
            # An index that came from a pickle may hold a missing key, and then answers for it.
            if add or not _holds(index, keys[width * row + place]):
                first_gap = min(first_gap, width * int(row))
                break
    unknown = unknown[unknown < first_gap]
    if len(unknown) < len(keys):
        keys = list(map(keys.__getitem__, unknown.tolist()))
    rows = first_row + unknown // width
    try:
        out[unknown] = index.number_objects(keys, add)
    except (TypeError, ValueError):
        _raise_first_bad_row(index, rows, keys, add)
        raise
    if (out[:first_gap] < 0).any():
        _raise_first_bad_row(index, rows, keys, add)
        raise RuntimeError("a column or a key changed while it was being read")
    if first_gap < len(out):
        raise at_row(first_row + first_gap // width, TypeError(f"the {noun} is missing"))


def _raise_first_bad_row(index: KeyIndex, rows: Array, keys: list[Any], add: bool) -> None:
    for row, key in zip(rows.tolist(), keys, strict=True):
        try:
            hash(key)  # A dict would word the error in its own way.
            number = index.get(key)
        except (TypeError, ValueError) as error:
            raise at_row(row, error) from None
        if number < 0 and not add:
            raise at_row(row, KeyError(f"unknown key {brief(key)}")) from None


def codes(
    column: KeyColumn, index: KeyIndex | None = None, first_row: int = 0
) -> tuple[KeyIndex, Array]:
    """Number a column's values, with -1 for a missing one. By default the index is a new one."""
    is_present, chunks = np.ones(len(column), np.bool_), []
    start = 0
    for chunk in filter(len, column.chunks):
        if (flags := missing_flags(chunk)) is not None and flags.any():
            is_present[start : start + len(chunk)] = ~flags
            chunks.append(categorical(np.flatnonzero(~flags), None, Categories(chunk)))
        else:
            chunks.append(chunk)
        start += len(chunk)
    index, found = KeyIndex() if index is None else index, np.full(len(column), -1, np.int32)
    try:
        (found[is_present],) = numbers(index, [KeyColumn(chunks, sum(map(len, chunks)))], add=True)
    except (TypeError, ValueError) as error:
        if hasattr(error, "row"):  # That row was counted without the missing ones.
            row = first_row + int(np.flatnonzero(is_present)[error.row])
            raise at_row(row, type(error)(str(error).partition(": ")[2])) from None
        raise
    return index, found


def missing_flags(chunk: Chunk) -> Array | None:
    """Flag the rows that are null or NaN, or have such a field. None if no row can be."""
    found = [chunk.missing]
    kind = chunk.values.dtype.kind if isinstance(chunk, ArrayChunk) else ""
    if isinstance(chunk, Fields):
        found += map(missing_flags, chunk.parts)
    elif isinstance(chunk, Coded) and (gathered := chunk.gathered()) is not None:
        found.append(missing_flags(gathered))
    elif kind in ("f", "m", "M"):
        found.append(chunk.values != chunk.values)
    elif (kind == "O" or isinstance(chunk, ListChunk)) and _may_hold_missing(chunk.values):
        found.append(np.fromiter(map(is_missing, chunk.values), np.bool_, len(chunk)))
    flags = [mask for mask in found if mask is not None]
    return np.logical_or.reduce(flags) if flags else None


def _may_hold_missing(keys: list[Any] | Array) -> bool:
    """Tell by their types alone whether keys may be missing, which is quicker than asking each."""
    kinds = set(map(type, keys))
    if kinds == {tuple}:
        kinds = set(map(type, chain.from_iterable(keys)))
    return any(map(may_be_missing, kinds))


def _holds(index: KeyIndex, key: Any) -> bool:
    """Tell whether the index has a key, which may have no hash."""
    try:
        return index.get(key) >= 0
    except (TypeError, ValueError):  # It has no hash, like a signalling NaN.
        return False


def _as_keys(chunk: Chunk) -> Chunk:
    """Turn each row that is an array of numbers into a tuple, and -0.0 into 0.0, at any depth."""
    if isinstance(chunk, Fields):
        parts, names = chunk.parts, chunk.names
    elif isinstance(chunk, ArrayChunk) and chunk.values.ndim > 1:
        parts, names = [ArrayChunk(part) for part in chunk.values.swapaxes(0, 1)], None
    elif isinstance(chunk, ArrayChunk) and _has_negative_zero(chunk.values):
        return ArrayChunk(chunk.values + 0).without(chunk.missing)
    else:
        return chunk
    return Fields(list(map(_as_keys, parts)), len(chunk), names).without(chunk.missing)


def _has_negative_zero(values: Array) -> bool:
    return values.dtype.kind == "f" and bool(np.signbit(values[values == 0]).any())


def example_key(columns: Iterable[KeyColumn]) -> Any:
    """Make a key of the first column whose type is integers, text or their tuples."""
    examples = (_example(chunk) for column in columns for chunk in column.chunks[:1])
    return next((example for example in examples if example is not None), None)


def field_names(columns: Iterable[KeyColumn]) -> FieldNames:
    """Find the names in the first column whose fields have any."""
    return next(filter(None, (_names(chunk) for x in columns for chunk in x.chunks[:1])), None)


def check_can_match(name: str, key: Any, others: Sequence[Any]) -> None:
    """Refuse a column of which no key is in a pair, if its type is the reason.

    `key` is one of its keys, and `others` are keys of the pairs.
    """
    if isinstance(key, Sequence) and not isinstance(key, str | bytes):
        key = tuple(key)  # A cursor's rows may be of its own class.
    held, kinds = kind_of(key), list(map(kind_of, others))
    may_equal_anything = any("objects" in kind for kind in (held, *kinds))  # even in one field
    if held not in kinds and not may_equal_anything:
        is_row = held == f"({kinds[0]})"
        advice = "take the key out of each row" if is_row else "convert one to the other's type"
        raise TypeError(
            f"`{name}` holds {'tuples of one field' if is_row else held} where the pairs hold "
            f"{kinds[0]}, so none of its keys could be in a pair: {advice}"
        )


def kind_of(key: Any) -> str:
    """Name a key's kind. Two kinds have no key in common, but "objects" may equal anything."""
    if isinstance(key, tuple):
        return f"({', '.join(map(kind_of, key))})"
    if time := measure(identity(key)):
        return _TIMES[time[0]]
    return next((kind for base, kind in _KINDS.items() if isinstance(key, base)), "objects")


def _example(chunk: Chunk) -> Any:
    """Make a key of a chunk's type, if that is integers, text or tuples of those."""
    if isinstance(chunk, Fields):
        fields = tuple(map(_example, chunk.parts))
        return None if None in fields else fields
    layout = chunk.cut(0, 0).key_buffers()
    if layout is None or layout.form is not None:
        return None
    return 0 if layout.name == "integers" else "" if layout.holds == "text" else None


def _names(chunk: Chunk) -> FieldNames:
    """Give the names of a chunk's fields at every depth, if Arrow could use them."""
    if not isinstance(chunk, Fields) or chunk.names is None:
        return None
    names = list(chunk.names)
    if not all(isinstance(name, str) and name for name in names) or len(set(names)) < len(names):
        return None  # Arrow's readers need distinct names, in text.
    return tuple(zip(names, map(_names, chunk.parts), strict=True))
