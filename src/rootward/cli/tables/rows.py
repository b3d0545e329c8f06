"""A table with one statement in each row, from text or a sheet."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from operator import itemgetter

from ..source import Source
from ..wording import many
from .cells import MalformedRow, Row, split_by, split_loosely, trimmed
from .columns import RowBatch
from .grid import Block, Grid
from .hints import Hints
from .layout import best_reading, last_section, several_tables
from .numerals import is_number, looks_numeric
from .preamble import Preamble
from .table import BATCH_ROWS, Table, ask_for_columns, columns_note, doubtful_comment


class RowTable(Table):
    def __init__(self, source: Source, grid: Grid, hints: Hints) -> None:
        super().__init__(source, hints)
        reading = best_reading(source, grid, hints)
        self._grid, self._layout = grid, reading.layout
        self._preamble = Preamble(source, reading, hints)
        self.delimiter, self.places = self._layout.delimiter, self._layout.columns
        self.names = hints.letters.split(",") + [f"column {column}" for column in hints.extras]
        self.width = max((len(row.cells) for row in reading.statements), default=0)
        self._header_cells: list[str] = []  # which a joined file repeats
        if header := self._preamble.header:
            self._take_names(header)
        self.titles = [row.line for row in self._preamble.titles]
        self.passed_over = grid.skipped
        self._first_width = 0  # of the first statement, with its padding
        self._width_change: Row | None = None
        self._last_section = last_section(reading)

    def _take_names(self, header: Row) -> None:
        cells = header.cells + [""] * (max(self.places) + 1)
        self.names = [cells[at] or name for at, name in zip(self.places, self.names, strict=True)]
        self.has_names, self.header_line = True, header.line
        # Unnamed columns count: a spreadsheet pads the header when a row has a marginal note.
        width = self._layout.width or max(header.width, max(self.places) + 1)
        self._layout = replace(self._layout, width=width)
        if not all(is_number(cells[at]) for at in self.places):  # Below `0,1`, that row is data.
            self._header_cells = header.cells

    def batches(self) -> Iterator[RowBatch]:
        parts: list[RowBatch] = []
        rows = 0
        try:
            for block in self._grid.blocks(self.delimiter):
                parts.append(self._statements(block))
                if (rows := rows + len(parts[-1])) >= BATCH_ROWS:
                    yield self._finished(parts)
                    parts, rows = [], 0
        except MalformedRow as error:
            raise self.source.error(error.line, str(error)) from None
        if parts:
            yield self._finished(parts)
        self._preamble.confirm()

    def description(self) -> Iterator[str]:
        yield columns_note(self) + split_by(self.delimiter)
        yield from self._grid.notes
        if self._width_change:
            yield self._change_of_width(self._width_change)

    def _change_of_width(self, row: Row) -> str:
        return (
            f"the rows change width at line {row.line}, from {self._first_width} cells to "
            f"{row.width}; if another table starts there, give --skip {row.line - 1}"
        )

    def _advice(self, line: int) -> str:
        if self._last_section:
            return f"; {several_tables(self._last_section)}"
        return self._preamble.advice(line)

    def _offer_to_drop(self, rows: int) -> str:
        # Without the lines between them, several tables would pass for one.
        return "" if self._last_section else super()._offer_to_drop(rows)

    def _finished(self, parts: list[RowBatch]) -> RowBatch:
        batch = self._without_gaps(RowBatch.joined(parts, len(self.places)))
        self._preamble.observe(batch)
        return batch

    def _statements(self, block: Block) -> RowBatch:
        """Rows like the first statement are taken in bulk, and the others are looked at singly."""
        cells, width = block.cells, self._first_width
        doubtful = set(block.unusual)
        if set(map(len, cells)) != {width}:
            doubtful.update(place for place, row in enumerate(cells) if len(row) != width)
            padding = [""] * max(width, max(self.places) + 1)
            cells = [row if len(row) >= len(padding) else row + padding for row in cells]
        columns = [list(map(str.strip, map(itemgetter(at), cells))) for at in self.places]
        for column in columns:
            doubtful.update(_places_of("", column))
        for at in range(self._layout.width or width, width):  # These should be padding.
            doubtful.update(compress(range(len(cells)), map(itemgetter(at), cells)))
        if self.places[0] < len(self._header_cells):
            doubtful.update(_places_of(self._header_cells[self.places[0]], columns[0]))

        lines, wanted = block.lines, [True] * len(cells)
        for place in sorted(doubtful):
            wanted[place] = self._is_statement(block.row(place))
        if doubtful:
            lines = list(compress(lines, wanted))
            columns = [list(compress(column, wanted)) for column in columns]
        self.source.line = block.lines[-1] if block.lines else self.source.line
        return RowBatch.of(lines, columns)

    def _is_statement(self, row: Row) -> bool:
        """If it is not, it is accounted for in another way."""
        layout = self._layout
        if row.is_comment:
            if row.line != self.header_line:
                self._skip_comment(row)
            return False
        if "\n" in row.text and layout.delimiter:
            self._check_quotes(row)
        if row.line <= self._preamble.last_line:
            return False
        if row.fault:
            raise self.source.error(row.line, row.fault + self._preamble.advice(row.line))
        broken = self._grid.broken.get(row.line, {})
        if causes := [broken[place] for place in layout.columns if place in broken]:
            self.refuse(row.line, causes[0])
            return False
        if not row.cells:
            return False
        if row.cells == self._header_cells:
            self.repeated_headers += 1
            return False
        if 0 < layout.width < len(row.cells):
            raise self.source.error(row.line, self._too_wide(row))
        cells = [row.cells[place] if place < len(row.cells) else "" for place in layout.columns]
        if not all(cells):
            self.refuse(row.line, self._missing(row, cells.index("")))
            return False
        self._first_width = self._first_width or row.width
        if row.width != self._first_width and not layout.width:
            self._width_change = self._width_change or row
        return True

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
        what = "key" if chosen < 2 else "number" if chosen < 2 + self.hints.numbers else "cell"
        return f"the {what} in column {self._layout.columns[chosen] + 1} is empty"

    def _too_wide(self, row: Row) -> str:
        layout, header = self._layout, self._preamble.header
        cause = f"the row has {self._cell_count(row)}, where the table has {layout.width}"
        if self._last_section:
            return cause + self._advice(row.line)
        if header and not self._first_width and len(row.cells) == len(header.cells) + 1:
            shifted = ",".join(str(column + 2) for column in layout.columns)
            advice = f"if each row starts with a label, as R writes them, give --columns {shifted}"
        elif self.hints.columns:
            advice = "name the extra column in the header"
        else:
            advice = f"if it has an extra column, {ask_for_columns(self.hints)}"
        quote = ", or quote a cell that holds the separator" if self.delimiter else ""
        return f"{cause}; {advice}{quote}{self._advice(row.line)}"


def _places_of(cell: str, column: list[str]) -> list[int]:
    is_there = cell in column if cell else not all(column)
    return [place for place, each in enumerate(column) if each == cell] if is_there else []
