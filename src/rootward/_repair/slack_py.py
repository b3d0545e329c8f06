"""Rows that each allow some error, and the shifts that make room for them.

These are difference constraints, so this is a problem of shortest paths. It has no solution exactly
if some loop has negative length. `lower` settles all the rows of a graph at once, and `Slack` adds
one at a time.
"""

from collections import deque
from heapq import heappop, heappush
from math import inf

from .._base.lazy import Array

DETACHED = -1  # the depth of an element that is in no tree
Visit = tuple[float, int, int]  # the slack on the way here, from where, by which row
UNLIMITED = 2**62  # as a limit on the arcs of one search


def lower(
    graph: tuple[Array, Array],
    errors: Array,
    shifts: Array,
    low: float,
    high: float,
    starts: Array,
    labels: Array,
    refuted: Array,
) -> None:
    """Lower `shifts` in place until `-low <= errors[r] + shifts[b] - shifts[a] <= high`.

    `starts` lists, once each, the ends of the rows that do not hold yet. A set with a negative loop
    is flagged in `refuted`, by its label, and its shifts then mean nothing.

    The method is Bellman and Ford's, with Tarjan's subtree disassembly (1981): when an element
    falls, those that it had dragged down leave the tree of shortest paths, since each is about to
    fall again. That spares their scans, and finds a negative loop the moment that it closes. It is
    quadratic at worst, and takes a few passes in practice.
    """
    first, (ends, rows) = graph[0].tolist(), graph[1].T.tolist()
    error, shift, label, n = errors.tolist(), shifts.tolist(), labels.tolist(), len(shifts)
    # Each tree is a ring in preorder, so a subtree is the deeper elements that follow its top.
    depth, after, before = [0] * n, list(range(n)), list(range(n))
    queue, queued, is_refuted = deque(starts.tolist()), bytearray(n), refuted.data
    for x in queue:
        queued[x] = True
    while queue:
        x = queue.popleft()
        queued[x] = False
        if depth[x] == DETACHED or is_refuted[label[x]]:
            continue
        for arc in range(first[x], first[x + 1]):
            y, row = ends[arc], rows[arc]
            ceiling = shift[x] + (high - error[row] if row >= 0 else low + error[~row])
            if depth[y] == DETACHED:
                if not ceiling <= shift[y]:  # Rounding may have absorbed the fall that it awaits.
                    continue
            elif not ceiling < shift[y]:
                continue
            else:
                beyond = after[y]
                while depth[beyond] > depth[y]:
                    depth[beyond], beyond = DETACHED, after[beyond]
                after[before[y]], before[beyond] = beyond, before[y]
                if depth[x] == DETACHED:  # `y` had dragged `x` down, and `x` now drags `y`.
                    is_refuted[label[x]] = True
                    break
            shift[y], depth[y] = ceiling, depth[x] + 1
            before[y], after[y] = x, after[x]
            before[after[x]] = y
            after[x] = y
            if not queued[y]:
                queued[y] = True
                queue.append(y)
    shifts[:] = shift


class Slack:
    """Row `r` holds if `-low <= errors[r] + shifts[b[r]] - shifts[a[r]] <= high`, in each column.

    Only the `active` rows bind, and they hold already. `active` and `shifts` are changed in place.

    To bring a row within its bounds, one end must fall and the other rise, each dragging along the
    neighbours whose rows have too little slack. Two searches by Dijkstra's method find those
    neighbours. If they meet, their loop cannot be true.
    """

    work = 0  # the arcs that the last call looked at
    obstacle: list[int] | None = None  # the chain for which `admit` last refused a row, if any

    def __init__(
        self,
        graph: tuple[Array, Array],
        a: Array,
        b: Array,
        errors: Array,
        shifts: Array,
        active: Array,
        low: float,
        high: float,
    ) -> None:
        self.first, (self.ends, self.rows) = graph[0].tolist(), graph[1].T.tolist()
        self.a, self.b, self.active = a.data, b.data, active.data
        self.errors: list[list[float]] = errors.T.tolist()
        self.shifts = [memoryview(column) for column in shifts.T]
        self.low, self.high = low, high

    def admit(self, row: int, limit: int = UNLIMITED) -> bool:
        """Make the row hold and bind, if that can be done within `limit` arcs."""
        self.work = 0
        for dim in range(len(self.shifts)):
            self.obstacle = self._search(row, dim, limit, True)
            if self.obstacle is not None or self.work >= limit:
                return False
        self.active[row] = True
        return True

    def refute(self, row: int, limit: int = UNLIMITED) -> list[int] | None:
        """Find a chain from its `a` to its `b` that leaves the row no room, within `limit` arcs."""
        self.work = 0
        for dim in range(len(self.shifts)):
            if (chain := self._search(row, dim, limit, False)) is not None:
                return chain
        return None

    def _search(self, row: int, dim: int, limit: int, move: bool) -> list[int] | None:
        """Find a chain that refutes the row in one coordinate, or else `move` it within bounds."""
        first, errors, active = self.first, self.errors[dim], self.active
        shifts: memoryview[float] = self.shifts[dim]  # type: ignore[assignment]
        a, b = self.a[row], self.b[row]
        error = errors[row] + (shifts[b] - shifts[a])
        if -self.low <= error <= self.high:
            return None
        if a == b:
            return []
        # Side 0 falls and side 1 rises.
        excess, ends = (error - self.high, (b, a)) if error > 0 else (-self.low - error, (a, b))
        seen: list[dict[int, Visit]] = [{end: (0.0, -1, -1)} for end in ends]
        heaps, spent = [[(0.0, end)] for end in ends], [0, 0]
        while True:
            tops, costs = [inf, inf], [0, 0]
            for side, heap in enumerate(heaps):
                while heap and heap[0][0] > seen[side][heap[0][1]][0]:
                    heappop(heap)
                if heap:
                    tops[side], here = heap[0]
                    costs[side] = spent[side] + first[here + 1] - first[here]
            # Any chain that is still unseen has at least this much slack.
            if not tops[0] + tops[1] < excess:
                break
            side = int(costs[1] < costs[0])
            spent[side] = costs[side]
            own, other, heap = seen[side], seen[1 - side], heaps[side]
            so_far, here = heappop(heap)
            for arc in range(first[here], first[here + 1]):
                self.work += 1
                if self.work >= limit:
                    return None
                there, link = self.ends[arc], self.rows[arc]
                forward, link = link >= 0, max(link, ~link)
                if not active[link]:
                    continue
                apart = shifts[there] - shifts[here]
                error = errors[link] + (apart if forward else -apart)
                slack = self.high - error if forward != side else self.low + error
                total = so_far + slack if slack > 0 else so_far
                if total < excess and (there not in own or total < own[there][0]):
                    own[there] = total, here, link
                    if there in other and total + other[there][0] < excess:
                        from_a, from_b = seen if ends[0] == a else seen[::-1]
                        return _back(from_a, there)[::-1] + _back(from_b, there)
                    heappush(heap, (total, there))
        if move:
            # Each end takes half of the excess, but no more than its own search has covered.
            fall = min(max(excess / 2, excess - tops[1]), tops[0])
            rise = min(excess - fall, tops[1])
            for reached, sign, share in (seen[0], -1, fall), (seen[1], 1, rise):
                for element, (slack, _, _) in reached.items():
                    if slack < share:
                        shifts[element] += sign * (share - slack)
        return None


def _back(seen: dict[int, Visit], element: int) -> list[int]:
    """List the rows from an element back to where its search began."""
    rows = []
    while seen[element][1] >= 0:
        _, element, row = seen[element]
        rows.append(row)
    return rows
