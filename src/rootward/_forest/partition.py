"""What the public classes share above their handles."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from .. import _columns, _forest
from .._base.backend import share_docstrings
from .._base.errors import unrelated
from .._base.pickles import Stored, loading, state_of
from .._values.storage import NOTHING
from ..groups import INT, Group, storage_of
from . import calls, history, snapshots

if TYPE_CHECKING:
    from .._base.lazy import Array
    from .core_py import Core

share_docstrings(f"{__package__}.core")

_Member = TypeVar("_Member")


class Step(NamedTuple):
    """One statement of a chain, turned to point along it: `value[b] = value[a] + d`.

    Attributes
    ----------
    row : int
        The statement's number, from 0.
    a, b : int or key
    d : a value of the group
        None for plain sets. In `Clustering.why`, the row's score.

    Examples
    --------
    >>> from rootward import solve
    >>> solve(2, [1, 0], [0, 1], [5, 5]).explain(1)
    [Step(row=0, a=0, b=1, d=-5)]
    """

    row: int
    a: Any
    b: Any
    d: Any


Step.__module__ = "rootward"  # as pickles name it


class Partition(Stored, _forest.core.Handle):
    __slots__ = ()

    def __repr__(self) -> str:
        noun = "elements" if self.__core__.keys is None else "keys"
        return f"<{type(self).__name__}: {len(self)} {noun}, {self.n_sets} sets>"

    def connected_many(self, a: Any, b: Any) -> Array:
        """`connected` for each row of two columns.

        Parameters
        ----------
        a, b : column
            Elements, or keys for a keyed class.

        Returns
        -------
        ndarray of bool

        Raises
        ------
        IndexError, KeyError
            If an element is out of range, or a key is unknown. The message names the row.

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.connected_many([0, 1], [1, 2]).tolist()
        [False, True]
        """
        return _columns.results.flag_array(
            ask(self.__core__, lambda core, *ab: core.engine.connected_rows(*ab), a, b)
        )

    def copy(self) -> Self:
        """An independent object with the current state, and no checkpoint. It takes linear time.

        Returns
        -------
        an object of this class

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.copy().union(0, 1), sets.n_sets
        (True, 2)
        """
        return copy.copy(self)


class NumberedPartition(Partition):
    __slots__ = ()

    def sets(self) -> list[list[int]]:
        """All the sets, in linear time.

        Returns
        -------
        list of lists of int
            Each is ascending, and they are ordered by their lowest elements.

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.sets()
        [[0], [1, 2]]
        """
        labels = self.__core__.run(lambda core: core.engine.labels())
        return grouped(labels, range(len(labels)))

    def labels(self) -> Array:
        """Each element's set, in linear time.

        Returns
        -------
        ndarray of int64
            Sets are numbered by their lowest elements, as in `sets()`.

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.labels().tolist()
        [0, 1, 1]
        """
        return _columns.results.integer_array(self.__core__.run(lambda core: core.engine.labels()))

    def find_many(self, a: Any) -> Array:
        """`find` for each element of a column.

        Parameters
        ----------
        a : column of int

        Returns
        -------
        ndarray of int64

        Raises
        ------
        IndexError
            If an element is out of range. The message names the row.

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.find_many([0, 1, 2]).tolist()
        [0, 2, 2]
        """
        return _columns.results.integer_array(
            ask(self.__core__, lambda core, a: core.engine.find_rows(a), a)
        )


class Joining(Partition):
    """Plain sets."""

    __slots__ = ()

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.run(snapshots.export))

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            self.__core__.run(snapshots.restore, NOTHING, state)

    def union_many(self, a: Any, b: Any) -> Array:
        """`union` for each row of two columns, in order.

        Parameters
        ----------
        a, b : column
            Elements, or keys for a keyed class.

        Returns
        -------
        ndarray of bool
            Per row, whether it joined two sets.

        Raises
        ------
        IndexError, TypeError, ValueError
            If an element is out of range, a key or value is missing or bad, or the columns differ
            in length. The message names the row, and nothing has changed.

        Examples
        --------
        >>> from rootward import UnionFind
        >>> sets = UnionFind(3)
        >>> _ = sets.union(2, 1)
        >>> sets.union_many([0, 0], [1, 2]).tolist()
        [True, False]
        """
        return _columns.results.flag_array(
            change(self.__core__, lambda core, *ab: core.engine.union_rows(*ab), a, b)
        )


class Relating(Partition):
    """Sets whose elements carry relations."""

    __slots__ = ()

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, {**self.__core__.run(snapshots.export), "group": self.group})

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            self.__core__.run(snapshots.restore, storage_of(state["group"]), state)

    @property
    def group(self) -> Group:
        """The group that the statements are in."""
        group: Group | None = self.__core__.engine.storage.group
        return INT if group is None else group

    @property
    def compiled(self) -> bool:
        """Whether the arithmetic runs in C. It stops once a value too big for C is stored."""
        return self.__core__.engine.compiled

    def relate_many(self, a: Any, b: Any, d: Any) -> Array:
        """State `value[b] = value[a] + d` for each row, in order.

        Parameters
        ----------
        a, b : column
            Elements, or keys for a keyed class.
        d : column
            Values of the group. For `Vector`, also a table with a column for each coordinate.

        Returns
        -------
        ndarray of uint8
            Each row's `Verdict`: 0 for a conflict, 1 if it is new, 2 if it is redundant.

        Raises
        ------
        IndexError, TypeError, ValueError
            If an element is out of range, a key or value is missing or bad, or the columns differ
            in length. The message names the row, and nothing has changed.

        Examples
        --------
        >>> from rootward import Relations
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.relate_many([1, 0, 0], [2, 2, 2], [1, 6, 7]).tolist()
        [1, 2, 0]
        """
        core = self.__core__
        storage = core.engine.storage
        ends, claims = _forest.batches.read_statements(core, storage, a, b, d)
        return _columns.results.verdict_array(
            core.run(_forest.batches.change, _forest.batches.relate, ends, storage, claims)
        )

    def diff_many(self, a: Any, b: Any) -> tuple[Array, Array]:
        """`diff` for each row of two columns.

        Parameters
        ----------
        a, b : column
            Elements, or keys for a keyed class.

        Returns
        -------
        diffs : ndarray
            The implied values, with the identity where there is none.
        related : ndarray of bool
            Per row, whether statements relate the two.

        Raises
        ------
        IndexError, KeyError
            If an element is out of range, or a key is unknown. The message names the row.

        Examples
        --------
        >>> from rootward import Relations
        >>> heights = Relations(3)
        >>> _ = heights.relate(0, 1, 5)
        >>> heights.diff_many([1, 0], [0, 2])
        (array([-5,  0]), array([ True, False]))
        """

        def diffs(core: Core, a: Array, b: Array) -> tuple[Array, Array]:
            found, related = core.engine.diff_rows(a, b)
            return core.engine.storage.array(found), _columns.results.flag_array(related)

        return ask(self.__core__, diffs, a, b)


def ask(core: Core, question: Callable[..., _Member], *columns: Any) -> _Member:
    answer: _Member = core.run(
        _forest.batches.ask, question, _forest.batches.read_ends(core, *columns)
    )
    return answer


def change(core: Core, action: Callable[..., _Member], *columns: Any) -> _Member:
    result: _Member = core.run(
        _forest.batches.change, action, _forest.batches.read_ends(core, *columns)
    )
    return result


def explain(core: Core, a: Any, b: Any) -> list[Step]:
    """For `Core.run`."""
    engine = core.engine
    chain = history.chain(engine, *calls.elements(core, a, b))
    if chain is None:
        raise unrelated(a, b)
    storage, steps = engine.storage, []
    for row, x, y, place, turned in chain:
        d = engine.claim(place)
        d = storage.decode(storage.canonical(storage.invert(d)) if turned else d)
        steps.append(Step(row, calls.name(core, x), calls.name(core, y), d))
    return steps


def grouped(labels: Iterable[int], members: Iterable[_Member]) -> list[list[_Member]]:
    """Members that share a label, in order of first appearance."""
    groups: dict[int, list[_Member]] = {}
    for label, member in zip(labels, members, strict=True):
        if label in groups:
            groups[label].append(member)
        else:
            groups[label] = [member]
    return list(groups.values())
