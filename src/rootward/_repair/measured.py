"""The repair under a tolerance, where errors are floats in units of it: see scales.py.

A vote finds the rows that agree roughly. Their spanning forest is judged exactly, which leaves
small errors however large the values or the blunders are. Then every other row is let in if any
values allow it, so nothing is dropped from a table that can be true.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .. import _repair
from .._columns.results import Array
from .._verdicts import Verdict
from ..union_find import UnionFind
from . import judging, witnesses
from .admitting import Fit, admitted, largest, made_to_hold, within
from .fitting import least_squares
from .forests import Forest, by_trust
from .scales import scale_of
from .search import search_measured

if TYPE_CHECKING:
    from .._forest.statements import Statements

_INSIDE = -(2.0**-20)  # a margin that keeps the rounding of `values` from undoing a row
_MOST_TIE_ROUNDS = 4


class MeasuredOutcome:
    """The rows kept, and the values that fit them."""

    def __init__(self, given: Statements) -> None:
        self.given, self.scale = given, scale_of(given.storage)
        self.bounds = self.scale.bounds(self.scale.slack)
        self.found = None if given.verdicts.all() else self._search()
        self.kept: Array = self.found.kept if self.found else given.verdicts.astype(np.bool_)

    def values(self) -> Array:
        base, moves = self._fitted.base, self._fitted.moves
        lowest = np.flatnonzero(np.diff(np.maximum.accumulate(base.labels), prepend=-1))
        return self.scale.moved(base.storage.array(base.values), moves - moves[lowest[base.labels]])

    def implied(self, rows: Array | slice) -> Array:
        base, moves = self._fitted.base, self._fitted.moves
        stretches = moves[base.b[rows]] - moves[base.a[rows]]
        return self.scale.moved(judging.implied(base, rows), stretches)

    def witnesses(self) -> list[list[int]]:
        assert self.found
        given, (low, high) = self.given, self.bounds
        fit = replace(self.found, base_errors=self.scale.errors(self.found.base, for_proof=True))
        lanes = [memoryview(lane) for lane in fit.errors().T]

        def contradicts(row: int, chain: list[int]) -> bool:
            along = sum(step >= 0 for step in chain)
            against = len(chain) + 1 - along
            for errors in lanes:
                steps = (errors[step] if step >= 0 else -errors[~step] for step in chain)
                closure = errors[row] - math.fsum(steps)
                if not -along * high - against * low <= closure <= along * low + against * high:
                    return True
            return False

        loops = witnesses.short_loops(given.n, given.a, given.b, self.kept, contradicts)
        used = np.zeros_like(self.kept)
        used[[row for loop in loops for row in loop]] = True
        if others := np.flatnonzero(~self.kept & ~used).tolist():
            fit = replace(fit, kept=self.kept & ~used)
            loops += witnesses.tight_loops(fit.slack(fit.kept, self.bounds), fit.kept, others)
        return loops

    def _search(self) -> Fit:
        given, ranked = self.given, judging.ranked(self.given)
        voted, fit = self._vote(), None
        misfit = largest(voted)
        voted[misfit > 2] = 0
        # Another forest may take a value beyond the range of floats.
        with suppress(OverflowError):
            order = ranked[np.maximum(misfit[ranked], 1).argsort(kind="stable")]
            fit = admitted(self._grown(order, voted), self.bounds)
        if not fit or np.count_nonzero(fit.kept) < np.count_nonzero(given.verdicts):
            fit = admitted(self._as_solved(), self.bounds)
        with suppress(OverflowError):
            fit = fit if fit.kept.all() else self._with_later_ties_dropped(fit, ranked)
        return fit

    def _vote(self) -> Array:
        """Each row's error under the values that the vote ends with."""
        given = self.given
        unit, claims = self.scale.fingerprints(given)
        level = _repair.votes.WordLevel(2**64, given.n, *judging.in_order(given, claims))
        search_measured(level, judging.loops(given), unit)
        errors: Array = (judging.along_rows(given, level.values()) - claims).view(np.int64) / unit
        return errors

    def _as_solved(self) -> Fit:
        given, errors = self.given, self.scale.errors(self.given)
        moves = np.zeros((given.n, errors.shape[1]))
        return Fit(given, errors, moves, given.verdicts.astype(np.bool_))

    def _grown(self, order: Array, errors: Array) -> Fit:
        """The values under which the spanning forest that `order` grows has these errors."""
        base = judging.rejudged(self.given, order)
        forest = Forest(base.n, base.a, base.b, judging.rows_judged(base, Verdict.NEW))
        moves = np.stack([forest.heights(lane) for lane in errors.T], axis=1)
        fit = Fit(base, self.scale.errors(base), moves, base.verdicts)
        return replace(fit, kept=within(fit.errors(), self.bounds))

    def _with_later_ties_dropped(self, fit: Fit, ranked: Array) -> Fit:
        n, a, b = self.given.n, self.given.a, self.given.b
        for _ in range(_MOST_TIE_ROUNDS):  # A row that is let in may take part in a new tie.
            firm, order = by_trust(n, a, b, fit.kept, ranked)
            if fit.kept[order[UnionFind(n).union_many(a[order], b[order])]].all():
                break
            fit = self._grown(order, np.where(firm[:, None], fit.errors(), 0))
            fit = admitted(replace(fit, kept=fit.kept | firm), self.bounds)
        return fit

    @cached_property
    def _fitted(self) -> Fit:
        """The least-squares fit to the kept rows, moved where one of them would not hold."""
        found, given, kept = self.found or self._as_solved(), self.given, self.kept
        best = least_squares(given.n, given.a[kept], given.b[kept], found.base_errors[kept])
        for margin in _INSIDE, self.scale.slack / 16, self.scale.slack:
            if fit := made_to_hold(replace(found, moves=best), self.scale.bounds(margin)):
                return fit
        return found  # Some loop has no slack beyond what rounding takes.
