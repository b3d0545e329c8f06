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


cdef unsigned int forks  # how many lie between the first process and this one


cdef class Core:
    cdef Forest* forest  # the engine's, if that is compiled
    cdef unsigned long holder  # the thread that is in the middle of a call, or 0
    cdef unsigned int holder_forks  # the value of `forks` when that thread took the core
    cdef object current_engine  # or None, until it is started or asked for
    cdef object first_storage
    cdef readonly KeyIndex keys
    cdef object __weakref__
    cdef public object lock  # or None, until two threads have met
    cdef list checkpoints
    cdef Stamp stamp  # While it is current, the next two hold without a look.
    cdef object caller
    cdef object allowed_owner  # an owner whose checkpoints let the caller make changes

    cpdef check_may_change(self)
    cpdef adopt(self, engine, KeyIndex keys)
    cpdef copy_into(self, Core empty)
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
    """Give the forest, with room in its log for one statement, if this thread may change it."""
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
    """Mark the core as held by this thread, or as free, from inside its critical section.

    `claim` and `unclaim` would enter that section again, and Python 3.13 then lets go of it.
    """
    core.holder, core.holder_forks = PyThread_get_thread_ident() if is_busy else 0, forks


cdef inline Checkpoint newest(Core core):
    return <Checkpoint>core.checkpoints[len(core.checkpoints) - 1]
