"""The library's own kernels as plain C functions, for Cython and Numba. See `kernels.pxd`.

Each wraps the caller's memory as a `Forest` on the stack, which the compiler then dissolves.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from rootward._euclid.runs cimport fewest_jumps
from rootward._forest cimport links
from rootward._values.arithmetic cimport (
    INT, SETS, SMALL_MOD, IntKind, Kind, SmallModKind, reduced
)


cdef inline links.Forest forest_in(void* nodes, Kind kind) noexcept nogil:
    cdef links.Forest forest
    memset(&forest, 0, sizeof(forest))
    forest.nodes, forest.math.kind, forest.node_size = <char*>nodes, kind, links.node_size(kind, 1)
    return forest


cdef Py_ssize_t find(int32_t* nodes, Py_ssize_t x) noexcept nogil:
    cdef links.Forest forest = forest_in(nodes, SETS)
    return links.find(&forest, x)


cdef bint join(int32_t* nodes, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    cdef links.Forest forest = forest_in(nodes, SETS)
    return links.join(&forest, a, b)


cdef Py_ssize_t size(int32_t* nodes, Py_ssize_t x) noexcept nogil:
    cdef links.Forest forest = forest_in(nodes, SETS)
    return links.size_of(&forest, links.find(&forest, x))


cdef int relate_mod(
    int32_t* nodes, Py_ssize_t a, Py_ssize_t b, uint32_t d, uint32_t modulus
) noexcept nogil:
    cdef links.Forest forest = forest_in(nodes, SMALL_MOD)
    cdef uint64_t claim = reduced(d, modulus)
    forest.math.modulus = modulus
    return links.relate(<SmallModKind*>NULL, &forest, a, b, &claim)


cdef int relate_int(int64_t* nodes, Py_ssize_t a, Py_ssize_t b, int64_t d) noexcept nogil:
    cdef links.Forest forest = forest_in(nodes, INT)
    cdef uint64_t claim = d
    return links.relate(<IntKind*>NULL, &forest, a, b, &claim)


cdef int64_t checkers_distance(const int64_t* start, const int64_t* goal) noexcept nogil:
    cdef int64_t[6] places
    memcpy(places, start, 3 * sizeof(int64_t))
    memcpy(&places[3], goal, 3 * sizeof(int64_t))
    return fewest_jumps(places)
