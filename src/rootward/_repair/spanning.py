"""The spanning forest of a solution's accepted statements, rooted with no loop in Python.

A tour walks each tree, crossing every edge twice. A subtree is then one stretch of the tour, and
a path's highest point is the shallowest one between visits to its two ends.
"""

import numpy as np

from .._columns.results import Array
from ..relations import Relations


class SpanningForest:
    def __init__(self, n: int, a: Array, b: Array) -> None:
        edges = len(a)
        # Arc i runs from a[i] to b[i], and arc i + edges runs back.
        tails, heads = np.concatenate([a, b]), np.concatenate([b, a])
        times = _tour_times(n, tails)
        forward = times[:edges] < times[edges:]
        self._entered = np.minimum(times[:edges], times[edges:])
        self._left = np.maximum(times[:edges], times[edges:])

        steps = np.full(2 * edges, -1, np.int64)
        steps[self._entered] = 1
        self._depth_at = np.cumsum(steps)
        self._visit = np.zeros(n, np.int64)
        self._visit[heads] = times

        children = np.where(forward, b, a)
        self._parent = np.zeros(n, np.int64)
        self._parent[children] = np.where(forward, a, b)
        self._edge_up = np.zeros(n, np.int64)
        self._edge_up[children] = np.arange(edges)

    def path(self, a: int, b: int) -> list[int]:
        """The edges from `a` to `b`, two different elements of one tree."""
        parent, edge_up = self._parent.data, self._edge_up.data
        lead = int(self._depth_at[self._visit[a]] - self._depth_at[self._visit[b]])
        rising, falling = [], []
        while a != b:
            if lead > 0:
                rising.append(edge_up[a])
                a, lead = parent[a], lead - 1
            else:
                falling.append(edge_up[b])
                b, lead = parent[b], lead + 1
        return rising + falling[::-1]

    def loads(self, a: Array, b: Array, weights: Array) -> Array:
        """Per edge, the sum of the weights of the paths from `a` to `b` that cross it."""
        apart = a != b
        first, last, weights = self._visit[a[apart]], self._visit[b[apart]], weights[apart]
        first, last = np.minimum(first, last), np.maximum(first, last)
        marks = np.zeros(len(self._depth_at), np.int64)
        np.add.at(marks, first, weights)
        np.add.at(marks, last, weights)
        np.add.at(marks, self._shallowest(first, last), -2 * weights)
        before = np.cumsum(marks) - marks
        loads: Array = before[self._left] - before[self._entered]
        return loads

    def _shallowest(self, first: Array, last: Array) -> Array:
        """A time of least depth in each range, from a sparse table kept one level at a time."""
        least = self._depth_at << 32 | np.arange(len(self._depth_at))
        levels = np.frexp(last - first + 1)[1].astype(np.int8) - 1
        found = np.empty(len(first), np.int64)
        for level in range(int(levels.max(initial=-1)) + 1):
            width = 1 << level
            asked = np.flatnonzero(levels == level)
            found[asked] = np.minimum(least[first[asked]], least[last[asked] + 1 - width])
            least = np.minimum(least[:-width], least[width:])
        return found & 0xFFFFFFFF


def _tour_times(n: int, tails: Array) -> Array:
    """When each arc is walked, with the trees' tours laid end to end."""
    arcs = np.arange(len(tails))
    # Sorting packed pairs is several times faster than a stable argsort.
    by_tail = np.sort(tails.astype(np.int64) << 32 | arcs) & 0xFFFFFFFF
    degrees = np.bincount(tails, minlength=n)
    degrees = degrees[degrees > 0]
    ends = np.cumsum(degrees)
    following = arcs + 1
    following[ends - 1] = ends - degrees
    next_around = np.empty_like(arcs)
    next_around[by_tail] = by_tail[following]
    successors = np.roll(next_around, len(arcs) // 2)  # After an arc: the one beside its reverse.

    # "My successor comes one after me" is itself a set of statements. Each tour's last one
    # closes a loop and is dropped as a conflict.
    order = Relations(len(arcs))
    order.relate_many(arcs, successors, np.broadcast_to(np.int64(1), len(arcs)))
    tours = order.labels()
    lengths = np.bincount(tours)
    times: Array = (np.cumsum(lengths) - lengths)[tours] + order.values() % lengths[tours]
    return times
