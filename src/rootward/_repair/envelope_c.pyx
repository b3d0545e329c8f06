"""The compiled twin of envelope_py."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from rootward._base.portable cimport prefetch
from rootward._repair.kernels cimport spend

import numpy as np

cdef enum:
    DETACHED = -1

cdef struct TreeNode:  # together, so that an element costs one cache miss
    int32_t depth, after, before, queued


def lower(
    graph, const double[::1] errors, double[::1] shifts, double low, double high,
    const int64_t[::1] starts, const int64_t[::1] labels, refuted,
):
    cdef const int64_t[::1] first = graph[0]
    cdef const int32_t[:, ::1] arcs = graph[1]
    cdef uint8_t[::1] is_refuted = refuted.view(np.uint8)
    cdef Py_ssize_t i, n = shifts.shape[0], head = 0, waiting = starts.shape[0]
    cdef int32_t[:, ::1] cells = np.empty((n + 1, 4), np.int32)
    cdef int32_t[::1] queue = np.empty(n, np.int32)  # a ring
    cdef TreeNode* nodes = <TreeNode*>&cells[0, 0]
    cdef int32_t x, y, row, beyond
    cdef int64_t arc, work = 0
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
            spend(&work, 4 * (first[x + 1] - first[x]))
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
