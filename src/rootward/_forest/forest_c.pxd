from libc.stdint cimport uint64_t

from rootward._forest.links cimport Kind, Tree
from rootward._forest.passes cimport Batch, Pass


cdef class Forest:
    cdef Tree tree
    cdef bint busy  # a batch holds `lock`, and may be running without the GIL
    cdef bint record
    cdef object lock
    cdef object twin  # the pure forest that has taken over, or None
    cdef list marks  # per checkpoint: log length, element count, rows
    cdef unsigned long owner
    cdef Py_ssize_t unchanged  # how much of the log no rollback has touched since `_log_since`

    cdef object current_twin(self)
    cdef int wait(self) except -1
    cdef int begin(self) except -1
    cdef int end(self) except -1
    cdef int refuse(self, object element) except -1
    cdef int check_owner(self) except -1
    cdef int check_closable(self, str call) except -1
    cdef int start(self, Py_ssize_t count, Kind kind, uint64_t modulus, bint record) except -1
    cdef int reserve_nodes(self, Py_ssize_t extra) except -1
    cdef int reserve_log(self, Py_ssize_t extra) except -1
    cdef int close_checkpoint(self) except -1
    cdef int run(self, Pass step, Batch* batch, bint links=*) except -1
    cdef int run_statements(self, Pass step, Batch* batch) except -1
    cdef tuple flattened(self)


cdef class SetForest(Forest):
    pass


cdef inline bint compiled(Forest forest) except -1:
    """Wait for any batch, then say whether the call is for this forest and not its twin.

    The caller is in the forest's critical section, and runs no user code from here on.
    """
    if forest.busy:
        forest.wait()
    return forest.twin is None


cdef inline int prepare_statement(Forest forest) except -1:
    if forest.tree.logging:
        forest.check_owner()
        forest.reserve_log(1)
    return 0


cdef inline bint outside(Forest forest, Py_ssize_t x) noexcept:
    return <size_t>x >= <size_t>forest.tree.count


cdef inline int check_pair(Forest forest, Py_ssize_t x, Py_ssize_t y, a, b) except -1:
    """`x` and `y` are what `a` and `b` came to in C."""
    if outside(forest, x) or outside(forest, y):
        forest.refuse(a if outside(forest, x) else b)
    return 0
