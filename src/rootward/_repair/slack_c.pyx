"""The compiled twin of slack_py."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

from rootward._base.interrupts cimport count_steps
from rootward._base.portable cimport prefetch
from rootward._graphs.arcs cimport Arc, row_of

from rootward._base.lazy import np

UNLIMITED = 2**62

cdef enum:
    DETACHED = -1  # the depth of an element that is in no tree

cdef struct TreeNode:  # together, so that an element costs one cache miss
    int32_t depth, after, before, queued


def lower(
    graph, const double[::1] errors, double[::1] shifts, double low, double high,
    const int64_t[::1] starts, const int64_t[::1] labels, refuted,
):
    cdef const int64_t[::1] first = graph[0]
    cdef const int32_t[:, ::1] arcs = graph[1]
    cdef uint8_t[::1] is_refuted = refuted.view(np.uint8)
    cdef Py_ssize_t i, n = shifts.shape[0], head = 0, waiting = starts.shape[0], work = 0
    cdef int32_t[:, ::1] cells = np.empty((n + 1, 4), np.int32)
    cdef int32_t[::1] queue = np.empty(n, np.int32)  # a ring
    cdef TreeNode* nodes = <TreeNode*>&cells[0, 0]
    cdef int32_t x, y, row, beyond
    cdef int64_t arc
    cdef double ceiling
    with nogil:
        for x in range(n):
            nodes[x] = TreeNode(0, x, x, False)
        for i in range(waiting):
            queue[i] = starts[i]
            nodes[queue[i]].queued = True
        while waiting:
            x, head, waiting = queue[head], (head + 1) % n, waiting - 1
            nodes[x].queued = False
            if waiting > 12:  # Fetch in three steps: where the arcs are, they, and their ends.
                y = queue[(head + 12) % n]
                prefetch(&first[y])
                prefetch(&labels[y])
                prefetch(&arcs[first[queue[(head + 8) % n]], 0])
                y = queue[(head + 4) % n]
                for arc in range(first[y], min(first[y + 1], first[y] + 8)):
                    prefetch(&errors[max(arcs[arc, 1], ~arcs[arc, 1])])
                    prefetch(&shifts[arcs[arc, 0]])
                    prefetch(nodes + arcs[arc, 0])
            if nodes[x].depth == DETACHED or is_refuted[labels[x]]:
                continue
            count_steps(&work, 4 * (first[x + 1] - first[x]))
            for arc in range(first[x], first[x + 1]):
                y, row = arcs[arc, 0], arcs[arc, 1]
                ceiling = shifts[x] + (high - errors[row] if row >= 0 else low + errors[~row])
                if not ceiling <= shifts[y]:
                    continue
                if nodes[y].depth != DETACHED:
                    if ceiling == shifts[y]:
                        continue
                    beyond = nodes[y].after
                    while nodes[beyond].depth > nodes[y].depth:
                        nodes[beyond].depth = DETACHED
                        beyond = nodes[beyond].after
                    nodes[nodes[y].before].after = beyond
                    nodes[beyond].before = nodes[y].before
                    if nodes[x].depth == DETACHED:
                        is_refuted[labels[x]] = True
                        break
                if not nodes[y].queued:
                    queue[(head + waiting) % n] = y
                    waiting += 1
                shifts[y] = ceiling
                nodes[y] = TreeNode(nodes[x].depth + 1, nodes[x].after, x, True)
                nodes[nodes[x].after].before = y
                nodes[x].after = y


cdef struct Visit:
    double slack
    int64_t mark  # the number of the search that last came here
    int32_t source, row

cdef struct HeapEntry:
    double slack
    int64_t element

cdef struct Frontier:
    Visit* seen
    HeapEntry* heap
    int32_t* settled
    Py_ssize_t waiting, done
    int64_t spent


cdef inline bint before(HeapEntry x, HeapEntry y) noexcept:
    """Order two entries of a heap as Python orders their tuples."""
    return x.slack < y.slack or x.slack == y.slack and x.element < y.element


cdef inline void sift_up(HeapEntry* heap, Py_ssize_t place, HeapEntry entry) noexcept:
    """Put an entry into the hole at `place`, or as far above it as the order asks."""
    while place and before(entry, heap[(place - 1) >> 1]):
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = entry


cdef inline HeapEntry pop(Frontier* side) noexcept:
    """Take the least entry off the heap."""
    cdef HeapEntry* heap = side.heap
    cdef HeapEntry least = heap[0]
    cdef Py_ssize_t place = 0, child = 1
    side.waiting -= 1
    while child < side.waiting:
        child += child + 1 < side.waiting and before(heap[child + 1], heap[child])
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    sift_up(heap, place, heap[side.waiting])
    return least


cdef list back(const Visit* seen, int32_t element):
    """List the rows from an element back to where its search began."""
    cdef list rows = []
    while seen[element].source >= 0:
        rows.append(seen[element].row)
        element = seen[element].source
    return rows


cdef class Slack:
    cdef const int64_t[::1] first
    cdef const int32_t[:, ::1] pairs
    cdef const int32_t[::1] a, b
    cdef const double[:, ::1] errors
    cdef double[:, ::1] shifts
    cdef uint8_t[::1] active
    cdef int64_t[:, ::1] visits, heaps
    cdef int32_t[:, ::1] settled
    cdef double low, high
    cdef int64_t mark
    cdef Py_ssize_t unchecked
    cdef readonly int64_t work
    cdef readonly object obstacle

    def __cinit__(self, graph, a, b, errors, shifts, active, low, high):
        self.first = graph[0]
        self.pairs = graph[1] if len(graph[1]) else np.zeros((1, 2), np.int32)
        self.a, self.b, self.errors, self.shifts = a, b, errors, shifts
        self.active, self.low, self.high = active.view(np.uint8), low, high
        self.visits = np.zeros((2, 3 * len(shifts)), np.int64)
        self.heaps = np.empty((2, 2 * len(graph[1]) + 2), np.int64)
        self.settled = np.empty((2, len(shifts)), np.int32)

    def admit(self, Py_ssize_t row, int64_t limit=UNLIMITED):
        cdef Py_ssize_t dim
        self.work = 0
        for dim in range(self.shifts.shape[1]):
            self.obstacle = self.search(row, dim, limit, True)
            if self.obstacle is not None or self.work >= limit:
                return False
        self.active[row] = True
        return True

    def refute(self, Py_ssize_t row, int64_t limit=UNLIMITED):
        cdef Py_ssize_t dim
        self.work = 0
        for dim in range(self.shifts.shape[1]):
            chain = self.search(row, dim, limit, False)
            if chain is not None:
                return chain
        return None

    cdef object search(self, Py_ssize_t row, Py_ssize_t dim, int64_t limit, bint move):
        cdef int32_t here, link, a = self.a[row], b = self.b[row]
        cdef double error = self.errors[row, dim] + (self.shifts[b, dim] - self.shifts[a, dim])
        if -self.low <= error <= self.high:
            return None
        if a == b:
            return []
        cdef double excess = error - self.high if error > 0 else -self.low - error
        cdef const Arc* arcs = <const Arc*>&self.pairs[0, 0]
        cdef const int64_t* first = &self.first[0]
        cdef double so_far, apart, slack, total
        cdef double tops[2]
        cdef int64_t costs[2]
        cdef Frontier sides[2]
        cdef Frontier* side
        cdef Visit* own
        cdef Visit* other
        cdef HeapEntry top
        cdef int64_t at
        cdef Py_ssize_t i, side_of_a = error > 0
        cdef Arc arc
        self.mark += 1
        for i in range(2):
            here = a if i == side_of_a else b
            sides[i] = Frontier(
                seen=<Visit*>&self.visits[i, 0],
                heap=<HeapEntry*>&self.heaps[i, 0],
                settled=&self.settled[i, 0],
                waiting=1,
                done=0,
                spent=0,
            )
            sides[i].seen[here], sides[i].heap[0] = Visit(0, self.mark, -1, -1), HeapEntry(0, here)
        while True:
            for i in range(2):
                side = sides + i
                while side.waiting and side.heap[0].slack > side.seen[side.heap[0].element].slack:
                    pop(side)
                tops[i], costs[i] = INFINITY, 0
                if side.waiting:
                    top = side.heap[0]
                    tops[i] = top.slack
                    costs[i] = side.spent + first[top.element + 1] - first[top.element]
            if not tops[0] + tops[1] < excess:  # So even a NaN could not pop an empty heap.
                break
            i = costs[1] < costs[0]
            side = sides + i
            side.spent, top = costs[i], pop(side)
            so_far, here = top.slack, top.element
            side.settled[side.done] = here
            side.done += 1
            for at in range(first[here], min(first[here + 1], first[here] + 16)):
                prefetch(&self.errors[row_of(arcs[at]), dim])
                prefetch(&self.shifts[arcs[at].to, dim])
                prefetch(side.seen + arcs[at].to)
                prefetch(sides[1 - i].seen + arcs[at].to)
            for at in range(first[here], first[here + 1]):
                self.work += 1
                if self.work >= limit:
                    return None
                count_steps(&self.unchecked, 4)
                arc = arcs[at]
                link = row_of(arc)
                if not self.active[link]:
                    continue
                apart = self.shifts[arc.to, dim] - self.shifts[here, dim]
                error = self.errors[link, dim] + (apart if arc.row >= 0 else -apart)
                slack = self.high - error if (arc.row >= 0) != i else self.low + error
                total = so_far + slack if slack > 0 else so_far
                own, other = side.seen + arc.to, sides[1 - i].seen + arc.to
                if total < excess and (own.mark != self.mark or total < own.slack):
                    own[0] = Visit(total, self.mark, here, link)
                    if other.mark == self.mark and total + other.slack < excess:
                        chain = back(sides[side_of_a].seen, arc.to)[::-1]
                        return chain + back(sides[1 - side_of_a].seen, arc.to)
                    sift_up(side.heap, side.waiting, HeapEntry(total, arc.to))
                    side.waiting += 1
        if move:
            total = min(max(excess / 2, excess - tops[1]), tops[0])
            self.shift(sides, dim, -1, total)
            self.shift(sides + 1, dim, 1, min(excess - total, tops[1]))
        return None

    cdef void shift(self, const Frontier* side, Py_ssize_t dim, double sign, double share) noexcept:
        """Shift each element that one side settled by `share`, less the slack on the way to it."""
        cdef Py_ssize_t i, element
        for i in range(side.done):
            element = side.settled[i]
            if side.seen[element].slack < share:
                self.shifts[element, dim] += sign * (share - side.seen[element].slack)
