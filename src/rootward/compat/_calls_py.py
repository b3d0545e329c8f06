"""The hot calls of the three drop-ins, in pure Python, on the one engine and the one key index."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from operator import index
from threading import RLock
from typing import Any, Self

from .. import _errors
from .._forest.core_py import Core
from .._forest.engine_py import Engine
from .._keys.index_py import KeyIndex
from .._values.storage import NOTHING


class Members:
    """Sets of keys. Unlike a `Core`, it lets a key's own code look things up, as a dict does."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._inserting = False
        self._engine, self._keys = Engine(0, NOTHING, False), KeyIndex(verbatim=True)
        self._ring: list[int] = []  # each set as a cycle, so that listing one costs only its size

    def __len__(self) -> int:
        return self._engine.count

    def __contains__(self, key: Hashable) -> bool:
        return key in self._keys.numbers

    def reset(self, keys: Iterable[Hashable]) -> None:
        keys = list(keys)
        with self._lock:
            if self._inserting:
                raise _errors.reentered()
            if self._ring:
                fresh = Members()
                self._engine, self._keys, self._ring = fresh._engine, fresh._keys, fresh._ring
            for key in keys:
                self._insert(key)

    def key(self, number: int) -> Any:
        return self._keys.listed[number]

    def root_key(self, key: Hashable) -> Any:
        with self._lock:
            root = self._root(self._keys.numbers[key])
            return self._keys.listed[root]

    def weight(self, key: Hashable) -> int:
        with self._lock:
            return self._engine.size(self._root(self._keys.numbers[key]))

    def snapshot(self) -> tuple[list[Any], list[int]]:
        """The keys, and the number of each one's root."""
        with self._lock:
            return self._keys.keys(), list(map(self._root, range(self._engine.count)))

    def merge_numbers(self, a: int, b: int) -> bool:
        """Merge by size; on a tie, `a`'s root stays."""
        with self._lock:
            return self._splice(self._root(a), self._root(b))

    def _known_or_new(self, key: Hashable) -> int:
        number = self._keys.numbers.get(key, -1)
        return self._insert(key) if number < 0 else number

    def _root(self, number: int) -> int:
        if not 0 <= number < self._engine.count:  # A key's own code has emptied the object.
            raise _errors.reentered()
        return self._engine.find(number)

    def _splice(self, a: int, b: int) -> bool:
        if a == b:
            return False
        ring = self._ring
        self._engine.union(a, b)
        ring[a], ring[b] = ring[b], ring[a]
        return True

    def _insert(self, key: Hashable) -> int:
        if self._inserting:
            raise _errors.reentered()
        count = self._engine.count
        self._inserting = True
        try:
            number = self._keys.number(key)
            if number == count:
                self._ring += (count,)
                self._engine.grow(1)
            return number
        except BaseException:  # Ctrl-C can come between the keys and the engine.
            del self._ring[self._engine.count :]
            self._keys.truncate(self._engine.count)
            raise
        finally:
            self._inserting = False


class KeyedSets:
    __slots__ = ("__core__",)
    __core__: Members

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Members()
        return self


class SciPySets(KeyedSets):
    __slots__ = ()

    @property
    def n_subsets(self) -> int:
        """The number of subsets."""
        return self.__core__._engine.n_sets

    def __len__(self) -> int:
        return len(self.__core__)

    def __contains__(self, x: Hashable) -> bool:
        return x in self.__core__

    def __getitem__(self, x: Hashable) -> Any:
        """The root of `x`'s subset."""
        return self.__core__.root_key(x)

    def add(self, x: Hashable) -> None:
        """Add `x` as a subset of its own, unless it is there already."""
        with self.__core__._lock:
            self.__core__._insert(x)

    def merge(self, x: Hashable, y: Hashable) -> bool:
        """Merge the subsets of `x` and `y`; True if they were two.

        The larger subset's root stays root; on a tie, the one inserted first.
        """
        sets = self.__core__
        with sets._lock:
            a, b = sets._keys.numbers[x], sets._keys.numbers[y]
            a, b = sets._root(a), sets._root(b)
            return sets._splice(a, b) if a < b else sets._splice(b, a)

    def connected(self, x: Hashable, y: Hashable) -> bool:
        """Whether `x` and `y` are in one subset."""
        sets = self.__core__
        with sets._lock:
            a, b = sets._keys.numbers[x], sets._keys.numbers[y]
            return sets._root(a) == sets._root(b)

    def subset_size(self, x: Hashable) -> int:
        """The size of `x`'s subset."""
        return self.__core__.weight(x)

    def subset(self, x: Hashable) -> set[Any]:
        """The subset that holds `x`. Costs that subset's size."""
        sets = self.__core__
        with sets._lock:
            first = number = sets._root(sets._keys.numbers[x])
            members = [sets.key(first)]
            while (number := sets._ring[number]) != first:
                members.append(sets.key(number))
        return set(members)


class NetworkXSets(KeyedSets):
    __slots__ = ()

    def __getitem__(self, object: Hashable) -> Any:
        """The root of the set that holds `object`, which is inserted if it is new."""
        sets = self.__core__
        with sets._lock:
            root = sets._root(sets._known_or_new(object))
            return sets._keys.listed[root]

    def union(self, *objects: Hashable) -> None:
        """Merge the sets of all `objects`, inserting new ones. The heaviest root stays root."""
        sets = self.__core__
        with sets._lock:
            numbers = list(map(sets._known_or_new, objects))
            roots = list(map(sets._root, numbers))
            if len(roots) == 2:
                sets._splice(*roots)
            elif roots:
                heaviest = max(roots, key=sets._engine.size)
                for root in dict.fromkeys(roots):
                    sets._splice(heaviest, root)


class AtCoderSets:
    __slots__ = ("__core__",)
    __core__: Core

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = Core(NOTHING, None)
        return self

    def merge(self, a: int, b: int) -> int:
        """Merge the groups of `a` and `b`, and return their leader. On a tie, `a`'s leads."""
        with self.__core__.lock:
            engine, a, b = _checked(self.__core__, a, b)
            engine.union(a, b)
            return engine.find(a)

    def same(self, a: int, b: int) -> bool:
        """Whether `a` and `b` are in one group."""
        with self.__core__.lock:
            engine, a, b = _checked(self.__core__, a, b)
            return engine.find(a) == engine.find(b)

    def leader(self, a: int) -> int:
        """The leader of `a`'s group."""
        with self.__core__.lock:
            engine, a, _ = _checked(self.__core__, a, a)
            return engine.find(a)

    def size(self, a: int) -> int:
        """The size of `a`'s group."""
        with self.__core__.lock:
            engine, a, _ = _checked(self.__core__, a, a)
            return engine.size(engine.find(a))


def _checked(core: Core, a: int, b: int) -> tuple[Engine, int, int]:
    engine = core.engine
    if core.busy:
        raise _errors.reentered()
    if not (0 <= a < engine.count and 0 <= b < engine.count):
        raise _errors.failed_assertion(b if 0 <= a < engine.count else a, engine.count)
    return engine, index(a), index(b)
