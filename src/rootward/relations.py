"""Disjoint sets whose numbered elements carry relations."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, SupportsIndex

from . import _forest
from ._base.backend import share_docstrings
from ._forest.partition import NumberedPartition, Relating, Step, explain
from .groups import INT, Group, storage_of

if TYPE_CHECKING:
    from ._base.lazy import Array
    from ._forest.core_py import Core

__all__ = ["Relations", "Step"]

share_docstrings(f"{_forest.__name__}.numbered")


class Relations(_forest.numbered.NumberedOffsets, Relating, NumberedPartition):
    """Statements `value[b] = value[a] + d` about the elements `0..n-1`, as they arrive.

    Parameters
    ----------
    n : int
        The number of elements. `add` appends more.
    group : Group
        What `d` is: `Int()` by default, or `Mod`, `Xor`, `Vector`, `Real`, `Ratio` or your own.
    record : bool
        Whether to keep the accepted statements, for `explain`.

    Raises
    ------
    ValueError
        If `n` is negative, or above 2**31 - 1.
    TypeError
        If `group` is no `Group` object.

    Examples
    --------
    >>> heights = Relations(3)
    >>> heights.relate(0, 1, 5), heights.relate(1, 2, 5), heights.relate(0, 2, 11)
    (<Verdict.NEW: 1>, <Verdict.NEW: 1>, <Verdict.CONFLICT: 0>)
    >>> heights.diff(2, 0)
    -10
    """

    def __init__(self, n: SupportsIndex = 0, group: Group = INT, *, record: bool = False) -> None:
        self.__core__.start(index(n), storage_of(group), bool(record))

    def values(self) -> Array:
        """One solution of the accepted statements, in linear time.

        Returns
        -------
        ndarray
            A value for each element. Each set's lowest element has the identity.

        Examples
        --------
        >>> heights = Relations(3)
        >>> _ = heights.relate(2, 1, 5)
        >>> heights.values().tolist()
        [0, 0, -5]
        """

        def values(core: Core) -> Array:
            return core.engine.storage.array(core.engine.values())

        return self.__core__.run(values)

    def explain(self, a: SupportsIndex, b: SupportsIndex) -> list[Step]:
        """The accepted statements that chain `a` to `b`. Each takes O(log n), amortised.

        Parameters
        ----------
        a, b : int

        Returns
        -------
        list of Step

        Raises
        ------
        Unrelated
            If no statements relate them.
        RuntimeError
            If the object was made without `record=True`.
        IndexError
            If an element is outside `0..len-1`.

        Examples
        --------
        >>> heights = Relations(3, record=True)
        >>> _ = heights.relate_many([0, 2], [1, 1], [5, 1])
        >>> heights.explain(0, 2)
        [Step(row=0, a=0, b=1, d=5), Step(row=1, a=1, b=2, d=-1)]
        """
        return self.__core__.run(explain, index(a), index(b))
