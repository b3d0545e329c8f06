"""Disjoint sets of numbered elements."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _forest
from ._forest.partition import Partition
from ._pickles import export_sets, restore_sets

if TYPE_CHECKING:
    from ._columns.results import Array


# The kernel comes first, so that Python allocates with its constructor and not its base's.
class UnionFind(_forest.forest.SetForest, Partition):
    """Disjoint sets of the elements `0..n-1`, at most 2**31 - 1 of them.

    >>> sets = UnionFind(4)
    >>> sets.union(0, 2)
    True
    >>> sets.sets()
    [[0, 2], [1], [3]]
    """

    def __init__(self, n: SupportsIndex = 0) -> None:
        self._reset(index(n))

    def union_many(self, a: Any, b: Any) -> Array:
        """`union` for each row of two columns, in order. A bad batch changes nothing."""
        from ._columns import results
        from ._forest import batches

        return results.flag_array(self._union_many(*batches.element_columns(len(self), a, b)))

    def _export(self) -> dict[str, Any]:
        return export_sets(self)

    def _restore(self, state: dict[str, Any]) -> None:
        restore_sets(self, state)
