# Between Python's numbers and a storage's words. Twin of the storages' `encode` and `decode`.
#
# `limbs` are the words of one coordinate of a value. For the kind FIXED they are a 192-bit integer,
# lowest word first, which counts units of 2**-shift, or of 10**-places if the shift is 0. For RATIO
# they are two doubles, and otherwise one word.
#
# A function that returns a flag returns true if it could do so; otherwise the storage must.

from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_Check
from libc.math cimport fabs, ldexp, rint
from libc.stdint cimport int64_t, uint64_t

from rootward._base.buffers cimport read_int64
from rootward._base.portable cimport multiply_high, product_residual, unlikely
from rootward._values.arithmetic cimport (
    FIXED, INT, MOD, RATIO, SETS, SMALL_MOD, VECTOR, XOR, Arithmetic, add_limbs, double_of, extreme,
    reduced, word_of,
)


cdef extern from *:
    """
    static const double rw_powers_of_ten[] = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
        1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    """
    const double POWERS_OF_TEN "rw_powers_of_ten"[23]


cdef inline int exponent_of(double x) noexcept nogil:
    """Give the power of two in an IEEE double: 1024 for infinity and NaN."""
    return <int>(word_of(x) >> 52 & 0x7FF) - 1023


cdef inline double written_error(double x) noexcept nogil:
    """Compute the decimal that x was read from, less x. doubles.py has the method."""
    # 78913 / 2**18 is log10(2). The bias keeps the shifted number positive, as C requires.
    cdef int decimal_exponent = ((exponent_of(x) * 78913 + (1 << 28)) >> 18) - (1 << 10)
    cdef int places = 14 - decimal_exponent
    if unlikely(not 0 < places <= 22):
        return 0 if extreme(x) or 1 < fabs(x) < 2.0**64 else far_error(x, places)
    cdef double power = POWERS_OF_TEN[places], digits = rint(x * power)
    return product_residual(-x, power, digits) / power if digits / power == x else 0


cdef inline double far_error(double x, int places) noexcept nogil:
    cdef int _step, zeros = max(places, -places)
    cdef double error, power = POWERS_OF_TEN[zeros % 22], rest = 0
    for _step in range(zeros // 22):
        power, rest = power * 1e22, rest * 1e22 + product_residual(power, 1e22, -(power * 1e22))
    cdef double scaled = x * power if places > 0 else x / power
    cdef double digits = rint(scaled) if fabs(scaled) < 1e15 else 10 * rint(scaled / 10)
    if places > 0:
        error = (product_residual(-x, power, digits) - x * rest) / power
    else:
        error = product_residual(digits, power, -x) + digits * rest
    return error if x + error == x else 0


cdef inline void set_sign(uint64_t negative, uint64_t* limbs) noexcept nogil:
    """Negate the number if `negative` is 1."""
    cdef uint64_t zero[3]
    zero[0] = zero[1] = zero[2] = 0
    add_limbs(zero, limbs, negative, limbs)


cdef inline bint shifted(uint64_t size, int shift, uint64_t* limbs) noexcept nogil:
    """Store size * 2**shift, rounded down."""
    if shift < 0:
        size, shift = size >> -shift if shift > -64 else 0, 0
    cdef int word = shift // 64, bits = shift % 64
    # In two steps, since C leaves a shift by 64 undefined.
    cdef uint64_t low = size << bits, high = size >> 1 >> (63 - bits)
    limbs[0] = low if word == 0 else 0
    limbs[1] = high if word == 0 else low if word == 1 else 0
    limbs[2] = high if word == 1 else low if word == 2 else 0
    cdef bint nothing_fell_off = word < 2 or size == 0 or (word == 2 and high == 0)
    return nothing_fell_off and not limbs[2] >> 63


cdef inline bint truncated(double x, int shift, uint64_t* limbs) noexcept nogil:
    """Store x * 2**shift, rounded towards zero. No shift is so large that a subnormal counts."""
    cdef uint64_t one = 1, mantissa = word_of(x) & ((one << 52) - 1) | one << 52
    cdef bint fits = shifted(mantissa, exponent_of(x) - 52 + shift, limbs)
    set_sign(word_of(x) >> 63, limbs)
    return fits


cdef inline bint from_double(const Arithmetic* math, double x, uint64_t* limbs) noexcept nogil:
    cdef uint64_t rest[3]
    if exponent_of(x) == 1024:
        return False
    cdef double error = written_error(x)
    if math.kind == RATIO:
        limbs[0], limbs[1] = word_of(x), word_of(error)
        return x != 0
    if not (math.shift and truncated(x, math.shift, limbs)):
        return False
    if error == 0:
        return True
    truncated(error, math.shift, rest)
    return not add_limbs(limbs, rest, 0, limbs) >> 63


cdef inline bint from_decimal(
    uint64_t low, uint64_t high, int zeros, uint64_t* limbs
) noexcept nogil:
    """Store a 128-bit integer times 10**zeros."""
    cdef uint64_t negative = high >> 63, factor, carry, product, overflow = 0
    cdef int i
    limbs[0], limbs[1], limbs[2] = low, high, -negative
    set_sign(negative, limbs)
    while zeros > 0:
        factor, carry = <uint64_t>POWERS_OF_TEN[min(zeros, 19)], 0  # the most that a word holds
        for i in range(3):
            product = limbs[i] * factor + carry
            carry = multiply_high(limbs[i], factor) + (product < carry)
            limbs[i] = product
        overflow |= carry | limbs[2] >> 63
        zeros -= 19
    set_sign(negative, limbs)
    return not overflow


cdef inline bint from_integer(const Arithmetic* math, int64_t x, uint64_t* limbs) noexcept nogil:
    cdef uint64_t negative = x < 0, size = -<uint64_t>x if negative else <uint64_t>x
    cdef bint fits
    if math.kind == SMALL_MOD or math.kind == MOD:
        limbs[0] = reduced(x, math.modulus)
        return True
    if math.kind == RATIO:
        limbs[0], limbs[1] = word_of(<double>x), 0
        return x != 0 and not size >> 53
    if math.kind != FIXED:
        limbs[0] = x
        return not (negative and math.kind == XOR)
    if not math.shift:
        return from_decimal(x, -negative, math.places, limbs)
    fits = shifted(size, math.shift, limbs)
    set_sign(negative, limbs)
    return fits


cdef inline double to_double(const Arithmetic* math, const uint64_t* limbs) noexcept nogil:
    """Round a ratio, or a number in binary fixed point, to the nearest double."""
    if math.kind == RATIO:
        return double_of(limbs[0])
    cdef uint64_t size[3]
    cdef int scale = 128 - math.shift, room
    size[0], size[1], size[2] = limbs[0], limbs[1], limbs[2]
    set_sign(limbs[2] >> 63, size)
    if not size[0] | size[1] | size[2]:
        return 0
    while not size[2]:
        size[2], size[1], size[0] = size[1], size[0], 0
        scale -= 64
    # Keep 62 bits or more, and in the lowest whether any were dropped: one rounding is then left.
    room = max(62 - exponent_of(<double>size[2]), 0)
    cdef uint64_t top = size[2] << room | size[1] >> 1 >> (63 - room)
    cdef bint dropped_any = (size[1] << room | size[0]) != 0
    cdef double nearest = ldexp(<double>(top | dropped_any), scale - room)
    return -nearest if limbs[2] >> 63 else nearest


cdef inline bint read_scalar(const Arithmetic* math, object number, uint64_t* limbs) noexcept:
    cdef int64_t whole = 0
    if read_int64(number, &whole):
        return from_integer(math, whole, limbs)
    return (
        math.kind >= FIXED
        and PyFloat_Check(number)
        and from_double(math, PyFloat_AS_DOUBLE(number), limbs)
    )


cdef inline bint read_plain(const Arithmetic* math, object value, uint64_t* words) noexcept:
    """Encode an int, a float or a tuple of them. Runs no user code."""
    cdef Py_ssize_t i
    if not math.is_vector:
        return read_scalar(math, value, words)
    if type(value) is not tuple or len(<tuple>value) != math.dimensions:
        return False
    for i in range(math.dimensions):
        if not (
            read_scalar(math, (<tuple>value)[i], words + 3 * i) if math.kind == FIXED
            else read_int64((<tuple>value)[i], <int64_t*>words + i)
        ):
            return False
    return True


cdef inline bint read_stored(
    object storage, const Arithmetic* math, object stored, uint64_t* words
) except -1:
    """Read a value that the storage has encoded into words."""
    cdef Py_ssize_t i
    if math.kind <= XOR and read_scalar(math, stored, words):
        return True
    found = storage.to_words(stored)
    if found is None:
        return False
    for i in range(math.width):
        words[i] = found[i]
    return True


cdef inline object as_stored(object storage, const Arithmetic* math, const uint64_t* words):
    cdef Py_ssize_t i
    if math.kind == SETS:
        return None
    if math.kind == INT:
        return <int64_t>words[0]
    if math.kind < VECTOR:
        return words[0]
    if math.kind == VECTOR:
        return tuple([<int64_t>words[i] for i in range(math.width)])
    return storage.from_words([words[i] for i in range(math.width)])
