"""A sheet of an Excel or OpenDocument workbook, as rows of text."""

import unicodedata
import warnings
import zlib
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from io import BytesIO
from math import isfinite
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from ..._errors import brief
from ..source import Source
from ..wording import joined
from .broken_cells import broken_cells
from .cells import Row, trimmed
from .grid import Grid
from .hints import Hints
from .table import extra_module

# What zipfile and the XML parser raise.
_DAMAGE = BadZipFile, EOFError, LookupError, ParseError, RuntimeError, ValueError, zlib.error


class SheetGrid(Grid):
    def __init__(self, source: Source, content: bytes, hints: Hints) -> None:
        calamine = extra_module("python_calamine", source.name, "reading a workbook")
        self._hints = hints
        self.delimiters = [""]
        try:
            with calamine.load_workbook(BytesIO(content)) as book, warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # of merged cells
                name = _chosen_sheet(source, book.sheets_metadata, hints.sheet, calamine)
                self._values = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                others = [each for each in book.sheet_names if each != name]
                self.broken = broken_cells(content, book.sheet_names.index(name))
        except calamine.PasswordError:
            raise source.error(None, "the workbook has a password; save it without one") from None
        except BaseException as error:
            # On a damaged file the library may panic, which is no Exception.
            is_panic = type(error).__name__ == "PanicException"
            if not (is_panic or isinstance(error, (calamine.CalamineError, *_DAMAGE))):
                raise
            cause = f"this is an archive or a document, but no workbook that can be read ({error})"
            raise source.error(None, f"{cause}; unpack it, or save the table as CSV") from None
        self.notes = [f"sheet {brief(name)}"]
        if others and hints.sheet is None:
            self.notes[0] += f"; --sheet picks another, such as {brief(others[0])}"
            source.afterword = f" (in {self.notes[0]})"
        self.skipped = min(hints.skip, len(self._values))

    def first_rows(self, delimiter: str) -> Iterator[Row]:
        return self.rows(delimiter)

    def rows(self, delimiter: str) -> Iterator[Row]:
        marks, decimal = tuple(self._hints.marks), self._hints.decimal or "."
        for line, values in enumerate(self._values[self.skipped :], self.skipped + 1):
            cells = trimmed([cell_text(value, decimal) for value in values])
            text = " ".join(cells).lstrip()
            yield Row(line, cells, len(values), text, bool(cells) and cells[0].startswith(marks))
        yield from (Row(line, [], 0, "") for line in self.broken if line > len(self._values))


def cell_text(value: object, decimal: str = ".") -> str:
    """A number is its shortest decimal form, with no `.0`."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and isfinite(value):
        shortest = Decimal(repr(value))
        return str(int(shortest)) if value.is_integer() else f"{shortest:f}".replace(".", decimal)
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
        listed = joined([brief(name) for name in names]) or "none"
        raise source.error(None, f"no sheet is named {brief(wanted)}; the workbook has {listed}")
    return str(matches[0])
