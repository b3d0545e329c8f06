"""Single calls on keys, compiled. Twin of keyed_py.

A call holds the core throughout, since a key's own code may use the object or let a thread in.
"""

cimport cython
from cpython.float cimport PyFloat_AS_DOUBLE
from libc.math cimport isnan
from libc.stdint cimport INT32_MAX

from rootward._forest.core_c cimport Core, Handle, occupy, readable, writable
from rootward._forest.engine_c cimport Engine, add_reserved, outside
from rootward._forest.links cimport NEW, OVERFLOW, find, join, size_of
from rootward._forest.shortcuts cimport between, decoded, foresee, offer, plain_form
from rootward._keys.index_c cimport KeyIndex
from rootward._values.numbers cimport read_plain

from rootward import _errors, _verdicts
from rootward._forest import calls
from rootward._missing import check_key, may_be_missing
from rootward._values.storage import NOTHING
from rootward._values.words import INTEGERS

cdef object NO_DEFAULT = _errors.NO_DEFAULT
cdef tuple VERDICTS = _verdicts.VERDICTS

cdef enum Change:
    ADD
    UNION
    RELATE
    REQUIRE

cdef enum Question:
    FIND
    SIZE
    CONNECTED
    CHECK
    DIFF


@cython.no_gc_clear
cdef class Keyed(Handle):
    def __contains__(self, key):
        self.__core__.claim()
        try:
            return self.__core__.keys.find(key) >= 0
        finally:
            self.__core__.unclaim()

    def find(self, a):
        answer = ask(self.__core__, FIND, a, a, None)
        return self.__core__.run(calls.find, a) if answer is NO_DEFAULT else answer

    def connected(self, a, b):
        answer = ask(self.__core__, CONNECTED, a, b, None)
        return self.__core__.run(calls.connected, a, b) if answer is NO_DEFAULT else answer

    def size(self, a):
        answer = ask(self.__core__, SIZE, a, a, None)
        return self.__core__.run(calls.size, a) if answer is NO_DEFAULT else answer

    def add(self, key):
        if change(self.__core__, ADD, key, key, None) == OVERFLOW:
            self.__core__.run(calls.add_key, key)


@cython.no_gc_clear
cdef class KeyedSets(Keyed):
    def __cinit__(self):
        self.__core__ = Core.__new__(Core, NOTHING, KeyIndex())

    def union(self, a, b):
        cdef int merged = change(self.__core__, UNION, a, b, None)
        return self.__core__.run(calls.union, a, b) if merged == OVERFLOW else merged == NEW


@cython.no_gc_clear
cdef class KeyedOffsets(Keyed):
    def __cinit__(self):
        self.__core__ = Core.__new__(Core, INTEGERS, KeyIndex())

    def relate(self, a, b, d):
        return state(self.__core__, RELATE, a, b, d)

    def require(self, a, b, d):
        return state(self.__core__, REQUIRE, a, b, d)

    def check(self, a, b, d):
        cdef Core core = self.__core__
        d = plain_form(core, d)
        answer = ask(core, CHECK, a, b, d)
        if answer is not NO_DEFAULT:
            return answer
        storage = core.engine.storage
        return core.run(calls.check, a, b, storage, storage.encode(d))

    def diff(self, a, b, default=NO_DEFAULT):
        answer = ask(self.__core__, DIFF, a, b, default)
        return self.__core__.run(calls.diff, a, b, default) if answer is NO_DEFAULT else answer


cdef inline object state(Core core, Change kind, object a, object b, object d):
    d = plain_form(core, d)
    cdef int verdict = change(core, kind, a, b, d)
    if verdict != OVERFLOW:
        return VERDICTS[verdict]
    storage = core.engine.storage
    return core.run(calls.relate, a, b, storage, storage.encode(d), kind == REQUIRE)


cdef inline bint is_surely_present(object key) except -1:
    """Spares the common keys a call of `check_key`."""
    if type(key) is not tuple:
        return is_present_value(key)
    for field in <tuple>key:
        if not is_present_value(field):
            return False
    return True


cdef inline bint is_present_value(object key) except -1:
    if type(key) is str or type(key) is int:
        return True
    if type(key) is float:
        return not isnan(PyFloat_AS_DOUBLE(key))
    return not may_be_missing(type(key))


cdef int change(Core core, Change kind, object a, object b, object d) except -2:
    """The verdict; or OVERFLOW, with nothing changed, to leave the call to its general form."""
    cdef int verdict = OVERFLOW
    cdef Py_ssize_t x, y, count
    if not (is_surely_present(a) and is_surely_present(b)):
        check_key(a)
        check_key(b)
    with cython.critical_section(core):
        tree = writable(core)
        if not tree or kind >= RELATE and not read_plain(&tree.math, d, tree.scratch):
            return OVERFLOW
        count = tree.count
        if count > INT32_MAX - 2 or count != core.keys.count:
            return OVERFLOW
        if tree.capacity - count < 2:
            (<Engine>core.current_engine).reserve_nodes(2)
        occupy(core, True)
        try:
            x = core.keys.insert(a)
            y = x if kind == ADD else core.keys.insert(b)
            add_reserved(tree, core.keys.count - count)
            if kind >= RELATE:
                verdict = offer(tree, x, y, kind == REQUIRE)
            else:
                verdict = kind == UNION and join(tree, x, y)
            return verdict
        finally:
            if verdict == OVERFLOW:
                add_reserved(tree, count - tree.count)
                core.keys.cut(count)
            occupy(core, False)


cdef object ask(Core core, Question question, object a, object b, object extra):
    """The answer, or NO_DEFAULT to leave the call to its general form."""
    cdef Py_ssize_t x, y
    cdef int outcome
    with cython.critical_section(core):
        tree = readable(core)
        if not tree or question == CHECK and not read_plain(&tree.math, extra, tree.scratch):
            return NO_DEFAULT
        occupy(core, True)
        try:
            x = core.keys.find(a)
            y = x if b is a or x < 0 else core.keys.find(b)
            if outside(tree, x) or outside(tree, y):
                return extra if question == DIFF else NO_DEFAULT
            if question == FIND:
                return core.keys.key_at(find(tree, x))
            if question == SIZE:
                return size_of(tree, find(tree, x))
            if question == CONNECTED:
                return find(tree, x) == find(tree, y)
            outcome = foresee(tree, x, y) if question == CHECK else between(tree, x, y)
            if outcome == OVERFLOW:
                return NO_DEFAULT
            if question == CHECK:
                return VERDICTS[outcome]
            return decoded(core) if outcome else extra
        finally:
            occupy(core, False)
