"""The compiled twin of chains_py."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t

from rootward._base.portable cimport prefetch
from rootward._repair.kernels cimport Arc, row_of, spend

import numpy as np

cdef enum:
    TURN = 16

cdef struct Visit:
    int32_t mark  # the search's number, plus the side
    int32_t depth, source, row

cdef struct Side:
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
    cdef int64_t unchecked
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
        cdef Visit* seen = <Visit*>&self.visits[0, 0]
        cdef Arc* arcs = <Arc*>&self.pairs[0, 0]
        cdef int64_t* start = &self.start[0]
        cdef Side sides[2]
        cdef Side* side
        cdef Arc arc
        cdef int64_t at, end, length = 0
        cdef int32_t here, mark, near = 0, link = 0, far = 0
        cdef Py_ssize_t i
        for i in range(2):
            here = y if i else x
            self.queues[i, 0], seen[here] = here, Visit(self.mark + i, 0, -1, 0)
            sides[i] = Side(&self.queues[i, 0], 0, 1, start[here], 0, 0)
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
                    seen[arc.to] = Visit(mark, side.depth + 1, here, arc.row)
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
            spend(&self.unchecked, end - side.cursor + 1)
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


cdef list joined(const Visit* seen, int32_t x, int32_t row, int32_t y):
    cdef list chain = [row]
    while seen[x].depth:
        chain.append(seen[x].row)
        x = seen[x].source
    chain.reverse()
    while seen[y].depth:
        chain.append(~seen[y].row)
        y = seen[y].source
    return chain
