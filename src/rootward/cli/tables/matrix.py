"""A table whose cell in row A and column B is D."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from ..._errors import brief
from ..source import Source
from ..wording import many
from . import plain
from .cells import SPACES, MalformedRow, Row, split_by
from .grid import Grid, Sample
from .hints import Hints
from .labels import labelled
from .numerals import looks_numeric
from .table import Table, doubtful_comment
from .texts import Batch

# Where a comma may be a decimal mark, it is the last to be taken for the separator.
_PREFERRED = ["\t", ";", "|", SPACES, ","]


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

    def whole(self) -> Batch:
        gathered = plain.Rows((0, 1, 2), self.delimiter, 0, "")
        if rows := self._read():
            matrix = labelled(self.source, rows, self.hints)
            self.passed_over += matrix.header is not None
            self._labelling = matrix.description
            shared = {*matrix.keys} & {*matrix.columns} | {""}
            self._one_sided = [key for key in matrix.keys + matrix.columns if key not in shared]
            for key, row in zip(matrix.keys, matrix.rows, strict=True):
                self._check_width(row, len(matrix.columns))
                for column, cell in zip(matrix.columns, row.cells, strict=False):
                    if cell and key and column:
                        gathered.add(row.line, (key, column, cell))
                    elif cell:
                        side = "column" if key else "row"
                        self.refuse(row.line, f"the {side} of {brief(cell)} has no label")
        for line, causes in self._grid.broken.items():
            if line > max(self.titles, default=self._grid.skipped):
                self.refuse(line, next(iter(causes.values())), len(causes))
        return Batch.released(gathered)

    def description(self) -> Iterator[str]:
        yield f"a matrix{split_by(self.delimiter)}, {self._labelling}"
        if labels := self._one_sided:
            yield f"{many(len(labels), 'label')} on one side only, such as {brief(labels[0])}"
        yield from self._grid.notes

    def _merit(self, delimiter: str) -> tuple[int, int]:
        sample = Sample(self._grid, delimiter)
        rows = filter(sample.is_split_well, sample.rows)
        filled = [[cell for cell in row.cells[1:] if cell] for row in rows]
        numeric = sum(2 * sum(map(looks_numeric, cells)) > len(cells) for cells in filled)
        return numeric, -_PREFERRED.index(delimiter) if delimiter in _PREFERRED else 0

    def _read(self) -> list[Row]:
        """The rows below any title, unless they are all empty."""
        try:
            rows = [row for row in self._grid.rows(self.delimiter) if not self._is_comment(row)]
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

    def _check_width(self, row: Row, size: int) -> None:
        if len(row.cells) > size or (len(row.cells) < size and self.delimiter == SPACES):
            found = many(len(row.cells), "value") + split_by(self.delimiter)
            advice = "if a preamble comes first, give --skip"
            if len(row.cells) < size:
                advice = f"spaces cannot show an empty cell; {advice}"
            cause = f"the row has {found}, where the matrix has {many(size, 'column')}"
            raise self.source.error(row.line, f"{cause}; {advice}")
