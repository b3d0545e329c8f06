"""Columns that make no Python object for their cells, and that the library reads in place."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import nanoarrow  # type: ignore[import-untyped]
import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]

ROWS_AT_ONCE = 1 << 14  # as Python objects
_SEPARATOR = "\0"  # A cell that holds one takes a slower way.
_NUMPY_TYPES = {"l": np.int64, "L": np.uint64, "g": np.float64}  # by Arrow's format


class Texts:
    """Laid out as in Arrow: cell i is the UTF-8 in `data[offsets[i] : offsets[i + 1]]`."""

    def __init__(self, offsets: Array, data: Any) -> None:
        self.offsets = offsets
        self.data: Array = np.frombuffer(data, np.uint8)

    @classmethod
    def of(cls, cells: Sequence[str]) -> Texts:
        # Finding a separator in the bytes is quicker than asking each cell for its length.
        parted = _SEPARATOR.join([*cells, ""]).encode(errors="replace")
        ends = np.flatnonzero(np.frombuffer(parted, np.uint8) == ord(_SEPARATOR))
        if len(ends) == len(cells):
            offsets = np.concatenate([[0], ends - np.arange(len(ends))])
            return cls(offsets, parted.replace(_SEPARATOR.encode(), b""))
        encoded = [cell.encode(errors="replace") for cell in cells]
        return cls(np.cumsum([0, *map(len, encoded)], dtype=np.int64), b"".join(encoded))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self.data.data[self.offsets.item(row) : self.offsets.item(row + 1)], "utf-8")

    def __contains__(self, text: str) -> bool:
        return bool(self.among([text]).any())

    def among(self, texts: Collection[str]) -> Array:
        """A mask of the cells that are one of a few texts."""
        wanted = [text.encode(errors="replace") for text in texts]
        mask, lengths = np.zeros(len(self), np.bool_), np.diff(self.offsets)
        short = np.flatnonzero(lengths <= max(map(len, wanted), default=-1))
        starts, lengths = self.offsets[short], lengths[short]
        for text in wanted:
            same = np.flatnonzero(lengths == len(text))
            for place in reversed(range(len(text))):  # Keys differ most at their ends.
                if not len(same := same[self.data[starts[same] + place] == text[place]]):
                    break
            mask[short[same]] = True
        return mask

    def parts(self) -> Iterator[list[str]]:
        """All the cells, `ROWS_AT_ONCE` at a time."""
        for start in range(0, len(self), ROWS_AT_ONCE):
            offsets = self.offsets[start : start + ROWS_AT_ONCE + 1]
            data, ends = self.data[offsets[0] : offsets[-1]], offsets - offsets[0]
            cells = (
                np.insert(data, ends[1:-1], ord(_SEPARATOR)).tobytes().decode().split(_SEPARATOR)
            )
            if len(cells) >= len(offsets):
                cells = [self[start + row] for row in range(len(offsets) - 1)]
            yield cells

    def part(self, start: int, stop: int) -> Texts:
        return Texts(self.offsets[start : stop + 1], self.data)

    def kept(self, wanted: Array) -> Texts:
        if not wanted.any():
            return Texts.of([])
        lengths = np.diff(self.offsets)
        data = self.data[self.offsets[0] : self.offsets[-1]][wanted.repeat(lengths)]
        return Texts(np.append(0, lengths[wanted].cumsum()), data)

    def arrow(self) -> Any:
        buffers = [None, self.offsets, self.data]
        return nanoarrow.c_array_from_buffers(nanoarrow.large_string(), len(self), buffers)


class Values:
    """Integer keys or floats from Parquet, which need not become text. Otherwise as `Texts`."""

    def __init__(self, array: Array) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, row: int) -> str:
        return str(self.array[row])

    def among(self, texts: Collection[str]) -> Array:
        mask = np.zeros(len(self), np.bool_)
        for text in texts:
            with suppress(ValueError):
                mask |= self.array == (float(text) if self.array.dtype.kind == "f" else int(text))
        return mask

    def parts(self) -> Iterator[list[str]]:
        for start in range(0, len(self), ROWS_AT_ONCE):
            yield list(map(str, self.array[start : start + ROWS_AT_ONCE].tolist()))

    def part(self, start: int, stop: int) -> Values:
        return Values(self.array[start:stop])

    def kept(self, wanted: Array) -> Values:
        return Values(self.array[wanted])

    def arrow(self) -> Any:
        kind = getattr(nanoarrow, self.array.dtype.name)()
        return nanoarrow.c_array_from_buffers(kind, len(self), [None, self.array])


Column: TypeAlias = Texts | Values


class _Growing:
    """Columns of one kind, end to end. Each can be freed once it is added, so memory is halved."""

    def __init__(self) -> None:
        self._data, self._offsets = bytearray(), bytearray(8)
        self._type: Any = None  # of `Values`

    def add(self, column: Column) -> None:
        if isinstance(column, Values):
            self._type = column.array.dtype
            self._data += column.array.data
        else:
            start, end = column.offsets[[0, -1]]
            self._offsets += (column.offsets[1:] + (len(self._data) - start)).data
            self._data += column.data[start:end].data

    def column(self) -> Column:
        if self._type is not None:
            return Values(np.frombuffer(self._data, self._type))
        return Texts(np.frombuffer(self._offsets, np.int64), self._data)


def joined_columns(parts: Sequence[Column]) -> Column:
    if len(parts) == 1:
        return parts[0]
    whole = _Growing()
    for part in parts:
        whole.add(part)
    return whole.column()


def from_arrow(column: Any) -> Column:
    """The memory of one array of text or of 64-bit numbers. Its nulls are not looked at."""
    array = nanoarrow.c_array(column)
    view, form = array.view(), array.schema.format
    if form in _NUMPY_TYPES:
        values = np.frombuffer(view.buffer(1), _NUMPY_TYPES[form])
        return Values(values[array.offset :][: len(array)])
    if not len(array):
        return Texts.of([])
    offsets = np.frombuffer(view.buffer(1), np.int64 if form == "U" else np.int32)
    offsets = offsets[array.offset :][: len(array) + 1]
    return Texts(offsets.astype(np.int64, copy=False), view.buffer(2))


def struct_of(**fields: Column) -> Any:
    """Columns side by side, as one Arrow array: a composite key, or a table."""
    arrays = {name: column.arrow() for name, column in fields.items()}
    schema = nanoarrow.struct({name: array.schema for name, array in arrays.items()})
    children = list(arrays.values())
    return nanoarrow.c_array_from_buffers(schema, len(children[0]), [None], children=children)


@dataclass
class RowBatch:
    """Rows of a table: their lines, and the columns that `Hints` asks for."""

    lines: Array
    columns: list[Column]

    @classmethod
    def of(cls, lines: Sequence[int], columns: Sequence[Sequence[str]]) -> RowBatch:
        return cls(np.array(lines, np.int64), list(map(Texts.of, columns)))

    @classmethod
    def joined(cls, parts: Iterable[RowBatch], width: int) -> RowBatch:
        lines, columns = bytearray(), [_Growing() for _ in range(width)]
        for part in parts:
            lines += part.lines.astype(np.int64, copy=False).data
            for whole, column in zip(columns, part.columns, strict=True):
                whole.add(column)
        return cls(np.frombuffer(lines, np.int64), [whole.column() for whole in columns])

    def __len__(self) -> int:
        return len(self.lines)

    def kept(self, wanted: Array) -> RowBatch:
        if wanted.all():
            return self
        return RowBatch(self.lines[wanted], [column.kept(wanted) for column in self.columns])
