"""Opens a table in whichever format its first bytes show."""

import gzip
import re
import zlib
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from typing import Any

from ..source import Source
from .cells import SPACES
from .grid import Grid
from .hints import Hints
from .matrix import MatrixTable
from .parquet import ParquetTable
from .rows import RowTable
from .table import Table
from .text import TextGrid
from .workbook import SheetGrid

_MAGIC_BYTES = 512
_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1\x15", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNPACK, _EXPORT = "unpack it first", "save the table as CSV"
_NOT_READ = [
    (rb"\x1f\x8b", "packed with gzip twice", _UNPACK),
    (rb"\xfd7zXZ\0", "packed with xz", _UNPACK),
    (rb"BZh\d1AY&SY", "packed with bzip2", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "packed with Zstandard", _UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[ \0]", "an archive", _UNPACK),
    (rb"%PDF-", "a PDF document", _EXPORT),
    (rb"\{\\rtf", "an RTF document", _EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb"ARROW1\0", "an Arrow (Feather) file", f"{_EXPORT} or Parquet"),
    (rb"\x93NUMPY", "a NumPy array", _EXPORT),
    (rb"\x89HDF", "an HDF5 file", _EXPORT),
    (rb'(\xef\xbb\xbf)?\s*((\[\s*)?\{\s*"|\[\s*\[|\["[^\n]*\]\r?\n)', "JSON", _EXPORT),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html\b|table\b)", "XML or HTML", _EXPORT),
]


def open_table(source: Source, hints: Hints) -> Table:
    content = _Content(source.read)
    if is_packed := content.start.startswith(_GZIP):
        content = _unpacked(source, content)
    if content.start.startswith(_WORKBOOKS):
        return _table_of(source, SheetGrid(source, content.read(), hints), hints)
    if hints.sheet is not None:
        raise source.error(None, "--sheet goes with a workbook, and this is none")
    if content.start.startswith(_PARQUET):
        file = None if is_packed else source.seekable()
        return ParquetTable(source, file or BytesIO(content.read()), hints)
    for pattern, name, advice in _NOT_READ:
        if re.match(pattern, content.start):
            raise source.error(None, f"this is {name}, which is not read; {advice}")
    grid = TextGrid(source, content.read, hints)
    if content.start.lower().startswith(b"%%matrixmarket") and not hints.skip:
        return _matrix_market(source, grid, hints)
    return _table_of(source, grid, hints)


def _table_of(source: Source, grid: Grid, hints: Hints) -> Table:
    return (MatrixTable if hints.matrix else RowTable)(source, grid, hints)


class _Content:
    """Bytes to read, with a look at how they start."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self.start = self._unread = read(_MAGIC_BYTES)

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            start, self._unread = self._unread, b""
            return start + self._read(-1)
        start, self._unread = self._unread[:size], self._unread[size:]
        return start + self._read(size - len(start))


def _unpacked(source: Source, packed: Any) -> _Content:
    file = gzip.GzipFile(fileobj=packed, mode="rb")

    def read(size: int) -> bytes:
        try:
            return file.read(size)
        except (EOFError, OSError, zlib.error) as error:
            raise source.error(None, f"cannot unpack it: {error}") from None

    return _Content(read)


def _matrix_market(source: Source, grid: TextGrid, hints: Hints) -> Table:
    """The banner, the comments and the size line are no statements."""
    lines = grid.preview()
    banner = next(lines).lower().split()
    size = next((line for line in lines if line.strip()[:1] not in ("", "%")), "").split()
    line = lines.number - 1
    if "coordinate" not in banner:
        cause = "only the coordinate form of Matrix Market is read; save it so, or as CSV"
        raise source.error(1, cause)
    if len(size) != 3 or not all(map(str.isdecimal, size)):
        raise source.error(line, "expected Matrix Market's size line: rows, columns and entries")
    if size[0] != size[1]:
        cause = "the matrix is not square, so its row 1 and its column 1 may be different things"
        raise source.error(line, f"{cause}; if they are one key, give --skip {line}")
    grid.skip(line)
    grid.delimiters = [SPACES]
    grid.notes.append(f"Matrix Market, with its size at line {line}")
    columns = hints.columns or (None if hints.numbered else ["1", "2"])
    hints = replace(hints, columns=columns, header=False, comments="%", matrix=False)
    table = RowTable(source, grid, hints)
    table.promised_rows = int(size[2])
    return table
