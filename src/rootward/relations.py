"""Disjoint sets whose numbered elements carry relations."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, SupportsIndex

from . import _forest
from ._backend import share_docstrings
from ._forest.partition import NumberedPartition, Relating, Step, explain
from .groups import INT, Group, storage_of

if TYPE_CHECKING:
    from ._columns.results import Array
    from ._forest.core_py import Core

__all__ = ["Relations", "Step"]

share_docstrings(f"{_forest.__name__}.numbered")


class Relations(_forest.numbered.NumberedOffsets, Relating, NumberedPartition):
    """Statements `value[b] = value[a] + d` about the elements `0..n-1`, in any group.

    With `record=True` the accepted statements are kept, for `explain`.

    >>> heights = Relations(3)
    >>> heights.relate(0, 1, 5), heights.relate(1, 2, 5), heights.relate(0, 2, 11)
    (<Verdict.NEW: 1>, <Verdict.NEW: 1>, <Verdict.CONFLICT: 0>)
    >>> heights.diff(2, 0)
    -10
    """

    def __init__(self, n: SupportsIndex = 0, group: Group = INT, *, record: bool = False) -> None:
        self.__core__.start(index(n), storage_of(group), bool(record))

    def values(self) -> Array:
        """One solution: each set's lowest element has the identity. O(n)."""

        def values(core: Core) -> Array:
            return core.engine.storage.array(core.engine.values())

        return self.__core__.run(values)

    def explain(self, a: SupportsIndex, b: SupportsIndex) -> list[Step]:
        """The accepted statements that chain `a` to `b`. O(log n) a step, amortised."""
        return self.__core__.run(explain, index(a), index(b))
