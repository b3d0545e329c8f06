"""One file of a table, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np

from ..source import Source
from ..terminal import InputError
from ..wording import joined, line_list, many, quoted, shortened
from .cells import Row
from .columns import Array, RowBatch
from .hints import Hints

BATCH_ROWS = 1 << 16
_MOST_LISTED = 40


class Table(ABC):
    """Read it once, through `batches`, and then call `settle`."""

    delimiter = ""  # or none, where cells have types
    names: list[str]  # of the columns that are read
    has_names = False  # whether those are the file's own
    places: tuple[int, ...] = ()  # of those columns
    width = 0  # the number of all its columns
    unit = "row"  # what holds one statement
    declared = 0, 0  # how many keys, counting from 1, the format says that A and B have

    def __init__(self, source: Source, hints: Hints) -> None:
        self.source = source
        self.hints = hints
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
        """The rows in which no cell is missing, some thousands at a time."""

    @abstractmethod
    def description(self) -> Iterator[str]:
        """Where the statements were found."""

    def notes(self, limit: int) -> Iterator[str]:
        """How the file was read, and every line that was not taken for a statement."""
        yield from self.description()
        if self.hints.skip:
            yield f"{many(self.hints.skip, 'line')} passed over, as --skip asks"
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

    def refuse_cells(self, batch: RowBatch, place: int, is_bad: Array, cause: str) -> None:
        """Record the rows of a mask. `cause` follows the first one's cell in column `place`."""
        if len(rows := np.flatnonzero(is_bad)):
            cell = quoted(batch.columns[place][rows[0]])
            self.refuse(batch.lines.item(rows[0]), f"{cell} {cause}", len(rows))

    def settle(self, rows: int) -> None:
        """Raise unless the `rows` that are left are what the user asked for."""
        if self.invalid_rows and not self.hints.drop_invalid:
            raise self.first_invalid_row(rows)

    def first_invalid_row(self, rows: int) -> InputError:
        line, cause = self._first_invalid
        return self.source.error(line, cause + self._advice(line) + self._offer_to_drop(rows))

    def _without_gaps(self, batch: RowBatch) -> RowBatch:
        """Refuse the rows that hold a cell of --missing."""
        valid = np.ones(len(batch), np.bool_)
        for place, column in enumerate(batch.columns if self.hints.gaps else ()):
            is_gap = column.among(self.hints.gaps) & valid
            self.refuse_cells(batch, place, is_gap, "is a missing value")
            valid &= ~is_gap
        return batch.kept(valid)

    def _advice(self, line: int) -> str:
        return ""

    def _offer_to_drop(self, rows: int) -> str:
        count = self.invalid_rows
        if not rows:
            return "" if count == 1 else f"; none of the {count:,} {self.unit}s is valid"
        if count == 1:
            return f"; 1 {self.unit} is invalid, and --drop-invalid leaves it out"
        return f"; {count:,} {self.unit}s are invalid, and --drop-invalid leaves them out"


def extra_module(module: str, file: str, work: str, extra: str = "audit") -> Any:
    """Import a library that a plain install lacks."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        how = f"in rootward's folder, run pip install '.[{extra}]'"
        raise InputError(file, None, f"{work} needs the extra '{extra}': {how}") from None


def doubtful_comment(row: Row, noun: str) -> str:
    return (
        f"this line starts with {row.mark} but also reads as a {noun}; "
        f"give --comments '{row.mark}' to skip such lines, or --comments '' to read them"
    )


def find_columns(names: list[str], hints: Hints, margin: int = 0) -> tuple[int, ...]:
    """The places of the columns to read. Raises ValueError, with a message for the user.

    Without --columns, the keys and D are the first columns from `margin` that no option names.
    """
    if hints.first_column:
        return 0, 0
    extras = [_find_column(names, column) for column in hints.extras]
    if hints.columns:
        places = [_find_column(names, column) for column in hints.columns]
    else:
        span = range(margin, margin + hints.total)
        places = [place for place in span if place not in extras][: hints.count]
    if len({*places, *extras}) < len(places) + len(extras):
        raise ValueError(f"{'the options name' if extras else '--columns names'} one column twice")
    return *places, *extras


def _find_column(names: list[str], column: str) -> int:
    if column.isdecimal():
        if int(column) > len(names):
            raise ValueError(f"there is no column {column} (a number is a place, not a name)")
        return int(column) - 1
    same = [place for place, name in enumerate(names) if name == column]
    same = same or [at for at, name in enumerate(names) if name.casefold() == column.casefold()]
    if len(same) != 1:
        raise ValueError(f"{'two columns are' if same else 'no column is'} named {quoted(column)}")
    return same[0]


def ask_for_columns(hints: Hints) -> str:
    request = f"choose {'three' if hints.coordinates else 'two'} columns with --columns"
    scores = ", and any scores or labels of 0 and 1 with --score, or every row counts as a match"
    return f"{request} {hints.letters}{'' if hints.numbered else scores}"


def listing(cells: list[str]) -> str:
    shown = ", ".join(f"{n} {quoted(cell)}" for n, cell in enumerate(cells[:_MOST_LISTED], 1))
    return f"the columns are {shown}{' ...' if len(cells) > _MOST_LISTED else ''}"


def columns_note(table: Table) -> str:
    names = dict(zip(table.places, table.names, strict=True))
    parts = [f"{at + 1}{f' ({shortened(name)})' * table.has_names}" for at, name in names.items()]
    return f"column{'s' * (len(parts) > 1)} {joined(parts)}"
