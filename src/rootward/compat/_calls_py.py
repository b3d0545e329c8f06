"""The hot calls of the three drop-ins, in pure Python, on the one forest."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from operator import index
from threading import RLock
from typing import Any, Self

from .. import _errors
from .._forest.forest_py import SetForest


class KeyedSets:
    """Sets of keys, numbered in order of insertion."""

    __slots__ = (
        "_call_lock",
        "_inserting_key",
        "_key_numbers",
        "_member_ring",
        "_numbered_keys",
        "_set_forest",
    )
    _inserting_key: bool
    _set_forest: SetForest
    _numbered_keys: list[Any]
    _call_lock: RLock
    _key_numbers: dict[Any, int]
    _member_ring: list[int]  # each set as a cycle, so that listing one costs only its size

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._call_lock = RLock()
        self._inserting_key = False
        self._set_forest, self._numbered_keys, self._key_numbers, self._member_ring = (
            SetForest(),
            [],
            {},
            [],
        )
        return self

    def _reset(self, keys: Iterable[Hashable]) -> None:
        keys = list(keys)
        with self._call_lock:
            if self._inserting_key:
                raise _errors.reentered()
            self._set_forest, self._numbered_keys, self._key_numbers, self._member_ring = (
                SetForest(),
                [],
                {},
                [],
            )
            for key in keys:
                self._insert(key)

    def _root_key(self, key: Hashable) -> Any:
        with self._call_lock:
            return self._numbered_keys[self._root(self._key_numbers[key])]

    def _weight(self, key: Hashable) -> int:
        with self._call_lock:
            root = self._root(self._key_numbers[key])
            return -self._set_forest._parent_links[root]

    def _snapshot(self) -> tuple[list[Any], list[int]]:
        """The keys, and the number of each one's root."""
        with self._call_lock:
            return self._numbered_keys[:], list(map(self._root, range(len(self._numbered_keys))))

    def _merge_numbers(self, a: int, b: int) -> bool:
        """Merge by size; on a tie, `a`'s root stays."""
        with self._call_lock:
            return self._splice(self._root(a), self._root(b))

    def _root(self, number: int) -> int:
        if not 0 <= number < len(self._numbered_keys):  # A key's own code has emptied the object.
            raise _errors.reentered()
        return self._set_forest._root(number)

    def _splice(self, a: int, b: int) -> bool:
        if a == b:
            return False
        ring = self._member_ring
        self._set_forest._join(a, b)
        ring[a], ring[b] = ring[b], ring[a]
        return True

    def _insert(self, key: Hashable) -> int:
        if self._inserting_key:
            raise _errors.reentered()
        count = len(self._numbered_keys)
        self._inserting_key = True
        try:
            number = self._key_numbers.setdefault(key, count)
            if number == count:
                self._member_ring += (count,)
                self._numbered_keys += (key,)
                self._set_forest._grow(1)
            return number
        except BaseException:  # Ctrl-C can come between the dict and the forest.
            del self._member_ring[count:], self._numbered_keys[count:]
            if len(self._key_numbers) > count:
                self._key_numbers.popitem()
            raise
        finally:
            self._inserting_key = False


class SciPySets(KeyedSets):
    __slots__ = ()

    @property
    def n_subsets(self) -> int:
        """The number of subsets."""
        return self._set_forest._root_count

    def __len__(self) -> int:
        return len(self._numbered_keys)

    def __contains__(self, x: Hashable) -> bool:
        return x in self._key_numbers

    def __getitem__(self, x: Hashable) -> Any:
        """The root of `x`'s subset."""
        return self._root_key(x)

    def add(self, x: Hashable) -> None:
        """Add `x` as a subset of its own, unless it is there already."""
        with self._call_lock:
            self._insert(x)

    def merge(self, x: Hashable, y: Hashable) -> bool:
        """Merge the subsets of `x` and `y`; True if they were two.

        The larger subset's root stays root; on a tie, the one inserted first.
        """
        with self._call_lock:
            a, b = self._key_numbers[x], self._key_numbers[y]
            a, b = self._root(a), self._root(b)
            return self._splice(a, b) if a < b else self._splice(b, a)

    def connected(self, x: Hashable, y: Hashable) -> bool:
        """Whether `x` and `y` are in one subset."""
        with self._call_lock:
            a, b = self._key_numbers[x], self._key_numbers[y]
            return self._root(a) == self._root(b)

    def subset_size(self, x: Hashable) -> int:
        """The size of `x`'s subset."""
        return self._weight(x)

    def subset(self, x: Hashable) -> set[Any]:
        """The subset that holds `x`. Costs that subset's size."""
        with self._call_lock:
            first = number = self._root(self._key_numbers[x])
            members = [self._numbered_keys[first]]
            while (number := self._member_ring[number]) != first:
                members.append(self._numbered_keys[number])
        return set(members)


class NetworkXSets(KeyedSets):
    __slots__ = ()

    def __getitem__(self, object: Hashable) -> Any:
        """The root of the set that holds `object`, which is inserted if it is new."""
        with self._call_lock:
            return self._numbered_keys[self._root(self._number(object))]

    def union(self, *objects: Hashable) -> None:
        """Merge the sets of all `objects`, inserting new ones. The heaviest root stays root."""
        with self._call_lock:
            numbers = list(map(self._number, objects))
            roots = list(map(self._root, numbers))
            if len(roots) == 2:
                self._splice(*roots)
            elif roots:
                heaviest = min(roots, key=self._set_forest._parent_links.__getitem__)
                for root in dict.fromkeys(roots):
                    self._splice(heaviest, root)

    def _number(self, key: Hashable) -> int:
        number = self._key_numbers.get(key)
        return self._insert(key) if number is None else number


class AtCoderSets:
    __slots__ = ("_set_forest",)
    _set_forest: SetForest

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._set_forest = SetForest()
        return self

    def merge(self, a: int, b: int) -> int:
        """Merge the groups of `a` and `b`, and return their leader. On a tie, `a`'s leads."""
        a, b = self._checked(a, b)
        forest = self._set_forest
        with forest._call_lock:
            forest.union(a, b)
            return forest._root(a)

    def same(self, a: int, b: int) -> bool:
        """Whether `a` and `b` are in one group."""
        return self._set_forest.connected(*self._checked(a, b))

    def leader(self, a: int) -> int:
        """The leader of `a`'s group."""
        return self._set_forest.find(self._checked(a, a)[0])

    def size(self, a: int) -> int:
        """The size of `a`'s group."""
        return self._set_forest.size(self._checked(a, a)[0])

    def _checked(self, a: int, b: int) -> tuple[int, int]:
        count = self._set_forest._element_count
        if not (0 <= a < count and 0 <= b < count):
            raise _errors.failed_assertion(b if 0 <= a < count else a, count)
        return index(a), index(b)
