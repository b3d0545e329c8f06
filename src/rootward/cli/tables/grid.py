"""What a text file and a sheet have in common: rows of cells, to sample and then to read."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from ..source import Source
from .cells import SPACES, MalformedRow, Row

SAMPLE_ROWS = 200


class Grid(ABC):
    delimiters: list[str]  # those that it might have
    notes: list[str]  # for the report
    broken: Mapping[int, dict[int, str]] = {}  # by line and column, why a cell reads as empty
    skipped = 0  # lines that were passed over before the first row

    @abstractmethod
    def first_rows(self, delimiter: str) -> Iterator[Row]:
        """Some or all of the rows, which `rows` will give again."""

    @abstractmethod
    def rows(self, delimiter: str) -> Iterator[Row]:
        """Every row. Raises MalformedRow."""

    def skim(self, gathered: Any, width: int) -> None:  # noqa: B027
        """Between two of `rows`, let a `plain.Rows` take the ordinary rows that come next."""


class Sample:
    """A grid's first rows that hold something, and the comments just above them."""

    def __init__(self, grid: Grid, delimiter: str) -> None:
        self.rows: list[Row] = []
        self._malformed: MalformedRow | None = None
        self._spaces_are_a_guess = delimiter == SPACES and len(grid.delimiters) > 1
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
