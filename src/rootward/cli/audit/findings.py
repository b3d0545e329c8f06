"""What the reports need of a repair or of an adjustment."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import Any

import numpy as np

from ..tables.columns import Array, Texts
from ..tables.files import TableFiles
from .kinds import Kind
from .statements import StatementTable

_CHAIN_ENDS = 10  # rows shown at each end of a very long loop


@dataclass
class Conflict:
    """A row to change."""

    row: int
    corrected: Any
    rivals: Array
    chain: list[int]  # in a repair, the kept rows that lead from its A to its B

    def chain_ends(self) -> tuple[list[int], int, list[int]]:
        """The rows to show first, how many are left out, and the rows to show last."""
        chain = self.chain
        if len(chain) <= 3 * _CHAIN_ENDS:
            return chain, 0, []
        return chain[:_CHAIN_ENDS], len(chain) - 2 * _CHAIN_ENDS, chain[-_CHAIN_ENDS:]


class Findings(ABC):
    """`result` is a `Repair` or an `Adjustment`, which name their common members alike."""

    def __init__(self, files: TableFiles, statements: StatementTable, result: Any) -> None:
        self.files, self.statements, self.result = files, statements, result
        self.kind: Kind = statements.kind  # which words the results
        self.places, self.limit = statements.rows.places, files.limit
        self.wrong: Array = result.wrong
        self.unchecked: Array = result.unchecked
        self.labels: Array = result.labels
        keys, self.by = result.keys, None  # `by` has each key's value of --by
        if statements.rows.by is not None:
            self.by, keys = Texts.of([by for by, _ in keys]), [key for _, key in keys]
        self.keys = Texts.of(keys)

    @abstractmethod
    def key_columns(self) -> dict[str, Array]:
        """For --values: `value`, and anything more."""

    @cached_property
    def corrections(self) -> dict[int, Any]:
        """What each wrong row should say."""
        return dict(zip(self.wrong.tolist(), self._corrected().tolist(), strict=True))

    def counts(self) -> dict[str, int]:
        statements, conflicts = len(self.statements), len(self.wrong)
        elements, sets = len(self.keys), int(self.labels.max()) + 1
        new = min(elements - sets, statements - conflicts)  # Fixed keys can refute a lone row.
        counts = {
            "statements": statements,
            "new": new,
            "redundant": statements - new - conflicts,
            "conflicts": conflicts,
            "elements": elements,
            "sets": sets,
            "skipped_lines": self.files.skipped_lines,
        }
        if self.files.hints.drop_invalid:
            counts["invalid"] = self.files.invalid_rows
        return counts

    def conflicts(self) -> Iterator[Conflict]:
        """The largest errors, up to the limit. Loops may be long, so one is held at a time."""
        for row in self._worst_rows:
            yield Conflict(row, self.corrections[row], self.result.rivals(row), self._chain(row))

    def suspects(self) -> tuple[list[int], Array]:
        """The wrong rows that have no rival; and the rows of ties."""
        certain, is_tied = [], np.zeros(len(self.statements), np.bool_)
        for row in self.wrong.tolist():
            if len(rivals := self.result.rivals(row)):
                is_tied[row] = is_tied[rivals] = True
            else:
                certain.append(row)
        return certain, np.flatnonzero(is_tied)

    def error_text(self, row: int) -> str:
        return self.kind.error_text(self.statements.claim(row), self.corrections[row])

    @cached_property
    def _worst_rows(self) -> list[int]:
        return nlargest(self.limit, self.corrections, self._error)

    @abstractmethod
    def _corrected(self) -> Array:
        """For each wrong row."""

    @abstractmethod
    def _error(self, row: int) -> Any:
        """Of a wrong row, for sorting."""

    def _chain(self, row: int) -> list[int]:
        return []
