"""What is worked out from a solution's statements on demand, once, and shared by its results."""

from __future__ import annotations

from functools import cached_property
from operator import index
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np

from .. import _repair
from .._columns.results import Array
from .._errors import brief, unrelated
from .._forest.partition import Step
from .._verdicts import Verdict
from .forests import Bridges, Forest
from .judging import rows_judged

if TYPE_CHECKING:
    from .._forest.statements import Statements
    from .exact import ExactOutcome
    from .measured import MeasuredOutcome

_MOST_ROWS = 500_000_000  # The kernels count arcs, some of them twice, in 32 bits.


class Findings:
    def __init__(self, given: Statements) -> None:
        self.given = given
        self._idle_searches: list[_repair.chains.Chains] = []  # Each serves one call at a time.

    @cached_property
    def accepted(self) -> Forest:
        given = self.given
        return Forest(given.n, given.a, given.b, rows_judged(given, Verdict.NEW))

    @cached_property
    def outcome(self) -> ExactOutcome | MeasuredOutcome:
        from .exact import ExactOutcome
        from .measured import MeasuredOutcome

        if (rows := len(self.given.a)) > _MOST_ROWS:
            raise ValueError(f"at most {_MOST_ROWS:,} statements can be repaired, not {rows:,}")
        return (MeasuredOutcome if self.given.storage.tolerance else ExactOutcome)(self.given)

    @cached_property
    def wrong(self) -> Array:
        return np.flatnonzero(~self.outcome.kept)

    @cached_property
    def witnesses(self) -> list[list[int]]:
        return sorted(self.outcome.witnesses()) if len(self.wrong) else []

    @cached_property
    def unchecked(self) -> Array:
        given = self.given
        return Bridges(given.n, given.a, given.b, np.ones(len(given.a), np.bool_)).rows

    @cached_property
    def kept_bridges(self) -> Bridges:
        return Bridges(self.given.n, self.given.a, self.given.b, self.outcome.kept)

    @cached_property
    def kept_graph(self) -> tuple[Array, Array]:
        given, rows = self.given, np.flatnonzero(self.outcome.kept)
        return _repair.graph.adjacency(given.n, given.a, given.b, rows)

    def statement(self, i: SupportsIndex) -> tuple[int, int, int]:
        """A row that a user named, and its two elements."""
        row, given = index(i), self.given
        if not 0 <= row < len(given.a):
            raise IndexError(f"no statement {brief(row)}: there are {len(given.a)}")
        return row, int(given.a[row]), int(given.b[row])

    def accepted_chain(self, i: SupportsIndex) -> list[Step]:
        _, a, b = self.statement(i)
        return self._steps(a, self.accepted.path(a, b))

    def shortest_chain(self, i: SupportsIndex) -> list[Step]:
        row, a, b = self.statement(i)
        try:
            chains = self._idle_searches.pop()
        except IndexError:
            chains = _repair.chains.Chains(*self.kept_graph, len(self.given.a))
        chain = chains.shortest(a, b, row)
        self._idle_searches.append(chains)
        if chain is None:
            raise unrelated(self.given.name(a), self.given.name(b))
        return self._steps(a, [max(step, ~step) for step in chain])

    def rivals(self, i: SupportsIndex) -> Array:
        row, a, b = self.statement(i)
        return np.array([] if self.outcome.kept[row] else self.kept_bridges.between(a, b), np.int64)

    def suspects(self) -> list[tuple[int, int]]:
        if not len(wrong := self.wrong):
            return []
        bridges = self.kept_bridges
        in_doubt = bridges.tops[self.given.a[wrong]] != bridges.tops[self.given.b[wrong]]
        # A bridge of the kept rows lies on a loop only if a wrong row spans it.
        rivals = np.setdiff1d(bridges.rows, self.unchecked, assume_unique=True)
        doubtful = np.sort(np.concatenate([wrong[in_doubt], rivals])).tolist()
        return [(row, 2) for row in wrong[~in_doubt].tolist()] + [(row, 1) for row in doubtful]

    def _steps(self, here: int, rows: list[int]) -> list[Step]:
        given, steps = self.given, []
        for row, a, b in zip(rows, given.a[rows].tolist(), given.b[rows].tolist(), strict=True):
            there = b if a == here else a
            d = given.claim(row, turned=a != here)
            steps.append(Step(row, given.name(here), given.name(there), d))
            here = there
        return steps
