"""A table whose cell in row A and column B is D: whether it is one, its labels, and its cells."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ..messages import many, quoted
from ..source import Source
from .cells import BATCH_ROWS, RowBatch
from .grid import SAMPLE_ROWS, SPACES, Grid, Row, Sample, split_by
from .numerals import is_number, looks_numeric
from .options import TableOptions
from .reader import TableReader, doubtful_comment

# Where a comma may be a decimal mark, it is the last to be taken for the separator.
_PREFERRED = ["\t", ";", "|", SPACES, ","]
_SEPARATORS = re.compile(r"[ \t;|]+")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]+)?")  # as in 12 500

_Statement = tuple[int, str, str, str]  # a line, two keys and a number


class MatrixReader(TableReader):
    """Reads each filled cell of a matrix as a statement."""

    unit = "cell"

    def __init__(self, source: Source, grid: Grid, options: TableOptions) -> None:
        super().__init__(source, options)
        self.names = ["row", "column", "value"]
        self._grid = grid
        self.passed_over = grid.skipped
        self.delimiter = max(grid.delimiters, key=self._merit)
        self._labelling = ""
        self._one_sided: list[str] = []  # A row of totals would be among these.

    def batches(self) -> Iterator[RowBatch]:
        if rows := self._rows():
            self._check_cells(rows)
            matrix = _labelled(self.source, rows, self.options)
            self.passed_over += matrix.header is not None
            self._labelling = matrix.description
            shared = {*matrix.keys} & {*matrix.columns} | {""}
            self._one_sided = [key for key in matrix.keys + matrix.columns if key not in shared]
            statements: list[_Statement] = []
            for key, row in zip(matrix.keys, matrix.rows, strict=True):
                self._check_width(row, len(matrix.columns))
                statements += self._statements(key, row, matrix.columns)
                if statements and (len(statements) >= BATCH_ROWS or row is matrix.rows[-1]):
                    lines, *columns = zip(*statements, strict=True)
                    yield RowBatch.of(lines, columns)
                    statements = []
        for line, causes in self._grid.broken.items():
            if line > max(self.titles, default=self._grid.skipped):
                self.refuse(line, next(iter(causes.values())), len(causes))

    def _statements(self, key: str, row: Row, labels: list[str]) -> Iterator[_Statement]:
        """Make a statement of each filled cell of a row."""
        gaps = self.options.gaps
        for label, cell in zip(labels, row.cells, strict=False):
            if not cell or cell in gaps:
                continue
            if key and label:
                yield row.line, key, label, cell
            else:
                side = "column" if key else "row"
                self.refuse(row.line, f"the {side} of {quoted(cell)} has no label")

    def description(self) -> Iterator[str]:
        yield f"a matrix{split_by(self.delimiter)}, {self._labelling}"
        if labels := self._one_sided:
            yield f"{many(len(labels), 'label')} on one side only, such as {quoted(labels[0])}"
        yield from self._grid.notes

    def _merit(self, delimiter: str) -> tuple[int, int]:
        """Rank a separator by the rows that it splits into numbers, and then by preference."""
        sample = Sample(self._grid, delimiter)
        # The first row may hold labels, such as `Site 1`, that spaces would split into numbers.
        rows = filter(sample.is_split_well, sample.rows[1:] or sample.rows)
        filled = [[cell for cell in row.cells[1:] if cell] for row in rows]
        numeric = sum(2 * sum(map(looks_numeric, cells)) > len(cells) for cells in filled)
        return numeric, -_PREFERRED.index(delimiter) if delimiter in _PREFERRED else 0

    def _rows(self) -> list[Row]:
        """Read the rows below any title, or none if they are all empty."""
        rows = [row for row in self._grid.rows(self.delimiter) if not self._is_comment(row)]
        widths = Counter(row.width for row in rows)
        usual = max(widths, key=lambda width: (widths[width], width), default=0)
        above = list(takewhile(lambda row: not row.cells or self._is_title(row, usual), rows))
        self.titles = [row.line for row in above if row.cells]
        return rows[len(above) :] if self.titles or len(above) == len(rows) else rows

    def _is_comment(self, row: Row) -> bool:
        """Count a comment, or raise if it may be a row of the matrix."""
        values = [cell for cell in row.cells[1:] if cell]
        is_doubtful = row.is_comment and self.options.comments is None and not row.is_prose
        if is_doubtful and values and all(map(looks_numeric, values)):
            raise self.source.error(row.line, doubtful_comment(row, "row"))
        self.comments += row.is_comment
        return row.is_comment

    def _is_title(self, row: Row, usual_width: int) -> bool:
        if self.delimiter == SPACES:
            return row.width < usual_width - 1 and not any(map(looks_numeric, row.cells))
        return len(row.cells) == 1 and not looks_numeric(row.cells[0])

    def _check_cells(self, rows: list[Row]) -> None:
        """Raise where a wrong separator may have joined two cells, and shifted the rest."""
        rows = [row for row in rows if row.cells]
        sides, widest = {row.cells[row.indent] for row in rows[1:]}, max(row.width for row in rows)
        top = rows[0].cells
        labels = {*sides, top[0]} if self.options.delimiter else sides.intersection(top)
        for row in rows:
            if row.fault:
                raise self.source.error(row.line, row.fault)
            for cell in row.cells if row.width < widest else ():
                if self.options.delimiter and _GROUPED.fullmatch(cell):
                    continue
                first, *rest = _SEPARATORS.split(cell)
                are_labels = row is rows[0] and sides.issuperset(rest)
                if rest and cell not in labels and (are_labels or all(map(is_number, rest))):
                    raise self.source.error(row.line, self._joined_cells(cell, cell[len(first)]))

    def _joined_cells(self, cell: str, separator: str) -> str:
        cause = f"the row is short{split_by(self.delimiter)}, and {quoted(cell)} may be two cells"
        if self.delimiter == "\t" and separator == " ":
            return f"{cause}; give --delimiter space if it is, or else --delimiter tab"
        return f"{cause}; use one separator throughout, and give it as --delimiter"

    def _check_width(self, row: Row, size: int) -> None:
        if len(row.cells) > size or (len(row.cells) < size and self.delimiter == SPACES):
            found = many(len(row.cells), "value") + split_by(self.delimiter)
            advice = "if a preamble comes first, give --skip"
            if len(row.cells) < size:
                advice = f"spaces cannot show an empty cell; {advice}"
            cause = f"the row has {found}, where the matrix has {many(size, 'column')}"
            raise self.source.error(row.line, f"{cause}; {advice}")


class Labelled(NamedTuple):
    columns: list[str]
    keys: list[str]  # of the rows
    rows: list[Row]  # without their labels
    header: Row | None
    description: str


def has_labels_on_two_sides(rows: list[Row]) -> bool:
    """Whether, in a table's first rows, the names of its columns come again down its side."""
    rows = [row for row in rows if len(row.cells) > 1]
    if not rows or (rows[0].cells[0] and _mostly_numeric(rows[0].cells[1:])):
        return False
    sides = _sides(rows[1:])
    shared = len(set(sides) & set(rows[0].cells))
    return len(set(sides)) == len(sides) and shared > max(1, len(sides) / 2)


def looks_like_matrix(rows: list[Row], diagonals: tuple[str, ...]) -> bool:
    """Whether a table's first rows, which may have a title, look like a matrix."""
    rows = [row for row in rows if len(row.cells) > 1]
    if len(rows) < 2 or not all(_all_numeric(row.cells[1:]) for row in rows[1:]):
        return False
    if has_labels_on_two_sides(rows):
        return True
    size = max(len(row.cells) for row in rows)
    if size > 3:
        return abs(len(rows) - size) <= 1 or size >= len(rows) == SAMPLE_ROWS
    if (len(rows), size) != (3, 3) or not all(_all_numeric(row.cells) for row in rows):
        return False
    # Three statements about numbered keys are square too.
    has_fraction = any(mark in cell for row in rows for cell in row.cells[:2] for mark in ".,/")
    diagonal = {_plain(row.cell(place)) for place, row in enumerate(rows)}
    return has_fraction or (len(diagonal) == 1 and diagonal <= {"", *diagonals})


def _labelled(source: Source, rows: list[Row], options: TableOptions) -> Labelled:
    """Find a matrix's labels. Some of its rows may be empty, though not all."""
    filled = [row for row in rows if row.cells]
    if not all(_all_numeric(row.cells) for row in filled):  # A sheet may have a margin.
        filled = _without_first(filled, min(row.indent for row in filled))
    top, *below = filled
    if _has_header(source, top, below, options):
        return _below_header(top, below)
    if _mostly_numeric(_sides(filled)):
        rows = _square(source, rows, filled)
        keys = [str(number) for number in range(1, len(rows) + 1)]
        return Labelled(keys, keys, rows, None, "with keys that count from 1")
    keys, rows = _sides(filled), _without_first(filled, 1)
    if len(rows) != max(row.width for row in rows):
        _check_square(source, rows, max(len(row.cells) for row in rows))
    return Labelled(keys, keys, rows, None, "with labels in the first column")


def _has_header(source: Source, top: Row, below: list[Row], options: TableOptions) -> bool:
    """Whether the top row holds labels. Raises if nothing shows it."""
    if options.header is not None:
        return options.header
    corner, sides = top.cells[0], _sides(below)
    labels = [cell for cell in top.cells[1:] if cell]
    if 2 * sum(map(looks_numeric, labels)) < len(labels):
        return True
    if not labels or len(set(labels)) < len(labels) or not _mostly_numeric(sides):
        return False
    # Labels that are numbers show in the corner, and by coming again down the side.
    has_diagonal = any(row.cell(place) for place, row in enumerate(below, 1))
    is_mirrored = sorted(sides) == sorted(labels)
    lacks_corner = sorted(sides) == sorted(top.cells) and all(r.width > top.width for r in below)
    has_empty_corner = is_mirrored and has_diagonal and not corner
    if lacks_corner or has_empty_corner or not _mostly_numeric([corner]):
        return True
    if (is_mirrored and _plain(corner) not in options.diagonals) or (has_diagonal and not corner):
        cause = "this line may hold the columns' labels, or the first row's values"
        raise source.error(top.line, f"{cause}; give --header or --no-header")
    return False


def _below_header(top: Row, rows: list[Row]) -> Labelled:
    """Label a matrix by its top row, and by its first column if that holds labels too."""
    sides, where = _sides(rows), f"with labels in line {top.line}"
    size = max((len(row.cells) for row in rows), default=0)
    if top.cells[0] and _mostly_numeric(sides) and size <= len(rows) == len(top.cells):
        return Labelled(top.cells, top.cells, rows, top, where)
    # R writes no corner cell, and between spaces an empty one cannot be seen.
    is_narrow = any(row.width > top.width for row in rows) and top.cells[0] in sides
    lacks_corner = top.cells[0] and (is_narrow or all(len(r.cells) > top.width for r in rows))
    columns = top.cells if lacks_corner else top.cells[1:]
    return Labelled(columns, sides, _without_first(rows, 1), top, f"{where} and the first column")


def _square(source: Source, rows: list[Row], filled: list[Row]) -> list[Row]:
    """Choose the rows of a matrix with no labels, in which an empty row may be padding or a key."""
    width = max(row.width for row in filled)
    if width in (len(filled), len(rows)):
        return filled if len(filled) == width else rows
    has_corner = rows[0].cells and rows[0].cells[0]
    _check_square(source, filled, max(len(row.cells) for row in filled) if has_corner else width)
    return filled


def _check_square(source: Source, rows: list[Row], size: int) -> None:
    if len(rows) != size:
        cause = "a matrix must be square unless both its sides have labels, and this one has "
        cause += f"{many(len(rows), 'row')} of {many(size, 'value')}"
        advice = "give --header if this line holds labels, or --skip for a preamble"
        raise source.error(rows[0].line, f"{cause}; {advice}")


def _without_first(rows: list[Row], count: int) -> list[Row]:
    """Drop this many cells from the start of each row."""
    return [row._replace(cells=row.cells[count:], width=row.width - count) for row in rows]


def _sides(rows: list[Row]) -> list[str]:
    """List the first cell of each row."""
    return [row.cells[0] for row in rows]


def _all_numeric(cells: list[str]) -> bool:
    return all(looks_numeric(cell) for cell in cells if cell)


def _mostly_numeric(cells: list[str]) -> bool:
    """Whether half or more of the filled cells are numbers. The others may mark gaps."""
    filled = [cell for cell in cells if cell]
    return 2 * sum(map(looks_numeric, filled)) >= len(filled)


def _plain(number: str) -> str:
    """Drop decimals that are all zeros, so that `1.00` is `1`."""
    whole, _, decimals = number.replace(",", ".").partition(".")
    return number if decimals.strip("0") else whole
