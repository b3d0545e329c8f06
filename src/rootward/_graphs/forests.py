"""Spanning forests of chosen rows: their paths, and the rows that lie on no loop."""

from __future__ import annotations

from .._base.arrays import flag_array, integer_array
from .._base.lazy import Array, np
from .._base.threads import cached_property
from .._forest import Engine
from .._values.storage import NOTHING
from . import bridges, root_forest


class RootedForest:
    """Rows with no loop among them, with each tree rooted."""

    def __init__(self, n: int, a: Array, b: Array, rows: Array) -> None:
        self.a, self.b = a, b
        self.parent, self.row_up, self.place, self.size = root_forest(n, a, b, rows)

    @classmethod
    def spanning(cls, n: int, a: Array, b: Array) -> RootedForest:
        """Of all the rows, the earliest that join two trees."""
        return cls(n, a, b, np.flatnonzero(_joins_two_sets(n, a, b)))

    def path(self, x: int, y: int) -> list[int]:
        """The rows from `x` to `y`, which are in one tree."""
        return self.rows_above(x, y) + self.rows_above(y, x)[::-1]

    def rows_above(self, x: int, y: int, stops: Array | None = None) -> list[int]:
        """The rows up from `x` until `y` lies below. `stops` skips ahead from each element."""
        parent, row_up, place, size = (
            column.data for column in (self.parent, self.row_up, self.place, self.size)
        )
        stop = range(len(parent)) if stops is None else stops.data
        rows, target = [], place[y]
        while (x := stop[x]) >= 0 and not 0 <= target - place[x] < size[x]:
            rows.append(row_up[x])
            x = parent[x]
        return rows

    def heights(self, rises: Array) -> Array:
        """Numbers for the elements that differ by `rises[row]` along each row of the forest."""
        children = np.flatnonzero(self.parent >= 0)
        rows, first = self.row_up[children], self.place[children]
        steps = np.where(self.b[rows] == children, rises[rows], -rises[rows])
        places = len(self.place) + 1
        changes = np.bincount(first, steps, places)
        changes -= np.bincount(first + self.size[children], steps, places)
        heights: Array = changes.cumsum(dtype=np.float64)[self.place]
        return heights


class Bridges:
    """Of the chosen rows, those on no loop: each is the only way between its two sides."""

    def __init__(self, n: int, a: Array, b: Array, chosen: Array) -> None:
        rows = np.flatnonzero(chosen)
        tails, heads = a[rows], b[rows]
        spanning = _joins_two_sets(n, tails, heads)
        forest = self.forest = RootedForest(n, a, b, rows[spanning])
        self.hanging = bridges(
            forest.parent, forest.place, forest.size, tails[~spanning], heads[~spanning]
        )
        self.rows = np.sort(forest.row_up[self.hanging]).astype(np.int64)

    def between(self, x: int, y: int) -> list[int]:
        """The bridges that every chain from `x` to `y` crosses, ascending."""
        return sorted(
            self.forest.rows_above(x, y, self.tops) + self.forest.rows_above(y, x, self.tops)
        )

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


def spanning_rows(n: int, a: Array, b: Array, order: Array) -> Array:
    """The rows that join two sets when they are taken in this order (Kruskal's method)."""
    return np.asarray(order[_joins_two_sets(n, a[order], b[order])])


def on_loops(n: int, a: Array, b: Array, chosen: Array) -> Array:
    """Flags for those of the flagged rows that lie on a loop of flagged rows."""
    flags = chosen.copy()
    flags[Bridges(n, a, b, chosen).rows] = False
    return flags


def confirmed_first(n: int, a: Array, b: Array, kept: Array, ranked: Array) -> tuple[Array, Array]:
    """The kept rows that a loop confirms, as flags; and the ranking with those moved to the top."""
    confirmed = on_loops(n, a, b, kept)
    is_first = confirmed[ranked]
    return confirmed, np.concatenate([ranked[is_first], ranked[~is_first]])


def _joins_two_sets(n: int, a: Array, b: Array) -> Array:
    return flag_array(Engine(n, NOTHING, False).union_rows(a, b))
