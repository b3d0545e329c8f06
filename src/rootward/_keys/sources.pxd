# Python objects and the cells of columns, read as keys that can be packed.

from cpython.object cimport PyObject
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
)
from libc.string cimport memcpy

from rootward._keys.packed cimport (
    HUGE, NEGATIVE, Bytes, Key, Packed, encode, reserve_bytes, set_integer, set_text
)
from rootward._native.portable cimport prefetch


# Declared nogil so that one loop serves objects, with the GIL held, and other cells without it.
cdef extern from "Python.h" nogil:
    bint is_str "PyUnicode_CheckExact" (PyObject* value)
    bint is_int "PyLong_CheckExact" (PyObject* value)
    bint is_ascii "PyUnicode_IS_ASCII" (PyObject* text)
    int width_of "PyUnicode_KIND" (PyObject* text)
    void* data_of "PyUnicode_DATA" (PyObject* text)
    Py_ssize_t length_of "PyUnicode_GET_LENGTH" (PyObject* text)
    bint is_compact "PyUnicode_IS_COMPACT" (PyObject* text)
    Py_ssize_t ready_length "PyUnicode_GetLength" (PyObject* text)
    long long as_signed "PyLong_AsLongLongAndOverflow" (PyObject* value, int* overflow) noexcept
    unsigned long long as_unsigned "PyLong_AsUnsignedLongLong" (PyObject* value) noexcept
    PyObject* PyErr_Occurred()
    void PyErr_Clear()

cdef extern from "portable.h" nogil:
    bint small_int "rw_small_int" (PyObject* value, Py_ssize_t* result)


cdef enum Layout:
    OBJECTS
    INTEGERS
    OFFSETS  # Arrow's string and large_string
    VIEWS  # Arrow's string_view
    PADDED  # NumPy's fixed-width text


cdef struct Cells:
    const char* start
    Py_ssize_t count
    Py_ssize_t stride
    Py_ssize_t size
    bint signed_


cdef struct Source:
    Layout layout
    Cells cells  # the objects, integers, offsets, views or padded texts
    Cells data  # for OFFSETS the bytes; for VIEWS each buffer's address and size
    Cells codes  # if it has a start: for each row, which cell


cdef inline uint64_t integer_at(const Cells* cells, Py_ssize_t row) noexcept nogil:
    cdef const char* cell = cells.start + row * cells.stride
    if cells.size == 8:
        return (<const uint64_t*>cell)[0]
    if cells.size == 4:
        return <int64_t>(<const int32_t*>cell)[0] if cells.signed_ else (<const uint32_t*>cell)[0]
    if cells.size == 2:
        return <int64_t>(<const int16_t*>cell)[0] if cells.signed_ else (<const uint16_t*>cell)[0]
    return <int64_t>(<const int8_t*>cell)[0] if cells.signed_ else (<const uint8_t*>cell)[0]


cdef inline bint read_points(
    const Packed* keys, Key* key, const char* points, int width, size_t length, Bytes* scratch
) noexcept nogil:
    """Encode into `scratch`, which can move only while no earlier key lies in it."""
    if scratch.size == 0:
        if not reserve_bytes(scratch, 4 * length):
            return False
    elif scratch.size + 4 * length > scratch.capacity:
        return False
    cdef char* text = scratch.start + scratch.size
    set_text(keys, key, text, encode(points, width, length, text))
    scratch.size += key.word
    return True


cdef inline bint read_object(
    const Packed* keys, Key* key, PyObject* value, Bytes* scratch
) noexcept nogil:
    """True for a plain str, or a plain int of 64 bits. Needs the GIL; runs no user code."""
    cdef Py_ssize_t small = 0
    cdef int overflow = 0
    cdef uint64_t word
    if is_str(value):
        if not is_compact(value) and ready_length(value) < 0:  # 3.11 may have to ready it.
            PyErr_Clear()
            return False
        if is_ascii(value):
            set_text(keys, key, <const char*>data_of(value), length_of(value))
            return True
        return read_points(
            keys, key, <const char*>data_of(value), width_of(value), length_of(value), scratch
        )
    if small_int(value, &small):
        set_integer(keys, key, <uint64_t><int64_t>small, NEGATIVE)
        return True
    if not is_int(value):
        return False
    word = <uint64_t>as_signed(value, &overflow)
    if overflow:
        word = as_unsigned(value)
        if PyErr_Occurred():
            PyErr_Clear()
            return False
    set_integer(keys, key, word, HUGE if overflow else NEGATIVE)
    return True


cdef inline bint read_cell(
    const Packed* keys, Key* key, const Source* source, Py_ssize_t row, Bytes* scratch
) noexcept nogil:
    """False for a cell that points outside its column, or that `scratch` has no room for."""
    cdef uint64_t start, end
    cdef uint32_t view[4]
    cdef const uint64_t* buffer
    if source.codes.start != NULL:
        start = integer_at(&source.codes, row)
        if start >= <uint64_t>(source.cells.count - (source.layout == OFFSETS)):
            return False
        row = <Py_ssize_t>start
    cdef const char* cell = source.cells.start + row * source.cells.stride
    if source.layout == INTEGERS:
        start = integer_at(&source.cells, row)
        set_integer(keys, key, start, NEGATIVE if source.cells.signed_ else HUGE)
    elif source.layout == OFFSETS:
        start, end = integer_at(&source.cells, row), integer_at(&source.cells, row + 1)
        if not start <= end <= <uint64_t>source.data.count:
            return False
        set_text(keys, key, source.data.start + start, end - start)
    elif source.layout == VIEWS:
        memcpy(view, cell, 16)  # size, prefix, buffer, offset
        if view[0] <= 12:
            set_text(keys, key, cell + 4, view[0])
            return True
        if view[2] >= source.data.count:
            return False
        buffer = <const uint64_t*>(source.data.start + view[2] * source.data.stride)
        if <uint64_t>view[3] + view[0] > buffer[1]:
            return False
        set_text(keys, key, <const char*><uintptr_t>buffer[0] + view[3], view[0])
    else:
        end = source.cells.size // 4
        while end and (<const uint32_t*>cell)[end - 1] == 0:
            end -= 1
        return read_points(keys, key, cell, 4, end, scratch)
    return True


cdef inline void foresee(const Source* source, Py_ssize_t row) noexcept nogil:
    """Start to load a cell that may lie anywhere in memory."""
    cdef uint64_t code
    cdef uint32_t view[4]
    cdef const char* cell
    if source.codes.start != NULL:
        code = integer_at(&source.codes, row)
        if code < <uint64_t>source.cells.count:
            prefetch(source.cells.start + <Py_ssize_t>code * source.cells.stride)
    elif source.layout == OBJECTS:
        cell = (<const char**>source.cells.start)[row]
        prefetch(cell)
        prefetch(<const char*>(<uintptr_t>cell + 64))
    elif source.layout == VIEWS:
        memcpy(view, source.cells.start + row * source.cells.stride, 16)
        if view[0] > 12 and view[2] < source.data.count:
            code = (<const uint64_t*>(source.data.start + view[2] * source.data.stride))[0]
            prefetch(<const char*><uintptr_t>(code + view[3]))
            prefetch(<const char*><uintptr_t>(code + view[3] + view[0] - 1))
