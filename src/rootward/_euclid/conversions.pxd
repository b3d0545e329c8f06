# Python's integers into the ascent on words, and its runs back out.

from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.long cimport PyLong_AsUnsignedLongLongMask, PyLong_CheckExact
from cpython.ref cimport Py_INCREF
from libc.stdint cimport UINT64_MAX, int64_t, uint64_t

from rootward._euclid.runs cimport Ascent
from rootward._base.buffers cimport read_int64


cdef inline list runs_of(const Ascent* ascent):
    cdef list runs = PyList_New(ascent.count)
    cdef int i
    for i in range(ascent.count):
        run = <object>ascent.runs[i]
        Py_INCREF(run)
        PyList_SET_ITEM(runs, i, run)
    return runs


cdef inline bint read_positive(object value, uint64_t* word) except -1:
    """True for a plain int from 1 to 2**64 - 1."""
    cdef int64_t signed_word = 0
    if read_int64(value, &signed_word):
        word[0] = signed_word
        return signed_word > 0
    if not (PyLong_CheckExact(value) and 0 < value <= UINT64_MAX):
        return False
    word[0] = PyLong_AsUnsignedLongLongMask(value)
    return True
