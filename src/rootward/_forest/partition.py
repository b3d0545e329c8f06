"""What `UnionFind` and `Relations` share above the kernel."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from .. import _forest
from .._backend import share_docstrings
from .._pickles import Stored
from .transaction import Transactional

if TYPE_CHECKING:
    from .._columns.results import Array

share_docstrings("rootward._forest.forest")

_Member = TypeVar("_Member")


def grouped(labels: Iterable[int], members: Iterable[_Member]) -> list[list[_Member]]:
    """Members that share a label, in order of first appearance."""
    groups: dict[int, list[_Member]] = {}
    for label, member in zip(labels, members, strict=True):
        if label in groups:
            groups[label].append(member)
        else:
            groups[label] = [member]
    return list(groups.values())


class Partition(Stored, Transactional, _forest.forest.Forest):
    __slots__ = ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} elements, {self.n_sets} sets>"

    def sets(self) -> list[list[int]]:
        """The sets as ascending lists, ordered by lowest element. O(n)."""
        labels = self._labels()
        return grouped(labels, range(len(labels)))

    def labels(self) -> Array:
        """Each element's place in `sets()`. O(n)."""
        from .._columns import results

        return results.integer_array(self._labels())

    def find_many(self, a: Any) -> Array:
        """`find` for each element of a column."""
        from .._columns import results
        from . import batches

        return results.integer_array(self._find_many(*batches.element_columns(len(self), a)))

    def connected_many(self, a: Any, b: Any) -> Array:
        """`connected` for each row of two columns."""
        from .._columns import results
        from . import batches

        return results.flag_array(self._connected_many(*batches.element_columns(len(self), a, b)))
