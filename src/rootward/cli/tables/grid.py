"""What a text file and a sheet have in common: rows of cells, to sample and then to read."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from ..messages import InputError, quoted
from .cells import BATCH_ROWS, RowBatch

SAMPLE_ROWS = 200  # far more than any preamble, and quick to split under every separator
SPACES = " "  # as a delimiter: any run of spaces and tabs
DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", SPACES: "spaces"}
UNCALCULATED = "holds a formula with no saved result: recalculate the workbook and save it again"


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

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""

    @property
    def indent(self) -> int:
        """The number of empty cells before the first that is filled."""
        return next((place for place, cell in enumerate(self.cells) if cell), 0)

    @property
    def mark(self) -> str:
        """The row's first character, which in a comment is its mark."""
        return self.text.lstrip().lstrip('"')[:1]

    @property
    def is_prose(self) -> bool:
        """Whether a comment's mark stands apart, as in `# note`, unlike that of a key `#1`."""
        return self.text.lstrip().lstrip('"').lstrip(self.mark)[:1].isspace()


class RegularRow(NamedTuple):
    """The shape of the rows that can be taken in bulk, with no look at each."""

    width: int
    places: tuple[int, ...]  # of the cells to read, which are filled
    padding: range  # the places of cells that are empty
    header_cell: str  # Where the first of `places` holds this, the row may repeat the header.


class MalformedRow(InputError):
    """A row that leaves in doubt where the next one starts."""


class Grid(ABC):
    """A text file or a sheet, as rows of cells."""

    delimiters: list[str]  # those that it might have
    notes: list[str]  # for the report
    broken: Mapping[int, dict[int, str]] = {}  # by line and column, why a cell reads as empty
    skipped = 0  # lines that were passed over before the first row

    @abstractmethod
    def first_rows(self, delimiter: str) -> Iterator[Row]:
        """Yield some or all of the rows, without using them up."""

    @abstractmethod
    def rows(self, delimiter: str) -> Iterator[Row]:
        """Yield the rows that are still unread, one at a time."""

    def blocks(self, delimiter: str, regular: RegularRow) -> Iterator[tuple[RowBatch, list[Row]]]:
        """Yield the unread rows, in thousands: any regular ones in bulk, and the rest singly."""
        rows = self.rows(delimiter)
        while some := list(islice(rows, BATCH_ROWS)):
            yield RowBatch.of([], []), some

    def are_spaces_a_guess(self, delimiter: str) -> bool:
        return delimiter == SPACES and len(self.delimiters) > 1


class Sample:
    """A grid's first rows that hold something, and the comments just above them."""

    def __init__(self, grid: Grid, delimiter: str) -> None:
        self.rows: list[Row] = []
        self.malformed: MalformedRow | None = None
        self._spaces_are_a_guess = grid.are_spaces_a_guess(delimiter)
        comments: deque[Row] = deque(maxlen=SAMPLE_ROWS)
        try:
            for row in grid.first_rows(delimiter):
                if row.is_comment and not self.rows:
                    comments.append(row)
                elif row.cells and not row.is_comment:
                    self.rows.append(row)
                if len(self.rows) == SAMPLE_ROWS:
                    break
        except MalformedRow as error:
            self.malformed = error
        self.first_comments = list(comments)

    def is_split_well(self, row: Row) -> bool:
        """Whether a row was not split at spaces that only follow its separator, as in `a, b, 1`."""
        ends_in_a_separator = any(cell.endswith((",", ";", "|")) for cell in row.cells[:2])
        return not (self._spaces_are_a_guess and ends_in_a_separator)


def split_by(delimiter: str) -> str:
    """Word a delimiter for a message. A sheet's rows have none."""
    return f", split by {DELIMITERS.get(delimiter, quoted(delimiter))}" if delimiter else ""


def trimmed(padded: list[str]) -> list[str]:
    """Strip the cells, and drop the empty ones at the end."""
    cells = list(map(str.strip, padded))
    while cells and not cells[-1]:
        cells.pop()
    return cells
