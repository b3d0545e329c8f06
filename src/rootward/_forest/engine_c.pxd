cimport cython
from libc.stdint cimport int32_t, int64_t

from rootward._forest.links cimport LogEntry, Forest
from rootward._forest.passes cimport Batch, Pass


cdef struct Mark:
    Py_ssize_t log_length, count
    int64_t rows


@cython.final
cdef class Engine:
    cdef Forest forest
    cdef readonly object storage
    cdef readonly bint record
    cdef bint is_undoable
    cdef int32_t* places  # per former root, the entry that gave it a parent
    cdef Py_ssize_t placed, places_capacity

    cpdef Engine copy(self)
    cpdef list members(self, Py_ssize_t x)
    cpdef grow(self, extra)
    cpdef release(self)
    cpdef shrink(self, Py_ssize_t least)
    cdef void rewind(self, Mark mark) noexcept
    cdef void set_undoable(self, bint undoable) noexcept
    cdef int reserve_nodes(self, Py_ssize_t extra) except -1
    cdef int make_ring(self) except -1
    cdef int reserve_log(self, Py_ssize_t extra) except -1
    cdef int check(self, Py_ssize_t x) except -1
    cdef LogEntry* logged_entry(self, Py_ssize_t place) except NULL
    cdef int check_and_relate(self, Batch* batch, Py_ssize_t start) except -1
    cdef int run(self, Pass step, Batch* batch, Py_ssize_t start=*) except -1
    cdef object as_column(self, bytearray words)


cdef inline bint outside(const Forest* forest, Py_ssize_t x) noexcept:
    return <size_t>x >= <size_t>forest.count


cdef inline void add_reserved(Forest* forest, Py_ssize_t extra) noexcept:
    forest.count += extra
    forest.n_sets += extra
