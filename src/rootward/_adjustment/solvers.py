"""The normal equations of the kept rows, solved exactly by a factor, or else by iteration.

Both kinds give `shifts`, which move the elements to the least-squares fit, and `Variances`.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.sparse import linalg, tril  # type: ignore[import-untyped]

from .. import _adjustment
from .._base.lazy import Array
from .._repair.least_squares import least_squares
from .network import GROUND, Network
from .ordering import SYMMETRIC, symmetric_matrix

_NEGLIGIBLE = 1e-40  # A dropped row's weight: it has an entry in the factor, and no effect.
_PROJECTIONS = 48  # A standard error is then off by 1 / √(2 · 48), or a tenth, as a rule.
_AT_ONCE = 8  # projections, to bound the memory
_PROJECTION_PRECISION = 1e-2  # well below their own scatter
_FINE = 1e-7  # the share of its first misfit that an iteration keeps, before it is refined
_LEAK = 0.01  # Then each refinement still gains two digits, and variances are right to about 1%.


class Variances(NamedTuple):
    """In the network's units."""

    of_values: Array  # per element
    of_others: Array  # per row: of what the other kept rows imply for it
    are_exact: bool


def best_solver(network: Network, kept: Array, order: Array | None) -> "Factored | Iterated":
    """By a factor, if there is an order of elimination and floats can hold the factor."""
    if order is not None and len(order):
        with suppress(RuntimeError):  # A pivot was rounded to zero.
            if (solver := Factored(network, kept, order)).is_sound():
                return solver
    return Iterated(network, kept, _FINE)


class Iterated:
    """By conjugate gradients, with variances from random projections.

    A projection fits pure noise of the rows' own sizes. The mean square of each result is its
    variance (Spielman and Srivastava, 2008).
    """

    def __init__(self, network: Network, kept: Array, precision: float) -> None:
        self.network, self.kept, self.precision = network, kept, precision

    def shifts(self, residuals: Array) -> Array:
        return self._fit(residuals[self.kept], self.precision)

    def variances(self) -> Variances:
        network, kept = self.network, self.kept
        draws, sizes = np.random.RandomState(0), np.sqrt(network.variances[kept])[:, None]
        of_values, of_fits, of_misfits = np.zeros(network.n), np.zeros(len(kept)), 0
        for _ in range(_PROJECTIONS // _AT_ONCE):
            noise = np.where(
                draws.randint(2, size=(len(sizes), _AT_ONCE), dtype=bool), sizes, -sizes
            )
            shifts = self._fit(noise, _PROJECTION_PRECISION)
            fitted = shifts[network.b] - shifts[network.a]
            of_values += np.square(shifts).sum(axis=1) / _PROJECTIONS
            of_fits += np.square(fitted).sum(axis=1) / _PROJECTIONS
            of_misfits += np.square(noise - fitted[kept]).sum(axis=1) / _PROJECTIONS
        of_others = _of_others(network, kept, of_fits, of_misfits)
        return Variances(of_values, of_others, are_exact=network.n == 1)

    def _fit(self, residuals: Array, precision: float) -> Array:
        network, kept = self.network, self.kept
        a, b, weights = network.a[kept], network.b[kept], 1 / network.variances[kept]
        size = np.abs(residuals).max(initial=0) or 1  # The iteration squares them.
        shifts = least_squares(network.n, a, b, residuals / -size, weights, precision) * size
        return np.asarray(shifts - shifts[GROUND])


class Factored:
    """By SciPy's sparse factorisation, with variances from selected inversion."""

    def __init__(self, network: Network, kept: Array, order: Array) -> None:
        self.network, self.kept, self.order = network, kept, order
        self.weights = np.where(kept, 1 / network.variances, _NEGLIGIBLE) * (network.a != network.b)
        count = len(order)
        place = np.full(network.n, count)  # The ground comes last, and is then cut off.
        place[order] = np.arange(count)
        a, b = place[network.a], place[network.b]
        totals = np.bincount(a, self.weights, count + 1) + np.bincount(b, self.weights, count + 1)
        matrix = symmetric_matrix(count + 1, a, b, -self.weights, totals)[:count, :count]
        self.factor = linalg.splu(matrix, permc_spec="NATURAL", **SYMMETRIC)
        reordered = self.factor.perm_c.astype(np.int64)  # SuperLU may reorder a little.
        self.place = np.append(reordered, count)[place]

    def is_sound(self) -> bool:
        """Pivots are differences, so rounding leaks to the ground where weights differ vastly.

        If every row from the ground says 1 and all others 0, every value must come out as 1.
        """
        network = self.network
        rises = (network.a == GROUND).astype(np.float64) - (network.b == GROUND)
        values = self.shifts(rises[:, None])[self.order]
        is_symmetric = np.array_equal(self.factor.perm_r, self.factor.perm_c)
        return is_symmetric and bool(np.abs(values - 1).max() < _LEAK)

    def shifts(self, residuals: Array) -> Array:
        a, b, n = self.network.a, self.network.b, self.network.n
        pulls = (self.weights * self.kept)[:, None] * residuals
        net_pulls = np.stack([np.bincount(b, x, n) - np.bincount(a, x, n) for x in pulls.T], axis=1)
        shifts = np.zeros(net_pulls.shape)
        shifts[self.order] = self.factor.solve(net_pulls[self.order])
        return shifts

    def variances(self) -> Variances:
        network, count = self.network, len(self.order)
        ends = self.place[network.a], self.place[network.b]
        earlier, later = np.minimum(*ends), np.maximum(*ends)
        is_grounded = (later == count) & (earlier < count)
        grounding = np.bincount(earlier[is_grounded], self.weights[is_grounded], count)

        columns = tril(self.factor.U.T, -1, format="csc")
        columns.sort_indices()
        starts, rows = columns.indptr.astype(np.int64), columns.indices.astype(np.int32)
        across, to_ground = _adjustment.elimination.resistances(
            starts, rows, np.abs(columns.data), grounding
        )
        to_ground = np.append(to_ground, 0)
        of_fits = np.where(is_grounded, to_ground[earlier], 0)
        if (is_inner := (later < count) & (earlier != later)).any():
            columns.data = across
            of_fits[is_inner] = np.ravel(columns[later[is_inner], earlier[is_inner]])
        of_misfits = (network.variances - of_fits)[self.kept]
        of_others = _of_others(network, self.kept, of_fits, of_misfits)
        return Variances(to_ground[self.place], of_others, are_exact=True)


def _of_others(network: Network, kept: Array, of_fits: Array, of_misfits: Array | int) -> Array:
    """A kept row lies in parallel with the others, so this takes its own resistance back out."""
    own, of_others = network.variances[kept], of_fits.copy()
    of_others[kept] *= own / np.maximum(of_misfits, own * 2.0**-52)
    return of_others
