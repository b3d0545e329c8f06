"""Opens a file in whichever format its first bytes show."""

import gzip
import re
import zlib
from collections.abc import Callable
from io import BytesIO
from typing import Any

from ..source import Source
from .grid import Grid
from .matrix import MatrixReader
from .options import TableOptions
from .parquet import ParquetReader
from .reader import TableReader
from .rows import MatrixMarketReader, RowReader, is_matrix_market
from .text import TextGrid
from .workbook import SheetGrid

MAX_GUNZIPPED = 250_000_000  # bytes. These formats are packed already, so gzip is rare on them.
_COPIED_AT_ONCE = 1 << 20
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


def open_reader(source: Source, options: TableOptions) -> TableReader:
    content = _Content(source.read)
    if is_packed := content.start.startswith(_GZIP):
        content = _unpacked(source, content)
    if content.start.startswith(_WORKBOOKS):
        grid: Grid = SheetGrid(source, _whole(source, content, is_packed), options)
        return _reader_of(source, grid, options)
    if options.sheet is not None:
        raise source.error(None, "--sheet goes with a workbook, and this is none")
    if content.start.startswith(_PARQUET):
        file = None if is_packed else source.seekable()
        return ParquetReader(source, file or _whole(source, content, is_packed), options)
    for pattern, name, advice in _NOT_READ:
        if re.match(pattern, content.start):
            raise source.error(None, f"this is {name}, which is not read; {advice}")
    grid = TextGrid(source, content.read, options)
    if is_matrix_market(grid) and not options.skip:
        return MatrixMarketReader(source, grid, options)
    return _reader_of(source, grid, options)


def _reader_of(source: Source, grid: Grid, options: TableOptions) -> TableReader:
    return (MatrixReader if options.matrix else RowReader)(source, grid, options)


class _Content:
    """Bytes to read, with a look at how they start."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self.start = self._unread = read(_MAGIC_BYTES)

    def read(self, size: int) -> bytes:
        start, self._unread = self._unread[:size], self._unread[size:]
        return start + self._read(size - len(start))


def _whole(source: Source, content: _Content, is_packed: bool) -> BytesIO:
    """For the formats that are read out of order."""
    file = BytesIO()
    while block := content.read(_COPIED_AT_ONCE):
        file.write(block)
        if is_packed and file.tell() > MAX_GUNZIPPED:
            cause = f"a workbook or Parquet file in gzip unpacks to over {MAX_GUNZIPPED:,} bytes"
            raise source.error(None, f"{cause}; {_UNPACK}")
    file.seek(0)
    return file


def _unpacked(source: Source, packed: Any) -> _Content:
    file = gzip.GzipFile(fileobj=packed, mode="rb")

    def read(size: int) -> bytes:
        try:
            return file.read(size)
        except (EOFError, OSError, zlib.error) as error:
            raise source.error(None, f"cannot unpack it: {error}") from None

    return _Content(read)
