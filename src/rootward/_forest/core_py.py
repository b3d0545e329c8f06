"""What a public object holds: an engine, its keys, a lock and checkpoints. In pure Python."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar
from weakref import ref

from .._base import errors
from .._base.threads import watch_forks
from .._keys.index_py import KeyIndex
from .._values.storage import Storage
from . import owners
from .engine_py import Engine, Mark

_Result = TypeVar("_Result")
_Handle = TypeVar("_Handle", bound="Handle")


# Where to go back to, who may, and for a `with` block a weak reference to its transaction. A dead
# reference means that Ctrl-C came before the block began, so that nothing will close the
# checkpoint.
Checkpoint: TypeAlias = "tuple[Mark, owners.Owner, ref[Any] | None]"


@cache
def _empty(storage: Storage) -> Engine:
    """Give the engine that all cores share until they are started or changed."""
    return Engine(0, storage, False)


class Core:
    """An engine, its keys and its checkpoints, behind a lock.

    Apart from `start` and `copy_into`, its methods are only for functions that `run` calls.
    """

    __slots__ = ("__weakref__", "busy", "checkpoints", "engine", "is_started", "keys", "lock")

    def __init__(self, storage: Storage, keys: KeyIndex | None) -> None:
        """Make an empty core, which has this storage unless `start` names another."""
        self.engine, self.keys = _empty(storage), keys
        self.lock = RLock()
        self.busy = self.is_started = False
        self.checkpoints: list[Checkpoint] = []
        watch_forks(self)

    def after_fork(self) -> None:
        """Do nothing: a core that a lost thread was changing stays `busy`, and refuses calls."""

    def run(self, function: Callable[..., _Result], *args: Any) -> _Result:
        """Call `function(core, *args)`: one thread at a time, and one call at a time in it."""
        with self.lock:
            if self.busy:
                raise errors.reentered()
            self.busy = True
            try:
                return function(self, *args)
            finally:
                self.busy = False

    def check_may_change(self) -> None:
        """Prepare for a change: raise if a checkpoint is another thread's or task's."""
        if not self.is_started:
            self.engine, self.is_started = Engine(0, self.engine.storage, False), True
        while checkpoints := self.checkpoints:
            _, owner, block = checkpoints[-1]
            if (block is None or block() is not None) and (
                owner is owners.thread.owner or not owners.is_abandoned(owner)
            ):
                return
            self._drop(len(checkpoints) - 1, len(checkpoints))

    def start(self, n: int, storage: Storage, record: bool) -> None:
        """Begin anew, with `n` single elements."""
        self.run(Core.adopt, Engine(n, storage, record), None if self.keys is None else KeyIndex())

    def adopt(self, engine: Engine, keys: KeyIndex | None) -> None:
        """Replace the engine and the keys, and forget all checkpoints."""
        if self.checkpoints:
            self.check_may_change()
        self.engine, self.keys, self.checkpoints, self.is_started = engine, keys, [], True

    def copy_into(self, empty: Core) -> None:
        """Give a new core the state of this one, but none of its checkpoints."""
        empty.adopt(*self.run(Core._copied))

    def _copied(self) -> tuple[Engine, KeyIndex | None]:
        return self.engine.copy(), None if self.keys is None else self.keys.copy()

    def open(self, block: ref[Any] | None) -> Checkpoint:
        """Open a checkpoint, for a `with` block if there is one."""
        if self.checkpoints or not self.is_started:
            self.check_may_change()
        checkpoint = self.engine.mark(), owners.caller(), block
        self.engine.undoable = True
        self.checkpoints += (checkpoint,)
        return checkpoint

    def close_newest(self, keep: bool) -> None:
        self.check_may_change()
        if not self.checkpoints:
            raise errors.no_checkpoint("commit" if keep else "rollback")
        self.close(self.checkpoints[-1], keep)

    def close(self, checkpoint: Checkpoint, keep: bool) -> bool:
        """Close a checkpoint, and those left open inside it. False if it was closed already."""
        checkpoints = self.checkpoints
        place = end = len(checkpoints)
        while (place := place - 1) >= 0 and checkpoints[place] is not checkpoint:
            if keep and checkpoints[place][2]:  # Another block's, as in a generator.
                end = place
        if place < 0:
            return False
        try:
            if not keep:
                self._undo(checkpoint[0])
        except BaseException:  # Ctrl-C must not leave it half undone.
            self._undo(checkpoint[0])
            raise
        finally:
            self._drop(place, end)
        return True

    def _undo(self, mark: Mark) -> None:
        self.engine.undo(mark)
        if self.keys is not None:
            self.keys.truncate(self.engine.count)

    def _drop(self, start: int, end: int) -> None:
        del self.checkpoints[start:end]
        if not self.checkpoints:
            self.engine.undoable = False
            self.engine.release()


class Transaction(Generic[_Handle]):
    """A `with` block around a checkpoint. Collecting this object never rolls back."""

    __slots__ = ("__weakref__", "_checkpoints", "_target")

    def __init__(self, target: _Handle) -> None:
        self._target = target
        self._checkpoints: list[Checkpoint] = []

    def __enter__(self) -> _Handle:
        self._checkpoints += (self._target.__core__.run(Core.open, ref(self)),)
        return self._target

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        closed = self._target.__core__.run(Core.close, self._checkpoints.pop(), kind is None)
        if not closed and kind is None:
            raise errors.lost_transaction()


class Handle:
    """A public object. Its one attribute leaves every private name to subclasses."""

    __slots__ = ("__core__",)
    __core__: Core
    __storage__: ClassVar[Storage]  # that it has until `__init__` names another

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(cls.__storage__, None)
        return self

    def __len__(self) -> int:
        return self.__core__.engine.count

    @property
    def n_sets(self) -> int:
        """The number of sets."""
        core = self.__core__
        with core.lock:
            if core.busy:
                raise errors.reentered()
            return core.engine.n_sets


class KeyedHandle(Handle):
    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = object.__new__(cls)
        self.__core__ = Core(cls.__storage__, KeyIndex())
        return self

    def __contains__(self, key: Hashable) -> bool:
        return self.__core__.run(_has_key, key)


def _has_key(core: Core, key: Hashable) -> bool:
    assert core.keys is not None
    return core.keys.get(key) >= 0
