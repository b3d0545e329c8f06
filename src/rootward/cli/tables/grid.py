"""What a text file and a sheet have in common: rows of cells, to sample and then to read."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..source import Source
from .cells import SPACES, MalformedRow, Row

SAMPLE_ROWS = 200


@dataclass
class Block:
    """Some hundreds of rows. Most are read a column at a time, and never become a `Row`."""

    lines: list[int]
    cells: list[list[str]]  # with their padding
    texts: list[str]
    unusual: dict[int, Row] = field(default_factory=dict)  # by place: comments and the like

    def add(self, row: Row, *, is_unusual: bool) -> None:
        if is_unusual:
            self.unusual[len(self.lines)] = row
        self.lines.append(row.line)
        self.cells.append(row.cells + [""] * (row.width - len(row.cells)))
        self.texts.append(row.text)

    def row(self, place: int) -> Row:
        if place in self.unusual:
            return self.unusual[place]
        return Row.of(self.lines[place], self.cells[place], self.texts[place])


def rows_of(blocks: Iterator[Block]) -> Iterator[Row]:
    """Without lines of white space. A sheet's empty rows have no text at all, and stay."""
    for block in blocks:
        yield from (block.row(at) for at, text in enumerate(block.texts) if not text.isspace())


class Grid(ABC):
    delimiters: list[str]  # those that it might have
    notes: list[str]  # for the report
    broken: Mapping[int, dict[int, str]] = {}  # by line and column, why a cell reads as empty
    skipped = 0  # lines that were passed over before the first row

    @abstractmethod
    def first_blocks(self, delimiter: str) -> Iterator[Block]:
        """Some or all of the rows, which `blocks` will give again."""

    @abstractmethod
    def blocks(self, delimiter: str) -> Iterator[Block]:
        """Every row. Raises MalformedRow."""


class Sample:
    """A grid's first rows that hold something, and the comments just above them."""

    def __init__(self, grid: Grid, delimiter: str) -> None:
        self.rows: list[Row] = []
        self._malformed: MalformedRow | None = None
        self._spaces_are_a_guess = delimiter == SPACES and len(grid.delimiters) > 1
        comments: deque[Row] = deque(maxlen=SAMPLE_ROWS)
        try:
            for row in rows_of(grid.first_blocks(delimiter)):
                if row.is_comment and not self.rows:
                    comments.append(row)
                elif row.cells and not row.is_comment:
                    self.rows.append(row)
                if len(self.rows) == SAMPLE_ROWS:
                    break
        except MalformedRow as error:
            self._malformed = error
        self.first_comments = list(comments)

    def is_split_well(self, row: Row) -> bool:
        """False where spaces only follow the real separator, as in `a, b, 1`."""
        return not self._spaces_are_a_guess or not any(
            cell.endswith((",", ";", "|")) for cell in row.cells[:2]
        )

    def check(self, source: Source) -> None:
        if self._malformed:
            raise source.error(self._malformed.line, str(self._malformed))
