"""Lets dropped rows back in wherever moving the values makes room for them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from .. import _repair
from .._columns.results import Array
from ..union_find import UnionFind
from .judging import along_rows, ranked
from .scales import check_finite

if TYPE_CHECKING:
    from .._forest.statements import Statements

_UNLIMITED = 2**62

# The work allowed in sets that are known to need a repair, which keeps it near-linear.
_ARCS_PER_ROW = 64
_ARCS_ANYWAY = 2**20
_ARCS_FOR_TRADES = 2**17
_PLAUSIBLE = 4  # An error of up to so many times a row's range may be drift, and no blunder.

Bounds = tuple[float, float]  # how far below and above 0 an error may be


@dataclass(frozen=True)
class Fit:
    """Values: the exact ones of `base`, plus `moves`. Under them the `kept` rows hold."""

    base: Statements
    base_errors: Array
    moves: Array
    kept: Array

    def errors(self) -> Array:
        errors: Array = self.base_errors + along_rows(self.base, self.moves)
        return errors

    def slack(self, eligible: Array, bounds: Bounds) -> _repair.slack.Slack:
        """The kernel that adds eligible rows to `kept`, and changes `moves` to suit."""
        a, b = self.base.a, self.base.b
        check_finite(self.base_errors, self.moves)
        graph = _repair.graph.adjacency(self.base.n, a, b, np.flatnonzero(eligible))
        return _repair.slack.Slack(graph, a, b, self.base_errors, self.moves, self.kept, *bounds)


def admitted(fit: Fit, bounds: Bounds) -> Fit:
    """With each dropped row that there is room for. Those that fit best go first."""
    errors, labels = fit.errors(), fit.base.labels
    sizes, sets, misfit = np.bincount(labels), labels[fit.base.a], largest(errors)
    # No loop is longer than its set, and each row of it has only so much slack.
    hopeless = (misfit > sizes[sets] * sum(bounds)) & ~fit.kept
    if not (rows := _by_misfit(fit.base, errors, ~fit.kept & ~hopeless)):
        return fit
    refuted = set(sets[hopeless].tolist())
    found = replace(fit, moves=fit.moves.copy(), kept=fit.kept.copy())
    slack = found.slack(~hopeless, bounds)
    undecided = np.array(_admit(slack, rows, sets, refuted, thorough=False), np.int64)
    _trade(slack, found.kept, rows)
    # Where errors lean one way along a strip, each row drags all that lies beyond it. The rows of
    # such a set are let in afresh, in an order that leaves little to drag.
    plausible = fit.kept | (misfit <= _PLAUSIBLE * sum(bounds))
    doubted = sets[undecided[plausible[undecided] | ~np.isin(sets[undecided], list(refuted))]]
    if not len(doubted):
        return found
    chosen = np.isin(sets, doubted) & ~hopeless
    fresh = replace(fit, moves=fit.moves.copy(), kept=np.zeros_like(fit.kept))
    suspect = np.isin(sets, list(refuted)) & ~plausible
    rows = _neighbours_first(fit.base, np.flatnonzero(chosen & ~suspect), ~plausible)
    slack = fresh.slack(chosen, bounds)
    _admit(slack, rows, sets, refuted, thorough=True)
    _admit(slack, _by_misfit(fit.base, errors, chosen & suspect), sets, refuted, thorough=True)
    better = np.bincount(sets, fresh.kept, len(sizes)) > np.bincount(sets, found.kept, len(sizes))
    return replace(
        fit,
        moves=np.where(better[labels, None], fresh.moves, found.moves),
        kept=np.where(better[sets], fresh.kept, found.kept),
    )


def made_to_hold(fit: Fit, bounds: Bounds) -> Fit | None:
    """With values moved until every kept row is within the bounds, if they can be."""
    errors, sets = fit.errors(), fit.base.labels[fit.base.a]
    found = replace(fit, moves=fit.moves.copy(), kept=fit.kept & within(errors, bounds))
    if not (rows := _by_misfit(fit.base, errors, fit.kept & ~found.kept)):
        return found
    refuted: set[int] = set()
    if _admit(found.slack(fit.kept, bounds), rows, sets, refuted, thorough=False) and not refuted:
        found = replace(fit, moves=fit.moves.copy(), kept=np.zeros_like(fit.kept))
        rows = _neighbours_first(fit.base, np.flatnonzero(fit.kept), ~fit.kept)
        _admit(found.slack(fit.kept, bounds), rows, sets, refuted, thorough=True)
    return None if refuted else found


def _admit(
    slack: _repair.slack.Slack, rows: list[int], sets: Array, refuted: set[int], *, thorough: bool
) -> list[int]:
    """Try the rows in turn, and return those that the budget left undecided.

    `refuted` gathers the sets that need a repair. If `thorough`, the others have no budget.
    """
    undecided, budget = [], _ARCS_ANYWAY + _ARCS_PER_ROW * len(sets)
    for done, (row, label) in enumerate(zip(rows, sets[rows].tolist(), strict=True)):
        if label in refuted:
            limit = _ARCS_PER_ROW + 8 * max(budget, 0) // (len(rows) - done + 8)
        else:
            limit = _UNLIMITED if thorough else _ARCS_PER_ROW + max(budget, 0) // 2
        if not slack.admit(row, limit):
            if slack.work < limit:
                refuted.add(label)
            else:
                undecided.append(row)
        budget -= slack.work
    return undecided


def _neighbours_first(given: Statements, rows: Array, doubtful: Array) -> list[int]:
    """The rows in an order that joins small clusters before large ones, by Borůvka's method."""
    chance = np.random.RandomState(0).permutation(len(rows))  # the same in every NumPy
    rows = rows[chance][doubtful[rows[chance]].argsort(kind="stable")]
    clusters, order = UnionFind(given.n), []
    tails, heads = given.a[rows], given.b[rows]
    while len(rows):
        _, firsts = np.unique(np.stack([tails, heads], axis=1), return_index=True)
        clusters.union_many(tails[firsts // 2], heads[firsts // 2])
        tails, heads = clusters.find_many(tails), clusters.find_many(heads)
        apart = tails != heads
        order += rows[~apart].tolist()
        rows, tails, heads = rows[apart], tails[apart], heads[apart]
    return order


def within(errors: Array, bounds: Bounds) -> Array:
    holding: Array = reduce(np.logical_and, ((errors >= -bounds[0]) & (errors <= bounds[1])).T)
    return holding


def largest(errors: Array) -> Array:
    sizes: Array = reduce(np.maximum, np.abs(errors).T)  # NumPy is slow along a short axis.
    return sizes


def _by_misfit(given: Statements, errors: Array, chosen: Array) -> list[int]:
    """The chosen rows, roughly from the least error up.

    Of those with about the same error the largest comes first, since it makes room for the rest.
    """
    rows = ranked(given)
    rows = rows[chosen[rows]]
    misfit = largest(errors[rows])
    share, exponent = np.frexp(misfit)
    return list(rows[np.lexsort((-misfit, np.floor(32 * share), exponent))].tolist())


def _trade(slack: _repair.slack.Slack, kept: Array, rows: list[int]) -> None:
    """Drop a kept row wherever that lets in two others, for as long as a small budget lasts."""
    budget = _ARCS_FOR_TRADES
    blocked: dict[int, list[int]] = {}
    for row in rows:
        if budget <= 0:
            return
        if not kept[row]:
            for blocker in slack.refute(row, budget // 8) or ():
                blocked.setdefault(blocker, []).append(row)
            budget -= slack.work + _ARCS_PER_ROW
    for blocker, waiting in sorted(blocked.items(), key=lambda pair: -len(pair[1])):
        if len(waiting) < 2 or budget <= 0:
            return
        kept[blocker], admitted = False, []
        for row in waiting:
            if not kept[row] and slack.admit(row, max(budget, 0)):
                admitted.append(row)
            budget -= slack.work
        if len(admitted) < 2:
            kept[admitted] = False
        slack.admit(blocker, _UNLIMITED)
        budget -= slack.work
