"""A sheet of an Excel or OpenDocument workbook, as rows of text."""

import unicodedata
import warnings
import zlib
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from io import BytesIO
from itertools import islice
from math import isfinite
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from ..source import Source
from ..wording import joined, quoted
from .cells import Row, trimmed
from .grid import SAMPLE_ROWS, Block, Grid
from .hints import Hints
from .numerals import EXACT_INTEGERS
from .sheet_xml import Archive
from .table import extra_module

# What zipfile and the XML parsers raise.
_DAMAGE = (
    *(BadZipFile, EOFError, zlib.error, ExpatError, ParseError),
    *(LookupError, RuntimeError, ValueError),
)


class SheetGrid(Grid):
    def __init__(self, source: Source, file: BytesIO, hints: Hints) -> None:
        calamine = extra_module("python_calamine", source.name, "reading a workbook")
        self._hints = hints
        self.delimiters = [""]
        try:
            archive = Archive(source, file)
            file.seek(0)
            with calamine.load_workbook(file) as book, warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # of merged cells
                if hints.matrix and not archive.is_xlsx:
                    cause = "here a cell with an error reads as empty, and so as no statement"
                    raise source.error(None, f"{cause}; for --matrix, save it as .xlsx or CSV")
                name = _chosen_sheet(source, book.sheets_metadata, hints.sheet, calamine)
                place = book.sheet_names.index(name)
                self.broken = archive.survey(place)
                readable = (
                    calamine.load_workbook(archive.with_known_errors(place))
                    if self.broken
                    else book
                )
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
        if others and hints.sheet is None:
            self.notes[0] += f"; --sheet picks another, such as {quoted(others[0])}"
            source.afterword += f" (in {self.notes[0]})"
        self.skipped = min(hints.skip, len(self._values))

    def first_blocks(self, delimiter: str) -> Iterator[Block]:
        return self.blocks(delimiter)

    def blocks(self, delimiter: str) -> Iterator[Block]:
        rows = self._rows()
        while some := list(islice(rows, SAMPLE_ROWS)):
            block = Block([], [], [])
            for row in some:
                block.add(row, is_unusual=row.is_comment or row.line in self.broken)
            yield block

    def _rows(self) -> Iterator[Row]:
        marks, decimal = tuple(self._hints.marks), self._hints.decimal or "."
        for line, values in enumerate(self._values[self.skipped :], self.skipped + 1):
            if values.count("") < len(values) or self._hints.matrix or line in self.broken:
                cells = trimmed([cell_text(value, decimal) for value in values])
                is_comment = bool(cells) and cells[0].startswith(marks)
                yield Row(line, cells, len(values), " ".join(cells).lstrip(), is_comment)
        yield from (Row(line, [], 0, "") for line in self.broken if line > len(self._values))


def cell_text(value: object, decimal: str = ".") -> str:
    """A number is its shortest decimal form, with no `.0`."""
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
    names = [str(sheet.name) for sheet in sheets]
    if wanted is None:
        shown = calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible
        matches = [sheet.name for sheet in sheets if (sheet.typ, sheet.visible) == shown] + names
    else:
        matches = [name for name in names if name == wanted]
        matches += [name for name in names if name.casefold() == wanted.casefold()]
    if not matches:
        listed = joined([quoted(name) for name in names]) or "none"
        raise source.error(
            None, f"no sheet is named {quoted(wanted or '')}; the workbook has {listed}"
        )
    return str(matches[0])
