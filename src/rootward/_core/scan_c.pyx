"""Text and rows to columns of integers, compiled. Twin of scan_py."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int64_t, uint64_t

from rootward._core.buffers cimport blank, read_triple, start_of, typed
from rootward._core.portable cimport load_eight, trailing_zeros

cdef enum:
    LONGEST_WORD = 18  # so that no value can overflow


def scan(str text not None):
    if not text.isascii():
        return None
    cdef Py_ssize_t length = 0, count = 0, line_feeds = 0
    cdef const char* at = PyUnicode_AsUTF8AndSize(text, &length)
    cdef const char* end = at + length
    numbers = blank(8 * (length // 2 + 1))
    cdef int64_t* values = <int64_t*>start_of(numbers)
    while at < end:
        if not is_space(at[0]):
            at = read_word(at, end, values + count)
            if at == NULL:
                return None
            count += 1
        line_feeds += at[0] == c"\n"
        at += at < end
    return typed(numbers, "q")[:count], line_feeds


def split_triples(tuple rows not None):
    result = blank(24 * len(rows))
    cdef int64_t* cells = <int64_t*>start_of(result)
    for row in rows:
        if not read_triple(row, cells):
            return None
        cells += 3
    view = typed(result, "q")
    return view[0::3], view[1::3], view[2::3]


cdef inline bint is_space(char letter) noexcept nogil:
    return letter == c" " or c"\t" <= letter <= c"\r"


cdef inline bint is_digit(char letter) noexcept nogil:
    return c"0" <= letter <= c"9"


cdef inline const char* read_word(const char* word, const char* end, int64_t* value) noexcept nogil:
    """Where the word ends, or NULL if it is no short integer. A NUL stands at `end`."""
    cdef const char* digits = word + ((word[0] == c"-") | (word[0] == c"+"))
    cdef const char* at = digits
    cdef uint64_t size = 0
    if not is_digit(at[0]):
        return NULL
    if end - at >= 8:
        at += read_eight(at, &size)
    while is_digit(at[0]):
        size = size * 10 + (at[0] - c"0")
        at += 1
    if at - word > LONGEST_WORD or not (is_space(at[0]) or at == end):
        return NULL
    value[0] = -<int64_t>size if word[0] == c"-" else <int64_t>size
    return at


cdef inline int read_eight(const char* text, uint64_t* value) noexcept nogil:
    """Read one to eight digits with no branch on how many there are, and return that count."""
    cdef uint64_t word = load_eight(text) ^ 0x3030303030303030ULL
    cdef uint64_t others = (word + 0x7676767676767676ULL) & 0x8080808080808080ULL  # bytes above 9
    cdef int count = trailing_zeros(others) >> 3 if others else 8
    word <<= 64 - 8 * count
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFULL
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFULL
    value[0] = (word * 10000 + (word >> 32)) & 0xFFFFFFFFULL
    return count
