"""Repairs a table's statements, and holds what the reports need."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import Any

from ... import Relations, Repair, Solution
from ..tables.table import Table
from ..tables.texts import Array
from ..terminal import Progress
from . import claims
from .kinds import Measures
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
    table: Table
    statements: Statements
    solution: Solution
    repair: Repair
    limit: int

    @property
    def name(self) -> str:
        return self.table.source.name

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
    def corrections(self) -> dict[int, Any]:
        """What each wrong row should say."""
        return dict(zip(self.repair.wrong.tolist(), self.repair.corrections.tolist(), strict=True))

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


def examine(table: Table, statements: Statements, limit: int, progress: Progress) -> Findings:
    kind = statements.kind
    try:
        progress.status = f"solving {len(statements):,} statements"
        solution = statements.solved(kind)
        progress.status = "looking for the fewest rows to change"
        findings = Findings(table, statements, solution, solution.repair(), limit)
        findings.corrections, findings.repair.at_least, findings.repair.unchecked  # noqa: B018
    except OverflowError:
        if not isinstance(kind, Measures):
            raise
        raise table.source.error(_overflow_line(statements), kind.overflow_cause()) from None
    return findings


def _overflow_line(statements: Statements) -> int | None:
    """A value may overflow in the solve or after it, so the rows are taken again one at a time."""
    relations = Relations(len(statements.keys), statements.kind.group)
    for row, d in enumerate(claims.fractions(statements.numbers)):
        try:
            relations.relate(statements.a[row], statements.b[row], d)
        except OverflowError:
            return int(statements.lines[row])
    return None
