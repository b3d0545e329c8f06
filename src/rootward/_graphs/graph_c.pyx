"""The compiled twin of graph_py."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t

from rootward._base.interrupts cimport count_steps
from rootward._base.portable cimport prefetch
from rootward._graphs.arcs cimport Arc, row_of

from rootward._base.lazy import np

cdef enum:
    AHEAD = 16  # rows between a prefetch and its use
    TURN = 16  # as in graph_py.py

cdef struct Leaf:  # as each element is in turn; together, so that it costs one cache miss
    int32_t degree, parent, row, size

cdef struct SubtreeReach:  # `low` and `high` are the places that its links reach
    int32_t place, low, high, parent


def adjacency(Py_ssize_t n, const int32_t[::1] a, const int32_t[::1] b, const int64_t[::1] rows):
    starts, pairs = np.zeros(n + 1, np.int64), np.empty((2 * len(rows), 2), np.int32)
    cdef int64_t[::1] first = starts
    cdef int32_t[:, ::1] arcs = pairs
    cdef int64_t row
    cdef Py_ssize_t i, x, y, work = 0
    with nogil:
        for i in range(rows.shape[0]):
            x, y = a[rows[i]], b[rows[i]]
            first[x] += x != y
            first[y] += x != y
        for x in range(n):
            first[x + 1] += first[x]
        for i in range(rows.shape[0] - 1, -1, -1):
            count_steps(&work, 2)
            if i >= AHEAD:
                prefetch(&arcs[max(first[a[rows[i - AHEAD]]] - 1, 0), 0])
                prefetch(&arcs[max(first[b[rows[i - AHEAD]]] - 1, 0), 0])
            row = rows[i]
            x, y = a[row], b[row]
            if x != y:
                first[x] -= 1
                first[y] -= 1
                arcs[first[x], 0], arcs[first[x], 1] = y, row
                arcs[first[y], 0], arcs[first[y], 1] = x, ~row
    return starts, pairs[:first[n]]


def root_forest(Py_ssize_t n, const int32_t[::1] a, const int32_t[::1] b, const int64_t[::1] rows):
    table, places = np.zeros((n + 1, 4), np.int32), np.empty(n, np.int32)
    cdef int32_t[:, ::1] cells = table
    cdef Leaf* nodes = <Leaf*>&cells[0, 0]
    cdef int32_t[::1] place = places, leaves = np.empty(n, np.int32)
    cdef Py_ssize_t i, x, y, found = 0, taken = 0, work = 0
    cdef Leaf* up
    with nogil:
        for i in range(rows.shape[0]):
            count_steps(&work, 2)
            if i + AHEAD < rows.shape[0]:
                prefetch(nodes + a[rows[i + AHEAD]])
                prefetch(nodes + b[rows[i + AHEAD]])
            x, y = a[rows[i]], b[rows[i]]
            nodes[x] = Leaf(nodes[x].degree + 1, nodes[x].parent ^ y, nodes[x].row ^ rows[i], 0)
            nodes[y] = Leaf(nodes[y].degree + 1, nodes[y].parent ^ x, nodes[y].row ^ rows[i], 0)
        for x in range(n):
            nodes[x].size = 1
            if nodes[x].degree <= 1:
                leaves[found], found = x, found + 1
        for i in range(n):
            count_steps(&work, 2)
            if i + 2 * AHEAD < found:
                prefetch(nodes + leaves[i + 2 * AHEAD])
                prefetch(nodes + nodes[leaves[i + AHEAD]].parent)
            x = leaves[i]
            if not nodes[x].degree:
                nodes[x].parent = nodes[x].row = -1
                place[x], taken = taken, taken + nodes[x].size
                continue
            up = nodes + nodes[x].parent
            place[x] = up.size
            up[0] = Leaf(
                up.degree - 1, up.parent ^ x, up.row ^ nodes[x].row, up.size + nodes[x].size
            )
            if up.degree == 1:
                leaves[found], found = nodes[x].parent, found + 1
        for i in range(n - 1, -1, -1):
            if i >= AHEAD:
                prefetch(nodes + leaves[i - AHEAD])
            x = leaves[i]
            if nodes[x].parent >= 0:
                place[x] += place[nodes[x].parent]
    return table[:n, 1].copy(), table[:n, 2].copy(), places, table[:n, 3].copy()


def bridges(
    const int32_t[::1] parent, const int32_t[::1] place, const int32_t[::1] size,
    const int32_t[::1] a, const int32_t[::1] b,
):
    cdef Py_ssize_t i, x, n = parent.shape[0], work = 0
    cdef int32_t[:, ::1] cells = np.empty((n + 1, 4), np.int32)
    cdef SubtreeReach* spans = <SubtreeReach*>&cells[0, 0]
    cdef int32_t[::1] at_place = np.empty(n, np.int32)
    flags = np.zeros(n, np.uint8)
    cdef uint8_t[::1] closed = flags
    with nogil:
        for x in range(n):
            spans[x] = SubtreeReach(place[x], place[x], place[x], parent[x])
            at_place[place[x]] = x
        for i in range(a.shape[0]):
            count_steps(&work, 2)
            if i + AHEAD < a.shape[0]:
                prefetch(spans + a[i + AHEAD])
                prefetch(spans + b[i + AHEAD])
            widen(spans + a[i], spans[b[i]].place, spans[b[i]].place)
            widen(spans + b[i], spans[a[i]].place, spans[a[i]].place)
        for i in range(n - 1, -1, -1):
            count_steps(&work, 2)
            if i >= AHEAD:
                prefetch(spans + at_place[i - AHEAD])
            x = at_place[i]
            if spans[x].parent >= 0:
                closed[x] = spans[x].low == i and spans[x].high < i + size[x]
                widen(spans + spans[x].parent, spans[x].low, spans[x].high)
    return flags.view(np.bool_)


cdef inline void widen(SubtreeReach* span, int32_t low, int32_t high) noexcept nogil:
    """Make a reach include the places from `low` to `high`."""
    span.low, span.high = min(span.low, low), max(span.high, high)


cdef struct BreadthVisit:
    int32_t mark  # the search's number, plus the side
    int32_t depth, source, row

cdef struct BreadthSide:
    int32_t* queue
    Py_ssize_t head, tail
    int64_t cursor, spent, depth


cdef class Chains:
    cdef int64_t[::1] start
    cdef const int64_t[::1] stop
    cdef int32_t[:, ::1] pairs, visits, queues
    cdef int32_t[::1] piece
    cdef uint8_t[::1] removed
    cdef int32_t pieces, mark
    cdef Py_ssize_t unchecked
    cdef bint any_removed
    cdef readonly int64_t work

    def __cinit__(self, first, arcs, rows):
        n = len(first) - 1
        self.start, self.stop = first[:n].copy(), first[1:]
        self.pairs = arcs if len(arcs) else np.zeros((1, 2), np.int32)
        self.visits, self.queues = np.zeros((n, 4), np.int32), np.empty((2, n), np.int32)
        self.piece, self.removed = np.zeros(n, np.int32), np.zeros(rows, np.uint8)

    def shortest(self, int32_t x, int32_t y, int32_t without):
        return self.search(x, y, without, <int64_t>1 << 62)

    def first_found(self, int32_t x, int32_t y, int64_t limit):
        return self.search(x, y, -1, limit)

    def remove(self, list rows):
        cdef Py_ssize_t row
        self.any_removed = True
        for row in rows:
            self.removed[row] = True

    cdef object search(self, int32_t x, int32_t y, int32_t without, int64_t limit):
        self.work = 0
        if x == y or self.piece[x] != self.piece[y]:
            return [] if x == y else None
        if self.mark > INT32_MAX - 4:
            self.visits[...], self.mark = 0, 0
        self.mark += 2
        cdef BreadthVisit* seen = <BreadthVisit*>&self.visits[0, 0]
        cdef Arc* arcs = <Arc*>&self.pairs[0, 0]
        cdef int64_t* start = &self.start[0]
        cdef BreadthSide sides[2]
        cdef BreadthSide* side
        cdef Arc arc
        cdef int64_t at, end, length = 0
        cdef int32_t here, mark, near = 0, link = 0, far = 0
        cdef Py_ssize_t i
        for i in range(2):
            here = y if i else x
            self.queues[i, 0], seen[here] = here, BreadthVisit(self.mark + i, 0, -1, 0)
            sides[i] = BreadthSide(&self.queues[i, 0], 0, 1, start[here], 0, 0)
        while self.work < limit:
            if length and (without < 0 or length <= sides[0].depth + sides[1].depth + 1):
                break
            i = sides[1].spent < sides[0].spent
            side, mark = sides + i, self.mark + i
            here = side.queue[side.head]
            if side.head + 3 < side.tail:
                prefetch(arcs + start[side.queue[side.head + 3]])
            end = min(side.cursor + TURN, self.stop[here])
            for at in range(side.cursor, end):
                prefetch(seen + arcs[at].to)
            for at in range(side.cursor, end):
                arc = arcs[at]
                if self.any_removed and self.removed[row_of(arc)]:
                    arcs[at] = arcs[start[here]]
                    start[here] += 1
                elif row_of(arc) == without:
                    pass
                elif seen[arc.to].mark < self.mark:
                    seen[arc.to] = BreadthVisit(mark, side.depth + 1, here, arc.row)
                    side.queue[side.tail] = arc.to
                    side.tail += 1
                    prefetch(start + arc.to)
                    prefetch(&self.stop[arc.to])
                elif seen[arc.to].mark != mark and (
                    not length or side.depth + 1 + seen[arc.to].depth < length
                ):
                    length = side.depth + 1 + seen[arc.to].depth
                    if i:
                        near, link, far = arc.to, ~arc.row, here
                    else:
                        near, link, far = here, arc.row, arc.to
            side.spent += end - side.cursor + 1
            self.work += end - side.cursor + 1
            count_steps(&self.unchecked, end - side.cursor + 1)
            side.cursor = end
            if end == self.stop[here]:
                side.head += 1
                if side.head == side.tail:
                    if not length and without < 0:
                        self.pieces += 1
                        for i in range(side.tail):
                            self.piece[side.queue[i]] = self.pieces
                    break
                here = side.queue[side.head]
                side.cursor, side.depth = start[here], seen[here].depth
        return joined(seen, near, link, far) if length else None


cdef list joined(const BreadthVisit* seen, int32_t x, int32_t row, int32_t y):
    """Join the ways back from `x` and from `y`, which `row` links, into one chain."""
    cdef list chain = [row]
    while seen[x].depth:
        chain.append(seen[x].row)
        x = seen[x].source
    chain.reverse()
    while seen[y].depth:
        chain.append(~seen[y].row)
        y = seen[y].source
    return chain
