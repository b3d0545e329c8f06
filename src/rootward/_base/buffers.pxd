# Python's integers and buffers as C sees them.

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from cpython.memoryview cimport PyMemoryView_FromObject, PyMemoryView_GET_BUFFER
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint64_t

from rootward._base.portable cimport small_int


cdef extern from "Python.h":
    bint PyLong_CheckExact(object value)
    long long PyLong_AsLongLongAndOverflow(object value, int* overflow) noexcept
    Py_ssize_t PyNumber_AsSsize_t(object value, PyObject* error) except? -1


cdef struct IntColumn:
    const char* data
    Py_ssize_t rows
    Py_ssize_t stride
    bint narrow  # 32-bit cells, else 64-bit


cdef inline object open_column(object source, IntColumn* column):
    """Describe an aligned, native buffer. It stays valid while the returned view lives."""
    view = PyMemoryView_FromObject(source)
    cdef Py_buffer* buffer = PyMemoryView_GET_BUFFER(view)
    if buffer.ndim != 1 or buffer.itemsize not in (4, 8):
        raise TypeError("expected one column of 32-bit or 64-bit numbers")
    column.data = <const char*>buffer.buf
    column.rows = buffer.shape[0]
    column.stride = buffer.strides[0]
    column.narrow = buffer.itemsize == 4
    return view


cdef inline object open_like(object source, IntColumn* column, const IntColumn* first):
    view = open_column(source, column)
    if column.rows != first.rows:
        raise ValueError("the columns differ in length")
    return view


cdef inline object open_words(object source, Py_ssize_t count, const uint64_t** words):
    """Find `count` aligned words that lie side by side, in a buffer of any shape."""
    view = PyMemoryView_FromObject(source)
    cdef Py_buffer* buffer = PyMemoryView_GET_BUFFER(view)
    if buffer.itemsize != 8 or buffer.len != 8 * count or not view.c_contiguous:
        raise ValueError(f"expected {count} words in one block")
    words[0] = <const uint64_t*>buffer.buf
    return view


cdef inline int64_t cell(const IntColumn* column, Py_ssize_t row) noexcept nogil:
    cdef const char* address = column.data + row * column.stride
    if column.narrow:
        return (<const int32_t*>address)[0]
    return (<const int64_t*>address)[0]


cdef inline bytearray blank(Py_ssize_t size):
    """Allocate uninitialised memory for a result."""
    cdef bytearray result = bytearray()
    PyByteArray_Resize(result, size)
    return result


cdef inline void* start_of(bytearray data) noexcept:
    return PyByteArray_AS_STRING(data)


cdef inline object typed(bytearray data, str code):
    return PyMemoryView_FromObject(data).cast(code)


cdef inline Py_ssize_t clamped_index(object value) except? -1:
    """Convert as `operator.index` does, but clamp what is too large for C."""
    cdef Py_ssize_t result = 0
    if small_int(value, &result):
        return result
    return PyNumber_AsSsize_t(value, NULL)


cdef inline bint read_int64(object value, int64_t* result) noexcept:
    """Read a plain int that fits 64 bits, or give False. Runs no user code."""
    cdef Py_ssize_t small = 0
    cdef int overflow = 0
    if small_int(value, &small):
        result[0] = small
        return True
    if not PyLong_CheckExact(value):
        return False
    result[0] = PyLong_AsLongLongAndOverflow(value, &overflow)
    return not overflow


cdef inline bint read_triple(object row, int64_t* values) except -1:
    """Read a tuple or list of three plain ints that fit 64 bits, or give False."""
    if type(row) is list:
        row = tuple(<list>row)  # Another thread may be changing it.
    return (
        type(row) is tuple
        and len(<tuple>row) == 3
        and read_int64((<tuple>row)[0], values)
        and read_int64((<tuple>row)[1], values + 1)
        and read_int64((<tuple>row)[2], values + 2)
    )
