"""Two passes over the pattern of a Cholesky factor, in Python. Twin of elimination_c."""

import numpy as np

from .._base.lazy import Array


def is_affordable(starts: Array, neighbours: Array, budget: float) -> bool:
    """Whether eliminating a graph's elements in ascending order stays within a budget.

    The work is the sum of the squares of the factor's column counts. Each entry of the factor is
    found by a climb in the elimination tree (Liu, 1986), and the count stops at the budget.
    """
    first, others = starts.tolist(), neighbours.tolist()
    n, work = len(first) - 1, 0
    parent, seen_by, counts = [-1] * n, [-1] * n, [0] * n
    for x in range(n):
        for y in others[first[x] : first[x + 1]]:
            while y < x and seen_by[y] != x:
                seen_by[y] = x
                work += 2 * counts[y] + 1
                counts[y] += 1
                if parent[y] < 0:
                    parent[y] = x
                y = parent[y]
        if work > budget:
            return False
    return True


def resistances(
    starts: Array, later: Array, conductances: Array, grounding: Array
) -> tuple[Array, Array]:
    """The effective resistance across each entry of a factor, and from each element to the ground.

    Column x lists, in ascending order, the later elements that x is linked to when it is
    eliminated, with their conductances. `grounding` is each element's own conductance to the
    ground.

    This is selected inversion (Takahashi, Fagan and Chen, 1973), restated for resistances. Taking
    them from covariances would cancel away a precise row's digits. An element is the mean of its
    later neighbours, in the shares p of their conductances, plus a noise of variance 1 / total. So

        R(x, k) = 1 / total + sum of p[i] R(i, k) - sum of p[i] p[j] R(i, j) / 2,

    where i, j and k run over those neighbours and the ground, all of which are done before x.
    """
    first, n = starts.tolist(), len(starts) - 1
    grounding, totals = grounding.copy(), np.empty(n)
    for x in range(n):
        column = slice(first[x], first[x + 1])
        totals[x] = grounding[x] + conductances[column].sum()
        grounding[later[column]] += conductances[column] * (grounding[x] / totals[x])

    across, to_ground = np.empty(len(later)), np.empty(n)
    share_of = np.zeros(n)  # by element, and 0 but for x's neighbours
    mean_to = np.zeros(n)  # by element: its mean resistance to those neighbours and the ground
    for x in reversed(range(n)):
        column = slice(first[x], first[x + 1])
        neighbours, shares = later[column], conductances[column] / totals[x]
        ground_share = grounding[x] / totals[x]
        share_of[neighbours], mean_to[neighbours] = shares, ground_share * to_ground[neighbours]
        for i, share in zip(neighbours.tolist(), shares.tolist(), strict=True):
            others, between = later[first[i] : first[i + 1]], across[first[i] : first[i + 1]]
            mean_to[others] += share * between
            mean_to[i] += share_of[others] @ between
        mean_to_ground = shares @ to_ground[neighbours]
        spread = (shares @ mean_to[neighbours] + ground_share * mean_to_ground) / 2
        across[column] = 1 / totals[x] + (mean_to[neighbours] - spread)
        to_ground[x] = 1 / totals[x] + (mean_to_ground - spread)
        share_of[neighbours] = 0
    return across, to_ground
