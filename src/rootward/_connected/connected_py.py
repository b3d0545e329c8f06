"""The connected components of a graph, on the pure forest. Twin of connected_c."""

from .._base.lazy import Array, np
from .._forest.engine_py import Engine
from .._values.storage import NOTHING

USES_THREADS = False


class GrowingGraph:
    """A graph that is given a batch of pairs at a time, and keeps none of them."""

    def __init__(self) -> None:
        self._forest = Engine(0, NOTHING, False)

    def link(self, count: int, a: Array, b: Array) -> None:
        """Grow to the elements `0..count-1`, and join the pairs.

        The columns are both int32 or both int64. An element out of range is an `IndexError`.
        """
        self._forest.grow(count - self._forest.count)
        self._forest.union_rows(a, b)

    def labels(self) -> Array:
        """Label each element's set as int32, by lowest element. This is the last call."""
        return np.array(self._forest.labels(), np.int32)


def of_pairs(count: int, a: Array, b: Array) -> Array:
    """Label the elements of a graph that is given in one batch."""
    graph = GrowingGraph()
    graph.link(count, a, b)
    return graph.labels()


def of_adjacency(starts: Array, neighbours: Array) -> Array:
    """Label a graph in compressed rows: x is joined to `neighbours[starts[x]:starts[x + 1]]`."""
    count, degrees = len(starts) - 1, np.diff(starts)
    if starts[0] < 0 or starts[-1] > len(neighbours) or (degrees < 0).any():
        raise IndexError("the rows' starts are out of order")
    rows = np.repeat(np.arange(count, dtype=neighbours.dtype), degrees)
    return of_pairs(count, rows, neighbours[starts[0] : starts[-1]])
