"""Lets dropped rows back in wherever moving the values makes room for them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from .. import _repair
from .._columns.results import Array
from .judging import along_rows, ranked

if TYPE_CHECKING:
    from .._forest.statements import Statements

UNLIMITED = 2**62

# The work allowed in sets that are known to need a repair, which keeps it near-linear.
_ARCS_PER_ROW = 64
_ARCS_ANYWAY = 2**20
_ARCS_FOR_TRADES = 2**17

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
        graph = _repair.graph.adjacency(self.base.n, a, b, np.flatnonzero(eligible))
        return _repair.slack.Slack(graph, a, b, self.base_errors, self.moves, self.kept, *bounds)


def admitted(fit: Fit, bounds: Bounds) -> Fit:
    """With each dropped row that there is room for. Those that fit best go first."""
    errors, labels = fit.errors(), fit.base.labels
    sizes, sets = np.bincount(labels), labels[fit.base.a]
    # No loop is longer than its set, and each row of it has only so much slack.
    hopeless = (largest(errors) > sizes[sets] * sum(bounds)) & ~fit.kept
    if not (rows := by_misfit(fit.base, errors, ~fit.kept & ~hopeless)):
        return fit
    fit = replace(fit, moves=fit.moves.copy(), kept=fit.kept.copy())
    slack, budget = fit.slack(~hopeless, bounds), _ARCS_ANYWAY + _ARCS_PER_ROW * len(errors)
    refuted = set(sets[hopeless].tolist())
    for done, (row, label) in enumerate(zip(rows, sets[rows].tolist(), strict=True)):
        if label in refuted:
            slack.admit(row, _ARCS_PER_ROW + 8 * max(budget, 0) // (len(rows) - done + 8))
            budget -= slack.work
        elif not slack.admit(row, UNLIMITED):
            refuted.add(label)
    _trade(slack, fit.kept, rows)
    return fit


def within(errors: Array, bounds: Bounds) -> Array:
    holding: Array = reduce(np.logical_and, ((errors >= -bounds[0]) & (errors <= bounds[1])).T)
    return holding


def largest(errors: Array) -> Array:
    sizes: Array = reduce(np.maximum, np.abs(errors).T)  # NumPy is slow along a short axis.
    return sizes


def by_misfit(given: Statements, errors: Array, chosen: Array) -> list[int]:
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
        slack.admit(blocker, UNLIMITED)
        budget -= slack.work
