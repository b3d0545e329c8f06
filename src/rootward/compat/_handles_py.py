"""What the drop-ins hold, and their operators, in pure Python."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Self

from .._base import errors
from .._forest.core_py import Core
from .._forest.engine_py import Engine
from .._keys.index_py import KeyIndex
from .._values.storage import NOTHING, Storage


class DropInCore(Core):
    """A core that keeps each set as a ring as well, so that listing one costs only its size.

    Other cores refuse any call from inside another. This one lets a key's `__hash__` or `__eq__`
    look things up, as the originals do. Only adding a key while another is being added is refused.
    """

    __slots__ = ("ring",)
    keys: KeyIndex

    def __init__(self, storage: Storage, keys: KeyIndex) -> None:
        super().__init__(storage, keys)
        self.ring: list[int] = []
        self.adopt(Engine(0, storage, False), keys)

    def __len__(self) -> int:
        return self.engine.count

    def __contains__(self, key: Hashable) -> bool:
        return key in self.keys.numbers

    def reset(self, keys: Iterable[Hashable]) -> None:
        keys = list(keys)
        with self.lock:
            if self.ring or self.busy:
                self.run(Core.adopt, Engine(0, NOTHING, False), KeyIndex(verbatim=True))
                self.ring = []
            for key in keys:
                self.insert(key)

    def key(self, number: int) -> Any:
        return self.keys.listed[number]

    def root_key(self, key: Hashable) -> Any:
        with self.lock:
            root = self.root(self.keys.numbers[key])
            return self.keys.listed[root]

    def weight(self, key: Hashable) -> int:
        with self.lock:
            return self.engine.size(self.root(self.keys.numbers[key]))

    def snapshot(self) -> tuple[list[Any], list[int]]:
        """The keys, and the number of each one's root."""
        with self.lock:
            return self.keys.keys(), list(map(self.root, range(self.engine.count)))

    def merge_numbers(self, a: int, b: int) -> bool:
        """Merge by size; on a tie, `a`'s root stays."""
        with self.lock:
            return self.splice(self.root(a), self.root(b))

    def known_or_new(self, key: Hashable) -> int:
        number = self.keys.numbers.get(key, -1)
        return self.insert(key) if number < 0 else number

    def root(self, number: int) -> int:
        if not 0 <= number < self.engine.count:  # A key's own code has emptied the object.
            raise errors.reentered()
        return self.engine.find(number)

    def splice(self, a: int, b: int) -> bool:
        if a == b:
            return False
        ring = self.ring
        self.engine.union(a, b)
        ring[a], ring[b] = ring[b], ring[a]
        return True

    def insert(self, key: Hashable) -> int:
        if self.busy:
            raise errors.reentered()
        count = self.engine.count
        self.busy = True
        try:
            number = self.keys.number(key)
            if number == count:
                self.ring += (count,)
                self.engine.grow(1)
            return number
        except BaseException:  # Ctrl-C can come between the keys and the engine.
            del self.ring[self.engine.count :]
            self.keys.truncate(self.engine.count)
            raise
        finally:
            self.busy = False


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
        return len(self.__core__)

    def __contains__(self, x: Hashable) -> bool:
        return x in self.__core__

    def __getitem__(self, x: Hashable) -> Any:
        """The root of `x`'s subset."""
        return self.__core__.root_key(x)


class NetworkXHandle(DropInHandle):
    __slots__ = ()

    def __getitem__(self, object: Hashable) -> Any:
        """The root of the set that holds `object`, which is inserted if it is new."""
        sets = self.__core__
        with sets.lock:
            root = sets.root(sets.known_or_new(object))
            return sets.keys.listed[root]


class AtCoderHandle:
    __slots__ = ("__core__",)
    __core__: Core

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(NOTHING, None)
        return self
