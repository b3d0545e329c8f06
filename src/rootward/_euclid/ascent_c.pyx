"""The compiled modular ascent. Twin of ascent_py, which gets whatever outgrows 64 bits."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX, int64_t, uint64_t

from rootward._native.buffers cimport (
    Column, blank, cell, open_column, open_like, read_int64, read_triple, start_of, typed,
)
from rootward._euclid.runs cimport (
    DEFERRED, NO_WAY, Ascent, End, Limits, begin_ascent, enclose, fewest_jumps, nearer,
    nearest_to_double, take_run,
)

from rootward._euclid import ascent_py

cdef Py_ssize_t SLICE = 1 << 17  # rows between two looks at Ctrl-C


def climb(p, q):
    cdef int64_t first = 0, second = 0
    cdef Ascent ascent
    if not (read_int64(p, &first) and read_int64(q, &second) and first > 0 and second > 0):
        return ascent_py.climb(p, q)
    begin_ascent(&ascent, first, second)
    while ascent.p != ascent.q:
        take_run(&ascent)
    return [ascent.runs[i] for i in range(ascent.count)], ascent.p


def distance(start, goal):
    cdef int64_t places[6]
    if not (read_triple(start, places) and read_triple(goal, places + 3)):
        start, goal = ascent_py.pieces(start), ascent_py.pieces(goal)
        if not (read_triple(start, places) and read_triple(goal, places + 3)):
            return ascent_py.distance(start, goal)
    cdef int64_t jumps = fewest_jumps(places)
    if jumps == DEFERRED:
        return ascent_py.distance(start, goal)
    return None if jumps == NO_WAY else <object>jumps


distance.__doc__ = ascent_py.distance.__doc__


def distance_many(columns):
    cdef Column sources[6]
    cdef int64_t places[6]
    cdef Py_ssize_t i, row, done = 0
    if any(isinstance(column, list) for column in columns):
        return ascent_py.distance_many(columns)
    _views = [open_like(columns[i], sources + i, sources) for i in range(6)]
    results = blank(8 * sources.rows)
    cdef int64_t* jumps = <int64_t*>start_of(results)
    while done < sources.rows:
        PyErr_CheckSignals()
        with nogil:
            for row in range(done, min(done + SLICE, sources.rows)):
                for i in range(6):
                    places[i] = cell(sources + i, row)
                jumps[row] = fewest_jumps(places)
        done += SLICE
    return typed(results, "q")


def bracket(p, q, max_denominator, max_numerator):
    cdef int64_t top = 0, bottom = 0
    cdef Limits limits
    cdef End below, above
    if not (
        read_ratio(p, q, &top, &bottom)
        and top >= 0
        and read_limits(max_denominator, max_numerator, &limits)
    ):
        return ascent_py.bracket(p, q, max_denominator, max_numerator)
    enclose(top, bottom, limits, &below, &above)
    return below.numerator, below.denominator, above.numerator, above.denominator


def closest(p, q, max_denominator, max_numerator):
    cdef int64_t top = 0, bottom = 0
    cdef Limits limits
    cdef End below, above
    if not (
        read_ratio(p, q, &top, &bottom) and read_limits(max_denominator, max_numerator, &limits)
    ):
        return ascent_py.closest(p, q, max_denominator, max_numerator)
    enclose(-top if top < 0 else top, bottom, limits, &below, &above)
    cdef End best = nearer(below, above, top < 0)
    return (-<int64_t>best.numerator if top < 0 else <int64_t>best.numerator), best.denominator


def closest_float(double x, max_denominator, max_numerator):
    cdef int64_t numerator = 0, denominator = 0
    cdef Limits limits
    if (
        read_limits(max_denominator, max_numerator, &limits)
        and nearest_to_double(x, limits, &numerator, &denominator)
    ):
        return numerator, denominator
    return ascent_py.closest_float(x, max_denominator, max_numerator)


def closest_many(column, max_denominator, max_numerator):
    cdef Column source
    cdef Limits limits
    cdef Py_ssize_t row, done = 0
    _view = open_column(column, &source)
    if source.narrow or not read_limits(max_denominator, max_numerator, &limits):
        return ascent_py.closest_many(column, max_denominator, max_numerator)
    numerators, denominators = blank(8 * source.rows), blank(8 * source.rows)
    cdef int64_t* tops = <int64_t*>start_of(numerators)
    cdef int64_t* bottoms = <int64_t*>start_of(denominators)
    cdef double x
    while done < source.rows:
        PyErr_CheckSignals()
        with nogil:
            for row in range(done, min(done + SLICE, source.rows)):
                x = (<const double*>(source.data + row * source.stride))[0]
                nearest_to_double(x, limits, tops + row, bottoms + row)
        done += SLICE
    return typed(numerators, "q"), typed(denominators, "q")


cdef inline bint read_ratio(object p, object q, int64_t* top, int64_t* bottom) noexcept:
    return read_int64(p, top) and read_int64(q, bottom) and top[0] >= -INT64_MAX and bottom[0] > 0


cdef inline bint read_limits(object denominator, object numerator, Limits* limits) noexcept:
    cdef int64_t bottom = 0, top = INT64_MAX
    if not read_int64(denominator, &bottom):
        return False
    if numerator is not None and not read_int64(numerator, &top):
        return False
    limits[0] = Limits(<uint64_t>top, <uint64_t>bottom)
    return top > 0 and bottom > 0
