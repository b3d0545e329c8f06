"""Drop-ins for `scipy.cluster.hierarchy.DisjointSet` and `csgraph.connected_components`."""

from collections.abc import Hashable, Iterable
from typing import Any

from .._base.lazy import Array, LazyModule, np
from .._connected import connected
from . import SciPyHandle, hot
from ._keyed import KeyedDropIn

__all__ = ["DisjointSet", "connected_components"]

_original = LazyModule("scipy.sparse.csgraph")

# SciPy takes a dense float for zero if `numpy.isclose` does, whose absolute tolerance is this.
_NEGLIGIBLE = 1e-8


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
            numbers, engine = sets.keys.numbers, sets.engine
            a, b = numbers[x], numbers[y]
            a, b = engine.find(a), engine.find(b)
            return a != b and (engine.join(a, b) if a < b else engine.join(b, a)) >= 0

    @hot
    def connected(self, x: Hashable, y: Hashable) -> bool:
        """Tell whether `x` and `y` are in one subset.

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
            numbers, engine = sets.keys.numbers, sets.engine
            a, b = numbers[x], numbers[y]
            return engine.find(a) == engine.find(b)

    @hot
    def subset_size(self, x: Hashable) -> int:
        """Count the keys in `x`'s subset.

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
        """Give the subset that holds `x`. After the first call, it costs about that subset's size.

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
        return self.__core__.members(x)

    def subsets(self) -> list[set[Any]]:
        """List all the subsets, in linear time.

        Returns
        -------
        list of sets
            Ordered by their first-inserted members.

        Examples
        --------
        >>> DisjointSet("ab").subsets()
        [{'a'}, {'b'}]
        """
        return self.__core__.sets()


def connected_components(
    csgraph: Any, directed: bool = True, connection: str = "weak", return_labels: bool = True
) -> Any:
    """Find a graph's connected components, as `scipy.sparse.csgraph.connected_components` does.

    CSR, CSC and COO matrices are read in place, on up to `rootward.get_threads()` threads.

    Parameters
    ----------
    csgraph : sparse matrix or array, or array_like
        A square matrix. In a sparse one, every stored entry is an edge, even a zero, except in
        BSR, whose blocks are filled with zeros. In a dense one, zero, infinity and NaN are no edge.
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
    csgraph = _in_a_plain_format(csgraph)
    if connection.lower() == "strong" and directed:
        return _original.connected_components(csgraph, directed, connection, return_labels)
    labels = _of_sparse(csgraph) if hasattr(csgraph, "tocsr") else _of_dense(csgraph)
    count = int(labels.max(initial=-1)) + 1
    return (count, labels) if return_labels else count


def _in_a_plain_format(csgraph: Any) -> Any:
    """Convert a sparse graph to one of SciPy's matrices in which every stored entry is an edge."""
    if hasattr(csgraph, "to_scipy_sparse"):  # an array of the package `sparse`
        return csgraph.to_scipy_sparse(accept_fv=[0, np.inf, np.nan])
    if getattr(csgraph, "format", None) == "bsr":
        csgraph = csgraph.tocsr(copy=True)
        csgraph.eliminate_zeros()
    return csgraph


def _of_sparse(csgraph: Any) -> Array:
    _check_square(
        csgraph.shape,
        "compressed-sparse graph must be 2-D",
        "compressed-sparse graph must be shape (N, N)",
    )
    if csgraph.format not in ("coo", "csr", "csc"):
        csgraph = csgraph.tocsr()
    try:
        if csgraph.format == "coo":
            ends = _of_one_type(csgraph.row, csgraph.col)
            return connected.of_pairs(csgraph.shape[0], *ends)
        if len(csgraph.indptr) != csgraph.shape[0] + 1:
            raise IndexError("its index pointer has the wrong length")
        return connected.of_adjacency(*_of_one_type(csgraph.indptr, csgraph.indices))
    except IndexError as error:
        raise ValueError(f"the sparse matrix is damaged: {error}") from None


def _of_dense(csgraph: Any) -> Array:
    """Label a dense graph. Zero, infinity and NaN are no edge, unless a mask leaves them in."""
    if np.ma.isMaskedArray(csgraph):
        is_edge = ~np.ma.getmaskarray(csgraph)
    else:
        weights = np.asarray(csgraph)
        is_edge = np.abs(weights) > _NEGLIGIBLE if weights.dtype.kind == "f" else weights != 0
        if weights.dtype.kind not in "biu":
            is_edge &= np.isfinite(weights)
    _check_square(
        is_edge.shape, "graph should have two dimensions", "graph should be a square array"
    )
    return connected.of_pairs(len(is_edge), *_of_one_type(*np.nonzero(is_edge)))


def _check_square(shape: tuple[int, ...], if_not_2d: str, if_not_square: str) -> None:
    """Refuse a matrix that is not square, in SciPy's words, which programs may match."""
    if len(shape) != 2:
        raise ValueError(if_not_2d)
    if shape[0] != shape[1]:
        raise ValueError(if_not_square)


def _of_one_type(*indices: Array) -> list[Array]:
    is_narrow = all(array.dtype == np.int32 for array in indices)
    return [np.require(array, np.int32 if is_narrow else np.int64, ["C", "A"]) for array in indices]
