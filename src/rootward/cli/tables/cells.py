"""Columns of cells as Arrow arrays, and batches of rows made of them."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..._base.lazy import Array, pa, pc

# A pyarrow array with no nulls, whole or in chunks. It is of `TEXT`, or of 64-bit numbers.
Cells: TypeAlias = Any

TEXT = pa.large_string()
BATCH_ROWS = 1 << 16


def text_cells(texts: Iterable[str]) -> Cells:
    return pa.array([text.encode(errors="replace") for text in texts], TEXT)


def cell_at(cells: Cells, row: int) -> str:
    return str(cells[row].as_py())


def _memory(cells: Cells) -> tuple[Array, Array]:
    """Of text that is in one piece: where each cell starts and the last one ends, and the bytes."""
    _, offsets, data = cells.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(cells) + 1, 8 * cells.offset)
    return offsets, np.frombuffer(data or b"", np.int8)


def bytes_of(cells: Cells) -> Array:
    """Text cells end to end. A look at these spares most columns a look at every cell.

    They are signed, so those beyond ASCII lie below zero.
    """
    offsets, data = _memory(cells)
    return data[offsets[0] : offsets[-1]]


def holds_any(cells: Cells, characters: str) -> bool:
    data = bytes_of(cells).tobytes()
    return any(character.encode() in data for character in characters)


def is_graphic_ascii(cells: Cells) -> bool:
    """Whether no cell has a space, a control character or anything beyond ASCII."""
    return bool(bytes_of(cells).min(initial=ord("~")) > ord(" "))


def as_mask(flags: Any) -> Array:
    return np.array(flags.to_numpy(zero_copy_only=False), np.bool_)


def matching(cells: Cells, pattern: str) -> Array:
    """A mask of the cells that match a regular expression of RE2's, from end to end."""
    return as_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def among(cells: Cells, texts: Collection[str]) -> Array:
    """A mask of the cells that are one of a few texts."""
    if isinstance(cells, pa.ChunkedArray):
        return np.concatenate([among(chunk, texts) for chunk in cells.chunks])
    mask = np.zeros(len(cells), np.bool_)
    if cells.type == TEXT:
        longest = max((len(text.encode(errors="replace")) for text in texts), default=-1)
        if len(short := np.flatnonzero(np.diff(_memory(cells)[0]) <= longest)):
            mask[short] = as_mask(pc.is_in(cells.take(short), text_cells(texts)))
        return mask
    for text in texts:
        with suppress(ValueError):
            number = float(text) if cells.type == pa.float64() else int(text)
            if isinstance(number, float) or str(number) == text:  # The key 007 is not 7.
                mask |= cells.to_numpy() == number
    return mask


def as_integers(*columns: Cells) -> list[Cells]:
    """Columns of keys as int64, which is quicker to join, if that spells each key as it is now."""
    with suppress(pa.ArrowInvalid):  # Some key is too large.
        if all(map(_is_plain_digits, columns)):
            return [column.cast(pa.int64()) for column in columns]
    return list(columns)


def _is_plain_digits(cells: Cells) -> bool:
    if cells.type != TEXT or not len(cells) or not cell_at(cells, 0).isdecimal():
        return False
    offsets, data = _memory(cells)
    has_leading_zero = ((data[offsets[:-1]] == ord("0")) & (np.diff(offsets) > 1)).any()
    digits = bytes_of(cells)
    return bool(ord("0") <= digits.min() and digits.max() <= ord("9") and not has_leading_zero)


def common_type(columns: Iterable[Cells]) -> Any:
    """Keys of different types meet as text."""
    types = {column.type for column in columns if len(column)}
    return types.pop() if len(types) == 1 else TEXT


def end_to_end(parts: Sequence[Cells]) -> Cells:
    """In chunks, so that nothing is copied."""
    kind = common_type(parts)
    chunks = [chunk for part in parts for chunk in getattr(part, "chunks", [part]) if len(chunk)]
    return pa.chunked_array([chunk.cast(kind) for chunk in chunks] or [pa.array([], kind)])


@dataclass
class RowBatch:
    """Rows of a table: their lines, and the columns that `TableOptions` asks for."""

    lines: Array
    columns: list[Cells]

    @classmethod
    def of(cls, lines: Sequence[int], columns: Iterable[Iterable[str]]) -> "RowBatch":
        return cls(np.array(lines, np.int64), list(map(text_cells, columns)))

    def __len__(self) -> int:
        return len(self.lines)

    def kept(self, wanted: Array) -> "RowBatch":
        if wanted.all():
            return self
        return RowBatch(self.lines[wanted], [column.filter(wanted) for column in self.columns])

    def merged(self, other: "RowBatch") -> "RowBatch":
        """The rows of both, in the order of their lines."""
        if not (len(self) and len(other)):
            return self if len(self) else other
        lines = np.concatenate([self.lines, other.lines])
        order = lines.argsort(kind="stable")
        pairs = zip(self.columns, other.columns, strict=True)
        return RowBatch(lines[order], [pa.concat_arrays(pair).take(order) for pair in pairs])
