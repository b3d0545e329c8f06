"""A table with one statement in each row: text, a sheet, or Matrix Market's coordinate form."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._base.lazy import Array, np
from ..messages import many
from ..source import Source
from .cells import TEXT, CellArray, RowBatch, as_integers, matching
from .grid import SPACES, Grid, RegularRow, Row, split_by, trimmed
from .layout import MOST_DIGITS, Preamble, SizeLineWatch, best_reading, last_section, several_tables
from .numerals import is_number, looks_numeric
from .options import TableOptions, ask_for_columns
from .reader import TableReader, doubtful_comment
from .splitting import split_loosely
from .text import TextGrid

MAX_VERTICES = 250_000_000  # The largest matrix of the SuiteSparse collection has 226 million rows.
_BANNER = re.compile(r"%%matrixmarket|\s*%+\s*matrixmarket\s+matrix\s", re.IGNORECASE)


class RowReader(TableReader):
    """Reads each row of a grid as a statement, below any titles and header."""

    def __init__(self, source: Source, grid: Grid, options: TableOptions) -> None:
        super().__init__(source, options)
        reading = best_reading(source, grid, options)
        self._grid, self._reading, self._layout = grid, reading, reading.layout
        self._preamble = Preamble(source, reading, options)
        self.delimiter, self.places = self._layout.delimiter, self._layout.columns
        self.names = options.letters.split(",") + [f"column {column}" for column in options.extras]
        self.width = max((len(row.cells) for row in reading.statements), default=0)
        self._header_cells: list[str] = []  # which a joined file repeats
        if header := self._preamble.header:
            self._take_names(header)
        self.titles = [row.line for row in self._preamble.titles]
        self.passed_over = grid.skipped
        self._first: Row | None = None  # statement
        self._width_change: Row | None = None
        self._last_section = 0 if options.key_list else last_section(reading)
        self._short_rows: Counter[int] = Counter()  # by their widths

    def _take_names(self, header: Row) -> None:
        """Take the columns' names, and the table's width, from its header."""
        self.names = [header.cell(at) or it for at, it in zip(self.places, self.names, strict=True)]
        self.has_names, self.header_line = True, header.line
        # Unnamed columns count: a spreadsheet pads the header when a row has a marginal note.
        width = self._layout.width or max(header.width, max(self.places) + 1)
        # Of a list, only a first column is in doubt.
        if not self.options.key_list or (width == 1 and not self._pairs_show_columns(header)):
            self._layout = replace(self._layout, width=width)
        if not all(is_number(header.cell(at)) for at in self.places):  # Below `0,1`, that is data.
            self._header_cells = header.cells

    def _pairs_show_columns(self, header: Row) -> bool:
        """Whether all rows below a list's header are split, and some into a key of the pairs."""
        below = [row for row in self._reading.rows if row.line > header.line]
        are_split = all(row.width > 1 and ", " not in row.text for row in below)
        pairs = self.options.key_list
        return bool(pairs and are_split and pairs.holding({row.cells[0] for row in below}))

    def batches(self) -> Iterator[RowBatch]:
        if first := next(filter(self._is_statement, self._grid.rows(self.delimiter)), None):
            size_line = SizeLineWatch([*self._reading.rows, first][0], first, self.options)
            size_line.observe(batch := self._finished(self._batch_of([first])))
            yield batch
            for regular, others in self._grid.blocks(self.delimiter, self._regular_row(first)):
                odd = self._batch_of(list(filter(self._is_statement, others)))
                if len(batch := regular.merged(odd)):
                    self.source.line = batch.lines.item(-1)
                    batch = self._finished(batch)
                    size_line.observe(batch)
                    yield batch
            if not self.header_line:
                size_line.confirm(self.source, self.invalid_rows)
        if self.options.drop_invalid or not self._recurring_short_rows():  # That fault comes first.
            self._preamble.confirm()

    def description(self) -> Iterator[str]:
        yield self._columns_note() + ("" if self._layout.width == 1 else split_by(self.delimiter))
        yield from self._grid.notes
        if self._first and (row := self._width_change):
            change = f"at line {row.line}, from {self._first.width} cells to {row.width}"
            advice = f"if another table starts there, give --skip {row.line - 1}"
            yield f"the rows change width {change}; {advice}"

    def _advice(self, line: int) -> str:
        if self._last_section:
            return f"; {several_tables(self._last_section)}"
        if count := self._recurring_short_rows():
            return f"; {count:,} rows are as short, so they may be headings; write each row in full"
        return self._preamble.advice(line)

    def _offer_to_drop(self, rows: int) -> str:
        if self.options.key_list and any(row.indent for row in self._reading.rows[:1]):
            return "; the keys must come first, before any index"  # as pandas writes one
        # Without the lines between them, several tables would pass for one.
        has_sections = self._last_section or self._recurring_short_rows()
        return "" if has_sections else super()._offer_to_drop(rows)

    def _recurring_short_rows(self) -> int:
        """Count the short rows of one width, and any title like them, if there are several."""
        title = [row.width for row in self._preamble.titles[-1:] if row.width in self._short_rows]
        return max((n for n in (self._short_rows + Counter(title)).values() if n > 1), default=0)

    def _regular_row(self, first: Row) -> RegularRow:
        """Describe the rows that are like the first statement, and so need no `_is_statement`."""
        padding = range(self._layout.width or first.width, first.width)
        header_cell = "".join(self._header_cells[self.places[0] :][:1])
        return RegularRow(first.width, self.places, padding, header_cell)

    def _batch_of(self, rows: list[Row]) -> RowBatch:
        columns = ([row.cells[place] for row in rows] for place in self.places)
        return RowBatch.of([row.line for row in rows], columns)

    def _finished(self, batch: RowBatch) -> RowBatch:
        """Refuse a batch's missing values, and show the rest to the preamble."""
        batch = self._without_gaps(batch)
        if not self.options.coordinates:
            batch.columns[:2] = as_integers(*batch.columns[:2])
        self._preamble.observe(batch)
        return batch

    def _is_statement(self, row: Row) -> bool:
        """Whether a row is a statement. If not, count it, refuse it or raise."""
        layout, self.source.line = self._layout, row.line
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
        cells = list(map(row.cell, layout.columns))
        if not all(cells):
            self.refuse(row.line, self._missing(row, cells.index("")))
            return False
        self._first = self._first or row
        if row.width != self._first.width:
            self._note_other_width(row, self._first)
        return True

    def _note_other_width(self, row: Row, first: Row) -> None:
        """Note a row whose width is not the first statement's, or raise if spaces split it."""
        if self.options.key_list:
            return
        if self._grid.are_spaces_a_guess(self.delimiter):
            cause = f"the row has {self._cell_count(row)}, but line {first.line} has {first.width}"
            cause += ", and spaces cannot show an empty cell"
            advice = "fill each gap, or give --delimiter space if cells lack only at a row's end"
            raise self.source.error(row.line, f"{cause}; {advice}{self._advice(row.line)}")
        if not self._layout.width:
            self._width_change = self._width_change or row

    def _skip_comment(self, row: Row) -> None:
        """Count a comment, or raise if it may be a statement."""
        # Any two words make a pair, so there only a key such as #1 casts doubt.
        is_remark = row.is_prose and not self.options.numbers
        is_settled = is_remark or self.options.comments is not None
        if not is_settled and (self._layout.reads_as_statement(row.cells) or self._has_typo(row)):
            raise self.source.error(row.line, doubtful_comment(row, self.options.noun))
        self.comments += 1

    def _has_typo(self, row: Row) -> bool:
        """Whether a comment among the statements would be one of them, but for a bad number."""
        if not (self.options.numbers and self._layout.fits(row.cells)) or row.is_prose:
            return False
        return bool(self._first) and looks_numeric(row.cells[self._layout.columns[2]][:1])

    def _check_quotes(self, row: Row) -> None:
        """Raise if two stray quotes, such as ditto or inch marks, made one cell of several rows."""
        lines = row.text.replace('"', "'").split("\n")
        apart = [split_loosely(line, self.delimiter) for line in lines]
        if not self.options.numbers:  # A line of a note, too, may have two cells.
            apart = [cells for cells in apart if len(cells) >= row.width]
        if sum(self._layout.reads_as_statement(trimmed(cells)) for cells in apart) > 1:
            last = row.line + len(lines) - 1
            cause = f"a quote here joins the {self.options.noun}s up to line {last} into one row"
            raise self.source.error(row.line, f"{cause}; remove it, or close it on this line")

    def _cell_count(self, row: Row) -> str:
        return many(len(row.cells), "cell") + split_by(self.delimiter)

    def _missing(self, row: Row, chosen: int) -> str:
        """Say why the `chosen` cell of a row is missing, and count a row that is short."""
        needed = max(self._layout.columns) + 1
        if row.width < needed:
            self._short_rows[row.width] += 1
            return f"the row is short: {self._cell_count(row)}, where {needed} are needed"
        what = "key" if chosen < 2 else "number" if chosen < 2 + self.options.numbers else "cell"
        return f"the {what} in column {self._layout.columns[chosen] + 1} is empty"

    def _too_wide(self, row: Row) -> str:
        """Word the cause and the advice for a row with too many cells."""
        layout, header = self._layout, self._preamble.header
        cause = f"the row has {self._cell_count(row)}, where the table has {layout.width}"
        if self.options.key_list:
            return f"{cause}; put quotes around a key that holds the separator, or name each column"
        if self._last_section:
            return cause + self._advice(row.line)
        if no_pairs := self._reading.why_no_pairs():
            return no_pairs
        if header and not self._first and len(row.cells) == len(header.cells) + 1:
            shifted = ",".join(str(column + 2) for column in layout.columns)
            advice = f"if each row starts with a label, as R writes them, give --columns {shifted}"
        elif self.options.columns:
            advice = "name the extra column in the header"
        else:
            advice = "if it has an extra column, " * bool(self.options.coordinates)
            advice += ask_for_columns(self.options)
        quote = ", or quote a cell that holds the separator" if self.delimiter else ""
        return f"{cause}; {advice}{quote}{self._advice(row.line)}"


def is_matrix_market(grid: TextGrid) -> bool:
    return _BANNER.match(next(grid.preview(), "")) is not None


class MatrixMarketReader(RowReader):
    """Reads the entries of Matrix Market, below its banner, comments and size line."""

    def __init__(self, source: Source, grid: TextGrid, options: TableOptions) -> None:
        lines = grid.preview()
        banner = next(lines).lower().split()
        size = next((line for line in lines if line.strip()[:1] not in ("", "%")), "").split()
        self._size_line = line = lines.number - 1
        if "coordinate" not in banner:
            cause = "only the coordinate form of Matrix Market is read; save it so, or as CSV"
            raise source.error(1, cause)
        are_counts = all(text.isdecimal() and len(text) <= MOST_DIGITS for text in size)
        if len(size) != 3 or not are_counts:
            cause = "expected Matrix Market's size line: rows, columns and entries"
            raise source.error(line, cause)
        *self.declared, self._promised = map(int, size)
        symmetry = banner[-1] if banner[-1].endswith(("symmetric", "hermitian")) else ""
        if fault := _size_fault(self.declared, symmetry, options, line):
            raise source.error(line, fault)
        grid.skip(line)
        grid.delimiters = [SPACES]
        grid.notes.append(f"Matrix Market, with its size at line {line}")
        if symmetry and options.coordinates:
            grid.notes.append(f"{symmetry}, but nothing was mirrored: only stored entries count")
        columns = options.columns or (None if options.coordinates else ["1", "2"])
        options = replace(options, columns=columns, header=False, comments="%", matrix=False)
        super().__init__(source, grid, options)

    def batches(self) -> Iterator[RowBatch]:
        for batch in super().batches():
            valid = np.ones(len(batch), np.bool_)
            for place, (column, keys) in enumerate(zip(self.places, batch.columns, strict=True)):
                if column < 2:
                    size, side = self.declared[column], ("row", "column")[column]
                    cause = f"is no {side} of this matrix, whose {side}s are 1 to {size}"
                    self.refuse_cells(batch, place, ~_are_indices(keys, size), cause, valid)
            yield batch.kept(valid)

    def settle(self, rows: int) -> None:
        super().settle(rows)
        if self._promised != (found := rows + self.invalid_rows):
            cause = f"the size line promises {self._promised} entries, but there are {found}"
            advice = f"to read them anyway, give --skip {self._size_line}"
            raise self.source.error(self._size_line, f"{cause}; {advice}")


def _size_fault(size: Sequence[int], symmetry: str, options: TableOptions, line: int) -> str | None:
    """Say why a matrix of this height and width cannot be read as the options ask, if so."""
    height, width = size
    if height != width and not options.two_sided:
        cause = "the matrix is not square, so its row 1 and its column 1 may be different things"
        sides = "" if options.coordinates else "if so, give --two-sided; "
        return f"{cause}; {sides}if they are one key, give --skip {line}"
    if symmetry and options.two_sided:
        return f"a {symmetry} matrix stores half of its entries, so it cannot be read as two sides"
    if height + width * options.two_sided > MAX_VERTICES and not options.coordinates:
        cause = f"the size line declares over {MAX_VERTICES:,} vertices"
        return f"{cause}; to list only those of the entries, give --skip {line}"
    return None


def _are_indices(keys: CellArray, size: int) -> Array:
    """Mark the keys that are from 1 to `size`, and in plain digits, since keys stay text."""
    is_plain = np.ones(len(keys), np.bool_)
    if keys.type == TEXT:
        is_plain = matching(keys, f"[1-9][0-9]{{0,{MOST_DIGITS - 1}}}")
    numbers = keys.filter(is_plain).cast("int64").to_numpy()
    is_plain[is_plain] = (numbers >= 1) & (numbers <= size)
    return is_plain
