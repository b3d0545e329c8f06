"""The ascent on 64-bit words, for `leaps`. Twin of short_py, which gets anything longer."""

from libc.stdint cimport uint64_t

from rootward._euclid.runs cimport Ascent, climb_above, read_positive, runs_of

from rootward._euclid import short_py

SHORT_BITS = 128
STRIDE_BITS = 64


def climb(p, q):
    cdef uint64_t first = 0, second = 0
    cdef Ascent ascent
    if not (read_positive(p, &first) and read_positive(q, &second)):
        return short_py.climb(p, q)
    climb_above(&ascent, first, second, 1)
    return runs_of(&ascent), ascent.p


def stride(uint64_t p, uint64_t q, uint64_t least):
    cdef Ascent ascent
    cdef uint64_t a = 0, b = 1, c = 1, d = 0
    cdef int i
    climb_above(&ascent, p, q, least)
    for i in range(ascent.count):
        a, b, c, d = c, d, a + ascent.runs[i] * c, b + ascent.runs[i] * d
    if ascent.count & 1:
        a, b, c, d = c, d, a, b
    return runs_of(&ascent), (a, b, c, d)
