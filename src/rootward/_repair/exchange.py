"""Under a tolerance, improves small sets by exchanging dropped rows for kept ones.

The multilevel search knows only roughly which rows agree. This local search knows exactly. A move
forces one dropped row in, dropping a row of each loop that refuses it, and then admits whatever
fits again. Moves that lose a little are sometimes accepted, so that it leaves a local minimum.

Each dropped row remembers the chain that refused it, and is tried again only once that is broken.

Invariant: after each move the kept rows hold, and no dropped row could be admitted.
"""

import math
from itertools import count

from .._base.lazy import Array, np
from .._graphs.reproducible import scramble
from . import Slack
from .certificate import certify
from .problem import Assignment, misfits

_LARGEST_SET = 500  # rows. In a larger set, the budget would reach too few of them.
_LARGEST_MISFIT = 2.0**12  # Shifts of this size still resolve an error model's slack.
# These three take random tables of 100 rows to their minimum in all but about one of 300.
_IDLE_MOVES_PER_ROW = 30  # for each dropped row
_TYPICAL_LOSS = 0.5  # that a move may make, in mean weights of a dropped row
_JITTER = 4  # When rows are compared, each weight gains a random share of itself, up to this.
# The work in arcs: for all the sets, which is a fifth of a second in C; the least that is worth
# giving one of them; and what a call costs beside its arcs.
_MOST_ARCS = 2**20
_LEAST_ARCS = 2**14
_ARCS_PER_CALL = 16

_Snapshot = tuple[Array, Array, dict[int, list[int]]]


def exchange_rows(found: Assignment) -> Assignment:
    """Run the local search in each small set that is not proved, on a share of the budget."""
    if not (movable := _movable_rows(found)).any():
        return found
    found, budget, row_sets = found.copy(), _MOST_ARCS, found.problem.row_sets
    slack, rows = found.slack(movable), np.flatnonzero(movable)
    rows = rows[row_sets[rows].argsort(kind="stable")]
    each_set = np.split(rows, np.flatnonzero(np.diff(row_sets[rows])) + 1)
    for done, own_rows in enumerate(each_set):
        if budget <= 0:
            break
        search = _Exchanges(found, slack, own_rows)
        search.run(max(budget // (len(each_set) - done), _LEAST_ARCS))
        budget -= search.work
    return found


def _movable_rows(found: Assignment) -> Array:
    """Flag the rows of the small sets whose repair is not proved the least."""
    given, row_sets = found.base, found.problem.row_sets
    rows: Array = (np.bincount(row_sets) <= _LARGEST_SET)[row_sets] & (given.a != given.b)
    if rows.any():
        rows &= found.kept | (misfits(found.errors()) <= _LARGEST_MISFIT)
    dropped = rows & ~found.kept
    unproved = certify(found, dropped).unproved if dropped.any() else []
    return rows & np.isin(row_sets, row_sets[unproved])


class _Exchanges:
    """The search in one set. It changes `found` in place."""

    def __init__(self, found: Assignment, slack: Slack, rows: Array) -> None:
        self.kept, self.shifts, self.slack, self.rows = found.kept, found.shifts, slack, rows
        self.elements = np.union1d(found.base.a[rows], found.base.b[rows])
        weights = found.problem.weights
        each_weight = [1.0] * len(rows) if weights is None else weights[rows].tolist()
        self.weights: dict[int, float] = dict(zip(rows.tolist(), each_weight, strict=True))
        self.obstacles: dict[int, list[int]] = {}  # per dropped row, the chain that refused it
        self.draws, self.work = count(1), 0

    def run(self, budget: int) -> None:
        """Make moves until they stop gaining or the budget is spent, and leave the best found."""
        for row in self.rows[~self.kept[self.rows]].tolist():
            self._admit(row)
        best, cost = self._snapshot(), self._cost()
        least, idle = cost, 0
        while self.obstacles and self.work < budget:
            if idle > _IDLE_MOVES_PER_ROW * len(self.obstacles):
                break
            before, dropped = self._snapshot(), list(self.obstacles)
            row = dropped[int(self._uniform() * len(dropped))]
            self._force(row)
            new_cost, idle = self._cost(), idle + 1
            if new_cost < least:
                best, least, idle = self._snapshot(), new_cost, 0
            uniform = self._uniform()
            odds = uniform / (1 - uniform)  # Their long tail lets any loss through now and then.
            if new_cost <= cost + _TYPICAL_LOSS * cost / len(dropped) * odds:
                cost = new_cost
            else:
                self._restore(before)
        self._restore(best)

    def _force(self, row: int) -> None:
        """Admit the row at the cost of light ones, and then whatever fits again."""
        removed = []
        while not self._admit(row):
            removed.append(lightest := min(self.obstacles[row], key=self._jittered_weight))
            self.kept[lightest] = False
        broken = set(removed)
        freed = [each for each, chain in self.obstacles.items() if not broken.isdisjoint(chain)]
        for each in sorted(freed + removed, key=self._jittered_weight, reverse=True):
            self._admit(each)

    def _admit(self, row: int) -> bool:
        """Try to admit a row, and remember the chain that refuses it."""
        is_admitted = self.slack.admit(row)
        self.work += self.slack.work + _ARCS_PER_CALL
        if is_admitted:
            self.obstacles.pop(row, None)
        else:
            self.obstacles[row] = self.slack.obstacle or []
        return is_admitted

    def _cost(self) -> float:
        return math.fsum(map(self.weights.__getitem__, self.obstacles))

    def _jittered_weight(self, row: int) -> float:
        """Raise a row's weight at random, so that the same row is not always chosen."""
        return self.weights[row] * (1 + _JITTER * self._uniform())

    def _uniform(self) -> float:
        """Draw the next number between 0 and 1, the same on every run."""
        return scramble(next(self.draws)) / 2**32

    def _snapshot(self) -> _Snapshot:
        return self.kept[self.rows], self.shifts[self.elements], dict(self.obstacles)

    def _restore(self, snapshot: _Snapshot) -> None:
        self.kept[self.rows], self.shifts[self.elements], self.obstacles = snapshot
