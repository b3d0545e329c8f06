"""The entries of a Matrix Market file in coordinate form."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..source import Source
from .cells import SPACES
from .columns import Array, RowBatch, Texts
from .decimals import Shape, read_decimals
from .hints import Hints
from .rows import RowTable
from .text import TextGrid

MAX_VERTICES = 250_000_000  # The largest matrix of the SuiteSparse collection has 226 million rows.
_MOST_DIGITS = 18  # of a size, so that it fits 64 bits


def is_matrix_market(grid: TextGrid) -> bool:
    return next(grid.preview(), "").lower().startswith("%%matrixmarket")


class MatrixMarketTable(RowTable):
    """The banner, the comments and the size line are no statements."""

    def __init__(self, source: Source, grid: TextGrid, hints: Hints) -> None:
        lines = grid.preview()
        banner = next(lines).lower().split()
        size = next((line for line in lines if line.strip()[:1] not in ("", "%")), "").split()
        self._size_line = line = lines.number - 1
        if "coordinate" not in banner:
            cause = "only the coordinate form of Matrix Market is read; save it so, or as CSV"
            raise source.error(1, cause)
        are_counts = all(text.isdecimal() and len(text) <= _MOST_DIGITS for text in size)
        if len(size) != 3 or not are_counts:
            cause = "expected Matrix Market's size line: rows, columns and entries"
            raise source.error(line, cause)
        height, width, self._promised = map(int, size)
        self.declared = height, width
        symmetry = banner[-1] if banner[-1].endswith(("symmetric", "hermitian")) else None
        if fault := _fault(height, width, symmetry, hints, line):
            raise source.error(line, fault)
        grid.skip(line)
        grid.delimiters = [SPACES]
        grid.notes.append(f"Matrix Market, with its size at line {line}")
        if symmetry and hints.coordinates:
            grid.notes.append(f"{symmetry}, but nothing was mirrored: only stored entries count")
        columns = hints.columns or (None if hints.coordinates else ["1", "2"])
        hints = replace(hints, columns=columns, header=False, comments="%", matrix=False)
        super().__init__(source, grid, hints)

    def batches(self) -> Iterator[RowBatch]:
        for batch in super().batches():
            valid = np.ones(len(batch), np.bool_)
            for place, (column, keys) in enumerate(zip(self.places, batch.columns, strict=True)):
                if column < 2 and isinstance(keys, Texts):
                    size, side = self.declared[column], ("row", "column")[column]
                    is_outside = ~_are_indices(keys, size) & valid
                    cause = f"is no {side} of this matrix, whose {side}s are 1 to {size}"
                    self.refuse_cells(batch, place, is_outside, cause)
                    valid &= ~is_outside
            yield batch.kept(valid)

    def settle(self, rows: int) -> None:
        super().settle(rows)
        if self._promised != (found := rows + self.invalid_rows):
            cause = f"the size line promises {self._promised} entries, but there are {found}"
            advice = f"to read them anyway, give --skip {self._size_line}"
            raise self.source.error(self._size_line, f"{cause}; {advice}")


def _fault(height: int, width: int, symmetry: str | None, hints: Hints, line: int) -> str | None:
    if height != width and not hints.two_sided:
        cause = "the matrix is not square, so its row 1 and its column 1 may be different things"
        sides = "" if hints.coordinates else "if so, give --two-sided; "
        return f"{cause}; {sides}if they are one key, give --skip {line}"
    if symmetry and hints.two_sided:
        return f"a {symmetry} matrix stores half of its entries, so it cannot be read as two sides"
    if max(height, width) > MAX_VERTICES and not hints.coordinates:
        cause = f"the size line declares over {MAX_VERTICES:,} vertices"
        return f"{cause}; to list only those of the entries, give --skip {line}"
    return None


def _are_indices(keys: Texts, size: int) -> Array:
    """Whether each is from 1 to `size`, and in plain digits, since keys stay text."""
    numbers, _, shapes = read_decimals(keys)
    digits = np.searchsorted(10 ** np.arange(19, dtype=np.int64), numbers, side="right")
    is_plain = (shapes == Shape.NO_MARK) & (np.diff(keys.offsets) == digits)
    return np.asarray(is_plain & (numbers >= 1) & (numbers <= size))
