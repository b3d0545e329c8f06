"""Networks of noisy measurements with planted blunders, and their fit by dense linear algebra."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import Delaunay


class Survey(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    d: np.ndarray
    sigma: np.ndarray
    truth: np.ndarray
    is_blunder: np.ndarray

    def found(self, wrong):
        """The shares of the blunders and of the good rows that are among these rows."""
        hits = self.is_blunder[wrong].sum()
        return hits / max(self.is_blunder.sum(), 1), (len(wrong) - hits) / (~self.is_blunder).sum()


def grid(*sides):
    points = np.arange(np.prod(sides)).reshape(sides)
    return [
        np.concatenate([np.delete(points, end, axis).ravel() for axis in range(len(sides))])
        for end in (-1, 0)
    ]


def triangulated(positions):
    corners = Delaunay(positions).simplices
    sides = np.concatenate([corners[:, [0, 1]], corners[:, [1, 2]], corners[:, [0, 2]]])
    return np.unique(np.sort(sides), axis=0).T


def measured(ends, seed, share=0.02, sizes=(6, 15), sigmas=(1.0,), spread=100):
    """In a shuffled order. `sizes` bound the blunders, in their rows' own standard deviations."""
    draws = np.random.default_rng(seed)
    a, b = np.asarray(ends)[:, draws.permutation(len(ends[0]))]
    truth = draws.uniform(0, spread, max(a.max(), b.max()) + 1)
    sigma, is_blunder = draws.choice(sigmas, len(a)), draws.random(len(a)) < share
    blunders = draws.uniform(*sizes, len(a)) * draws.choice([-1, 1], len(a))
    errors = sigma * np.where(is_blunder, blunders, draws.normal(size=len(a)))
    return Survey(a, b, truth[b] - truth[a] + errors, sigma, truth, is_blunder)


def levelling_network(seed):
    """400 points, three classes of line, and 2% blunders of 8-30 sigma; and six fixed heights."""
    positions = np.random.default_rng([seed, 1]).random((400, 2))
    survey = measured(triangulated(positions), seed, 0.02, (8, 30), (0.001, 0.003, 0.01))
    return survey, {point: survey.truth[point] for point in range(6)}, positions


def dense_fit(n, a, b, d, sigma, kept, fixed):
    """Values, their variances, residuals, and the residuals' variances. `fixed` is a dict."""
    design = np.zeros((len(a), n))
    np.add.at(design, (np.arange(len(a)), b), 1)
    np.add.at(design, (np.arange(len(a)), a), -1)
    values, free = np.zeros((n, *d.shape[1:])), [x for x in range(n) if x not in fixed]
    for x, value in fixed.items():
        values[x] = value
    weighted = design[:, free].T * (kept / sigma**2)
    covariances = np.zeros((n, n))
    covariances[np.ix_(free, free)] = np.linalg.inv(weighted @ design[:, free])
    values[free] = covariances[np.ix_(free, free)] @ weighted @ (d - design @ values)
    of_fits = np.einsum("ij,jk,ik->i", design, covariances, design, optimize=True)
    return (
        values,
        covariances.diagonal(),
        d - design @ values,
        sigma**2 + np.where(kept, -1, 1) * of_fits,
    )


def random_survey(keys, loops, blunders, seed, noise=1.0, sizes=(8, 30)):
    """A random tree with `loops` more rows, of which so many are off by `sizes`. Sigma is 1."""
    draws = np.random.default_rng([seed, keys, loops, blunders])
    a = np.append(np.arange(1, keys), draws.integers(0, keys, loops))
    others = (a[keys - 1 :] + draws.integers(1, keys, loops)) % keys
    b = np.append(draws.integers(0, np.arange(1, keys)), others)
    return with_blunders((a, b), blunders, draws, noise, sizes)


def with_blunders(ends, blunders, draws, noise=1.0, sizes=(8, 30)):
    """These rows in a shuffled order, of which just so many are off by `sizes`. Sigma is 1."""
    a, b = np.array(ends)[:, draws.permutation(len(ends[0]))]
    keys = max(a.max(), b.max()) + 1
    truth, is_blunder = draws.uniform(0, 100, keys), draws.permutation(len(a)) < blunders
    sizes = draws.uniform(*sizes, len(a)) * draws.choice([-1, 1], len(a))
    errors = np.where(is_blunder, sizes, draws.normal(0, noise, len(a)))
    return Survey(a, b, truth[b] - truth[a] + errors, np.ones(len(a)), truth, is_blunder)


def side_by_side(surveys):
    """One table with a set for each, whose keys follow those of the one before."""
    firsts = np.cumsum([0] + [len(survey.truth) for survey in surveys[:-1]])
    moved = [x._replace(a=x.a + k, b=x.b + k) for x, k in zip(surveys, firsts, strict=True)]
    return Survey(*map(np.concatenate, zip(*moved, strict=True)))


def dense_baarda(a, b, d, sigma):
    """The textbook's test at 0.001, for one set of the keys 0..n-1: values, errors and wrong rows.

    Of rows that score alike it drops the latest.
    """
    design = np.zeros((len(a), max(a.max(), b.max()) + 1))
    design[np.arange(len(a)), b], design[np.arange(len(a)), a] = 1 / sigma, -1 / sigma
    design, d, rows, wrong = design[:, 1:], d / sigma, np.arange(len(a)), []
    while True:
        inverse = np.linalg.inv(design.T @ design)
        values = inverse @ (design.T @ d)
        redundancy = 1 - (design @ inverse * design).sum(axis=1)
        scores = np.abs(d - design @ values) / np.sqrt(np.maximum(redundancy, 1e-9))
        if scores.max() <= 3.2905:
            return values, np.sqrt(inverse.diagonal()), np.array(wrong, int)
        worst = np.flatnonzero(scores > scores.max() * (1 - 1e-9))[-1]
        wrong.append(rows[worst])
        design, d, rows = (np.delete(x, worst, axis=0) for x in (design, d, rows))


def blamed(found):
    """The wrong rows and their rivals."""
    return {*found.wrong.tolist(), *(x for row in found.wrong for x in found.rivals(row).tolist())}


def fixed_values(surveys, off=0):
    """Two to five true values for each of some surveys, as their keys are `side_by_side`.

    In each, one key with three rows or more is so much off. Also gives those keys.
    """
    draws, fixed, firsts, start = np.random.default_rng(len(surveys)), {}, [], 0
    for place, (a, b, _, _, truth, _) in enumerate(surveys):
        first = draws.choice(np.flatnonzero(np.bincount(np.append(a, b)) >= 3))
        others = draws.permutation(np.delete(np.arange(len(truth)), first))[: 1 + place % 4]
        fixed |= {int(start + key): truth[key] for key in (first, *others)}
        fixed[start + first] += off * draws.choice([-1, 1])
        firsts.append(start + first)
        start += len(truth)
    return fixed, np.array(firsts)


def coverage(found, truth):
    """The share of the 95% intervals that hold the truth, where no key is fixed."""
    truth, firsts = truth[found.keys], np.unique(found.labels, return_index=True)[1]
    misses = np.abs(found.values - (truth - truth[firsts][found.labels]))
    return np.mean(np.delete(misses <= 1.96 * found.errors, firsts))
