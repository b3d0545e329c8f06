"""The puzzles' input and output as columns of integers, compiled. Twin of scan_py."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from rootward._base.buffers cimport (
    IntColumn, blank, cell, open_column, open_like, read_triple, start_of, typed,
)
from rootward._base.portable cimport load_eight, trailing_zeros
from rootward._forest.engine_c cimport Engine
from rootward._forest.links cimport CONFLICT, relate_one

from rootward._puzzles import scan_py

cdef enum:
    LONGEST_WORD = 18  # so that no value can overflow


def scan(str text not None):
    if not text.isascii():
        return None
    cdef Py_ssize_t length = 0, count = 0, line_feeds = 0
    cdef const char* letters = PyUnicode_AsUTF8AndSize(text, &length)
    cdef const char* end = letters + length
    numbers = blank(8 * (length // 2 + 1))
    cdef int64_t* values = <int64_t*>start_of(numbers)
    cdef const char* word
    cdef Py_ssize_t place = 0
    while place < length:
        word = letters + place
        if is_digit(word[0]):  # Apart from the signed case, so that no load waits for another.
            place += read_digits(word, end, LONGEST_WORD, values + count)
            count += 1
        elif (word[0] == c"-" or word[0] == c"+") and is_digit(word[1]):
            place += 1 + read_digits(word + 1, end, LONGEST_WORD - 1, values + count)
            if word[0] == c"-":
                values[count] = -values[count]
            count += 1
        if place < length and not is_space(letters[place]):
            return None
        line_feeds += letters[place] == c"\n"
        place += 1
    return typed(numbers, "q")[:count], line_feeds


def take_rows(rows, Py_ssize_t most):
    cdef list taken = []
    for row in rows:
        taken.append(row if type(row) is tuple or not hasattr(row, "__iter__") else tuple(row))
        if len(taken) == most:
            break
    return tuple(taken)


def split_triples(tuple rows not None):
    result = blank(24 * len(rows))
    cdef int64_t* cells = <int64_t*>start_of(result)
    for row in rows:
        if not read_triple(row, cells):
            return None
        cells += 3
    view = typed(result, "q")
    return view[0::3], view[1::3], view[2::3]


def judge_lines(distances, int64_t deferred):
    if isinstance(distances, list):
        return scan_py.judge_lines(distances, deferred)
    cdef IntColumn column
    _view = open_column(distances, &column)
    text = blank(len("YES\n9223372036854775807\n") * column.rows)
    cdef char* letters = <char*>start_of(text)
    cdef Py_ssize_t row, place = len(text)
    cdef int64_t jumps
    for row in reversed(range(column.rows)):  # Backwards, as digits come last first.
        jumps = cell(&column, row)
        if jumps == deferred:
            return None
        if jumps < 0:
            place -= 3
            memcpy(letters + place, b"NO\n", 3)
            continue
        place -= 1
        letters[place] = c"\n"
        while jumps or letters[place] == c"\n":
            place -= 1
            letters[place] = c"0" + jumps % 10
            jumps //= 10
        place -= 4
        memcpy(letters + place, b"YES\n", 4)
    return text[place:].decode()


cdef inline bint is_space(char letter) noexcept nogil:
    return letter == c" " or c"\t" <= letter <= c"\r"


cdef inline bint is_digit(char letter) noexcept nogil:
    return c"0" <= letter <= c"9"


cdef inline int read_digits(
    const char* text, const char* end, int most, int64_t* value
) noexcept nogil:
    """Read one digit or more, and return how many. A NUL stands at `end`."""
    cdef uint64_t size = 0
    cdef int count = read_eight(text, &size) if end - text >= 8 else 0
    while count < most and is_digit(text[count]):
        size = size * 10 + (text[count] - c"0")
        count += 1
    value[0] = size
    return count


cdef inline int read_eight(const char* text, uint64_t* value) noexcept nogil:
    """Read one to eight digits with no branch on how many there are, and return that count."""
    cdef uint64_t word = load_eight(text) ^ 0x3030303030303030ULL  # "0" to "9" become 0 to 9.
    cdef uint64_t others = (word + 0x7676767676767676ULL) & 0x8080808080808080ULL  # bytes above 9
    cdef int count = trailing_zeros(others) >> 3 if others else 8
    word <<= 64 - 8 * count  # What follows the digits falls off, and leading zeros come in.
    # Neighbouring digits combine into pairs, then into fours, then into one number.
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFULL
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFULL
    value[0] = (word * 10000 + (word >> 32)) & 0xFFFFFFFFULL
    return count


def encode(int32_t n, kinds, xs, ys):
    if isinstance(kinds, list) or isinstance(xs, list) or isinstance(ys, list):
        return scan_py.encode(n, kinds, xs, ys)
    cdef IntColumn sources[3]
    cdef Py_ssize_t i
    _views = [open_like(column, sources + i, sources) for i, column in enumerate((kinds, xs, ys))]
    cdef IntColumn kind_column = sources[0], x_column = sources[1], y_column = sources[2]
    cdef Py_ssize_t rows = kind_column.rows, row = 0
    cdef int64_t kind, x, y
    cdef bint absent
    result = blank(12 * rows)
    cdef int32_t* a = <int32_t*>start_of(result)
    cdef int32_t* b = a + rows
    cdef int32_t* d = b + rows
    while row < rows:
        kind, x, y = cell(&kind_column, row), cell(&x_column, row), cell(&y_column, row)
        if not 0 < kind < 3 or x < 1 or y < 1:
            break
        absent = (x > n) | (y > n)
        a[row] = 0 if absent else <int32_t>(x - 1)
        b[row] = 0 if absent else <int32_t>(y - 1)
        d[row] = 1 if absent else <int32_t>(kind - 1)
        row += 1
    view = typed(result, "i")
    return view[:row], view[rows:rows + row], view[2 * rows:2 * rows + row]


def count_few_lies(Engine engine not None, rows):
    cdef int64_t x, y
    cdef int64_t[3] row
    cdef Py_ssize_t lies = 0, n = engine.forest.count
    for statement in tuple(rows):  # Another thread may be changing a list.
        if not (read_triple(statement, row) and 0 < row[0] < 3 and row[1] > 0 and row[2] > 0):
            return None
        engine.forest.scratch[0] = row[0] - 1  # where `relate_one` takes its claim from
        x, y = row[1] - 1, row[2] - 1
        lies += x >= n or y >= n or relate_one(&engine.forest, x, y) == CONFLICT
    return lies


def count_zeros(bytearray verdicts not None):
    cdef const char* flags = <const char*>start_of(verdicts)
    cdef Py_ssize_t i, zeros = 0
    for i in range(len(verdicts)):  # bytearray.count takes a branch at every zero
        zeros += flags[i] == 0
    return zeros
