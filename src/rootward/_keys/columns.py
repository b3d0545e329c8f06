"""Columns of keys, and their numbers in an index."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from .._columns.chunks import Chunk, Fields, Numbers, Objects
from .._columns.reading import MISSING_TYPES, check_lengths, chunks_of
from .._columns.results import Array
from .._errors import at_row, brief

if TYPE_CHECKING:
    from .index_py import KeyIndex

_PIECE = 1 << 16  # rows between two chances for Ctrl-C
_MAY_BE_NAN = float, complex, Decimal, np.inexact, np.datetime64, np.timedelta64


@dataclass(frozen=True)
class KeyColumn:
    chunks: list[Chunk]
    rows: int
    present: int  # the number of rows before the first missing key
    example: int | str | None = None  # with no rows, a key of the column's type, if that is known

    def __len__(self) -> int:
        return self.rows


def key_column(column: Any) -> KeyColumn:
    """Read a user's column. A missing key is reported later, when its row's turn comes."""
    chunks = [_as_keys(chunk) for chunk in chunks_of(column)]
    if _is_table(column):
        chunks = list(map(_only_field, chunks))
    if not any(chunks):
        layout = chunks[0].layout() if chunks else None
        return KeyColumn([], 0, 0, layout and (0 if layout.name == "integers" else ""))
    chunks = list(filter(len, chunks))
    present = 0
    for chunk in chunks:
        present += (clean := _rows_present(chunk))
        if clean < len(chunk):
            break
    return KeyColumn(chunks, sum(map(len, chunks)), present)


def key_collection(keys: Any) -> KeyColumn:
    """As `key_column`, for keys that line up with no other column: a set or a dict will do."""
    return key_column(list(keys) if isinstance(keys, Set | Mapping) else keys)


def numbers(
    index: "KeyIndex", columns: Sequence[KeyColumn], *, add: bool, noun: str = "key"
) -> list[Array]:
    """Each column's numbers as int32, taken row by row. An error leaves the index as it was."""
    check_lengths(columns)
    width, count = len(columns), len(index)
    present = min(column.present for column in columns)
    flat = np.empty(width * present, np.int32)
    try:
        for row, pieces in _aligned(columns, present):
            out = flat[width * row : width * (row + len(pieces[0]))]
            try:
                known = index.number_rows(pieces, out, add)
            except TypeError:
                _raise_first_bad_row(index, row, pieces, add)
                raise
            if not known:
                _raise_first_bad_row(index, row, pieces, add)
                raise RuntimeError("a column or a key changed while it was being read")
        if present < len(columns[0]):
            raise at_row(present, TypeError(f"the {noun} is missing"))
        return [flat[place::width] for place in range(width)]
    except BaseException:
        if add:
            index.truncate(count)
        raise


def _is_table(column: Any) -> bool:
    # Asked of the class, since a pandas Series offers its labels as attributes.
    kind = type(column)
    return hasattr(kind, "columns") or hasattr(kind, "schema") or getattr(column, "ndim", 1) == 2


def _as_keys(chunk: Chunk) -> Chunk:
    """With each row that is an array of numbers as a tuple, at any depth."""
    if isinstance(chunk, Fields):
        parts = chunk.parts
    elif isinstance(chunk, Numbers) and chunk.values.ndim > 1:
        parts = [Numbers(part) for part in chunk.values.swapaxes(0, 1)]
    else:
        return chunk
    return Fields(list(map(_as_keys, parts)), len(chunk)).without(chunk.missing)


def _only_field(chunk: Chunk) -> Chunk:
    if isinstance(chunk, Fields) and len(chunk.parts) == 1:
        return chunk.parts[0].without(chunk.missing)
    return chunk


def _rows_present(chunk: Chunk) -> int:
    """The number of rows before the first that is null or NaN, or has such a field."""
    rows = len(chunk) if chunk.missing is None else _before_first(chunk.missing)
    if isinstance(chunk, Fields):
        return min([rows, *map(_rows_present, chunk.parts)])
    if isinstance(chunk, Numbers):
        values = chunk.values
        if values.ndim == 1 and values.dtype.kind in "fmM":
            return min(rows, _before_first(values != values))
    elif isinstance(chunk, Objects):
        doubtful = {
            kind
            for kind in set(map(type, chunk.values))
            if issubclass(kind, _MAY_BE_NAN) or kind.__name__ in MISSING_TYPES
        }
        for row, key in enumerate(chunk.values[:rows] if doubtful else ()):
            if type(key) in doubtful and _is_missing(key):
                return row
    return rows


def _before_first(flags: Array) -> int:
    return int(flags.argmax()) if flags.any() else len(flags)


def _is_missing(key: Any) -> bool:
    if isinstance(key, Decimal):
        return key.is_nan()  # Comparing a signalling NaN would raise.
    return type(key).__name__ in MISSING_TYPES or bool(key != key)


def _aligned(columns: Sequence[KeyColumn], rows: int) -> Iterator[tuple[int, list[Chunk]]]:
    """The first rows in runs that lie within one chunk of every column, each with its start."""
    upcoming = [iter(column.chunks) for column in columns]
    current: list[Chunk] = [Objects([])] * len(columns)
    used = [0] * len(columns)
    row = 0
    while row < rows:
        for place, chunk in enumerate(current):
            if used[place] == len(chunk):
                current[place], used[place] = next(upcoming[place]), 0
        places = list(zip(current, used, strict=True))
        size = min(_PIECE, rows - row, *(len(chunk) - start for chunk, start in places))
        yield row, [chunk.cut(start, start + size) for chunk, start in places]
        row, used = row + size, [start + size for start in used]


def _raise_first_bad_row(index: "KeyIndex", first: int, pieces: list[Chunk], add: bool) -> None:
    for row, keys in enumerate(zip(*(piece.tolist() for piece in pieces), strict=True), first):
        for key in keys:
            try:
                hash(key)  # A dict would word the error in its own way.
                number = index.get(key)
            except TypeError as error:
                raise at_row(row, error) from None
            if number < 0 and not add:
                raise at_row(row, KeyError(f"unknown key {brief(key)}")) from None
