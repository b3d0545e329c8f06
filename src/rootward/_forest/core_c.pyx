"""What a public object holds: an engine, its keys, a lock and checkpoints. Twin of core_py.

A short call runs under the GIL, or in the core's critical section where there is none. One that
may run Python code or take long sets `holder`. The first thread that finds another there makes the
`lock`, which long calls take from then on, to be waited on. So one thread alone never pays for it.
"""

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident

from rootward._forest.engine_c cimport Engine, Mark
from rootward._keys.index_c cimport KeyIndex
from rootward._base.portable cimport current_stamp, is_current

import os
import sys
from threading import RLock
from time import sleep

from rootward._base import errors
from rootward._base.threads import watch_forks
from rootward._forest import engine_py, owners

# Seconds between two looks at a core whose holder took no lock. Each wait doubles the last.
cdef double SHORTEST_WAIT = 1e-5, LONGEST_WAIT = 1e-3


def _count_fork():
    global forks
    forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_count_fork)


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Checkpoint:
    pass


# The engine's storage and the keys break any cycle, so the fields can stay set until the end.
@cython.no_gc_clear
cdef class Core:
    def __cinit__(self, storage, KeyIndex keys):
        self.first_storage, self.checkpoints, self.keys = storage, [], keys

    @property
    def engine(self):
        with cython.critical_section(self):
            if self.current_engine is None:
                empty = Engine(0, self.first_storage, False)
                if self.current_engine is None:  # Allocating may have let another thread in.
                    self.current_engine, self.forest = empty, &(<Engine>empty).forest
            return self.current_engine

    @engine.setter
    def engine(self, engine):
        self.switch(engine)

    def after_fork(self):
        """Do nothing: `claim` tells by `holder_forks` that a fork left the holder behind."""

    def run(self, function, *args):
        with cython.critical_section(self):
            # A holder that comes back must get its error, not queue behind those who wait for it.
            lock = None if self.holder == PyThread_get_thread_ident() else self.lock
        if lock is not None:
            lock.acquire()
        try:
            self.claim()
            try:
                return function(self, *args)
            finally:
                self.unclaim()
        finally:
            if lock is not None:
                lock.release()

    cpdef check_may_change(self):
        while self.checkpoints:
            self.current_caller()
            owner = newest(self).owner
            if not newest(self).is_orphan and (
                owner is self.allowed_owner or not owners.is_abandoned(owner)
            ):
                self.allowed_owner = owner
                return
            self.drop(len(self.checkpoints) - 1, len(self.checkpoints))

    def start(self, n, storage, record):
        if storage.layout is None:
            engine = engine_py.Engine(n, storage, record)
        else:
            engine = Engine.__new__(Engine, n, storage, record)
        self.claim()
        try:
            is_used = self.keys is not None and self.keys.count
            self.adopt(engine, KeyIndex() if is_used else self.keys)
        finally:
            self.unclaim()

    cpdef adopt(self, engine, KeyIndex keys):
        self.check_may_change()
        _old = self.switch(engine), self.keys  # whose finalisers must not meet half of a change
        self.keys = keys
        del self.checkpoints[:]

    cpdef copy_into(self, Core empty):
        self.claim()
        try:
            empty.adopt(self.engine.copy(), None if self.keys is None else self.keys.copy())
        finally:
            self.unclaim()

    cdef object get_lock(self):
        with cython.critical_section(self):
            if self.lock is None:
                lock = RLock()
                if self.lock is None:  # Allocating may have let another thread in.
                    self.lock = lock
                    watch_forks(self)
            return self.lock

    cdef object switch(self, object engine):
        with cython.critical_section(self):
            old, self.current_engine = self.current_engine, engine
            self.forest = &(<Engine>engine).forest if isinstance(engine, Engine) else NULL
        return old

    cdef int claim(self) except -1:
        """Make this thread the holder, once any other has finished its call."""
        cdef unsigned long me = PyThread_get_thread_ident(), holder
        cdef double wait = SHORTEST_WAIT
        cdef bint was_forked_away
        while True:
            with cython.critical_section(self):
                holder = self.holder
                if not holder:
                    self.holder, self.holder_forks = me, forks
                    return 0
                was_forked_away = self.holder_forks != forks
            # Waiting would never end for this very thread, or for one that is gone.
            has_ended = holder not in sys._current_frames() and self.holder == holder
            if holder == me or was_forked_away or has_ended:
                raise errors.reentered()
            with self.get_lock():
                if self.holder:  # Its call took no lock.
                    sleep(wait)
                    wait = min(2 * wait, LONGEST_WAIT)

    cdef void unclaim(self) noexcept:
        with cython.critical_section(self):
            self.holder = 0

    cdef object current_caller(self):
        if not is_current(self.stamp):
            self.caller = self.allowed_owner = owners.caller()
            self.stamp = current_stamp()
        return self.caller

    cdef Checkpoint open(self, bint is_block):
        cdef Checkpoint checkpoint = Checkpoint.__new__(Checkpoint)
        self.check_may_change()
        checkpoint.owner, checkpoint.is_block = self.current_caller(), is_block
        if self.forest:
            checkpoint.mark = Mark(self.forest.log_length, self.forest.count, self.forest.rows)
        else:
            log_length, count, rows = self.engine.mark()
            checkpoint.mark = Mark(log_length, count, rows)
        self.checkpoints.append(checkpoint)
        self.allowed_owner = checkpoint.owner
        if self.forest:
            (<Engine>self.current_engine).set_undoable(True)
        else:
            self.current_engine.undoable = True
        return checkpoint

    cdef int close_newest(self, bint keep) except -1:
        self.claim()
        try:
            self.check_may_change()
            if not self.checkpoints:
                raise errors.no_checkpoint("commit" if keep else "rollback")
            return self.close(newest(self), keep)
        finally:
            self.unclaim()

    cdef int close(self, Checkpoint checkpoint, bint keep) except -1:
        cdef Py_ssize_t end = len(self.checkpoints), place = end - 1
        while place >= 0 and self.checkpoints[place] is not checkpoint:
            if keep and (<Checkpoint>self.checkpoints[place]).is_block:
                end = place
            place -= 1
        if place < 0:
            return False
        try:
            if not keep:
                self.undo(checkpoint.mark)
        except BaseException:  # Ctrl-C must not leave a pure engine half undone.
            self.undo(checkpoint.mark)
            raise
        finally:
            self.drop(place, end)
        return True

    cdef int undo(self, Mark mark) except -1:
        if self.forest:
            (<Engine>self.current_engine).rewind(mark)
        else:
            self.current_engine.undo((mark.log_length, mark.count, mark.rows))
        if self.keys is not None:
            self.keys.cut(mark.count)
        return 0

    cdef int drop(self, Py_ssize_t start, Py_ssize_t end) except -1:
        if start + 1 == len(self.checkpoints):
            self.checkpoints.pop()
        else:
            del self.checkpoints[start:end]
        if self.checkpoints:
            return 0
        if self.forest:
            (<Engine>self.current_engine).set_undoable(False)
            (<Engine>self.current_engine).release()
        else:
            self.current_engine.undoable = False
            self.current_engine.release()
        return 0


# Compiled, so that Ctrl-C cannot come in the middle of entering or leaving the block.
@cython.final
@cython.no_gc_clear
cdef class Transaction:
    cdef Handle target
    cdef list checkpoints

    def __cinit__(self, Handle target not None):
        self.target, self.checkpoints = target, []

    def __dealloc__(self):
        for checkpoint in self.checkpoints or ():
            (<Checkpoint>checkpoint).is_orphan = True

    def __enter__(self):
        cdef Core core = self.target.__core__
        core.claim()
        try:
            self.checkpoints.append(core.open(True))
        finally:
            core.unclaim()
        return self.target

    def __exit__(self, kind, error, traceback):
        cdef Core core = self.target.__core__
        core.claim()
        try:
            if not core.close(self.checkpoints.pop(), kind is None) and kind is None:
                raise errors.lost_transaction()
        finally:
            core.unclaim()


@cython.no_gc_clear
cdef class Handle:
    def __cinit__(self):
        self.__core__ = Core.__new__(Core, type(self).__storage__, None)

    def __len__(self):
        with cython.critical_section(self.__core__):
            if self.__core__.forest:
                return self.__core__.forest.count
        return self.__core__.engine.count

    @property
    def n_sets(self):
        """The number of sets."""
        with cython.critical_section(self.__core__):
            if readable(self.__core__):
                return self.__core__.forest.n_sets
        return self.__core__.run(lambda core: core.engine.n_sets)


@cython.no_gc_clear
cdef class KeyedHandle(Handle):
    def __cinit__(self):
        self.__core__.keys = KeyIndex()

    def __contains__(self, key):
        self.__core__.claim()
        try:
            return self.__core__.keys.find(key) >= 0
        finally:
            self.__core__.unclaim()
