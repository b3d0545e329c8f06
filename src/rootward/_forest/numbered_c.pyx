"""Single calls on numbered elements, compiled. Twin of numbered_py.

Arguments become C values first, since `__index__` is user code, which may use the object.
"""

cimport cython
from cpython.number cimport PyNumber_Index
from libc.stdint cimport INT32_MAX

from rootward._forest.core_c cimport Core, Handle, set_holder, readable, writable
from rootward._forest.engine_c cimport Engine, add_reserved, outside
from rootward._forest.links cimport Forest
from rootward._forest.single_calls cimport (
    CHECK, CONNECTED, DIFF, FIND, RELATE, REQUIRE, SIZE, SLOW_PATH, UNION, Change, Question,
    find_answer, found_difference, gives_numbers, make_change, plain_form, read_claim
)
from rootward._base.buffers cimport clamped_index

from rootward._base import errors
from rootward._forest import calls
from rootward._values.storage import NOTHING
from rootward._values.integers import INTEGERS

cdef object NO_DEFAULT = errors.NO_DEFAULT
cdef tuple VERDICTS = errors.VERDICTS


@cython.no_gc_clear
cdef class Numbered(Handle):
    def find(self, a):
        cdef Py_ssize_t x = clamped_index(a), root = ask(self.__core__, FIND, x, x, None)
        return self.__core__.run(calls.find, number(a, x)) if root == SLOW_PATH else root

    def connected(self, a, b):
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        cdef Py_ssize_t connected = ask(self.__core__, CONNECTED, x, y, None)
        if connected == SLOW_PATH:
            return self.__core__.run(calls.connected, number(a, x), number(b, y))
        return <bint>connected

    def size(self, a):
        cdef Py_ssize_t x = clamped_index(a), size = ask(self.__core__, SIZE, x, x, None)
        return self.__core__.run(calls.size, number(a, x)) if size == SLOW_PATH else size

    def add(self, count=1):
        cdef Py_ssize_t extra = clamped_index(count)
        with cython.critical_section(self.__core__):
            forest = writable(self.__core__)
            if forest and 0 <= extra <= INT32_MAX - forest.count:
                (<Engine>self.__core__.current_engine).reserve_nodes(extra)
                add_reserved(forest, extra)
                return forest.count - extra
        return self.__core__.run(calls.add, number(count, extra))


@cython.no_gc_clear
cdef class NumberedSets(Numbered):
    def __cinit__(self):
        self.__core__ = Core.__new__(Core, NOTHING, None)

    def union(self, a, b):
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        cdef int merged = change(self.__core__, UNION, x, y, None)
        if merged == SLOW_PATH:
            return self.__core__.run(calls.union, number(a, x), number(b, y))
        return <bint>merged


@cython.no_gc_clear
cdef class NumberedOffsets(Numbered):
    def __cinit__(self):
        self.__core__ = Core.__new__(Core, INTEGERS, None)

    def relate(self, a, b, d):
        return state(self.__core__, RELATE, a, b, d)

    def require(self, a, b, d):
        return state(self.__core__, REQUIRE, a, b, d)

    def check(self, a, b, d):
        cdef Core core = self.__core__
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        d = plain_form(core, d)
        cdef Py_ssize_t verdict = ask(core, CHECK, x, y, d)
        if verdict != SLOW_PATH:
            return VERDICTS[verdict]
        storage = core.engine.storage
        return core.run(calls.check, number(a, x), number(b, y), storage, storage.encode(d))

    def diff(self, a, b, default=NO_DEFAULT):
        cdef Core core = self.__core__
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        cdef Py_ssize_t related
        with cython.critical_section(core):  # The difference lies in scratch until it is read.
            forest = readable(core)
            related = find_answer(forest, DIFF, x, y) if holds(forest, x, y) else SLOW_PATH
            if related == 0 and default is not NO_DEFAULT:
                return default
            if related == 1 and gives_numbers(forest):
                return found_difference(core)
            if related == 1:
                set_holder(core, True)
                try:
                    return found_difference(core)
                finally:
                    set_holder(core, False)
        return core.run(calls.diff, number(a, x), number(b, y), default)


cdef inline object state(Core core, Change kind, object a, object b, object d):
    cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
    d = plain_form(core, d)
    cdef int verdict = change(core, kind, x, y, d)
    if verdict != SLOW_PATH:
        return VERDICTS[verdict]
    storage = core.engine.storage
    a, b = number(a, x), number(b, y)
    return core.run(calls.relate, a, b, storage, storage.encode(d), kind == REQUIRE)


cdef inline int change(Core core, Change kind, Py_ssize_t x, Py_ssize_t y, object d) except -2:
    with cython.critical_section(core):
        forest = writable(core)
        if holds(forest, x, y) and (kind == UNION or read_claim(forest, d)):
            return make_change(forest, kind, x, y)
    return SLOW_PATH


cdef inline Py_ssize_t ask(
    Core core, Question question, Py_ssize_t x, Py_ssize_t y, object d
) except -2:
    with cython.critical_section(core):
        forest = readable(core)
        if holds(forest, x, y) and (question != CHECK or read_claim(forest, d)):
            return find_answer(forest, question, x, y)
    return SLOW_PATH


cdef inline bint holds(const Forest* forest, Py_ssize_t x, Py_ssize_t y) noexcept:
    return forest != NULL and not (outside(forest, x) | outside(forest, y))


cdef inline object number(object given, Py_ssize_t clamped):
    """The argument as an int. It is asked again only if C could not hold it."""
    return clamped if -INT32_MAX <= clamped <= INT32_MAX else PyNumber_Index(given)
