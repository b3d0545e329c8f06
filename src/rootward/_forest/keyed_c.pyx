"""Single calls on keys, compiled. Twin of keyed_py.

A call holds the core throughout, since a key's own code may use the object or let a thread in.
"""

cimport cython
from cpython.float cimport PyFloat_AS_DOUBLE
from libc.math cimport isnan
from libc.stdint cimport INT32_MAX

from rootward._forest.core_c cimport Core, Handle, set_holder, readable, writable
from rootward._forest.engine_c cimport Engine, add_reserved, outside
from rootward._forest.single_calls cimport (
    ADD, CHECK, CONNECTED, DIFF, FIND, RELATE, REQUIRE, SIZE, SLOW_PATH, UNION, Change, Question,
    find_answer, found_difference, make_change, plain_form, read_claim
)
from rootward._keys.index_c cimport KeyIndex

from rootward._base import errors
from rootward._forest import calls
from rootward._base.missing import check_key, may_be_missing
from rootward._values.storage import NOTHING
from rootward._values.integers import INTEGERS

cdef object NO_DEFAULT = errors.NO_DEFAULT
cdef tuple VERDICTS = errors.VERDICTS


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
        if change(self.__core__, ADD, key, key, None) == SLOW_PATH:
            self.__core__.run(calls.add_key, key)


@cython.no_gc_clear
cdef class KeyedSets(Keyed):
    def __cinit__(self):
        self.__core__ = Core.__new__(Core, NOTHING, KeyIndex())

    def union(self, a, b):
        cdef int merged = change(self.__core__, UNION, a, b, None)
        return self.__core__.run(calls.union, a, b) if merged == SLOW_PATH else <bint>merged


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
    if verdict != SLOW_PATH:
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
    """The verdict; or SLOW_PATH, with nothing changed, to leave the call to its general form."""
    cdef int verdict = SLOW_PATH
    cdef Py_ssize_t x, y, count
    if not (is_surely_present(a) and is_surely_present(b)):
        check_key(a)
        check_key(b)
    with cython.critical_section(core):
        forest = writable(core)
        if not forest or (kind >= RELATE and not read_claim(forest, d)):
            return SLOW_PATH
        count = forest.count
        if count > INT32_MAX - 2 or count != core.keys.count:
            return SLOW_PATH
        if forest.capacity - count < 2:
            (<Engine>core.current_engine).reserve_nodes(2)
        set_holder(core, True)
        try:
            x = core.keys.insert(a)
            y = x if kind == ADD else core.keys.insert(b)
            add_reserved(forest, core.keys.count - count)
            verdict = make_change(forest, kind, x, y)
            return verdict
        finally:
            if verdict == SLOW_PATH:
                add_reserved(forest, count - forest.count)
                core.keys.cut(count)
            set_holder(core, False)


cdef object ask(Core core, Question question, object a, object b, object extra):
    """The answer, or NO_DEFAULT to leave the call to its general form.

    `extra` is the claim to check, or the default of a difference.
    """
    cdef Py_ssize_t x, y, answer
    with cython.critical_section(core):
        forest = readable(core)
        if not forest or (question == CHECK and not read_claim(forest, extra)):
            return NO_DEFAULT
        set_holder(core, True)
        try:
            x = core.keys.find(a)
            y = x if b is a or x < 0 else core.keys.find(b)
            if outside(forest, x) or outside(forest, y):
                return extra if question == DIFF else NO_DEFAULT
            answer = find_answer(forest, question, x, y)
            if answer == SLOW_PATH:
                return NO_DEFAULT
            if question == FIND:
                return core.keys.key_at(answer)
            if question == CHECK:
                return VERDICTS[answer]
            if question == DIFF:
                return found_difference(core) if answer else extra
            if question == CONNECTED:
                return <bint>answer
            return answer
        finally:
            set_holder(core, False)
