"""A row of text as cells. This is the whole grammar; the `plain` twins speed up its common part.

It differs from the csv module's where that one would change a key: quotes count only around a
whole cell, padding apart, so `"Big" Ben` stays as it is.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ..._errors import brief

MAX_CELL = 65_536  # characters
MAX_LINE = 4_194_304
SPACES = " "  # as a delimiter: any run of spaces and tabs
DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", SPACES: "spaces"}

_TO_CLOSING_QUOTE = re.compile(r'(?:[^"]++|"")*+"')
_LONG_CELL = f"a cell is longer than {MAX_CELL:,} characters"
LONG_LINE = f"a line is longer than {MAX_LINE:,} characters"


class Row(NamedTuple):
    """A line that is not blank, with those that its quotes take in."""

    line: int
    cells: list[str]  # without the empty ones at the end, with which spreadsheets pad a row
    width: int  # with them
    text: str
    is_comment: bool = False

    @property
    def indent(self) -> int:
        """The number of empty cells before the first that is filled."""
        return next((place for place, cell in enumerate(self.cells) if cell), 0)

    @property
    def mark(self) -> str:
        """What a comment starts with."""
        return self.text.lstrip().lstrip('"')[:1]

    @property
    def is_prose(self) -> bool:
        """Whether a comment's mark stands apart, as in `# note`, unlike that of a key `#1`."""
        return self.text.lstrip().lstrip('"').lstrip(self.mark)[:1].isspace()


class MalformedRow(Exception):
    line = 0


def split_by(delimiter: str) -> str:
    """For a message. A sheet's rows have no delimiter."""
    return f", split by {DELIMITERS.get(delimiter, brief(delimiter))}" if delimiter else ""


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def split(line: str, delimiter: str, following: Iterator[str] | None = None) -> list[str]:
    """The cells, stripped. A quote that is left open takes in lines from `following`."""
    if '"' in line:
        cells = _split_quoted(line, delimiter, following or iter(()))
    elif delimiter == SPACES:
        cells = [cell.strip() for cell in line.replace("\t", " ").split(" ") if cell]
    else:
        cells = [cell.strip() for cell in line.split(delimiter)]
    if len(line) > MAX_CELL and max(map(len, cells), default=0) > MAX_CELL:
        raise MalformedRow(_LONG_CELL)
    return cells


def split_loosely(line: str, delimiter: str) -> list[str]:
    """The cells of a line whose quotes need not pair up, such as a comment."""
    try:
        return split(line, delimiter)
    except MalformedRow:
        return [] if len(line) > MAX_CELL else split(line.replace('"', "'"), delimiter)


@cache
def _patterns(delimiter: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """The padding before a cell; and what is left of a cell, with the delimiter that ends it."""
    padding = " *" if delimiter == "\t" else "[ \t]*"
    ends = " \t" if delimiter == SPACES else re.escape(delimiter)
    return re.compile(padding), re.compile(f"([^{ends}]*)(.?)")


def _split_quoted(line: str, delimiter: str, following: Iterator[str]) -> list[str]:
    padding, remainder = _patterns(delimiter)
    cells, place, length = [], 0, len(line)
    while (padded := padding.match(line, place)) and (
        padded.end() < len(line) or delimiter != SPACES
    ):
        start = place = padded.end()
        parts = []
        if line.startswith('"', start):
            place, quoted_length = start + 1, 0
            while not (closing := _TO_CLOSING_QUOTE.match(line, place)):
                parts.append(line[place:])
                quoted_length += len(parts[-1]) + 1
                line, place = _next_in_quotes(following, quoted_length, length), 0
                length += len(line) + 1
            parts.append(closing[0][:-1])
            place = closing.end()
        rest = remainder.match(line, place)
        assert rest
        if parts and not rest[1].strip():
            cells.append("\n".join(parts).replace('""', '"').strip())
        elif len(parts) > 1:
            raise MalformedRow("a quote opens here, and closes inside a cell of a later line")
        else:
            cells.append(line[start : rest.end(1)].strip())
        if len(cells[-1]) > MAX_CELL:
            raise MalformedRow(_LONG_CELL)
        if not rest[2]:
            break
        place = rest.end()
    return cells


def _next_in_quotes(following: Iterator[str], cell_length: int, row_length: int) -> str:
    if cell_length > MAX_CELL:
        raise MalformedRow(f"{_LONG_CELL}, or its quote is never closed")
    if row_length > MAX_LINE:
        raise MalformedRow(LONG_LINE)
    line = next(following, None)
    if line is None:
        raise MalformedRow("a quote opens here and is never closed")
    return line
