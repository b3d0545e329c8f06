# A single call answered in C, once its arguments are elements. Numbered and keyed handles share it.
#
# The caller is in the core's critical section, and has a tree from `readable` or `writable`. A call
# that C cannot finish changes nothing, and is then made again in its general form, in calls.py.

cimport cython
from cpython.float cimport PyFloat_Check
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport Py_TYPE
from libc.stdint cimport uint64_t
from libc.string cimport strcmp

from rootward._forest.core_c cimport Core
from rootward._forest.engine_c cimport Engine
from rootward._forest.links cimport (
    APART, CONFLICT, NEW, OVERFLOW, REDUNDANT, SECOND, Tree, find, implied, join, relate_one,
    size_of
)
from rootward._values.arithmetic cimport FIXED, INT, AnyKind, IntKind, agree
from rootward._values.numbers cimport as_stored, read_plain, to_double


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


cdef inline bint read_claim(Tree* tree, object d) except -1:
    """Put a statement's `d` in scratch. False if it is not for C."""
    return read_plain(&tree.math, d, tree.scratch)


cdef inline int make_change(Tree* tree, Change change, Py_ssize_t x, Py_ssize_t y) noexcept:
    """Whether a union merged; or the verdict on the claim in scratch; or SLOW_PATH."""
    if change == ADD or change == UNION:
        return change == UNION and join(tree, x, y)
    cdef int verdict = relate_one(tree, x, y)
    if change == REQUIRE and verdict == CONFLICT:  # The general form words the error.
        tree.rows -= 1
        return SLOW_PATH
    return SLOW_PATH if verdict == OVERFLOW else verdict


cdef inline Py_ssize_t find_answer(
    Tree* tree, Question question, Py_ssize_t x, Py_ssize_t y
) noexcept:
    """The root, the size, whether connected, or the verdict on the claim in scratch; or SLOW_PATH.

    For DIFF it is whether the two are related, and `found_difference` then gives their `d`.
    """
    if question == FIND:
        return find(tree, x)
    if question == SIZE:
        return size_of(tree, find(tree, x))
    if question == CONNECTED:
        return find(tree, x) == find(tree, y)
    cdef uint64_t* difference = tree.scratch + SECOND * tree.math.width
    cdef int related
    if tree.math.kind == INT:
        related = implied(<IntKind*>NULL, tree, x, y, difference)
    else:
        related = implied(<AnyKind*>NULL, tree, x, y, difference)
    if related == OVERFLOW:
        return SLOW_PATH
    if question == DIFF:
        return related
    if related == APART:
        return NEW
    return REDUNDANT * agree(<AnyKind*>NULL, &tree.math, tree.scratch, difference)


cdef inline bint gives_numbers(const Tree* tree) noexcept:
    """Whether `found_difference` gives a number, and so runs no Python code."""
    return not tree.math.is_vector and (tree.math.kind != FIXED or tree.math.shift)


cdef inline object found_difference(Core core):
    """As users get it. Unless the tree `gives_numbers`, the caller must hold the core."""
    cdef const Tree* tree = core.tree
    cdef const uint64_t* words = tree.scratch + SECOND * tree.math.width
    cdef Py_ssize_t i
    if tree.math.kind < FIXED:
        return as_stored(None, &tree.math, words)
    if tree.math.kind == FIXED and not tree.math.shift:
        storage = (<Engine>core.current_engine).storage
        return storage.decode(as_stored(storage, &tree.math, words))
    if not tree.math.is_vector:
        return to_double(&tree.math, words)
    return tuple([to_double(&tree.math, words + 3 * i) for i in range(tree.math.lanes)])


cdef inline bint is_a(object value, const char* type_name) noexcept:
    return strcmp(Py_TYPE(value).tp_name, type_name) == 0


cdef inline object plain_form(Core core, object d):
    """`d` as `read_plain` takes it, if it is a list, or a NumPy integer or row. Runs user code."""
    cdef bint is_vector
    if type(d) is int or type(d) is tuple or PyFloat_Check(d):
        return d
    with cython.critical_section(core):
        if not core.tree:
            return d
        is_vector = core.tree.math.is_vector
    if not is_vector:
        return PyNumber_Index(d) if PyIndex_Check(d) and not is_a(d, "numpy.bool_") else d
    if is_a(d, "numpy.ndarray") and d.dtype.kind in "iuf":  # Times would turn into integers.
        d = d.tolist()
    return tuple(d) if type(d) is list else d
