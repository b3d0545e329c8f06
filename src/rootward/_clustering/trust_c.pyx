"""Rows in order of trust. Twin of trust_py.

A counting sort brings each group's rows together. Each group then gets a merge sort of its own,
which for most groups stays in the cache. Both sorts are stable, so ties keep the order of the
input.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from rootward._base.buffers cimport blank, start_of
from rootward._base.interrupts cimport count_steps
from rootward._base.portable cimport prefetch

import numpy as np


cdef enum:
    SHORT_RUN = 16  # Insertion sort is quicker up to about here.
    AHEAD = 16  # rows between asking for a score and reading it

cdef struct Ranked:
    uint64_t rank  # The lower, the more trusted.
    int64_t row


def grouped(const int32_t[::1] groups not None, Py_ssize_t n_groups):
    cdef Py_ssize_t row, steps = 0
    cdef int64_t[::1] counts = np.zeros(n_groups + 1, np.int64)  # The first counts the group -1.
    for row in range(groups.shape[0]):
        if not -1 <= groups[row] < n_groups:
            raise IndexError(f"row {row}: no such group")
        counts[groups[row] + 1] += 1
        count_steps(&steps, 1)
    sizes = np.asarray(counts)[1:]
    cdef int64_t[::1] vacant = sizes.cumsum() - sizes  # where each group's next row goes
    rows = np.empty(groups.shape[0] - counts[0], np.int32)
    cdef int32_t[::1] order = rows
    with nogil:
        for row in range(groups.shape[0]):
            if groups[row] >= 0:
                order[vacant[groups[row]]] = <int32_t>row
                vacant[groups[row]] += 1
            count_steps(&steps, 1)
    return rows, sizes


def sort_groups(
    int32_t[::1] rows not None,
    const int64_t[::1] sizes not None,
    const double[::1] scores not None,
    double threshold,
):
    cdef Py_ssize_t group, start = 0, steps = 0
    if np.sum(sizes) != rows.shape[0]:
        raise ValueError("the groups do not cover the rows")
    cdef bytearray memory = blank(2 * np.max(sizes, initial=0) * sizeof(Ranked))
    cdef Ranked* room = <Ranked*>start_of(memory)
    with nogil:
        for group in range(sizes.shape[0]):
            if sizes[group] > 1:
                sort_group(
                    &rows[start], sizes[group], rows.shape[0] - start, &scores[0], threshold, room,
                    &steps,
                )
            start += sizes[group]


cdef inline uint64_t rank_of(double score, double threshold) noexcept nogil:
    """Doubles that are not negative compare as their bits do, and leave the top bit free."""
    cdef double confidence = fabs(score - threshold)
    cdef uint64_t bits = 0
    memcpy(&bits, &confidence, 8)
    return ~(bits << 1 | (score < threshold))


cdef int sort_group(
    int32_t* rows,
    Py_ssize_t count,
    Py_ssize_t readable,
    const double* scores,
    double threshold,
    Ranked* room,
    Py_ssize_t* steps,
) except -1 nogil:
    """Sort `count` rows in place. `readable` rows follow in all, and `room` holds 2 * count."""
    cdef Ranked* source = room
    cdef Ranked* target = room + count
    cdef Py_ssize_t place, start = 0, middle, stop, run = SHORT_RUN
    for place in range(count):
        if place + AHEAD < readable:
            prefetch(&scores[rows[place + AHEAD]])
        if place - start == SHORT_RUN:
            start = place
        insert(source + start, place - start, rank_of(scores[rows[place]], threshold), rows[place])
        count_steps(steps, 1)
    while run < count:
        start = 0
        while start < count:
            middle, stop = min(start + run, count), min(start + 2 * run, count)
            merge(source + start, source + middle, source + stop, target + start)
            count_steps(steps, stop - start)
            start = stop
        source, target, run = target, source, 2 * run
    for place in range(count):
        rows[place] = <int32_t>source[place].row
    return 0


cdef inline void insert(Ranked* run, Py_ssize_t size, uint64_t rank, int64_t row) noexcept nogil:
    while size and run[size - 1].rank > rank:
        run[size] = run[size - 1]
        size -= 1
    run[size].rank, run[size].row = rank, row


cdef inline void merge(
    const Ranked* left, const Ranked* middle, const Ranked* stop, Ranked* target
) noexcept nogil:
    cdef const Ranked* right = middle
    cdef bint from_right
    while left < middle and right < stop:
        from_right = right.rank < left.rank  # A branch on this would be mispredicted half the time.
        target[0] = (right if from_right else left)[0]
        left, right, target = left + (not from_right), right + from_right, target + 1
    memcpy(target, left, (middle - left) * sizeof(Ranked))
    memcpy(target + (middle - left), right, (stop - right) * sizeof(Ranked))
