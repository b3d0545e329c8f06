"""Repairs a table's statements, and holds what the reports need."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import Any

from ... import Repair, Solution
from ..tables.columns import Array
from ..tables.files import TableFiles
from ..terminal import Progress
from .overflow import check_growth
from .precision import are_floats_too_coarse, fine_values
from .statements import Statements

_CHAIN_ENDS = 10  # rows shown at each end of a very long loop


@dataclass
class Conflict:
    """A row to change."""

    row: int
    corrected: Any
    chain: list[int]  # the kept rows that lead from its A to its B
    rivals: Array

    def chain_ends(self) -> tuple[list[int], int, list[int]]:
        """The rows to show first, how many are left out, and the rows to show last."""
        chain = self.chain
        if len(chain) <= 3 * _CHAIN_ENDS:
            return chain, 0, []
        return chain[:_CHAIN_ENDS], len(chain) - 2 * _CHAIN_ENDS, chain[-_CHAIN_ENDS:]


@dataclass
class Findings:
    table: TableFiles
    statements: Statements
    solution: Solution
    repair: Repair
    limit: int

    @property
    def name(self) -> str:
        return self.table.name

    def counts(self) -> dict[str, int]:
        statements, conflicts = len(self.statements), len(self.repair.wrong)
        elements, sets = len(self.statements.keys), len(self.solution.consistent)
        counts = {
            "statements": statements,
            "new": elements - sets,
            "redundant": statements - (elements - sets) - conflicts,
            "conflicts": conflicts,
            "elements": elements,
            "sets": sets,
            "skipped_lines": self.table.skipped_lines,
        }
        if self.table.hints.drop_invalid:
            counts["invalid"] = self.table.invalid_rows
        return counts

    def lines(self, rows: Any) -> list[int]:
        return list(self.statements.lines[rows].tolist())

    @cached_property
    def has_fine_values(self) -> bool:
        return are_floats_too_coarse(self.statements, self.repair)

    @cached_property
    def values(self) -> Array:
        """With which every kept row agrees."""
        if self.has_fine_values:
            return fine_values(self.statements, self.repair)
        return self.repair.values

    @cached_property
    def corrections(self) -> dict[int, Any]:
        """What each wrong row should say."""
        wrong, given = self.repair.wrong, self.statements
        if self.has_fine_values:
            corrected = self.values[given.b[wrong]] - self.values[given.a[wrong]]
        else:
            corrected = self.repair.corrections
        return dict(zip(wrong.tolist(), corrected.tolist(), strict=True))

    def conflicts(self) -> Iterator[Conflict]:
        """The largest errors, up to the limit. Loops may be long, so one is held at a time."""
        for row in self._worst_rows:
            chain = [step.row for step in self.repair.explain(row)]
            yield Conflict(row, self.corrections[row], chain, self.repair.rivals(row))

    @cached_property
    def _worst_rows(self) -> list[int]:
        error, claim = self.statements.kind.error, self.statements.claim
        corrections = self.corrections
        return nlargest(self.limit, corrections, lambda row: error(claim(row), corrections[row]))


def examine(table: TableFiles, statements: Statements, limit: int, progress: Progress) -> Findings:
    progress.status = f"solving {len(statements):,} statements"
    column = statements.kind.column(statements.numbers)
    check_growth(statements, column)
    solution = statements.solve(column, statements.kind.group)
    del column
    progress.status = "looking for the fewest rows to change"
    findings = Findings(table, statements, solution, solution.repair(), limit)
    # These are worked out when first read, and progress is shown only until the report starts.
    _ = findings.corrections, findings.repair.at_least, findings.repair.unchecked
    return findings
