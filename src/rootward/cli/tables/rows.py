"""A table with one statement in each row, from text or a sheet."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..source import Source
from ..wording import many
from . import plain
from .cells import MalformedRow, Row, split_by, split_loosely, trimmed
from .grid import Grid
from .hints import Hints
from .layout import best_reading
from .numerals import looks_numeric
from .preamble import Preamble
from .table import BATCH_ROWS, Table, columns_note, doubtful_comment
from .texts import Batch


class RowTable(Table):
    def __init__(self, source: Source, grid: Grid, hints: Hints) -> None:
        super().__init__(source, hints)
        reading = best_reading(source, grid, hints)
        self._grid, self._layout = grid, reading.layout
        self._preamble = Preamble(source, reading, hints)
        self.delimiter = self._layout.delimiter
        self.names = hints.letters.split(",")
        if header := self._preamble.header:
            columns = self._layout.columns
            cells = header.cells + [""] * max(columns)
            self.names = [cells[at] or name for at, name in zip(columns, self.names, strict=True)]
            # Unnamed columns count: a spreadsheet pads the header when a row has a marginal note.
            width = self._layout.width or max(header.width, max(columns) + 1)
            self._layout = replace(self._layout, width=width)
            self.header_line = header.line
        self.titles = [row.line for row in self._preamble.titles]
        self.passed_over = grid.skipped
        self._first_width = 0
        self._width_change: Row | None = None

    def whole(self) -> Batch:
        [batch] = self._batches(sys.maxsize)
        return batch

    def key_batches(self) -> Iterator[list[Any]]:
        return map(Batch.keys, self._batches(BATCH_ROWS))

    def _batches(self, size: int) -> Iterator[Batch]:
        layout = self._layout
        gathered = plain.Rows(layout.columns, layout.delimiter, layout.width, self.hints.marks)
        try:
            for row in self._grid.rows(layout.delimiter):
                self.source.line = row.line
                if cells := self._chosen_cells(row):
                    gathered.add(row.line, cells)
                if self._first_width:
                    is_watched = not (layout.width or self._width_change)
                    self._grid.skim(gathered, self._first_width if is_watched else 0)
                if len(gathered) >= size:
                    yield self._observed(Batch.released(gathered))
        except MalformedRow as error:
            raise self.source.error(error.line, str(error)) from None
        yield self._observed(Batch.released(gathered))
        self._preamble.confirm()

    def description(self) -> Iterator[str]:
        columns = columns_note(self._layout.columns, self.names if self.header_line else None)
        yield columns + split_by(self.delimiter)
        yield from self._grid.notes
        if row := self._width_change:
            yield (
                f"the rows change width at line {row.line}, from {self._first_width} cells to "
                f"{row.width}; if another table starts there, give --skip {row.line - 1}"
            )

    def _advice(self, line: int) -> str:
        return self._preamble.advice(line)

    def _observed(self, batch: Batch) -> Batch:
        self._preamble.observe(*batch.columns[:2])
        return batch

    def _chosen_cells(self, row: Row) -> list[str] | None:
        """A row's keys and number, or None if it is accounted for in another way."""
        layout = self._layout
        if row.is_comment:
            if row.line != self.header_line:
                self._skip_comment(row)
            return None
        if "\n" in row.text and layout.delimiter:
            self._check_quotes(row)
        if row.line <= self._preamble.last_line:
            return None
        broken = self._grid.broken.get(row.line, {})
        if causes := [broken[place] for place in layout.columns if place in broken]:
            self.refuse(row.line, causes[0])
            return None
        if not row.cells:
            return None
        if 0 < layout.width < len(row.cells):
            raise self.source.error(row.line, self._too_wide(row))
        cells = [row.cells[place] if place < len(row.cells) else "" for place in layout.columns]
        if not all(cells):
            self.refuse(row.line, self._missing(row, cells.index("")))
            return None
        self._first_width = self._first_width or row.width
        if row.width != self._first_width and not layout.width:
            self._width_change = self._width_change or row
        return cells

    def _skip_comment(self, row: Row) -> None:
        # Any two words make a pair, so there only a key such as #1 casts doubt.
        is_settled = self.hints.comments is not None or (row.is_prose and not self.hints.numbered)
        if not is_settled and (self._layout.reads_as_statement(row.cells) or self._has_typo(row)):
            raise self.source.error(row.line, doubtful_comment(row, self.hints.noun))
        self.comments += 1

    def _has_typo(self, row: Row) -> bool:
        """Whether a comment among the statements would be one of them, but for a bad number."""
        if not (self.hints.numbered and self._layout.fits(row.cells)) or row.is_prose:
            return False
        return bool(self._first_width) and looks_numeric(row.cells[self._layout.columns[2]][:1])

    def _check_quotes(self, row: Row) -> None:
        """Two stray quotes, such as ditto or inch marks, make one cell of all the rows between."""
        lines = row.text.replace('"', "'").split("\n")
        apart = [split_loosely(line, self.delimiter) for line in lines]
        if not self.hints.numbered:  # A line of a note, too, may have two cells.
            apart = [cells for cells in apart if len(cells) >= row.width]
        if sum(self._layout.reads_as_statement(trimmed(cells)) for cells in apart) > 1:
            last = row.line + len(lines) - 1
            cause = f"a quote here joins the {self.hints.noun}s up to line {last} into one row"
            raise self.source.error(row.line, f"{cause}; remove it, or close it on this line")

    def _cell_count(self, row: Row) -> str:
        return many(len(row.cells), "cell") + split_by(self.delimiter)

    def _missing(self, row: Row, chosen: int) -> str:
        needed = max(self._layout.columns) + 1
        if row.width < needed:
            return f"the row is short: {self._cell_count(row)}, where {needed} are needed"
        what = "number" if chosen == 2 else "key"
        return f"the {what} in column {self._layout.columns[chosen] + 1} is empty"

    def _too_wide(self, row: Row) -> str:
        layout, header = self._layout, self._preamble.header
        cause = f"the row has {self._cell_count(row)}, where the table has {layout.width}"
        if header and not self._first_width and len(row.cells) == len(header.cells) + 1:
            shifted = ",".join(str(column + 2) for column in layout.columns)
            advice = f"if each row starts with a label, as R writes them, give --columns {shifted}"
        elif self.hints.columns:
            advice = "name the extra column in the header"
        else:
            advice = f"give --columns {self.hints.letters} if it has an extra column"
        quote = ", or quote a cell that holds the separator" if self.delimiter else ""
        return f"{cause}; {advice}{quote}{self._advice(row.line)}"
