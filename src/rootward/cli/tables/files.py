"""The files of a command, read one after another as one table. Each one's bytes show its format."""

import gzip
import os
import re
import stat
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from ..messages import InputError, joined, many, not_shown, quoted, some_of
from ..source import Source
from .cells import RowBatch
from .matrix import MatrixReader
from .options import TableOptions
from .parquet import ParquetReader
from .placeholders import FrequentKeyWatch, PlaceholderWatch
from .reader import TableReader
from .rows import MatrixMarketReader, RowReader, is_matrix_market
from .text import Read, TextGrid
from .workbook import SheetGrid

_FILES_NAMED = 3
_IN_A_LIST = " (in the table of --keys, which --skip, --sheet and --columns do not apply to)"
# Hidden files; Spark's markers such as _SUCCESS, though _day=1 is a partition; a file that Hadoop
# is still copying; and the lock on a workbook that is open.
_PASSED_OVER = re.compile(r"\..*|_[^=]*|.*\._COPYING_|~\$.*", re.DOTALL)
# Their folders keep the files of earlier versions, and only a log says which rows still count.
_VERSIONED_TABLES = {
    "_delta_log": "a Delta Lake",
    "metadata/*.metadata.json*": "an Iceberg",
    ".hoodie": "a Hudi",
}
MAX_GUNZIPPED = 250_000_000  # bytes. These formats are packed already, so gzip is rare on them.
_COPIED_AT_ONCE = 1 << 20
_MAGIC_BYTES = 512  # A tar header, whose mark is the furthest in, has this many.
_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1\x15", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# UTF-16 and UTF-32 with no byte-order mark pass for UTF-8, with zeros around each separator.
_WIDE_TEXT = re.compile(rb"(?s)(?!\xff\xfe|\xfe\xff|\0\0\xfe\xff).*\0[\r\n\t ,;|]\0")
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


class Heading(NamedTuple):
    """What the files of one table must agree in."""

    file: str
    names: list[str]
    has_names: bool
    width: int

    def agrees_with(self, other: "Heading") -> bool:
        if self.has_names and other.has_names:
            return list(map(str.casefold, self.names)) == list(map(str.casefold, other.names))
        return (self.has_names, self.width) == (other.has_names, other.width)

    def __str__(self) -> str:
        if self.has_names:
            return f"the columns {joined(list(map(quoted, self.names)))}"
        return f"{many(self.width, 'column')} and no header"


class TableFiles:
    """One table's files. Go through `readers`, and the `batches` of each, and `settle` each."""

    def __init__(self, arguments: list[str], options: TableOptions, limit: int) -> None:
        self.options, self.limit = options, limit
        self.paths = files_in(arguments)
        self.is_typed = "-" in self.paths and os.isatty(0)
        self.names_files = len(arguments) > 1 or self.paths != arguments
        shown = ["<stdin>" if argument == "-" else argument for argument in arguments]
        self.name = some_of(shown[:_FILES_NAMED], len(shown))
        self.key_types: set[str] = set()  # as the files store them
        self.doubtful_number: str | None = None  # one such as 1.234, taken to have a decimal point
        self.names = options.letters.split(",")
        self.unit, self.delimiter, self.declared = "row", "", [0, 0]
        self.is_parquet = True  # until a file is not
        self.rows = self.skipped_lines = self.invalid_rows = 0
        self.heading: Heading | None = None
        self._notes: dict[tuple[str, ...], list[str]] = {}  # and the files that they are about
        self._no_rows: InputError | None = None
        self._placeholders, self._frequent = PlaceholderWatch(), FrequentKeyWatch()

    def readers(self) -> Iterator[TableReader]:
        """Open each file in turn. After the last, raise what is wrong with the whole table."""
        for path in self.paths:
            with Source(path) as source:
                source.afterword = _IN_A_LIST if self.options.key_list else ""
                reader = _open_reader(source, self.options)
                self.is_parquet &= isinstance(reader, ParquetReader)
                self.key_types |= reader.key_types
                self._check_columns(reader)
                yield reader
        self._placeholders.check()
        # Pairs may be none at all, where a header or a size line shows that nothing was lost.
        is_empty_table = self.heading or any(self.declared)
        may_be_empty = is_empty_table and not (self.options.coordinates or self.invalid_rows)
        if self._no_rows and not (self.rows or may_be_empty):
            raise self._no_rows

    def batches(self, reader: TableReader) -> Iterator[RowBatch]:
        """Yield a file's batches, and watch their keys for placeholders."""
        for batch in reader.batches():
            if self.options.missing is None and not self.options.matrix:
                self._placeholders.see(reader.source.name, batch)
            if not (self.options.matrix or self.options.key_list):
                self._frequent.see(batch)
            yield batch

    def settle(self, reader: TableReader, rows: int) -> None:
        """Raise unless the `rows` that are left of a file are what the user asked for."""
        reader.settle(rows)
        if reader.invalid_rows and not self.invalid_rows:
            self._no_rows = reader.first_invalid_row(rows)
        elif not self._no_rows:
            cause = f"there are no {self.options.noun}s"
            cause += "" if self.options.key_list else f": expected rows of {self.options.letters}"
            self._no_rows = reader.source.error(reader.source.line or 1, cause)
        self.rows += rows
        self.skipped_lines += reader.skipped_lines
        self.invalid_rows += reader.invalid_rows
        self.declared = list(map(max, self.declared, reader.declared))
        self._notes.setdefault(tuple(reader.notes(self.limit)), []).append(reader.source.name)

    def notes(self) -> Iterator[str]:
        """Say how the files were read. Files that were read alike share their indented lines."""
        if self.names_files:
            for notes, files in list(self._notes.items())[: self.limit]:
                yield f"    {some_of(files[:_FILES_NAMED], len(files))}:"
                yield from (f"        {note}" for note in notes)
            yield from not_shown(sum(map(len, list(self._notes.values())[self.limit :])))
            if self.invalid_rows:
                yield f"    {many(self.invalid_rows, f'invalid {self.unit}')} left out in all"
        else:
            yield from (f"    {note}" for notes in self._notes for note in notes)
        if number := self.doubtful_number:
            yield f"    {number} read as a decimal; if the point groups thousands, give --decimal ,"
        yield from self._frequent.notes()

    def _check_columns(self, reader: TableReader) -> None:
        """Take the names of the columns from the first file, and hold the others to them."""
        self.unit = reader.unit
        heading = Heading(reader.source.name, reader.names, reader.has_names, reader.width)
        if not (heading.has_names or heading.width):  # an empty file, or a matrix
            self.names = self.names if self.heading else reader.names
        elif self.heading is None:
            self.heading, self.names, self.delimiter = heading, reader.names, reader.delimiter
        elif not heading.agrees_with(first := self.heading):
            cause = f"this file has {heading}, but {first.file} has {first}"
            advice = "the files of one table must agree in their columns"
            raise reader.source.error(reader.header_line, f"{cause}; {advice}")


def files_in(arguments: list[str]) -> list[str]:
    """List the files to read, where a folder stands for those in it and below it."""
    paths: dict[str, str] = {}  # by their real paths
    for argument in arguments:
        is_folder = argument != "-" and os.path.isdir(argument)
        if not (found := list(_walk(argument)) if is_folder else [argument]):
            raise InputError(argument, None, "the folder holds no file to read")
        for path in found:
            real = path if path == "-" else os.path.normcase(os.path.realpath(path))
            if real in paths:
                raise InputError(path, None, "this file is given twice, so its rows would be too")
            paths[real] = path
    return list(paths.values())


def _walk(folder: str) -> Iterator[str]:
    """List the data files in a folder and below it, in natural order."""
    try:
        _refuse_versioned_table(folder)
        entries = sorted(os.scandir(folder), key=lambda entry: _natural_order(entry.name))
        for entry in filter(_is_data, entries):
            yield from _walk(entry.path) if entry.is_dir() else [entry.path]
    except OSError as error:
        raise InputError(error.filename or folder, None, str(error.strerror)) from None


def _refuse_versioned_table(folder: str) -> None:
    """Refuse a folder of Delta Lake, Iceberg or Hudi.

    A partition, such as `day=1`, and Iceberg's folder `data` belong to the table above them.
    """
    for place in (whole := Path(folder).resolve()), *whole.parents:
        for pattern, kind in _VERSIONED_TABLES.items():
            if any(place.glob(pattern)):
                cause = f"these are the files of {kind} table, which keeps deleted rows in them"
                raise InputError(folder, None, f"{cause}; export its rows as Parquet instead")
        if place.name != "data" and "=" not in place.name:
            return


def _is_data(entry: os.DirEntry[str]) -> bool:
    if _PASSED_OVER.fullmatch(entry.name):
        return False
    windows_attributes = getattr(entry.stat(), "st_file_attributes", 0)
    return not windows_attributes & stat.FILE_ATTRIBUTE_HIDDEN


def _natural_order(name: str) -> tuple[list[str | int], str]:
    """Make a sort key under which part.2 comes before part.10."""
    pieces = re.split("([0-9]+)", name)
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


def _open_reader(source: Source, options: TableOptions) -> TableReader:
    """Choose the reader that a file's first bytes call for, or refuse its format by name."""
    content = _Content(source.read)
    reader_of_grid = MatrixReader if options.matrix else RowReader
    if is_packed := content.start.startswith(_GZIP):
        content = _unpacked(source, content)
    if content.start.startswith(_WORKBOOKS):
        sheet = SheetGrid(source, _whole(source, content, is_packed), options)
        return reader_of_grid(source, sheet, options)
    if options.sheet is not None:
        raise source.error(None, "--sheet goes with a workbook, and this is none")
    if content.start.startswith(_PARQUET):
        is_seekable = source.size is not None and not is_packed
        file = source.stream if is_seekable else _whole(source, content, is_packed)
        return ParquetReader(source, file, options)
    for pattern, name, advice in _NOT_READ:
        if re.match(pattern, content.start):
            raise source.error(None, f"this is {name}, which is not read; {advice}")
    if not options.encoding and _WIDE_TEXT.match(content.start):
        advice = "save it as UTF-8, or name its encoding, such as --encoding utf-16-le"
        raise source.error(1, f"this is not text in UTF-8, as it holds zero bytes; {advice}")
    grid = TextGrid(source, content.read, options)
    if is_matrix_market(grid) and not options.skip:
        return MatrixMarketReader(source, grid, options)
    return reader_of_grid(source, grid, options)


class _Content:
    """Bytes to read, with a look at how they start."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self.start = self._unread = read(_MAGIC_BYTES)

    def read(self, size: int) -> bytes:
        start, self._unread = self._unread[:size], self._unread[size:]
        return start + self._read(size - len(start))


def _whole(source: Source, content: _Content, is_packed: bool) -> BytesIO:
    """Copy the content into memory, for the formats that are read out of order."""
    file = BytesIO()
    while block := content.read(_COPIED_AT_ONCE):
        file.write(block)
        if is_packed and file.tell() > MAX_GUNZIPPED:
            cause = f"a workbook or Parquet file in gzip unpacks to over {MAX_GUNZIPPED:,} bytes"
            raise source.error(None, f"{cause}; {_UNPACK}")
    file.seek(0)
    return file


def _unpacked(source: Source, packed: Any) -> _Content:
    """Unpack gzip as it is read."""
    file = gzip.GzipFile(fileobj=packed, mode="rb")

    def read(size: int) -> bytes:
        try:
            return file.read(size)
        except (EOFError, OSError, zlib.error) as error:
            raise source.error(None, f"cannot unpack it: {error}") from None

    return _Content(read)
