"""Weighted least squares on a graph, by preconditioned conjugate gradients.

The normal equations are a Laplacian system. On an expander, such as a random graph, its diagonal
is preconditioner enough. On chains and grids, and with uneven weights, it takes an approximate
Cholesky factor (cholesky_py.py). Either way the time is near-linear.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from .._base.lazy import Array, np
from . import Factor
from .forests import RootedForest

_MOST_STEPS = 300  # ten times what the factor needs
_CHEAP_TO_FACTOR = 20_000  # rows, below which trying the diagonal first saves nothing
_DENSE = 2.5  # rows for each element, below which the diagonal is never enough
_DIAGONAL_PACE = 0.6  # If a step leaves more of the energy than this, the factor is quicker.
_HEAD_START = 4  # The first steps may be slower, by this factor in all.
_ROUNDING = 1e-28  # of the errors' energy: what is left where their pulls cancel
_LIGHTEST = 1e-14  # Beside a weight of 1, a lighter row's pull would be lost in rounding.


def least_squares(
    n: int, a: Array, b: Array, errors: Array, weights: Array | None, precision: float
) -> Array:
    """The `shifts` that make `errors + shifts[b] - shifts[a]` least, in each lane.

    No weight is above 1. `precision` is the share of the first residual that may remain.
    """
    rows = np.flatnonzero(a != b)
    if not errors[rows].any():
        return np.zeros((n, errors.shape[1]))
    # In the preorder of a spanning forest most neighbours lie close, and so stay in the cache.
    place = RootedForest.spanning(n, a, b).place
    rows = rows[np.maximum(place[a[rows]], place[b[rows]]).argsort(kind="stable")]
    weights = np.ones(len(rows)) if weights is None else np.maximum(weights[rows], _LIGHTEST)
    shifts = _solve(n, place[a[rows]], place[b[rows]], errors[rows], weights, precision)
    return shifts.take(place, axis=0)


def _solve(n: int, a: Array, b: Array, errors: Array, weights: Array, precision: float) -> Array:
    system = _Laplacian(n, a.astype(np.intp), b.astype(np.intp), weights, precision)
    shifts = np.zeros((n, errors.shape[1]))
    lanes = list(zip(errors.T, shifts.T, strict=True))
    if len(a) > max(_CHEAP_TO_FACTOR, _DENSE * n):
        diagonal = np.bincount(a, weights, n) + np.bincount(b, weights, n)
        inverse = 1 / np.maximum(diagonal, _LIGHTEST)
        if all(system.solve(*lane, inverse.__mul__, _DIAGONAL_PACE) for lane in lanes):
            return shifts
    factor = Factor(n, a, b, weights)
    for lane in lanes:
        system.solve(*lane, factor.solve, pace=1)
    return shifts


@dataclass
class _Laplacian:
    n: int
    a: Array
    b: Array
    weights: Array
    precision: float

    def solve(
        self, errors: Array, shifts: Array, precondition: Callable[[Array], Array], pace: float
    ) -> bool:
        """Fit `shifts` in place. Gives up, with False, if the energy falls slower than `pace`."""
        shifts[:], residual = 0, self._net_pulls(self.weights * errors)
        direction = precondition(residual)
        energy = first_energy = (residual * direction).sum()
        # The lightest rows must be fitted too, though they hold little of the energy.
        wanted = first_energy * self.precision * self.precision * self.weights.min()
        goal = max(wanted, (self.weights * errors * errors).sum() * _ROUNDING)
        allowed = _HEAD_START * first_energy if pace < 1 else math.inf
        for _ in range(_MOST_STEPS):
            if not goal < energy <= allowed:
                break
            stretches = direction.take(self.b) - direction.take(self.a)
            pulls = self.weights * stretches
            if not (curvature := (pulls * stretches).sum()):
                break
            step = energy / curvature
            shifts += step * direction
            residual += step * self._net_pulls(pulls)
            preconditioned = precondition(residual)
            energy, previous = (residual * preconditioned).sum(), energy
            direction = preconditioned + energy / previous * direction
            allowed *= pace
        return bool(energy <= goal)

    def _net_pulls(self, pulls: Array) -> Array:
        return np.bincount(self.a, pulls, self.n) - np.bincount(self.b, pulls, self.n)
