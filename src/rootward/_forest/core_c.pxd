cimport cython
from cpython.pythread cimport PyThread_get_thread_ident

from rootward._forest.engine_c cimport Engine, Mark
from rootward._forest.links cimport Forest
from rootward._keys.index_c cimport KeyIndex
from rootward._base.portable cimport Stamp, is_current, unlikely


@cython.final
cdef class Checkpoint:
    cdef Mark mark
    cdef object owner
    cdef bint is_block, is_orphan


cdef class Core:
    cdef Forest* forest  # the engine's, if that is compiled
    cdef unsigned long holder  # the thread that is in the middle of a call, or 0
    cdef object current_engine  # or None, until it is started or asked for
    cdef object first_storage
    cdef readonly KeyIndex keys
    cdef object __weakref__
    cdef public object lock  # or None, until a call needs it
    cdef list checkpoints
    cdef Stamp stamp  # While it is current, the next two hold without a look.
    cdef object caller
    cdef object allowed_owner  # an owner whose checkpoints let the caller make changes

    cpdef check_may_change(self)
    cpdef adopt(self, engine, KeyIndex keys)
    cdef object get_lock(self)
    cdef object switch(self, object engine)
    cdef int claim(self) except -1
    cdef void unclaim(self) noexcept
    cdef object current_caller(self)
    cdef Checkpoint open(self, bint is_block)
    cdef int close_newest(self, bint keep) except -1
    cdef int close(self, Checkpoint checkpoint, bint keep) except -1
    cdef int undo(self, Mark mark) except -1
    cdef int drop(self, Py_ssize_t start, Py_ssize_t end) except -1


cdef class Handle:
    cdef readonly Core __core__


# A call that gets a forest from one of these, in the core's critical section, needs no lock so long
# as it runs no Python code. One that gets NULL goes through `Core.run`.

cdef inline Forest* readable(Core core) noexcept:
    return NULL if core.holder else core.forest


cdef inline Forest* writable(Core core) except? NULL:
    """The forest, with room in its log for one statement."""
    cdef Forest* forest = readable(core)
    if forest != NULL and unlikely(forest.logging):
        if core.checkpoints and not (
            is_current(core.stamp) and newest(core).owner is core.allowed_owner
        ):
            return NULL
        if forest.log_length == forest.log_capacity:
            (<Engine>core.current_engine).reserve_log(1)
    return forest


cdef inline void set_holder(Core core, bint is_busy) noexcept:
    """`claim` or `unclaim`, for a call that has a forest. Python 3.13 would let go of its critical
    section to enter another."""
    core.holder = PyThread_get_thread_ident() if is_busy else 0


cdef inline Checkpoint newest(Core core):
    return <Checkpoint>core.checkpoints[len(core.checkpoints) - 1]
