"""The library's own kernels as plain C functions, for Cython and Numba. See `kernels.pxd`.

Each wraps the caller's memory as a `Tree` on the stack, which the compiler then dissolves.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from rootward._euclid.runs cimport fewest_jumps
from rootward._forest cimport links
from rootward._values.arithmetic cimport (
    INT, SETS, SMALL_MOD, IntKind, Kind, SmallModKind, reduced
)


cdef inline links.Tree tree_in(void* nodes, Kind kind) noexcept nogil:
    cdef links.Tree tree
    memset(&tree, 0, sizeof(tree))
    tree.nodes, tree.math.kind, tree.node_size = <char*>nodes, kind, links.node_size(kind, 1)
    return tree


cdef Py_ssize_t find(int32_t* nodes, Py_ssize_t x) noexcept nogil:
    cdef links.Tree tree = tree_in(nodes, SETS)
    return links.find(&tree, x)


cdef bint join(int32_t* nodes, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    cdef links.Tree tree = tree_in(nodes, SETS)
    return links.join(&tree, a, b)


cdef Py_ssize_t size(int32_t* nodes, Py_ssize_t x) noexcept nogil:
    cdef links.Tree tree = tree_in(nodes, SETS)
    return links.size_of(&tree, links.find(&tree, x))


cdef int relate_mod(
    int32_t* nodes, Py_ssize_t a, Py_ssize_t b, uint32_t d, uint32_t modulus
) noexcept nogil:
    cdef links.Tree tree = tree_in(nodes, SMALL_MOD)
    cdef uint64_t claim = reduced(d, modulus)
    tree.math.modulus = modulus
    return links.relate(<SmallModKind*>NULL, &tree, a, b, &claim)


cdef int relate_int(int64_t* nodes, Py_ssize_t a, Py_ssize_t b, int64_t d) noexcept nogil:
    cdef links.Tree tree = tree_in(nodes, INT)
    cdef uint64_t claim = d
    return links.relate(<IntKind*>NULL, &tree, a, b, &claim)


cdef int64_t checkers_distance(const int64_t* start, const int64_t* goal) noexcept nogil:
    cdef int64_t[6] places
    memcpy(places, start, 3 * sizeof(int64_t))
    memcpy(&places[3], goal, 3 * sizeof(int64_t))
    return fewest_jumps(places)
