"""A drop-in for `atcoder.dsu.DSU`."""

from array import array
from operator import index
from typing import Any

from .._pickles import Stored, export_sets, restore_sets
from . import _calls

__all__ = ["DSU"]


class DSU(Stored, _calls.AtCoderSets):
    """Disjoint groups of the elements `0..n-1`. Any other element is an `AssertionError`.

    >>> dsu = DSU(3)
    >>> dsu.merge(2, 0), dsu.groups()
    (2, [[1], [0, 2]])
    """

    def __init__(self, n: int = 0) -> None:
        self._set_forest._reset(max(index(n), 0))

    def groups(self) -> list[list[int]]:
        """The groups, ordered by leader, each ascending. O(n)."""
        leaders = self._set_forest._find_many(array("i", range(len(self._set_forest))))
        members: dict[int, list[int]] = {x: [] for x, leader in enumerate(leaders) if x == leader}
        for x, leader in enumerate(leaders):
            members[leader].append(x)
        return list(members.values())

    def _export(self) -> dict[str, Any]:
        return export_sets(self._set_forest)

    def _restore(self, state: dict[str, Any]) -> None:
        restore_sets(self._set_forest, state)
