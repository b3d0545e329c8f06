"""An approximate Cholesky factor of a graph's Laplacian (Kyng and Sachdeva, 2016).

Eliminating an element would link all its neighbours to each other. A sampled tree on them stands
in for those links, so the graph never grows. Up to two neighbours, as on chains, that is exact.
"""

from bisect import bisect_right
from functools import reduce
from itertools import accumulate
from operator import add

from .._base.lazy import Array, np
from .reproducible import scramble


class Factor:
    """The factor for links with positive weights, of which none is a self-loop.

    Elements go in rounds, each of those with at most the mean degree. One that this leaves with up
    to two links goes at once. A column is a pivot, its total weight, and each neighbour's share.
    """

    def __init__(self, n: int, a: Array, b: Array, weights: Array) -> None:
        self.links: list[dict[int, list[float]]] = [{} for _ in range(n)]
        degree = self.degree = [0] * n
        for x, y, weight in zip(a.tolist(), b.tolist(), weights.tolist(), strict=True):
            self._link(x, y, weight)
        self.columns: list[tuple[int, float, list[tuple[int, float]]]] = []
        remaining = list(range(n))
        while remaining := [x for x in remaining if degree[x]]:
            mean_degree = sum(degree[x] for x in remaining) // len(remaining)
            for start in remaining:
                pending = [start] if degree[start] <= mean_degree else []
                while pending:
                    if degree[x := pending.pop()]:
                        pending += [y for y in self._eliminate(x) if degree[y] <= 2]

    def solve(self, rhs: Array) -> Array:
        """Solve `L x = rhs` roughly, by substitution forwards and back. Each set has one 0."""
        rest, x = rhs.tolist(), [0.0] * len(rhs)
        for pivot, _, shares in self.columns:
            entry = rest[pivot]
            for neighbour, share in shares:
                rest[neighbour] += share * entry
        for pivot, total, shares in reversed(self.columns):
            value = rest[pivot] / total
            for neighbour, share in shares:
                value += share * x[neighbour]
            x[pivot] = value
        return np.array(x)

    def _link(self, x: int, y: int, weight: float) -> None:
        self.links[x][y] = self.links[y].setdefault(x, [])
        self.links[x][y].append(weight)
        self.degree[x] += 1
        self.degree[y] += 1

    def _eliminate(self, x: int) -> list[int]:
        """Replace an element's links by a sampled tree, add its column, and list its neighbours."""
        star = []
        for y, weights in self.links[x].items():
            self.degree[y] -= len(self.links[y].pop(x))
            star.append((reduce(add, sorted(weights)), y))  # `sum` rounds unlike C.
        star.sort()
        self.links[x], self.degree[x] = {}, 0
        sums = list(accumulate(weight for weight, _ in star))
        total, last = sums[-1], len(star) - 1
        for i, (weight, y) in enumerate(star[:last]):
            # Each neighbour is linked to one later neighbour, drawn in proportion to its weight.
            # On average the link from i to j then weighs w[i] w[j] / total, as it would exactly.
            beyond = total - sums[i]
            drawn = sums[i] + beyond * scramble(x << 32 | i) / 2**32
            _, partner = star[bisect_right(sums, drawn, i + 1, last)]
            self._link(y, partner, weight * beyond / total)
        self.columns.append((x, total, [(y, weight / total) for weight, y in star]))
        return [y for _, y in star]


def laplacian_times(a: Array, b: Array, weights: Array, values: Array) -> tuple[Array, float]:
    """Multiply the Laplacian `L` by the values `x`. Returns `L x` and `x · L x`."""
    differences = values[b] - values[a]
    flows = weights * differences
    # The sums run in the order of the links, so that they round just as in C.
    ends, both = np.column_stack([a, b]).ravel(), np.column_stack([-flows, flows]).ravel()
    return np.bincount(ends, both, len(values)), float((flows * differences).cumsum()[-1])
