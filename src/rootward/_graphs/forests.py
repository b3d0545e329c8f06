"""Spanning forests of chosen rows: their paths, and the rows that lie on no loop."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from .._base.arrays import flag_array, integer_array
from .._base.lazy import Array, np
from .._base.threads import cached_property
from .._forest import Engine
from .._values.storage import NOTHING
from . import bridges, root_forest

# A step up a tree in Python takes about as long as NumPy takes to test this many bridges,
_TESTS_PER_STEP = 64
_STEPS_TO_START = 16  # and to start on them at all.


class RootedForest:
    """Rows with no loop among them, with each tree rooted.

    Per element, `parent` and `row_up` lead towards the root, where both are -1. `place` is its
    number in preorder, so its subtree has the `size` places from its own onwards.
    """

    def __init__(self, n: int, a: Array, b: Array, rows: Array) -> None:
        self.a, self.b = a, b
        self.parent, self.row_up, self.place, self.size = root_forest(n, a, b, rows)

    @classmethod
    def spanning(cls, n: int, a: Array, b: Array) -> RootedForest:
        """Build the forest of the earliest rows that join two trees."""
        return cls(n, a, b, np.flatnonzero(_joins_two_sets(n, a, b)))

    def path(self, x: int, y: int) -> list[int]:
        """List the rows from `x` to `y`, which are in one tree."""
        return [*self.rows_above(x, y), *reversed([*self.rows_above(y, x)])]

    def rows_above(self, x: int, y: int, stops: Array | None = None) -> Iterator[int]:
        """Yield the rows up from `x` until `y` lies below. Each element skips to its `stops`."""
        parent, row_up, place, size = (
            column.data for column in (self.parent, self.row_up, self.place, self.size)
        )
        stop, target = range(len(parent)) if stops is None else stops.data, place[y]
        while (x := stop[x]) >= 0 and not 0 <= target - place[x] < size[x]:
            yield row_up[x]
            x = parent[x]

    def heights(self, rises: Array) -> Array:
        """Give the elements numbers that differ by `rises[row]` along each row of the forest."""
        children = np.flatnonzero(self.parent >= 0)
        rows, first = self.row_up[children], self.place[children]
        steps = np.where(self.b[rows] == children, rises[rows], -rises[rows])
        # A step raises a whole subtree, which is a range of places. So it is added where that
        # begins and taken off where it ends, and the running sum gives the heights.
        places = len(self.place) + 1
        changes = np.bincount(first, steps, places)
        changes -= np.bincount(first + self.size[children], steps, places)
        heights: Array = changes.cumsum(dtype=np.float64)[self.place]
        return heights


class Bridges:
    """Of the chosen rows, those on no loop: each is the only way between its two sides.

    `rows` lists them, ascending. `hanging` flags the elements whose row to their parent is one.
    """

    def __init__(self, n: int, a: Array, b: Array, chosen: Array) -> None:
        rows = np.flatnonzero(chosen)
        tails, heads = a[rows], b[rows]
        spanning = _joins_two_sets(n, tails, heads)
        forest = self.forest = RootedForest(n, a, b, rows[spanning])
        self.hanging = bridges(
            forest.parent, forest.place, forest.size, tails[~spanning], heads[~spanning]
        )
        self.rows = np.sort(forest.row_up[self.hanging]).astype(np.int64)

    def between(self, x: int, y: int) -> Array:
        """Find the bridges that every chain from `x` to `y` crosses, ascending."""
        forest, most = self.forest, _STEPS_TO_START + len(self.rows) // _TESTS_PER_STEP
        walk = chain(forest.rows_above(x, y, self.tops), forest.rows_above(y, x, self.tops))
        if len(rows := sorted(islice(walk, most))) < most:
            return np.array(rows, np.int64)
        # A bridge lies between two elements if just one of them is in the subtree below it.
        start, stop = self._subtrees
        has_x, has_y = ((start <= place) & (place < stop) for place in forest.place[[x, y]])
        return np.asarray(self.rows[has_x != has_y])

    @cached_property
    def tops(self) -> Array:
        """Per element, the nearest one at or above it that hangs from a bridge, or -1."""
        parent, n = self.forest.parent, len(self.hanging)
        inner = np.flatnonzero((parent >= 0) & ~self.hanging)
        blocks = Engine(n, NOTHING, False)
        blocks.union_rows(inner, parent[inner])
        labels, tops = integer_array(blocks.labels()), np.full(n, -1, np.int32)
        tops[labels[self.hanging]] = np.flatnonzero(self.hanging)
        found: Array = tops[labels]
        return found

    @cached_property
    def _subtrees(self) -> tuple[Array, Array]:
        """Per bridge, the range of places below it."""
        forest, place = self.forest, self.forest.place
        start = np.maximum(place[forest.a[self.rows]], place[forest.b[self.rows]])
        size = np.minimum(forest.size[forest.a[self.rows]], forest.size[forest.b[self.rows]])
        return start, start + size


def spanning_rows(n: int, a: Array, b: Array, order: Array) -> Array:
    """List the rows that join two sets when they are taken in this order (Kruskal's method)."""
    return np.asarray(order[_joins_two_sets(n, a[order], b[order])])


def on_loops(n: int, a: Array, b: Array, chosen: Array) -> Array:
    """Flag those of the chosen rows that lie on a loop of chosen rows."""
    flags = chosen.copy()
    flags[Bridges(n, a, b, chosen).rows] = False
    return flags


def confirmed_first(n: int, a: Array, b: Array, kept: Array, ranked: Array) -> tuple[Array, Array]:
    """Flag the kept rows that a loop confirms, and give the ranking with those moved to the top."""
    confirmed = on_loops(n, a, b, kept)
    is_first = confirmed[ranked]
    return confirmed, np.concatenate([ranked[is_first], ranked[~is_first]])


def _joins_two_sets(n: int, a: Array, b: Array) -> Array:
    """Flag the rows whose ends no earlier rows connect."""
    return flag_array(Engine(n, NOTHING, False).union_rows(a, b))
