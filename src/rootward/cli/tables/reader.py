"""What the readers of all formats share: they account for each line that gives no statement."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from ..._base.lazy import Array, np
from ..messages import InputError, joined, line_list, many, quoted, shortened
from ..source import Source
from .cells import RowBatch, among, cell_at
from .grid import UNCALCULATED, Row
from .options import TableOptions


class TableReader(ABC):
    """One file of a table. Read it once, through `batches`, and then call `settle`."""

    delimiter = ""  # or none, where cells have types
    names: list[str]  # of the columns that are read
    has_names = False  # whether those are the file's own
    places: tuple[int, ...] = ()  # of those columns
    width = 0  # the number of all its columns
    unit = "row"  # what holds one statement
    declared: Sequence[int] = 0, 0  # how many keys, from 1, the format says that A and B have
    key_types = frozenset({"string"})  # as the file stores them, by Arrow's names

    def __init__(self, source: Source, options: TableOptions) -> None:
        self.source = source
        self.options = options
        self.titles: list[int] = []
        self.header_line: int | None = None
        self.repeated_headers = 0
        self.comments = 0
        self.passed_over = 0  # other lines that hold no statement, such as those of --skip
        self.invalid_rows = 0
        self._first_invalid = 0, ""

    @property
    def skipped_lines(self) -> int:
        headers = bool(self.header_line) + self.repeated_headers
        return len(self.titles) + headers + self.comments + self.passed_over

    @abstractmethod
    def batches(self) -> Iterator[RowBatch]:
        """Yield the rows in which no cell is missing, some thousands at a time."""

    @abstractmethod
    def description(self) -> Iterator[str]:
        """Say where the statements were found."""

    def notes(self, limit: int) -> Iterator[str]:
        """Say how the file was read, and account for every line that is no statement."""
        yield from self.description()
        if self.options.skip:
            yield f"{many(self.options.skip, 'line')} passed over, as --skip asks"
        if self.titles:
            yield f"{line_list(self.titles[:limit], len(self.titles))} taken for a title"
        if self.header_line:
            yield f"line {self.header_line} taken for the header"
        if self.repeated_headers:
            yield f"{many(self.repeated_headers, 'repeated header')} skipped"
        if self.comments:
            yield f"{many(self.comments, 'comment line')} skipped"
        if self.invalid_rows:
            line, cause = self._first_invalid
            where = f"at line {line}" if self.invalid_rows == 1 else f"the first at line {line}"
            yield f"{many(self.invalid_rows, f'invalid {self.unit}')} left out, {where}: {cause}"

    def refuse(self, line: int, cause: str, count: int = 1) -> None:
        """Record `count` rows whose key or number is missing or unusable, the first at `line`."""
        if not self.invalid_rows or line < self._first_invalid[0]:
            self._first_invalid = line, cause
        self.invalid_rows += count

    def refuse_cells(
        self, batch: RowBatch, place: int, is_bad: Array, cause: str, valid: Array
    ) -> None:
        """Record the bad rows that are still `valid`, and strike them from that mask.

        `cause` follows the first one's cell in column `place`.
        """
        if len(rows := np.flatnonzero(is_bad & valid)):
            cell = quoted(cell_at(batch.columns[place], rows[0]))
            self.refuse(batch.lines.item(rows[0]), f"{cell} {cause}", len(rows))
            valid[rows] = False

    def settle(self, rows: int) -> None:
        """Raise unless the `rows` that are left are what the user asked for."""
        if self.invalid_rows and not self.options.drop_invalid:
            raise self.first_invalid_row(rows)

    def first_invalid_row(self, rows: int) -> InputError:
        line, cause = self._first_invalid
        advice, offer = self._advice(line), self._offer_to_drop(rows)
        if advice and rows:  # To drop a header would leave the titles above it as statements.
            offer = offer.replace("; ", "; otherwise ", 1)
        return self.source.error(line, cause + advice + offer)

    def _without_gaps(self, batch: RowBatch) -> RowBatch:
        """Refuse the rows that hold a cell of --missing."""
        valid = np.ones(len(batch), np.bool_)
        for place, column in enumerate(batch.columns if self.options.gaps else ()):
            is_gap = among(column, self.options.gaps)
            self.refuse_cells(batch, place, is_gap, "is a missing value", valid)
        return batch.kept(valid)

    def _columns_note(self) -> str:
        names = dict(zip(self.places, self.names, strict=True))
        parts = [f"{at + 1}{f' ({shortened(it)})' * self.has_names}" for at, it in names.items()]
        return f"column{'s' * (len(parts) > 1)} {joined(parts)}"

    def _advice(self, line: int) -> str:
        """Word any advice for an invalid row at this line."""
        return ""

    def _offer_to_drop(self, rows: int) -> str:
        """Word the advice to give --drop-invalid, where that leaves a table worth reading."""
        count = self.invalid_rows
        if self._first_invalid[1].endswith(UNCALCULATED):
            return ""
        if not rows:
            return "" if count == 1 else f"; none of the {count:,} {self.unit}s is valid"
        if count == 1:
            return f"; 1 {self.unit} is invalid, and --drop-invalid leaves it out"
        return f"; {count:,} {self.unit}s are invalid, and --drop-invalid leaves them out"


def doubtful_comment(row: Row, noun: str) -> str:
    """Word the question about a comment that also reads as data."""
    advice = f"give --comments '{row.mark}' to skip such lines, or --comments '' to read them"
    return f"this line starts with {row.mark} but also reads as a {noun}; {advice}"
