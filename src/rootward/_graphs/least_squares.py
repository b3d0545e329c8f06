"""Weighted least squares on a graph, by preconditioned conjugate gradients.

The normal equations are a Laplacian system. On an expander, such as a random graph, its diagonal
is preconditioner enough, together with any links that are far heavier than most. On chains and
grids it takes an approximate Cholesky factor (cholesky_py.py). Either way the time is near-linear.

The *energy* of a residual `r` is `r · M⁻¹ r`, for the preconditioner `M`.
"""

import math
from collections.abc import Callable

from .._base.lazy import Array, np
from . import Factor, laplacian_times
from .forests import RootedForest

_MOST_STEPS = 300  # ten times what the factor needs
_CHEAP_TO_FACTOR = 20_000  # rows, below which trying the diagonal first saves nothing
_DENSE = 2.5  # rows for each element, below which the diagonal is never enough
_DIAGONAL_PACE = 0.6  # If a step leaves more of the energy than this, the factor is quicker.
_HEAVY = 4  # times the median weight, beyond which the diagonal alone slows down
_HEAD_START = 4  # The first steps may be slower, by this factor in all.
_ROUNDING = 1e-28  # of the errors' energy: what is left where they cancel
_LIGHTEST = 1e-14  # Beside a weight of 1, a lighter row would be lost in rounding.


def least_squares(
    n: int, a: Array, b: Array, errors: Array, weights: Array | None, precision: float
) -> Array:
    """Find the `shifts` that make `errors + shifts[b] - shifts[a]` least, in each coordinate.

    No weight is above 1. `precision` is the share of the first residual that may remain.
    """
    rows = np.flatnonzero(a != b)
    if not errors[rows].any():
        return np.zeros((n, errors.shape[1]))
    # In the preorder of a spanning forest most neighbours lie close, and so stay in the cache.
    place = RootedForest.spanning(n, a, b).place
    rows = rows[np.maximum(place[a[rows]], place[b[rows]]).argsort(kind="stable")]
    weights = np.ones(len(rows)) if weights is None else np.maximum(weights[rows], _LIGHTEST)
    laplacian = Laplacian(n, place[a[rows]], place[b[rows]], weights)
    # The lightest rows must be fitted too, though they hold little of the energy.
    goal = precision * math.sqrt(weights.min())
    return np.stack([laplacian.fit(-each, goal)[place] for each in errors[rows].T], axis=1)


class Laplacian:
    """The Laplacian `L` of links with positive weights, of which none is a self-loop."""

    def __init__(self, n: int, a: Array, b: Array, weights: Array) -> None:
        self.n, self.a, self.b, self.weights = n, a, b, weights
        self.factor: Factor | None = None
        if len(a) > max(_CHEAP_TO_FACTOR, _DENSE * n):
            self.cheap_preconditioner = self._heavy_links_and_diagonal()
        else:
            self.factor = Factor(n, a, b, weights)

    def fit(self, rises: Array, precision: float) -> Array:
        """Find the values whose differences along the links come closest to `rises`."""
        flows = self.weights * rises
        rhs = np.bincount(self.b, flows, self.n) - np.bincount(self.a, flows, self.n)
        return self.solve(rhs, precision, (flows * rises).sum() * _ROUNDING)

    def solve(self, rhs: Array, precision: float, rounding: float = 0) -> Array:
        """Solve `L x = rhs`, which sums to 0 in each set. Energy below `rounding` is ignored."""
        if self.factor is None:
            values, is_done = self._iterate(
                rhs, precision, rounding, self.cheap_preconditioner, _DIAGONAL_PACE
            )
            if is_done:
                return values
            self.factor = Factor(self.n, self.a, self.b, self.weights)
        return self._iterate(rhs, precision, rounding, self.factor.solve, pace=1)[0]

    def _heavy_links_and_diagonal(self) -> Callable[[Array], Array]:
        """Build a preconditioner in which the ordinary links lead to a ground, the element `n`."""
        n, is_heavy = self.n, self.weights > _HEAVY * np.median(self.weights)
        light = self.weights * ~is_heavy
        diagonal = np.maximum(
            np.bincount(self.a, light, n) + np.bincount(self.b, light, n), _LIGHTEST
        )
        if not is_heavy.any():
            return lambda rhs: rhs / diagonal
        a = np.append(self.a[is_heavy], np.arange(n, dtype=np.int32))
        b = np.append(self.b[is_heavy], np.full(n, n, np.int32))
        factor = Factor(n + 1, a, b, np.append(self.weights[is_heavy], diagonal))

        def precondition(rhs: Array) -> Array:
            values = factor.solve(np.append(rhs, -rhs.sum()))
            return np.asarray(values[:n] - values[n])

        return precondition

    def _iterate(
        self,
        rhs: Array,
        precision: float,
        rounding: float,
        precondition: Callable[[Array], Array],
        pace: float,
    ) -> tuple[Array, bool]:
        """Run conjugate gradients. Returns the values, and whether they reached the goal.

        With a `pace` below 1, it gives up unless each step leaves about that share of the energy.
        """
        values, residual = np.zeros(self.n), rhs.copy()
        direction = precondition(residual)
        energy = (residual * direction).sum()
        goal = max(energy * precision * precision, rounding)
        allowed = _HEAD_START * energy if pace < 1 else math.inf
        for _ in range(_MOST_STEPS):
            if not goal < energy <= allowed:
                break
            product, curvature = laplacian_times(self.a, self.b, self.weights, direction)
            if not curvature:
                break
            step = energy / curvature
            values += step * direction
            residual -= step * product
            preconditioned = precondition(residual)
            energy, previous = (residual * preconditioned).sum(), energy
            direction = preconditioned + energy / previous * direction
            allowed *= pace
        return values, bool(energy <= goal)
