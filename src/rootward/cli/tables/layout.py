"""Works out, from a table's first rows, its separator and its columns.

One rule picks the separator: it is the one under which the rows read as statements.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ..source import Source
from ..wording import many
from .cells import DELIMITERS, SPACES, Row, split_by
from .grid import Grid, Sample
from .hints import Hints
from .labels import looks_like_matrix
from .numerals import looks_numeric
from .table import ask_for_columns, find_columns, listing


@dataclass(frozen=True)
class TextLayout:
    delimiter: str
    columns: tuple[int, ...]  # of the two keys, then the numbers, then any label
    width: int  # the most cells that a row may fill, or 0 for any number
    numbers: int  # how many of the columns hold them

    def fits(self, cells: list[str]) -> bool:
        return max(self.columns) < len(cells) <= (self.width or len(cells))

    def keys(self, cells: list[str]) -> list[str]:
        """Those of a row's two keys that it has."""
        return [cells[place] for place in self.columns[:2] if place < len(cells) and cells[place]]

    def reads_as_statement(self, cells: list[str]) -> bool:
        return (
            self.fits(cells)
            and len(self.keys(cells)) == 2
            and all(looks_numeric(cells[place]) for place in self.columns[2:][: self.numbers])
        )


class Reading:
    """The first rows under one separator."""

    def __init__(self, grid: Grid, delimiter: str, hints: Hints) -> None:
        self._hints = hints
        self._sample = sample = Sample(grid, delimiter)
        self.rows = sample.rows
        # NumPy, for one, writes the header as a comment.
        comments = [_uncommented(row, delimiter, hints.marks) for row in sample.first_comments]
        candidates = self.rows + comments[::-1] + sample.first_comments[::-1]
        self.named_header = next(filter(self._has_names, candidates), None)
        widths = Counter(len(row.cells) for row in self.rows if sample.is_split_well(row))
        self._usual = max(widths, key=lambda width: (widths[width], width), default=0)
        self._even_rows = widths[self._usual] if self._usual > 1 else 0
        self.layout = self._guess_layout(delimiter)
        self.statements = [
            row
            for row in self.rows
            if (self.named_header or not hints.names)
            and sample.is_split_well(row)
            and self.layout.reads_as_statement(row.cells)
        ]

    def merit(self) -> tuple[int, ...]:
        is_named = self.named_header is not None
        if self._hints.numbered or self._hints.columns:
            return len(self.statements), is_named, self._even_rows
        # Any two cells are a pair, so a count of pairs shows little.
        return self._even_rows, not self._even_rows and bool(self.statements)

    def splits_most_rows(self) -> bool:
        return 2 * self._even_rows >= len(self.rows) > 0

    def differs_from(self, other: "Reading") -> bool:
        return [row.cells for row in self.rows] != [row.cells for row in other.rows]

    def check(self, source: Source, last_table: int) -> None:
        """Raise unless the columns are there."""
        if not self.statements:
            self._sample.check(source)
        if not self.rows:
            return
        typical = next(row for row in self.rows if len(row.cells) >= self._usual)
        typical = self.named_header or self._wide_header() or typical
        try:
            if self._hints.columns or self._hints.extras:
                find_columns(self._widened(typical), self._hints)
            if not (self._hints.columns or self._hints.first_column):
                self._check_width()
        except ValueError as error:
            cause = f"{error}; {listing(typical.cells)}"
            if last_table:
                cause = several_tables(last_table)
            elif self._starts_with_single_cells():
                cause += "; if the table starts further down, give --skip"
            raise source.error(typical.line, cause) from None

    def _starts_with_single_cells(self) -> bool:
        return len(self.rows) > 2 and all(len(row.cells) == 1 for row in self.rows[:2])

    def _check_width(self) -> None:
        hints, usual, needed = self._hints, self._usual, self.layout.width
        if hints.coordinates and not hints.extras and looks_like_matrix(self.rows, hints.diagonals):
            cause = "this looks like a matrix: give --matrix, or else"
            raise ValueError(f"{cause} {ask_for_columns(hints)}")
        if self._wide_header() or (usual > needed and 2 * len(self.statements) < len(self.rows)):
            raise ValueError(ask_for_columns(hints))
        is_padded = any(row.width >= needed for row in self.rows if len(row.cells) == usual)
        if usual < needed and not is_padded and not self.statements:
            delimiter = self.layout.delimiter
            found = many(usual, "column") + (split_by(delimiter) if usual > 1 else "")
            advice = " (give --delimiter if it has more)" if delimiter and usual == 1 else ""
            raise ValueError(f"the table has {found}; {needed} are needed{advice}")

    def _guess_layout(self, delimiter: str) -> TextLayout:
        hints, names = self._hints, self._widened(self.named_header or Row(0, [], 0, ""))
        margin, width = 0, 0
        if not (hints.columns or hints.first_column):
            # A table need not start in a sheet's first column.
            needed = hints.total
            starts = [row.indent for row in self.rows if len(row.cells) > row.indent + 1]
            margin = max(min(*starts, self._usual - needed), 0) if starts else 0
            width = margin + needed
        try:
            columns = find_columns(names, hints, margin)
        except ValueError:  # No row fits these, and `check` gives the cause.
            columns = (len(names),) * hints.total
        return TextLayout(delimiter, columns, width, hints.numbers)

    def _widened(self, row: Row) -> list[str]:
        widest = max((len(each.cells) for each in self.rows), default=0)
        return row.cells + [""] * (widest - len(row.cells))

    def _has_names(self, row: Row) -> bool:
        cells = {cell.casefold() for cell in row.cells}
        names = self._hints.names
        return bool(names) and all(name.casefold() in cells for name in names)

    def _wide_header(self) -> Row | None:
        """A row that names more columns than the statements below it fill."""
        if self._hints.columns or not self.statements:
            return None
        first = self.statements[0]
        for row in [row for row in self.rows if row.line < first.line][-1:]:
            is_wide = self.layout.width < len(row.cells) <= first.width
            if is_wide and not any(map(looks_numeric, row.cells)):
                return row
        return None


def best_reading(source: Source, grid: Grid, hints: Hints) -> Reading:
    readings = {delimiter: Reading(grid, delimiter, hints) for delimiter in grid.delimiters}
    sections = last_section(readings[SPACES]) if SPACES in readings else 0
    if len(readings) > 1 and not _spaces_may_separate(readings, hints):
        del readings[SPACES]
    best, *others = sorted(readings.values(), key=Reading.merit, reverse=True)
    for rival in others:
        if best.statements and rival.merit() == best.merit() and rival.differs_from(best):
            first, second = (DELIMITERS[each.layout.delimiter] for each in (best, rival))
            cause = f"the rows read as {hints.noun}s whether split by {first} or by {second}"
            raise source.error(best.statements[0].line, f"{cause}; give --delimiter")
    best.check(source, max(last_section(best), sections))
    return best


def last_section(reading: Reading) -> int:
    """For a message: where the last table starts, if there are several under headings; or 0."""
    starts = [
        row.line
        for above, row in pairwise(reading.rows)
        if len(above.cells) == 1 and len(row.cells) > 1 and any(map(looks_numeric, row.cells[1:]))
    ]
    return starts[-1] if len(starts) > 1 and len(reading.rows[0].cells) == 1 else 0


def several_tables(last: int) -> str:
    advice = f"for the one that starts at line {last}, give --skip {last - 1}"
    return f"the file seems to hold several tables, each under a heading; {advice}"


def _spaces_may_separate(readings: dict[str, Reading], hints: Hints) -> bool:
    if hints.first_column:  # `New York` may be all of a row.
        return False
    if hints.numbered:  # Spaces split at tabs too, but would hide an empty cell.
        by_tabs = len(readings["\t"].statements)
        return not by_tabs or 2 * by_tabs < len(readings[SPACES].statements)
    # With no number to show where a row ends, `New York,Rome` is a pair of cities.
    return not any(each.splits_most_rows() for key, each in readings.items() if key != SPACES)


def _uncommented(row: Row, delimiter: str, marks: str) -> Row:
    first, *rest = row.cells or [""]
    first = first.lstrip(marks).strip().strip('"')
    cells = rest if delimiter == SPACES and not first else [first, *rest]
    return row._replace(cells=cells, width=row.width - len(row.cells) + len(cells))
