"""A table's statements, with numbers that suit the group."""

from dataclasses import dataclass
from typing import Any

import nanoarrow  # type: ignore[import-untyped]
import numpy as np

from ... import Group, Solution, components, solve
from ..doubtful_keys import refuse_ids_saved_as_floats
from ..tables.columns import Array, Texts, from_arrow
from ..tables.contents import Demands, read_contents
from ..tables.files import TableFiles
from ..tables.numerals import Numbers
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


def read_statements(files: TableFiles, kind: Kind) -> Statements:
    rows = read_contents(files, Demands(kind.faults, only_signs=isinstance(kind, Signs)))
    keys, a, b = _numbered(rows.a.arrow(), rows.b.arrow())
    refuse_ids_saved_as_floats(files.name, keys)
    return Statements(kind, rows.places.lines, keys, a, b, rows.d[0], rows.doubtful_number)


def _numbered(a: Any, b: Any) -> tuple[Texts, Array, Array]:
    """Each key once, and the rows' keys as numbers, so that the rows' text need not be kept."""
    keys = from_arrow(nanoarrow.Array(components(a, b)).child(0))
    assert isinstance(keys, Texts)
    keys = Texts(keys.offsets, keys.data.copy())  # A view would keep the whole table.
    apart = components([], [], keys=keys.arrow())  # With no pairs, a key's set is its place.
    return keys, apart.labels_of(a).astype(np.int32), apart.labels_of(b).astype(np.int32)
