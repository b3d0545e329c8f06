"""The ordinary rows and numbers of a table, in bulk. Twin of plain_c.

Both leave whatever is unusual to `cells` and `numerals`, which define what a row and a number are.
A column of text is laid out as Arrow's is: UTF-8 bytes, and 64-bit offsets into them.
"""

import re
from array import array
from collections.abc import Sequence
from io import BytesIO
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any

from .cells import MAX_CELL, MalformedRow, split, trimmed

_PACKED_AT_ONCE = 1 << 12
_LONGEST_NUMBER = 40
_DECIMAL = re.compile(rb"([-+]?)([0-9]+)(?:([.,])([0-9]+))?(?:[eE]([-+]?[0-9]{1,3}))?")
_NO_MARK, _POINT, _COMMA, _POINT_OR_THOUSANDS, _COMMA_OR_THOUSANDS, _UNUSUAL = range(6)


class Rows:
    """Gathers two or three cells from each row, and its line number."""

    def __init__(self, columns: tuple[int, ...], delimiter: str, most: int, marks: str) -> None:
        """A row may fill `most` cells, or any number if that is 0. `marks` start comments."""
        self._pick = itemgetter(*columns)
        self._count, self._fewest, self._most = len(columns), max(columns) + 1, most
        self._delimiter, self._marks = delimiter, tuple(marks)
        self._clear()

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, line: int, cells: Sequence[str]) -> None:
        """Add the cells that were chosen from a row."""
        self._lines.append(line)
        self._waiting += cells
        if len(self._waiting) >= _PACKED_AT_ONCE:
            self._pack()

    def take(self, block: bytes, start: int, line: int, width: int) -> tuple[int, int]:
        """Add rows from `start`, which is on `line`, until one needs a closer look.

        Each must have `width` cells, unless that is 0. Returns the place and line reached.
        """
        lines = BytesIO(block)
        lines.seek(start)
        delimiter, marks, fewest, most = self._delimiter, self._marks, self._fewest, self._most
        for raw in lines:
            if raw != b"\n":
                text = raw[:-1].decode()
                if len(raw) > MAX_CELL or text.lstrip().startswith(marks):
                    break
                try:
                    cells = split(text, delimiter)
                except MalformedRow:
                    break
                count = len(cells)
                if count < fewest or (width and count != width):
                    break
                picked = self._pick(cells)
                if not all(picked) or (0 < most < count and len(trimmed(cells)) > most):
                    break
                self.add(line, picked)
            start += len(raw)
            line += 1
        return start, line

    def release(self) -> tuple[Any, list[tuple[Any, bytearray]]]:
        """The line numbers, and each column's offsets and bytes. No rows are left."""
        self._pack()
        gathered = self._lines, self._columns
        self._clear()
        return gathered

    def _clear(self) -> None:
        self._lines = array("q")
        self._columns = [(array("q", [0]), bytearray()) for _ in range(self._count)]
        self._waiting: list[str] = []

    def _pack(self) -> None:
        for place, (offsets, data) in enumerate(self._columns):
            cells = list(map(str.encode, self._waiting[place :: self._count]))
            offsets.extend(accumulate(map(len, cells), initial=offsets.pop()))
            data += b"".join(cells)
        self._waiting = []


def decimals(offsets: Any, data: Any) -> tuple[Any, Any, Any]:
    """For each text: m (64 bits) and e (16 bits), which mean m * 10**e, and its `numerals.Shape`.

    Zeros at the end of the decimals are dropped. An unusual text gives zeros.
    """
    mantissas, exponents, shapes = array("q"), array("h"), bytearray()
    text = bytes(data)
    for start, end in pairwise(memoryview(offsets)):
        mantissa, exponent, shape = _decimal(text[start:end])
        mantissas.append(mantissa)
        exponents.append(exponent)
        shapes.append(shape)
    return mantissas, exponents, shapes


def _decimal(text: bytes) -> tuple[int, int, int]:
    match = _DECIMAL.fullmatch(text) if len(text) <= _LONGEST_NUMBER else None
    if not match:
        return 0, 0, _UNUSUAL
    sign, whole, mark, places, power = match.groups(b"")
    shape = _NO_MARK if not mark else _POINT if mark == b"." else _COMMA
    if len(places) == 3 and len(whole) <= 3 and not power and not whole.startswith(b"0"):
        shape += _POINT_OR_THOUSANDS - _POINT
    places = places.rstrip(b"0")
    mantissa = int(sign + whole + places)
    if abs(mantissa) >> 63:
        return 0, 0, _UNUSUAL
    return mantissa, int(power or 0) - len(places), shape
