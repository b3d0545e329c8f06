# Python objects, read as keys that can be packed.
#
# Only the exact types int, str, bytes, UUID and tuple are read, since a subclass may have its own
# equality. All of this needs the GIL, and runs no user code.

from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport strcmp

from rootward._keys.encoding cimport (
    BYTES, CLOSE, DEEPEST, OPEN, STR, UUID, UUID_SIZE, Writer, begin_string, end_string, room,
    write, write_plain, write_string
)
from rootward._keys.packed cimport (
    ENCODED, HUGE, NEGATIVE, TEXT, Bytes, Key, set_integer, set_string
)
from rootward._keys.utf8 cimport to_utf8


# Declared nogil so that one loop serves objects, with the GIL held, and other cells without it.
cdef extern from "Python.h" nogil:
    bint is_str "PyUnicode_CheckExact" (PyObject* value)
    bint is_int "PyLong_CheckExact" (PyObject* value)
    bint is_bytes "PyBytes_CheckExact" (PyObject* value)
    bint is_tuple "PyTuple_CheckExact" (PyObject* value)
    bint is_ascii "PyUnicode_IS_ASCII" (PyObject* text)
    int width_of "PyUnicode_KIND" (PyObject* text)
    void* data_of "PyUnicode_DATA" (PyObject* text)
    Py_ssize_t length_of "PyUnicode_GET_LENGTH" (PyObject* text)
    bint is_compact "PyUnicode_IS_COMPACT" (PyObject* text)
    Py_ssize_t ready_length "PyUnicode_GetLength" (PyObject* text)
    char* bytes_of "PyBytes_AS_STRING" (PyObject* value)
    Py_ssize_t size_of_bytes "PyBytes_GET_SIZE" (PyObject* value)
    Py_ssize_t count_of_fields "PyTuple_GET_SIZE" (PyObject* value)
    PyObject* field_of "PyTuple_GET_ITEM" (PyObject* value, Py_ssize_t place)
    long long as_signed "PyLong_AsLongLongAndOverflow" (PyObject* value, int* overflow) noexcept
    unsigned long long as_unsigned "PyLong_AsUnsignedLongLong" (PyObject* value) noexcept
    PyObject* PyErr_Occurred()
    void PyErr_Clear()

cdef extern from "Python.h":
    ctypedef struct TypeObject "PyTypeObject":
        const char* tp_name
    TypeObject* type_of "Py_TYPE" (PyObject* value) nogil
    PyObject* PyImport_GetModuleDict()
    unsigned long long low_word "PyLong_AsUnsignedLongLongMask" (object value) except? -1

cdef extern from "portable.h" nogil:
    bint small_int "rw_small_int" (PyObject* value, Py_ssize_t* result)


cdef inline bint read_object(Key* key, PyObject* value, Bytes* scratch) noexcept nogil:
    """False if the key cannot be packed, or `scratch` has no room for it."""
    cdef Writer writer
    if is_str(value):
        if not is_ready(value):
            return False
        if is_ascii(value):
            set_string(key, <const char*>data_of(value), length_of(value), TEXT)
            return True
        return read_points(
            key, <const char*>data_of(value), width_of(value), length_of(value), scratch
        )
    if is_int(value):
        return read_integer(key, value)
    writer = Writer(scratch, scratch.size)
    if not write_object(&writer, value, 0):
        return False
    set_string(key, scratch.start + writer.start, scratch.size - writer.start, ENCODED)
    return True


cdef inline bint write_object(Writer* writer, PyObject* value, int depth) noexcept nogil:
    cdef Key integer
    cdef Py_ssize_t place
    if is_int(value):
        return read_integer(&integer, value) and write_plain(writer, &integer)
    if is_str(value):
        return is_ready(value) and write_points(
            writer, <const char*>data_of(value), width_of(value), length_of(value)
        )
    if is_bytes(value):
        return write_string(writer, BYTES, bytes_of(value), size_of_bytes(value))
    if not is_tuple(value):
        return strcmp(type_of(value).tp_name, "UUID") == 0 and write_uuid(writer, value)
    if depth == DEEPEST or not write(writer, OPEN, NULL, 0):
        return False
    for place in range(count_of_fields(value)):
        if not write_object(writer, field_of(value, place), depth + 1):
            return False
    return write(writer, CLOSE, NULL, 0)


cdef inline bint read_points(
    Key* key, const char* points, int width, size_t length, Bytes* scratch
) noexcept nogil:
    """Text whose code points take `width` bytes each, as UTF-8 in `scratch`."""
    cdef Writer writer = Writer(scratch, scratch.size)
    cdef char* text = room(&writer, 4 * length)
    if text == NULL:
        return False
    set_string(key, text, to_utf8(points, width, length, text), TEXT)
    scratch.size += key.word
    return True


cdef inline bint write_points(
    Writer* writer, const char* points, int width, size_t length
) noexcept nogil:
    cdef char* text = begin_string(writer, STR, 4 * length)
    if text == NULL:
        return False
    end_string(writer, text, to_utf8(points, width, length, text))
    return True


cdef inline bint is_ready(PyObject* text) noexcept nogil:
    """Python 3.11 may have to make a string's code points first, and that can fail."""
    if is_compact(text) or ready_length(text) >= 0:
        return True
    PyErr_Clear()
    return False


cdef inline bint read_integer(Key* key, PyObject* value) noexcept nogil:
    """False if it needs more than 64 bits."""
    cdef Py_ssize_t small = 0
    cdef int overflow = 0
    cdef uint64_t word
    if small_int(value, &small):
        set_integer(key, <uint64_t><int64_t>small, NEGATIVE)
        return True
    word = <uint64_t>as_signed(value, &overflow)
    if overflow:
        word = as_unsigned(value)
        if PyErr_Occurred():
            PyErr_Clear()
            return False
    set_integer(key, word, HUGE if overflow else NEGATIVE)
    return True


cdef inline bint write_uuid(Writer* writer, PyObject* value) noexcept with gil:
    """For an object whose class is named UUID. False unless it is the standard library's."""
    cdef uint64_t high, low
    cdef uint8_t[UUID_SIZE] contents
    cdef int place
    try:
        # Looked up and not imported, which would slow the start of every command.
        if type(<object>value) is not (<dict>PyImport_GetModuleDict())["uuid"].UUID:
            return False
        number = (<object>value).int
        if type(number) is not int:
            return False
        high, low = number >> 64, low_word(number)
    except (AttributeError, KeyError, MemoryError, OverflowError):
        return False
    for place in range(8):
        contents[place] = <uint8_t>(high >> 56 - 8 * place)
        contents[place + 8] = <uint8_t>(low >> 56 - 8 * place)
    return write(writer, UUID, contents, UUID_SIZE)
