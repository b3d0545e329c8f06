"""The measurements as networks, in an order that owes nothing to that of the input.

Keys are taken in their own order, each row runs from its lesser key, and rows are sorted by their
keys and numbers. So shuffling the rows, or turning some round, gives the very same networks.

A network is one large set, or several small ones of like size that are worked on side by side. No
set affects another. In each, the keys that are not fitted become one element, its *ground*. A chain
between two fixed keys is then a loop like any other, and the normal equations have one solution.
"""

from collections.abc import Iterator
from itertools import pairwise

from .._base.lazy import Array, np
from .._base.threads import cached_property
from .._connected import labels_from_pairs
from .._graphs.forests import RootedForest, on_loops
from .._graphs.reproducible import scramble
from .._tables.key_order import key_ranks
from .measurements import Measurements
from .readings import to_exact

SMALL = 4096  # rows. Smaller sets share a network, and can afford exact variances in every round.
_BATCH = 1 << 15  # rows of small sets in one network, which then stays in the cache
_FLOATS_TELL_APART = 2.0**40  # Below this size, floats are fine enough to sort any readings by.
_SWEEPS = 10  # of relaxation after each merge. With none, a grid slips at 22° of noise and not 25°.


class Network:
    """One or more sets, with the rows and the elements of each together.

    Attributes
    ----------
    key_a, key_b : per row, its lesser and its greater element
    a, b : the same, but with its set's ground for an element that is not fitted
    signs, d : per row, -1 if it was turned round and otherwise 1; its numbers as it now runs
    starts, grounds, unknowns : per set, its first row, its ground, and its count of fitted keys
    units, variances : per set, its least sigma; per row, its variance in that unit
    """

    def __init__(self, given: Measurements, keys: Array, rows: Array, elements: Array) -> None:
        """Take the user's `keys` and `rows`, in order. `elements` has each key's place here."""
        self.given, self.keys, self.rows, self.n = given, keys, rows, len(keys)
        ends = elements[given.a[rows]], elements[given.b[rows]]
        self.width, self.is_free = given.d.floats.shape[1], given.is_free[keys]
        self.signs = _signs(*ends, given.d.floats[rows])
        self.d = given.d.floats[rows] * self.signs
        self.key_a, self.key_b = np.minimum(*ends), np.maximum(*ends)

        labels = given.labels[keys]
        is_first = np.ones(self.n, np.bool_)
        is_first[1:] = labels[1:] != labels[:-1]
        firsts, self.set_of_element = is_first.nonzero()[0], is_first.cumsum(dtype=np.int64) - 1
        self.sets, self.set_of_row = labels[firsts], self.set_of_element[self.key_a]
        self.starts = self.key_a.searchsorted(firsts)
        self.unknowns = np.add.reduceat(self.is_free, firsts, dtype=np.int64)
        places = np.arange(self.n, dtype=np.int32)
        self.grounds = np.minimum.reduceat(np.where(self.is_free, self.n, places), firsts)
        merged = np.where(self.is_free, places, self.grounds[self.set_of_element])
        self.a, self.b = merged[self.key_a], merged[self.key_b]

        sigma = given.deviations[rows]
        self.units = np.minimum.reduceat(sigma, self.starts)
        self.variances = (sigma / self.units[self.set_of_row]) ** 2
        # A row of 0 from a key to itself, as on a matrix's diagonal, measures nothing.
        self.measures = (self.key_a != self.key_b) | self.d.any(axis=1)

    def totals(self, per_row: Array) -> Array:
        """Per set, the sum over its rows."""
        return np.add.reduceat(per_row, self.starts, dtype=np.float64)

    def maxima(self, per_row: Array) -> Array:
        """Per set, the greatest of its rows."""
        return np.maximum.reduceat(per_row, self.starts)

    def dof(self, kept: Array) -> Array:
        """Per set, the degrees of freedom that these rows leave."""
        return np.asarray((self.totals(self.measures & kept) - self.unknowns) * self.width)

    def scales(self, squares: Array, dof: Array) -> Array:
        """The noise that the rows show, over that which `sigma` states; 1 if they show none."""
        return np.where(dof > 0, np.sqrt(squares / np.maximum(dof, 1)) / self.units, 1)

    def along_rows(self, values: Array) -> Array:
        """Per row, the value at its end less that at its start."""
        return np.asarray(values.take(self.b, axis=0) - values.take(self.a, axis=0))

    def at_elements(self, per_row: Array) -> Array:
        """The sum over each element's rows."""
        return np.bincount(self.a, per_row, self.n) + np.bincount(self.b, per_row, self.n)

    def on_loops(self, kept: Array) -> Array:
        """Flag the kept rows that lie on a loop of kept rows."""
        return on_loops(self.n, self.a, self.b, kept)

    @cached_property
    def is_checked(self) -> Array:
        """Per row, whether it lies on a loop while all the rows are kept."""
        return self.on_loops(np.ones(len(self.rows), np.bool_))

    @cached_property
    def distrust(self) -> Array:
        """Per row, how readily it goes, among rows that nothing else tells apart."""
        return np.where(self.given.is_coarse[self.rows], np.inf, self.variances)

    @cached_property
    def evidence(self) -> Array:
        """Per row, how much it says about the noise, from 0 to 1.

        With no `sigma`, a table that lists its rows twice, either way round, must not seem to have
        loops that close exactly. If each reading of a pair is there k times, it counts as 1 / k.
        """
        is_new_pair = (self.key_a[1:] != self.key_a[:-1]) | (self.key_b[1:] != self.key_b[:-1])
        if self.given.sigma is not None or is_new_pair.all():
            return np.asarray(self.measures, np.float64)
        readings = np.diff(_readings(self.given, self.rows, self.signs), axis=1)
        is_new_reading = np.append(True, is_new_pair | readings.any(axis=0))
        readings = is_new_reading.cumsum() - 1
        is_new_pair = np.append(True, is_new_pair)
        copies = np.minimum.reduceat(np.bincount(readings), readings[is_new_pair])
        return np.asarray(self.measures / copies[is_new_pair.cumsum() - 1])

    def random_draws(self, rows: Array, draw: int = 0) -> Array:
        """Draw a number in [0, 1) for each of these rows, which owes nothing to other sets."""
        places = rows - self.starts[self.set_of_row[rows]]
        return np.asarray(scramble(places.astype(np.uint64) + np.uint64(draw << 32)) / 2**32)

    def nearest_turns(self, differences: Array) -> Array:
        """What to take from each to bring it within half a period of zero."""
        assert self.given.period
        return np.asarray(self.given.period * np.rint(differences / self.given.period))


def networks_of(given: Measurements) -> Iterator[Network]:
    """Sort the measurements into networks, those of the smallest sets first."""
    if not len(given.a):
        return
    row_sets = given.labels[given.a]
    row_counts, key_counts = np.bincount(row_sets), np.bincount(given.labels)
    sets = row_counts.argsort(kind="stable")
    components = sets.argsort().astype(np.int32)[given.labels]
    keys = np.lexsort((key_ranks(given.keys, components, len(sets)), components))
    elements = np.empty(len(keys), np.int32)
    elements[keys] = np.arange(len(keys))
    rows = _sorted_rows(given, elements[given.a], elements[given.b])
    if len(sets) == 1:
        yield Network(given, keys, rows, elements)
        return
    sizes = row_counts[sets]
    row_stops, key_stops = np.append(0, sizes.cumsum()), np.append(0, key_counts[sets].cumsum())
    # Sets share a network while their sizes have one bit length, and a batch is not full.
    is_like_the_last = (np.diff(np.frexp(sizes)[1]) == 0) & (np.diff(row_stops[1:] // _BATCH) == 0)
    firsts = np.flatnonzero(~is_like_the_last | (sizes[1:] >= SMALL)) + 1
    for first, stop in pairwise([0, *firsts, len(sets)]):
        own_keys = keys[key_stops[first] : key_stops[stop]]
        elements[own_keys] -= key_stops[first]
        yield Network(given, own_keys, rows[row_stops[first] : row_stops[stop]], elements)


def _sorted_rows(given: Measurements, a: Array, b: Array) -> Array:
    """Order the rows by their elements, then by their readings, then by their sigma."""
    pairs = np.minimum(a, b).astype(np.int64) * len(given.keys) + np.maximum(a, b)
    rows = pairs.argsort(kind="stable")
    pairs = pairs[rows]
    if not (is_repeat := pairs[1:] == pairs[:-1]).any():
        return rows
    is_parallel = np.append(is_repeat, False) | np.append(False, is_repeat)
    tied = rows[is_parallel]
    readings = _readings(given, tied, _signs(a[tied], b[tied], given.d.floats[tied]))
    sigmas = [] if given.sigma is None else [given.sigma[tied]]
    rows[is_parallel] = tied[np.lexsort((*sigmas, *readings, pairs[is_parallel]))]
    return rows


def _signs(a: Array, b: Array, d: Array) -> Array:
    """A column of -1 for the rows that are turned round, and 1 for the others."""
    return np.where((a > b) | ((a == b) & (d[:, 0] < 0)), -1, 1)[:, None]


def _readings(given: Measurements, rows: Array, signs: Array) -> Array:
    """Keys for `lexsort` that tell apart these rows' values of `d`."""
    d = given.d.floats[rows] * signs
    if np.abs(d).max() < _FLOATS_TELL_APART or given.d.cells.dtype == np.float64:
        # Readings that differ by whole turns are equal, to the 12 digits that floats leave sure.
        return (d if given.period is None else np.round(d / given.period % 1, 12) % 1).T
    exact = to_exact(given.d.cells[rows]) * signs
    if given.period is not None:
        exact %= to_exact(given.period)
    return np.array([np.unique(column, return_inverse=True)[1] for column in exact.T])


def merged_phases(network: Network, d: Array, period: float) -> Array:
    """Find first values under a period, by merging regions (as in Jenkinson, 2003).

    Values along a spanning tree will not do. Two neighbours may be far apart in it, and the noise
    on the way then adds up to half a turn. Here each region joins the neighbour that its rows agree
    on best, shifted by their circular mean. Longer borders average more rows. After each round the
    regions relax, so that no misfit is locked into a seam.
    """
    values, region = np.zeros((network.n, network.width)), np.arange(network.n, dtype=np.int32)
    rows, count = np.flatnonzero(network.a != network.b), network.n
    # Ties are broken as if at random, or else a grid's regions would be long strips.
    jitter, weights = 1 + network.random_draws(np.arange(len(d))) / 1000, network.variances**-0.5
    while len(rows):  # Each round halves the number of regions, at the least.
        a, b = network.a[rows], network.b[rows]
        low, high = np.minimum(region[a], region[b]), np.maximum(region[a], region[b])
        codes = low.astype(np.int64) * count + high
        _, firsts, border_of_row = np.unique(codes, return_index=True, return_inverse=True)
        low, high = low[firsts], high[firsts]

        # Each row votes, as an arrow, for how far the higher region should shift from the lower.
        misfits = (d[rows] - (values[b] - values[a])) % period
        misfits[region[a] > region[b]] *= -1
        votes = np.zeros((len(firsts), network.width), complex)
        np.add.at(votes, border_of_row, weights[rows, None] * np.exp(2j * np.pi * misfits / period))

        agreement, best = np.abs(votes).sum(axis=1) * jitter[rows[firsts]], np.zeros(count)
        for side in low, high:
            np.maximum.at(best, side, agreement)
        chosen = (agreement == best[low]) | (agreement == best[high])
        forest = RootedForest.spanning(count, low[chosen], high[chosen])
        turns = np.angle(votes[chosen]) / (2 * np.pi)
        values += period * np.column_stack([forest.heights(x) for x in turns.T])[region]
        labels = labels_from_pairs(count, low[chosen], high[chosen]).astype(np.int32)
        region, count = labels[region], int(labels.max()) + 1
        is_merging = np.bincount(network.set_of_row[rows], minlength=len(network.sets)) > 0
        is_inside = (region[network.a] == region[network.b]) & is_merging[network.set_of_row]
        for _ in range(_SWEEPS):
            values += _relaxation(
                network, d - network.along_rows(values), weights * is_inside, period
            )
        rows = rows[region[a] != region[b]]
    values -= values[network.grounds[network.set_of_element]]
    return np.asarray(values * network.is_free[:, None])


def _relaxation(network: Network, misfits: Array, weights: Array, period: float) -> Array:
    """Shifts that take each element half way to the circular mean of what its rows say."""
    shifts = np.empty((network.n, network.width))
    for coordinate, angles in enumerate(misfits.T * (2 * np.pi / period)):
        sines = weights * np.sin(angles)
        across = np.bincount(network.b, sines, network.n) - np.bincount(network.a, sines, network.n)
        shifts[:, coordinate] = np.arctan2(across, network.at_elements(weights * np.cos(angles)))
    return shifts * (period / (4 * np.pi))
