"""Drop-ins for `scipy.cluster.hierarchy.DisjointSet` and `csgraph.connected_components`."""

from collections.abc import Hashable, Iterable
from typing import Any

from . import SciPyHandle, hot
from ._keyed import KeyedDropIn, sets_of

__all__ = ["DisjointSet", "connected_components"]


class DisjointSet(SciPyHandle, KeyedDropIn):
    """Disjoint subsets of hashable keys, as in SciPy. `subsets[x]` is the root of x's subset.

    Parameters
    ----------
    elements : iterable of hashable, optional
        Keys to start with, each in a subset of its own.

    Examples
    --------
    >>> subsets = DisjointSet("abc")
    >>> subsets.merge("c", "a"), subsets["c"], subsets.n_subsets
    (True, 'a', 2)
    """

    def __init__(self, elements: Iterable[Hashable] | None = None) -> None:
        keys = () if elements is None else elements
        if type(self).add is DisjointSet.add:
            self.__core__.reset(keys)
        else:  # As with the original, a subclass's `add` sees the first elements too.
            self.__core__.reset(())
            for key in keys:
                self.add(key)

    @hot
    def add(self, x: Hashable) -> None:
        """Add a key as a subset of its own, unless it is there already.

        Parameters
        ----------
        x : hashable

        Examples
        --------
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> subsets.add("d")
        >>> subsets.n_subsets
        3
        """
        with self.__core__.lock:
            self.__core__.insert(x)

    @hot
    def merge(self, x: Hashable, y: Hashable) -> bool:
        """Merge two subsets. The larger one's root stays root; on a tie, the one inserted first.

        Parameters
        ----------
        x, y : hashable

        Returns
        -------
        bool
            Whether they were two subsets.

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> subsets.merge("a", "c"), subsets["a"]
        (True, 'b')
        """
        sets = self.__core__
        with sets.lock:
            a, b = sets.keys.numbers[x], sets.keys.numbers[y]
            a, b = sets.root(a), sets.root(b)
            return sets.splice(a, b) if a < b else sets.splice(b, a)

    @hot
    def connected(self, x: Hashable, y: Hashable) -> bool:
        """Whether `x` and `y` are in one subset.

        Parameters
        ----------
        x, y : hashable

        Returns
        -------
        bool

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> subsets.connected("b", "c")
        True
        """
        sets = self.__core__
        with sets.lock:
            a, b = sets.keys.numbers[x], sets.keys.numbers[y]
            return sets.root(a) == sets.root(b)

    @hot
    def subset_size(self, x: Hashable) -> int:
        """The size of `x`'s subset.

        Parameters
        ----------
        x : hashable

        Returns
        -------
        int

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> subsets.subset_size("b")
        2
        """
        return self.__core__.weight(x)

    @hot
    def subset(self, x: Hashable) -> set[Any]:
        """The subset that holds `x`. It costs that subset's size.

        Parameters
        ----------
        x : hashable

        Returns
        -------
        set

        Raises
        ------
        KeyError
            If a key is unknown.

        Examples
        --------
        >>> subsets = DisjointSet("abc")
        >>> _ = subsets.merge("c", "b")
        >>> sorted(subsets.subset("c"))
        ['b', 'c']
        """
        sets = self.__core__
        with sets.lock:
            first = number = sets.root(sets.keys.numbers[x])
            members = [sets.key(first)]
            while (number := sets.ring[number]) != first:
                members.append(sets.key(number))
        return set(members)

    def subsets(self) -> list[set[Any]]:
        """All the subsets, in linear time.

        Returns
        -------
        list of sets
            Ordered by their first-inserted members.

        Examples
        --------
        >>> DisjointSet("ab").subsets()
        [{'a'}, {'b'}]
        """
        return list(sets_of(self))


def connected_components(
    csgraph: Any, directed: bool = True, connection: str = "weak", return_labels: bool = True
) -> Any:
    """The connected components of a graph, as `scipy.sparse.csgraph.connected_components` has them.

    CSR, CSC and COO matrices are read in place, on up to `rootward.get_threads()` threads.

    Parameters
    ----------
    csgraph : sparse matrix or array, or array_like
        A square matrix. In a sparse one, every stored entry is an edge, even a zero. In a dense
        one, zero, infinity and NaN are no edge.
    directed : bool
        Whether an edge leads only from its row to its column. It matters only with "strong".
    connection : {"weak", "strong"}
        The strong components of a directed graph are left to SciPy.
    return_labels : bool
        Whether to return the labels as well as their number.

    Returns
    -------
    n_components : int
    labels : ndarray of int32
        Each vertex's component. Weak components are numbered by their lowest vertex.

    Raises
    ------
    ValueError
        If the matrix is not square, or `connection` is unknown.

    Examples
    --------
    >>> count, labels = connected_components([[0, 0, 1], [0, 0, 0], [0, 0, 0]])
    >>> count, labels.tolist()
    (2, [0, 1, 0])
    """
    if connection.lower() not in ("weak", "strong"):
        raise ValueError("connection must be 'weak' or 'strong'")
    if connection.lower() == "strong" and directed:
        from scipy.sparse import csgraph as original  # type: ignore[import-untyped]

        return original.connected_components(csgraph, directed, connection, return_labels)
    from ._csgraph import component_labels

    labels = component_labels(csgraph)
    count = int(labels.max(initial=-1)) + 1
    return (count, labels) if return_labels else count
