"""A table's statements, with numbers that suit the group."""

from dataclasses import dataclass
from typing import Any

import nanoarrow  # type: ignore[import-untyped]
import numpy as np

from ... import Group, Solution, components, solve
from ..._errors import brief
from ..doubtful_keys import refuse_ids_saved_as_floats
from ..tables.numerals import Numbers, Numerals, UnclearMark
from ..tables.table import Table
from ..tables.texts import Array, Texts
from .kinds import Kind, Signs


@dataclass
class Statements:
    kind: Kind
    lines: Array
    keys: Texts  # in order of first appearance
    a: Array  # places in `keys`
    b: Array
    numbers: Numbers
    doubtful_number: str | None  # one such as 1.234, taken to have a decimal point

    def __len__(self) -> int:
        return len(self.lines)

    def ends(self, row: int) -> tuple[str, str]:
        return self.keys[self.a[row]], self.keys[self.b[row]]

    def claim(self, row: int) -> Any:
        return self.kind.claim(self.numbers[row])

    def solve(self, column: Any, group: Group) -> Solution:
        return solve(len(self.keys), self.a, self.b, column, group)


def read_statements(table: Table, kind: Kind) -> Statements:
    batch = table.whole()
    lines = batch.lines
    numbers, valid, doubt = _read_numbers(table, kind, lines, batch.columns.pop())
    table.settle(int(valid.sum()))
    if not valid.all():
        lines, numbers = lines[valid], numbers.kept(valid)
        batch.columns = [column.kept(valid) for column in batch.columns]
    lines = lines.astype(np.min_scalar_type(-lines.max(initial=0) - 1))  # signed, and no wider
    keys, a, b = _numbered(*batch.keys())
    refuse_ids_saved_as_floats(table.source, keys)
    return Statements(kind, lines, keys, a, b, numbers, doubt)


def _numbered(a: Any, b: Any) -> tuple[Texts, Array, Array]:
    """Each key once, and the rows' keys as numbers, so that the rows' text need not be kept."""
    keys = Texts.from_arrow(nanoarrow.Array(components(a, b)).child(0))
    keys = Texts(keys.offsets, keys.data.copy())  # A view would keep the whole table.
    apart = components([], [], keys=keys.arrow())  # With no pairs, a key's set is its place.
    return keys, apart.labels_of(a).astype(np.int32), apart.labels_of(b).astype(np.int32)


def _read_numbers(
    table: Table, kind: Kind, lines: Array, texts: Texts
) -> tuple[Numbers, Array, str | None]:
    """The numbers, a mask of those that are valid, and one whose point is in doubt."""
    valid = np.ones(len(lines), np.bool_)

    def refuse(row: int, cause: str) -> None:
        valid[row] = False
        table.refuse(lines.item(row), cause)

    numerals, mark, doubt = Numerals(texts), table.hints.decimal, None
    if isinstance(kind, Signs):
        numbers = numerals.read_signs(refuse)
    else:
        if not mark and table.delimiter not in ("", ","):
            doubt = numerals.doubtful_point()
        try:
            numbers = numerals.read(mark or numerals.find_mark(table.delimiter), refuse)
        except UnclearMark as error:
            raise table.source.error(lines.item(error.row), error.cause) from None
    for mask, cause in kind.faults(numbers):
        if len(rows := np.flatnonzero(mask & valid)):
            table.refuse(lines.item(rows[0]), f"{brief(texts[rows[0]])} {cause}", len(rows))
            valid[rows] = False
    return numbers, valid, doubt
