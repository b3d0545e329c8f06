"""Columns of cells as Arrow arrays, and batches of rows made of them."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..._base.lazy import Array, np, pa, pc

# A pyarrow array with no nulls, whole or in chunks. It is of `TEXT`, or of 64-bit numbers.
CellArray: TypeAlias = Any

TEXT = pa.large_string()
BATCH_ROWS = 1 << 16  # pyarrow's default for Parquet


def text_cells(texts: Iterable[str]) -> CellArray:
    return pa.array([text.encode(errors="replace") for text in texts], TEXT)


def cell_at(cells: CellArray, row: int) -> str:
    return str(cells[row].as_py())


def _memory(cells: CellArray) -> tuple[Array, Array]:
    """View unchunked text as its offsets, with the end of the last cell, and its bytes."""
    _, offsets, data = cells.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(cells) + 1, 8 * cells.offset)
    return offsets, np.frombuffer(data or b"", np.int8)


def bytes_of(cells: CellArray) -> Array:
    """View text cells as one run of bytes, which spares most columns a look at every cell.

    The bytes are signed, so those beyond ASCII lie below zero.
    """
    offsets, data = _memory(cells)
    return data[offsets[0] : offsets[-1]]


def holds_any(cells: CellArray, characters: str) -> bool:
    data = bytes_of(cells).tobytes()
    return any(character.encode() in data for character in characters)


def is_graphic_ascii(cells: CellArray) -> bool:
    """Whether no cell has a space, a control character or anything beyond ASCII."""
    return bool(bytes_of(cells).min(initial=ord("~")) > ord(" "))


def as_mask(flags: Any) -> Array:
    return np.array(flags.to_numpy(zero_copy_only=False), np.bool_)


def matching(cells: CellArray, pattern: str) -> Array:
    """Mark the cells that match a regular expression of RE2's, from end to end."""
    return as_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def among(cells: CellArray, texts: Collection[str]) -> Array:
    """Mark the cells that are one of a few texts."""
    if isinstance(cells, pa.ChunkedArray):
        return np.concatenate([among(chunk, texts) for chunk in cells.chunks])
    if cells.type == TEXT:
        mask = np.zeros(len(cells), np.bool_)
        longest = max((len(text.encode(errors="replace")) for text in texts), default=-1)
        if len(short := np.flatnonzero(np.diff(_memory(cells)[0]) <= longest)):
            mask[short] = as_mask(pc.is_in(cells.take(short), text_cells(texts)))
        return mask
    numbers, wanted = cells.to_numpy(), []
    for text in texts:
        with suppress(ValueError, OverflowError):
            number = numbers.dtype.type(text)
            if numbers.dtype.kind == "f" or str(number) == text:  # The key 007 is not 7.
                wanted.append(number)
    return np.isin(numbers, np.array(wanted, numbers.dtype))


def sizes_and_starts(cells: CellArray) -> tuple[Array, Array]:
    """Give the length in bytes and the first byte of each text, none of which is empty."""
    offsets, data = _memory(cells)
    return np.diff(offsets), data.view(np.uint8)[offsets[:-1]]


def as_integers(*columns: CellArray) -> list[CellArray]:
    """Convert columns of keys to int64, which is quicker to join, if each keeps its spelling."""
    with suppress(pa.ArrowInvalid):  # Some key is too large.
        if all(map(_is_plain_digits, columns)):
            return [column.cast(pa.int64()) for column in columns]
    return list(columns)


def _is_plain_digits(cells: CellArray) -> bool:
    """Whether every cell is ASCII digits, with no zero in front."""
    if cells.type != TEXT or not len(cells) or not cell_at(cells, 0).isdecimal():
        return False
    offsets, data = _memory(cells)
    has_leading_zero = ((data[offsets[:-1]] == ord("0")) & (np.diff(offsets) > 1)).any()
    digits = bytes_of(cells)
    return bool(ord("0") <= digits.min() and digits.max() <= ord("9") and not has_leading_zero)


def common_type(columns: Iterable[CellArray]) -> Any:
    """Choose the type in which columns of keys meet: their own if they share one, or else text."""
    types = {column.type for column in columns if len(column)}
    return types.pop() if len(types) == 1 else TEXT


def end_to_end(parts: Sequence[CellArray]) -> CellArray:
    """Join columns in their common type, as chunks, so that nothing is copied."""
    kind = common_type(parts)
    chunks = [chunk for part in parts for chunk in getattr(part, "chunks", [part]) if len(chunk)]
    return pa.chunked_array([chunk.cast(kind) for chunk in chunks] or [pa.array([], kind)])


@dataclass
class RowBatch:
    """Rows of a table: their lines, and the columns that `TableOptions` asks for."""

    lines: Array
    columns: list[CellArray]

    @classmethod
    def of(cls, lines: Sequence[int], columns: Iterable[Iterable[str]]) -> "RowBatch":
        return cls(np.array(lines, np.int64), list(map(text_cells, columns)))

    def __len__(self) -> int:
        return len(self.lines)

    def kept(self, wanted: Array) -> "RowBatch":
        """Select the rows of a mask."""
        if wanted.all():
            return self
        return RowBatch(self.lines[wanted], [column.filter(wanted) for column in self.columns])

    def merged(self, other: "RowBatch") -> "RowBatch":
        """Merge the rows of both batches, in the order of their lines."""
        if not (len(self) and len(other)):
            return self if len(self) else other
        lines = np.concatenate([self.lines, other.lines])
        order = lines.argsort(kind="stable")
        pairs = zip(self.columns, other.columns, strict=True)
        return RowBatch(lines[order], [pa.concat_arrays(pair).take(order) for pair in pairs])
