"""Whole columns of values as words. Twin of bulk_py, which gets what is too big for C."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint8_t, uint64_t

from rootward._base.buffers cimport (
    IntColumn, blank, cell, open_column, open_like, open_words, start_of, typed,
)
from rootward._base.portable cimport prefetch
from rootward._values.arithmetic cimport (
    AnyKind, Arithmetic, combine, describe, difference, double_of, set_identity,
)
from rootward._values.marshalling cimport (
    from_decimal, from_double, from_integer, read_plain, read_stored, to_double,
)

from rootward._base.lazy import np, reading

from rootward._values import bulk_py

cdef enum:
    AHEAD = 16  # rows
    CACHED = 1 << 16  # values that are close enough without prefetching


def encoded(storage, values):
    cdef Arithmetic math
    if storage.layout is not None:
        describe(storage.layout, &math)
        if not (math.is_vector or isinstance(values, list) or values.ndim != 1):
            words = blank(8 * math.width * len(values))
            if read_numbers(&math, values, <uint64_t*>start_of(words)):
                return storage.table(typed(words, "Q"))
        return read_objects(storage, &math, tuple(reading.as_list(values)))
    return bulk_py.encoded(storage, values)


def scaled(storage, unscaled, int zeros):
    cdef const uint64_t* source = NULL
    cdef Py_ssize_t row, rows = len(unscaled)
    cdef bint fits = True
    _view = open_words(unscaled, 2 * rows, &source)
    words = blank(24 * rows)
    cdef uint64_t* limbs = <uint64_t*>start_of(words)
    with nogil:
        for row in range(rows):
            fits &= from_decimal(source[2 * row], source[2 * row + 1], zeros, limbs + 3 * row)
    return storage.table(typed(words, "Q")) if fits else bulk_py.scaled(storage, unscaled, zeros)


def floats(storage, column):
    cdef Arithmetic math
    cdef const uint64_t* words = NULL
    if isinstance(column, list):
        return bulk_py.floats(storage, column)
    describe(storage.layout, &math)
    column = np.ascontiguousarray(storage.table(column))
    cdef Py_ssize_t row, rows = len(column)
    _view = open_words(column, rows * math.width, &words)
    result = blank(8 * rows)
    cdef double* numbers = <double*>start_of(result)
    with nogil:
        for row in range(rows):
            numbers[row] = to_double(&math, words + row * math.width)
    return np.frombuffer(result, np.float64)


def residuals(storage, values, a, b, claims, rows):
    if isinstance(values, list) or isinstance(claims, list):
        return bulk_py.residuals(storage, values, a, b, claims, rows)
    cdef Arithmetic math
    cdef IntColumn starts, ends
    cdef const uint64_t* known = NULL
    cdef const uint64_t* claimed = NULL
    cdef AnyKind* tag = NULL
    cdef Py_ssize_t row, count = len(values)
    cdef int64_t x, y
    cdef bint failed = False
    describe(storage.layout, &math)
    _views = [open_column(a, &starts), open_like(b, &ends, &starts)]
    _views.append(open_words(values, count * math.width, &known))
    _views.append(open_words(claims, starts.rows * math.width, &claimed))
    cdef bytes flags = rows[:starts.rows].reshape(starts.rows).tobytes()
    cdef const uint8_t* wanted = flags
    words = blank(8 * math.width * starts.rows)
    cdef uint64_t* found = <uint64_t*>start_of(words)
    with nogil:
        for row in range(starts.rows):
            if row + AHEAD < starts.rows and count > CACHED:
                x, y = cell(&starts, row + AHEAD), cell(&ends, row + AHEAD)
                prefetch(known + min(<uint64_t>x, <uint64_t>count) * math.width)
                prefetch(known + min(<uint64_t>y, <uint64_t>count) * math.width)
            x, y = cell(&starts, row), cell(&ends, row)
            set_identity(tag, &math, found)
            if not (0 <= x < count and 0 <= y < count):
                failed = True
            elif wanted[row]:
                if x != y:
                    failed |= difference(
                        tag, &math, known + y * math.width, known + x * math.width, found
                    )
                failed |= combine(tag, &math, found, claimed + row * math.width, found)
            found += math.width
    if failed:
        return bulk_py.residuals(storage, values, a, b, claims, rows)
    return storage.table(typed(words, storage.code))


cdef bint read_numbers(const Arithmetic* math, object values, uint64_t* words) except -1:
    """Encode an array of floats or integers as words. False unless they all fit."""
    cdef IntColumn column
    cdef Py_ssize_t row
    cdef bint fits = True
    cdef bint is_float = values.dtype.kind == "f"
    wanted = np.float64 if is_float else np.int64
    if values.dtype == np.uint64 and not int(values.max(initial=0)) >> 63:
        values = values.astype(wanted)
    if not np.can_cast(values.dtype, wanted):
        return False
    _view = open_column(np.require(values, wanted, "A"), &column)
    with nogil:
        for row in range(column.rows):
            if is_float:
                fits &= from_double(math, double_of(cell(&column, row)), words)
            else:
                fits &= from_integer(math, cell(&column, row), words)
            words += math.width
    return fits


cdef object read_objects(object storage, const Arithmetic* math, tuple values):
    """Encode values as words, or as a list if one is too big.

    Each is read once, since it may be an iterator.
    """
    cdef Py_ssize_t row
    result = blank(8 * math.width * len(values))
    cdef uint64_t* words = <uint64_t*>start_of(result)
    for row, value in enumerate(values):
        if math.is_vector and type(value) is list:
            value = tuple(value)
        if not read_plain(math, value, words):
            PyErr_CheckSignals()
            stored = storage.encode(value)
            if not read_stored(storage, math, stored, words):
                earlier = storage.unpack(storage.table(typed(result, "Q"))[:row])
                return [*earlier, stored, *map(storage.encode, values[row + 1:])]
        words += math.width
    return storage.table(typed(result, "Q"))
