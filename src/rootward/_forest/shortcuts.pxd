# What the compiled handles share. Each answers in C what it can, and leaves the rest to calls.py.

cimport cython
from cpython.float cimport PyFloat_Check
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport Py_TYPE
from libc.stdint cimport uint64_t
from libc.string cimport strcmp

from rootward._forest.core_c cimport Core
from rootward._forest.engine_c cimport Engine
from rootward._forest.links cimport (
    APART, CONFLICT, NEW, OVERFLOW, REDUNDANT, RELATED, SECOND, Tree, implied, relate_one,
)
from rootward._values.arithmetic cimport FIXED, INT, AnyKind, IntKind, agree
from rootward._values.numbers cimport as_stored, to_double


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


cdef inline int offer(Tree* tree, Py_ssize_t x, Py_ssize_t y, bint required) noexcept:
    """Relate by the claim in scratch. OVERFLOW, with nothing changed, also if it must raise."""
    cdef int verdict = relate_one(tree, x, y)
    if required and verdict == CONFLICT:
        tree.rows -= 1
        return OVERFLOW
    return verdict


cdef inline int between(Tree* tree, Py_ssize_t x, Py_ssize_t y) noexcept:
    """`implied`, into the scratch place SECOND."""
    if tree.math.kind == INT:
        return implied(<IntKind*>NULL, tree, x, y, tree.scratch + SECOND)
    return implied(<AnyKind*>NULL, tree, x, y, tree.scratch + SECOND * tree.math.width)


cdef inline int foresee(Tree* tree, Py_ssize_t x, Py_ssize_t y) noexcept:
    """The verdict on the claim in scratch, or OVERFLOW."""
    cdef int related = between(tree, x, y)
    if related != RELATED:
        return NEW if related == APART else OVERFLOW
    return REDUNDANT * agree(
        <AnyKind*>NULL, &tree.math, tree.scratch, tree.scratch + SECOND * tree.math.width
    )


cdef inline bint is_plain(const Tree* tree) noexcept:
    """Whether `decoded` gives a number, and so runs no Python code."""
    return not tree.math.is_vector and (tree.math.kind != FIXED or tree.math.shift)


cdef inline object decoded(Core core):
    """What `between` found, as users get it. Unless `is_plain`, the caller holds the core."""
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
