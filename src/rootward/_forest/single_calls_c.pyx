"""The compiled twins of the hot methods in union_find.py, under the same classes and names.

Each turns its arguments into elements, and answers from the forest in the core's critical section.
A call that C cannot finish changes nothing, and is made again in its general form, in calls.py.
"""

cimport cython
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_Check
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport Py_TYPE
from libc.math cimport isnan
from libc.stdint cimport INT32_MAX, uint64_t
from libc.string cimport strcmp

from rootward._base.buffers cimport clamped_index
from rootward._forest.core_c cimport Core, Handle, readable, set_holder, writable
from rootward._forest.engine_c cimport Engine, add_reserved, outside
from rootward._forest.links cimport (
    APART, CONFLICT, NEW, OVERFLOW, REDUNDANT, SECOND, Forest, find, implied, join, relate_one,
    size_of,
)
from rootward._values.arithmetic cimport FIXED, INT, AnyKind, IntKind, agree
from rootward._values.marshalling cimport as_stored, read_plain, to_double

import copy

from rootward._base import errors
from rootward._base.missing import check_key, may_be_missing
from rootward._forest import calls
from rootward._forest.core_c import Transaction

cdef object NO_DEFAULT = errors.NO_DEFAULT
cdef object own_attributes = object.__getstate__
cdef tuple VERDICTS = errors.VERDICTS

# Each call passes a constant, so the compiler keeps only its own branch.
cdef enum Change:
    ADD
    UNION
    MERGE
    RELATE
    REQUIRE

cdef enum Question:
    FIND
    SIZE
    CONNECTED
    CHECK
    DIFF

cdef enum:
    SLOW_PATH = -1  # in place of an outcome: make the call in its general form


class Partition:
    def find(Handle self not None, a):
        cdef Core core = self.__core__
        if core.keys is not None:
            answer = ask_keys(core, FIND, a, a, None)
            return core.run(calls.find, a) if answer is NO_DEFAULT else answer
        cdef Py_ssize_t x = clamped_index(a), root = ask_elements(core, FIND, x, x, None)
        return core.run(calls.find, number(a, x)) if root == SLOW_PATH else root

    def connected(Handle self not None, a, b):
        cdef Core core = self.__core__
        if core.keys is not None:
            answer = ask_keys(core, CONNECTED, a, b, None)
            return core.run(calls.connected, a, b) if answer is NO_DEFAULT else answer
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        cdef Py_ssize_t connected = ask_elements(core, CONNECTED, x, y, None)
        if connected == SLOW_PATH:
            return core.run(calls.connected, number(a, x), number(b, y))
        return <bint>connected

    def size(Handle self not None, a):
        cdef Core core = self.__core__
        if core.keys is not None:
            answer = ask_keys(core, SIZE, a, a, None)
            return core.run(calls.size, a) if answer is NO_DEFAULT else answer
        cdef Py_ssize_t x = clamped_index(a), size = ask_elements(core, SIZE, x, x, None)
        return core.run(calls.size, number(a, x)) if size == SLOW_PATH else size

    def members(Handle self not None, a):
        cdef Core core = self.__core__
        cdef Py_ssize_t x = clamped_index(a) if core.keys is None else -1
        cdef list found
        with cython.critical_section(core):
            forest = readable(core)
            if forest:
                set_holder(core, True)  # Making a list may run finalisers.
                try:
                    x = x if core.keys is None else core.keys.find(a)
                    if not outside(forest, x):
                        found = (<Engine>core.current_engine).members(x)
                        found.sort()
                        return found if core.keys is None else [core.keys.key_at(y) for y in found]
                finally:
                    set_holder(core, False)
        return core.run(calls.members, number(a, x) if core.keys is None else a)

    def copy(Handle self not None):
        kind, engine = type(self), self.__core__.engine
        may_return_to_c = type(engine) is not Engine and engine.storage.layout is not None
        if may_return_to_c or kind.__module__ != "rootward":
            return copy.copy(self)
        cdef Handle twin = kind.__new__(kind)
        self.__core__.copy_into(twin.__core__)
        # Reading `__dict__` would make one, which slows every later call of a method.
        if attributes := own_attributes(self):
            (<object>twin).__dict__.update(attributes)
        return twin

    def checkpoint(Handle self not None):
        self.__core__.claim()
        try:
            self.__core__.open(False)
        finally:
            self.__core__.unclaim()

    def rollback(Handle self not None):
        self.__core__.close_newest(False)

    def commit(Handle self not None):
        self.__core__.close_newest(True)

    def transaction(Handle self not None):
        return Transaction(self)


class Joining:
    def union(Handle self not None, a, b):
        cdef Core core = self.__core__
        cdef int merged
        if core.keys is not None:
            answer = change_keys(core, UNION, a, b, None)
            return core.run(calls.union, a, b) if answer is NO_DEFAULT else answer
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        merged = change_elements(core, UNION, x, y, None)
        if merged == SLOW_PATH:
            return core.run(calls.union, number(a, x), number(b, y))
        return <bint>merged

    def merge(Handle self not None, a, b):
        cdef Core core = self.__core__
        cdef Py_ssize_t absorbed, kept = 0
        if core.keys is not None:
            answer = change_keys(core, MERGE, a, b, None)
            return core.run(calls.merge, a, b) if answer is NO_DEFAULT else answer
        cdef Py_ssize_t x = clamped_index(a), y = clamped_index(b)
        with cython.critical_section(core):
            forest = writable(core)
            if holds(forest, x, y):
                absorbed = merge_sets(forest, x, y, &kept)
                return None if absorbed == kept else (kept, absorbed)
        return core.run(calls.merge, number(a, x), number(b, y))


class Relating:
    def relate(Handle self not None, a, b, d):
        return state(self.__core__, RELATE, a, b, d)

    def require(Handle self not None, a, b, d):
        return state(self.__core__, REQUIRE, a, b, d)

    def check(Handle self not None, a, b, d):
        cdef Core core = self.__core__
        cdef Py_ssize_t x, y, verdict
        if core.keys is not None:
            d = plain_form(core, d)
            answer = ask_keys(core, CHECK, a, b, d)
            if answer is not NO_DEFAULT:
                return answer
        else:
            x, y = clamped_index(a), clamped_index(b)
            d = plain_form(core, d)
            verdict = ask_elements(core, CHECK, x, y, d)
            if verdict != SLOW_PATH:
                return VERDICTS[verdict]
            a, b = number(a, x), number(b, y)
        storage = core.engine.storage
        return core.run(calls.check, a, b, storage, storage.encode(d))

    def diff(Handle self not None, a, b, default=NO_DEFAULT):
        cdef Core core = self.__core__
        if core.keys is not None:
            answer = ask_keys(core, DIFF, a, b, default)
            return core.run(calls.diff, a, b, default) if answer is NO_DEFAULT else answer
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


class Numbered:
    def add(Handle self not None, count=1):
        cdef Py_ssize_t extra = clamped_index(count)
        with cython.critical_section(self.__core__):
            forest = writable(self.__core__)
            if forest and 0 <= extra <= INT32_MAX - forest.count:
                (<Engine>self.__core__.current_engine).reserve_nodes(extra)
                add_reserved(forest, extra)
                return forest.count - extra
        return self.__core__.run(calls.add, number(count, extra))


class Keyed:
    def add(Handle self not None, key):
        if change_keys(self.__core__, ADD, key, key, None) is NO_DEFAULT:
            self.__core__.run(calls.add_key, key)


cdef inline object state(Core core, Change kind, object a, object b, object d):
    """Apply a statement, for `relate` or `require`."""
    cdef Py_ssize_t x, y
    cdef int verdict
    if core.keys is not None:
        d = plain_form(core, d)
        answer = change_keys(core, kind, a, b, d)
        if answer is not NO_DEFAULT:
            return answer
    else:
        x, y = clamped_index(a), clamped_index(b)
        d = plain_form(core, d)
        verdict = change_elements(core, kind, x, y, d)
        if verdict != SLOW_PATH:
            return VERDICTS[verdict]
        a, b = number(a, x), number(b, y)
    storage = core.engine.storage
    return core.run(calls.relate, a, b, storage, storage.encode(d), kind == REQUIRE)


# ---- Numbered elements. They are C values by now, since `__index__` may use the object.

cdef inline int change_elements(
    Core core, Change kind, Py_ssize_t x, Py_ssize_t y, object d
) except -2:
    with cython.critical_section(core):
        forest = writable(core)
        if holds(forest, x, y) and (kind == UNION or read_claim(forest, d)):
            return make_change(forest, kind, x, y)
    return SLOW_PATH


cdef inline Py_ssize_t ask_elements(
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
    """Give an argument as an int. Its `__index__` is called again only if C could not hold it."""
    return clamped if -INT32_MAX <= clamped <= INT32_MAX else PyNumber_Index(given)


# ---- Keys. A call holds the core throughout: a key's code may use the object, or let a thread in.

cdef object change_keys(Core core, Change kind, object a, object b, object d):
    """Make a change, and give its answer. NO_DEFAULT leaves it, unmade, to the general form."""
    cdef int verdict = SLOW_PATH
    cdef Py_ssize_t x, y, count, absorbed, kept = 0
    if not (is_surely_present(a) and is_surely_present(b)):
        check_key(a)
        check_key(b)
    with cython.critical_section(core):
        forest = writable(core)
        if not forest or (kind >= RELATE and not read_claim(forest, d)):
            return NO_DEFAULT
        count = forest.count
        if count > INT32_MAX - 2 or count != core.keys.count:
            return NO_DEFAULT
        if forest.capacity - count < 2:
            (<Engine>core.current_engine).reserve_nodes(2)
        set_holder(core, True)
        try:
            x = core.keys.insert(a)
            y = x if kind == ADD else core.keys.insert(b)
            add_reserved(forest, core.keys.count - count)
            if kind == MERGE:
                absorbed, verdict = merge_sets(forest, x, y, &kept), NEW
                if absorbed == kept:
                    return None
                return core.keys.key_at(kept), core.keys.key_at(absorbed)
            verdict = make_change(forest, kind, x, y)
            if kind < RELATE:
                return <bint>verdict
            return NO_DEFAULT if verdict == SLOW_PATH else VERDICTS[verdict]
        finally:
            if verdict == SLOW_PATH:
                add_reserved(forest, count - forest.count)
                core.keys.cut(count)
            set_holder(core, False)


cdef object ask_keys(Core core, Question question, object a, object b, object extra):
    """Answer a question about keys, or give NO_DEFAULT to leave it to the general form.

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


cdef inline bint is_surely_present(object key) except -1:
    """Tell whether a key is of a kind that cannot be missing, and so needs no `check_key`."""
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


# ---- The answer, from a forest that `readable` or `writable` gave.

cdef inline bint read_claim(Forest* forest, object d) except -1:
    """Put a statement's `d` in scratch. False if it is not for C."""
    return read_plain(&forest.math, d, forest.scratch)


cdef inline int make_change(Forest* forest, Change change, Py_ssize_t x, Py_ssize_t y) noexcept:
    """Join two elements, or apply the claim in scratch. Gives the verdict, or SLOW_PATH."""
    if change == ADD or change == UNION:
        return change == UNION and join(forest, x, y)
    cdef int verdict = relate_one(forest, x, y)
    if change == REQUIRE and verdict == CONFLICT:  # The general form words the error.
        forest.rows -= 1
        return SLOW_PATH
    return SLOW_PATH if verdict == OVERFLOW else verdict


cdef inline Py_ssize_t merge_sets(
    Forest* forest, Py_ssize_t x, Py_ssize_t y, Py_ssize_t* kept
) noexcept:
    """Join two elements' sets. Gives the root that was absorbed, which is `kept` if none was."""
    cdef Py_ssize_t root_x = find(forest, x), root_y = find(forest, y)
    join(forest, x, y)
    kept[0] = find(forest, root_x)
    return root_y if kept[0] == root_x else root_x


cdef inline Py_ssize_t find_answer(
    Forest* forest, Question question, Py_ssize_t x, Py_ssize_t y
) noexcept:
    """Find a root, a size, whether two are connected, or the verdict on the claim in scratch.

    For DIFF it is whether the two are related, and `found_difference` then gives their `d`. Gives
    SLOW_PATH if a value is too big for C.
    """
    if question == FIND:
        return find(forest, x)
    if question == SIZE:
        return size_of(forest, find(forest, x))
    if question == CONNECTED:
        return find(forest, x) == find(forest, y)
    cdef uint64_t* difference = forest.scratch + SECOND * forest.math.width
    cdef int related
    if forest.math.kind == INT:
        related = implied(<IntKind*>NULL, forest, x, y, difference)
    else:
        related = implied(<AnyKind*>NULL, forest, x, y, difference)
    if related == OVERFLOW:
        return SLOW_PATH
    if question == DIFF:
        return related
    if related == APART:
        return NEW
    return REDUNDANT * agree(<AnyKind*>NULL, &forest.math, forest.scratch, difference)


cdef inline bint gives_numbers(const Forest* forest) noexcept:
    """Tell whether `found_difference` gives a number, and so runs no Python code."""
    return not forest.math.is_vector and (forest.math.kind != FIXED or forest.math.shift)


cdef inline object found_difference(Core core):
    """Decode the difference in scratch. Unless the forest `gives_numbers`, hold the core first."""
    cdef const Forest* forest = core.forest
    cdef const uint64_t* words = forest.scratch + SECOND * forest.math.width
    cdef Py_ssize_t i
    if forest.math.kind < FIXED:
        return as_stored(None, &forest.math, words)
    if forest.math.kind == FIXED and not forest.math.shift:
        storage = (<Engine>core.current_engine).storage
        return storage.decode(as_stored(storage, &forest.math, words))
    if not forest.math.is_vector:
        return to_double(&forest.math, words)
    return tuple([to_double(&forest.math, words + 3 * i) for i in range(forest.math.dimensions)])


cdef inline bint is_a(object value, const char* type_name) noexcept:
    return strcmp(Py_TYPE(value).tp_name, type_name) == 0


cdef inline object plain_form(Core core, object d):
    """Convert a list, or a NumPy integer or row, to what `read_plain` takes. Runs user code."""
    cdef bint is_vector
    if type(d) is int or type(d) is tuple or PyFloat_Check(d):
        return d
    with cython.critical_section(core):
        if not core.forest:
            return d
        is_vector = core.forest.math.is_vector
    if not is_vector:
        return PyNumber_Index(d) if PyIndex_Check(d) and not is_a(d, "numpy.bool_") else d
    if is_a(d, "numpy.ndarray") and d.dtype.kind in "iuf":  # Times would turn into integers.
        d = d.tolist()
    return tuple(d) if type(d) is list else d
