"""Shortest chains of a repair's kept rows, for any number of questions from any thread.

The search from both ends must read all of one hub's rows to be sure that it has no shorter way to
another. So the chain between two hubs is found once, and a question whose ends have little but hubs
around them is answered from those chains.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from .._base.lazy import Array, np
from .._graphs import Chains, adjacency

_Kernel = TypeVar("_Kernel")

_HUB_DEGREE = 256  # Reading fewer rows takes no longer than the rest of a question.
_NEARBY = 64  # arcs that are read around each end: a small part of what one hub has
_MOST_HUB_PAIRS = 64  # for one question, each of which may need a search of its own


class ShortestChains:
    """The search. A chain is a list of rows, each complemented if it is walked from `b` to `a`."""

    def __init__(self, n: int, a: Array, b: Array, kept: Array) -> None:
        self.first, self.arcs = adjacency(n, a, b, np.flatnonzero(kept))
        self.rows, degrees = len(kept), np.diff(self.first)
        self.hubs = set(np.flatnonzero(degrees > _HUB_DEGREE).tolist())
        self._between_hubs: dict[tuple[int, int], list[int] | None] = {}
        self._idle: list[Chains] = []

    def between(self, x: int, y: int, without: int) -> list[int] | None:
        """Find a shortest chain from `x` to `y` that avoids one row, if there is any."""
        chain = self._by_way_of_hubs(x, y, without) if len(self.hubs) > 1 else None
        return self._search(x, y, without) if chain is None else chain

    def _search(self, x: int, y: int, without: int) -> list[int] | None:
        """Search from both ends, in the kernel."""
        with borrowed(self._idle, lambda: Chains(self.first, self.arcs, self.rows)) as chains:
            return chains.shortest(x, y, without)

    def _by_way_of_hubs(self, x: int, y: int, without: int) -> list[int] | None:
        """Piece a shortest chain together from those between hubs, or return None if unsure."""
        (from_x, reach_x), (from_y, reach_y) = self._nearby(x, without), self._nearby(y, without)
        pairs = [(p, q) for p in from_x if p in self.hubs for q in from_y if q in self.hubs]
        if len(pairs) > _MOST_HUB_PAIRS:
            return None
        chains = [from_x[y]] if y in from_x else []
        for p, q in pairs:
            if (p, q) not in self._between_hubs:
                self._between_hubs[p, q] = self._search(p, q, without=self.rows)
            if (middle := self._between_hubs[p, q]) is not None:
                chains.append(from_x[p] + middle + [~step for step in reversed(from_y[q])])
        # A chain that was not tried leaves the reach of one end before it meets a hub.
        length = min(min(map(len, chains), default=0), min(reach_x, reach_y) + 1)
        shortest = (chain for chain in chains if len(chain) == length)
        return next((x for x in shortest if without not in x and ~without not in x), None)

    def _nearby(self, x: int, without: int) -> tuple[dict[int, list[int]], float]:
        """Find shortest chains from `x` that pass no hub, and up to what length that is all."""
        chains: dict[int, list[int]] = {x: []}
        queue, arcs_left = [x], _NEARBY
        for here in queue:
            if here in self.hubs:
                continue
            start, stop = self.first[here : here + 2].tolist()
            if (arcs_left := arcs_left - (stop - start)) < 0:
                return chains, len(chains[here])
            for there, step in self.arcs[start:stop].tolist():
                if there not in chains and without not in (step, ~step):
                    chains[there] = [*chains[here], step]
                    queue.append(there)
        return chains, math.inf


@contextmanager
def borrowed(idle: list[_Kernel], make: Callable[[], _Kernel]) -> Iterator[_Kernel]:
    """Lend an idle kernel, or a new one, since each serves one thread at a time."""
    try:
        kernel = idle.pop()
    except IndexError:
        kernel = make()
    yield kernel
    idle.append(kernel)  # Not after an interruption, which may have left it half way.
