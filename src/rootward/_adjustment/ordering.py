"""An order of elimination whose Cholesky factor stays sparse, if the network has one.

SciPy's minimum-degree ordering finds it. That takes quadratic time on hubs, which are therefore set
aside to go last, and on expanders, which are therefore recognised first.
"""

from typing import Any

import numpy as np
from scipy.sparse import coo_array, csgraph, linalg  # type: ignore[import-untyped]

from .. import _adjustment
from .._base.lazy import Array
from .._clustering.labelling import labels_from_pairs
from .._columns.results import first_places
from .network import GROUND, Network

# With no pivoting, SuperLU's factors of a symmetric matrix are L and D Lᵀ.
SYMMETRIC = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}

_HUB_DEGREE = 200  # Minimum degree takes about the square of this for an element.
# Multiplications that a factor may take. Estimating takes about as long as 20,000 a row, and a grid
# of a million rows needs 6,000. The least budget is about two seconds.
_WORK_A_ROW, _LEAST_BUDGET = 20_000, 1e9
# A breadth-first frontier is up to 6 √n wide in the planar networks that were tried. One narrower
# than 2,000 is quick to order in any case.
_PLANAR_WIDTH, _ALWAYS_NARROW = 12, 2000


def elimination_order(network: Network) -> Array | None:
    """The elements but the ground, in that order; or None if the factor would fill in."""
    a, b, n = network.a, network.b, network.n
    is_link = (a != b) & (a != GROUND) & (b != GROUND)
    a, b = a[is_link], b[is_link]
    is_hub = np.diff(_adjacency(n, a, b).indptr) > _HUB_DEGREE
    is_plain = ~(is_hub[a] | is_hub[b])
    if _has_a_wide_frontier(n, a[is_plain], b[is_plain]):
        return None
    order = _minimum_degree(_adjacency(n, a[is_plain], b[is_plain]))
    order = order[np.argsort(is_hub[order], kind="stable")]
    place = np.argsort(order)
    graph = _adjacency(n, place[a], place[b])
    budget = max(_LEAST_BUDGET, _WORK_A_ROW * network.rows)
    starts, neighbours = graph.indptr.astype(np.int64), graph.indices.astype(np.int32)
    if not _adjustment.elimination.is_affordable(starts, neighbours, budget):
        return None
    return np.asarray(order[order != GROUND])


def symmetric_matrix(n: int, a: Array, b: Array, entries: Array, diagonal: Array) -> Any:
    """In the form that SuperLU takes. Repeated entries add up."""
    places = np.arange(n)
    rows, columns = (np.concatenate([x, y, places]).astype(np.int32) for x, y in [(a, b), (b, a)])
    return coo_array(
        (np.concatenate([entries, entries, diagonal]), (rows, columns)), (n, n)
    ).tocsc()


def _adjacency(n: int, a: Array, b: Array) -> Any:
    """With a diagonal so large that it can be factored."""
    return symmetric_matrix(n, a, b, np.ones(len(a)), np.full(n, 2.0 * len(a) + 1))


def _minimum_degree(graph: Any) -> Array:
    # Ties go by number. With neighbours numbered close together, a grid factors in half the time.
    banded = csgraph.reverse_cuthill_mckee(graph, symmetric_mode=True)
    # SciPy orders only on its way to a factor, so this asks for one that drops every entry.
    factor = linalg.spilu(graph[banded][:, banded], 1e9, 1, permc_spec="MMD_AT_PLUS_A", **SYMMETRIC)
    return np.asarray(banded[np.argsort(factor.perm_c)])


def _has_a_wide_frontier(n: int, a: Array, b: Array) -> bool:
    """Whether a breadth-first search meets far more elements at once than a planar graph has.

    Only elements that are joined beyond the frontier count together, so a tree is never wide.
    """
    limit = max(_ALWAYS_NARROW, _PLANAR_WIDTH * n**0.5)
    if n <= limit:
        return False
    firsts = first_places(labels_from_pairs(n, a, b))
    graph = _adjacency(n, np.append(a, np.full(len(firsts), GROUND)), np.append(b, firsts))
    place = np.argsort(csgraph.breadth_first_order(graph.T, GROUND, return_predecessors=False))
    earlier, later = np.minimum(place[a], place[b]), np.maximum(place[a], place[b])
    for reached in n // 16, n // 4, n // 2:
        beyond = earlier >= reached
        frontier = np.unique(later[~beyond & (later >= reached)])
        parts = labels_from_pairs(n, earlier[beyond], later[beyond])
        if np.bincount(parts[frontier]).max(initial=0) > limit:
            return True
    return False
