"""A lower bound on the cost of any repair: a packing of loops that cannot be true.

Every repair drops a row of each such loop. Give each loop a share of weight, so that the shares
through a row never exceed its own: then no repair costs less than their sum. This is a feasible
point of the dual of the linear relaxation, and it is built greedily. Each loop is one dropped row
and a chain of kept ones, and takes the least weight that is left on any of them. With weights, rows
that have much left are searched first (capacity scaling), or light ones would use up the work.

Invariant: the shares through a row, added exactly, are at most its weight.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from .._base.lazy import Array, np
from .._graphs import Chains, adjacency
from .problem import Assignment, Problem

# The arcs that the searches may look at, which keeps them near-linear. 64 for each row find 99.9%
# of the loops in a random graph of 10⁶ rows with 1% wrong. The search by slack has a heap to pay.
_SHORT_ARCS_PER_ROW = 64
_TIGHT_ARCS_PER_ROW = 8
_ARCS_ANYWAY = 2**20
# Iterative deepening: the arcs for one search in the first round, which suffice in a grid; the
# factor for each next round; and the share of the budget that one round may spend in vain.
_FIRST_LIMIT = 32
_DEEPENING = 12
_MOST_WASTE = 1 / 16
# Capacity scaling: each phase takes in rows with an eighth as much left. The last takes them all.
_SCALING = 8
_MOST_PHASES = 5

# For a dropped row and a limit on the work: the rows of a chain that contradicts it, and the work.
ChainSearch = Callable[[int, int], tuple[list[int] | None, int]]


@dataclass
class Certificate:
    loops: list[list[int]]  # each a dropped row, then a chain from its `a` to its `b`
    shares: list[float]
    unproved: list[int]  # the dropped rows with weight left over; none in a proof


def certify(found: Assignment, wanted: Array) -> Certificate:
    """Pack loops through those of the dropped rows that are flagged in `wanted`."""
    packing = _Packing(found.problem, found.kept, wanted)
    if found.problem.has_tolerance:
        found = provable(found)
        packing.add_short_loops(Misclosures(found).contradicts)
        packing.add_tight_loops(found)
    elif found.problem.has_plain_equality:
        packing.add_short_loops(_always_contradicts)
    return packing.certificate()


def count_off_short_loops(problem: Problem, kept: Array) -> int:
    """Count the dropped rows that a packing of short loops leaves over.

    This guides the search, and proves nothing: under a tolerance, a loop may not be contradictory.
    """
    packing = _Packing(problem, kept, ~kept)
    packing.add_short_loops(_always_contradicts)
    return len(packing.certificate().unproved)


def _always_contradicts(row: int, chain: list[int]) -> bool:
    """Accept any chain: with no tolerance, each gives what the values imply."""
    return True


def provable(found: Assignment) -> Assignment:
    """Give an assignment the errors that a proof may rest on."""
    return replace(found, base_errors=found.problem.errors(found.base, provable=True))


class Misclosures:
    """Tells whether a loop is off by more than its rows' bounds add up to."""

    def __init__(self, found: Assignment) -> None:
        self.columns = [memoryview(column) for column in found.errors().T]
        self.low, self.high = found.problem.bounds

    def contradicts(self, row: int, chain: list[int]) -> bool:
        """Tell whether a chain leaves a row no room. Rows walked backwards are complemented."""
        forwards = sum(step >= 0 for step in chain)
        backwards = len(chain) - forwards + 1  # The loop comes home along `row`.
        # Around a true loop the errors cancel. Each may lie in -low..high, or in -high..low if its
        # row is walked backwards, so the loop's misclosure must lie between the sums of those.
        least = -forwards * self.high - backwards * self.low
        most = forwards * self.low + backwards * self.high
        for errors in self.columns:
            steps = (errors[step] if step >= 0 else -errors[~step] for step in chain)
            if not least <= errors[row] - math.fsum(steps) <= most:
                return True
        return False


class _Packing:
    """The loops so far with their shares, and the weight that is `left` on each row."""

    def __init__(self, problem: Problem, kept: Array, wanted: Array) -> None:
        self.given, self.kept, self.wanted = problem.given, kept, np.flatnonzero(wanted)
        self.is_weighted = problem.weights is not None
        self.left = np.ones(len(kept)) if problem.weights is None else problem.weights.copy()
        self.loops: list[tuple[list[int], float]] = []

    def certificate(self) -> Certificate:
        self.loops.sort()
        loops, shares = [loop for loop, _ in self.loops], [share for _, share in self.loops]
        return Certificate(loops, shares, self._pending(0))

    def add_short_loops(self, contradicts: Callable[[int, list[int]], bool]) -> None:
        """Pack loops by breadth-first search, since a short loop uses up few rows."""
        given, tails, heads = self.given, self.given.a.data, self.given.b.data

        def search(row: int, limit: int) -> tuple[list[int] | None, int]:
            chain = chains.first_found(tails[row], heads[row], limit)
            if chain is None or not contradicts(row, chain):
                return None, chains.work
            return [step if step >= 0 else ~step for step in chain], chains.work

        for floor in self._floors():
            if pending := self._pending(floor):
                usable = np.flatnonzero(self.kept & (self.left > floor))
                graph = adjacency(given.n, given.a, given.b, usable)
                chains = Chains(*graph, len(given.a))
                self._pack(pending, floor, search, chains.remove, _SHORT_ARCS_PER_ROW)

    def add_tight_loops(self, found: Assignment) -> None:
        """Pack loops by least slack, since a longer chain may leave less room than the shortest."""
        if not (pending := self._pending(0)):
            return
        usable = self.kept & (self.left > 0)
        slack = replace(found, kept=usable).slack(usable)

        def search(row: int, limit: int) -> tuple[list[int] | None, int]:
            return slack.refute(row, limit), slack.work

        self._pack(pending, 0, search, lambda rows: usable.put(rows, False), _TIGHT_ARCS_PER_ROW)

    def _floors(self) -> list[float]:
        """List, for each phase, the weight that a row must have more than, to take part."""
        if not self.is_weighted:
            return [0]
        heaviest = float(self.left[self.wanted].max(initial=0))
        return [*(heaviest / _SCALING**phase for phase in range(1, _MOST_PHASES)), 0]

    def _pending(self, floor: float) -> list[int]:
        """List the wanted rows that have more weight left than the floor."""
        return list(self.wanted[self.left[self.wanted] > floor].tolist())

    def _pack(
        self,
        pending: list[int],
        floor: float,
        search: ChainSearch,
        remove: Callable[[list[int]], None],
        arcs_per_row: int,
    ) -> None:
        """Give each pending row loops until it is down to the floor, the quickest to find first."""
        budget, limit = _ARCS_ANYWAY + arcs_per_row * len(self.kept), _FIRST_LIMIT
        left = self.left.data
        while pending and budget > 0:
            cut_short, wasted, untried = [], 0, iter(pending)
            for row in untried:
                while left[row] > floor:
                    chain, work = search(row, limit)
                    budget -= work
                    if chain is None:
                        break
                    remove(self._take([row, *chain], floor))
                if left[row] > floor and work >= limit:
                    cut_short.append(row)
                    wasted += work
                if wasted > _MOST_WASTE * budget:  # The rest would fare no better at this limit.
                    break
            pending, limit = [*cut_short, *untried], min(limit * _DEEPENING, budget)

    def _take(self, loop: list[int], floor: float) -> list[int]:
        """Give the loop its share, and return the rows that this brings down to the floor."""
        left: memoryview[float] = self.left.data  # type: ignore[assignment]
        share, used_up = min(map(left.__getitem__, loop)), []
        for row in loop:
            rest = left[row] - share
            if left[row] - rest < share:  # The subtraction rounded up.
                rest = math.nextafter(rest, 0)
            if rest <= floor:
                used_up.append(row)
            left[row] = rest
        self.loops.append((loop, share))
        return used_up
