"""The measurements as a graph with one known element, the ground.

Every fixed key becomes the ground, element 0, and so does the first key of each set that has no
fixed one. The graph is then connected, a chain between two fixed keys is a loop like any other, and
the normal equations have one solution.

It is also an electrical network, in which a row's variance is its resistance. The variance of the
fitted difference between two elements is the effective resistance between them.
"""

from functools import cached_property

import numpy as np

from .._base.lazy import Array
from .._clustering.labelling import labels_from_pairs
from .._columns.results import first_places
from .._repair.forests import Bridges, on_loops
from .measurements import Measurements

GROUND = 0

_ROUNDING = 16 * 2.0**-52  # of a float's size: its own rounding, with room for what loops add up
_FLOAT32_STEP = 2.0**-23  # of its size: a float32 has 23 bits after the point
_LEAST_NOISE = 2.0**-400  # where every number is 0: scores divide by it, and its square is a float
_FIRST_LOOK = 99  # rows, which rule out most numbers of decimals before all the rows are read


class Network:
    """`variances` are in units of `unit` squared, so that the least of them is 1."""

    def __init__(self, given: Measurements) -> None:
        self.given = given
        self.labels = labels_from_pairs(len(given.keys), given.a, given.b)
        is_ground = np.zeros(len(given.keys), np.bool_)
        first_keys = first_places(self.labels)
        is_ground[first_keys] = True
        is_ground[first_keys[self.labels[given.fixed]]] = False
        is_ground[given.fixed] = True
        self.element_of_key = np.where(is_ground, GROUND, np.cumsum(~is_ground)).astype(np.int32)
        self.n = int(self.element_of_key.max(initial=GROUND)) + 1
        self.a, self.b = self.element_of_key[given.a], self.element_of_key[given.b]
        self.rows, self.width = given.d.shape
        self.is_diagonal = (given.a == given.b) & ~given.d.any(axis=1)  # These measure nothing.

        # A key's value is its element's, plus this.
        self.known = np.zeros((len(given.keys), self.width))
        self.known[given.fixed] = given.fixed_values
        self.d = given.d - (self.known[given.b] - self.known[given.a])

        sigma = np.ones(self.rows) if given.sigma is None else given.sigma
        self.unit = float(sigma.min()) if self.rows else 1.0
        self.variances = (sigma / self.unit) ** 2

    def bridges(self, kept: Array) -> Bridges:
        return Bridges(self.n, self.a, self.b, kept)

    @cached_property
    def is_checked(self) -> Array:
        """Per row, whether it lies on a loop."""
        return on_loops(self.n, self.a, self.b, np.ones(self.rows, np.bool_))

    @cached_property
    def shows_noise(self) -> Array:
        """Per row, whether its loops say how noisy the rows are.

        A row that is listed twice, either way round, closes exactly whatever the noise. So does a
        matrix's diagonal. Those count once, and not at all.
        """
        a, b, d = self.given.a, self.given.b, self.given.d
        turned = np.where((a > b)[:, None], -d, d)
        if self.given.period is not None:
            turned = np.round(turned / self.given.period % 1, 12) % 1
        pairs = np.minimum(a, b).astype(np.int64) * len(self.given.keys) + np.maximum(a, b)
        order = np.lexsort((*turned.T, pairs))
        repeats = (np.diff(pairs[order]) == 0) & ~np.diff(turned[order], axis=0).any(axis=1)
        is_distinct = ~self.is_diagonal
        is_distinct[order[1:][repeats]] = False
        return on_loops(self.n, self.a, self.b, is_distinct)

    def nearest_turns(self, differences: Array) -> Array:
        """What to take from each to bring it within half a period of zero."""
        period = self.given.period
        return (
            np.zeros_like(differences) if period is None else period * np.rint(differences / period)
        )

    def least_noise(self, kept: Array) -> float:
        """The least that a row of variance 1 may be taken to scatter, in the units of `d`.

        With no `sigma`, numbers that were rounded are at least as noisy as rounding made them. If
        most loops then close exactly, the others must not pass for blunders.
        """
        d = self.given.d[kept & self.is_checked]
        largest = max(np.abs(d).max(initial=0), np.abs(self.known).max(initial=0))
        of_floats = _ROUNDING * max(largest, self.given.period or 0) or _LEAST_NOISE
        if self.given.sigma is None or not self.rows:
            step = max(self._last_digit, _FLOAT32_STEP * largest if self._fits_float32 else 0)
            return max(of_floats, step / 12**0.5)  # as for uniform errors of rounding
        return max(of_floats / float(np.median(self.variances)) ** 0.5, self.unit)

    @cached_property
    def _last_digit(self) -> float:
        """The unit, up to 1, to which all of `d` is rounded; 0 if it takes over nine decimals."""
        for decimals in range(10):
            if all(_is_whole(d * 10**decimals) for d in (self.given.d[:_FIRST_LOOK], self.given.d)):
                return 10.0**-decimals
        return 0

    @cached_property
    def _fits_float32(self) -> bool:
        with np.errstate(over="ignore"):
            return np.array_equal(self.given.d.astype(np.float32), self.given.d)


def _is_whole(numbers: Array) -> bool:
    """But for the rounding of a float32, where that is too small to pass for a further digit."""
    rounding = np.minimum(_FLOAT32_STEP * np.abs(numbers), 0.01)
    return bool((np.abs(numbers - numbers.round()) <= rounding).all())
