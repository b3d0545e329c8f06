"""The exact sparse factor of a grounded graph's Laplacian, and its effective resistances.

The elements `0..n-1` are eliminated in turn, and `n` is the ground. Eliminating one replaces its
star of conductances by a mesh among its later neighbours. Nothing is subtracted on the way, so
weights may differ as much as they like (Grassmann, Taksar and Heyman, 1985).

Column x lists those neighbours in ascending order, and always ends with the ground. A *supernode*
is a run of columns of which each lists the next and all that one's neighbours. It is worked on as a
dense *front*, and its *tail* is the front's elements that lie beyond the run.

Both twins add in the same order, so they agree to the last bit.
"""

from itertools import pairwise

from .._base.lazy import Array, np

_WIDEST = 64  # columns of a supernode, so that they stay in the cache


class Elimination:
    """The factor of the links `(a, b)` among `n` elements and the ground.

    `work` is the sum of the squares of the columns' lengths. If it is over `budget`, no method may
    be called.
    """

    work = 0.0

    def __init__(self, n: int, a: Array, b: Array, budget: float) -> None:
        """Find each entry of the factor, by a climb in the elimination tree (Liu, 1986)."""
        self.n, self.a, self.b = n, a, b
        earlier: list[list[int]] = [[] for _ in range(n + 1)]
        for x, y in zip(a.tolist(), b.tolist(), strict=True):
            earlier[max(x, y)].append(min(x, y))
        columns: list[list[int]] = [[] for _ in range(n)]
        for x in range(n):
            for y in earlier[x]:
                while y < x and columns[y][-1:] != [x]:
                    self.work += 2 * len(columns[y]) + 1
                    columns[y].append(x)
                    y = columns[y][0]
            if self.work > budget:
                return
        lengths = [len(column) + 1 for column in columns]
        self.starts = np.cumsum([0, *lengths]).tolist()
        self.later = np.array([y for column in columns for y in (*column, n)], np.int64)
        self.codes = np.repeat(np.arange(n), lengths) * (n + 1) + self.later
        self.entries = self._entries(np.minimum(a, b), np.maximum(a, b))
        self.supernodes = [0] if n else []
        for x in range(1, n):
            continues = columns[x - 1][:1] == [x] and lengths[x - 1] == lengths[x] + 1
            if not continues or x - self.supernodes[-1] == _WIDEST:
                self.supernodes.append(x)
        self.supernodes.append(n)

    def factor(self, weights: Array) -> None:
        """Factor for these weights. The links with a weight must tie everything to the ground."""
        conductances = self.conductances = np.bincount(self.entries, weights, len(self.later) + 1)
        self.totals = np.empty(self.n)
        for first, stop in pairwise(self.supernodes):
            size, width = self.starts[first + 1] - self.starts[first] + 1, stop - first
            front = np.zeros((size, size))
            for i, x in enumerate(range(first, stop)):
                front[i, i + 1 :] = conductances[self._column(x)]
            for i, x in enumerate(range(first, stop)):
                star = conductances[self._column(x)] = front[i, i + 1 :]
                self.totals[x] = _sum(star)
                front[i + 1 :, i + 1 :] += (star / self.totals[x])[:, None] * star
            conductances[self._among_the_tail(stop)] += front[width:, width:]

    def solve(self, currents: Array) -> Array:
        """The values that these net currents give the elements and the ground, which stays at 0."""
        values = np.array(currents)
        columns = [
            (self.later[start:stop], self.conductances[start:stop])
            for start, stop in pairwise(self.starts)
        ]
        for x, (later, star) in enumerate(columns):
            values[x] /= self.totals[x]
            values[later] += star * values[x]
        values[self.n] = 0
        for x, (later, star) in reversed(list(enumerate(columns))):
            values[x] += _sum(star * values[later]) / self.totals[x]
        return values

    def resistances(self) -> tuple[Array, Array]:
        """The effective resistance across each link, and from each element to the ground.

        This is selected inversion (Takahashi, Fagan and Chen, 1973), restated for resistances.
        Taking them from covariances would cancel away a precise row's digits. An element is the
        mean of its later neighbours, in the shares p of their conductances, plus a noise of
        variance 1 / total. So, where i, j and k run over those neighbours,

            R(x, k) = 1 / total + sum of p[i] R(i, k) - sum of p[i] p[j] R(i, j) / 2.
        """
        across = np.zeros(len(self.later) + 1)
        for first, stop in reversed(list(pairwise(self.supernodes))):
            size, width = self.starts[first + 1] - self.starts[first] + 1, stop - first
            front, tail = np.zeros((size, size)), across[self._among_the_tail(stop)]
            front[width:, width:] = tail + tail.T
            for i, x in reversed(list(enumerate(range(first, stop)))):
                shares = self.conductances[self._column(x)] / self.totals[x]
                means = _sum(shares[:, None] * front[i + 1 :, i + 1 :])
                found = 1 / self.totals[x] + (means - _sum(shares * means) / 2)
                across[self._column(x)] = front[i, i + 1 :] = front[i + 1 :, i] = found
        return across[self.entries], across[[stop - 1 for stop in self.starts[1:]] + [-1]]

    def _column(self, x: int) -> slice:
        return slice(self.starts[x], self.starts[x + 1])

    def _among_the_tail(self, stop: int) -> Array:
        """Where the pairs are stored among the tail of the supernode that ends before `stop`."""
        tail = self.later[self._column(stop - 1)]
        return self._entries(tail[:, None], tail)

    def _entries(self, earlier: Array, later: Array) -> Array:
        """Where these pairs are stored. Any that are not in ascending order get one spare place."""
        found = self.codes.searchsorted(earlier.astype(np.int64) * (self.n + 1) + later)
        return np.where(earlier < later, found, len(self.codes))


def _sum(terms: Array) -> Array:
    """Add from the first to the last, which `sum` does not promise."""
    return terms.cumsum(axis=0)[-1]  # type: ignore[no-any-return]
