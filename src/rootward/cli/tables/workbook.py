"""A sheet of an Excel or OpenDocument workbook, as rows of text.

calamine reads it, after a look at its XML. That library makes room for every cell up to a sheet's
last row and column, filled or not. And it reads an error, or a formula that was never worked out,
as an empty cell.
"""

import re
import unicodedata
import warnings
import zlib
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from functools import cache
from io import BytesIO
from math import isfinite
from posixpath import join
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, fromstring, iterparse
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from ..libraries import extra_module
from ..messages import joined, many, quoted
from ..source import Source
from .grid import UNCALCULATED, Grid, Row, trimmed
from .numerals import EXACT_INTEGERS
from .options import TableOptions

# A sheet with all of Excel's 1,048,576 rows and twenty columns takes about 0.8 GB of XML.
MAX_UNPACKED = 2_000_000_000  # bytes
MAX_CELLS = 50_000_000
# A sheet that spans more than `FEW_CELLS` must be a table, and not a stray cell far from one.
FEW_CELLS, MOST_CELLS_FOR_EACH_FILLED = 2_000_000, 100

_ERROR = re.compile(
    rb"""( t=["']e["'][^>/]*+>(?:[^<]|<(?!/?(?:\w+:)?[cv]\b))*+<(?:\w+:)?v>)[^<]*"""
)
_PLACE = re.compile(r"([A-Z]{1,3})([0-9]+)")
# What zipfile and the XML parsers raise.
_BAD_PACKING = BadZipFile, EOFError, zlib.error, RuntimeError
_DAMAGE = *_BAD_PACKING, expat.ExpatError, ParseError, LookupError, ValueError


class SheetGrid(Grid):
    """The rows of one sheet, which is loaded whole."""

    def __init__(self, source: Source, file: BytesIO, options: TableOptions) -> None:
        calamine = extra_module("python_calamine", source.name, "reading a workbook", "audit")
        self._options = options
        self.delimiters = [""]
        try:
            archive = Archive(source, file)
            file.seek(0)
            with calamine.load_workbook(file) as book, warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # of merged cells
                if options.matrix and not archive.is_xlsx:
                    cause = "here a cell with an error reads as empty, and so as no statement"
                    raise source.error(None, f"{cause}; for --matrix, save it as .xlsx or CSV")
                name = _chosen_sheet(source, book.sheets_metadata, options.sheet, calamine)
                place = book.sheet_names.index(name)
                self.broken = archive.survey(place)
                readable = book
                if self.broken:
                    readable = calamine.load_workbook(archive.with_known_errors(place))
                self._values = readable.get_sheet_by_name(name).to_python(skip_empty_area=False)
                others = [each for each in book.sheet_names if each != name]
        except calamine.PasswordError:
            raise source.error(None, "the workbook has a password; save it without one") from None
        except BaseException as error:
            # On a damaged file the library may panic, which is no Exception.
            is_panic = type(error).__name__ == "PanicException"
            if not (is_panic or isinstance(error, (calamine.CalamineError, *_DAMAGE))):
                raise
            cause = f"this is an archive or a document, but no workbook that can be read ({error})"
            raise source.error(None, f"{cause}; unpack it, or save the table as CSV") from None
        self.notes = [f"sheet {quoted(name)}"]
        if others and options.sheet is None:
            self.notes[0] += f"; --sheet picks another, such as {quoted(others[0])}"
            source.afterword += f" (in {self.notes[0]})"
        self.skipped = min(options.skip, len(self._values))
        self._unread = self.first_rows("")

    def rows(self, delimiter: str) -> Iterator[Row]:
        return self._unread

    def first_rows(self, delimiter: str) -> Iterator[Row]:
        marks, decimal = tuple(self._options.marks), self._options.decimal or "."
        for line, values in enumerate(self._values[self.skipped :], self.skipped + 1):
            if values.count("") < len(values) or self._options.matrix or line in self.broken:
                if broken := self.broken.get(line):  # Such a cell may hold a stand-in, such as 0.
                    values = ["" if at in broken else value for at, value in enumerate(values)]
                cells = trimmed([cell_text(value, decimal) for value in values])
                is_comment = bool(cells) and cells[0].startswith(marks)
                yield Row(line, cells, len(values), " ".join(cells).lstrip(), is_comment)
        yield from (Row(line, [], 0, "") for line in self.broken if line > len(self._values))


def cell_text(value: object, decimal: str = ".") -> str:
    """Spell a cell's value. A number is its shortest decimal form, with no `.0`."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and isfinite(value):
        if abs(value) >= EXACT_INTEGERS:  # It must not pass for an id whose digits are all known.
            return f"{Decimal(repr(value)).normalize():e}".replace(".", decimal)
        if value.is_integer():
            return str(int(value))
        return f"{Decimal(repr(value)):f}".replace(".", decimal)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _chosen_sheet(source: Source, sheets: list[Any], wanted: str | None, calamine: Any) -> str:
    """Name the sheet of --sheet, or else the first that is visible."""
    names = [str(sheet.name) for sheet in sheets]
    if wanted is None:
        shown = calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible
        matches = [sheet.name for sheet in sheets if (sheet.typ, sheet.visible) == shown] + names
    else:
        matches = [name for name in names if name == wanted]
        matches += [name for name in names if name.casefold() == wanted.casefold()]
    if not matches:
        listed = f"the workbook has {joined(list(map(quoted, names))) or 'none'}"
        raise source.error(None, f"no sheet is named {quoted(wanted or '')}; {listed}")
    return str(matches[0])


class Archive:
    """An .xlsx or .ods file. Nothing is known of an .xls file, which is no archive."""

    def __init__(self, source: Source, file: BytesIO) -> None:
        self._source = source
        self._parts: dict[str, str] = {}  # by their names in lower case
        if file.read(2) == b"PK":
            self._zip = ZipFile(file)
            self._parts = {part.lower(): part for part in self._zip.namelist()}
            if sum(part.file_size for part in self._zip.infolist()) > MAX_UNPACKED:
                cause = f"the workbook unpacks to over {MAX_UNPACKED:,} bytes"
                raise source.error(None, f"{cause}; save the table as CSV")
        self.is_xlsx = "xl/workbook.xml" in self._parts
        if "xl/workbook.bin" in self._parts:
            raise source.error(None, "this is .xlsb, which is not read; save it as .xlsx or CSV")
        if "content.xml" in self._parts:  # calamine reads all of its sheets on opening it.
            self._measure_open_document()

    def survey(self, sheet: int) -> dict[int, dict[int, str]]:
        """Check an .xlsx sheet's size. Returns what is wrong with cells, by line and column."""
        broken: dict[int, dict[int, str]] = {}
        if not self.is_xlsx:
            return broken
        line = height = width = filled = 0
        # A writer that cannot calculate stores nothing or 0, and asks Excel to do it on opening.
        settings = self._xml("xl/workbook.xml").iterfind("{*}calcPr")
        is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)
        for row in _rows(self._zip.open(self._path_of(sheet))):
            line, column = int(row.get("r", line + 1)), -1
            for cell in row:
                place = _PLACE.fullmatch(cell.get("r", ""))
                column = _column_number(place[1]) if place else column + 1
                if len(cell):  # Otherwise it has only a style.
                    height = max(height, int(place[2]) if place else line)
                    width, filled = max(width, column + 1), filled + 1
                if fault := _fault(cell, is_stale):
                    name = f"the cell {place[0]}" if place else f"the cell in column {column + 1}"
                    broken.setdefault(line, {})[column] = f"{name} {fault}"
            if height * width > MAX_CELLS:
                break
        self._check_span(height, width, filled)
        return broken

    def with_known_errors(self, sheet: int) -> BytesIO:
        """Copy the workbook with each error as #N/A. calamine may fail on ones like #SPILL!."""
        file, path = BytesIO(), self._path_of(sheet)
        with ZipFile(file, "w") as copy:
            for part in self._parts.values():
                content = self._zip.read(part)
                copy.writestr(part, _ERROR.sub(rb"\1#N/A", content) if part == path else content)
        file.seek(0)
        return file

    def _xml(self, part: str) -> Element:
        return fromstring(self._zip.read(self._parts[part]))

    def _path_of(self, place: int) -> str:
        """Find the part of the archive that holds a sheet."""
        links = self._xml("xl/_rels/workbook.xml.rels")
        sheet = self._xml("xl/workbook.xml").findall("{*}sheets/{*}sheet")[place]
        [link] = (value for key, value in sheet.items() if key.endswith("}id"))
        target = {each.get("Id"): each.get("Target", "") for each in links}[link].lower()
        return self._parts.get(join("/xl", target)[1:], target)

    def _measure_open_document(self) -> None:
        """Check the span of each .ods sheet, whose rows and cells may say that they repeat."""
        line = columns = height = width = filled = 0

        def see(tag: str, attributes: dict[str, str]) -> None:
            nonlocal line, columns, height, width, filled
            if tag == "table:table":
                self._check_span(height, width, filled)
                line = height = width = filled = 0
            elif tag == "table:table-row":
                line, columns = line + int(attributes.get("table:number-rows-repeated", 1)), 0
            elif tag.endswith("table-cell"):
                columns += int(attributes.get("table:number-columns-repeated", 1))
                if any(name.startswith("office:") for name in attributes):  # a value or its type
                    height, width, filled = line, max(width, columns), filled + 1

        parser = expat.ParserCreate()
        parser.StartElementHandler = see
        parser.ParseFile(self._zip.open(self._parts["content.xml"]))
        self._check_span(height, width, filled)

    def _check_span(self, height: int, width: int, filled: int) -> None:
        """Refuse a sheet that spans too many cells for those that it fills."""
        limit = min(max(FEW_CELLS, MOST_CELLS_FOR_EACH_FILLED * filled), MAX_CELLS)
        if height * width > limit:
            cause = f"a sheet reaches row {height:,} and column {width:,}, and with "
            cause += f"{many(filled, 'filled cell')} it may span at most {limit:,}"
            advice = "delete any stray cell out there, or save the table as CSV"
            raise self._source.error(None, f"{cause}; {advice}")


def _rows(xml: IO[bytes]) -> Iterator[Element]:
    """Yield the rows of a sheet's XML, and empty each once it has been looked at."""
    for _, element in iterparse(xml):
        if element.tag.endswith("}row"):
            yield element
            element.clear()


def _fault(cell: Element, is_stale: bool) -> str | None:
    """Say what is wrong with a cell, if anything. In a stale workbook, 0 is no result."""
    kind = cell.get("t")
    if kind == "e":
        return f"holds the error {quoted(cell.findtext('{*}v', ''))}"
    # A formula comes first in its cell. One whose result is the empty text has the type "str".
    is_formula = len(cell) and cell[0].tag.endswith("}f") and kind != "str"
    if is_formula and cell.find("{*}is") is None:
        result = cell.findtext("{*}v")
        if not result or (is_stale and result == "0"):
            return UNCALCULATED
    return None


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**i for i, letter in enumerate(letters[::-1])) - 1
