"""Least squares on a graph, by conjugate gradients. Near-linear on chains, grids and tangles."""

import numpy as np

from .. import _repair
from .._columns.results import Array

_PRECISION = 1e-11  # of the first step's size
_MOST_STEPS = 300


def least_squares(n: int, a: Array, b: Array, errors: Array) -> Array:
    """The `moves` that make `errors + moves[b] - moves[a]` least, in each lane."""
    moves, apart = np.zeros((n, errors.shape[1])), a != b
    if not errors[apart].any():
        return moves
    factor = _repair.cholesky.Factor(n, a[apart], b[apart])
    a, b = a[apart].astype(np.intp), b[apart].astype(np.intp)

    def pulls(stretches: Array) -> Array:
        return np.bincount(a, stretches, n) - np.bincount(b, stretches, n)

    for lane in range(errors.shape[1]):
        left = pulls(errors[apart, lane])
        direction = factor.solve(left)
        size = first_size = (left * direction).sum()
        for _ in range(_MOST_STEPS):
            if size <= first_size * _PRECISION**2:
                break
            stretches = direction[b] - direction[a]
            step = size / np.square(stretches).sum()
            moves[:, lane] += step * direction
            left += step * pulls(stretches)
            guess = factor.solve(left)
            size, previous = (left * guess).sum(), size
            direction = guess + size / previous * direction
    return moves
