"""The compiled twin of graph_py."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from rootward._base.portable cimport prefetch
from rootward._repair.kernels cimport spend

import numpy as np

cdef enum:
    AHEAD = 16

cdef struct Node:  # together, so that an element costs one cache miss
    int32_t degree, parent, row, size

cdef struct Span:
    int32_t place, low, high, parent


def adjacency(Py_ssize_t n, const int32_t[::1] a, const int32_t[::1] b, const int64_t[::1] rows):
    starts, pairs = np.zeros(n + 1, np.int64), np.empty((2 * len(rows), 2), np.int32)
    cdef int64_t[::1] first = starts
    cdef int32_t[:, ::1] arcs = pairs
    cdef int64_t row, work = 0
    cdef Py_ssize_t i, x, y
    with nogil:
        for i in range(rows.shape[0]):
            x, y = a[rows[i]], b[rows[i]]
            first[x] += x != y
            first[y] += x != y
        for x in range(n):
            first[x + 1] += first[x]
        for i in range(rows.shape[0] - 1, -1, -1):
            spend(&work, 2)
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
    cdef Node* nodes = <Node*>&cells[0, 0]
    cdef int32_t[::1] place = places, leaves = np.empty(n, np.int32)
    cdef Py_ssize_t i, x, y, found = 0, taken = 0
    cdef int64_t work = 0
    cdef Node* up
    with nogil:
        for i in range(rows.shape[0]):
            spend(&work, 2)
            if i + AHEAD < rows.shape[0]:
                prefetch(nodes + a[rows[i + AHEAD]])
                prefetch(nodes + b[rows[i + AHEAD]])
            x, y = a[rows[i]], b[rows[i]]
            nodes[x] = Node(nodes[x].degree + 1, nodes[x].parent ^ y, nodes[x].row ^ rows[i], 0)
            nodes[y] = Node(nodes[y].degree + 1, nodes[y].parent ^ x, nodes[y].row ^ rows[i], 0)
        for x in range(n):
            nodes[x].size = 1
            if nodes[x].degree <= 1:
                leaves[found], found = x, found + 1
        for i in range(n):
            spend(&work, 2)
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
            up[0] = Node(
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
    cdef Py_ssize_t i, x, n = parent.shape[0]
    cdef int32_t[:, ::1] cells = np.empty((n + 1, 4), np.int32)
    cdef Span* spans = <Span*>&cells[0, 0]
    cdef int32_t[::1] at_place = np.empty(n, np.int32)
    flags = np.zeros(n, np.uint8)
    cdef uint8_t[::1] closed = flags
    cdef int64_t work = 0
    with nogil:
        for x in range(n):
            spans[x] = Span(place[x], place[x], place[x], parent[x])
            at_place[place[x]] = x
        for i in range(a.shape[0]):
            spend(&work, 2)
            if i + AHEAD < a.shape[0]:
                prefetch(spans + a[i + AHEAD])
                prefetch(spans + b[i + AHEAD])
            widen(spans + a[i], spans[b[i]].place, spans[b[i]].place)
            widen(spans + b[i], spans[a[i]].place, spans[a[i]].place)
        for i in range(n - 1, -1, -1):
            spend(&work, 2)
            if i >= AHEAD:
                prefetch(spans + at_place[i - AHEAD])
            x = at_place[i]
            if spans[x].parent >= 0:
                closed[x] = spans[x].low == i and spans[x].high < i + size[x]
                widen(spans + spans[x].parent, spans[x].low, spans[x].high)
    return flags.view(np.bool_)


cdef inline void widen(Span* span, int32_t low, int32_t high) noexcept nogil:
    span.low, span.high = min(span.low, low), max(span.high, high)
