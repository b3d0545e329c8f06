"""The ordinary rows and numbers of a table, in bulk, compiled. Twin of plain_py."""

cimport cython
from cpython.bytearray cimport PyByteArray_Resize
from libc.stdint cimport INT64_MAX, int16_t, int64_t, uint8_t
from libc.string cimport memchr, memcpy, memset

from rootward._native.buffers cimport blank, start_of, typed

from rootward.cli.tables.cells import MAX_CELL

cdef enum:
    MOST_COLUMNS = 3
    LONGEST_NUMBER = 40

cdef enum:
    NO_MARK, POINT, COMMA, POINT_OR_THOUSANDS, COMMA_OR_THOUSANDS, UNUSUAL

cdef struct Span:
    const uint8_t* start
    const uint8_t* end


@cython.final
@cython.internal
cdef class Growing:
    """Bytes with room to spare."""

    cdef bytearray data
    cdef Py_ssize_t used, room

    def __cinit__(self):
        self.data = bytearray()

    cdef inline int append(self, const void* source, Py_ssize_t size) except -1:
        if self.used + size > self.room:
            PyByteArray_Resize(self.data, 2 * (self.used + size))
            self.room = len(self.data)
        memcpy(<char*>start_of(self.data) + self.used, source, size)
        self.used += size
        return 0

    cdef inline int append_word(self, int64_t word) except -1:
        return self.append(&word, 8)

    cdef bytearray finished(self):
        PyByteArray_Resize(self.data, self.used)
        self.room = self.used
        return self.data


@cython.final
@cython.internal
cdef class Cells:
    """One column of text."""

    cdef Growing offsets, letters

    def __cinit__(self):
        self.offsets, self.letters = Growing(), Growing()
        self.offsets.append_word(0)

    cdef inline int append(self, const void* text, Py_ssize_t size) except -1:
        self.letters.append(text, size)
        return self.offsets.append_word(self.letters.used)


@cython.final
cdef class Rows:
    cdef Growing lines
    cdef list columns
    cdef Py_ssize_t places[MOST_COLUMNS]
    cdef Py_ssize_t count, fewest, most, longest
    cdef int delimiter  # or -1 for one that is not ASCII
    cdef uint8_t starts_comment[256]

    def __cinit__(self, tuple columns not None, str delimiter not None, most, str marks not None):
        if not 0 < len(columns) <= MOST_COLUMNS:
            raise ValueError("expected two or three columns")
        self.count, self.fewest, self.most = len(columns), max(columns) + 1, most
        for column in range(self.count):
            self.places[column] = columns[column]
        self.longest = MAX_CELL
        self.delimiter = ord(delimiter) if len(delimiter) == 1 and delimiter.isascii() else -1
        memset(self.starts_comment, 0, 256)
        for mark in marks:
            self.starts_comment[<uint8_t>mark.encode("utf-8", "surrogatepass")[0]] = True
        self.clear()

    def __len__(self):
        with cython.critical_section(self):
            return self.lines.used // 8

    def add(self, int64_t line, cells):
        cdef list encoded = [str.encode(cell) for cell in cells]
        cdef bytes text
        with cython.critical_section(self):
            for column, text in zip(self.columns, encoded, strict=True):
                (<Cells>column).append(<const char*>text, len(text))
            self.lines.append_word(line)

    def take(self, bytes block not None, Py_ssize_t start, int64_t line, Py_ssize_t width):
        if not 0 <= start <= len(block):
            raise ValueError("the start is outside the block")
        cdef const uint8_t* first = block
        cdef const uint8_t* here = first + start
        cdef const uint8_t* end
        cdef Span[MOST_COLUMNS] picked
        cdef Py_ssize_t column
        with cython.critical_section(self):
            while self.delimiter >= 0:
                end = <const uint8_t*>memchr(here, c"\n", first + len(block) - here)
                if end == NULL:
                    break
                if end > here:
                    if end - here >= self.longest or not self.pick(here, end, width, picked):
                        break
                    for column in range(self.count):
                        (<Cells>self.columns[column]).append(
                            picked[column].start, picked[column].end - picked[column].start
                        )
                    self.lines.append_word(line)
                here = end + 1
                line += 1
        return here - first, line

    def release(self):
        cdef Cells cells
        with cython.critical_section(self):
            lines, columns = self.lines, self.columns
            self.clear()
        return typed(lines.finished(), "q"), [
            (typed(cells.offsets.finished(), "q"), cells.letters.finished()) for cells in columns
        ]

    cdef int clear(self) except -1:
        self.lines, self.columns = Growing(), [Cells() for _ in range(self.count)]
        return 0

    cdef inline bint pick(
        self, const uint8_t* here, const uint8_t* end, Py_ssize_t width, Span* picked
    ) noexcept:
        """Find the chosen cells of a line, which ends at a line feed. False if it is unusual."""
        cdef Span cell = stripped(here, end)
        if self.starts_comment[cell.start[0]] or starts_wide_space(cell.start, cell.end):
            return False
        cdef Py_ssize_t place = 0, column
        cdef bint is_escaped
        while True:
            while here[0] == c" " or (here[0] == c"\t" and self.delimiter != c"\t"):
                here += 1
            if here == end and self.delimiter == c" ":
                break
            here = read_cell(here, end, self.delimiter, &cell, &is_escaped)
            if here == NULL or (0 < self.most <= place and cell.start < cell.end):
                return False
            for column in range(self.count):
                if self.places[column] == place:
                    if is_escaped or cell.start == cell.end or has_wide_space_at_edge(cell):
                        return False
                    picked[column] = cell
            place += 1
            if here == end:
                break
            here += 1
        return place >= self.fewest and (place == width or not width)


cdef inline const uint8_t* read_cell(
    const uint8_t* start, const uint8_t* end, int delimiter, Span* cell, bint* is_escaped
) noexcept nogil:
    """Returns where the cell ends, or NULL if its quote stays open or has text after it."""
    cdef const uint8_t* here = start
    cdef bint is_quoted = start[0] == c'"'
    is_escaped[0] = False
    if is_quoted:
        here += 1
        while here < end and (here[0] != c'"' or here[1] == c'"'):
            is_escaped[0] |= here[0] == c'"'
            here += 1 + (here[0] == c'"')
        if here == end:
            return NULL
        cell[0] = stripped(start + 1, here)
        here += 1
        start = here
    cdef int other = c"\t" if delimiter == c" " else delimiter
    while here < end and here[0] != delimiter and here[0] != other:
        here += 1
    cdef Span rest = stripped(start, here)
    if not is_quoted:
        cell[0] = rest
    elif rest.start < rest.end:
        return NULL
    return here


cdef inline bint is_space(uint8_t letter) noexcept nogil:
    """The part of ASCII that `str.strip` removes."""
    return letter <= 32 and (letter >= 28 or 9 <= letter <= 13)


cdef inline Span stripped(const uint8_t* start, const uint8_t* end) noexcept nogil:
    while start < end and is_space(start[0]):
        start += 1
    while start < end and is_space((end - 1)[0]):
        end -= 1
    return Span(start, end)


cdef inline bint starts_wide_space(const uint8_t* text, const uint8_t* end) noexcept nogil:
    """True for each space beyond ASCII, and for some punctuation near them."""
    if end - text < 2 or text[0] < 0xC2:
        return False
    return (
        (text[0] == 0xC2 and text[1] in (0x85, 0xA0))
        or (text[0] == 0xE1 and text[1] == 0x9A)
        or (text[0] in (0xE2, 0xE3) and text[1] in (0x80, 0x81) and end - text > 2 and (
            text[2] == 0x80 or text[0] == 0xE2
        ))
    )


cdef inline bint has_wide_space_at_edge(Span cell) noexcept nogil:
    cdef const uint8_t* last = cell.end - 1
    while last > cell.start and (last[0] & 0xC0) == 0x80:
        last -= 1
    return starts_wide_space(cell.start, cell.end) or starts_wide_space(last, cell.end)


def decimals(const int64_t[::1] offsets not None, const uint8_t[::1] data not None):
    cdef Py_ssize_t row, rows = max(offsets.shape[0] - 1, 0)
    mantissas, exponents, shapes = blank(8 * rows), blank(2 * rows), blank(rows)
    cdef int64_t* mantissa = <int64_t*>start_of(mantissas)
    cdef int16_t* exponent = <int16_t*>start_of(exponents)
    cdef uint8_t* shape = <uint8_t*>start_of(shapes)
    cdef uint8_t[LONGEST_NUMBER + 1] text
    cdef int64_t start, end
    for row in range(rows):
        start, end = offsets[row], offsets[row + 1]
        if not 0 <= start <= end <= data.shape[0]:
            raise ValueError("an offset is outside the text")
        shape[row] = UNUSUAL
        if 0 < end - start <= LONGEST_NUMBER:
            memcpy(text, &data[start], end - start)
            text[end - start] = 0
            shape[row] = read_decimal(text, text + (end - start), mantissa + row, exponent + row)
        if shape[row] == UNUSUAL:
            mantissa[row] = exponent[row] = 0
    return typed(mantissas, "q"), typed(exponents, "h"), shapes


cdef inline uint8_t read_decimal(
    const uint8_t* text, const uint8_t* end, int64_t* mantissa, int16_t* exponent
) noexcept nogil:
    """Returns the shape. A NUL stands at `end`."""
    cdef Span whole = digits_at(text + (text[0] in b"+-"))
    cdef Span places = Span(whole.end, whole.end)
    cdef Span power
    cdef uint8_t shape = NO_MARK
    cdef int64_t size = 0, scale = 0
    if whole.end[0] in b".,":
        shape = POINT if whole.end[0] == c"." else COMMA
        places = digits_at(whole.end + 1)
    if whole.start == whole.end or (shape != NO_MARK and places.start == places.end):
        return UNUSUAL
    if places.end[0] in b"eE":
        power = digits_at(places.end + 1 + (places.end[1] in b"+-"))
        if power.end != end or not 0 < power.end - power.start <= 3:
            return UNUSUAL
        append_digits(power, &scale)
        if places.end[1] == c"-":
            scale = -scale
    elif places.end != end:
        return UNUSUAL
    elif places.end - places.start == 3 and whole.end - whole.start <= 3 and whole.start[0] != c"0":
        shape += POINT_OR_THOUSANDS - POINT
    while places.end > places.start and (places.end - 1)[0] == c"0":
        places.end -= 1
    if not (append_digits(whole, &size) and append_digits(places, &size)):
        return UNUSUAL
    mantissa[0] = -size if text[0] == c"-" else size
    exponent[0] = <int16_t>(scale - (places.end - places.start))
    return shape


cdef inline Span digits_at(const uint8_t* start) noexcept nogil:
    cdef const uint8_t* end = start
    while c"0" <= end[0] <= c"9":
        end += 1
    return Span(start, end)


cdef inline bint append_digits(Span digits, int64_t* size) noexcept nogil:
    """False if the number passes 63 bits."""
    cdef int digit
    while digits.start < digits.end:
        digit = digits.start[0] - c"0"
        if size[0] > (INT64_MAX - digit) // 10:
            return False
        size[0] = size[0] * 10 + digit
        digits.start += 1
    return True
