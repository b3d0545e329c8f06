# What the kernels on graphs share: arcs, and the hash of reproducible.py.

from libc.stdint cimport int32_t, uint64_t


cdef struct Arc:  # one row of `graph.adjacency`
    int32_t to
    int32_t row  # complemented if the arc runs from the statement's b to its a


cdef inline int32_t row_of(Arc arc) noexcept nogil:
    return arc.row if arc.row >= 0 else ~arc.row


cdef inline uint64_t scramble(uint64_t x) noexcept nogil:
    """Hash a word to 32 bits that look random."""
    x *= 0x9E3779B97F4A7C15ULL
    return ((x ^ (x >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32
