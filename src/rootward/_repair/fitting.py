"""Least squares on a graph, by conjugate gradients. Near-linear on chains, grids and tangles."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .. import _repair
from .._columns.results import Array

_PRECISION = 1e-10  # of the first step's size
_MOST_STEPS = 300
_CHEAP_TO_FACTOR = 20_000  # rows


def least_squares(n: int, a: Array, b: Array, errors: Array) -> Array:
    """The `moves` that make `errors + moves[b] - moves[a]` least, in each lane."""
    moves, apart = np.zeros((n, errors.shape[1])), a != b
    a, b, errors = a[apart], b[apart], errors.compress(apart, axis=0)
    if not errors.any():
        return moves
    lanes = list(zip(errors.T, moves.T, strict=True))
    # A tangle is costly to factor, and well enough connected not to need it.
    if len(a) > _CHEAP_TO_FACTOR:
        shares = 1 / np.maximum(np.bincount(a, minlength=n) + np.bincount(b, minlength=n), 1)
        if all(_descend(a, b, *lane, shares.__mul__, pace=0.6) for lane in lanes):
            return moves
    factor = _repair.cholesky.Factor(n, a, b)
    for lane in lanes:
        _descend(a, b, *lane, factor.solve, pace=1)
    return moves


def _descend(
    a: Array, b: Array, errors: Array, moves: Array, guess: Callable[[Array], Array], pace: float
) -> bool:
    """Fit `moves` in place, unless what is left shrinks by less than `pace` a step."""
    a, b, n = a.astype(np.intp), b.astype(np.intp), len(moves)

    def pulls(stretches: Array) -> Array:
        return np.bincount(a, stretches, n) - np.bincount(b, stretches, n)

    moves[:], left = 0, pulls(errors)
    direction = guess(left)
    size = first_size = (left * direction).sum()
    # Where the pulls cancel, what rounding leaves of them cannot be fitted.
    goal = max(first_size * _PRECISION**2, np.square(errors).sum() * 1e-28)
    for steps in range(_MOST_STEPS):
        if size <= goal or size > 100 * first_size * pace**steps:
            break
        stretches = direction.take(b) - direction.take(a)
        step = size / np.square(stretches).sum()
        moves += step * direction
        left += step * pulls(stretches)
        guessed = guess(left)
        size, previous = (left * guessed).sum(), size
        direction = guessed + size / previous * direction
    return bool(size <= goal)
