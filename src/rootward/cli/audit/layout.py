"""Works out, from a table's first rows, its separator and its columns.

One rule picks the separator: it is the one under which the rows read as statements.
"""

from contextlib import suppress
from dataclasses import dataclass

from ..._errors import brief
from ..source import Source
from . import text
from .numbers import looks_numeric
from .opening import Opening, Row, chosen_cells
from .text import SPACES

DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", SPACES: "spaces"}
DEFAULT_MARKS = "#%"

_SAMPLE_ROWS = 200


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
    def delimiter_name(self) -> str:
        return DELIMITER_NAMES.get(self.delimiter, brief(self.delimiter))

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
    if not hints.delimiter:
        by_tabs, by_spaces = len(readings["\t"].statements), len(readings[SPACES].statements)
        if by_tabs and 2 * by_tabs >= by_spaces:
            del readings[SPACES]  # Spaces split at tabs too, but would hide an empty cell.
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
    picked = chosen_cells(cells, columns, width)
    return picked if picked and looks_numeric(picked[2]) else None


class _Reading:
    """The first rows under one separator."""

    def __init__(self, lines: list[str], delimiter: str, hints: Hints) -> None:
        self.delimiter = delimiter
        self._lines = lines
        self._hints = hints
        self._rows: list[Row] = []
        self._malformed: text.MalformedRow | None = None
        comments: list[Row] = []
        try:
            for line, _, cells in text.rows(lines, delimiter, hints.marks):
                if cells is None and hints.names and not self._rows:
                    uncommented = lines[line - 1].lstrip().lstrip(hints.marks)
                    comments.append((line, trimmed(text.split(uncommented, delimiter))))
                elif (cells := trimmed(cells or [])) and not is_quoted_comment(cells, hints.marks):
                    self._rows.append((line, cells))
                if len(self._rows) == _SAMPLE_ROWS:
                    break
        except text.MalformedRow as error:
            self._malformed = error
        # NumPy, for one, writes the header as a comment.
        self._named_header = next(filter(self._has_names, self._rows + comments[::-1]), None)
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
        opening = Opening(
            self._lines, self._rows, self.statements, self.delimiter, self._columns, self._width
        )
        header = self._named_header or opening.header(source, self._hints.header)
        if header is None:
            return Layout(self.delimiter, self._columns, self._width, opening.titles(), None)
        titles = [line for line, _ in self._rows if line < header[0]]
        # Unnamed columns count: a spreadsheet pads the header when a row has a note in the margin.
        padded = text.split(self._lines[header[0] - 1], self.delimiter)
        width = self._width or max(len(padded), len(header[1]), max(self._columns) + 1)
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
            cause = f"there is no column {max(self._columns) + 1} (a number is a place, not a name)"
            raise source.error(line, f"{cause}; {listing}")
        if not self._hints.columns and usual > 3 and not self.statements:
            raise source.error(line, f"choose three columns with --columns A,B,D; {listing}")
