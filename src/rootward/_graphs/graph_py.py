"""Chosen rows as a graph: each element's arcs, a rooted spanning forest, and short chains."""

from .._base.lazy import Array, np

TURN = 16  # arcs that one end of a search reads at a time: two cache lines in C

BreadthVisit = tuple[int, int, int, int]  # which side came, its depth, from where, by which row


def adjacency(n: int, a: Array, b: Array, rows: Array) -> tuple[Array, Array]:
    """List each element's arcs, in the order of `rows`. Returns `first` and `arcs`.

    Element `x` has `arcs[first[x]:first[x + 1]]`. An arc is its far end and its row, complemented
    if it runs from `b` to `a`. Self-loops are left out.
    """
    rows = rows[a[rows] != b[rows]]
    tails = np.stack([a[rows], b[rows]], axis=1).ravel()
    arcs = np.stack([b[rows], rows, a[rows], ~rows], axis=1).reshape(-1, 2).astype(np.int32)
    first = np.concatenate([[0], np.bincount(tails, minlength=n).cumsum()]).astype(np.int64)
    return first, arcs[tails.argsort(kind="stable")]


def root_forest(n: int, a: Array, b: Array, rows: Array) -> tuple[Array, Array, Array, Array]:
    """Root rows that have no loop, by peeling off leaves.

    Returns, per element: its parent and the row to it, or -1 for a root; its place in preorder; and
    the size of its subtree.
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
    """Flag the elements whose subtree none of the links `a`, `b` leaves, other than roots.

    That is Tarjan's test: the lowest and highest places that the subtree reaches are its own.
    """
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


class Chains:
    """Short chains in an `adjacency`, which it rearranges once rows are removed. Not reentrant.

    The search is breadth-first from both ends. They take turns of a few arcs, so a hub is met
    rather than expanded. A chain is a list of rows, each complemented if it is walked from its `b`
    to its `a`.
    """

    work = 0  # the arcs that the last search looked at

    def __init__(self, first: Array, arcs: Array, rows: int) -> None:
        self.start, self.stop = first[:-1].tolist(), first[1:].tolist()
        self.ends, self.rows = arcs.T.tolist()
        self.removed = bytearray(rows)
        self.piece = [0] * len(self.start)  # Elements of different pieces have no chain.
        self.pieces = 0

    def shortest(self, x: int, y: int, without: int) -> list[int] | None:
        """Find a shortest chain from `x` to `y` that avoids one row, if there is any."""
        return self._search(x, y, without, 2**62)

    def first_found(self, x: int, y: int, limit: int) -> list[int] | None:
        """Find a chain that is about the shortest, or give up after `limit` arcs."""
        return self._search(x, y, -1, limit)

    def remove(self, rows: list[int]) -> None:
        """Leave these rows out of all later searches."""
        for row in rows:
            self.removed[row] = True

    def _search(self, x: int, y: int, without: int, limit: int) -> list[int] | None:
        """Search from both ends. If `without` is -1, the first chain that is found will do."""
        self.work = 0
        if x == y or self.piece[x] != self.piece[y]:
            return [] if x == y else None
        start, stop, ends, rows, removed = self.start, self.stop, self.ends, self.rows, self.removed
        seen: dict[int, BreadthVisit] = {x: (0, 0, -1, 0), y: (1, 0, -1, 0)}
        queues, heads, cursors, spent = [[x], [y]], [0, 0], [start[x], start[y]], [0, 0]
        depths, length, meeting = [0, 0], 0, (0, 0, 0)
        while self.work < limit:
            # A chain that is still unseen is longer than the two searches are deep.
            if length and (without < 0 or length <= depths[0] + depths[1] + 1):
                break
            side = int(spent[1] < spent[0])
            queue, depth = queues[side], depths[side] + 1
            here = queue[heads[side]]
            turn = range(cursors[side], min(cursors[side] + TURN, stop[here]))
            for arc in turn:
                there, row = ends[arc], rows[arc]
                plain = row if row >= 0 else ~row
                if removed[plain]:  # Take the arc out of its element's range for good.
                    ends[arc], rows[arc] = ends[start[here]], rows[start[here]]
                    start[here] += 1
                elif plain == without:
                    pass
                elif (visit := seen.get(there)) is None:
                    seen[there] = side, depth, here, row
                    queue.append(there)
                elif visit[0] != side and (not length or depth + visit[1] < length):
                    length = depth + visit[1]
                    meeting = (there, ~row, here) if side else (here, row, there)
            cursors[side] = turn.stop
            spent[side] += len(turn) + 1
            self.work += len(turn) + 1
            if turn.stop == stop[here]:
                heads[side] += 1
                if heads[side] == len(queue):
                    if not length and without < 0:  # This side is cut off: remember that.
                        self.pieces += 1
                        for element in queue:
                            self.piece[element] = self.pieces
                    break
                cursors[side], depths[side] = start[queue[heads[side]]], seen[queue[heads[side]]][1]
        return _joined(seen, *meeting) if length else None


def _joined(seen: dict[int, BreadthVisit], x: int, row: int, y: int) -> list[int]:
    """Join the ways back from `x` and from `y`, which `row` links, into one chain."""
    chain = [row]
    while seen[x][1]:
        _, _, x, row = seen[x]
        chain.append(row)
    chain.reverse()
    while seen[y][1]:
        _, _, y, row = seen[y]
        chain.append(~row)
    return chain
