"""What the drop-ins hold, and their operators, in pure Python.

A key's own code may call `__init__`, which replaces the keys and the engine together. So a call
takes both before it hashes a key, and then works on those.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, Self

from .._base import errors
from .._forest.core_py import Core
from .._forest.engine_py import Engine
from .._keys.index_py import KeyIndex
from .._values.storage import NOTHING, Storage


class DropInCore(Core):
    """A core that lets a key's `__hash__` or `__eq__` look things up, as the originals do.

    Other cores refuse any call from inside another. This one refuses only to add a key while
    another is being added.
    """

    __slots__ = ()
    keys: KeyIndex

    def __init__(self, storage: Storage, keys: KeyIndex) -> None:
        super().__init__(storage, keys)
        self.adopt(Engine(0, storage, False), keys)

    def __len__(self) -> int:
        return self.engine.count

    def __contains__(self, key: Hashable) -> bool:
        return key in self.keys.numbers

    def reset(self, keys: Iterable[Hashable]) -> None:
        """Begin anew, with each of these keys in a set of its own."""
        keys = list(keys)
        with self.lock:
            if self.engine.count or self.busy:
                self.run(Core.adopt, Engine(0, NOTHING, False), KeyIndex(verbatim=True))
            for key in keys:
                self.insert(key)

    def key(self, number: int) -> Any:
        return self.keys.listed[number]

    def root_key(self, key: Hashable) -> Any:
        """Find the root of a known key's set."""
        with self.lock:
            keys, engine = self.keys, self.engine
            return keys.listed[engine.find(keys.numbers[key])]

    def weight(self, key: Hashable) -> int:
        """Count the members of a known key's set."""
        with self.lock:
            keys, engine = self.keys, self.engine
            return -engine.links[engine.find(keys.numbers[key])]

    def snapshot(self) -> tuple[list[Any], list[int]]:
        """Give the keys, and the number of each one's root."""
        with self.lock:
            return self.keys.keys(), list(map(self.engine.find, range(self.engine.count)))

    def sets(self) -> list[set[Any]]:
        """List the sets, in the order of their first keys."""
        with self.lock:
            sets = self.engine.sets(self.keys.listed)
        return list(map(set, sets))

    def members(self, key: Hashable) -> set[Any]:
        """Give the set that holds a known key."""
        with self.lock:
            keys, engine = self.keys, self.engine
            return set(map(keys.listed.__getitem__, engine.members(keys.numbers[key])))

    def merge_numbers(self, a: int, b: int) -> bool:
        """Merge two sets by size; on a tie, `a`'s root stays."""
        with self.lock:
            return self.engine.union(a, b)

    def insert(self, key: Hashable) -> int:
        """Give a key's number, and add it if it is new. The caller has the lock."""
        if self.busy:
            raise errors.reentered()
        keys, engine = self.keys, self.engine
        try:
            self.busy = True
            # `KeyIndex.number` is written out, since `busy` already guards against a second call.
            if (number := keys.numbers.setdefault(key, engine.count)) == engine.count:
                keys.listed.append(key)
                engine.grow(1)
            return number
        except BaseException:  # Ctrl-C can come between the keys and the engine.
            keys.truncate(engine.count)
            raise
        finally:
            self.busy = False


class View(Mapping[Any, Any]):
    """A read-only mapping of each key to its root, or to the size of its set."""

    def __init__(self, sets: DropInCore, gives_weights: bool) -> None:
        self._sets, self._look_up = sets, sets.weight if gives_weights else sets.root_key

    def __getitem__(self, key: Hashable) -> Any:
        return self._look_up(key)

    def __contains__(self, key: object) -> bool:
        return key in self._sets.keys.numbers

    def __iter__(self) -> Iterator[Any]:
        return map(self._sets.key, range(len(self._sets)))

    def __len__(self) -> int:
        return len(self._sets)

    def __repr__(self) -> str:
        return repr(dict(self))


class DropInHandle:
    __slots__ = ("__core__",)
    __core__: DropInCore

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = DropInCore(NOTHING, KeyIndex(verbatim=True))
        return self


class SciPyHandle(DropInHandle):
    __slots__ = ()

    @property
    def n_subsets(self) -> int:
        """The number of subsets."""
        return self.__core__.engine.n_sets

    def __len__(self) -> int:
        return self.__core__.engine.count

    def __contains__(self, x: Hashable) -> bool:
        return x in self.__core__.keys.numbers

    def __getitem__(self, x: Hashable) -> Any:
        """Find the root of `x`'s subset."""
        sets = self.__core__
        with sets.lock:
            keys, engine = sets.keys, sets.engine
            return keys.listed[engine.find(keys.numbers[x])]


class NetworkXHandle(DropInHandle):
    __slots__ = ()

    @property
    def parents(self) -> Mapping[Any, Any]:
        """A read-only view: each key's root."""
        return View(self.__core__, False)

    @property
    def weights(self) -> Mapping[Any, int]:
        """A read-only view: the size of each key's set."""
        return View(self.__core__, True)

    def __getitem__(self, object: Hashable) -> Any:
        """Find the root of the set that holds `object`, which is inserted if it is new."""
        sets = self.__core__
        with sets.lock:
            keys, engine = sets.keys, sets.engine
            if (number := keys.numbers.get(object)) is None:
                number = sets.insert(object)
                return sets.keys.listed[sets.engine.find(number)]
            return keys.listed[engine.find(number)]


class AtCoderHandle:
    __slots__ = ("__core__",)
    __core__: Core

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(NOTHING, None)
        return self
