# The modular ascent on 64-bit words, and its uses: tree distance and nearest fractions.
#
# It is Euclid's algorithm on (p, q), stopped at (g, g) and not at (g, 0). Each quotient is a run of
# steps to one side. For fractions, two ends descend the Stern-Brocot tree by the same runs. They
# always enclose p/q, and their gaps are the pair that climbs. ascent_py.py is the plain form.

from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.long cimport PyLong_AsUnsignedLongLongMask, PyLong_CheckExact
from cpython.ref cimport Py_INCREF
from libc.stdint cimport INT64_MAX, INT64_MIN, UINT64_MAX, int64_t, uint64_t
from libc.string cimport memcpy

from rootward._base.buffers cimport read_int64
from rootward._base.portable cimport multiply_high, multiply_overflows, trailing_zeros


cdef enum:
    MAX_RUNS = 96  # Fibonacci numbers climb slowest, and the 94th outgrows 64 bits.
    NO_WAY = -1
    DEFERRED = -2  # not for 64 bits to answer

cdef struct Ascent:
    uint64_t p, q  # They trade places after each run.
    uint64_t depth
    int count
    uint64_t runs[MAX_RUNS]

# A fraction on one side of the target; `gap` is their distance times both denominators.
cdef struct End:
    uint64_t numerator, denominator, gap

cdef struct Limits:
    uint64_t numerator, denominator


cdef inline bint read_positive(object value, uint64_t* word) except -1:
    """Read a plain int from 1 to 2**64 - 1, or give False."""
    cdef int64_t signed_word = 0
    if read_int64(value, &signed_word):
        word[0] = signed_word
        return signed_word > 0
    if not (PyLong_CheckExact(value) and 0 < value <= UINT64_MAX):
        return False
    word[0] = PyLong_AsUnsignedLongLongMask(value)
    return True


cdef inline list runs_of(const Ascent* ascent):
    """List the runs that an ascent has taken."""
    cdef list runs = PyList_New(ascent.count)
    cdef int i
    for i in range(ascent.count):
        run = <object>ascent.runs[i]
        Py_INCREF(run)
        PyList_SET_ITEM(runs, i, run)
    return runs


cdef inline uint64_t run_length(uint64_t larger, uint64_t smaller, uint64_t least) noexcept nogil:
    """Count the steps that leave `least` of `larger`. Plain division would overshoot to zero."""
    return (larger - least) // smaller


cdef inline void begin_ascent(Ascent* ascent, uint64_t p, uint64_t q) noexcept nogil:
    ascent.p, ascent.q, ascent.depth, ascent.count = p, q, 0, 0


cdef inline void take_run(Ascent* ascent, uint64_t least) noexcept nogil:
    """Climb one run. At the root this changes nothing."""
    cdef uint64_t run = run_length(ascent.p, ascent.q, least)
    ascent.runs[ascent.count] = run
    ascent.count += ascent.p != ascent.q
    ascent.depth += run
    ascent.p, ascent.q = ascent.q, ascent.p - run * ascent.q


cdef inline void climb_above(Ascent* ascent, uint64_t p, uint64_t q, uint64_t least) noexcept nogil:
    """Climb while both numbers stay at `least` or more. With 1, that is up to the root."""
    begin_ascent(ascent, p, q)
    if p >= least and q >= least and max(p, q) - min(p, q) >= least:
        take_run(ascent, least)
        while ascent.p - least >= ascent.q:
            take_run(ascent, least)


cdef inline bint read_gaps(const int64_t* places, Ascent* ascent, uint64_t* anchor) noexcept nogil:
    """Start an ascent from a position's gaps, and return whether its pieces are distinct."""
    cdef int64_t low = min(places[0], places[1]), high = max(places[0], places[1])
    cdef uint64_t left = min(low, places[2]), right = max(high, places[2])
    cdef uint64_t middle = max(low, min(high, places[2]))
    begin_ascent(ascent, middle - left, right - middle)
    anchor[0] = left + ascent.q  # No jump moves this point; with the gcd, it fixes the root.
    return ascent.p != 0 and ascent.q != 0


cdef inline int64_t fewest_jumps(const int64_t* places) noexcept nogil:
    """Find the distance between the positions in `places[0:3]` and `places[3:6]`."""
    cdef Ascent up, down
    cdef uint64_t start_anchor = 0, goal_anchor = 0, shared = 0
    if not (read_gaps(places, &up, &start_anchor) and read_gaps(places + 3, &down, &goal_anchor)):
        return DEFERRED
    if start_anchor != goal_anchor:
        return NO_WAY
    # In step, so that one climb's division overlaps the other's.
    while (up.p != up.q) | (down.p != down.q):
        take_run(&up, 1)
        take_run(&down, 1)
    if up.p != down.p:
        return NO_WAY
    cdef int i = up.count, j = down.count
    if (i - j) & 1 == 0:  # Otherwise they leave the root on opposite sides.
        while i and j:
            i, j = i - 1, j - 1
            shared += min(up.runs[i], down.runs[j])
            if up.runs[i] != down.runs[j]:
                break
    cdef uint64_t rise = up.depth - shared, fall = down.depth - shared
    if (rise | fall | (rise + fall)) > <uint64_t>INT64_MAX:
        return DEFERRED
    return rise + fall


cdef inline uint64_t within(uint64_t run, uint64_t step, uint64_t room) noexcept nogil:
    """Shorten a run, if need be, so that `run * step` fits in `room`."""
    cdef uint64_t needed = 0
    if multiply_overflows(run, step, &needed) or needed > room:
        return room // step
    return run


cdef inline bint advance(End* moving, const End* fixed, Limits limits) noexcept nogil:
    """Move one end by one run, and return whether the other end can move next."""
    cdef uint64_t full = run_length(moving.gap, fixed.gap, 1)
    cdef uint64_t run = within(full, fixed.denominator, limits.denominator - moving.denominator)
    run = within(run, fixed.numerator, limits.numerator - moving.numerator)
    moving.numerator += run * fixed.numerator
    moving.denominator += run * fixed.denominator
    moving.gap -= run * fixed.gap
    return run == full and moving.gap != fixed.gap


cdef inline void close_in(End* below, End* above, Limits limits) noexcept nogil:
    """Move the ends in turn, until a limit or the target stops one."""
    while advance(below, above, limits) and advance(above, below, limits):
        pass


cdef inline void enclose(
    uint64_t p, uint64_t q, bint reduced, Limits limits, End* below, End* above
) noexcept nogil:
    """Find the neighbours of p/q. Knowing that it is in lowest terms can save the climb."""
    if p == 0 or reduced and p <= limits.numerator and q <= limits.denominator:
        below[0] = above[0] = End(p, q if p else 1, 0)
        return
    below[0], above[0] = End(0, 1, p), End(1, 0, q)
    close_in(below, above, limits)
    if not reduced and below.gap == above.gap:  # The climb reached p/q itself.
        p, q = below.numerator + above.numerator, below.denominator + above.denominator
        if p <= limits.numerator and q <= limits.denominator:
            below[0] = above[0] = End(p, q, 0)


cdef inline End nearer(End below, End above, bint negative) noexcept nogil:
    """Choose the nearer end. A tie goes to the smaller denominator, then the lower signed value.

    Each distance is gap / denominator, so they are cross-multiplied, high words first.
    """
    cdef uint64_t under = multiply_high(below.gap, above.denominator)
    cdef uint64_t over = multiply_high(above.gap, below.denominator)
    if under == over:
        under, over = below.gap * above.denominator, above.gap * below.denominator
    if under == over:
        under, over = below.denominator, above.denominator
    return above if over < under or over == under and negative else below


cdef inline bint nearest_to_ratio(
    int64_t p, int64_t q, bint reduced, Limits limits, int64_t* numerator, int64_t* denominator
) noexcept nogil:
    """Find the fraction nearest to p/q, or give False and 0/0 if q is 0 or a term is -2**63."""
    cdef End below, above
    cdef bint negative = (p < 0) != (q < 0)
    if q == 0 or p == INT64_MIN or q == INT64_MIN:
        numerator[0] = denominator[0] = 0
        return False
    enclose(max(p, -p), max(q, -q), reduced, limits, &below, &above)
    write_signed(nearer(below, above, negative), negative, numerator, denominator)
    return True


cdef inline void write_signed(
    End end, bint negative, int64_t* numerator, int64_t* denominator
) noexcept nogil:
    numerator[0] = -<int64_t>end.numerator if negative else <int64_t>end.numerator
    denominator[0] = end.denominator


cdef inline End nearest_to_tiny(uint64_t p, int shift, Limits limits) noexcept nogil:
    """Find the fraction nearest to p / 2**shift, for an odd p of up to 53 bits and shift >= 64.

    Only the first run, (2**shift - 1) // p, needs the long denominator. Long division takes it
    11 bits at a time, which is what a word has room for beside a remainder of 53.
    """
    cdef End below = End(0, 1, p)
    cdef uint64_t run = <uint64_t>INT64_MAX // p, rest = <uint64_t>INT64_MAX % p
    cdef int bits
    shift -= 63
    while shift:
        bits = min(shift, 11)
        if run >> (64 - bits):
            return below
        rest = ((rest + 1) << bits) - 1
        run, rest = run << bits | rest // p, rest % p
        shift -= bits
    if run > limits.denominator:  # Between 0 and 1/limit; a tie would need a limit of 2**63.
        return End(1, limits.denominator, 0) if run < 2 * limits.denominator else below
    cdef End above = End(1, run, rest + 1)
    close_in(&below, &above, limits)
    return nearer(below, above, False)


cdef inline bint nearest_to_double(
    double x, Limits limits, int64_t* numerator, int64_t* denominator
) noexcept nogil:
    """Find the fraction nearest to x, or give False and 0/0 unless x is finite and below 2**63.

    The limits are below 2**63 too.
    """
    cdef uint64_t bits = 0
    memcpy(&bits, &x, 8)
    cdef bint negative = bits >> 63
    # By IEEE 754, |x| = p * 2**exponent. The bias is 1023, and 52 more since p is an integer.
    cdef int exponent = <int>(bits >> 52 & 0x7FF) - 1075
    cdef uint64_t one = 1, p = bits & ((one << 52) - 1) | one << 52
    cdef int zeros = trailing_zeros(p), shift = -exponent - zeros
    cdef End below, above, best
    if exponent > 10:  # 53 bits and 11 more reach 2**63.
        numerator[0] = denominator[0] = 0
        return False
    if exponent == -1075:  # Zero or subnormal: far below half of any 1/limit.
        best = End(0, 1, 0)
    elif shift >= 64:
        best = nearest_to_tiny(p >> zeros, shift, limits)
    else:
        p = p >> zeros << max(-shift, 0)
        enclose(p, one << max(shift, 0), True, limits, &below, &above)
        best = nearer(below, above, negative)
    write_signed(best, negative, numerator, denominator)
    return True
