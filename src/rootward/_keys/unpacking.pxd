# Packed keys on their way out: one as a Python object, or many as Arrow's buffers.

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.long cimport PyLong_FromLongLong, PyLong_FromUnsignedLongLong
from cpython.object cimport PyObject_GenericSetAttr
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from rootward._keys.encoding cimport (
    BYTES, CLOSE, OPEN, SIGNED, STR, UNSIGNED, UUID, contents_of
)
from rootward._keys.packed cimport ENCODED, HUGE, TEXT, Packed, is_string, text_start
from rootward._base.buffers cimport blank, start_of


cdef extern from "Python.h":
    void* PyImport_GetModuleDict()


cdef inline object as_object(const Packed* keys, Py_ssize_t number):
    cdef uint64_t word = keys.table.words[number]
    if not is_string(keys.kind):
        return as_integer(word, keys.kind == HUGE)
    cdef size_t start = text_start(keys, number)
    if keys.kind == TEXT:
        return PyUnicode_DecodeUTF8(keys.text.start + start, word - start, "surrogatepass")
    # Making a tuple may run finalisers, which may move the keys. So this reads a copy.
    cdef bytes encoding = PyBytes_FromStringAndSize(keys.text.start + start, word - start)
    cdef const char* cursor = encoding
    return decoded(&cursor)


cdef inline object as_integer(uint64_t word, bint is_unsigned):
    return PyLong_FromUnsignedLongLong(word) if is_unsigned else PyLong_FromLongLong(<int64_t>word)


cdef inline object decoded(const char** cursor):
    """The value at the cursor, which moves past it."""
    cdef char marker = cursor[0][0]
    cdef uint64_t word = 0
    if marker == OPEN:
        cursor[0] += 1
        fields = []
        while cursor[0][0] != CLOSE:
            fields.append(decoded(cursor))
        cursor[0] += 1
        return tuple(fields)
    cdef size_t size = contents_of(cursor)
    cdef const char* contents = cursor[0]
    cursor[0] += size
    if marker == STR:
        return PyUnicode_DecodeUTF8(contents, size, "surrogatepass")
    if marker == BYTES:
        return PyBytes_FromStringAndSize(contents, size)
    if marker == UUID:
        return as_uuid(<const uint8_t*>contents)
    memcpy(&word, contents, size)
    return as_integer(word, marker == UNSIGNED)


cdef inline object as_uuid(const uint8_t* contents):
    """Made as its own unpickling makes it, which is several times as quick as its constructor."""
    cdef uint64_t high = 0, low = 0
    cdef int place
    for place in range(8):
        high, low = high << 8 | contents[place], low << 8 | contents[place + 8]
    uuid = (<dict>PyImport_GetModuleDict())["uuid"]  # Whatever read this key has imported it.
    made = object.__new__(uuid.UUID)
    PyObject_GenericSetAttr(made, "int", <object>high << 64 | <object>low)
    PyObject_GenericSetAttr(made, "is_safe", uuid.SafeUUID.unknown)
    return made


cdef inline object as_arrow_buffers(const Packed* keys, const int64_t* numbers, Py_ssize_t rows):
    """What `KeyIndex.packed` returns, for one or more keys."""
    cdef Py_ssize_t row
    cdef bytearray words = blank(8 * rows)
    cdef uint64_t* word = <uint64_t*>start_of(words)
    if not is_string(keys.kind):
        for row in range(rows):
            word[row] = keys.table.words[numbers[row]]
        return "L" if keys.kind == HUGE else "l", [words]
    cdef bytearray places = blank(sizeof(char*) * rows)
    cdef const char** cursors = <const char**>start_of(places)
    for row in range(rows):
        cursors[row] = keys.text.start + text_start(keys, numbers[row])
        word[row] = keys.table.words[numbers[row]] - text_start(keys, numbers[row])
    if keys.kind == ENCODED:
        return decoded_column(cursors, word, rows)
    return "U", gathered(cursors, word, rows)


cdef inline object decoded_column(const char** cursors, uint64_t* sizes, Py_ssize_t rows):
    """The values at the cursors, which move past them; None if they differ in type.

    `sizes` is room for a word a row.
    """
    cdef Py_ssize_t row
    cdef char marker = cursors[0][0]
    if not all_at(cursors, rows, marker):
        return None
    if marker != OPEN:
        for row in range(rows):
            sizes[row] = contents_of(&cursors[row])
        offsets, data = gathered(cursors, sizes, rows)
        if marker == STR or marker == BYTES:
            return "U" if marker == STR else "Z", [offsets, data]
        return "l" if marker == SIGNED else "L" if marker == UNSIGNED else "uuid", [data]
    fields = []
    step_over_markers(cursors, rows)
    while cursors[0][0] != CLOSE:
        field = decoded_column(cursors, sizes, rows)
        if field is None:
            return None
        fields.append(field)
    if not all_at(cursors, rows, CLOSE):
        return None
    step_over_markers(cursors, rows)
    return "+s", fields


cdef inline bint all_at(const char** cursors, Py_ssize_t rows, char marker) noexcept:
    cdef Py_ssize_t row
    for row in range(rows):
        if cursors[row][0] != marker:
            return False
    return True


cdef inline void step_over_markers(const char** cursors, Py_ssize_t rows) noexcept:
    cdef Py_ssize_t row
    for row in range(rows):
        cursors[row] += 1


cdef inline list gathered(const char** cursors, const uint64_t* sizes, Py_ssize_t rows):
    """The strings at the cursors, which move past them, as 64-bit offsets and their bytes."""
    cdef Py_ssize_t row
    cdef bytearray offsets = blank(8 * (rows + 1))
    cdef uint64_t* offset = <uint64_t*>start_of(offsets)
    offset[0] = 0
    for row in range(rows):
        offset[row + 1] = offset[row] + sizes[row]
    cdef bytearray data = blank(offset[rows])
    for row in range(rows):
        memcpy(<char*>start_of(data) + offset[row], cursors[row], sizes[row])
        cursors[row] += sizes[row]
    return [offsets, data]
