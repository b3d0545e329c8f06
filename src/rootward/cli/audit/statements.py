"""A table's statements, with numbers that suit the group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from ... import Group, Solution, solve_keyed
from ..tables.columns import Array
from ..tables.contents import Contents, Demands, read_contents
from ..tables.files import TableFiles
from ..tables.numerals import Numbers
from ..tables.table import Table
from . import claims
from .kinds import Kind, Signs
from .measures import Ratios
from .request import Noise, Request


@dataclass
class StatementTable:
    kind: Kind
    rows: Contents

    def __len__(self) -> int:
        return len(self.rows)

    def ends(self, row: int) -> tuple[str, str]:
        return self.rows.a[row], self.rows.b[row]

    def by(self, row: int) -> str | None:
        return None if self.rows.by is None else self.rows.by[row]

    def claim(self, row: int) -> Any:
        return self.kind.claim(*(numbers[row] for numbers in self.rows.d))

    def arguments(self, d: list[Any]) -> dict[str, Any]:
        """For a call that takes `data`. Under --by, a key is known by its row's value too."""
        coordinates = {f"d{place}": column for place, column in enumerate(d)}
        data = {"a": self.rows.a.arrow(), "b": self.rows.b.arrow(), **coordinates}
        names = {"a": "a", "b": "b", "d": list(coordinates) if len(d) > 1 else "d0"}
        if self.rows.by is None:
            return {**names, "data": data}
        data["by"] = self.rows.by.arrow()
        return {**names, "a": ["by", "a"], "b": ["by", "b"], "data": data}

    def solve(self, d: list[Any], group: Group) -> Solution:
        return solve_keyed(**self.arguments(d), group=group)


def read_statements(files: TableFiles, request: Request) -> StatementTable:
    kind, noise = request.kind, request.noise
    demands = Demands(kind.faults, only_signs=isinstance(kind, Signs), positive_measure=True)
    if noise:
        demands = demands._replace(
            faults=partial(_unfit_for_adjustment, kind), check_table=partial(_check_sigma, noise)
        )
    return StatementTable(kind, read_contents(files, demands))


def _unfit_for_adjustment(kind: Kind, numbers: Numbers) -> Iterator[tuple[Array, str]]:
    yield claims.beyond_floats(numbers), "is beyond the range of floats"
    if isinstance(kind, Ratios):
        yield numbers.mantissas <= 0, "has no logarithm: with --sigma, a ratio is positive"


def _check_sigma(noise: Noise, table: Table) -> None:
    unread = set(range(table.width)) - set(table.places)
    if noise.sigma and noise.is_like_a_place and noise.sigma - 1 in unread:
        number = noise.sigma
        advice = f"write --sigma column:{number} or --sigma {number}.0"
        raise table.source.error(None, f"--sigma {number} may be a column or a number; {advice}")
