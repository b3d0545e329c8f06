"""The hot calls of the three drop-ins, compiled, on the one forest. Twin of dropins_py.

Keys become numbers first, because a key's own code may use the object or let another thread in.
"""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport INT32_MAX, int32_t

from rootward._native.buffers cimport clamped_index
from rootward._forest.forest_c cimport SetForest, outside
from rootward._forest.links cimport SETS, find, join, size_of
from rootward._native.portable cimport small_int

from _thread import RLock

from rootward._errors import check_growth, failed_assertion, reentered


# The dict and the list break any cycle, so the fields can stay set until the end.
@cython.no_gc_clear
cdef class KeyedSets:
    cdef SetForest forest
    cdef readonly dict _key_numbers
    cdef list keys
    cdef int32_t* ring  # each set as a cycle, so that listing one costs only its size
    cdef Py_ssize_t ring_capacity
    cdef object lock  # held while a key is inserted
    cdef bint adding
    cdef Py_ssize_t plain  # so many first keys are the ints 0, 1, 2, ..., which need no look-up

    def __cinit__(self):
        self.forest, self._key_numbers, self.keys, self.lock = SetForest(), {}, [], RLock()

    def __dealloc__(self):
        PyMem_RawFree(self.ring)

    def _reset(self, keys):
        keys, fresh_numbers, fresh_keys = list(keys), {}, []
        with self.lock:
            with cython.critical_section(self):
                if self.adding:
                    raise reentered()
                # Old keys may have finalisers, which must not meet a half-reset object.
                _old = self._key_numbers, self.keys
                self.forest.start(0, SETS, 0, False)
                self._key_numbers, self.keys, self.plain = fresh_numbers, fresh_keys, 0
                for key in keys:
                    self.insert_locked(key)

    def _root_key(self, key):
        with cython.critical_section(self):
            return self.key_at(self.root(self.known(key)))

    cpdef _weight(self, key):
        with cython.critical_section(self):
            return size_of(&self.forest.tree, self.root(self.known(key)))

    def _snapshot(self):
        cdef Py_ssize_t number
        cdef list keys = [], roots = []
        with cython.critical_section(self):
            for number in range(self.forest.tree.count):
                keys.append(self.key_at(number))
                roots.append(self.root(number))
        return keys, roots

    def _merge_numbers(self, Py_ssize_t a, Py_ssize_t b):
        with cython.critical_section(self):
            return self.splice(self.root(a), self.root(b))

    @cython.final
    cdef inline Py_ssize_t known(self, object key) except? -1:
        cdef Py_ssize_t value = 0
        if small_int(key, &value) and 0 <= value < self.plain:
            return value
        numbers = self._key_numbers  # Keeps the dict alive, should the key's code call __init__.
        return clamped_index(numbers[key])

    @cython.final
    cdef inline Py_ssize_t known_or_new(self, object key) except? -1:
        cdef Py_ssize_t value = 0
        if small_int(key, &value) and 0 <= value < self.plain:
            return value
        numbers = self._key_numbers
        number = numbers.get(key)
        return self.insert(key) if number is None else clamped_index(number)

    @cython.final
    cdef inline object key_at(self, Py_ssize_t number):
        return self.keys[number]

    @cython.final
    cdef inline Py_ssize_t root(self, Py_ssize_t number) except -1:
        if outside(self.forest, number):  # A key's own code has emptied the object.
            raise reentered()
        return find(&self.forest.tree, number)

    @cython.final
    cdef inline bint splice(self, Py_ssize_t a, Py_ssize_t b) noexcept:
        if a == b:
            return False
        join(&self.forest.tree, a, b)
        self.ring[a], self.ring[b] = self.ring[b], self.ring[a]
        return True

    @cython.final
    cdef Py_ssize_t insert(self, object key) except? -1:
        self.lock.acquire()
        try:
            return self.insert_locked(key)
        finally:
            self.lock.release()

    @cython.final
    cdef Py_ssize_t insert_locked(self, object key) except? -1:
        cdef Py_ssize_t count = self.forest.tree.count, number, value = 0
        if self.adding:
            raise reentered()
        self.make_room()
        self.adding = True
        try:
            number = clamped_index(self._key_numbers.setdefault(key, count))
        finally:
            self.adding = False
        if number == count:
            try:
                self.keys.append(key)
            except MemoryError:
                self._key_numbers.popitem()
                raise
            self.ring[count] = <int32_t>count
            self.plain += self.plain == count and small_int(key, &value) and value == count
            self.forest.tree.count += 1
            self.forest.tree.n_sets += 1
        return number

    @cython.final
    cdef int make_room(self) except -1:
        if self.forest.tree.count == INT32_MAX:
            check_growth(INT32_MAX, 1)
        self.forest.reserve_nodes(1)
        cdef Py_ssize_t capacity = self.forest.tree.capacity
        cdef int32_t* ring
        if self.ring_capacity < capacity:
            ring = <int32_t*>PyMem_RawRealloc(self.ring, capacity * sizeof(int32_t))
            if ring == NULL:
                raise MemoryError
            self.ring, self.ring_capacity = ring, capacity
        return 0


@cython.no_gc_clear
cdef class SciPySets(KeyedSets):
    @property
    def n_subsets(self):
        """The number of subsets."""
        with cython.critical_section(self):
            return self.forest.tree.n_sets

    def __len__(self):
        with cython.critical_section(self):
            return self.forest.tree.count

    def __contains__(self, x):
        with cython.critical_section(self):
            numbers = self._key_numbers
            return x in numbers

    def __getitem__(self, x):
        with cython.critical_section(self):
            return self.key_at(self.root(self.known(x)))

    def add(self, x):
        with cython.critical_section(self):
            self.insert(x)

    def merge(self, x, y):
        cdef Py_ssize_t a, b
        with cython.critical_section(self):
            a, b = self.known(x), self.known(y)
            a, b = self.root(a), self.root(b)
            return self.splice(min(a, b), max(a, b))

    def connected(self, x, y):
        cdef Py_ssize_t a, b
        with cython.critical_section(self):
            a, b = self.known(x), self.known(y)
            return self.root(a) == self.root(b)

    def subset_size(self, x):
        return self._weight(x)

    def subset(self, x):
        cdef Py_ssize_t number, _step
        cdef list members = []
        with cython.critical_section(self):
            number = self.root(self.known(x))
            for _step in range(size_of(&self.forest.tree, number)):
                members.append(self.key_at(number))
                number = self.ring[number]
        return set(members)


@cython.no_gc_clear
cdef class NetworkXSets(KeyedSets):
    def __getitem__(self, object):
        with cython.critical_section(self):
            return self.key_at(self.root(self.known_or_new(object)))

    def union(self, *objects):
        cdef Py_ssize_t a, b
        with cython.critical_section(self):
            if len(objects) == 2:
                a, b = self.known_or_new(objects[0]), self.known_or_new(objects[1])
                self.splice(self.root(a), self.root(b))
            elif objects:
                self.merge_all([self.known_or_new(key) for key in objects])

    cdef int merge_all(self, list numbers) except -1:
        cdef Py_ssize_t number, root, heaviest = self.root(numbers[0])
        for number in numbers:
            root = self.root(number)
            if size_of(&self.forest.tree, root) > size_of(&self.forest.tree, heaviest):
                heaviest = root
        for number in numbers:
            self.splice(heaviest, self.root(number))
        return 0


@cython.no_gc_clear
cdef class AtCoderSets:
    cdef readonly SetForest _set_forest

    def __cinit__(self):
        self._set_forest = SetForest()

    def merge(self, a, b):
        cdef Py_ssize_t x = 0, y = 0
        with cython.critical_section(self._set_forest):
            self.read_pair(a, b, &x, &y)
            join(&self._set_forest.tree, x, y)
            return find(&self._set_forest.tree, x)

    def same(self, a, b):
        cdef Py_ssize_t x = 0, y = 0
        with cython.critical_section(self._set_forest):
            self.read_pair(a, b, &x, &y)
            return find(&self._set_forest.tree, x) == find(&self._set_forest.tree, y)

    def leader(self, a):
        cdef Py_ssize_t x = 0
        with cython.critical_section(self._set_forest):
            self.read_pair(a, a, &x, &x)
            return find(&self._set_forest.tree, x)

    def size(self, a):
        cdef Py_ssize_t x = 0
        with cython.critical_section(self._set_forest):
            self.read_pair(a, a, &x, &x)
            return size_of(&self._set_forest.tree, find(&self._set_forest.tree, x))

    @cython.final
    cdef inline int read_pair(self, object a, object b, Py_ssize_t* x, Py_ssize_t* y) except -1:
        if not (small_int(a, x) and small_int(b, y)):
            for element in a, b:  # The original compares first, so the range decides the error.
                if not 0 <= element < self._set_forest.tree.count:
                    raise failed_assertion(element, self._set_forest.tree.count)
            x[0], y[0] = clamped_index(a), clamped_index(b)
        if self._set_forest.busy:
            self._set_forest.wait()
        if outside(self._set_forest, x[0]) or outside(self._set_forest, y[0]):
            element = a if outside(self._set_forest, x[0]) else b
            raise failed_assertion(element, self._set_forest.tree.count)
        return 0
