# What the kernels of this folder share.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint64_t

from rootward._base.portable cimport unlikely


cdef struct Arc:  # one row of `graph.adjacency`
    int32_t to
    int32_t row  # complemented if the arc runs from the statement's b to its a


cdef inline int32_t row_of(Arc arc) noexcept nogil:
    return arc.row if arc.row >= 0 else ~arc.row


cdef inline int spend(int64_t* unchecked, int64_t work) except -1 nogil:
    """Count work done without the GIL, and look for Ctrl-C every few milliseconds."""
    unchecked[0] += work
    if unlikely(unchecked[0] > 1 << 20):
        unchecked[0] = 0
        with gil:
            PyErr_CheckSignals()
    return 0


cdef inline uint64_t scramble(uint64_t x) noexcept nogil:
    """32 bits that look random."""
    x *= 0x9E3779B97F4A7C15ULL
    return ((x ^ (x >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32
