"""Seeded tables whose wrong rows are known, for the tests and the benchmarks."""

from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.sparse import coo_array, csgraph
from scipy.sparse.linalg import splu
from scipy.spatial import Delaunay


class Table(NamedTuple):
    n: int
    a: Any
    b: Any
    d: Any
    faulty: Any = None  # per row
    truth: Any = None  # per element

    @property
    def columns(self):
        return self[:4]

    @property
    def rows(self):
        return list(zip(*(np.asarray(column).tolist() for column in self[1:4]), strict=True))

    def shuffled(self, seed):
        """The same rows in another order."""
        order = np.random.default_rng([seed, 4]).permutation(len(self.a))
        rows = [None if column is None else np.asarray(column)[order] for column in self[1:5]]
        return Table(self.n, *rows, self.truth)

    def precision_and_recall(self, wrong):
        hits = self.faulty[wrong].sum()
        return hits / len(wrong), hits / self.faulty.sum()


def random_graph(n, rows, seed=0):
    return n, *np.random.default_rng([seed, 1]).integers(0, n, (2, rows))


def grid(side, seed=0):
    """Its rows are shuffled."""
    cells = np.arange(side**2).reshape(side, side)
    across, down = [cells[:, :-1], cells[:, 1:]], [cells[:-1], cells[1:]]
    pairs = np.hstack([np.reshape(across, (2, -1)), np.reshape(down, (2, -1))])
    return side**2, *np.random.default_rng([seed, 2]).permutation(pairs, axis=1)


def self_loops(rows):
    return rows, np.arange(rows), np.arange(rows)


def ring(rows):
    return rows, np.arange(rows), np.roll(np.arange(rows), 1)


def wheel(rows):
    n, rim, next_on_rim = ring(rows // 2)
    return n + 1, np.r_[rim, np.full(n, n)], np.r_[next_on_rim, rim]


def two_hubs(rows):
    return rows // 2 + 2, np.arange(rows) % 2, np.arange(rows) // 2 + 2


def many_sets(rows):
    n, a, b = random_graph(4, rows)
    return n * (rows // 10), a + n * (np.arange(rows) // 10), b + n * (np.arange(rows) // 10)


# For each hard shape, its graph of so many rows, and the share of them to corrupt.
SHAPES = {
    "self-loops": (self_loops, 0.01),
    "one pair repeated": (lambda rows: random_graph(2, rows), 0.01),
    "many small sets": (many_sets, 0.01),
    "a hub": (wheel, 0.01),
    "two hubs": (two_hubs, 0.01),
    "one ring": (ring, 0.01),
    "pure noise": (lambda rows: random_graph(rows // 4, rows), 1),
}


def integers(graph, share, modulus=None, seed=0):
    (n, a, b), rng = graph, np.random.default_rng(seed)
    truth, faulty = rng.integers(0, modulus or 10**6, n), rng.random(len(a)) < share
    d = truth[b] - truth[a] + faulty * rng.integers(1, modulus or 1000, len(a))
    return Table(n, a, b, d % modulus if modulus else d, faulty, truth)


def levelling(n, share, seed=0):
    """Heights in metres on a triangulation, with 1 mm of noise and blunders of 30 to 300 mm."""
    rng = np.random.default_rng(seed)
    corners = Delaunay(rng.random((n, 2))).simplices
    sides = np.sort(np.vstack([corners[:, :2], corners[:, 1:], corners[:, ::2]]), axis=1)
    a, b = rng.permutation(np.unique(sides, axis=0)).T
    truth, faulty = rng.uniform(0, 500, n), rng.random(len(a)) < share
    blunders = rng.choice([-0.03, 0.03], len(a)) * 10 ** rng.random(len(a))
    d = truth[b] - truth[a] + rng.normal(0, 0.001, len(a)) + faulty * blunders
    return Table(n, a, b, d, faulty, truth)


def tiles(side, share=0.03, seed=0):
    """Offsets between neighbouring images, with noise of 0.3 and mismatches of 15 to 60."""
    (n, a, b), rng = grid(side, seed), np.random.default_rng(seed)
    truth = 900 * np.stack(divmod(np.arange(n), side), axis=1) + rng.uniform(-20, 20, (n, 2))
    faulty, angles = rng.random(len(a)) < share, rng.uniform(0, 2 * np.pi, len(a))
    slips = np.stack([np.cos(angles), np.sin(angles)], axis=1) * rng.uniform(15, 60, (len(a), 1))
    d = truth[b] - truth[a] + rng.normal(0, 0.3, slips.shape) + faulty[:, None] * slips
    return Table(n, a, b, d, faulty, truth)


def exchange_rates(seed=0, currencies=25, rows=150):
    """Rates as text of 4 to 6 digits. Three have a slipped point, swapped digits or a wrong one."""
    rng = np.random.default_rng(seed)
    truth = 10 ** rng.uniform(-1, 3, currencies)
    a, b = rng.permutation(np.triu_indices(currencies, 1), axis=1)[:, :rows]
    digits = rng.integers(4, 7, rows)
    d = [f"{rate:.{count - 1}e}" for rate, count in zip(truth[b] / truth[a], digits, strict=True)]
    swappable = [row for row, text in enumerate(d) if "0" != text[2] != text[0]]
    slipped, swapped, mistyped = typos = rng.choice(swappable, 3, replace=False)
    d[slipped] = repr(float(d[slipped]) * 10)
    d[swapped] = f"{d[swapped][2]}.{d[swapped][0]}{d[swapped][3:]}"
    d[mistyped] = f"{d[mistyped][:2]}{int(d[mistyped][2]) - 1}{d[mistyped][3:]}"
    return Table(currencies, a, b, d, np.isin(np.arange(rows), typos), truth)


def survey(graph, blunders, share=0.01, seed=0):
    """Unit noise, and blunders of either sign whose sizes lie between the two `blunders`."""
    (n, a, b), rng = graph, np.random.default_rng(seed)
    truth, faulty = rng.uniform(0, 1000, n), rng.random(len(a)) < share
    slips = rng.choice([-1, 1], len(a)) * rng.uniform(*blunders, len(a))
    d = truth[b] - truth[a] + rng.normal(0, 1, len(a)) + faulty * slips
    return Table(n, a, b, d, faulty, truth)


def sparse_survey(rows, seed=0):
    """So few loops, and so long, that many a blunder fits in their slack. For `Real(5)`."""
    return survey(random_graph(rows * 77 // 100, rows, seed), (50, 500), seed=seed)


def noisy_grid(side, seed=0):
    """For `Real(5)`."""
    return survey(grid(side, seed), (30, 100), seed=seed)


def strip(n):
    """Each frame of a film is matched to the next, and to the one after that."""
    frames = np.arange(n - 2)
    return n, np.r_[frames, frames], np.r_[frames + 1, frames + 2]


def terrain(side, noise, seed=0):
    """A phase image in radians, whose hills rise by up to 1.5 a pixel: true, and as measured."""
    rng = np.random.default_rng(seed)
    hills = gaussian_filter(rng.normal(size=(side, side)), 12)
    hills *= 1.5 / np.abs(np.gradient(hills)).max()
    phase = hills + rng.normal(0, noise, hills.shape)
    return phase, np.angle(np.exp(1j * phase))


def share_unwrapped_wrongly(phase, unwrapped):
    turns = np.rint((unwrapped - phase) / (2 * np.pi))
    return np.mean(turns != np.median(turns))


def reads(sites, count, seed=0):
    """A haplotype, and reads of it or its complement: each `{site: (allele, chance of error)}`."""
    rng = np.random.default_rng(seed)
    truth, found = rng.integers(0, 2, sites), []
    for start in rng.integers(0, sites - 3, count).tolist():
        errors, copy = 10 ** -rng.uniform(0.4, 2.5, 4), rng.integers(2)
        alleles = truth[start : start + 4] ^ copy ^ (rng.random(4) < errors)
        found.append(dict(enumerate(zip(alleles.tolist(), errors.tolist(), strict=True), start)))
    return truth, found


BEST_CUTS = {"G11": 564, "G14": 3064, "G18": 992}


def max_cut(data, name):
    """For `Mod(2)`. The cut is the number of rows that claim 1, less the number dropped."""
    a, b, signs = np.loadtxt(data / "max-cut" / f"{name}.txt", int, skiprows=1).T
    return Table(max(a.max(), b.max()), a - 1, b - 1, (signs > 0).astype(int))


def free_energies(data):
    """For `Real(0.101)`, under which 11 rows must go."""
    path = data / "tables" / "free-energies.csv"
    a, b, d = np.loadtxt(path, str, delimiter=",", skiprows=1, usecols=(0, 1, 3)).T
    keys, ends = np.unique([a, b], return_inverse=True)
    return Table(len(keys), *ends.reshape(2, -1), d.astype(float))


SIGNED_MINIMA = {
    "highlandtribes.txt": 7,
    "cloister.txt": 34,
    "congress.txt": 18,
    "soc-sign-bitcoinalpha.csv": 1098,
}
REFERENDUM, REFERENDUM_BEST_KNOWN = "twitterreferendum.txt.xz", 11_474


def signed_network(data, name):
    """For `Mod(2)`: 1 is a hostile link."""
    separator = "," if name.endswith(".csv") else None
    a, b, signs = np.loadtxt(data / "signed-graphs" / name, int, delimiter=separator).T[:3]
    return Table(max(a.max(), b.max()) + 1, a, b, (signs < 0).astype(int))


def incidence(n, a, b):
    """The matrix that takes values to `values[b] - values[a]`."""
    rows = np.tile(np.arange(len(a)), 2)
    return coo_array((np.repeat([-1.0, 1.0], len(a)), (rows, np.r_[a, b])), (len(a), n)).tocsr()


def least_squares(n, a, b, d):
    """By SciPy's direct solver, with 0 at each set's lowest element."""
    matrix = incidence(n, a, b)
    labels = csgraph.connected_components(matrix.T @ matrix)[1]
    free = np.setdiff1d(np.arange(n), np.unique(labels, return_index=True)[1])
    values, matrix = np.zeros((n, *np.shape(d)[1:])), matrix[:, free]
    if len(free):
        values[free] = splu((matrix.T @ matrix).tocsc()).solve(matrix.T @ d)
    return values
