"""Two passes over the pattern of a Cholesky factor. Twin of elimination_py, which explains them."""

from libc.stdint cimport int32_t, int64_t

from rootward._base.interrupts cimport count_steps

import numpy as np


def is_affordable(
    const int64_t[::1] starts not None, const int32_t[::1] neighbours not None, double budget
):
    cdef Py_ssize_t n = starts.shape[0] - 1, entry, steps = 0
    cdef int32_t[::1] parent = np.full(n, -1, np.int32)
    cdef int32_t[::1] seen_by = np.full(n, -1, np.int32)
    cdef int32_t[::1] counts = np.zeros(n, np.int32)
    cdef int32_t x, y
    cdef double work = 0
    with nogil:
        for x in range(n):
            for entry in range(starts[x], starts[x + 1]):
                y = neighbours[entry]
                while y < x and seen_by[y] != x:
                    seen_by[y] = x
                    work += 2.0 * counts[y] + 1
                    counts[y] += 1
                    if parent[y] < 0:
                        parent[y] = x
                    y = parent[y]
                    count_steps(&steps, 1)
            if work > budget:
                break
    return work <= budget


def resistances(
    const int64_t[::1] starts not None,
    const int32_t[::1] later not None,
    const double[::1] conductances not None,
    grounding,
):
    cdef Py_ssize_t n = starts.shape[0] - 1, x, entry, other, steps = 0
    cdef double[::1] grounded = np.array(grounding, np.float64), totals = np.empty(n)
    cdef double[::1] across = np.empty(later.shape[0]), to_ground = np.empty(n)
    cdef double[::1] share_of = np.zeros(n), mean_to = np.zeros(n)
    cdef double share, ground_share, mean, mean_to_ground, spread
    cdef int32_t i, last
    with nogil:
        for x in range(n):
            totals[x] = grounded[x]
            for entry in range(starts[x], starts[x + 1]):
                totals[x] += conductances[entry]
            for entry in range(starts[x], starts[x + 1]):
                grounded[later[entry]] += conductances[entry] * (grounded[x] / totals[x])

        for x in range(n - 1, -1, -1):
            ground_share, mean_to_ground, last = grounded[x] / totals[x], 0, -1
            for entry in range(starts[x], starts[x + 1]):
                i = last = later[entry]
                share_of[i] = conductances[entry] / totals[x]
                mean_to[i] = ground_share * to_ground[i]
                mean_to_ground += share_of[i] * to_ground[i]
            spread = ground_share * mean_to_ground
            for entry in range(starts[x], starts[x + 1]):
                i = later[entry]
                share, mean = share_of[i], 0
                # What lies beyond x's last neighbour is of no use to it.
                for other in range(starts[i], starts[i + 1]):
                    if later[other] > last:
                        break
                    mean_to[later[other]] += share * across[other]
                    mean += share_of[later[other]] * across[other]
                mean_to[i] += mean
                spread += share * mean_to[i]
                count_steps(&steps, 1 + (starts[i + 1] - starts[i]) // 16)
            for entry in range(starts[x], starts[x + 1]):
                across[entry] = 1 / totals[x] + (mean_to[later[entry]] - spread / 2)
                share_of[later[entry]] = 0
            to_ground[x] = 1 / totals[x] + (mean_to_ground - spread / 2)
    return np.asarray(across), np.asarray(to_ground)
