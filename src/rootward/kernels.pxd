# rootward's kernels, for your own Cython: `from rootward.kernels cimport find, join`.
#
# They work on your memory, which starts zeroed, and they check nothing. The manual's page
# "Kernels for Cython and Numba" has the details.

from libc.stdint cimport int32_t, int64_t, uint32_t


# Plain sets: n int32 for n elements.
cdef Py_ssize_t find(int32_t* nodes, Py_ssize_t x) noexcept nogil
cdef bint join(int32_t* nodes, Py_ssize_t a, Py_ssize_t b) noexcept nogil
cdef Py_ssize_t size(int32_t* nodes, Py_ssize_t x) noexcept nogil

# State `value[b] = value[a] + d`. The verdict is 0 for a conflict, 1 if it is new, 2 if redundant.
# 2n int32.
cdef int relate_mod(
    int32_t* nodes, Py_ssize_t a, Py_ssize_t b, uint32_t d, uint32_t modulus
) noexcept nogil
# 2n int64. On overflow the verdict is -1, and the statement is not applied.
cdef int relate_int(int64_t* nodes, Py_ssize_t a, Py_ssize_t b, int64_t d) noexcept nogil

# The fewest jumps between two positions of three pieces. -1 if there is no way; -2 if two pieces
# share a place, or the answer needs more than 63 bits.
cdef int64_t checkers_distance(const int64_t* start, const int64_t* goal) noexcept nogil
