"""Lines of text as rows of cells. The csv module splits them."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from ..wording import quoted

MAX_LINE = 4_194_304  # characters
LONG_LINE = f"a line is longer than {MAX_LINE:,} characters"
SPACES = " "  # as a delimiter: any run of spaces and tabs
DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", SPACES: "spaces"}


class Row(NamedTuple):
    """A line that is not blank, with those that its quotes take in."""

    line: int
    cells: list[str]  # stripped, and without the empty ones with which spreadsheets pad a row
    width: int  # with those
    text: str
    is_comment: bool = False
    fault: str = ""  # why the cells are only a guess, which will do for a title and no more

    @classmethod
    def of(cls, line: int, padded: list[str], text: str) -> "Row":
        return cls(line, trimmed(padded), len(padded), text)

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
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def split_by(delimiter: str) -> str:
    """For a message. A sheet's rows have no delimiter."""
    return f", split by {DELIMITERS.get(delimiter, quoted(delimiter))}" if delimiter else ""


def trimmed(padded: list[str]) -> list[str]:
    """The cells, stripped, up to the last that is filled."""
    cells = list(map(str.strip, padded))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """The rows of lines that are `unpadded`. Raises csv.Error."""
    return csv.reader(lines, _dialect(delimiter))


def split_loosely(line: str, delimiter: str) -> list[str]:
    """The cells of one line whose quotes need not pair up, such as a comment."""
    for text in line, line.replace('"', "'"):
        try:
            return next(split([unpadded(text, delimiter)], delimiter))
        except csv.Error:
            continue
    return []


def unpadded(text: str, delimiter: str) -> str:
    """One line or several, without the spaces and tabs that the csv module would misread."""
    if delimiter == SPACES:
        return "\n".join([line.strip(" ") for line in text.replace("\t", " ").split("\n")])
    has_padding, quoted_cell = _padding_patterns(delimiter)
    return quoted_cell.sub(r"\1", text) if '"' in text and has_padding.search(text) else text


@cache
def _dialect(delimiter: str) -> Any:
    # Unless it is strict, the module reads `"Big" Ben` as `Big Ben`, which may be another key.
    return csv.reader([], delimiter=delimiter, skipinitialspace=True, strict=True).dialect


@cache
def _padding_patterns(delimiter: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A quick test for padding beside a quote; and a quoted cell with its padding."""
    padding = " " if delimiter == "\t" else r"[ \t]"
    inside_a_cell = rf"[^{re.escape(delimiter)}\n]"
    after_a_tab = "" if delimiter == "\t" else r'|\t *+"'
    return (
        re.compile(rf'"{padding}++(?!{inside_a_cell}){after_a_tab}'),
        re.compile(
            rf'(?<!{inside_a_cell}){padding}*+("(?:[^"\n]|"")*+"){padding}*+(?!{inside_a_cell})'
        ),
    )
