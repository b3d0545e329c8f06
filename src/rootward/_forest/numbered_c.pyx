"""Single calls on numbered elements, compiled. Twin of numbered_py.

Arguments become C values first, since `__index__` is user code, which may use the object.
"""

cimport cython
from cpython.number cimport PyNumber_Index
from libc.stdint cimport INT32_MAX

from rootward._forest.core_c cimport Core, Handle, occupy, readable, writable
from rootward._forest.engine_c cimport Engine, add_reserved, outside
from rootward._forest.links cimport APART, OVERFLOW, RELATED, Tree, find, join, size_of
from rootward._forest.shortcuts cimport between, decoded, foresee, is_plain, offer, plain_form
from rootward._native.buffers cimport clamped_index
from rootward._values.numbers cimport read_plain

from rootward import _errors, _verdicts
from rootward._forest import calls
from rootward._values.storage import NOTHING
from rootward._values.words import INTEGERS

cdef object NO_DEFAULT = _errors.NO_DEFAULT
cdef tuple VERDICTS = _verdicts.VERDICTS


@cython.no_gc_clear
cdef class Numbered(Handle):
    def find(self, a):
        cdef Py_ssize_t x = clamped_index(a)
        with cython.critical_section(self.__core__):
            tree = readable(self.__core__)
            if holds(tree, x, x):
                return find(tree, x)
        return self.__core__.run(calls.find, number(a, x))

    def connected(self, a, b):
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        with cython.critical_section(self.__core__):
            tree = readable(self.__core__)
            if holds(tree, x, y):
                return find(tree, x) == find(tree, y)
        return self.__core__.run(calls.connected, number(a, x), number(b, y))

    def size(self, a):
        cdef Py_ssize_t x = clamped_index(a)
        with cython.critical_section(self.__core__):
            tree = readable(self.__core__)
            if holds(tree, x, x):
                return size_of(tree, find(tree, x))
        return self.__core__.run(calls.size, number(a, x))

    def add(self, count=1):
        cdef Py_ssize_t extra = clamped_index(count)
        with cython.critical_section(self.__core__):
            tree = writable(self.__core__)
            if tree and 0 <= extra <= INT32_MAX - tree.count:
                (<Engine>self.__core__.current_engine).reserve_nodes(extra)
                add_reserved(tree, extra)
                return tree.count - extra
        return self.__core__.run(calls.add, number(count, extra))


@cython.no_gc_clear
cdef class NumberedSets(Numbered):
    def __cinit__(self):
        self.__core__ = Core.__new__(Core, NOTHING, None)

    def union(self, a, b):
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        with cython.critical_section(self.__core__):
            tree = writable(self.__core__)
            if holds(tree, x, y):
                return join(tree, x, y)
        return self.__core__.run(calls.union, number(a, x), number(b, y))


@cython.no_gc_clear
cdef class NumberedOffsets(Numbered):
    def __cinit__(self):
        self.__core__ = Core.__new__(Core, INTEGERS, None)

    def relate(self, a, b, d):
        return state(self.__core__, a, b, d, False)

    def require(self, a, b, d):
        return state(self.__core__, a, b, d, True)

    def check(self, a, b, d):
        cdef Core core = self.__core__
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        cdef int verdict
        d = plain_form(core, d)
        with cython.critical_section(core):
            tree = readable(core)
            if holds(tree, x, y) and read_plain(&tree.math, d, tree.scratch):
                verdict = foresee(tree, x, y)
                if verdict != OVERFLOW:
                    return VERDICTS[verdict]
        storage = core.engine.storage
        return core.run(calls.check, number(a, x), number(b, y), storage, storage.encode(d))

    def diff(self, a, b, default=NO_DEFAULT):
        cdef Core core = self.__core__
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        cdef int related
        with cython.critical_section(core):
            tree = readable(core)
            related = between(tree, x, y) if holds(tree, x, y) else OVERFLOW
            if related == APART and default is not NO_DEFAULT:
                return default
            if related == RELATED and is_plain(tree):
                return decoded(core)
            if related == RELATED:
                occupy(core, True)
                try:
                    return decoded(core)
                finally:
                    occupy(core, False)
        return core.run(calls.diff, number(a, x), number(b, y), default)


cdef inline object state(Core core, object a, object b, object d, bint required):
    cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
    cdef int verdict
    d = plain_form(core, d)
    with cython.critical_section(core):
        tree = writable(core)
        if holds(tree, x, y) and read_plain(&tree.math, d, tree.scratch):
            verdict = offer(tree, x, y, required)
            if verdict != OVERFLOW:
                return VERDICTS[verdict]
    storage = core.engine.storage
    return core.run(calls.relate, number(a, x), number(b, y), storage, storage.encode(d), required)


cdef inline bint holds(const Tree* tree, Py_ssize_t x, Py_ssize_t y) noexcept:
    return tree != NULL and not (outside(tree, x) | outside(tree, y))


cdef inline object number(object given, Py_ssize_t clamped):
    """The argument as an int. It is asked again only if C could not hold it."""
    return clamped if -INT32_MAX <= clamped <= INT32_MAX else PyNumber_Index(given)
