"""The normal equations of a network's kept rows, solved exactly by a factor, or else by iteration.

A network is also an electrical one, in which a row's variance is its resistance. The variance of
the fitted difference between two elements is the effective resistance between them.

SciPy's minimum-degree ordering keeps the factor sparse, where that can be done. It takes quadratic
time on hubs, which are set aside to go last, and on expanders, which are recognised first.
"""

import math
from contextlib import suppress
from typing import Any, NamedTuple

from .._base.arrays import first_places
from .._base.lazy import Array, LazyModule, np
from .._connected import labels_from_pairs
from .._graphs.least_squares import Laplacian
from . import Elimination
from .network import SMALL, Network

sparse = LazyModule("scipy.sparse")
csgraph = LazyModule("scipy.sparse.csgraph")
linalg = LazyModule("scipy.sparse.linalg")

_DENSE = 64  # elements of a set, up to which a full factor costs less than finding an order
_HUB_DEGREE = 200  # Minimum degree takes about the square of this for an element.
# Multiplications that a factor may take. Estimating takes about as long as 20,000 a row, and a grid
# of a million rows needs 6,000. The least budget is about a second.
_WORK_A_ROW, _LEAST_BUDGET = 20_000, 1e9
_CHEAP = 300  # multiplications a row, which cost no more than the rest of a round
# A breadth-first frontier is up to 6 √n wide in the planar networks that were tried. One narrower
# than 2,000 is quick to order in any case.
_PLANAR_WIDTH, _ALWAYS_NARROW = 12, 2000

_PROJECTIONS = 48  # A standard error is then off by 1 / √(2 · 48), or a tenth, as a rule.
_PROJECTION_PRECISION = 0.02  # well below their own scatter
_FINEST = 1e-7  # the least share of its first misfit that one iteration is asked to leave
_EPSILON = 2.0**-52
# These two bound the error of a solve by a factor, which decides only whether a fit is refined once
# more. The first is a margin for small sets. The second lets each pass count for two digits, where
# the bound itself, which assumes the worst of every row, would promise none.
_ROUNDINGS_A_SOLVE, _ROUGHEST = 100, 0.01


class Variances(NamedTuple):
    """The variances of a fit, in the units of each set."""

    of_values: Array  # per element
    of_others: Array  # per row: of what the other kept rows imply for it


def normal_equations(network: Network) -> "Factored | Iterated":
    """Choose how to solve a network's equations: by a factor, if that is affordable."""
    # Only one set can be iterated. SuperLU reports a lack of memory in either of two ways.
    with suppress(*(MemoryError, RuntimeError) if len(network.sets) == 1 else ()):
        if (order := _elimination_order(network)) is not None:
            is_small = len(network.rows) < SMALL * len(network.sets)
            budget = math.inf if is_small else max(_LEAST_BUDGET, _WORK_A_ROW * len(network.rows))
            factored = Factored(network, order, budget)
            if factored.elimination.work <= budget:
                factored.is_cheap |= is_small
                return factored
    return Iterated(network)


class Factored:
    """Equations that are solved by a sparse factor, with variances from selected inversion."""

    is_exact = True

    def __init__(self, network: Network, order: Array, budget: float) -> None:
        self.network, self.count = network, len(order)
        self.place = np.full(network.n, self.count, np.int32)  # All the grounds come last, as one.
        self.place[order] = np.arange(self.count)
        self.a, self.b = self.place[network.a], self.place[network.b]
        self.elimination = Elimination(self.count, self.a, self.b, budget)
        self.is_cheap = self.elimination.work < _CHEAP * len(network.rows)
        # Rounding a heavy row's current moves a light row by up to the ratio of their weights, and
        # such errors add up along a chain.
        steps = _ROUNDINGS_A_SOLVE + self.count
        self.precision = min(_EPSILON * network.variances.max() * steps, _ROUGHEST)

    def keep(self, kept: Array) -> None:
        """Set up the equations of these rows."""
        self.kept, self.weights = kept, kept / self.network.variances
        self.elimination.factor(self.weights)

    def fit(self, rises: Array, precision: float) -> tuple[Array, float]:
        """The least-squares values for one coordinate, and the share by which they may be off."""
        currents, size = self.weights * rises, self.count + 1
        net_currents = np.bincount(self.b, currents, size) - np.bincount(self.a, currents, size)
        return self.elimination.solve(net_currents)[self.place], self.precision

    def resistance(self, x: int, y: int) -> float:
        """The effective resistance between two elements of one set."""
        x, y, current = self.place[x], self.place[y], np.zeros(self.count + 1)
        current[x] -= 1
        current[y] += 1
        values = self.elimination.solve(current)
        return float(values[y] - values[x])

    def variances(self) -> Variances:
        across, to_ground = self.elimination.resistances()
        # A kept row lies in parallel with the others, so this takes its own resistance back out.
        of_others = across / np.maximum(1 - across * self.weights, _EPSILON)
        return Variances(to_ground[self.place], of_others)


class Iterated:
    """One set's equations, solved by conjugate gradients, with variances from random projections.

    A projection fits pure noise of the rows' own sizes. The mean square of each result is its
    variance (Spielman and Srivastava, 2008).
    """

    is_exact = is_cheap = False

    def __init__(self, network: Network) -> None:
        self.network = network

    def keep(self, kept: Array) -> None:
        network = self.network
        self.rows = rows = np.flatnonzero(kept & (network.a != network.b))
        weights = 1 / network.variances[rows]
        self.laplacian = Laplacian(network.n, network.a[rows], network.b[rows], weights)

    def fit(self, rises: Array, precision: float) -> tuple[Array, float]:
        rises, precision = rises[self.rows], max(precision, _FINEST)
        size = np.abs(rises).max() or 1  # The iteration squares them.
        values = self.laplacian.fit(rises / size, precision) * size
        return (values - values[self.network.grounds]) * self.network.is_free, precision

    def resistance(self, x: int, y: int) -> float:
        network, current = self.network, np.zeros(self.network.n)
        x, y = (z if network.is_free[z] else network.grounds[0] for z in (x, y))
        current[x] -= 1
        current[y] += 1
        values = self.laplacian.solve(current, _FINEST)
        return float(values[y] - values[x])

    def variances(self) -> Variances:
        network, rows, draws = self.network, self.rows, np.random.RandomState(0)
        sizes, of_values = np.sqrt(network.variances), np.zeros(network.n)
        of_fits, of_misfits = np.zeros((2, len(sizes)))
        for _ in range(_PROJECTIONS):
            noise = sizes * (2 * draws.randint(2, size=len(sizes), dtype=np.int8) - 1)
            values = self.fit(noise, _PROJECTION_PRECISION)[0]
            fitted = network.along_rows(values)
            of_values += values * values
            of_fits += fitted * fitted
            noise -= fitted
            of_misfits += noise * noise
        of_others, own = of_fits / _PROJECTIONS, network.variances[rows]
        of_others[rows] *= own / np.maximum(of_misfits[rows] / _PROJECTIONS, own * _EPSILON)
        return Variances(of_values / _PROJECTIONS, of_others)


def _elimination_order(network: Network) -> Array | None:
    """Order the free elements for elimination. None if the factor would plainly fill in."""
    a, b, n, is_free = network.a, network.b, network.n, network.is_free
    if network.unknowns.max() <= _DENSE:
        return is_free.nonzero()[0]
    is_link = (a != b) & is_free[a] & is_free[b]
    is_hub = np.diff(_adjacency(n, a[is_link], b[is_link]).indptr) > _HUB_DEGREE
    is_link &= ~(is_hub[a] | is_hub[b])
    if len(network.sets) == 1 and _has_a_wide_frontier(n, a[is_link], b[is_link]):
        return None
    order = _minimum_degree(_adjacency(n, a[is_link], b[is_link]))
    order = order[np.argsort(is_hub[order], kind="stable")]
    return np.asarray(order[is_free[order]])


def _adjacency(n: int, a: Array, b: Array) -> Any:
    """The graph as a matrix for SuperLU, with a diagonal so large that it can be factored."""
    places = np.arange(n)
    rows, columns = (np.concatenate([x, y, places]).astype(np.int32) for x, y in [(a, b), (b, a)])
    entries = np.append(np.ones(2 * len(a)), np.full(n, 2.0 * len(a) + 1))
    return sparse.coo_array((entries, (rows, columns)), (n, n)).tocsc()


def _minimum_degree(graph: Any) -> Array:
    """Order the elements by multiple minimum degree."""
    # Ties go by number. With neighbours numbered close together, a grid factors in half the time.
    banded = csgraph.reverse_cuthill_mckee(graph, symmetric_mode=True)
    # SciPy orders only on its way to a factor, so this asks for one that drops every entry. Its
    # workspace grows with the panel, and at the default size overflows at 12 million elements.
    factor = linalg.spilu(
        graph[banded][:, banded],
        drop_tol=1e9,
        fill_factor=1,
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        panel_size=1,
        options={"SymmetricMode": True},
    )
    return np.asarray(banded[np.argsort(factor.perm_c)])


def _has_a_wide_frontier(n: int, a: Array, b: Array) -> bool:
    """Whether a breadth-first search meets far more elements at once than a planar graph has.

    Only elements that are joined beyond the frontier count together, so a tree is never wide.
    """
    limit = max(_ALWAYS_NARROW, _PLANAR_WIDTH * n**0.5)
    if n <= limit:
        return False
    firsts = first_places(labels_from_pairs(n, a, b))
    graph = _adjacency(n, np.append(a, np.zeros_like(firsts)), np.append(b, firsts))
    place = np.argsort(csgraph.breadth_first_order(graph.T, 0, return_predecessors=False))
    earlier, later = np.minimum(place[a], place[b]), np.maximum(place[a], place[b])
    # The frontier is looked at early, in the middle, and once half the elements are reached.
    for reached in n // 16, n // 4, n // 2:
        beyond = earlier >= reached
        frontier = np.unique(later[~beyond & (later >= reached)])
        parts = labels_from_pairs(n, earlier[beyond], later[beyond])
        if np.bincount(parts[frontier]).max(initial=0) > limit:
            return True
    return False
