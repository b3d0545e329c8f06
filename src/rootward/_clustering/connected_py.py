"""The connected components of a graph, on the pure forest. Twin of connected_c."""

import numpy as np

from .._base.lazy import Array
from .._forest.engine_py import Engine
from .._values.storage import NOTHING

USES_THREADS = False


def of_pairs(count: int, a: Array, b: Array) -> Array:
    """The set of each of the elements `0..count-1` as int32, numbered by lowest element.

    The columns are both int32 or both int64. An element out of range is an `IndexError`.
    """
    forest = Engine(count, NOTHING, False)
    forest.union_rows(a, b)
    return np.array(forest.labels(), np.int32)


def of_adjacency(starts: Array, neighbours: Array) -> Array:
    """The same for compressed rows: x is joined to `neighbours[starts[x]:starts[x + 1]]`."""
    count, degrees = len(starts) - 1, np.diff(starts)
    if starts[0] < 0 or starts[-1] > len(neighbours) or (degrees < 0).any():
        raise IndexError("the rows' starts are out of order")
    rows = np.repeat(np.arange(count, dtype=neighbours.dtype), degrees)
    return of_pairs(count, rows, neighbours[starts[0] : starts[-1]])
