"""The compiled union-find, for the storages that have a layout. Twin of engine_py.

An engine owns the memory of a `Tree`, whose nodes `links.pxd` describes, and runs the loops of
`passes.pxd` on it. Whatever is too big for its words it hands to `exact`, with nothing changed. It
has no lock: its core lets one call in at a time. engine_py says what each method does.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from rootward._forest.links cimport (
    CONFLICT, FIRST, OVERFLOW, SCRATCH_VALUES, Entry, find, join, link, link_of, locate,
    node_size, offset_in, parent_or_self, relate_one, size_of, unlink,
)
from rootward._forest.passes cimport (
    BAD_ELEMENT, FINE, OVERFLOWED, Batch, Pass, Status, check_rows, connected_rows, diff_rows,
    find_rows, flatten_rows, label_rows, relate_rows, value_rows,
)
from rootward._native.buffers cimport (
    Column, blank, cell, clamped_index, open_column, open_like, open_words, start_of, typed,
)
from rootward._native.portable cimport prefault
from rootward._values.arithmetic cimport RATIO, SETS, VECTOR, AnyKind, describe
from rootward._values.numbers cimport as_stored, read_stored

from rootward._errors import check_elements, check_growth

# Rows between two looks at Ctrl-C: a tenth of a second when every row misses the cache.
cdef Py_ssize_t SLICE = 1 << 20
cdef Py_ssize_t DENSE = 64  # A row for so many nodes touches nearly every page of them.
cdef Py_ssize_t SMALL_LOG = 256  # entries that stay allocated, for the next checkpoint
cdef AnyKind* ANY = NULL


# The storage breaks any cycle, so the field can stay set until the end.
@cython.final
@cython.no_gc_clear
cdef class Engine:
    compiled = True

    def __cinit__(self, n, storage, bint record):
        describe(storage.layout, &self.tree.math)
        self.storage, self.record = storage, record
        self.tree.node_size = node_size(self.tree.math.kind, self.tree.math.width)
        self.tree.scratch = <uint64_t*>zeroed(SCRATCH_VALUES * self.tree.math.width, 8)
        self.hold(False)
        self.grow(n)

    def __dealloc__(self):
        PyMem_RawFree(self.tree.nodes)
        PyMem_RawFree(self.tree.log)
        PyMem_RawFree(self.tree.log_claims)
        PyMem_RawFree(self.tree.scratch)
        PyMem_RawFree(self.places)

    @property
    def count(self):
        return self.tree.count

    @property
    def n_sets(self):
        return self.tree.n_sets

    @property
    def rows(self):
        return self.tree.rows

    @rows.setter
    def rows(self, int64_t rows):
        self.tree.rows = rows

    @property
    def held(self):
        return self.is_held

    @held.setter
    def held(self, bint held):
        self.hold(held)

    cpdef grow(self, extra):
        cdef Py_ssize_t more = clamped_index(extra)
        if not 0 <= more <= INT32_MAX - self.tree.count:
            check_growth(self.tree.count, extra)
        self.reserve_nodes(more)
        add_reserved(&self.tree, more)

    cpdef shrink(self, Py_ssize_t least):
        while self.tree.count > max(least, 0) and not link_of(&self.tree, self.tree.count - 1)[0]:
            add_reserved(&self.tree, -1)

    def mark(self):
        return self.tree.log_length, self.tree.count, self.tree.rows

    def undo(self, mark):
        self.rewind(Mark(mark[0], mark[1], mark[2]))

    cpdef release(self):
        if self.tree.logging:
            return
        self.tree.log_length = 0
        if self.tree.log_capacity > SMALL_LOG:
            PyMem_RawFree(self.tree.log)
            PyMem_RawFree(self.tree.log_claims)
            self.tree.log, self.tree.log_claims = NULL, NULL
            self.tree.log_capacity = 0

    def find(self, Py_ssize_t x):
        self.check(x)
        return find(&self.tree, x)

    def size(self, Py_ssize_t root):
        self.check(root)
        return size_of(&self.tree, root)

    def parent(self, Py_ssize_t x):
        self.check(x)
        return parent_or_self(link_of(&self.tree, x)[0], x)

    def offset(self, Py_ssize_t x):
        cdef uint64_t spare[2]
        self.check(x)
        return as_stored(
            self.storage, &self.tree.math, offset_in(ANY, &self.tree, link_of(&self.tree, x), spare)
        )

    def joined(self):
        cdef Py_ssize_t x
        return [x for x in range(self.tree.count) if link_of(&self.tree, x)[0] > 0]

    def locate(self, Py_ssize_t x):
        self.check(x)
        cdef uint64_t* offset = self.tree.scratch + FIRST * self.tree.math.width
        cdef Py_ssize_t root = locate(ANY, &self.tree, x, offset)
        if root == OVERFLOW:
            return exact().walk(self, x)
        return root, as_stored(self.storage, &self.tree.math, offset)

    def link(self, Py_ssize_t a, Py_ssize_t b, d, Py_ssize_t root, Py_ssize_t child, offset):
        cdef uint64_t* words = self.tree.scratch + FIRST * self.tree.math.width
        self.check(root)
        self.check(child)
        if not read_stored(self.storage, &self.tree.math, offset, words) or (
            self.tree.logging
            and not read_stored(self.storage, &self.tree.math, d, self.tree.scratch)
        ):
            return False
        self.reserve_log(1)
        link(ANY, &self.tree, a, b, self.tree.scratch, root, child, words)
        return True

    def union(self, Py_ssize_t a, Py_ssize_t b):
        self.check(a)
        self.check(b)
        self.reserve_log(1)
        return join(&self.tree, a, b)

    def relate(self, Py_ssize_t a, Py_ssize_t b, d, bint required):
        cdef int verdict
        self.check(a)
        self.check(b)
        if read_stored(self.storage, &self.tree.math, d, self.tree.scratch):
            self.reserve_log(1)
            verdict = relate_one(&self.tree, a, b)
            if verdict == CONFLICT and required:
                self.tree.rows -= 1
            elif verdict != OVERFLOW:
                return verdict
        return exact().relate(self, a, b, d, required)

    def union_rows(self, a, b):
        cdef Batch batch
        _views = open_pair(a, b, &batch)
        merged = blank(batch.rows)
        batch.d, batch.flags = batch.a, <uint8_t*>start_of(merged)
        self.check_and_relate(&batch, 0)
        return merged

    def relate_rows(self, a, b, d, bytearray verdicts not None, Py_ssize_t start):
        cdef Batch batch
        _views = open_pair(a, b, &batch)
        cdef bint is_list = isinstance(d, list)
        if len(verdicts) != batch.rows or start < 0:
            raise ValueError("there must be one verdict for each row")
        batch.d, batch.flags = batch.a, <uint8_t*>start_of(verdicts)
        if self.tree.math.kind < VECTOR and not is_list:
            _claims = open_like(d, &batch.d, &batch.a)
        elif not is_list:
            _claims = open_words(d, batch.rows * self.tree.math.width, &batch.claims)
        if is_list:
            self.run(check_rows, &batch, start)
        else:
            self.check_and_relate(&batch, start)
            start = batch.done
        while start < batch.rows:
            PyErr_CheckSignals()
            claimed = d[start] if is_list else self.storage.at(d, start)
            verdict = self.relate(cell(&batch.a, start), cell(&batch.b, start), claimed, False)
            if verdict is None:
                return start
            batch.flags[start] = verdict
            start += 1
            if not is_list:
                self.run(relate_rows, &batch, start)
                start = batch.done
        return batch.rows

    def find_rows(self, a):
        cdef Batch batch
        _views = open_pair(a, a, &batch)
        roots = blank(8 * batch.rows)
        batch.numbers = <uint64_t*>start_of(roots)
        self.run(find_rows, &batch)
        return typed(roots, "q")

    def connected_rows(self, a, b):
        cdef Batch batch
        _views = open_pair(a, b, &batch)
        answers = blank(batch.rows)
        batch.flags = <uint8_t*>start_of(answers)
        self.run(connected_rows, &batch)
        return answers

    def diff_rows(self, a, b):
        cdef Batch batch
        views = open_pair(a, b, &batch)
        diffs, related = blank(8 * self.tree.math.width * batch.rows), blank(batch.rows)
        batch.numbers, batch.flags = <uint64_t*>start_of(diffs), <uint8_t*>start_of(related)
        if not self.run(diff_rows, &batch):
            return self.as_column(diffs), related
        self.run(check_rows, &batch)
        return exact().diffs(self, views[0], views[1])

    def labels(self):
        cdef Batch batch
        batch.rows = self.tree.count
        labels, seen = blank(8 * batch.rows), bytearray(batch.rows)
        batch.numbers, batch.flags = <uint64_t*>start_of(labels), <uint8_t*>start_of(seen)
        self.run(label_rows, &batch)
        return typed(labels, "q")

    def values(self):
        cdef Batch batch
        batch.rows = self.tree.count
        values, seen = blank(8 * self.tree.math.width * batch.rows), bytearray(batch.rows)
        batch.numbers, batch.flags = <uint64_t*>start_of(values), <uint8_t*>start_of(seen)
        return exact().values(self) if self.run(value_rows, &batch) else self.as_column(values)

    def flattened(self):
        cdef Batch batch
        cdef Py_ssize_t joined = self.tree.count - self.tree.n_sets
        roots, elements = blank(4 * joined), blank(4 * joined)
        offsets = blank(8 * self.tree.math.width * joined)
        batch.rows = self.tree.count
        batch.roots, batch.elements = <int32_t*>start_of(roots), <int32_t*>start_of(elements)
        batch.numbers = <uint64_t*>start_of(offsets)
        if self.tree.math.kind == RATIO or self.run(flatten_rows, &batch):
            return exact().flattened(self)
        return typed(roots, "i"), typed(elements, "i"), self.as_column(offsets)

    def logged(self, Py_ssize_t start):
        start = min(max(start, 0), self.tree.log_length)
        cdef Py_ssize_t i, field, length = self.tree.log_length - start
        rows, fields = blank(8 * length), blank(24 * length)
        claims = blank(8 * self.tree.math.width * length)
        cdef int32_t* numbers = <int32_t*>start_of(fields)
        cdef const Entry* entry
        for i in range(length):
            entry = self.tree.log + start + i
            (<int64_t*>start_of(rows))[i] = entry.row
            numbers[i], numbers[length + i] = entry.a, entry.b
            numbers[2 * length + i], numbers[3 * length + i] = entry.root, entry.child
            numbers[4 * length + i], numbers[5 * length + i] = entry.child_size, entry.size
        if len(claims):
            words = self.tree.log_claims + start * self.tree.math.width
            memcpy(start_of(claims), words, len(claims))
        view = typed(fields, "i")
        columns = [view[field * length:(field + 1) * length] for field in range(6)]
        return [typed(rows, "q"), *columns, self.as_column(claims)]

    def renumber(self, int64_t given, rows):
        cdef Column column
        cdef Py_ssize_t i
        _view = open_column(rows, &column)
        if column.rows != self.tree.log_length:
            raise ValueError("there must be one row for each recorded statement")
        self.tree.rows = given
        for i in range(column.rows):
            self.tree.log[i].row = cell(&column, i)

    def entry(self, Py_ssize_t place):
        cdef Entry* entry = self.logged_entry(place)
        return entry.row, entry.a, entry.b, entry.root, entry.child

    def claim(self, Py_ssize_t place):
        self.logged_entry(place)
        return as_stored(
            self.storage, &self.tree.math, self.tree.log_claims + place * self.tree.math.width
        )

    def joined_by(self, Py_ssize_t x):
        cdef int32_t* places
        self.check(x)
        if link_of(&self.tree, x)[0] <= 0:
            return self.tree.log_length, x
        if self.places_capacity < self.tree.capacity:
            places = <int32_t*>zeroed(self.tree.capacity, sizeof(int32_t))
            PyMem_RawFree(self.places)
            self.places, self.places_capacity, self.placed = places, self.tree.capacity, 0
        while self.placed < self.tree.log_length:
            self.places[self.tree.log[self.placed].child] = <int32_t>self.placed
            self.placed += 1
        return self.places[x], self.logged_entry(self.places[x]).root

    cdef void rewind(self, Mark mark) noexcept:
        self.tree.rows, self.placed = mark.rows, min(self.placed, mark.log_length)
        while self.tree.log_length > mark.log_length:
            self.tree.log_length -= 1
            unlink(&self.tree, self.tree.log + self.tree.log_length)
        add_reserved(&self.tree, mark.count - self.tree.count)

    cdef void hold(self, bint held) noexcept:
        self.is_held = held
        self.tree.logging = held or self.record
        self.tree.frozen_paths = held or self.tree.math.kind == RATIO

    cdef int reserve_nodes(self, Py_ssize_t extra) except -1:
        """Slots past `count` are always zero, which is a single element."""
        if extra <= self.tree.capacity - self.tree.count:
            return 0
        cdef Py_ssize_t growth = min(self.tree.count // 2 + 8, INT32_MAX - self.tree.count)
        cdef Py_ssize_t capacity = self.tree.count + max(extra, growth)
        cdef char* nodes = <char*>zeroed(capacity, self.tree.node_size)
        if self.tree.n_sets < self.tree.count:
            memcpy(nodes, self.tree.nodes, self.tree.count * self.tree.node_size)
        PyMem_RawFree(self.tree.nodes)
        self.tree.nodes, self.tree.capacity = nodes, capacity
        return 0

    cdef int reserve_log(self, Py_ssize_t extra) except -1:
        cdef Py_ssize_t needed = self.tree.log_length + extra
        if not self.tree.logging or needed <= self.tree.log_capacity:
            return 0
        cdef Py_ssize_t capacity = max(needed, 2 * self.tree.log_length + 8)
        self.tree.log = <Entry*>resized(self.tree.log, capacity * sizeof(Entry))
        self.tree.log_claims = <uint64_t*>resized(
            self.tree.log_claims, 8 * capacity * self.tree.math.width
        )
        self.tree.log_capacity = capacity
        return 0

    cdef int check(self, Py_ssize_t x) except -1:
        if outside(&self.tree, x):
            check_elements(self.tree.count, x, x)
        return 0

    cdef Entry* logged_entry(self, Py_ssize_t place) except NULL:
        if not 0 <= place < self.tree.log_length:
            raise IndexError("no such entry")
        return self.tree.log + place

    cdef int check_and_relate(self, Batch* batch, Py_ssize_t start) except -1:
        """Relate the rows up to one that is too big. A bad element anywhere changes nothing."""
        cdef Batch rest
        cdef size_t size = self.tree.count * self.tree.node_size
        if self.tree.rows or batch.rows <= self.tree.count // DENSE:
            self.run(check_rows, batch, start)
            return self.run(relate_rows, batch, start)
        # With no statement yet, all that a bad batch did can be wiped, so it is read only once.
        with nogil:
            prefault(self.tree.nodes, size)
        try:
            self.run(relate_rows, batch, start)
            rest = batch[0]
            return self.run(check_rows, &rest, batch.done)
        except IndexError:
            if size:
                memset(self.tree.nodes, 0, size)
            self.tree.n_sets = self.tree.count
            self.tree.rows = self.tree.log_length = self.placed = 0
            raise

    cdef int run(self, Pass step, Batch* batch, Py_ssize_t start=0) except -1:
        """Run a pass over the rows, without the GIL. True if it stopped at what is too big."""
        cdef Status status = FINE
        cdef Py_ssize_t stop, rows = max(SLICE // max(self.tree.math.width // 4, 1), 1)
        batch.done, batch.written = start, 0
        while batch.done < batch.rows and status == FINE:
            PyErr_CheckSignals()
            stop = batch.done + min(rows, batch.rows - batch.done)
            if step == relate_rows:
                self.reserve_log(min(stop - batch.done, self.tree.n_sets))
            with nogil:
                status = step(&self.tree, batch, stop)
        if status == BAD_ELEMENT:
            a, b = cell(&batch.a, batch.done), cell(&batch.b, batch.done)
            check_elements(self.tree.count, a, b, batch.done)
            raise IndexError(f"row {batch.done} or a later one changed while the batch ran")
        return status == OVERFLOWED

    cdef object as_column(self, bytearray words):
        return None if self.tree.math.kind == SETS else typed(words, self.storage.code)


cdef object exact():
    """Imported when first needed, so that the commands start sooner."""
    from rootward._forest import exact

    return exact


cdef tuple open_pair(object a, object b, Batch* batch):
    views = open_column(a, &batch.a), open_like(b, &batch.b, &batch.a)
    batch.rows = batch.a.rows
    return views


cdef void* zeroed(size_t count, size_t size) except NULL:
    cdef void* block = PyMem_RawCalloc(count, size)
    if block == NULL:
        raise MemoryError
    return block


cdef void* resized(void* block, size_t size) except NULL:
    block = PyMem_RawRealloc(block, size)
    if block == NULL:
        raise MemoryError
    return block
