"""The sorts behind the order of trust. Twin of sorting_py.

A counting sort brings each group's items together. Each group then gets a quicksort of its own,
which for most groups stays in the cache, and needs no room beside the items even for a giant one.
A run of equal words is given new words and sorted again, so only tied rows have their keys read.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from rootward._base.interrupts cimport count_steps
from rootward._base.portable cimport multiply_high, prefetch

from os import urandom

from rootward._base.lazy import np


cdef enum:
    SHORT_RUN = 16  # Insertion sort is quicker up to about here.
    AHEAD = 16  # rows between asking for a pair and reading it

cdef struct Sorter:
    int32_t* items
    uint64_t* words
    uint64_t chance  # Pivots are drawn at random, so that no input is slow.
    Py_ssize_t steps


def grouped(const int32_t[::1] groups not None, is_wanted):
    cdef Py_ssize_t place, n_groups = len(is_wanted), steps = 0
    cdef int64_t[::1] counts = np.zeros(n_groups + 1, np.int64)  # The first counts the group -1.
    for place in range(groups.shape[0]):
        if not -1 <= groups[place] < n_groups:
            raise IndexError(f"row {place}: no such group")
        counts[groups[place] + 1] += 1
        count_steps(&steps, 1)
    sizes = np.asarray(counts)[1:] * is_wanted
    # The unwanted places all go to one spare cell at the end, which saves a mispredicted branch.
    cdef int64_t spare = sizes.sum(), cell
    cdef int64_t[::1] vacant = np.append(spare, np.where(is_wanted, sizes.cumsum() - sizes, spare))
    places = np.empty(spare + 1, np.int32)
    cdef int32_t[::1] order = places
    with nogil:
        for place in range(groups.shape[0]):
            cell = vacant[groups[place] + 1]
            order[cell] = <int32_t>place
            vacant[groups[place] + 1] = cell + (cell != spare)
            count_steps(&steps, 1)
    return places[:spare], sizes


def sort_groups(
    int32_t[::1] items not None, const int64_t[::1] sizes not None, uint64_t[::1] words not None
):
    cdef Sorter sorter = sorter_of(items, sizes, words)
    cdef Py_ssize_t group, start = 0
    with nogil:
        for group in range(sizes.shape[0]):
            sort(&sorter, start, start + sizes[group], 0)
            start += sizes[group]


def sort_rows(
    int32_t[::1] rows not None,
    const int64_t[::1] sizes not None,
    uint64_t[::1] words not None,
    const uint8_t[::1] says_same not None,
    const int32_t[:] a not None,
    const int32_t[:] b not None,
    const int32_t[::1] ranks not None,
):
    cdef Sorter sorter = sorter_of(rows, sizes, words)
    cdef Py_ssize_t group, place, start = 0, stop = 0, end
    cdef int32_t row
    cdef uint64_t x, y
    with nogil:
        for group in range(sizes.shape[0]):
            end = start + sizes[group]
            sort(&sorter, start, end, 0)
            while start < end:
                stop = end_of_run(&sorter, start, end)
                for place in range(start, stop):
                    if place + AHEAD < end:
                        row = rows[place + AHEAD]
                        prefetch(&a[row])
                        prefetch(&says_same[row])
                    if stop - start > 1:  # A rank has 31 bits.
                        row = rows[place]
                        x, y = ranks[a[row]], ranks[b[row]]
                        words[place] = <uint64_t>says_same[row] << 62 | min(x, y) << 31 | max(x, y)
                    count_steps(&sorter.steps, 1)
                if stop - start > 1:
                    sort_by_word_and_item(&sorter, start, stop)
                start = stop


cdef Sorter sorter_of(int32_t[::1] items, const int64_t[::1] sizes, uint64_t[::1] words):
    if not np.sum(sizes) == items.shape[0] == words.shape[0]:
        raise ValueError("the groups do not cover the items")
    if items.shape[0] == 0:
        return Sorter(NULL, NULL, 0, 0)
    return Sorter(&items[0], &words[0], int.from_bytes(urandom(8)), 0)


cdef inline Py_ssize_t end_of_run(Sorter* sorter, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Find the first place before `end` whose word differs from that at `start`, or else `end`."""
    cdef Py_ssize_t stop = start + 1
    while stop < end and sorter.words[stop] == sorter.words[start]:
        stop += 1
    return stop


cdef int sort_by_word_and_item(Sorter* sorter, Py_ssize_t start, Py_ssize_t end) except -1 nogil:
    cdef Py_ssize_t place, stop
    sort(sorter, start, end, 0)
    while start < end:
        stop = end_of_run(sorter, start, end)
        if stop - start > 1:
            for place in range(start, stop):
                sorter.words[place] = sorter.items[place]
            sort(sorter, start, stop, 0)
        start = stop
    return 0


cdef int sort(Sorter* sorter, Py_ssize_t start, Py_ssize_t stop, uint64_t floor) except -1 nogil:
    """Quicksort a range in which no word is below `floor`.

    Only the smaller side is a call, so the depth is O(log n).
    """
    cdef uint64_t pivot
    cdef Py_ssize_t middle
    while stop - start > SHORT_RUN:
        count_steps(&sorter.steps, stop - start)
        pivot = median_of_three(sorter, start, stop)
        if pivot == floor:  # Its equals come first, and are then in place (Peters, 2021).
            if floor + 1 == 0:
                return 0
            floor += 1
            start = partition(sorter, start, stop, floor)
            continue
        middle = partition(sorter, start, stop, pivot)
        if middle - start < stop - middle:
            sort(sorter, start, middle, floor)
            start, floor = middle, pivot
        else:
            sort(sorter, middle, stop, pivot)
            stop = middle
    insertion_sort(sorter.words, sorter.items, start, stop)
    return count_steps(&sorter.steps, stop - start)


cdef inline uint64_t median_of_three(
    Sorter* sorter, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef uint64_t[3] drawn
    cdef int draw
    for draw in range(3):  # by Knuth's linear congruential generator for MMIX
        sorter.chance = sorter.chance * 6364136223846793005ULL + 1442695040888963407ULL
        drawn[draw] = sorter.words[start + multiply_high(sorter.chance, stop - start)]
    return max(min(drawn[0], drawn[1]), min(max(drawn[0], drawn[1]), drawn[2]))


cdef inline Py_ssize_t partition(
    Sorter* sorter, Py_ssize_t start, Py_ssize_t stop, uint64_t pivot
) noexcept nogil:
    """Bring the words below the pivot to the front, and say where the others begin.

    This is Lomuto's scheme with a swap at every step, since a branch would be mispredicted half
    the time.
    """
    cdef uint64_t* words = sorter.words
    cdef int32_t* items = sorter.items
    cdef Py_ssize_t place, middle = start
    cdef uint64_t word
    cdef int32_t item
    for place in range(start, stop):
        word, item = words[place], items[place]
        words[place], items[place] = words[middle], items[middle]
        words[middle], items[middle] = word, item
        middle += word < pivot
    return middle


cdef inline void insertion_sort(
    uint64_t* words, int32_t* items, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef Py_ssize_t place, gap
    cdef uint64_t word
    cdef int32_t item
    for place in range(start + 1, stop):
        word, item, gap = words[place], items[place], place
        while gap > start and words[gap - 1] > word:
            words[gap], items[gap] = words[gap - 1], items[gap - 1]
            gap -= 1
        words[gap], items[gap] = word, item
