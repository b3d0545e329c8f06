"""Disjoint sets of numbered elements."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

from . import _forest
from ._base.backend import share_docstrings
from ._forest.partition import Joining, NumberedPartition, change
from ._values.storage import NOTHING

if TYPE_CHECKING:
    from ._base.lazy import Array

share_docstrings(f"{_forest.__name__}.numbered")


class Merges(NamedTuple):
    """What `UnionFind.merge_many` did, as arrays with an entry for each row that merged.

    Attributes
    ----------
    rows : ndarray of int64
    kept, absorbed : ndarray of int64
        The root that stayed, and the one that was hung under it.
    sizes : ndarray of int64
        The size of the merged set.

    Examples
    --------
    >>> UnionFind(3).merge_many([0, 1], [1, 2]).sizes.tolist()
    [2, 3]
    """

    rows: Array
    kept: Array
    absorbed: Array
    sizes: Array


# The twin class with the hot calls comes first among the bases, since Python allocates an object
# with its first base's constructor.
class UnionFind(_forest.numbered.NumberedSets, Joining, NumberedPartition):
    """Disjoint sets of the elements `0..n-1`. Threads may share it, and it can be pickled.

    Parameters
    ----------
    n : int
        The number of elements, each in a set of its own. `add` appends more.

    Raises
    ------
    ValueError
        If `n` is negative, or above 2**31 - 1.

    Examples
    --------
    >>> sets = UnionFind(4)
    >>> sets.union(0, 2)
    True
    >>> sets.sets()
    [[0, 2], [1], [3]]
    """

    def __init__(self, n: SupportsIndex = 0) -> None:
        self.__core__.start(index(n), NOTHING, False)

    def merge_many(self, a: Any, b: Any) -> Merges:
        """As `union_many`, but says what each row that merged two sets did.

        Parameters
        ----------
        a, b : column of int

        Returns
        -------
        Merges
            For each such row: the row, the two roots and the new size. A dendrogram needs no more.

        Raises
        ------
        IndexError
            If an element is out of range. The message names the row, and nothing has changed.

        Examples
        --------
        >>> [column.tolist() for column in UnionFind(3).merge_many([0, 1, 2], [1, 0, 1])]
        [[0, 2], [0, 0], [1, 2], [2, 3]]
        """
        return Merges(*change(self.__core__, _forest.batches.merges, a, b))
