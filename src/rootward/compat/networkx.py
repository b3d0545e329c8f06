"""A drop-in for `networkx.utils.UnionFind`."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any

from . import NetworkXHandle, hot
from ._keyed import KeyedDropIn, sets_of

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

    @property
    def parents(self) -> Mapping[Any, Any]:
        """A read-only view: each key's root."""
        return _View(self, self.__core__.root_key)

    @property
    def weights(self) -> Mapping[Any, int]:
        """A read-only view: the size of each key's set."""
        return _View(self, self.__core__.weight)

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
            numbers = list(map(sets.known_or_new, objects))
            roots = list(map(sets.root, numbers))
            if len(roots) == 2:
                sets.splice(*roots)
            elif roots:
                heaviest = max(roots, key=sets.engine.size)
                for root in dict.fromkeys(roots):
                    sets.splice(heaviest, root)

    def to_sets(self) -> Iterator[set[Any]]:
        """The sets as they are when iteration starts, in linear time.

        Yields
        ------
        set
            In the order of their first-inserted members.

        Examples
        --------
        >>> list(UnionFind([1, 2]).to_sets())
        [{1}, {2}]
        """
        yield from sets_of(self)


class _View(Mapping[Any, Any]):
    def __init__(self, sets: UnionFind, look_up: Callable[[Any], Any]) -> None:
        self._sets = sets
        self._look_up = look_up

    def __getitem__(self, key: Hashable) -> Any:
        return self._look_up(key)

    def __iter__(self) -> Iterator[Any]:
        return KeyedDropIn.__iter__(self._sets)

    def __len__(self) -> int:
        return len(self._sets.__core__)

    def __repr__(self) -> str:
        return repr(dict(self))
