# cython: language_level=3, boundscheck=False, wraparound=False
"""A user's loop of unions: on rootward's kernel, and on a good union-find written in place."""

import numpy as np

from libc.stdint cimport int32_t, int64_t
from rootward.kernels cimport join


def with_the_kernel(Py_ssize_t n, const int64_t[::1] a, const int64_t[::1] b):
    cdef int32_t[::1] nodes = np.zeros(n, np.int32)
    cdef Py_ssize_t row, merges = 0
    for row in range(a.shape[0]):
        merges += join(&nodes[0], a[row], b[row])
    return merges


cdef inline int32_t root_of(int32_t* parents, int32_t x) noexcept:
    """With path halving. A root holds minus its set's size."""
    while parents[x] >= 0:
        if parents[parents[x]] >= 0:
            parents[x] = parents[parents[x]]
        x = parents[x]
    return x


def written_in_place(Py_ssize_t n, const int64_t[::1] a, const int64_t[::1] b):
    cdef int32_t[::1] memory = np.full(n, -1, np.int32)
    cdef int32_t* parents = &memory[0]
    cdef int32_t root, child
    cdef Py_ssize_t row, merges = 0
    for row in range(a.shape[0]):
        root, child = root_of(parents, a[row]), root_of(parents, b[row])
        if root != child:
            if parents[child] < parents[root]:
                root, child = child, root
            parents[root] += parents[child]
            parents[child] = root
            merges += 1
    return merges
