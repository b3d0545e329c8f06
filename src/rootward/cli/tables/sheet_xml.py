"""What must be known of a workbook before calamine reads it: its size, and the cells it hides.

calamine makes room for every cell up to a sheet's last row and column, filled or not. And it reads
an error, or a formula that was never worked out, as an empty cell.
"""

import re
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from posixpath import join
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse
from xml.parsers import expat
from zipfile import ZipFile

from ..source import Source
from ..wording import many, quoted

# A sheet with all of Excel's 1,048,576 rows and twenty columns takes about 0.8 GB of XML.
MAX_UNPACKED = 2_000_000_000  # bytes
MAX_CELLS = 50_000_000
# A sheet that spans more than `FEW_CELLS` must be a table, and not a stray cell far from one.
FEW_CELLS, MOST_CELLS_FOR_EACH_FILLED = 2_000_000, 100

_ERROR = re.compile(
    rb"""( t=["']e["'][^>/]*+>(?:[^<]|<(?!/?(?:\w+:)?[cv]\b))*+<(?:\w+:)?v>)[^<]*"""
)
_PLACE = re.compile(r"([A-Z]{1,3})([0-9]+)")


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
        line = height = width = filled = 0
        for row in _rows(self._zip.open(self._path_of(sheet))) if self.is_xlsx else ():
            line, column = int(row.get("r", line + 1)), -1
            for cell in row:
                place = _PLACE.fullmatch(cell.get("r", ""))
                column = _column_number(place[1]) if place else column + 1
                if len(cell):  # Otherwise it has only a style.
                    height = max(height, int(place[2]) if place else line)
                    width, filled = max(width, column + 1), filled + 1
                if fault := _fault(cell):
                    name = f"the cell {place[0]}" if place else f"the cell in column {column + 1}"
                    broken.setdefault(line, {})[column] = f"{name} {fault}"
            if height * width > MAX_CELLS:
                break
        self._check_span(height, width, filled)
        return broken

    def with_known_errors(self, sheet: int) -> BytesIO:
        """A copy in which each error is #N/A. calamine may fail on newer ones, like #SPILL!."""
        file, path = BytesIO(), self._path_of(sheet)
        with ZipFile(file, "w") as copy:
            for part in self._parts.values():
                content = self._zip.read(part)
                copy.writestr(part, _ERROR.sub(rb"\1#N/A", content) if part == path else content)
        file.seek(0)
        return file

    def _path_of(self, place: int) -> str:
        sheets, links = (
            fromstring(self._zip.read(self._parts[part]))
            for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        sheet = sheets.findall("{*}sheets/{*}sheet")[place]
        [link] = (value for key, value in sheet.items() if key.endswith("}id"))
        target = {each.get("Id"): each.get("Target", "") for each in links}[link].lower()
        return self._parts.get(join("/xl", target)[1:], target)

    def _measure_open_document(self) -> None:
        """There a row or a cell may say that it is repeated, any number of times."""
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
        limit = min(max(FEW_CELLS, MOST_CELLS_FOR_EACH_FILLED * filled), MAX_CELLS)
        if height * width > limit:
            cause = (
                f"a sheet reaches row {height:,} and column {width:,}, and with "
                f"{many(filled, 'filled cell')} it may span at most {limit:,}"
            )
            advice = "delete any stray cell out there, or save the table as CSV"
            raise self._source.error(None, f"{cause}; {advice}")


def _rows(xml: IO[bytes]) -> Iterator[Element]:
    """Each is emptied once it has been looked at."""
    for _, element in iterparse(xml):
        if element.tag.endswith("}row"):
            yield element
            element.clear()


def _fault(cell: Element) -> str | None:
    kind = cell.get("t")
    if kind == "e":
        return f"holds the error {quoted(cell.findtext('{*}v', ''))}"
    # A formula comes first in its cell. One whose result is the empty text has the type "str".
    is_formula = len(cell) and cell[0].tag.endswith("}f") and kind != "str"
    if is_formula and not cell.findtext("{*}v") and cell.find("{*}is") is None:
        return "holds a formula with no saved result: open the workbook and save it again"
    return None


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**i for i, letter in enumerate(letters[::-1])) - 1
