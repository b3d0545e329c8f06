"""A table's keys and numbers, with the file and line of each row: in batches, or all at once."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import NamedTuple

from ..._base.lazy import Array, np
from ..messages import InputError, line_list, some_of
from .cells import CellArray, RowBatch, cell_at, end_to_end
from .files import TableFiles
from .numerals import DecimalMark, ExactNumbers, read_exactly, read_floats
from .reader import TableReader

Faults = Iterable[tuple[Array, str]]  # masks of unusable rows, each with what to say after the cell


class Demands(NamedTuple):
    """What a command asks of a table's numbers."""

    faults_of_d: Callable[[ExactNumbers], Faults] = lambda numbers: ()
    faults_of_measure: Callable[[Array], Faults] = lambda floats: ()
    only_signs: bool = False  # whether nothing else matters of D
    check_file: Callable[[TableReader], None] = lambda reader: None  # before its rows are read


@dataclass
class Places:
    """The file and line of each row."""

    files: list[str]  # one for each run of rows
    ends: list[int]  # of those runs
    lines: Array
    names_files: bool  # whether a line alone would be ambiguous

    def file(self, row: int) -> str:
        return self.files[bisect_right(self.ends, row)]

    def line(self, row: int) -> int:
        return int(self.lines[row])

    def full(self, row: int) -> str:
        """Word a row's place as `FILE:LINE`."""
        return f"{self.file(row)}:{self.line(row)}"

    def short(self, row: int) -> str:
        """Word a row's place as `line N`, unless there are several files."""
        return self.full(row) if self.names_files else f"line {self.line(row)}"

    def listed(self, rows: Array, limit: int) -> str:
        """Word the places of ascending rows, as in `lines 2, 5-9 and 30 more`."""
        shown = rows[:limit].tolist()
        if not (self.names_files and shown):
            return line_list(list(map(self.line, shown)), len(rows))
        parts = []
        for file, some in groupby(shown, self.file):
            lines = list(map(self.line, some))
            parts.append(f"{line_list(lines, len(lines))} of {file}")
        return some_of(parts, len(parts) + len(rows) - len(shown))

    def error(self, row: int, cause: str) -> InputError:
        return InputError(self.file(row), self.line(row), cause)


@dataclass
class Contents:
    """Valid rows, as columns of keys and numbers."""

    places: Places
    a: CellArray
    b: CellArray
    d: list[ExactNumbers]  # for each coordinate
    measures: list[Array]
    by: list[CellArray]  # for each --by

    def __len__(self) -> int:
        return len(self.a)

    def ends(self, row: int) -> tuple[str, str]:
        return cell_at(self.a, row), cell_at(self.b, row)

    def kept(self, wanted: Array) -> "Contents":
        """Select some rows of one batch."""
        if wanted.all():
            return self
        lines = self.places.lines[wanted]
        places = replace(self.places, ends=[len(lines)], lines=lines)
        a, b, *by = (cells.filter(wanted) for cells in (self.a, self.b, *self.by))
        d = [numbers.kept(wanted) for numbers in self.d]
        return Contents(places, a, b, d, [floats[wanted] for floats in self.measures], by)

    @classmethod
    def joined(cls, batches: Sequence["Contents"]) -> "Contents":
        """Put batches end to end, with their lines in the narrowest type that holds them."""
        lines = np.concatenate([batch.places.lines for batch in batches])
        lines = lines.astype(np.min_scalar_type(lines.max(initial=0)))
        files, ends = [batch.places.files[0] for batch in batches], accumulate(map(len, batches))
        places = Places(files, list(ends), lines, batches[0].places.names_files)
        a, b, *by = map(end_to_end, zip(*((it.a, it.b, *it.by) for it in batches), strict=True))
        d = map(ExactNumbers.joined, zip(*(batch.d for batch in batches), strict=True))
        measures = map(np.concatenate, zip(*(batch.measures for batch in batches), strict=True))
        return cls(places, a, b, list(d), list(measures), by)


def read_contents(files: TableFiles, demands: Demands) -> Iterator[Contents]:
    """Yield the valid rows, a batch at a time. What is wrong with a file is raised at its end."""
    for reader in files.readers():
        demands.check_file(reader)
        rows = 0
        for batch, marks in _with_decimal_marks(files, reader, demands):
            contents = _with_numbers(files, reader, batch, marks, demands)
            rows += len(contents)
            yield contents
        files.settle(reader, rows)


def _with_decimal_marks(
    files: TableFiles, reader: TableReader, demands: Demands
) -> Iterator[tuple[RowBatch, dict[int, str]]]:
    """Yield each batch with the decimal marks of its columns, once those are known."""
    options = reader.options
    first = options.count if demands.only_signs else 2  # No mark can change a sign.
    places = range(first, 2 + options.numbers)
    finders = {at: DecimalMark(reader.source, reader.delimiter, options.decimal) for at in places}
    waiting: list[RowBatch] = []

    def released() -> Iterator[tuple[RowBatch, dict[int, str]]]:
        yield from ((batch, {at: it.mark for at, it in finders.items()}) for batch in waiting)
        waiting.clear()

    for batch in files.batches(reader):
        waiting.append(batch)
        for place, finder in finders.items():
            finder.see(batch.columns[place], batch.lines)
        if all(finder.is_settled for finder in finders.values()):
            yield from released()
    for finder in finders.values():
        finder.check()
        files.doubtful_number = files.doubtful_number or finder.doubtful_point
    yield from released()


def _with_numbers(
    files: TableFiles, reader: TableReader, batch: RowBatch, marks: dict[int, str], demands: Demands
) -> Contents:
    """Read a batch's numbers, and refuse the rows in which one is unusable."""
    options, valid = reader.options, np.ones(len(batch), np.bool_)

    def refuse(row: int, cause: str) -> None:
        if valid[row]:
            reader.refuse(batch.lines.item(row), cause)
            valid[row] = False

    d, measures = [], []
    for place, cells in enumerate(batch.columns[2 : 2 + options.numbers], 2):
        if place < options.count:
            d.append(read_exactly(cells, marks.get(place), refuse))
            faults = demands.faults_of_d(d[-1])
        else:
            measures.append(read_floats(cells, marks[place], refuse))
            faults = demands.faults_of_measure(measures[-1])
        for is_bad, cause in faults:
            reader.refuse_cells(batch, place, is_bad, cause, valid)
    places = Places([reader.source.name], [len(batch)], batch.lines, files.names_files)
    a, b, *_ = batch.columns
    return Contents(places, a, b, d, measures, batch.columns[2 + options.numbers :]).kept(valid)
