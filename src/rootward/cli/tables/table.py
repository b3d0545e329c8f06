"""What the commands see of a table, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from ..._errors import brief
from ..source import Source
from ..terminal import InputError
from ..wording import line_list, many, shortened
from .cells import Row
from .hints import Hints
from .texts import Batch

BATCH_ROWS = 1 << 16
_MOST_LISTED = 40


class Table(ABC):
    """Read it once, through `whole` or `key_batches`, and then call `settle`."""

    delimiter = ""  # or none, where cells have types
    names: list[str]  # of the keys and the number
    unit = "row"  # what holds one statement

    def __init__(self, source: Source, hints: Hints) -> None:
        self.source = source
        self.hints = hints
        self.titles: list[int] = []
        self.header_line: int | None = None
        self.comments = 0
        self.passed_over = 0  # other lines that hold no statement, such as those of --skip
        self.promised_rows: int | None = None  # where the format says how many follow
        self.invalid_rows = 0
        self._first_invalid = 0, ""

    @property
    def skipped_lines(self) -> int:
        return len(self.titles) + bool(self.header_line) + self.comments + self.passed_over

    @abstractmethod
    def whole(self) -> Batch:
        """The valid rows."""

    def key_batches(self) -> Iterator[list[Any]]:
        """The keys of the valid rows, as two Arrow columns, some thousands at a time."""
        yield self.whole().keys()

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

    def settle(self, rows: int) -> None:
        """Raise unless the `rows` that are left are what the user asked for."""
        if self.invalid_rows and not (self.hints.drop_invalid and rows):
            line, cause = self._first_invalid
            raise self.source.error(line, cause + self._advice(line) + self._offer_to_drop(rows))
        if self.promised_rows not in (None, found := rows + self.invalid_rows):
            cause = f"the size line promises {self.promised_rows} entries, but there are {found}"
            advice = f"to read them anyway, give --skip {self.passed_over}"
            raise self.source.error(self.passed_over, f"{cause}; {advice}")
        if not rows:
            cause = f"there are no {self.hints.noun}s: expected rows of {self.hints.letters}"
            raise self.source.error(self.source.line or 1, cause)

    def _advice(self, line: int) -> str:
        return ""

    def _offer_to_drop(self, rows: int) -> str:
        count = self.invalid_rows
        if not rows:
            return "" if count == 1 else f"; none of the {count:,} {self.unit}s is valid"
        if count == 1:
            return f"; 1 {self.unit} is invalid, and --drop-invalid leaves it out"
        return f"; {count:,} {self.unit}s are invalid, and --drop-invalid leaves them out"


def extra_module(module: str, file: str, work: str) -> Any:
    """Import a library that a plain install lacks."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        how = "in rootward's folder, run pip install '.[audit]'"
        raise InputError(file, None, f"{work} needs the extra 'audit': {how}") from None


def doubtful_comment(row: Row, noun: str) -> str:
    return (
        f"this line starts with {row.mark} but also reads as a {noun}; "
        f"give --comments '{row.mark}' to skip such lines, or --comments '' to read them"
    )


def find_columns(names: list[str], hints: Hints) -> tuple[int, ...]:
    """The places that --columns asks for. Raises ValueError, with a message for the user."""
    places = []
    for column in hints.columns or ():
        same = [place for place, name in enumerate(names) if name == column]
        same = same or [i for i, name in enumerate(names) if name.casefold() == column.casefold()]
        if column.isdecimal():
            same = [int(column) - 1]
            if same[0] >= len(names):
                raise ValueError(f"there is no column {column} (a number is a place, not a name)")
        if len(same) != 1:
            subject = "two columns are" if same else "no column is"
            raise ValueError(f"{subject} named {brief(column)}")
        places += same
    if len(set(places)) < len(places):
        raise ValueError("--columns names one column twice")
    return tuple(places)


def ask_for_columns(hints: Hints) -> str:
    return f"choose {'three' if hints.numbered else 'two'} columns with --columns {hints.letters}"


def listing(cells: list[str]) -> str:
    shown = ", ".join(f"{n} {brief(cell)}" for n, cell in enumerate(cells[:_MOST_LISTED], 1))
    return f"the columns are {shown}{' ...' if len(cells) > _MOST_LISTED else ''}"


def columns_note(columns: tuple[int, ...], names: list[str] | None) -> str:
    *first, last = (
        f"{column + 1} ({shortened(names[place])})" if names else str(column + 1)
        for place, column in enumerate(columns)
    )
    return f"columns {', '.join(first)} and {last}"
