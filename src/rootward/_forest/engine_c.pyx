"""The compiled union-find, for the storages that have a layout. Twin of engine_py.

An engine owns the memory of a `Forest`, whose nodes `links.pxd` describes, and runs the loops of
`passes.pxd` on it. Whatever is too big for its words it hands to `exact`, with nothing changed. It
has no lock: its core lets one call in at a time. engine_py says what each method does.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawRealloc
from cpython.object cimport Py_TYPE
from cpython.sequence cimport PySequence_Fast_GET_ITEM, PySequence_Fast_GET_SIZE
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset, strcmp

from rootward._forest.links cimport (
    CONFLICT, FIRST, OVERFLOW, SCRATCH_VALUES, LogEntry, find, join, link, link_of, locate,
    next_in_ring, node_size, offset_in, parent_or_self, relate_one, size_of, splice, unlink,
)
from rootward._forest.passes cimport (
    BAD_ELEMENT, FINE, OVERFLOWED, Batch, Pass, Status, check_rows, connected_rows, diff_rows,
    find_rows, flatten_rows, label_rows, relate_rows, value_rows,
)
from rootward._base.buffers cimport (
    IntColumn, blank, cell, clamped_index, open_column, open_like, open_words, read_int64, start_of,
    typed,
)
from rootward._base.portable cimport prefault
from rootward._values.arithmetic cimport RATIO, SETS, VECTOR, AnyKind, describe
from rootward._values.marshalling cimport as_stored, read_stored

from rootward._base.arrays import plain_view
from rootward._base.errors import check_elements, check_growth
from rootward._forest import exact

# Rows between two looks at Ctrl-C: a tenth of a second when every row misses the cache.
cdef Py_ssize_t SLICE = 1 << 20
cdef Py_ssize_t DENSE = 64  # A row for so many nodes touches nearly every page of them.
cdef Py_ssize_t SMALL_LOG = 256  # entries that stay allocated, for the next checkpoint
cdef Py_ssize_t SHORT = 1 << 10  # Up to so many rows, letting go of the GIL costs a large share.
cdef Py_ssize_t LARGE_SHARE = 3  # A set with a third of the elements is found faster by a scan.
cdef AnyKind* ANY = NULL

cdef enum:
    PAGE = 1 << 12  # bytes: the least that any system maps at once


# The storage breaks any cycle, so the field can stay set until the end.
@cython.final
@cython.no_gc_clear
cdef class Engine:
    compiled = True

    def __cinit__(self, n, storage, bint record):
        describe(storage.layout, &self.forest.math)
        self.storage, self.record = storage, record
        self.forest.node_size = node_size(self.forest.math.kind, self.forest.math.width)
        self.forest.scratch = <uint64_t*>zeroed(SCRATCH_VALUES * self.forest.math.width, 8)
        self.set_undoable(False)
        self.grow(n)

    def __dealloc__(self):
        PyMem_RawFree(self.forest.nodes)
        PyMem_RawFree(self.forest.log)
        PyMem_RawFree(self.forest.log_claims)
        PyMem_RawFree(self.forest.scratch)
        PyMem_RawFree(self.forest.ring)
        PyMem_RawFree(self.places)

    @property
    def count(self):
        return self.forest.count

    @property
    def n_sets(self):
        return self.forest.n_sets

    @property
    def rows(self):
        return self.forest.rows

    @rows.setter
    def rows(self, int64_t rows):
        self.forest.rows = rows

    @property
    def undoable(self):
        return self.is_undoable

    @undoable.setter
    def undoable(self, bint undoable):
        self.set_undoable(undoable)

    cpdef Engine copy(self):
        cdef const Forest* forest = &self.forest
        cdef Engine twin = Engine.__new__(Engine, forest.count, self.storage, self.record)
        copy_used(forest, twin.forest.nodes, forest.nodes, forest.node_size)
        twin.forest.n_sets, twin.forest.rows = forest.n_sets, forest.rows
        if self.record and forest.log_length:
            twin.reserve_log(forest.log_length)
            twin.forest.log_length = forest.log_length
            memcpy(twin.forest.log, forest.log, forest.log_length * sizeof(LogEntry))
            memcpy(
                twin.forest.log_claims, forest.log_claims, 8 * forest.log_length * forest.math.width
            )
        return twin

    cpdef grow(self, extra):
        cdef Py_ssize_t more = clamped_index(extra)
        if not 0 <= more <= INT32_MAX - self.forest.count:
            check_growth(self.forest.count, extra)
        self.reserve_nodes(more)
        add_reserved(&self.forest, more)

    cpdef shrink(self, Py_ssize_t least):
        cdef Forest* forest = &self.forest
        while forest.count > max(least, 0) and not link_of(forest, forest.count - 1)[0]:
            add_reserved(forest, -1)

    def mark(self):
        return self.forest.log_length, self.forest.count, self.forest.rows

    def undo(self, mark):
        self.rewind(Mark(mark[0], mark[1], mark[2]))

    cpdef release(self):
        if self.forest.logging:
            return
        self.forest.log_length = 0
        if self.forest.log_capacity > SMALL_LOG:
            PyMem_RawFree(self.forest.log)
            PyMem_RawFree(self.forest.log_claims)
            self.forest.log, self.forest.log_claims = NULL, NULL
            self.forest.log_capacity = 0

    def find(self, Py_ssize_t x):
        self.check(x)
        return find(&self.forest, x)

    def size(self, Py_ssize_t root):
        self.check(root)
        return size_of(&self.forest, root)

    def parent(self, Py_ssize_t x):
        self.check(x)
        return parent_or_self(link_of(&self.forest, x)[0], x)

    def offset(self, Py_ssize_t x):
        cdef uint64_t spare[2]
        self.check(x)
        cdef const uint64_t* words = offset_in(ANY, &self.forest, link_of(&self.forest, x), spare)
        return as_stored(self.storage, &self.forest.math, words)

    def joined(self):
        cdef Py_ssize_t x
        return [x for x in range(self.forest.count) if link_of(&self.forest, x)[0] > 0]

    def locate(self, Py_ssize_t x):
        self.check(x)
        cdef uint64_t* offset = self.forest.scratch + FIRST * self.forest.math.width
        cdef Py_ssize_t root = locate(ANY, &self.forest, x, offset)
        if root == OVERFLOW:
            return exact.walk(self, x)
        return root, as_stored(self.storage, &self.forest.math, offset)

    def link(self, Py_ssize_t a, Py_ssize_t b, d, Py_ssize_t root, Py_ssize_t child, offset):
        cdef uint64_t* words = self.forest.scratch + FIRST * self.forest.math.width
        self.check(root)
        self.check(child)
        if not read_stored(self.storage, &self.forest.math, offset, words) or (
            self.forest.logging
            and not read_stored(self.storage, &self.forest.math, d, self.forest.scratch)
        ):
            return False
        self.reserve_log(1)
        link(ANY, &self.forest, a, b, self.forest.scratch, root, child, words)
        return True

    def union(self, Py_ssize_t a, Py_ssize_t b):
        self.check(a)
        self.check(b)
        self.reserve_log(1)
        return join(&self.forest, a, b)

    def relate(self, Py_ssize_t a, Py_ssize_t b, d, bint required):
        cdef int verdict
        self.check(a)
        self.check(b)
        if read_stored(self.storage, &self.forest.math, d, self.forest.scratch):
            self.reserve_log(1)
            verdict = relate_one(&self.forest, a, b)
            if verdict == CONFLICT and required:
                self.forest.rows -= 1
            elif verdict != OVERFLOW:
                return verdict
        return exact.relate(self, a, b, d, required)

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
        if self.forest.math.kind < VECTOR and not is_list:
            _claims = open_like(d, &batch.d, &batch.a)
        elif not is_list:
            _claims = open_words(d, batch.rows * self.forest.math.width, &batch.claims)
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
        diffs, related = blank(8 * self.forest.math.width * batch.rows), blank(batch.rows)
        batch.numbers, batch.flags = <uint64_t*>start_of(diffs), <uint8_t*>start_of(related)
        if not self.run(diff_rows, &batch):
            return self.as_column(diffs), related
        self.run(check_rows, &batch)
        return exact.diffs(self, views[0], views[1])

    def labels(self):
        cdef Batch batch
        batch.rows = self.forest.count
        labels, seen = blank(8 * batch.rows), bytearray(batch.rows)
        batch.numbers, batch.flags = <uint64_t*>start_of(labels), <uint8_t*>start_of(seen)
        self.run(label_rows, &batch)
        return typed(labels, "q")

    def sets(self, list keys):
        cdef list sets = []
        cdef IntColumn labels
        cdef Py_ssize_t x, label
        _view = open_column(self.labels(), &labels)
        if keys is not None and len(keys) < labels.rows:
            raise ValueError("there must be a key for each element")
        for x in range(labels.rows):
            label, member = cell(&labels, x), x if keys is None else keys[x]
            if label == len(sets):
                sets.append([member])
            else:
                (<list>sets[label]).append(member)
        return sets

    def roots(self):
        cdef list roots = []
        cdef Py_ssize_t x, root
        seen = bytearray(self.forest.count)
        for x in range(self.forest.count):
            root = find(&self.forest, x)
            if not seen[root]:
                seen[root] = True
                roots.append(root)
        return roots

    cpdef list members(self, Py_ssize_t x):
        self.check(x)
        cdef Py_ssize_t y, root = find(&self.forest, x), size = size_of(&self.forest, root)
        if size > self.forest.count // LARGE_SHARE:
            return [y for y in range(self.forest.count) if find(&self.forest, y) == root]
        cdef list members = [x]
        if self.forest.ring == NULL:
            self.make_ring()
        for _ in range(size - 1):
            x = next_in_ring(&self.forest, x)
            members.append(x)
        return members

    def values(self):
        cdef Batch batch
        batch.rows = self.forest.count
        values, seen = blank(8 * self.forest.math.width * batch.rows), bytearray(batch.rows)
        batch.numbers, batch.flags = <uint64_t*>start_of(values), <uint8_t*>start_of(seen)
        return exact.values(self) if self.run(value_rows, &batch) else self.as_column(values)

    def flattened(self):
        cdef Batch batch
        cdef Py_ssize_t joined = self.forest.count - self.forest.n_sets
        roots, elements = blank(4 * joined), blank(4 * joined)
        offsets = blank(8 * self.forest.math.width * joined)
        batch.rows = self.forest.count
        batch.roots, batch.elements = <int32_t*>start_of(roots), <int32_t*>start_of(elements)
        batch.numbers = <uint64_t*>start_of(offsets)
        if self.forest.math.kind == RATIO or self.run(flatten_rows, &batch):
            return exact.flattened(self)
        return typed(roots, "i"), typed(elements, "i"), self.as_column(offsets)

    def logged(self, Py_ssize_t start):
        start = min(max(start, 0), self.forest.log_length)
        cdef Py_ssize_t i, field, length = self.forest.log_length - start
        rows, fields = blank(8 * length), blank(24 * length)
        claims = blank(8 * self.forest.math.width * length)
        cdef int32_t* numbers = <int32_t*>start_of(fields)
        cdef const LogEntry* entry
        for i in range(length):
            entry = self.forest.log + start + i
            (<int64_t*>start_of(rows))[i] = entry.row
            numbers[i], numbers[length + i] = entry.a, entry.b
            numbers[2 * length + i], numbers[3 * length + i] = entry.root, entry.child
            numbers[4 * length + i], numbers[5 * length + i] = entry.child_size, entry.size
        if len(claims):
            words = self.forest.log_claims + start * self.forest.math.width
            memcpy(start_of(claims), words, len(claims))
        view = typed(fields, "i")
        columns = [view[field * length:(field + 1) * length] for field in range(6)]
        return [typed(rows, "q"), *columns, self.as_column(claims)]

    def renumber(self, int64_t given, rows):
        cdef IntColumn column
        cdef Py_ssize_t i
        _view = open_column(rows, &column)
        if column.rows != self.forest.log_length:
            raise ValueError("there must be one row for each recorded statement")
        self.forest.rows = given
        for i in range(column.rows):
            self.forest.log[i].row = cell(&column, i)

    def entry(self, Py_ssize_t place):
        cdef LogEntry* entry = self.logged_entry(place)
        return entry.row, entry.a, entry.b, entry.root, entry.child

    def claim(self, Py_ssize_t place):
        self.logged_entry(place)
        return as_stored(
            self.storage, &self.forest.math, self.forest.log_claims + place * self.forest.math.width
        )

    def joined_by(self, Py_ssize_t x):
        cdef int32_t* places
        self.check(x)
        if link_of(&self.forest, x)[0] <= 0:
            return self.forest.log_length, x
        if self.places_capacity < self.forest.capacity:
            places = <int32_t*>zeroed(self.forest.capacity, sizeof(int32_t))
            PyMem_RawFree(self.places)
            self.places, self.places_capacity, self.placed = places, self.forest.capacity, 0
        while self.placed < self.forest.log_length:
            self.places[self.forest.log[self.placed].child] = <int32_t>self.placed
            self.placed += 1
        return self.places[x], self.logged_entry(self.places[x]).root

    cdef void rewind(self, Mark mark) noexcept:
        self.forest.rows, self.placed = mark.rows, min(self.placed, mark.log_length)
        while self.forest.log_length > mark.log_length:
            self.forest.log_length -= 1
            unlink(&self.forest, self.forest.log + self.forest.log_length)
        add_reserved(&self.forest, mark.count - self.forest.count)

    cdef void set_undoable(self, bint undoable) noexcept:
        self.is_undoable = undoable
        self.forest.logging = undoable or self.record
        self.forest.frozen_paths = undoable or self.forest.math.kind == RATIO

    cdef int make_ring(self) except -1:
        """Make the ring. `_make_ring` in engine_py says why the logged links come last."""
        cdef const Forest* forest = &self.forest
        cdef Py_ssize_t x, place
        is_logged = bytearray(forest.count if forest.log_length else 0)
        self.forest.ring = <int32_t*>zeroed(forest.capacity, sizeof(int32_t))
        for place in range(forest.log_length):
            is_logged[forest.log[place].child] = True
        for x in range(forest.count):
            if link_of(forest, x)[0] > 0 and not (forest.log_length and is_logged[x]):
                splice(forest, x, link_of(forest, x)[0] - 1)
        for place in range(forest.log_length):
            splice(forest, forest.log[place].root, forest.log[place].child)
        return 0

    cdef int reserve_nodes(self, Py_ssize_t extra) except -1:
        """Make room for more elements. Slots past `count` are zero, which is a single element."""
        if extra <= self.forest.capacity - self.forest.count:
            return 0
        cdef Py_ssize_t growth = min(self.forest.count // 2 + 8, INT32_MAX - self.forest.count)
        cdef Py_ssize_t capacity = self.forest.count + max(extra, growth)
        cdef Forest* forest = &self.forest
        if forest.ring != NULL:
            forest.ring = <int32_t*>enlarged(forest, forest.ring, capacity, sizeof(int32_t))
        forest.nodes = <char*>enlarged(forest, forest.nodes, capacity, forest.node_size)
        forest.capacity = capacity
        return 0

    cdef int reserve_log(self, Py_ssize_t extra) except -1:
        cdef Py_ssize_t needed = self.forest.log_length + extra
        if not self.forest.logging or needed <= self.forest.log_capacity:
            return 0
        cdef Py_ssize_t capacity = max(needed, 2 * self.forest.log_length + 8)
        self.forest.log = <LogEntry*>resized(self.forest.log, capacity * sizeof(LogEntry))
        self.forest.log_claims = <uint64_t*>resized(
            self.forest.log_claims, 8 * capacity * self.forest.math.width
        )
        self.forest.log_capacity = capacity
        return 0

    cdef int check(self, Py_ssize_t x) except -1:
        if outside(&self.forest, x):
            check_elements(self.forest.count, x, x)
        return 0

    cdef LogEntry* logged_entry(self, Py_ssize_t place) except NULL:
        if not 0 <= place < self.forest.log_length:
            raise IndexError("no such entry")
        return self.forest.log + place

    cdef int check_and_relate(self, Batch* batch, Py_ssize_t start) except -1:
        """Relate the rows up to one that is too big. A bad element anywhere changes nothing."""
        cdef Batch rest
        cdef size_t size = self.forest.count * self.forest.node_size
        cdef bint is_new = not self.forest.rows and self.forest.ring == NULL
        if not is_new or batch.rows <= max(self.forest.count // DENSE, SHORT):
            self.run(check_rows, batch, start)
            return self.run(relate_rows, batch, start)
        # With no statement yet, all that a bad batch did can be wiped, so it is read only once.
        with nogil:
            prefault(self.forest.nodes, size)
        try:
            self.run(relate_rows, batch, start)
            rest = batch[0]
            return self.run(check_rows, &rest, batch.done)
        except IndexError:
            if size:
                memset(self.forest.nodes, 0, size)
            self.forest.n_sets = self.forest.count
            self.forest.rows = self.forest.log_length = self.placed = 0
            raise

    cdef int run(self, Pass step, Batch* batch, Py_ssize_t start=0) except -1:
        """Run a pass over the rows, without the GIL. True if it stopped at what is too big."""
        cdef Status status = FINE
        cdef Py_ssize_t stop, rows = max(SLICE // max(self.forest.math.width // 4, 1), 1)
        batch.done, batch.written = start, 0
        while batch.done < batch.rows and status == FINE:
            PyErr_CheckSignals()
            stop = batch.done + min(rows, batch.rows - batch.done)
            if step == relate_rows:
                self.reserve_log(min(stop - batch.done, self.forest.n_sets))
            if batch.rows <= SHORT:
                status = step(&self.forest, batch, stop)
            else:
                with nogil:
                    status = step(&self.forest, batch, stop)
        if status == BAD_ELEMENT:
            a, b = cell(&batch.a, batch.done), cell(&batch.b, batch.done)
            check_elements(self.forest.count, a, b, batch.done)
            raise IndexError(f"row {batch.done} or a later one changed while the batch ran")
        return status == OVERFLOWED

    cdef object as_column(self, bytearray words):
        return None if self.forest.math.kind == SETS else typed(words, self.storage.code)


def plain_integers(*columns):
    cdef list buffers = []
    for column in columns:
        if type(column) is list or type(column) is tuple:
            buffer = read_words(column)
        elif strcmp(Py_TYPE(column).tp_name, "numpy.ndarray") == 0:
            buffer = plain_view(column)
        else:
            return None
        if buffer is None or (buffers and len(buffer) != len(buffers[0])):
            return None
        buffers.append(buffer)
    return buffers


cdef object read_words(object column):
    """Copy a list or tuple into a buffer. Gives None unless it holds plain ints that fit."""
    cdef Py_ssize_t row, rows = len(column)
    words = blank(8 * rows)
    cdef int64_t* cells = <int64_t*>start_of(words)
    with cython.critical_section(column):
        if PySequence_Fast_GET_SIZE(column) != rows:  # Another thread has changed it.
            return None
        for row in range(rows):
            if not read_int64(<object>PySequence_Fast_GET_ITEM(column, row), cells + row):
                return None
    return typed(words, "q")


cdef void copy_used(const Forest* forest, void* zeros, const void* block, size_t size) noexcept:
    """Copy a block that has `size` bytes for each element into zeroed memory.

    If few elements are joined, most pages are zero. Those are left alone, and so take no memory.
    """
    cdef size_t start, length, total = forest.count * size
    cdef Py_ssize_t joined = forest.count - forest.n_sets
    if <size_t>joined > total // PAGE:
        memcpy(zeros, block, total)
    elif joined:
        for start in range(0, total, PAGE):
            length = min(<size_t>PAGE, total - start)
            if memcmp(<char*>zeros + start, <const char*>block + start, length):
                memcpy(<char*>zeros + start, <const char*>block + start, length)


cdef void* enlarged(const Forest* forest, void* block, size_t capacity, size_t size) except NULL:
    """Move a block that has `size` bytes for each element into a larger one, filled with zeros."""
    cdef void* larger = zeroed(capacity, size)
    copy_used(forest, larger, block, size)
    PyMem_RawFree(block)
    return larger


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
