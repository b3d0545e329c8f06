"""First values for a network with a period, by merging regions (as in Jenkinson, 2003).

Values along a spanning tree will not do. Two neighbours may be far apart in it, and the noise on
the way then adds up to half a turn. Here each region joins the neighbour that its rows agree on
best, shifted by their circular mean. Longer borders average more rows, so neighbours stay close.
"""

import numpy as np

from .._base.lazy import Array
from ..groups import Vector
from ..solution import solve
from .network import Network


def merged_phases(network: Network, period: float) -> Array:
    """A value for each element, right within a fraction of a turn beside its neighbours'."""
    values, region = np.zeros((network.n, network.width)), np.arange(network.n)
    weights, draws = network.variances**-0.5, np.random.RandomState(0)
    rows, count = np.flatnonzero(network.a != network.b), network.n
    while len(rows):  # Each round halves the number of regions, at the least.
        a, b = network.a[rows], network.b[rows]
        low, high = np.minimum(region[a], region[b]), np.maximum(region[a], region[b])
        borders, border_of_row = np.unique(low * count + high, return_inverse=True)
        low, high = np.divmod(borders, count)

        # Each row votes, as an arrow, for how far the higher region should shift from the lower.
        misfits = (network.d[rows] - (values[b] - values[a])) % period
        misfits[region[a] > region[b]] *= -1
        votes = np.zeros((len(borders), network.width), complex)
        np.add.at(votes, border_of_row, weights[rows, None] * np.exp(2j * np.pi * misfits / period))

        # Ties are broken at random, or else a grid's regions would be long strips.
        agreement = np.abs(votes).sum(axis=1) * draws.uniform(1, 1.001, len(borders))
        best = np.zeros(count)
        for side in low, high:
            np.maximum.at(best, side, agreement)
        chosen = (agreement == best[low]) | (agreement == best[high])
        turns = np.angle(votes[chosen]) / (2 * np.pi)
        merged = solve(count, low[chosen], high[chosen], turns, Vector(network.width, 1))
        values += period * merged.values[region]
        region, count = merged.labels[region], int(merged.labels.max()) + 1
        rows = rows[region[a] != region[b]]
    return values
