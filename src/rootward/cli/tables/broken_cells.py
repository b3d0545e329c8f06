"""The cells of an .xlsx sheet that calamine reads as empty, though they are not."""

import re
from io import BytesIO
from posixpath import join
from xml.etree import ElementTree
from zipfile import ZipFile

from ..._errors import brief

_MAY_BE_BROKEN = re.compile(rb"""t=["']e["']|[<:]f[ >]""")
_PLACE = re.compile(r"([A-Z]{1,3})([0-9]+)")


def broken_cells(content: bytes, sheet: int) -> dict[int, dict[int, str]]:
    """By line and column, what is wrong: an error, or a formula that was never worked out."""
    data, found = _sheet_xml(content, sheet), dict[int, dict[int, str]]()
    if not _MAY_BE_BROKEN.search(data):
        return found
    line = 0
    for _, row in ElementTree.iterparse(BytesIO(data)):
        if row.tag.endswith("}row"):
            line, column = int(row.get("r", line + 1)), -1
            for cell in row:
                place = _PLACE.fullmatch(cell.get("r", ""))
                column = _column_number(place[1]) if place else column + 1
                if fault := _fault(cell):
                    name = f"the cell {place[0]}" if place else f"the cell in column {column + 1}"
                    found.setdefault(line, {})[column] = f"{name} {fault}"
            row.clear()
    return found


def _sheet_xml(content: bytes, place: int) -> bytes:
    """Nothing, for a workbook in another format."""
    if not content.startswith(b"PK"):
        return b""
    with ZipFile(BytesIO(content)) as book:
        parts = {part.lower(): part for part in book.namelist()}
        if "xl/workbook.xml" not in parts:
            return b""
        sheets, links = (
            ElementTree.fromstring(book.read(parts[part]))
            for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        sheet = sheets.findall("{*}sheets/{*}sheet")[place]
        [link] = (value for key, value in sheet.items() if key.endswith("}id"))
        target = {each.get("Id"): each.get("Target", "") for each in links}[link].lower()
        return book.read(parts.get(join("/xl", target)[1:], target))


def _fault(cell: ElementTree.Element) -> str | None:
    kind, inside = cell.get("t"), {part.tag.rpartition("}")[2]: part.text for part in cell}
    if kind == "e":
        return f"holds the error {brief(inside.get('v') or '')}"
    # A formula whose result is the empty text has the type "str".
    if "f" in inside and not inside.get("v") and "is" not in inside and kind != "str":
        return "holds a formula with no saved result: open the workbook and save it again"
    return None


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**i for i, letter in enumerate(letters[::-1])) - 1
