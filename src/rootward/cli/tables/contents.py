"""All of a table at once, with its numbers read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .columns import Array, Column, RowBatch, Texts, Values, joined_columns
from .files import TableFiles
from .numerals import Numbers, Numerals, UnclearMark
from .places import Places
from .table import Table


class Demands(NamedTuple):
    """What a command asks of a table's numbers."""

    # Masks of the rows whose D cannot be used, each with what to say after the cell.
    faults: Callable[[Numbers], Iterator[tuple[Array, str]]] = lambda numbers: iter(())
    only_signs: bool = False  # whether nothing else matters of D
    positive_measure: bool = False
    check_table: Callable[[Table], None] = lambda table: None  # before each file's rows are read


@dataclass
class Contents:
    places: Places
    a: Column
    b: Column
    d: list[Numbers]  # for each coordinate
    measure: Array | None
    by: Column | None
    doubtful_number: str | None  # one such as 1.234, taken to have a decimal point

    def __len__(self) -> int:
        return len(self.a)

    def notes(self) -> Iterator[str]:
        if number := self.doubtful_number:
            yield f"    {number} read as a decimal; if the point groups thousands, give --decimal ,"


def read_contents(files: TableFiles, demands: Demands) -> Contents:
    hints, parts, names = files.hints, list[_Part](), []
    for table in files.tables():
        demands.check_table(table)
        part = _PartReader(table, files.batches(table), demands).read()
        files.settle(table, len(part.batch))
        parts.append(part)
        names.append(table.source.name)
    ends = np.cumsum([len(part.batch) for part in parts]).tolist()
    parts = [part for part in parts if len(part.batch)] or parts[:1]
    lines = np.concatenate([part.batch.lines for part in parts])
    lines = lines.astype(np.min_scalar_type(lines.max(initial=0)))
    a, b, *by = map(joined_columns, zip(*(part.batch.columns for part in parts), strict=True))
    return Contents(
        Places(names, ends, lines, files.names_files),
        a,
        b,
        [Numbers.joined(each) for each in zip(*(part.d for part in parts), strict=True)],
        None if hints.measure is None else np.concatenate([part.measure for part in parts]),
        by[0] if by else None,
        next(filter(None, (part.doubtful_number for part in parts)), None),
    )


@dataclass
class _Part:
    """The valid rows of one file."""

    batch: RowBatch  # without the columns of numbers
    d: list[Numbers]
    measure: Array
    doubtful_number: str | None


class _PartReader:
    """Reads the numbers of one file, which has its own decimal marks."""

    def __init__(self, table: Table, batches: Iterator[RowBatch], demands: Demands) -> None:
        self._table, self._demands = table, demands
        self._rows = RowBatch.joined(batches, table.hints.total)
        self._valid = np.ones(len(self._rows), np.bool_)
        self._doubtful_number: str | None = None

    def read(self) -> _Part:
        hints, valid = self._table.hints, self._valid
        d = [self._coordinate(place) for place in range(2, hints.count)]
        measure = np.zeros(0) if hints.measure is None else self._measure(hints.count)[valid]
        del self._rows.columns[2 : 2 + hints.numbers]
        d = [numbers.kept(valid) for numbers in d]
        return _Part(self._rows.kept(valid), d, measure, self._doubtful_number)

    def _coordinate(self, place: int) -> Numbers:
        numbers = self._numbers(place, only_signs=self._demands.only_signs)
        for is_bad, cause in self._demands.faults(numbers):
            self._refuse_all(place, is_bad, cause)
        return numbers

    def _measure(self, place: int) -> Array:
        column = self._rows.columns[place]
        measure = column.array if isinstance(column, Values) else self._numbers(place).floats()
        self._refuse_all(place, ~np.isfinite(measure), "is beyond the range of floats")
        if self._demands.positive_measure:
            self._refuse_all(place, measure <= 0, "is not a positive number")
        return measure

    def _numbers(self, place: int, *, only_signs: bool = False) -> Numbers:
        table, texts, mark = self._table, self._rows.columns[place], self._table.hints.decimal
        assert isinstance(texts, Texts)
        numerals = Numerals(texts)
        if only_signs:
            return numerals.read_signs(self._refuse)
        if not mark and table.delimiter not in ("", ","):
            self._doubtful_number = self._doubtful_number or numerals.doubtful_point()
        try:
            return numerals.read(mark or numerals.find_mark(table.delimiter), self._refuse)
        except UnclearMark as error:
            raise table.source.error(self._rows.lines.item(error.row), error.cause) from None

    def _refuse(self, row: int, cause: str) -> None:
        if self._valid[row]:
            self._table.refuse(self._rows.lines.item(row), cause)
            self._valid[row] = False

    def _refuse_all(self, place: int, is_bad: Array, cause: str) -> None:
        self._table.refuse_cells(self._rows, place, is_bad & self._valid, cause)
        self._valid[is_bad] = False
