"""The connected components of a graph, on any number of threads. Twin of connected_py.

The forest must answer each row in its turn. Labels depend on no order, so this uses a freer
structure: an array of parents in which every parent is at most its child, and a root is its own.
A set's root is then its lowest element, whichever thread linked what, and one ascending pass turns
the parents into labels.

Linking climbs from both ends at once, always on the side whose parent is higher, and stops as soon
as the two parents agree (Rem's algorithm, with path splitting; see Patwary, Blair and Manne, 2010).
It takes O(log n) a pair, amortised. Threads need no lock: a root changes only by compare-and-swap,
and any other write replaces a parent by one of its ancestors, which keeps the sets as they are.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t

from rootward._base.interrupts cimport count_steps
from rootward._base.portable cimport (
    HAS_ATOMICS, prefetch, shared_load, shared_replace, shared_store
)

from rootward._base.errors import check_growth
from rootward._base.lazy import np
from rootward._base.threads import even_shares, in_threads, threads_for

USES_THREADS = bool(HAS_ATOMICS)  # Plain C has no atomic operations, and links on one thread.

ctypedef fused Index:
    int32_t
    int64_t

cdef enum:
    BLOCK = 1024  # pairs between two decisions on prefetching
    AHEAD = 16  # A parent is prefetched this many pairs ahead, and its child twice as many.
    NEAR = 4096  # Elements closer than this are left to the processor's own prefetching.

cdef struct Parents:
    int32_t* parents
    uint64_t count
    bint is_shared


cdef class GrowingGraph:
    cdef object room  # the parents, and space for more
    cdef Py_ssize_t count

    def __cinit__(self):
        self.room = single_elements(0)

    def link(self, count, a, b):
        self.grow(count)
        link_all(self.room[:count], a, b)

    def labels(self):
        return as_labels(self.room[:self.count])

    cdef int grow(self, object count) except -1:
        check_growth(self.count, count - self.count)
        if not self.count:
            self.room = single_elements(count)
        else:
            if count > len(self.room):  # Pages that are never written cost nothing.
                larger = np.empty(min(count + count // 2, INT32_MAX), np.int32)
                larger[:self.count] = self.room[:self.count]
                self.room = larger
            self.room[self.count:count] = np.arange(self.count, count, dtype=np.int32)
        self.count = count
        return 0


def of_pairs(count, a, b):
    parents = single_elements(count)
    link_all(parents, a, b)
    return as_labels(parents)


def of_adjacency(starts, neighbours):
    parents = single_elements(len(starts) - 1)
    threads = threads_for(len(neighbours)) if USES_THREADS else 1
    # Each thread gets whole rows, with about equally many neighbours in all.
    entries = [first for first, _ in even_shares(len(neighbours), threads)[1:]]
    middles = starts[:len(parents)].searchsorted(np.array(entries, starts.dtype))
    cuts = [0, *sorted(middles), len(parents)]
    shares = [(parents, threads > 1, starts, neighbours, i, j) for i, j in zip(cuts, cuts[1:])]
    in_threads(_link_rows, shares)
    return as_labels(parents)


cdef link_all(parents, a, b):
    """Join the pairs of two columns, on several threads if that pays."""
    if len(a) != len(b):
        raise ValueError("the columns differ in length")
    threads = threads_for(len(a)) if USES_THREADS else 1
    # Orderly pairs take 2 ns each. Threads would only trade the same lines of the cache.
    if threads == 1 or not (jumps_about(a) or jumps_about(b)):
        return _link_share(parents, False, a, b)
    shares = [(parents, True, a[i:j], b[i:j]) for i, j in even_shares(len(a), threads)]
    in_threads(_link_share, shares)


def _link_share(parents, bint is_shared, a, b):
    # Cython's own choice of a fused type would take longer than a small graph does.
    if a.itemsize == sizeof(int32_t):
        link_pairs[int32_t](parents, is_shared, a, b)
    else:
        link_pairs[int64_t](parents, is_shared, a, b)


cdef link_pairs(int32_t[::1] parents, bint is_shared, const Index[:] a, const Index[:] b):
    cdef Parents forest = forest_in(parents, is_shared)
    cdef Py_ssize_t row, start = 0, stop, steps = 0, rows = a.shape[0]
    cdef bint scattered, in_range = True
    with nogil:
        while start < rows and in_range:
            stop = min(start + BLOCK, rows)
            scattered = stop + 2 * AHEAD <= rows and (
                are_far(a[start], a[start + AHEAD]) or are_far(b[start], b[start + AHEAD])
            )
            for row in range(start, stop):
                if scattered:
                    prefetch_element(forest, a[row + AHEAD], a[row + 2 * AHEAD])
                    prefetch_element(forest, b[row + AHEAD], b[row + 2 * AHEAD])
                in_range &= link(forest, a[row], b[row])
            count_steps(&steps, stop - start)
            start = stop
    if not in_range:
        raise IndexError("an element is out of range")


def _link_rows(
    int32_t[::1] parents,
    bint is_shared,
    const Index[::1] starts,
    const Index[::1] neighbours,
    Py_ssize_t first,
    Py_ssize_t last,
):
    cdef Parents forest = forest_in(parents, is_shared)
    cdef Py_ssize_t x, entry, start, stop, steps = 0, entries = neighbours.shape[0]
    cdef Index soon, later
    cdef Py_ssize_t decided = 0  # the entry up to which `scattered` holds
    cdef bint scattered = False, in_range = True
    with nogil:
        for x in range(first, last):
            start, stop = starts[x], starts[x + 1]
            if not 0 <= start <= stop <= entries:
                in_range = False
                break
            for entry in range(start, stop):
                if entry >= decided:
                    decided = entry + BLOCK
                    scattered = decided + 2 * AHEAD <= entries and (
                        are_far(x, neighbours[entry]) or are_far(x, neighbours[entry + AHEAD])
                    )
                    count_steps(&steps, BLOCK)
                if scattered:
                    soon, later = neighbours[entry + AHEAD], neighbours[entry + 2 * AHEAD]
                    prefetch_element(forest, soon, later)
                elif attach_root(forest, x, neighbours[entry]):
                    continue
                in_range &= link(forest, x, neighbours[entry])
    if not in_range:
        raise IndexError("an element is out of range, or the rows' starts are out of order")


cdef bint jumps_about(object column) except -1:
    """Tell whether most of 64 evenly spaced cells are far from a cell that soon follows."""
    step = (len(column) - AHEAD) // 64
    gaps = np.subtract(column[AHEAD::step][:64], column[::step][:64])
    return np.median(np.abs(gaps)) > NEAR


cdef object single_elements(object count):
    """Make the parents of elements that are each a set of their own."""
    if not 0 <= count <= INT32_MAX:
        check_growth(0, count)
    return np.arange(count, dtype=np.int32)


cdef inline Parents forest_in(int32_t[::1] parents, bint is_shared):
    cdef Parents forest = Parents(NULL, parents.shape[0], is_shared)
    if forest.count:
        forest.parents = &parents[0]
    return forest


cdef inline bint are_far(uint64_t x, uint64_t y) noexcept nogil:
    return x - y + NEAR > 2 * NEAR  # Without a sign, a large negative difference is large too.


cdef inline void prefetch_element(Parents forest, uint64_t soon, uint64_t later) noexcept nogil:
    if max(soon, later) < forest.count:
        prefetch(forest.parents + later)
        prefetch(forest.parents + shared_load(forest.parents + soon))


cdef inline bint attach_root(Parents forest, uint64_t x, uint64_t y) noexcept nogil:
    """Link y to x if y is a root and higher than x, as in an orderly graph's rows. Or False.

    `link` picks its side without a branch, so the place of its write is known late, and the next
    pair's read of that place stalls. On a chain that triples the time.
    """
    if not x < y < forest.count or shared_load(forest.parents + y) != <int32_t>y:
        return False
    cdef int32_t above_x = shared_load(forest.parents + x)
    if forest.is_shared:
        return shared_replace(forest.parents + y, <int32_t>y, above_x)
    forest.parents[y] = above_x
    return True


cdef inline bint link(Parents forest, uint64_t a, uint64_t b) noexcept nogil:
    """Join the sets of two elements. False if one is out of range."""
    if max(a, b) >= forest.count:
        return False
    cdef int32_t* parents = forest.parents
    cdef int32_t x = <int32_t>a, y = <int32_t>b, above_x, above_y
    while True:
        above_x, above_y = shared_load(parents + x), shared_load(parents + y)
        if above_x == above_y:
            return True
        if above_x < above_y:
            x, y, above_x, above_y = y, x, above_y, above_x
        if above_x != x:
            shared_store(parents + x, shared_load(parents + above_x))
            x = above_x
        elif not forest.is_shared:
            parents[x] = above_y
            return True
        elif shared_replace(parents + x, x, above_y):
            return True


cdef object as_labels(object array):
    """Turn parents into labels, in place.

    An element's parent is lower than it, so the parent has its label already.
    """
    cdef int32_t[::1] cells = array
    cdef Py_ssize_t x, steps = 0
    cdef int32_t parent, inherited, n_sets = 0
    with nogil:
        for x in range(cells.shape[0]):
            parent = cells[x]
            inherited = cells[parent]
            cells[x] = n_sets if parent == x else inherited
            n_sets += parent == x
            count_steps(&steps, 1)
    return array
