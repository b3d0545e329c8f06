"""Works out, from a table's first rows, its separator, columns, title and header.

One rule picks the separator: it is the one under which the rows read as statements.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from ..._core.outcomes import brief
from ..source import Source
from . import text
from .numbers import looks_numeric
from .text import SPACES

DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", SPACES: "spaces"}
DEFAULT_MARKS = "#%"

_SAMPLE_ROWS = 200
_FAILED_NUMBER = re.compile(r"[-+−.,]*\d.*|#.*|-?inf|nan|na|n/a|null|none|", re.IGNORECASE)

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Hints:
    """What the options say. None means: work it out."""

    columns: list[str] | None
    delimiter: str | None
    header: bool | None
    comments: str | None

    @property
    def marks(self) -> str:
        return DEFAULT_MARKS if self.comments is None else self.comments

    @property
    def names(self) -> list[str]:
        return [column for column in self.columns or () if not column.isdecimal()]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    columns: tuple[int, ...]
    width: int | None  # the most cells that a row may have
    titles: list[int]
    header: Row | None

    @property
    def last_preamble_line(self) -> int:
        return self.header[0] if self.header else max(self.titles, default=0)

    def reads_as_statement(self, cells: list[str]) -> bool:
        return _statement(trimmed(cells), self.columns, self.width) is not None


def trimmed(cells: list[str]) -> list[str]:
    """Stripped, and without the empty cells with which spreadsheets pad a row."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_quoted_comment(cells: list[str], marks: str) -> bool:
    """A spreadsheet puts quotes around a comment that holds the separator."""
    return len(cells) == 1 and cells[0][0] in marks


def find_layout(source: Source, lines: list[str], hints: Hints) -> Layout:
    delimiters = [hints.delimiter] if hints.delimiter else DELIMITER_NAMES
    readings = {delimiter: _Reading(lines, delimiter, hints) for delimiter in delimiters}
    if "\t" in readings and 2 * len(readings["\t"].statements) >= max(
        1, len(readings[SPACES].statements) if SPACES in readings else 1
    ):
        readings.pop(SPACES, None)  # Spaces split at tabs too, but would hide an empty cell.
    best, *others = sorted(readings.values(), key=_Reading.merit, reverse=True)
    for rival in others:
        if (
            best.statements
            and rival.merit() == best.merit()
            and rival.statements != best.statements
        ):
            both = f"{DELIMITER_NAMES[best.delimiter]} or by {DELIMITER_NAMES[rival.delimiter]}"
            cause = f"the rows read as statements whether split by {both}; give --delimiter"
            raise source.error(min(best.statements), cause)
    return best.layout(source)


def _statement(cells: list[str], columns: tuple[int, ...], width: int | None) -> list[str] | None:
    if len(cells) <= max(columns) or (width is not None and len(cells) > width):
        return None
    a, b, d = picked = [cells[column] for column in columns]
    return picked if a and b and looks_numeric(d) else None


class _Reading:
    """The first rows under one separator."""

    def __init__(self, lines: list[str], delimiter: str, hints: Hints) -> None:
        self.delimiter = delimiter
        self._lines = lines
        self._hints = hints
        self._rows: list[Row] = []
        self._malformed: text.MalformedRow | None = None
        every_row = (
            (n, trimmed(cells or [])) for n, cells in text.rows(lines, delimiter, hints.marks)
        )
        filled = (row for row in every_row if row[1] and not is_quoted_comment(row[1], hints.marks))
        try:
            for row in islice(filled, _SAMPLE_ROWS):
                self._rows.append(row)
        except text.MalformedRow as error:
            self._malformed = error
        self._named_header = next(filter(self._has_names, self._rows), None)
        self._columns = self._resolve_columns()
        self._width = None if hints.columns else 3
        self.statements = self._find_statements()

    def merit(self) -> tuple[int, bool, int]:
        wide_rows = sum(len(cells) >= 3 for _, cells in self._rows if self._is_split_well(cells))
        return len(self.statements), self._named_header is not None, wide_rows

    def layout(self, source: Source) -> Layout:
        if self._malformed and not self.statements:
            raise source.error(self._malformed.line, self._malformed.cause)
        if not self._rows:
            return Layout(self.delimiter, (0, 1, 2), 3, [], None)
        self._check_columns(source)
        header = self._named_header or self._find_header(source)
        if header:
            titles = [line for line, _ in self._rows if line < header[0]]
        else:
            titles = self._titles_without_header()
        width = self._width or (max(len(header[1]), max(self._columns) + 1) if header else None)
        return Layout(self.delimiter, self._columns, width, titles, header)

    def _has_names(self, row: Row) -> bool:
        cells = {cell.casefold() for cell in row[1]}
        names = self._hints.names
        return bool(names) and all(name.casefold() in cells for name in names)

    def _places(self, name: str) -> list[int]:
        cells = self._named_header[1] if self._named_header else []
        same = [place for place, cell in enumerate(cells) if cell == name]
        return same or [i for i, cell in enumerate(cells) if cell.casefold() == name.casefold()]

    def _resolve_columns(self) -> tuple[int, ...]:
        """Empty if a name is not found."""
        with suppress(IndexError):
            return tuple(
                int(column) - 1 if column.isdecimal() else self._places(column)[0]
                for column in self._hints.columns or ("1", "2", "3")
            )
        return ()

    def _is_split_well(self, cells: list[str]) -> bool:
        """False where spaces only follow the real separator, as in `a, b, 1`."""
        return (
            self.delimiter != SPACES
            or self._hints.delimiter is not None
            or not any(cell.endswith((",", ";")) for cell in cells[:2])
        )

    def _find_statements(self) -> dict[int, list[str]]:
        if not self._columns:
            return {}
        found = (
            (line, _statement(cells, self._columns, self._width))
            for line, cells in self._rows
            if self._is_split_well(cells)
        )
        return {line: statement for line, statement in found if statement}

    def _check_columns(self, source: Source) -> None:
        widths = [len(cells) for _, cells in self._rows]
        usual = max(widths, key=lambda width: (widths.count(width), width))
        line, cells = next(row for row in self._rows if len(row[1]) >= usual)
        listing = ", ".join(f"{n} {brief(cell)}" for n, cell in enumerate(cells[:40], 1))
        listing = f"the columns are {listing}{' ...' if len(cells) > 40 else ''}"
        if not self._columns:
            known = {cell.casefold() for cell in cells}
            missing = [name for name in self._hints.names if name.casefold() not in known]
            raise source.error(line, f"no column is named {brief(missing[0])}; {listing}")
        for name in self._hints.names:
            if len(self._places(name)) > 1:
                raise source.error(line, f"two columns are named {brief(name)}; {listing}")
        if len(set(self._columns)) < 3:
            raise source.error(line, f"--columns names one column twice; {listing}")
        if self._hints.columns and max(self._columns) >= max(widths):
            raise source.error(line, f"there is no column {max(self._columns) + 1}; {listing}")
        if not self._hints.columns and usual > 3 and not self.statements:
            raise source.error(line, f"choose three columns with --columns A,B,D; {listing}")

    def _is_full(self, cells: list[str]) -> bool:
        a, b, _ = self._columns
        fits = max(a, b) < len(cells) and (self._width is None or len(cells) <= self._width)
        return fits and len(cells) > max(self._columns) and bool(cells[a] and cells[b])

    def _preamble(self) -> list[Row]:
        first = min(self.statements, default=len(self._lines) + 1)
        return [row for row in self._rows if row[0] < first]

    def _find_header(self, source: Source) -> Row | None:
        if self._hints.header is False:
            return None
        above = self._rows if self._hints.header else self._preamble()
        candidates = [row for row in above if self._is_full(row[1])]
        # The first one, so that a bad first statement never passes for the header.
        while len(candidates) > 1 and self._is_title(*candidates[:2]):
            del candidates[0]
        if not candidates:
            return None
        line, cells = candidates[0]
        value = cells[self._columns[2]]
        if self._hints.header is None and _FAILED_NUMBER.fullmatch(value):
            cause = f"{brief(value)} is not a number; if this line is the header, give --header"
            raise source.error(line, cause)
        return candidates[0]

    def _is_title(self, row: Row, following: Row) -> bool:
        """Whether a row of the header's width is prose above the real header."""
        (line, _), (next_line, cells) = row, following
        if next_line in self.statements or self._names_a_key(cells[: max(self._columns[:2]) + 1]):
            return False
        spaced = self.delimiter + " "
        set_apart = any(not between.strip(spaced) for between in self._lines[line : next_line - 1])
        return set_apart or (spaced in self._lines[line - 1]) > (
            spaced in self._lines[next_line - 1]
        )

    def _titles_without_header(self) -> list[int]:
        """The leading rows that cannot be a statement gone wrong."""
        titles = []
        for line, cells in self._preamble() if self.statements else ():
            is_prose = len(cells) == 1 or self.delimiter == SPACES or " " in "".join(cells)
            if not is_prose or self._is_full(cells) or self._names_a_key(cells):
                break
            titles.append(line)
        return titles

    def _names_a_key(self, cells: list[str]) -> bool:
        keys = {key for statement in self.statements.values() for key in statement[:2]}
        return not keys.isdisjoint(cells)
