"""A drop-in for `atcoder.dsu.DSU`."""

from array import array
from operator import index
from typing import Any

from .._base.pickles import Stored, loading, state_of
from .._forest import snapshots
from .._values.storage import NOTHING
from . import _calls

__all__ = ["DSU"]


class DSU(Stored, _calls.AtCoderSets):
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
