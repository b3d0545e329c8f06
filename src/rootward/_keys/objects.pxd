# Python objects, read as keys that can be packed.
#
# Only exact types are read, since a subclass may have its own equality: int, float, bool, str,
# bytes, UUID, date, timedelta, datetime with no zone, and tuple. All of this needs the GIL, and
# runs no user code.

from cpython.object cimport PyObject
from libc.math cimport copysign
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport strcmp

from rootward._keys.encoding cimport (
    BYTES, CLOSE, DEEPEST, OPEN, UUID, UUID_SIZE, Writer, begin_string, end_string, room, to_utf8,
    write, write_plain, write_string
)
from rootward._keys.packed cimport (
    AS_BOOL, AS_FLOAT, AS_PYTHONS_OWN, DATE, DATETIME, DURATION, ENCODED, FLOAT, TEXT, Bytes, Key,
    set_float, set_integer, set_string
)


cdef enum:
    SECONDS_A_DAY = 86400
    MOST_DAYS = 100_000_000  # whose microseconds fit a word


# Declared nogil so that one loop serves objects, with the GIL held, and other cells without it.
cdef extern from "Python.h" nogil:
    bint is_str "PyUnicode_CheckExact" (PyObject* value)
    bint is_int "PyLong_CheckExact" (PyObject* value)
    bint is_float "PyFloat_CheckExact" (PyObject* value)
    bint is_bool "PyBool_Check" (PyObject* value)
    bint is_true "Py_IsTrue" (PyObject* value)
    double as_double "PyFloat_AS_DOUBLE" (PyObject* value)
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

cdef extern from "datetime.h" nogil:
    bint is_date "PyDate_CheckExact" (PyObject* value)
    bint is_datetime "PyDateTime_CheckExact" (PyObject* value)
    bint is_timedelta "PyDelta_CheckExact" (PyObject* value)
    int year_of "PyDateTime_GET_YEAR" (PyObject* value)
    int month_of "PyDateTime_GET_MONTH" (PyObject* value)
    int day_of "PyDateTime_GET_DAY" (PyObject* value)
    int hour_of "PyDateTime_DATE_GET_HOUR" (PyObject* value)
    int minute_of "PyDateTime_DATE_GET_MINUTE" (PyObject* value)
    int second_of "PyDateTime_DATE_GET_SECOND" (PyObject* value)
    int microsecond_of "PyDateTime_DATE_GET_MICROSECOND" (PyObject* value)
    int fold_of "PyDateTime_DATE_GET_FOLD" (PyObject* value)
    PyObject* zone_of "PyDateTime_DATE_GET_TZINFO" (PyObject* value)
    int days_in "PyDateTime_DELTA_GET_DAYS" (PyObject* value)
    int seconds_in "PyDateTime_DELTA_GET_SECONDS" (PyObject* value)
    int microseconds_in "PyDateTime_DELTA_GET_MICROSECONDS" (PyObject* value)
    bint is_none "Py_IsNone" (PyObject* value)

cdef extern from "portable.h" nogil:
    bint small_int "rw_small_int" (PyObject* value, Py_ssize_t* result)


cdef inline bint read_object(Key* key, PyObject* value, Bytes* scratch) noexcept nogil:
    """Read an object as a key. False if it cannot be packed, or `scratch` has no room."""
    cdef Writer writer
    key.form = AS_PYTHONS_OWN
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
    if not is_tuple(value) and read_other_word(key, value):
        return True
    writer = Writer(scratch, scratch.size)
    if not write_object(&writer, value, 0):
        return False
    set_string(key, scratch.start + writer.start, scratch.size - writer.start, ENCODED)
    return True


cdef inline bint write_object(Writer* writer, PyObject* value, int depth) noexcept nogil:
    """Append an object's encoding, or give False.

    A field has no form of its own, so it is refused if it would come back as another type.
    """
    cdef Key field
    cdef Py_ssize_t place
    cdef bint is_own_type
    if is_int(value):
        return read_integer(&field, value) and write_plain(writer, &field)
    if is_str(value):
        return is_ready(value) and write_points(
            writer, <const char*>data_of(value), width_of(value), length_of(value)
        )
    if is_bytes(value):
        return write_string(writer, BYTES, bytes_of(value), size_of_bytes(value))
    if not is_tuple(value):
        field.form = AS_PYTHONS_OWN
        if read_other_word(&field, value):
            is_own_type = field.form == AS_PYTHONS_OWN or field.kind == FLOAT
            return is_own_type and write_plain(writer, &field)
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
    """Read text whose code points take `width` bytes each, as UTF-8 in `scratch`."""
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
    cdef char* text = begin_string(writer, TEXT, 4 * length)
    if text == NULL:
        return False
    end_string(writer, text, to_utf8(points, width, length, text))
    return True


cdef inline bint is_ready(PyObject* text) noexcept nogil:
    """Make sure that a string has its code points. Python 3.11 may not, and that can fail."""
    if is_compact(text) or ready_length(text) >= 0:
        return True
    PyErr_Clear()
    return False


cdef inline bint read_integer(Key* key, PyObject* value) noexcept nogil:
    """Read an int as a key. False if it needs more than 64 bits."""
    cdef Py_ssize_t small = 0
    cdef int overflow = 0
    cdef uint64_t word
    if small_int(value, &small):
        set_integer(key, <uint64_t><int64_t>small, True)
        return True
    word = <uint64_t>as_signed(value, &overflow)
    if overflow:
        word = as_unsigned(value)
        if PyErr_Occurred():
            PyErr_Clear()
            return False
    set_integer(key, word, not overflow)
    return True


cdef inline bint read_other_word(Key* key, PyObject* value) noexcept nogil:
    """Read a float, a bool or a time as a key. The form is set only for the first two."""
    cdef double number
    cdef int seconds
    cdef bint is_negative_zero
    if is_float(value):
        number, key.form = as_double(value), AS_FLOAT
        is_negative_zero = number == 0 and copysign(1, number) < 0  # It would come back as 0.0.
        return not is_negative_zero and set_float(key, number)
    if is_bool(value):
        set_integer(key, is_true(value), True)
        key.form = AS_BOOL
    elif is_datetime(value) and is_none(zone_of(value)) and not fold_of(value):
        seconds = 3600 * hour_of(value) + 60 * minute_of(value) + second_of(value)
        set_time(key, DATETIME, days_from_1970(value), seconds, microsecond_of(value))
    elif is_date(value):
        set_time(key, DATE, days_from_1970(value), 0, 0)
    elif is_timedelta(value) and -MOST_DAYS < days_in(value) < MOST_DAYS:
        set_time(key, DURATION, days_in(value), seconds_in(value), microseconds_in(value))
    else:
        return False
    return True


cdef inline void set_time(
    Key* key, int kind, int64_t days, int seconds, int microseconds
) noexcept nogil:
    key.kind = kind
    key.word = <uint64_t>((days * SECONDS_A_DAY + seconds) * 1_000_000 + microseconds)


cdef inline int days_from_1970(PyObject* date) noexcept nogil:
    """Count the days from 1 January 1970 to a date.

    With years that begin in March, a leap day comes last, and five months have 153 days.
    """
    cdef int year = year_of(date) - (month_of(date) < 3), month = (month_of(date) + 9) % 12
    cdef int days = 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5
    return days + day_of(date) - 719_469  # that sum for 1 January 1970


cdef inline bint write_uuid(Writer* writer, PyObject* value) noexcept with gil:
    """Append an object whose class is named UUID. False unless it is the standard library's."""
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
