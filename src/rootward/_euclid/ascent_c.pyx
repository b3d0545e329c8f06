"""The compiled modular ascent. Twin of ascent_py, which gets whatever outgrows 64 bits."""

from libc.math cimport sqrt
from libc.stdint cimport INT64_MAX, int64_t, uint64_t

from rootward._base.buffers cimport (
    IntColumn, blank, cell, open_column, open_like, read_int64, read_triple, start_of, typed,
)
from rootward._base.interrupts cimport count_steps
from rootward._euclid.runs cimport (
    DEFERRED, NO_WAY, Ascent, End, Limits, climb_above, enclose, fewest_jumps,
    nearest_to_double, nearest_to_ratio, read_gaps, read_positive, runs_of,
)

from rootward._base.lazy import numbers
from rootward._base.threads import even_shares, in_threads, threads_for
from rootward._euclid import ascent_py

cdef enum:
    STEPS_A_ROW = 8  # for `count_steps`: a row takes about as long as this many cache misses


cpdef tuple climb(p, q):
    cdef uint64_t first = 0, second = 0
    cdef Ascent ascent
    if not (read_positive(p, &first) and read_positive(q, &second)):
        return ascent_py.climb(p, q)
    climb_above(&ascent, first, second, 1)
    return runs_of(&ascent), ascent.p


cpdef tuple exact_terms(x):
    if type(x) is numbers.Fraction:  # Its slots are private, so a later Python may have others.
        p, q = getattr(x, "_numerator", None), getattr(x, "_denominator", None)
        if type(p) is int and type(q) is int:
            return p, q
    return numbers.exact(x).as_integer_ratio()


cpdef tuple positive_terms(x):
    cdef tuple found = exact_terms(x)
    return found if found[0] > 0 else ascent_py.positive_terms(x)


def runs_to(x):
    p, q = positive_terms(x)
    return climb(p, q)[0]


def pieces(position):
    cdef int64_t places[3]
    cdef uint64_t anchor = 0
    cdef Ascent gaps
    if not (read_triple(position, places) and read_gaps(places, &gaps, &anchor)):
        return ascent_py.pieces(position)
    cdef uint64_t left = anchor - gaps.q
    return <int64_t>left, <int64_t>(left + gaps.p), <int64_t>(left + gaps.p + gaps.q)


def terms(p, q):
    cdef uint64_t first = 0, second = 0
    cdef Ascent ascent
    if not (read_positive(p, &first) and read_positive(q, &second)) or first == second:
        return ascent_py.terms(p, q)
    climb_above(&ascent, first, second, 1)
    ascent.runs[ascent.count - 1] += 1
    return runs_of(&ascent)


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
    cdef IntColumn sources[6]
    if any(isinstance(column, list) for column in columns):
        return ascent_py.distance_many(columns)
    cdef int piece
    _views = [open_like(columns[piece], sources + piece, sources) for piece in range(6)]
    results = blank(8 * sources.rows)
    cdef int64_t* jumps = <int64_t*>start_of(results)

    def share(Py_ssize_t start, Py_ssize_t stop):
        cdef int64_t places[6]
        cdef Py_ssize_t piece, row, steps = 0
        with nogil:
            for row in range(start, stop):
                for piece in range(6):
                    places[piece] = cell(sources + piece, row)
                jumps[row] = fewest_jumps(places)
                count_steps(&steps, STEPS_A_ROW)

    share_rows(share, sources.rows)
    return typed(results, "q")


def bracket(p, q, max_denominator, max_numerator):
    cdef int64_t top = 0, bottom = 0
    cdef Limits limits
    cdef End below, above
    if not (
        read_int64(p, &top)
        and read_int64(q, &bottom)
        and read_limits(max_denominator, max_numerator, &limits)
    ):
        return ascent_py.bracket(p, q, max_denominator, max_numerator)
    enclose(top, bottom, True, limits, &below, &above)
    return below.numerator, below.denominator, above.numerator, above.denominator


def closest(p, q, max_denominator, max_numerator):
    cdef int64_t top = 0, bottom = 0
    cdef Limits limits
    if (
        read_int64(p, &top)
        and read_int64(q, &bottom)
        and read_limits(max_denominator, max_numerator, &limits)
        and nearest_to_ratio(top, bottom, True, limits, &top, &bottom)
    ):
        return top, bottom
    return ascent_py.closest(p, q, max_denominator, max_numerator)


def reconstruct(residue, modulus):
    cdef uint64_t top = 0, bottom = 0
    cdef End below, above
    cdef Ascent ascent
    if not (read_positive(residue, &top) and read_positive(modulus, &bottom) and bottom > 2):
        return ascent_py.reconstruct(residue, modulus)
    cdef uint64_t half = (bottom - 1) // 2, limit = <uint64_t>sqrt(<double>half) + 1
    while limit * limit > half:
        limit -= 1
    enclose(top, bottom, False, Limits(limit, limit), &below, &above)
    cdef bint negative = above.gap < below.gap
    cdef End best = above if negative else below
    if not 0 < best.gap <= limit:
        return None
    climb_above(&ascent, best.gap, best.denominator, 1)
    if ascent.p != 1:
        return None
    return (-<int64_t>best.gap if negative else <int64_t>best.gap), best.denominator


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
    cdef IntColumn source
    cdef Limits limits
    _view = open_column(column, &source)
    if source.narrow or not read_limits(max_denominator, max_numerator, &limits):
        return ascent_py.closest_many(column, max_denominator, max_numerator)
    numerators, denominators = blank(8 * source.rows), blank(8 * source.rows)
    cdef int64_t* tops = <int64_t*>start_of(numerators)
    cdef int64_t* bottoms = <int64_t*>start_of(denominators)

    def share(Py_ssize_t start, Py_ssize_t stop):
        cdef Py_ssize_t row, steps = 0
        cdef double x
        with nogil:
            for row in range(start, stop):
                x = (<const double*>(source.data + row * source.stride))[0]
                nearest_to_double(x, limits, tops + row, bottoms + row)
                count_steps(&steps, STEPS_A_ROW)

    share_rows(share, source.rows)
    return typed(numerators, "q"), typed(denominators, "q")


def closest_to_pairs(tops, bottoms, uint64_t max_denominator, uint64_t max_numerator):
    cdef IntColumn p, q
    cdef Limits limits = Limits(max_numerator, max_denominator)
    _views = open_column(tops, &p), open_like(bottoms, &q, &p)
    numerators, denominators = blank(8 * p.rows), blank(8 * p.rows)
    cdef int64_t* above = <int64_t*>start_of(numerators)
    cdef int64_t* below = <int64_t*>start_of(denominators)

    def share(Py_ssize_t start, Py_ssize_t stop):
        cdef Py_ssize_t row, steps = 0
        with nogil:
            for row in range(start, stop):
                nearest_to_ratio(
                    cell(&p, row), cell(&q, row), False, limits, above + row, below + row
                )
                count_steps(&steps, STEPS_A_ROW)

    share_rows(share, p.rows)
    return typed(numerators, "q"), typed(denominators, "q")


cdef int share_rows(object share, Py_ssize_t rows) except -1:
    """Call `share(start, stop)` on as many threads as the rows are worth."""
    in_threads(share, even_shares(rows, threads_for(rows)))
    return 0


cdef inline bint read_limits(object denominator, object numerator, Limits* limits) noexcept:
    """Read limits that are positive and fit 64 bits, or give False."""
    cdef int64_t bottom = 0, top = INT64_MAX
    if not read_int64(denominator, &bottom):
        return False
    if numerator is not None and not read_int64(numerator, &top):
        return False
    limits[0] = Limits(<uint64_t>top, <uint64_t>bottom)
    return top > 0 and bottom > 0
