"""The compiled union-find: storage, locking, checkpoints and plain sets. Twin of forest_py.

A one-at-a-time call runs under the GIL, or in the object's critical section where there is none.
A batch takes `lock` and sets `busy`; other calls touch the lock only while `busy` is set.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawRealloc
from cpython.number cimport PyNumber_Index
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint64_t
from libc.string cimport memcpy

from rootward._native.buffers cimport (
    blank, cell, clamped_index, open_column, open_like, start_of, typed,
)
from rootward._forest.links cimport (
    INT, SETS, SMALL_MOD, XOR, Entry, IntNode, Kind, SetNode, SmallModNode, find, join, link_of,
    parent_or_self, size_of, unlink,
)
from rootward._forest.passes cimport (
    BAD_ELEMENT, FINE, OVERFLOWED, Batch, Pass, Status, check_rows, connected_rows, find_rows,
    flatten_rows, label_rows, union_rows,
)

from _thread import RLock

from rootward import _errors
from rootward._errors import check_growth

# Rows between two looks at Ctrl-C: a tenth of a second when every row misses the cache.
cdef Py_ssize_t SLICE = 1 << 20


# Lists and the twin break any cycle, so the fields can stay set until the end.
@cython.no_gc_clear
cdef class Forest:
    def __cinit__(self):
        self.lock = RLock()
        self.marks = []
        self.tree.kind = INT
        self.tree.node_size = sizeof(IntNode)

    def __dealloc__(self):
        PyMem_RawFree(self.tree.nodes)
        PyMem_RawFree(self.tree.log)

    def __len__(self):
        with cython.critical_section(self):
            if self.twin is None:
                return self.tree.count
        return len(self.current_twin())

    @property
    def n_sets(self):
        """The number of sets."""
        with cython.critical_section(self):
            if compiled(self):
                return self.tree.n_sets
        return self.current_twin().n_sets

    @property
    def _open_checkpoints(self):
        with cython.critical_section(self):
            if compiled(self):
                return len(self.marks)
        return self.current_twin()._open_checkpoints

    def find(self, a):
        cdef Py_ssize_t x = clamped_index(a)
        with cython.critical_section(self):
            if compiled(self):
                check_pair(self, x, x, a, a)
                return find(&self.tree, x)
        return self.current_twin().find(a)

    def connected(self, a, b):
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        with cython.critical_section(self):
            if compiled(self):
                check_pair(self, x, y, a, b)
                return find(&self.tree, x) == find(&self.tree, y)
        return self.current_twin().connected(a, b)

    def size(self, a):
        cdef Py_ssize_t x = clamped_index(a)
        with cython.critical_section(self):
            if compiled(self):
                check_pair(self, x, x, a, a)
                return size_of(&self.tree, find(&self.tree, x))
        return self.current_twin().size(a)

    def add(self, count=1):
        count = PyNumber_Index(count)
        cdef Py_ssize_t extra = clamped_index(count)
        with cython.critical_section(self):
            if compiled(self):
                self.check_owner()
                if not 0 <= extra <= INT32_MAX - self.tree.count:
                    check_growth(self.tree.count, count)
                self.reserve_nodes(extra)
                self.tree.count += extra
                self.tree.n_sets += extra
                return self.tree.count - extra
        return self.current_twin().add(count)

    def checkpoint(self):
        # Made first, since allocating a list can start the collector, and so run user code.
        cdef list mark = [None, None, None]
        with cython.critical_section(self):
            if compiled(self):
                self.check_owner()
                mark[0], mark[1], mark[2] = self.tree.log_length, self.tree.count, self.tree.rows
                self.marks.append(mark)
                self.owner = PyThread_get_thread_ident()
                self.tree.frozen_paths = self.tree.logging = True
                return
        self.current_twin().checkpoint()

    def rollback(self):
        cdef Py_ssize_t log_length, count
        with cython.critical_section(self):
            if compiled(self):
                self.check_closable("rollback")
                log_length, count, self.tree.rows = <list>self.marks[len(self.marks) - 1]
                while self.tree.log_length > log_length:
                    self.tree.log_length -= 1
                    unlink(&self.tree, self.tree.log + self.tree.log_length)
                self.tree.n_sets -= self.tree.count - count
                self.tree.count = count
                self.unchanged = min(self.unchanged, log_length)
                self.close_checkpoint()
                return
        self.current_twin().rollback()

    def commit(self):
        with cython.critical_section(self):
            if compiled(self):
                self.check_closable("commit")
                self.close_checkpoint()
                return
        self.current_twin().commit()

    def _parent(self, Py_ssize_t a):
        with cython.critical_section(self):
            if compiled(self):
                check_pair(self, a, a, a, a)
                return parent_or_self(link_of(&self.tree, a)[0], a)
        return self.current_twin()._parent(a)

    def _find_many(self, a):
        cdef Batch batch
        _view = open_column(a, &batch.a)
        batch.b, batch.rows = batch.a, batch.a.rows
        self.begin()
        try:
            if self.twin is not None:
                return self.twin._find_many(a)
            roots = blank(8 * batch.rows)
            batch.numbers = <uint64_t*>start_of(roots)
            self.run(find_rows, &batch)
            return typed(roots, "q")
        finally:
            self.end()

    def _connected_many(self, a, b):
        cdef Batch batch
        _views = open_column(a, &batch.a), open_like(b, &batch.b, &batch.a)
        batch.rows = batch.a.rows
        self.begin()
        try:
            if self.twin is not None:
                return self.twin._connected_many(a, b)
            answers = blank(batch.rows)
            batch.flags = <uint8_t*>start_of(answers)
            self.run(connected_rows, &batch)
            return answers
        finally:
            self.end()

    def _labels(self):
        cdef Batch batch
        self.begin()
        try:
            if self.twin is not None:
                return self.twin._labels()
            batch.rows = self.tree.count
            labels, seen = blank(8 * batch.rows), bytearray(batch.rows)
            batch.numbers, batch.flags = <uint64_t*>start_of(labels), <uint8_t*>start_of(seen)
            self.run(label_rows, &batch)
            return typed(labels, "q")
        finally:
            self.end()

    cdef object current_twin(self):
        with cython.critical_section(self):
            # Another thread may have called __init__ since, and then the call starts over.
            return self if self.twin is None else self.twin

    cdef int wait(self) except -1:
        self.lock.acquire()
        self.lock.release()
        if self.busy:  # The lock is re-entrant, so the batch is this thread's own.
            raise _errors.reentered()
        return 0

    cdef int begin(self) except -1:
        self.lock.acquire()
        with cython.critical_section(self):
            if not self.busy:
                self.busy = True
                return 0
        self.lock.release()
        raise _errors.reentered()

    cdef int end(self) except -1:
        with cython.critical_section(self):
            self.busy = False
        self.lock.release()
        return 0

    cdef int refuse(self, object element) except -1:
        raise _errors.no_such_element(element, self.tree.count)

    cdef int check_owner(self) except -1:
        if self.tree.frozen_paths and self.owner != <unsigned long>PyThread_get_thread_ident():
            raise _errors.foreign_checkpoint()
        return 0

    cdef int check_closable(self, str call) except -1:
        if not self.marks:
            raise _errors.no_checkpoint(call)
        return self.check_owner()

    cdef int start(self, Py_ssize_t count, Kind kind, uint64_t modulus, bint record) except -1:
        """Replace the contents with `count` single elements."""
        cdef Py_ssize_t node_size = (
            sizeof(SetNode) if kind == SETS
            else sizeof(SmallModNode) if kind == SMALL_MOD
            else sizeof(IntNode)
        )
        cdef list marks = []
        cdef char* nodes = <char*>PyMem_RawCalloc(count, node_size)
        if nodes == NULL:
            raise MemoryError
        with cython.critical_section(self):
            PyMem_RawFree(self.tree.nodes)
            self.tree.nodes, self.tree.node_size = nodes, node_size
            self.tree.kind, self.tree.modulus = kind, modulus
            self.tree.count = self.tree.capacity = self.tree.n_sets = count
            self.tree.rows = self.tree.log_length = self.unchanged = 0
            self.tree.frozen_paths = False
            self.tree.logging = self.record = record
            self.marks = marks
        return 0

    cdef int reserve_nodes(self, Py_ssize_t extra) except -1:
        """Slots past `count` are always zero, which is a single element."""
        if extra <= self.tree.capacity - self.tree.count:
            return 0
        cdef Py_ssize_t growth = min(self.tree.count // 2 + 8, INT32_MAX - self.tree.count)
        cdef Py_ssize_t capacity = self.tree.count + max(extra, growth)
        cdef char* nodes = <char*>PyMem_RawCalloc(capacity, self.tree.node_size)
        if nodes == NULL:
            raise MemoryError
        if self.tree.n_sets < self.tree.count:
            memcpy(nodes, self.tree.nodes, self.tree.count * self.tree.node_size)
        PyMem_RawFree(self.tree.nodes)
        self.tree.nodes, self.tree.capacity = nodes, capacity
        return 0

    cdef int reserve_log(self, Py_ssize_t extra) except -1:
        cdef Py_ssize_t needed = self.tree.log_length + min(extra, self.tree.n_sets)
        if needed <= self.tree.log_capacity:
            return 0
        cdef Py_ssize_t capacity = max(needed, 2 * self.tree.log_length + 8)
        cdef Entry* log = <Entry*>PyMem_RawRealloc(self.tree.log, capacity * sizeof(Entry))
        if log == NULL:
            raise MemoryError
        self.tree.log, self.tree.log_capacity = log, capacity
        return 0

    cdef int close_checkpoint(self) except -1:
        self.marks.pop()
        if self.marks:
            return 0
        self.tree.frozen_paths = False
        if not self.record:
            PyMem_RawFree(self.tree.log)
            self.tree.log = NULL
            self.tree.logging = self.tree.log_length = self.tree.log_capacity = 0
        return 0

    cdef int run(self, Pass step, Batch* batch, bint links=False) except -1:
        """Run a pass over every row, between `begin` and `end`. True if it stopped at overflow."""
        cdef Status status = FINE
        cdef Py_ssize_t stop
        batch.done = batch.written = 0
        while batch.done < batch.rows and status == FINE:
            PyErr_CheckSignals()
            stop = batch.done + min(SLICE, batch.rows - batch.done)
            if links and self.tree.logging:
                self.reserve_log(stop - batch.done)
            with nogil:
                status = step(&self.tree, batch, stop)
        if status == BAD_ELEMENT:
            for element in cell(&batch.a, batch.done), cell(&batch.b, batch.done):
                if not 0 <= element < self.tree.count:
                    raise _errors.no_such_element(element, self.tree.count, batch.done)
            raise IndexError(f"row {batch.done} or a later one changed while the batch ran")
        return status == OVERFLOWED

    cdef int run_statements(self, Pass step, Batch* batch) except -1:
        self.check_owner()
        self.run(check_rows, batch)
        return self.run(step, batch, True)

    cdef tuple flattened(self):
        """The snapshot of an unrecorded forest, or None if an offset overflows."""
        cdef Batch batch
        cdef Py_ssize_t joined = self.tree.count - self.tree.n_sets
        roots, elements = blank(4 * joined), blank(4 * joined)
        offsets = blank(0 if self.tree.kind == SETS else 8 * joined)
        batch.rows = self.tree.count
        batch.roots, batch.elements = <int32_t*>start_of(roots), <int32_t*>start_of(elements)
        batch.numbers = <uint64_t*>start_of(offsets)
        if self.run(flatten_rows, &batch):
            return None
        d = None if self.tree.kind == SETS else typed(offsets, "qQ"[self.tree.kind == XOR])
        return self.tree.count, typed(roots, "i"), typed(elements, "i"), d


@cython.no_gc_clear
cdef class SetForest(Forest):
    def __cinit__(self):
        self.tree.kind = SETS
        self.tree.node_size = sizeof(SetNode)

    def union(self, a, b):
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        with cython.critical_section(self):
            if self.busy:
                self.wait()
            prepare_statement(self)
            check_pair(self, x, y, a, b)
            return join(&self.tree, x, y)

    def _reset(self, n):
        self.begin()
        try:
            self.check_owner()
            check_growth(0, n)
            self.start(n, SETS, 0, False)
        finally:
            self.end()

    def _union_many(self, a, b):
        cdef Batch batch
        _views = open_column(a, &batch.a), open_like(b, &batch.b, &batch.a)
        batch.d, batch.rows = batch.a, batch.a.rows
        merged = blank(batch.rows)
        batch.flags = <uint8_t*>start_of(merged)
        self.begin()
        try:
            self.run_statements(union_rows, &batch)
            return merged
        finally:
            self.end()

    def _snapshot(self):
        self.begin()
        try:
            return self.flattened()
        finally:
            self.end()
