"""The hot calls of the three drop-ins, in pure Python, on the one engine and the one key index."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from operator import index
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

    __slots__ = ("_ring",)
    keys: KeyIndex

    def __init__(self, storage: Storage, keys: KeyIndex) -> None:
        super().__init__(storage, keys)
        self._ring: list[int] = []
        self.adopt(Engine(0, storage, False), keys)

    def __len__(self) -> int:
        return self.engine.count

    def __contains__(self, key: Hashable) -> bool:
        return key in self.keys.numbers

    def reset(self, keys: Iterable[Hashable]) -> None:
        keys = list(keys)
        with self.lock:
            if self._ring or self.busy:
                self.run(Core.adopt, Engine(0, NOTHING, False), KeyIndex(verbatim=True))
                self._ring = []
            for key in keys:
                self._insert(key)

    def key(self, number: int) -> Any:
        return self.keys.listed[number]

    def root_key(self, key: Hashable) -> Any:
        with self.lock:
            root = self._root(self.keys.numbers[key])
            return self.keys.listed[root]

    def weight(self, key: Hashable) -> int:
        with self.lock:
            return self.engine.size(self._root(self.keys.numbers[key]))

    def snapshot(self) -> tuple[list[Any], list[int]]:
        """The keys, and the number of each one's root."""
        with self.lock:
            return self.keys.keys(), list(map(self._root, range(self.engine.count)))

    def merge_numbers(self, a: int, b: int) -> bool:
        """Merge by size; on a tie, `a`'s root stays."""
        with self.lock:
            return self._splice(self._root(a), self._root(b))

    def _known_or_new(self, key: Hashable) -> int:
        number = self.keys.numbers.get(key, -1)
        return self._insert(key) if number < 0 else number

    def _root(self, number: int) -> int:
        if not 0 <= number < self.engine.count:  # A key's own code has emptied the object.
            raise errors.reentered()
        return self.engine.find(number)

    def _splice(self, a: int, b: int) -> bool:
        if a == b:
            return False
        ring = self._ring
        self.engine.union(a, b)
        ring[a], ring[b] = ring[b], ring[a]
        return True

    def _insert(self, key: Hashable) -> int:
        if self.busy:
            raise errors.reentered()
        count = self.engine.count
        self.busy = True
        try:
            number = self.keys.number(key)
            if number == count:
                self._ring += (count,)
                self.engine.grow(1)
            return number
        except BaseException:  # Ctrl-C can come between the keys and the engine.
            del self._ring[self.engine.count :]
            self.keys.truncate(self.engine.count)
            raise
        finally:
            self.busy = False


class KeyedCalls:
    __slots__ = ("__core__",)
    __core__: DropInCore

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self.__core__ = DropInCore(NOTHING, KeyIndex(verbatim=True))
        return self


class SciPySets(KeyedCalls):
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

    def add(self, x: Hashable) -> None:
        """Add a key as a subset of its own, unless it is there already.

        Parameters
        ----------
        x : hashable

        Examples
        --------
        >>> from rootward.compat.scipy import DisjointSet
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> subsets.add("d")
        >>> subsets.n_subsets
        3
        """
        with self.__core__.lock:
            self.__core__._insert(x)

    def merge(self, x: Hashable, y: Hashable) -> bool:
        """Merge two subsets. The larger one's root stays root; on a tie, the one inserted first.

        Parameters
        ----------
        x, y : hashable

        Returns
        -------
        bool
            Whether they were two subsets.

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> from rootward.compat.scipy import DisjointSet
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> subsets.merge("a", "c"), subsets["a"]
        (True, 'b')
        """
        sets = self.__core__
        with sets.lock:
            a, b = sets.keys.numbers[x], sets.keys.numbers[y]
            a, b = sets._root(a), sets._root(b)
            return sets._splice(a, b) if a < b else sets._splice(b, a)

    def connected(self, x: Hashable, y: Hashable) -> bool:
        """Whether `x` and `y` are in one subset.

        Parameters
        ----------
        x, y : hashable

        Returns
        -------
        bool

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> from rootward.compat.scipy import DisjointSet
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> subsets.connected("b", "c")
        True
        """
        sets = self.__core__
        with sets.lock:
            a, b = sets.keys.numbers[x], sets.keys.numbers[y]
            return sets._root(a) == sets._root(b)

    def subset_size(self, x: Hashable) -> int:
        """The size of `x`'s subset.

        Parameters
        ----------
        x : hashable

        Returns
        -------
        int

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> from rootward.compat.scipy import DisjointSet
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> subsets.subset_size("b")
        2
        """
        return self.__core__.weight(x)

    def subset(self, x: Hashable) -> set[Any]:
        """The subset that holds `x`. It costs that subset's size.

        Parameters
        ----------
        x : hashable

        Returns
        -------
        set

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> from rootward.compat.scipy import DisjointSet
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> sorted(subsets.subset("c"))
        ['b', 'c']
        """
        sets = self.__core__
        with sets.lock:
            first = number = sets._root(sets.keys.numbers[x])
            members = [sets.key(first)]
            while (number := sets._ring[number]) != first:
                members.append(sets.key(number))
        return set(members)


class NetworkXSets(KeyedCalls):
    __slots__ = ()

    def __getitem__(self, object: Hashable) -> Any:
        """The root of the set that holds `object`, which is inserted if it is new."""
        sets = self.__core__
        with sets.lock:
            root = sets._root(sets._known_or_new(object))
            return sets.keys.listed[root]

    def union(self, *objects: Hashable) -> None:
        """Merge the sets of some keys. The root of the heaviest stays root.

        Parameters
        ----------
        *objects : hashable
            New ones are inserted.

        Examples
        --------
        >>> from rootward.compat.networkx import UnionFind
        >>> sets = UnionFind()
        >>> sets.union(1, 2, 3)
        >>> sets[3]
        1
        """
        sets = self.__core__
        with sets.lock:
            numbers = list(map(sets._known_or_new, objects))
            roots = list(map(sets._root, numbers))
            if len(roots) == 2:
                sets._splice(*roots)
            elif roots:
                heaviest = max(roots, key=sets.engine.size)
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
        """Merge two groups. The larger one's leader stays; on a tie, `a`'s.

        Parameters
        ----------
        a, b : int

        Returns
        -------
        int
            The leader of the merged group.

        Raises
        ------
        AssertionError
            If an element is outside `0..n-1`.

        Examples
        --------
        >>> from rootward.compat.atcoder import DSU
        >>> dsu = DSU(3)
        >>> _ = dsu.merge(2, 1)
        >>> dsu.merge(0, 1)
        2
        """
        with self.__core__.lock:
            engine, a, b = _checked(self.__core__, a, b)
            engine.union(a, b)
            return engine.find(a)

    def same(self, a: int, b: int) -> bool:
        """Whether `a` and `b` are in one group.

        Parameters
        ----------
        a, b : int

        Returns
        -------
        bool

        Raises
        ------
        AssertionError
            If an element is outside `0..n-1`.

        Examples
        --------
        >>> from rootward.compat.atcoder import DSU
        >>> dsu = DSU(3)
        >>> _ = dsu.merge(2, 1)
        >>> dsu.same(1, 2)
        True
        """
        with self.__core__.lock:
            engine, a, b = _checked(self.__core__, a, b)
            return engine.find(a) == engine.find(b)

    def leader(self, a: int) -> int:
        """The leader of `a`'s group.

        Parameters
        ----------
        a : int

        Returns
        -------
        int

        Raises
        ------
        AssertionError
            If an element is outside `0..n-1`.

        Examples
        --------
        >>> from rootward.compat.atcoder import DSU
        >>> dsu = DSU(3)
        >>> _ = dsu.merge(2, 1)
        >>> dsu.leader(1)
        2
        """
        with self.__core__.lock:
            engine, a, _ = _checked(self.__core__, a, a)
            return engine.find(a)

    def size(self, a: int) -> int:
        """The size of `a`'s group.

        Parameters
        ----------
        a : int

        Returns
        -------
        int

        Raises
        ------
        AssertionError
            If an element is outside `0..n-1`.

        Examples
        --------
        >>> from rootward.compat.atcoder import DSU
        >>> dsu = DSU(3)
        >>> _ = dsu.merge(2, 1)
        >>> dsu.size(1)
        2
        """
        with self.__core__.lock:
            engine, a, _ = _checked(self.__core__, a, a)
            return engine.size(engine.find(a))


def _checked(core: Core, a: int, b: int) -> tuple[Engine, int, int]:
    engine = core.engine
    if core.busy:
        raise errors.reentered()
    if not (0 <= a < engine.count and 0 <= b < engine.count):
        raise errors.failed_assertion(b if 0 <= a < engine.count else a, engine.count)
    return engine, index(a), index(b)
