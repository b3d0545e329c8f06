"""A drop-in for `scipy.cluster.hierarchy.DisjointSet`."""

from collections.abc import Hashable, Iterable
from typing import Any

from . import _calls
from ._keyed import KeyedDropIn, sets_of

__all__ = ["DisjointSet"]


class DisjointSet(_calls.SciPySets, KeyedDropIn):
    """Disjoint subsets of hashable keys. An unknown key is a `KeyError`.

    >>> subsets = DisjointSet("abc")
    >>> subsets.merge("c", "a"), subsets["c"], subsets.n_subsets
    (True, 'a', 2)
    """

    def __init__(self, elements: Iterable[Hashable] | None = None) -> None:
        keys = () if elements is None else elements
        if type(self).add is DisjointSet.add:
            self.__core__.reset(keys)
        else:  # As with the original, a subclass's `add` sees the first elements too.
            self.__core__.reset(())
            for key in keys:
                self.add(key)

    def subsets(self) -> list[set[Any]]:
        """All subsets, ordered by their first-inserted member. O(n)."""
        return list(sets_of(self))
