"""The compiled union-find with relations. Twin of offsets_py.

It hands over to that twin, for good, when the group is not one of 64-bit integers or a value
outgrows 64 bits.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX, UINT32_MAX, int32_t, int64_t, uint8_t, uint64_t

from rootward._native.buffers cimport (
    Column, blank, cell, clamped_index, open_column, open_like, read_int64, start_of, typed,
)
from rootward._forest.forest_c cimport Forest, check_pair, compiled, prepare_statement
from rootward._forest.links cimport (
    CONFLICT, INT, MOD, OVERFLOW, SMALL_MOD, XOR, Entry, Kind, link_of, locate, offset_of,
    reduced, relate_any, subtract_any,
)
from rootward._forest.passes cimport Batch, check_rows, diff_rows, relate_rows, value_rows

from rootward import _errors
from rootward._values.law import INTEGERS, integer
from rootward._errors import Contradiction, check_growth, unrelated

cdef object NO_DEFAULT = _errors.NO_DEFAULT
cdef tuple VERDICTS = tuple(_errors.Verdict)


cdef object new_twin(Forest forest, object n, object law, bint record):
    from rootward._forest.offsets_py import OffsetForest as PureForest

    twin = PureForest()
    twin._call_lock = forest.lock  # A group that calls back could take two locks crosswise.
    twin._reset(n, law, record)
    return twin


@cython.no_gc_clear
cdef class OffsetForest(Forest):
    cdef readonly object _law

    def __cinit__(self):
        self._law = INTEGERS

    def relate(self, a, b, d):
        return self.offer(a, b, d, False)

    def require(self, a, b, d):
        return self.offer(a, b, d, True)

    def diff(self, a, b, default=NO_DEFAULT):
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        with cython.critical_section(self):
            if compiled(self):
                check_pair(self, x, y, a, b)
                implied = self.implied(x, y)
                if implied is NO_DEFAULT and default is NO_DEFAULT:
                    raise unrelated(a, b)
                if implied is not None:
                    return default if implied is NO_DEFAULT else implied
        return self.outgrow().diff(a, b, default)

    def _reset(self, n, law, bint record):
        self.begin()
        try:
            self.check_owner()
            check_growth(0, n)
            twin = None
            if law.kind == "object" or law.modulus > INT64_MAX:
                twin = new_twin(self, n, law, record)
            if self.twin is not None:
                self.twin._reset(0, law, record)  # Raises if the twin may not change now.
            if twin is None:
                self.start(n, kind_of(law), law.modulus, record)
            else:
                self.start(0, INT, 0, False)
            with cython.critical_section(self):
                self.twin, self._law = twin, law
        finally:
            self.end()

    def _relate_many(self, a, b, d):
        cdef Batch batch
        a, b = open_column(a, &batch.a), open_like(b, &batch.b, &batch.a)
        batch.rows = batch.a.rows
        self.begin()
        try:
            if self.twin is None and isinstance(d, list):
                self.check_owner()  # A batch that raises must not cost the object its speed.
                self.run(check_rows, &batch)
                self.hand_over()
            if self.twin is not None:
                return self.twin._relate_many(a, b, d)
            d = open_like(d, &batch.d, &batch.a)
            verdicts = blank(batch.rows)
            batch.flags = <uint8_t*>start_of(verdicts)
            if self.run_statements(relate_rows, &batch):
                rest = slice(batch.done, None)
                verdicts[rest] = self.hand_over()._relate_many(a[rest], b[rest], d[rest])
            return verdicts
        finally:
            self.end()

    def _diff_many(self, a, b):
        cdef Batch batch
        _views = open_column(a, &batch.a), open_like(b, &batch.b, &batch.a)
        batch.rows = batch.a.rows
        self.begin()
        try:
            if self.twin is None:
                diffs, related = blank(8 * batch.rows), blank(batch.rows)
                batch.numbers, batch.flags = <uint64_t*>start_of(diffs), <uint8_t*>start_of(related)
                if not self.run(diff_rows, &batch):
                    return self.as_column(diffs), related
            return self.hand_over()._diff_many(a, b)
        finally:
            self.end()

    def _values(self):
        cdef Batch batch
        self.begin()
        try:
            if self.twin is None:
                batch.rows = self.tree.count
                values, seen = blank(8 * batch.rows), bytearray(batch.rows)
                batch.numbers, batch.flags = <uint64_t*>start_of(values), <uint8_t*>start_of(seen)
                if not self.run(value_rows, &batch):
                    return self.as_column(values)
            return self.hand_over()._values()
        finally:
            self.end()

    def _snapshot(self):
        self.begin()
        try:
            if self.twin is None:
                if self.record:
                    return self.recorded()
                statements = self.flattened()
                if statements is not None:
                    return statements, self.tree.rows, None
            return self.hand_over()._snapshot()
        finally:
            self.end()

    def _renumber(self, given, rows):
        cdef Column column
        cdef Py_ssize_t i
        _view = open_column(rows, &column)
        self.begin()
        try:
            if self.twin is not None:
                return self.twin._renumber(given, rows)
            if column.rows != self.tree.log_length:
                raise ValueError("there must be one row for each recorded statement")
            self.tree.rows = given
            for i in range(column.rows):
                self.tree.log[i].row = cell(&column, i)
        finally:
            self.end()

    def _log_since(self, Py_ssize_t known):
        self.begin()
        try:
            if self.twin is not None:
                return self.twin._log_since(known)
            if not self.record:
                return None
            kept = max(0, min(known, self.unchanged))
            self.unchanged = self.tree.log_length
            return kept, self.entries(kept)
        finally:
            self.end()

    @cython.final
    cdef object offer(self, object a, object b, object d, bint required):
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        cdef uint64_t claimed = 0
        cdef int verdict
        with cython.critical_section(self):
            if self.twin is None and type(d) is not int:
                d = integer(d)
            if compiled(self):
                if self.encode(d, &claimed):
                    prepare_statement(self)
                    check_pair(self, x, y, a, b)
                    verdict = relate_any(&self.tree, x, y, claimed)
                    if verdict == CONFLICT and required:
                        self.tree.rows -= 1
                        implied = self.implied(x, y)
                        if implied is not None:
                            raise Contradiction(self.decode(claimed), implied)
                    elif verdict != OVERFLOW:
                        return VERDICTS[verdict]
                else:  # A call that raises must not cost the object its speed.
                    self.check_owner()
                    check_pair(self, x, y, a, b)
        twin = self.outgrow()
        return twin.require(a, b, d) if required else twin.relate(a, b, d)

    @cython.final
    cdef inline bint encode(self, object d, uint64_t* result) except -1:
        """Store a plain int as a machine word, or return False if it does not fit."""
        cdef int64_t value = 0
        cdef bint fits = read_int64(d, &value)
        if self.tree.kind == INT:
            result[0] = value
            return fits
        if self.tree.kind != XOR:
            result[0] = reduced(value, self.tree.modulus) if fits else d % self.tree.modulus
            return True
        if fits and value >= 0:
            result[0] = value
            return True
        if d < 0:
            self._law.element(d)  # raises
        if d >> 64:
            return False
        result[0] = d
        return True

    @cython.final
    cdef inline object decode(self, uint64_t word):
        if self.tree.kind == INT:
            return <int64_t>word
        return word

    cdef object as_column(self, bytearray words):
        return typed(words, "Q" if self.tree.kind == XOR else "q")

    @cython.final
    cdef object implied(self, Py_ssize_t x, Py_ssize_t y):
        """The implied d, NO_DEFAULT if there is none, or None if a path overflows."""
        cdef uint64_t offset_x = 0, offset_y = 0, gap = 0
        x, y = locate(&self.tree, x, &offset_x), locate(&self.tree, y, &offset_y)
        if x == OVERFLOW or y == OVERFLOW:
            return None
        if x != y:
            return NO_DEFAULT
        if subtract_any(&self.tree, offset_y, offset_x, &gap):
            return self.decode(offset_y) - self.decode(offset_x)
        return self.decode(gap)

    cdef list entries(self, Py_ssize_t start):
        cdef Entry* entry
        cdef Py_ssize_t i
        cdef list result = []
        for i in range(start, self.tree.log_length):
            PyErr_CheckSignals()
            entry = self.tree.log + i
            result.append((
                entry.row, entry.a, entry.b, self.decode(entry.d),
                entry.root, entry.child, entry.child_size,
            ))
        return result

    cdef tuple recorded(self):
        cdef Py_ssize_t i, length = self.tree.log_length
        a, b, d, rows = blank(4 * length), blank(4 * length), blank(8 * length), blank(8 * length)
        for i in range(length):
            (<int32_t*>start_of(a))[i] = self.tree.log[i].a
            (<int32_t*>start_of(b))[i] = self.tree.log[i].b
            (<uint64_t*>start_of(d))[i] = self.tree.log[i].d
            (<int64_t*>start_of(rows))[i] = self.tree.log[i].row
        statements = self.tree.count, typed(a, "i"), typed(b, "i"), self.as_column(d)
        return statements, self.tree.rows, typed(rows, "q")

    cdef object outgrow(self):
        """`hand_over`, for a caller that is not in a batch."""
        with cython.critical_section(self):
            if self.twin is not None:
                return self.twin
        self.begin()
        try:
            return self.hand_over()
        finally:
            self.end()

    cdef object hand_over(self):
        """The twin, made from this forest's state if there is none yet."""
        cdef Py_ssize_t x
        cdef int32_t link
        if self.twin is not None:
            return self.twin
        nodes = []
        for x in range(self.tree.count):
            link = link_of(&self.tree, x)[0]
            if link:
                PyErr_CheckSignals()
                nodes.append((x, link - 1, self.decode(offset_of(&self.tree, x))))
        twin = new_twin(self, self.tree.count, self._law, self.record)
        counters = self.tree.n_sets, self.tree.rows, self.owner
        twin._adopt(nodes, self.entries(0), [tuple(mark) for mark in self.marks], counters)
        with cython.critical_section(self):
            self.start(0, INT, 0, False)
            self.twin = twin
        return twin


cdef Kind kind_of(object law) except *:
    if law.kind == "xor":
        return XOR
    if not law.modulus:
        return INT
    return SMALL_MOD if law.modulus <= UINT32_MAX else MOD
