"""Chosen rows as a graph: each element's arcs, and a spanning forest with its roots."""

import numpy as np

from .._base.lazy import Array


def adjacency(n: int, a: Array, b: Array, rows: Array) -> tuple[Array, Array]:
    """`first` and `arcs`: element `x` has `arcs[first[x]:first[x + 1]]`, in the order of `rows`.

    An arc is its far end and its row, complemented if it runs from `b` to `a`. No self-loops.
    """
    rows = rows[a[rows] != b[rows]]
    tails = np.stack([a[rows], b[rows]], axis=1).ravel()
    arcs = np.stack([b[rows], rows, a[rows], ~rows], axis=1).reshape(-1, 2).astype(np.int32)
    first = np.concatenate([[0], np.bincount(tails, minlength=n).cumsum()]).astype(np.int64)
    return first, arcs[tails.argsort(kind="stable")]


def root_forest(n: int, a: Array, b: Array, rows: Array) -> tuple[Array, Array, Array, Array]:
    """For rows with no loop, per element: its parent, the row to it, its place, and its size.

    Roots have the parent and row -1. A subtree takes `size` places, starting with its top's.
    """
    # The XOR of an element's neighbours is its parent once its children are gone.
    degree, parent, row_up, size, place = [0] * n, [0] * n, [0] * n, [1] * n, [0] * n
    for row, x, y in zip(rows.tolist(), a[rows].tolist(), b[rows].tolist(), strict=True):
        for here, there in (x, y), (y, x):
            degree[here] += 1
            parent[here] ^= there
            row_up[here] ^= row
    leaves = [x for x in range(n) if degree[x] <= 1]
    taken = 0
    for x in leaves:
        if not degree[x]:
            parent[x] = row_up[x] = -1
            place[x], taken = taken, taken + size[x]
            continue
        up = parent[x]
        place[x] = size[up]
        size[up] += size[x]
        parent[up] ^= x
        row_up[up] ^= row_up[x]
        degree[up] -= 1
        if degree[up] == 1:
            leaves.append(up)
    for x in reversed(leaves):
        if parent[x] >= 0:
            place[x] += place[parent[x]]
    parents, rows_up, places, sizes = np.array([parent, row_up, place, size], np.int32)
    return parents, rows_up, places, sizes


def bridges(parent: Array, place: Array, size: Array, a: Array, b: Array) -> Array:
    """Per element, whether it has a parent and none of the links `a`, `b` leaves its subtree."""
    low, high = place.copy(), place.copy()
    for here, there in (a, b), (b, a):
        np.minimum.at(low, here, place[there])
        np.maximum.at(high, here, place[there])
    lowest, highest, parents = low.tolist(), high.tolist(), parent.tolist()
    for x in place.argsort()[::-1].tolist():
        if (up := parents[x]) >= 0:
            lowest[up] = min(lowest[up], lowest[x])
            highest[up] = max(highest[up], highest[x])
    closed: Array = (parent >= 0) & (place == lowest) & (place + size > highest)
    return closed
