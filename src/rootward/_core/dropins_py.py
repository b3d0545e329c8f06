"""The hot calls of the three drop-ins, in pure Python, on the one forest."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from operator import index
from threading import RLock
from typing import Any, Self

from . import outcomes
from .forest_py import SetForest


class KeyedSets:
    """Sets of keys, numbered in order of insertion."""

    __slots__ = ("_adding", "_forest", "_keys", "_lock", "_numbers", "_ring")
    _adding: bool
    _forest: SetForest
    _keys: list[Any]
    _lock: RLock
    _numbers: dict[Any, int]
    _ring: list[int]  # each set as a cycle, so that listing one costs only its size

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._lock = RLock()
        self._adding = False
        self._forest, self._keys, self._numbers, self._ring = SetForest(), [], {}, []
        return self

    def _reset(self, keys: Iterable[Hashable]) -> None:
        keys = list(keys)
        with self._lock:
            if self._adding:
                raise outcomes.reentered()
            self._forest, self._keys, self._numbers, self._ring = SetForest(), [], {}, []
            for key in keys:
                self._insert(key)

    def _root_key(self, key: Hashable) -> Any:
        with self._lock:
            return self._keys[self._root(self._numbers[key])]

    def _weight(self, key: Hashable) -> int:
        with self._lock:
            root = self._root(self._numbers[key])
            return -self._forest._links[root]

    def _snapshot(self) -> tuple[list[Any], list[int]]:
        """The keys, and the number of each one's root."""
        with self._lock:
            return self._keys[:], list(map(self._root, range(len(self._keys))))

    def _merge_numbers(self, a: int, b: int) -> bool:
        """Merge by size; on a tie, `a`'s root stays."""
        with self._lock:
            return self._splice(self._root(a), self._root(b))

    def _root(self, number: int) -> int:
        if not 0 <= number < len(self._keys):  # A key's own code has emptied the object.
            raise outcomes.reentered()
        return self._forest._root(number)

    def _splice(self, a: int, b: int) -> bool:
        if a == b:
            return False
        ring = self._ring
        self._forest._join(a, b)
        ring[a], ring[b] = ring[b], ring[a]
        return True

    def _insert(self, key: Hashable) -> int:
        if self._adding:
            raise outcomes.reentered()
        self._adding = True
        try:
            count = len(self._keys)
            number = self._numbers.setdefault(key, count)
            if number == count:
                self._ring += (count,)
                self._keys += (key,)
                self._forest._grow(1)
            return number
        finally:
            self._adding = False


class SciPySets(KeyedSets):
    __slots__ = ()

    @property
    def n_subsets(self) -> int:
        """The number of subsets."""
        return self._forest._n_sets

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, x: Hashable) -> bool:
        return x in self._numbers

    def __getitem__(self, x: Hashable) -> Any:
        """The root of `x`'s subset."""
        return self._root_key(x)

    def add(self, x: Hashable) -> None:
        """Add `x` as a subset of its own, unless it is there already."""
        with self._lock:
            self._insert(x)

    def merge(self, x: Hashable, y: Hashable) -> bool:
        """Merge the subsets of `x` and `y`; True if they were two.

        The larger subset's root stays root; on a tie, the one inserted first.
        """
        with self._lock:
            a, b = self._numbers[x], self._numbers[y]
            a, b = self._root(a), self._root(b)
            return self._splice(a, b) if a < b else self._splice(b, a)

    def connected(self, x: Hashable, y: Hashable) -> bool:
        """Whether `x` and `y` are in one subset."""
        with self._lock:
            a, b = self._numbers[x], self._numbers[y]
            return self._root(a) == self._root(b)

    def subset_size(self, x: Hashable) -> int:
        """The size of `x`'s subset."""
        return self._weight(x)

    def subset(self, x: Hashable) -> set[Any]:
        """The subset that holds `x`. Costs that subset's size."""
        with self._lock:
            first = number = self._root(self._numbers[x])
            members = [self._keys[first]]
            while (number := self._ring[number]) != first:
                members.append(self._keys[number])
        return set(members)


class NetworkXSets(KeyedSets):
    __slots__ = ()

    def __getitem__(self, object: Hashable) -> Any:
        """The root of the set that holds `object`, which is inserted if it is new."""
        with self._lock:
            return self._keys[self._root(self._number(object))]

    def union(self, *objects: Hashable) -> None:
        """Merge the sets of all `objects`, inserting new ones. The heaviest root stays root."""
        with self._lock:
            numbers = list(map(self._number, objects))
            roots = list(map(self._root, numbers))
            if len(roots) == 2:
                self._splice(*roots)
            elif roots:
                heaviest = min(roots, key=self._forest._links.__getitem__)
                for root in dict.fromkeys(roots):
                    self._splice(heaviest, root)

    def _number(self, key: Hashable) -> int:
        number = self._numbers.get(key)
        return self._insert(key) if number is None else number


class AtCoderSets:
    __slots__ = ("_forest",)
    _forest: SetForest

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._forest = SetForest()
        return self

    def merge(self, a: int, b: int) -> int:
        """Merge the groups of `a` and `b`, and return their leader. On a tie, `a`'s leads."""
        a, b = self._checked(a, b)
        forest = self._forest
        with forest._lock:
            forest.union(a, b)
            return forest._root(a)

    def same(self, a: int, b: int) -> bool:
        """Whether `a` and `b` are in one group."""
        return self._forest.connected(*self._checked(a, b))

    def leader(self, a: int) -> int:
        """The leader of `a`'s group."""
        return self._forest.find(self._checked(a, a)[0])

    def size(self, a: int) -> int:
        """The size of `a`'s group."""
        return self._forest.size(self._checked(a, a)[0])

    def _checked(self, a: int, b: int) -> tuple[int, int]:
        count = self._forest._count
        if not (0 <= a < count and 0 <= b < count):
            raise outcomes.failed_assertion(b if 0 <= a < count else a, count)
        return index(a), index(b)
