"""A column of text that makes no Python object for its cells."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import nanoarrow  # type: ignore[import-untyped]
import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]


class Texts:
    def __init__(self, offsets: Any, data: Any) -> None:
        self.offsets: Array = np.frombuffer(offsets, np.int64)
        self.data: Array = np.frombuffer(data, np.uint8)

    @classmethod
    def from_arrow(cls, column: Any) -> Texts:
        """From one array of `string` or `large_string`. A null is an empty text."""
        array = nanoarrow.c_array(column)
        view = array.view()
        kind = np.int64 if array.schema.format == "U" else np.int32
        offsets = np.frombuffer(view.buffer(1), kind)[array.offset :][: len(array) + 1]
        return cls(offsets.astype(np.int64) if len(array) else bytes(8), view.buffer(2))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self.data.data[self.offsets.item(row) : self.offsets.item(row + 1)], "utf-8")

    def __contains__(self, text: str) -> bool:
        wanted = text.encode()
        starts = self.offsets[:-1][np.diff(self.offsets) == len(wanted)]
        for place in reversed(range(len(wanted))):  # Keys differ most at their ends.
            if not len(starts := starts[self.data[starts + place] == wanted[place]]):
                break
        return len(starts) > 0

    def parts(self, size: int) -> Iterator[list[str]]:
        """All the texts, `size` at a time."""
        for start in range(0, len(self), size):
            offsets = self.offsets[start : start + size + 1]
            data = self.data[offsets[0] : offsets[-1]].tobytes()
            yield [data[x:y].decode() for x, y in pairwise((offsets - offsets[0]).tolist())]

    def after_first(self) -> Texts:
        return Texts(self.offsets[1:], self.data)

    def kept(self, wanted: Array) -> Texts:
        lengths = np.diff(self.offsets)
        data = self.data[self.offsets[0] : self.offsets[-1]][wanted.repeat(lengths)]
        return Texts(np.append(0, lengths[wanted].cumsum()), data)

    def arrow(self) -> Any:
        """The same memory, as the library reads it."""
        buffers = [None, self.offsets, self.data]
        return nanoarrow.c_array_from_buffers(nanoarrow.large_string(), len(self), buffers)


@dataclass
class Batch:
    """Rows of a table: their lines, and their two keys and perhaps a number."""

    lines: Array
    columns: list[Texts]

    @classmethod
    def released(cls, rows: Any) -> Batch:
        lines, columns = rows.release()
        return cls(np.frombuffer(lines, np.int64), [Texts(*column) for column in columns])

    def keys(self) -> list[Any]:
        return [column.arrow() for column in self.columns[:2]]
