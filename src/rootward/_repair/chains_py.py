"""Short chains between two elements, by a breadth-first search from both ends.

The two ends take turns of a few arcs, so a hub is met rather than expanded. A chain is a list of
rows, each complemented if it is walked from its `b` to its `a`.
"""

from .._base.lazy import Array

TURN = 16  # arcs

Visit = tuple[int, int, int, int]  # the side that came here, its depth, from where, by which row


class Chains:
    """Searches a `graph.adjacency`, and rearranges it once rows are removed. Not reentrant."""

    work = 0  # the arcs that the last search looked at

    def __init__(self, first: Array, arcs: Array, rows: int) -> None:
        self.start, self.stop = first[:-1].tolist(), first[1:].tolist()
        self.ends, self.rows = arcs.T.tolist()
        self.removed = bytearray(rows)
        self.piece = [0] * len(self.start)  # Elements of different pieces have no chain.
        self.pieces = 0

    def shortest(self, x: int, y: int, without: int) -> list[int] | None:
        """A shortest chain from `x` to `y` that avoids one row, if there is any."""
        return self._search(x, y, without, 2**62)

    def first_found(self, x: int, y: int, limit: int) -> list[int] | None:
        """A chain that is about the shortest, if one is found in `limit` arcs."""
        return self._search(x, y, -1, limit)

    def remove(self, rows: list[int]) -> None:
        for row in rows:
            self.removed[row] = True

    def _search(self, x: int, y: int, without: int, limit: int) -> list[int] | None:
        self.work = 0
        if x == y or self.piece[x] != self.piece[y]:
            return [] if x == y else None
        start, stop, ends, rows, removed = self.start, self.stop, self.ends, self.rows, self.removed
        seen: dict[int, Visit] = {x: (0, 0, -1, 0), y: (1, 0, -1, 0)}
        queues, heads, cursors, spent = [[x], [y]], [0, 0], [start[x], start[y]], [0, 0]
        depths, length, meeting = [0, 0], 0, (0, 0, 0)
        while self.work < limit:
            if length and (without < 0 or length <= depths[0] + depths[1] + 1):
                break
            side = int(spent[1] < spent[0])
            queue, depth = queues[side], depths[side] + 1
            here = queue[heads[side]]
            turn = range(cursors[side], min(cursors[side] + TURN, stop[here]))
            for arc in turn:
                there, row = ends[arc], rows[arc]
                plain = row if row >= 0 else ~row
                if removed[plain]:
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
                    if not length and without < 0:
                        self.pieces += 1
                        for element in queue:
                            self.piece[element] = self.pieces
                    break
                cursors[side], depths[side] = start[queue[heads[side]]], seen[queue[heads[side]]][1]
        return _joined(seen, *meeting) if length else None


def _joined(seen: dict[int, Visit], x: int, row: int, y: int) -> list[int]:
    chain = [row]
    while seen[x][1]:
        _, _, x, row = seen[x]
        chain.append(row)
    chain.reverse()
    while seen[y][1]:
        _, _, y, row = seen[y]
        chain.append(~row)
    return chain
