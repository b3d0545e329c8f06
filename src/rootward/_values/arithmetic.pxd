# Each storage's arithmetic on 64-bit words. `Layout` in storage.py says which a group uses.
#
# A function that returns a flag returns true if the result is not for C to give. Its caller then
# changes nothing, and asks the storage in Python. A result may share its memory with an operand.

from libc.math cimport fabs
from libc.stdint cimport UINT32_MAX, int64_t, uint64_t
from libc.string cimport memcpy

from rootward._base.portable cimport product_residual


# Code compares these by order: those up to XOR are one word, and those from FIXED on hold reals.
cdef enum Kind:
    SETS  # no value
    SMALL_MOD  # MOD, with a modulus that fits 32 bits
    MOD
    INT  # two's complement
    XOR
    VECTOR  # an INT for each coordinate
    FIXED  # three words for each coordinate, lowest first, in two's complement
    RATIO  # two doubles: the ratio, and what rounding took from it

cdef struct Arithmetic:
    Kind kind
    Py_ssize_t dimensions, width  # a value's coordinates, and its words in all
    bint is_vector
    uint64_t modulus
    int shift, places  # for FIXED: its binary places, or if there are none its decimal ones
    uint64_t bound[3]  # for FIXED: the largest residual that agrees
    double ratio_bound

# A null pointer to one of these picks the kind at compile time; to `AnyKind`, at run time.
cdef struct SetsKind:
    char unused
cdef struct SmallModKind:
    char unused
cdef struct ModKind:
    char unused
cdef struct IntKind:
    char unused
cdef struct XorKind:
    char unused
cdef struct VectorKind:
    char unused
cdef struct FixedKind:
    char unused
cdef struct AnyKind:
    char unused

ctypedef fused Tag:
    SetsKind
    SmallModKind
    ModKind
    IntKind
    XorKind
    VectorKind
    FixedKind
    AnyKind


cdef inline int describe(object layout, Arithmetic* math) except -1:
    """Fill an `Arithmetic` from a layout, which keeps the result for the next small object."""
    cdef bytes described = layout.described
    if described is not None:
        memcpy(math, <const char*>described, sizeof(Arithmetic))
        return 0
    cdef int kind = ("sets", "", "mod", "int", "xor", "vector", "fixed", "ratio").index(layout.kind)
    math.kind, math.dimensions, math.width = <Kind>kind, layout.dimensions, layout.width
    math.modulus, math.shift, math.places = layout.modulus, layout.shift, layout.places
    math.is_vector = layout.is_vector
    math.bound[0] = math.bound[1] = math.bound[2] = 0
    math.ratio_bound = layout.bound if kind == RATIO else 0
    if math.shift:
        math.bound[0], math.bound[1], math.bound[2] = layout.bound
    if kind == MOD and math.modulus <= UINT32_MAX:
        math.kind = SMALL_MOD
    layout.described = (<const char*>math)[:sizeof(Arithmetic)]
    return 0


cdef inline Kind kind_of(Tag* _tag, const Arithmetic* math) noexcept nogil:
    if Tag is SetsKind:
        return SETS
    elif Tag is SmallModKind:
        return SMALL_MOD
    elif Tag is ModKind:
        return MOD
    elif Tag is IntKind:
        return INT
    elif Tag is XorKind:
        return XOR
    elif Tag is VectorKind:
        return VECTOR
    elif Tag is FixedKind:
        return FIXED
    else:
        return math.kind


cdef inline bint may_be_wide(Tag* _tag) noexcept nogil:
    if Tag is VectorKind or Tag is FixedKind or Tag is AnyKind:
        return True
    else:
        return False


cdef inline Py_ssize_t width_of(Tag* tag, const Arithmetic* math) noexcept nogil:
    return math.width if may_be_wide(tag) else kind_of(tag, math) != SETS


cdef inline void copy_value(
    Tag* tag, const Arithmetic* math, const uint64_t* x, uint64_t* result
) noexcept nogil:
    cdef Py_ssize_t i
    if Tag is FixedKind:
        for i in range(0, math.width, 3):
            result[i], result[i + 1], result[i + 2] = x[i], x[i + 1], x[i + 2]
    else:
        for i in range(width_of(tag, math)):
            result[i] = x[i]


cdef inline void set_identity(Tag* tag, const Arithmetic* math, uint64_t* result) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(width_of(tag, math)):
        result[i] = 0
    if kind_of(tag, math) == RATIO:
        result[0] = word_of(1.0)


cdef inline bint combine(
    Tag* tag, const Arithmetic* math, const uint64_t* x, const uint64_t* y, uint64_t* result
) noexcept nogil:
    """Store x + y."""
    cdef Kind kind = kind_of(tag, math)
    cdef uint64_t total, overflow = 0
    cdef Py_ssize_t i
    if kind == SMALL_MOD or kind == MOD:
        total = x[0] + y[0]
        result[0] = min(total, total - math.modulus)  # The second wraps around unless needed.
    elif kind == XOR:
        result[0] = x[0] ^ y[0]
    elif kind == INT or kind == VECTOR:
        for i in range(width_of(tag, math)):
            total = x[i] + y[i]
            overflow |= (x[i] ^ total) & (y[i] ^ total)
            result[i] = total
    elif kind == FIXED:
        for i in range(0, math.width, 3):
            overflow |= add_limbs(x + i, y + i, 0, result + i)
    elif kind == RATIO:
        return multiply_pairs(x, y, result)
    return overflow >> 63


cdef inline bint difference(
    Tag* tag, const Arithmetic* math, const uint64_t* x, const uint64_t* y, uint64_t* result
) noexcept nogil:
    """Store what leads from x to y: y - x."""
    cdef Kind kind = kind_of(tag, math)
    cdef uint64_t gap, overflow = 0
    cdef uint64_t inverse[2]
    cdef Py_ssize_t i
    if kind == SMALL_MOD or kind == MOD:
        gap = y[0] - x[0]
        result[0] = min(gap, gap + math.modulus)
    elif kind == XOR:
        result[0] = x[0] ^ y[0]
    elif kind == INT or kind == VECTOR:
        for i in range(width_of(tag, math)):
            gap = y[i] - x[i]
            overflow |= (x[i] ^ y[i]) & (y[i] ^ gap)
            result[i] = gap
    elif kind == FIXED:
        for i in range(0, math.width, 3):
            overflow |= add_limbs(y + i, x + i, 1, result + i)
    elif kind == RATIO:
        return invert_pair(x, inverse) or multiply_pairs(inverse, y, result)
    return overflow >> 63


cdef inline bint invert(
    Tag* tag, const Arithmetic* math, const uint64_t* x, uint64_t* result
) noexcept nogil:
    """Store -x."""
    cdef Kind kind = kind_of(tag, math)
    cdef uint64_t zero[3]
    cdef uint64_t overflow = 0
    cdef Py_ssize_t i
    zero[0] = zero[1] = zero[2] = 0
    if kind == RATIO:
        return invert_pair(x, result)
    elif kind == FIXED:
        for i in range(0, math.width, 3):
            overflow |= add_limbs(zero, x + i, 1, result + i)
    elif kind == VECTOR:
        for i in range(math.width):
            overflow |= x[i] & -x[i]
            result[i] = -x[i]
    else:
        return difference(tag, math, x, zero, result)
    return overflow >> 63


cdef inline bint agree(
    Tag* tag, const Arithmetic* math, const uint64_t* claimed, const uint64_t* implied
) noexcept nogil:
    cdef Kind kind = kind_of(tag, math)
    cdef uint64_t gap[3]
    cdef uint64_t wide, differs = 0
    cdef Py_ssize_t i
    if kind == RATIO:
        return fabs(
            (double_of(claimed[0]) - double_of(implied[0]))
            + (double_of(claimed[1]) - double_of(implied[1]))
        ) <= math.ratio_bound * fabs(double_of(implied[0]))
    if kind == FIXED and math.shift:
        for i in range(0, math.width, 3):
            # The bound less the gap's size. Both are unsigned, and may need the top bit.
            wide = add_limbs(claimed + i, implied + i, 1, gap)
            add_limbs(math.bound, gap, 1 - ((gap[2] ^ wide) >> 63), gap)
            differs |= ~math.bound[2] & wide | ~(math.bound[2] ^ wide) & gap[2]  # the borrow
        return not differs >> 63
    for i in range(width_of(tag, math)):
        differs |= claimed[i] ^ implied[i]
    return not differs


cdef inline uint64_t reduced(int64_t d, uint64_t modulus) noexcept nogil:
    if <uint64_t>d < modulus:
        return d
    d %= <int64_t>modulus
    return d + <int64_t>modulus if d < 0 else d


cdef inline uint64_t add_limbs(
    const uint64_t* x, const uint64_t* y, uint64_t minus, uint64_t* result
) noexcept nogil:
    """Store x + y, or x - y if `minus` is 1. The top bit returned is set on overflow."""
    cdef uint64_t low = y[0] ^ -minus, middle = y[1] ^ -minus, high = y[2] ^ -minus
    cdef uint64_t first = x[0] + low, second = x[1] + middle
    cdef uint64_t carry = (first < low) | (first + minus < first)
    cdef uint64_t third = x[2] + high + ((second < middle) | (second + carry < second))
    cdef uint64_t overflow = (x[2] ^ third) & (high ^ third)
    result[0], result[1], result[2] = first + minus, second + carry, third
    return overflow


cdef inline double double_of(uint64_t word) noexcept nogil:
    cdef double x = 0
    memcpy(&x, &word, 8)
    return x


cdef inline uint64_t word_of(double x) noexcept nogil:
    cdef uint64_t word = 0
    memcpy(&word, &x, 8)
    return word


cdef inline bint extreme(double x) noexcept nogil:
    """Tell whether x is so near an end of the range that a product's error might be no double."""
    return not 2.0**-900 < fabs(x) < 2.0**900


cdef inline void store_pair(double guess, double error, uint64_t* result) noexcept nogil:
    cdef double high = guess + error
    result[0], result[1] = word_of(high), word_of(error - (high - guess))


cdef inline bint multiply_pairs(
    const uint64_t* x, const uint64_t* y, uint64_t* result
) noexcept nogil:
    cdef double x_high = double_of(x[0]), y_high = double_of(y[0]), product = x_high * y_high
    cdef double lows = x_high * double_of(y[1]) + double_of(x[1]) * y_high
    store_pair(product, product_residual(x_high, y_high, -product) + lows, result)
    return extreme(x_high) | extreme(y_high) | extreme(product)


cdef inline bint invert_pair(const uint64_t* x, uint64_t* result) noexcept nogil:
    cdef double high = double_of(x[0]), guess = 1 / high
    cdef double shortfall = product_residual(-guess, high, 1) - guess * double_of(x[1])
    store_pair(guess, guess * shortfall, result)
    return extreme(high)
