"""A drop-in for `networkx.utils.UnionFind`."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from .._base.errors import reentered
from . import NetworkXHandle, hot
from ._keyed import KeyedDropIn

__all__ = ["UnionFind"]


class UnionFind(NetworkXHandle, KeyedDropIn):
    """Disjoint sets of hashable keys, as in NetworkX. `sets[x]` is x's root, and inserts a new x.

    Parameters
    ----------
    elements : iterable of hashable, optional
        Keys to start with, each in a set of its own.

    Examples
    --------
    >>> sets = UnionFind()
    >>> sets.union(1, 2, 3)
    >>> sets[3] == sets[1], sets.weights[sets[1]]
    (True, 3)
    """

    def __init__(self, elements: Iterable[Hashable] | None = None) -> None:
        self.__core__.reset(() if elements is None else elements)

    def __contains__(self, key: object) -> bool:
        # The original's `in` compares with each key in turn, so it takes unhashable objects.
        try:
            hash(key)
        except TypeError:
            return False
        return key in self.__core__

    @hot
    def union(self, *objects: Hashable) -> None:
        """Merge the sets of some keys. The root of the heaviest stays root.

        Parameters
        ----------
        *objects : hashable
            New ones are inserted.

        Examples
        --------
        >>> sets = UnionFind()
        >>> sets.union(1, 2, 3)
        >>> sets[3]
        1
        """
        sets = self.__core__
        with sets.lock:
            known, engine, numbers = sets.keys.numbers, sets.engine, []
            for key in objects:
                numbers.append(sets.insert(key) if (number := known.get(key)) is None else number)
            if engine is not sets.engine:  # A key's own code has called `__init__`.
                raise reentered()
            if len(numbers) == 2:
                engine.join(numbers[0], numbers[1])
            elif roots := list(map(engine.find, numbers)):
                heaviest = max(roots, key=engine.size)
                for root in roots:
                    engine.join(heaviest, root)

    def to_sets(self) -> Iterator[set[Any]]:
        """Yield the sets as they are when iteration starts, in linear time.

        Yields
        ------
        set
            In the order of their first-inserted members.

        Examples
        --------
        >>> list(UnionFind([1, 2]).to_sets())
        [{1}, {2}]
        """
        yield from self.__core__.sets()
