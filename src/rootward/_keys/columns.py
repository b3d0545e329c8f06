"""Columns of keys, and their numbers in an index."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from typing import Any

from .._base.errors import at_row, brief
from .._base.lazy import Array, np
from .._base.missing import is_missing, may_be_missing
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

_PIECE = 1 << 16  # rows between two chances for Ctrl-C


@dataclass(frozen=True)
class KeyColumn:
    chunks: list[Chunk]  # With no rows, one empty chunk may be here to tell the column's type.
    rows: int

    def __len__(self) -> int:
        return self.rows

    def missing_rows(self) -> Iterator[tuple[int, Any]]:
        """Each row whose key is missing or has a missing field, with that key."""
        start = 0
        for chunk in self.chunks:
            flags = missing_flags(chunk)
            for row in () if flags is None else map(int, np.flatnonzero(flags)):
                yield start + row, chunk.cut(row, row + 1).tolist()[0]
            start += len(chunk)


def key_column(column: Any) -> KeyColumn:
    """Read a user's column. A missing key is reported later, when its row's turn comes."""
    read = read_column(column)
    chunks = list(map(_as_keys, read.chunks))
    if read.is_table:
        chunks = list(map(only_field, chunks))
    return KeyColumn(list(filter(len, chunks)) or chunks[:1], len(read))


def key_collection(keys: Any) -> KeyColumn:
    """As `key_column`, for keys that line up with no other column: a set or a dict will do."""
    return key_column(list(keys) if isinstance(keys, Set | Mapping) else keys)


def numbers(
    index: KeyIndex,
    columns: Sequence[KeyColumn],
    *,
    add: bool,
    noun: str = "key",
    first_row: int = 0,
) -> list[Array]:
    """Each column's numbers as int32, taken row by row. An error leaves the index as it was.

    Errors count the rows from `first_row`.
    """
    check_lengths(columns)
    width, count, row = len(columns), len(index), 0
    present = min(_rows_before_a_gap(column, None if add else index) for column in columns)
    flat = np.empty(width * present, np.int32)
    try:
        for pieces in aligned([column.chunks for column in columns], present, _PIECE):
            out = flat[width * row : width * (row + len(pieces[0]))]
            try:
                known = index.number_rows(pieces, out, add)
            except (TypeError, ValueError):
                _raise_first_bad_row(index, first_row + row, pieces, add)
                raise
            if not known:
                _raise_first_bad_row(index, first_row + row, pieces, add)
                raise RuntimeError("a column or a key changed while it was being read")
            row += len(pieces[0])
        if present < len(columns[0]):
            raise at_row(first_row + present, TypeError(f"the {noun} is missing"))
        return [flat[place::width] for place in range(width)]
    except BaseException:
        if add:
            index.truncate(count)
        raise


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
    """Per row, whether it is null or NaN, or has such a field. None if no row can be."""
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
    """Judged by the types alone, which is much quicker than asking each key."""
    kinds = set(map(type, keys))
    if kinds == {tuple}:
        kinds = set(map(type, chain.from_iterable(keys)))
    return any(map(may_be_missing, kinds))


def _rows_before_a_gap(column: KeyColumn, asked: KeyIndex | None) -> int:
    """An index that came from a pickle may hold a missing key, and then answers for it."""
    for row, key in column.missing_rows():
        if asked is None or not _holds(asked, key):
            return row
    return len(column)


def _holds(index: KeyIndex, key: Any) -> bool:
    try:
        return index.get(key) >= 0
    except (TypeError, ValueError):  # It has no hash, like a signalling NaN.
        return False


def _as_keys(chunk: Chunk) -> Chunk:
    """With each row that is an array of numbers as a tuple, at any depth."""
    if isinstance(chunk, Fields):
        parts, names = chunk.parts, chunk.names
    elif isinstance(chunk, ArrayChunk) and chunk.values.ndim > 1:
        parts, names = [ArrayChunk(part) for part in chunk.values.swapaxes(0, 1)], None
    else:
        return chunk
    return Fields(list(map(_as_keys, parts)), len(chunk), names).without(chunk.missing)


def _raise_first_bad_row(index: KeyIndex, first: int, pieces: list[Chunk], add: bool) -> None:
    for row, keys in enumerate(zip(*(piece.tolist() for piece in pieces), strict=True), first):
        for key in keys:
            try:
                hash(key)  # A dict would word the error in its own way.
                number = index.get(key)
            except (TypeError, ValueError) as error:
                raise at_row(row, error) from None
            if number < 0 and not add:
                raise at_row(row, KeyError(f"unknown key {brief(key)}")) from None
