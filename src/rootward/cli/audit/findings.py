"""Solves a table, and holds what the reports need."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._columns.results import Array, object_array
from ..._errors import Verdict
from ...keyed import KeyedRelations
from ...solution import Solution, solve_keyed
from ..source import Source
from ..terminal import Progress
from .kinds import Kind, Measures, Signs
from .numbers import BadNumber, doubtful_point
from .opening import MISSING_WORD
from .table import Table


@dataclass
class Conflict:
    row: int
    implied: Any
    chain: list[int]


@dataclass
class Findings:
    name: str
    table: Table
    kind: Kind
    solution: Solution
    conflicts: list[Conflict]  # up to the limit
    suspects: list[tuple[int, int]]  # likewise
    suspect_count: int
    largest_residual: tuple[int, str] | None
    doubtful_number: str | None  # one such as 1.234, taken to have a decimal point

    def claim(self, row: int) -> Any:
        return self.solution.__core__.given.claim(row)

    def counts(self) -> dict[str, int]:
        verdicts = self.solution.verdicts
        return {
            "statements": len(verdicts),
            "new": int((verdicts == Verdict.NEW).sum()),
            "redundant": int((verdicts == Verdict.REDUNDANT).sum()),
            "conflicts": len(self.solution.conflicts),
            "elements": len(self.solution.labels),
            "sets": len(self.solution.consistent),
            "skipped_lines": self.table.skipped_lines,
        }


def examine(
    source: Source, table: Table, kind: Kind, mark: str | None, limit: int, progress: Progress
) -> Findings:
    progress.status = "reading the numbers"
    try:
        values = kind.read(list(table.texts), mark, table.layout.delimiter)
    except BadNumber as error:
        raise _bad_number(source, table, error) from None
    claims = object_array(values)[np.asarray(table.d)]

    try:
        progress.status = f"solving {len(claims):,} statements"
        solution = solve_keyed(table.a, table.b, claims, kind.group)
        progress.status = "tracing the conflicts"
        conflicts = [_conflict(solution, row) for row in solution.conflicts[:limit].tolist()]
        largest_residual = kind.largest_residual(solution)
    except OverflowError:
        if not isinstance(kind, Measures):
            raise
        raise source.error(_overflow_line(table, claims, kind), kind.overflow_cause()) from None
    rows = solution.suspects()
    suspects = rows[:limit]
    is_settled = mark or table.layout.delimiter == "," or isinstance(kind, Signs)
    doubt = None if is_settled else doubtful_point(table.texts)
    return Findings(
        source.name, table, kind, solution, conflicts, suspects, len(rows), largest_residual, doubt
    )


def _bad_number(source: Source, table: Table, error: BadNumber) -> Exception:
    row = table.d.index(table.texts[error.text])
    may_be_header = row + bool(table.layout.header) < 2 and error.text.isalpha()
    hint = "; if the wrong header or columns were taken, name them with --columns"
    if not may_be_header or MISSING_WORD.fullmatch(error.text):
        hint = ""
    return source.error(table.lines[row], error.cause + hint)


def _conflict(solution: Solution, row: int) -> Conflict:
    given = solution.__core__.given
    start, end = (solution.values.item(int(column[row])) for column in (given.a, given.b))
    group = given.storage.group
    return Conflict(
        row, group.combine(group.invert(start), end), [step.row for step in solution.explain(row)]
    )


def _overflow_line(table: Table, claims: Array, kind: Kind) -> int:
    """A value may overflow in the solve or after it, so the rows are taken again one at a time."""
    relations = KeyedRelations(kind.group)
    for line, a, b, d in zip(table.lines, table.a, table.b, claims, strict=True):
        try:
            relations.relate(a, b, d)
        except OverflowError:
            return line
    return table.lines[-1]
