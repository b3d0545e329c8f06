"""The compiled twins of _handles_py, and of the drop-ins' hot methods.

Keys become numbers first, because a key's own code may use the object or let another thread in.
"""

cimport cython
from libc.stdint cimport INT32_MAX

from rootward._forest.core_c cimport Core, readable, set_holder
from rootward._forest.engine_c cimport Engine, add_reserved, outside
from rootward._forest.links cimport Forest, find, join, size_of
from rootward._keys.index_c cimport KeyIndex
from rootward._base.buffers cimport clamped_index
from rootward._base.portable cimport small_int

from collections.abc import Mapping

from rootward._base.errors import check_growth, failed_assertion, reentered
from rootward._values.storage import NOTHING


@cython.final
@cython.no_gc_clear
cdef class DropInCore(Core):
    def __cinit__(self, storage, keys):
        self.switch(Engine(0, NOTHING, False))

    def __len__(self):
        with cython.critical_section(self):
            return self.forest.count

    def __contains__(self, key):
        with cython.critical_section(self):
            return self.number(key) >= 0

    def reset(self, keys):
        keys = list(keys)
        if self.keys.count or not readable(self):
            self.run(lambda core: core.adopt(Engine(0, NOTHING, False), KeyIndex(verbatim=True)))
        with cython.critical_section(self):
            for key in keys:
                self.insert(key)

    def key(self, number):
        cdef Py_ssize_t place = number
        with cython.critical_section(self):
            return self.keys.key_at(place)

    cpdef root_key(self, key):
        cdef Py_ssize_t root
        with cython.critical_section(self):
            root = self.root(self.known(key))
            return self.keys.key_at(root)

    cpdef weight(self, key):
        cdef Py_ssize_t root
        with cython.critical_section(self):
            root = self.root(self.known(key))
            return size_of(self.forest, root)

    def snapshot(self):
        cdef Py_ssize_t number
        with cython.critical_section(self):
            keys = self.keys.keys()
            return keys, [self.root(number) for number in range(len(keys))]

    def sets(self):
        with cython.critical_section(self):
            # Others may go on meanwhile, so the sets are listed from a copy.
            engine, keys = (<Engine>self.current_engine).copy(), self.keys.keys()
        return list(map(set, engine.sets(keys)))

    def members(self, key):
        with cython.critical_section(self):
            number = self.root(self.known(key))
            keys, members = self.keys, (<Engine>self.current_engine).members(number)
            return {keys.key_at(number) for number in members}

    def merge_numbers(self, Py_ssize_t a, Py_ssize_t b):
        with cython.critical_section(self):
            return join(self.forest, self.root(a), self.root(b))

    cdef inline Py_ssize_t number(self, object key) except -2:
        cdef KeyIndex keys = self.keys  # Keeps it alive, should the key's code call __init__.
        return keys.find(key)

    cdef inline Py_ssize_t known(self, object key) except -1:
        cdef Py_ssize_t number = self.number(key)
        if number < 0:
            raise KeyError(key)
        return number

    cdef inline Py_ssize_t known_or_new(self, object key) except -1:
        cdef Py_ssize_t number = self.number(key)
        return self.insert(key) if number < 0 else number

    cdef inline Py_ssize_t root(self, Py_ssize_t number) except -1:
        if outside(self.forest, number):  # A key's own code has emptied the object.
            raise reentered()
        return find(self.forest, number)

    cdef Py_ssize_t insert(self, object key) except -1:
        """Give a key's number, and add it if it is new. The caller is in the critical section."""
        while not readable(self):  # Wait for the other thread, or raise if it is this one.
            self.claim()
            self.unclaim()
        cdef Py_ssize_t count = self.forest.count, number
        if count == INT32_MAX:
            check_growth(count, 1)
        (<Engine>self.current_engine).reserve_nodes(1)
        set_holder(self, True)
        try:
            number = self.keys.insert(key)
        finally:
            set_holder(self, False)
        if number == count:
            add_reserved(self.forest, 1)
        return number

    cdef int merge_all(self, list numbers) except -1:
        cdef Py_ssize_t number, root, heaviest = self.root(numbers[0])
        for number in numbers:
            root = self.root(number)
            if size_of(self.forest, root) > size_of(self.forest, heaviest):
                heaviest = root
        for number in numbers:
            join(self.forest, heaviest, self.root(number))
        return 0


@cython.no_gc_clear
cdef class _View:
    cdef DropInCore sets
    cdef bint gives_weights

    def __cinit__(self, DropInCore sets not None, bint gives_weights):
        self.sets, self.gives_weights = sets, gives_weights

    def __getitem__(self, key):
        return self.sets.weight(key) if self.gives_weights else self.sets.root_key(key)

    def __contains__(self, key):
        with cython.critical_section(self.sets):
            return self.sets.number(key) >= 0

    def __iter__(self):
        return map(self.sets.key, range(len(self.sets)))

    def __len__(self):
        return len(self.sets)


class View(_View, Mapping):
    def __copy__(self):
        return self

    def __repr__(self):
        return repr(dict(self))


@cython.no_gc_clear
cdef class DropInHandle:
    cdef readonly DropInCore __core__

    def __cinit__(self):
        self.__core__ = DropInCore(NOTHING, KeyIndex(verbatim=True))


@cython.no_gc_clear
cdef class SciPyHandle(DropInHandle):
    @property
    def n_subsets(self):
        """The number of subsets."""
        with cython.critical_section(self.__core__):
            return self.__core__.forest.n_sets

    def __len__(self):
        return len(self.__core__)

    def __contains__(self, x):
        return x in self.__core__

    def __getitem__(self, x):
        return self.__core__.root_key(x)


@cython.no_gc_clear
cdef class NetworkXHandle(DropInHandle):
    cdef object parents_view, weights_view

    @property
    def parents(self):
        """A read-only view: each key's root."""
        if self.parents_view is None:
            self.parents_view = View(self.__core__, False)
        return self.parents_view

    @property
    def weights(self):
        """A read-only view: the size of each key's set."""
        if self.weights_view is None:
            self.weights_view = View(self.__core__, True)
        return self.weights_view

    def __getitem__(self, object):
        cdef DropInCore sets = self.__core__
        cdef Py_ssize_t root
        with cython.critical_section(sets):
            root = sets.root(sets.known_or_new(object))
            return sets.keys.key_at(root)


@cython.no_gc_clear
cdef class AtCoderHandle:
    cdef readonly Core __core__

    def __cinit__(self):
        self.__core__ = Core.__new__(Core, NOTHING, None)


class DisjointSet:
    def add(DropInHandle self not None, x):
        with cython.critical_section(self.__core__):
            self.__core__.insert(x)

    def merge(DropInHandle self not None, x, y):
        cdef DropInCore sets = self.__core__
        cdef Py_ssize_t a, b
        with cython.critical_section(sets):
            a, b = sets.known(x), sets.known(y)
            a, b = sets.root(a), sets.root(b)
            return join(sets.forest, min(a, b), max(a, b))

    def connected(DropInHandle self not None, x, y):
        cdef DropInCore sets = self.__core__
        cdef Py_ssize_t a, b
        with cython.critical_section(sets):
            a, b = sets.known(x), sets.known(y)
            return sets.root(a) == sets.root(b)

    def subset_size(DropInHandle self not None, x):
        return self.__core__.weight(x)

    def subset(DropInHandle self not None, x):
        return self.__core__.members(x)


class UnionFind:
    def union(DropInHandle self not None, *objects):
        cdef DropInCore sets = self.__core__
        cdef Py_ssize_t a, b
        with cython.critical_section(sets):
            if len(objects) == 2:
                a, b = sets.known_or_new(objects[0]), sets.known_or_new(objects[1])
                join(sets.forest, sets.root(a), sets.root(b))
            elif objects:
                sets.merge_all([sets.known_or_new(key) for key in objects])


class DSU:
    def merge(AtCoderHandle self not None, a, b):
        cdef Py_ssize_t x = 0, y = 0
        with cython.critical_section(self.__core__):
            forest = read_pair(self.__core__, a, b, &x, &y)
            join(forest, x, y)
            return find(forest, x)

    def same(AtCoderHandle self not None, a, b):
        cdef Py_ssize_t x = 0, y = 0
        with cython.critical_section(self.__core__):
            forest = read_pair(self.__core__, a, b, &x, &y)
            return find(forest, x) == find(forest, y)

    def leader(AtCoderHandle self not None, a):
        cdef Py_ssize_t x = 0
        with cython.critical_section(self.__core__):
            forest = read_pair(self.__core__, a, a, &x, &x)
            return find(forest, x)

    def size(AtCoderHandle self not None, a):
        cdef Py_ssize_t x = 0
        with cython.critical_section(self.__core__):
            forest = read_pair(self.__core__, a, a, &x, &x)
            return size_of(forest, find(forest, x))


cdef inline Forest* read_pair(Core core, a, b, Py_ssize_t* x, Py_ssize_t* y) except NULL:
    if not core.forest:  # `__init__` has not run, so the engine is still to be made.
        _engine = core.engine
    if not (small_int(a, x) and small_int(b, y)):
        count = core.forest.count
        for element in a, b:  # The original compares first, so the range decides the error.
            if not 0 <= element < count:
                raise failed_assertion(element, count)
        x[0], y[0] = clamped_index(a), clamped_index(b)
    if not readable(core):  # Wait for the other thread.
        core.claim()
        core.unclaim()
    if outside(core.forest, x[0]) or outside(core.forest, y[0]):
        raise failed_assertion(a if outside(core.forest, x[0]) else b, core.forest.count)
    return core.forest
