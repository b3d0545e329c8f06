"""A table whose cell in row A and column B is D."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from ..source import Source
from ..wording import many, quoted
from .cells import SPACES, MalformedRow, Row, split_by
from .columns import RowBatch
from .grid import Grid, Sample, rows_of
from .hints import Hints
from .labels import labelled
from .numerals import is_number, looks_numeric
from .table import Table, doubtful_comment

# Where a comma may be a decimal mark, it is the last to be taken for the separator.
_PREFERRED = ["\t", ";", "|", SPACES, ","]
_SEPARATORS = re.compile(r"[ \t;|]+")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]+)?")  # as in 12 500


class MatrixTable(Table):
    unit = "cell"

    def __init__(self, source: Source, grid: Grid, hints: Hints) -> None:
        super().__init__(source, hints)
        self.names = ["row", "column", "value"]
        self._grid = grid
        self.passed_over = grid.skipped
        self.delimiter = max(grid.delimiters, key=self._merit)
        self._labelling = ""
        self._one_sided: list[str] = []  # A row of totals would be among these.

    def batches(self) -> Iterator[RowBatch]:
        if rows := self._rows():
            self._check_cells(rows)
            matrix = labelled(self.source, rows, self.hints)
            self.passed_over += matrix.header is not None
            self._labelling = matrix.description
            shared = {*matrix.keys} & {*matrix.columns} | {""}
            self._one_sided = [key for key in matrix.keys + matrix.columns if key not in shared]
            for key, row in zip(matrix.keys, matrix.rows, strict=True):
                self._check_width(row, len(matrix.columns))
                yield self._statements(key, row, matrix.columns)
        for line, causes in self._grid.broken.items():
            if line > max(self.titles, default=self._grid.skipped):
                self.refuse(line, next(iter(causes.values())), len(causes))

    def _statements(self, key: str, row: Row, labels: list[str]) -> RowBatch:
        others, values, gaps = [], [], self.hints.gaps
        for label, cell in zip(labels, row.cells, strict=False):
            if not cell or cell in gaps:
                continue
            if key and label:
                others.append(label)
                values.append(cell)
            else:
                side = "column" if key else "row"
                self.refuse(row.line, f"the {side} of {quoted(cell)} has no label")
        return RowBatch.of([row.line] * len(values), [[key] * len(values), others, values])

    def description(self) -> Iterator[str]:
        yield f"a matrix{split_by(self.delimiter)}, {self._labelling}"
        if labels := self._one_sided:
            yield f"{many(len(labels), 'label')} on one side only, such as {quoted(labels[0])}"
        yield from self._grid.notes

    def _merit(self, delimiter: str) -> tuple[int, int]:
        sample = Sample(self._grid, delimiter)
        # The first row may hold labels, such as `Site 1`, that spaces would split into numbers.
        rows = filter(sample.is_split_well, sample.rows[1:] or sample.rows)
        filled = [[cell for cell in row.cells[1:] if cell] for row in rows]
        numeric = sum(2 * sum(map(looks_numeric, cells)) > len(cells) for cells in filled)
        return numeric, -_PREFERRED.index(delimiter) if delimiter in _PREFERRED else 0

    def _rows(self) -> list[Row]:
        """The rows below any title, unless they are all empty."""
        blocks = self._grid.blocks(self.delimiter)
        try:
            rows = [row for row in rows_of(blocks) if not self._is_comment(row)]
        except MalformedRow as error:
            raise self.source.error(error.line, str(error)) from None
        widths = Counter(row.width for row in rows)
        usual = max(widths, key=lambda width: (widths[width], width), default=0)
        above = list(takewhile(lambda row: not row.cells or self._is_title(row, usual), rows))
        self.titles = [row.line for row in above if row.cells]
        return rows[len(above) :] if self.titles or len(above) == len(rows) else rows

    def _is_comment(self, row: Row) -> bool:
        values = [cell for cell in row.cells[1:] if cell]
        is_doubtful = row.is_comment and self.hints.comments is None and not row.is_prose
        if is_doubtful and values and all(map(looks_numeric, values)):
            raise self.source.error(row.line, doubtful_comment(row, "row"))
        self.comments += row.is_comment
        return row.is_comment

    def _is_title(self, row: Row, usual_width: int) -> bool:
        if self.delimiter == SPACES:
            return row.width < usual_width - 1 and not any(map(looks_numeric, row.cells))
        return len(row.cells) == 1 and not looks_numeric(row.cells[0])

    def _check_cells(self, rows: list[Row]) -> None:
        """Where a wrong separator has joined two cells, those after them stand in wrong columns."""
        rows = [row for row in rows if row.cells]
        sides, widest = {row.cells[row.indent] for row in rows[1:]}, max(row.width for row in rows)
        labels = (
            {*sides, rows[0].cells[0]}
            if self.hints.delimiter
            else sides.intersection(rows[0].cells)
        )
        for row in rows:
            if row.fault:
                raise self.source.error(row.line, row.fault)
            for cell in row.cells if row.width < widest else ():
                if self.hints.delimiter and _GROUPED.fullmatch(cell):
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
