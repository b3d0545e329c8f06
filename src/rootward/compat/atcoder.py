"""A drop-in for `atcoder.dsu.DSU`."""

from array import array
from operator import index
from typing import Any

from .._base import errors
from .._base.pickles import Stored, loading, state_of
from .._forest import Core, Engine, snapshots
from .._values.storage import NOTHING
from . import AtCoderHandle, hot

__all__ = ["DSU"]


class DSU(Stored, AtCoderHandle):
    """Disjoint groups of the elements `0..n-1`, as in ac-library-python.

    Parameters
    ----------
    n : int
        The number of elements, each in a group of its own.

    Examples
    --------
    >>> dsu = DSU(3)
    >>> dsu.merge(2, 0), dsu.groups()
    (2, [[1], [0, 2]])
    """

    def __init__(self, n: int = 0) -> None:
        self.__core__.start(max(index(n), 0), NOTHING, False)

    @hot
    def merge(self, a: int, b: int) -> int:
        """Merge two groups. The larger one's leader stays; on a tie, `a`'s.

        Parameters
        ----------
        a, b : int

        Returns
        -------
        int
            The leader of the merged group.

        Raises
        ------
        AssertionError
            If an element is outside `0..n-1`.

        Examples
        --------
        >>> dsu = DSU(3)
        >>> _ = dsu.merge(2, 1)
        >>> dsu.merge(0, 1)
        2
        """
        with self.__core__.lock:
            engine, a, b = _checked(self.__core__, a, b)
            engine.union(a, b)
            return engine.find(a)

    @hot
    def same(self, a: int, b: int) -> bool:
        """Whether `a` and `b` are in one group.

        Parameters
        ----------
        a, b : int

        Returns
        -------
        bool

        Raises
        ------
        AssertionError
            If an element is outside `0..n-1`.

        Examples
        --------
        >>> dsu = DSU(3)
        >>> _ = dsu.merge(2, 1)
        >>> dsu.same(1, 2)
        True
        """
        with self.__core__.lock:
            engine, a, b = _checked(self.__core__, a, b)
            return engine.find(a) == engine.find(b)

    @hot
    def leader(self, a: int) -> int:
        """The leader of `a`'s group.

        Parameters
        ----------
        a : int

        Returns
        -------
        int

        Raises
        ------
        AssertionError
            If an element is outside `0..n-1`.

        Examples
        --------
        >>> dsu = DSU(3)
        >>> _ = dsu.merge(2, 1)
        >>> dsu.leader(1)
        2
        """
        with self.__core__.lock:
            engine, a, _ = _checked(self.__core__, a, a)
            return engine.find(a)

    @hot
    def size(self, a: int) -> int:
        """The size of `a`'s group.

        Parameters
        ----------
        a : int

        Returns
        -------
        int

        Raises
        ------
        AssertionError
            If an element is outside `0..n-1`.

        Examples
        --------
        >>> dsu = DSU(3)
        >>> _ = dsu.merge(2, 1)
        >>> dsu.size(1)
        2
        """
        with self.__core__.lock:
            engine, a, _ = _checked(self.__core__, a, a)
            return engine.size(engine.find(a))

    def groups(self) -> list[list[int]]:
        """All the groups, in linear time.

        Returns
        -------
        list of lists of int
            Each is ascending, and they are ordered by their leaders.

        Examples
        --------
        >>> DSU(2).groups()
        [[0], [1]]
        """
        leaders = self.__core__.run(
            lambda core: core.engine.find_rows(array("i", range(core.engine.count)))
        )
        members: dict[int, list[int]] = {x: [] for x, leader in enumerate(leaders) if x == leader}
        for x, leader in enumerate(leaders):
            members[leader].append(x)
        return list(members.values())

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.run(snapshots.export))

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            self.__core__.run(snapshots.restore, NOTHING, state)


def _checked(core: Core, a: int, b: int) -> tuple[Engine, int, int]:
    engine = core.engine
    if core.busy:
        raise errors.reentered()
    if not (0 <= a < engine.count and 0 <= b < engine.count):
        raise errors.failed_assertion(b if 0 <= a < engine.count else a, engine.count)
    return engine, index(a), index(b)
