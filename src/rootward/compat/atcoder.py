"""A drop-in for `atcoder.dsu.DSU`."""

from operator import index
from typing import Any

from .._base import errors
from .._base.pickles import Stored, loading, state_of
from .._forest import Core, snapshots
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
        core = self.__core__
        with core.lock:
            engine = core.engine
            if core.busy or not (0 <= a < engine.count and 0 <= b < engine.count):
                raise _refusal(core, a, b)
            root = engine.join(index(a), index(b))
            return root if root >= 0 else ~root

    @hot
    def same(self, a: int, b: int) -> bool:
        """Tell whether `a` and `b` are in one group.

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
        core = self.__core__
        with core.lock:
            engine = core.engine
            if core.busy or not (0 <= a < engine.count and 0 <= b < engine.count):
                raise _refusal(core, a, b)
            return engine.find(index(a)) == engine.find(index(b))

    @hot
    def leader(self, a: int) -> int:
        """Find the leader of `a`'s group.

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
        core = self.__core__
        with core.lock:
            engine = core.engine
            if core.busy or not 0 <= a < engine.count:
                raise _refusal(core, a, a)
            return engine.find(index(a))

    @hot
    def size(self, a: int) -> int:
        """Count the elements in `a`'s group.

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
        core = self.__core__
        with core.lock:
            engine = core.engine
            if core.busy or not 0 <= a < engine.count:
                raise _refusal(core, a, a)
            return engine.size(engine.find(index(a)))

    def groups(self) -> list[list[int]]:
        """List all the groups, in linear time.

        Returns
        -------
        list of lists of int
            Each is ascending, and they are ordered by their leaders.

        Examples
        --------
        >>> DSU(2).groups()
        [[0], [1]]
        """
        leaders, groups = self.__core__.run(
            lambda core: (core.engine.roots(), core.engine.sets(None))
        )
        return [groups[place] for place in sorted(range(len(groups)), key=leaders.__getitem__)]

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.run(snapshots.export))

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            self.__core__.run(snapshots.restore, NOTHING, state)


def _refusal(core: Core, a: int, b: int) -> Exception:
    """Make the error for a call from inside another, or with an element out of range."""
    count = core.engine.count
    return (
        errors.reentered()
        if core.busy
        else errors.failed_assertion(b if 0 <= a < count else a, count)
    )
