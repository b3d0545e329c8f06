"""Loops that cannot be true and share no row. Every repair drops a row of each."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .. import _repair
from .._columns.results import Array

# The searches stop after this much work, which keeps them near-linear.
_ARCS_PER_ROW = 64
_TIGHT_ARCS_PER_ROW = 8
_ARCS_ANYWAY = 2**20
_FIRST_LIMIT = 32
_GROWTH = 12

# For a wrong row and a limit on the work: its loop if one was found, and the work done.
Search = Callable[[int, int], tuple[list[int] | None, int]]


def short_loops(
    n: int, a: Array, b: Array, kept: Array, contradicts: Callable[[int, list[int]], bool]
) -> list[list[int]]:
    """A wrong row and a short chain of kept ones, for as many as can have one to themselves."""
    graph = _repair.graph.adjacency(n, a, b, np.flatnonzero(kept))
    chains, tails, heads = _repair.chains.Chains(*graph, len(a)), a.data, b.data

    def search(row: int, limit: int) -> tuple[list[int] | None, int]:
        chain = chains.first_found(tails[row], heads[row], limit)
        if chain is None or not contradicts(row, chain):
            return None, chains.work
        chains.remove(rows := [step if step >= 0 else ~step for step in chain])
        return [row, *rows], chains.work

    return _shortest_first(np.flatnonzero(~kept).tolist(), search, _ARCS_PER_ROW * len(a))


def tight_loops(slack: _repair.slack.Slack, unused: Array, rows: list[int]) -> list[list[int]]:
    """The same under a tolerance, where a longer chain may leave less room than the shortest.

    `unused` is the array of rows that bind in `slack`.
    """

    def search(row: int, limit: int) -> tuple[list[int] | None, int]:
        chain = slack.refute(row, limit)
        if chain is None:
            return None, slack.work
        unused[chain] = False
        return [row, *chain], slack.work

    return _shortest_first(rows, search, _TIGHT_ARCS_PER_ROW * len(unused))


def _shortest_first(pending: list[int], search: Search, budget: int) -> list[list[int]]:
    """Short loops use up few rows, so the searches get more room in each round."""
    loops, limit, budget = [], _FIRST_LIMIT, budget + _ARCS_ANYWAY
    while pending and budget > 0:
        cut_short, wasted, rows = [], 0, iter(pending)
        for row in rows:
            loop, work = search(row, limit)
            budget -= work
            if loop:
                loops.append(loop)
            elif work >= limit:
                cut_short.append(row)
                wasted += work
            if 16 * wasted > budget:  # The rest would fare no better with so little room.
                break
        pending, limit = [*cut_short, *rows], min(limit * _GROWTH, budget)
    return loops
