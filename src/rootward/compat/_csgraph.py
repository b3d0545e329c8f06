"""A graph as SciPy's `csgraph` takes it, read in place and labelled."""

from typing import Any

import numpy as np

from .. import _clustering
from .._base.lazy import Array

# SciPy takes a dense entry for zero if `numpy.isclose` does, whose absolute tolerance is this.
_NEGLIGIBLE = 1e-8


def component_labels(csgraph: Any) -> Array:
    """The weak components, as int32. In a sparse matrix, even a stored zero is an edge."""
    if hasattr(csgraph, "to_scipy_sparse"):  # an array of the package `sparse`
        csgraph = csgraph.to_scipy_sparse()
    if not hasattr(csgraph, "tocsr"):
        return _of_dense(csgraph)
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
            return _clustering.connected.of_pairs(csgraph.shape[0], *ends)
        if len(csgraph.indptr) != csgraph.shape[0] + 1:
            raise IndexError("its index pointer has the wrong length")
        return _clustering.connected.of_adjacency(*_of_one_type(csgraph.indptr, csgraph.indices))
    except IndexError as error:
        raise ValueError(f"the sparse matrix is damaged: {error}") from None


def _of_dense(csgraph: Any) -> Array:
    """Zero, infinity and NaN are no edge. In a masked array, every entry that shows is one."""
    if np.ma.isMaskedArray(csgraph):
        is_edge = ~np.ma.getmaskarray(csgraph)
    else:
        weights = np.asarray(csgraph)
        is_edge = weights != 0
        if weights.dtype.kind not in "biu":
            is_edge = np.isfinite(weights) & (np.abs(weights) > _NEGLIGIBLE)
    _check_square(
        is_edge.shape, "graph should have two dimensions", "graph should be a square array"
    )
    return _clustering.connected.of_pairs(len(is_edge), *_of_one_type(*np.nonzero(is_edge)))


def _check_square(shape: tuple[int, ...], if_not_2d: str, if_not_square: str) -> None:
    """The messages are SciPy's, which programs may match."""
    if len(shape) != 2:
        raise ValueError(if_not_2d)
    if shape[0] != shape[1]:
        raise ValueError(if_not_square)


def _of_one_type(*indices: Array) -> list[Array]:
    is_narrow = all(array.dtype == np.int32 for array in indices)
    return [np.require(array, np.int32 if is_narrow else np.int64, ["C", "A"]) for array in indices]
