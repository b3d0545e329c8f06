# A single call answered in C, once its arguments are elements. Numbered and keyed handles share it.
#
# The caller is in the core's critical section, and has a forest from `readable` or `writable`. A
# call that C cannot finish changes nothing, and is then made again in its general form, in
# calls.py.

cimport cython
from cpython.float cimport PyFloat_Check
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport Py_TYPE
from libc.stdint cimport uint64_t
from libc.string cimport strcmp

from rootward._forest.core_c cimport Core
from rootward._forest.engine_c cimport Engine
from rootward._forest.links cimport (
    APART, CONFLICT, NEW, OVERFLOW, REDUNDANT, SECOND, Forest, find, implied, join, relate_one,
    size_of
)
from rootward._values.arithmetic cimport FIXED, INT, AnyKind, IntKind, agree
from rootward._values.marshalling cimport as_stored, read_plain, to_double


# Each call passes a constant, so the compiler keeps only its own branch.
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

cdef enum:
    SLOW_PATH = -1  # in place of an outcome: make the call in its general form


cdef inline bint read_claim(Forest* forest, object d) except -1:
    """Put a statement's `d` in scratch. False if it is not for C."""
    return read_plain(&forest.math, d, forest.scratch)


cdef inline int make_change(Forest* forest, Change change, Py_ssize_t x, Py_ssize_t y) noexcept:
    """Whether a union merged; or the verdict on the claim in scratch; or SLOW_PATH."""
    if change == ADD or change == UNION:
        return change == UNION and join(forest, x, y)
    cdef int verdict = relate_one(forest, x, y)
    if change == REQUIRE and verdict == CONFLICT:  # The general form words the error.
        forest.rows -= 1
        return SLOW_PATH
    return SLOW_PATH if verdict == OVERFLOW else verdict


cdef inline Py_ssize_t find_answer(
    Forest* forest, Question question, Py_ssize_t x, Py_ssize_t y
) noexcept:
    """The root, the size, whether connected, or the verdict on the claim in scratch; or SLOW_PATH.

    For DIFF it is whether the two are related, and `found_difference` then gives their `d`.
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
    """Whether `found_difference` gives a number, and so runs no Python code."""
    return not forest.math.is_vector and (forest.math.kind != FIXED or forest.math.shift)


cdef inline object found_difference(Core core):
    """As users get it. Unless the forest `gives_numbers`, the caller must hold the core."""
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
    return tuple([to_double(&forest.math, words + 3 * i) for i in range(forest.math.lanes)])


cdef inline bint is_a(object value, const char* type_name) noexcept:
    return strcmp(Py_TYPE(value).tp_name, type_name) == 0


cdef inline object plain_form(Core core, object d):
    """`d` as `read_plain` takes it, if it is a list, or a NumPy integer or row. Runs user code."""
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
