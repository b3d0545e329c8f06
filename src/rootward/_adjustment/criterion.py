"""Blunders, or more noise than was stated? The one model that decides, and the tests that follow.

Dropping the worst row, again and again, splits a set's chi-square into independent parts: the
dropped rows' scores, and what is left. A point on that *path* says that the rows dropped so far are
blunders, and that the others are normal noise. The most probable point and noise win.

- The noise is as stated with probability `_STATED`. Otherwise its factor is unknown.
- The rate of blunders is unknown, with a beta prior.
- That factor, and a blunder's size in standard deviations, are log-normal with a flat tail.
  Blunders that are a clear minority may instead have a log-normal of their own.

The figures were set by hand, so that bench/test_adjustment.py meets both of its aims: to find what
Baarda's test finds where `sigma` is right, and to drop few rows where it is a third of the truth.
"""

import math
from functools import cache
from typing import NamedTuple

from .._base.lazy import Array, LazyModule, np

special = LazyModule("scipy.special")

LEVEL = 0.001  # of the test that a set passes, and that its noise is like the others'
_STATED = 0.68
_RATE = 2, 3.3
_ALIKE = 0.001  # the weight of blunders that have a size of their own
_LEAST_SPREAD = 0.15  # of the logarithms of their sizes


class _LogNormal(NamedTuple):
    median: float
    spread: float  # of the logarithm
    tail: float  # the density that any logarithm has besides

    def log_density(self, logarithms: Array, blur: Array | float = 0) -> Array:
        """`blur` is the variance with which they were measured."""
        variance, distances = self.spread**2 + blur, logarithms - math.log(self.median)
        peak = np.exp(distances * distances / (-2 * variance)) / np.sqrt(2 * math.pi * variance)
        return np.asarray(np.log(peak + self.tail))


_BLUNDER = _LogNormal(20, 0.5, 0.015)
_TOO_SMALL = _LogNormal(2.2, 0.3, 1e-4)  # the factor by which a wrong `sigma` is so
_UNLIKE = _LogNormal(2.2, 0.3, 0.01)  # the same for a noise that was only taken from other sets


class Point(NamedTuple):
    """Per set, what the kept rows come to."""

    squares: Array
    dof: Array
    least: Array


class Drops(NamedTuple):
    """Rows that left on the way to a point, as they were just before."""

    sets: Array
    scores: Array
    redundancy: Array
    rivals: Array  # how many rows would have done as well, the row itself included
    evidence: Array


class Noise(NamedTuple):
    """Per set, what is believed of its noise apart from its own rows."""

    is_known: Array  # It is the fit's `least`, and the other two do not matter.
    squares: Array
    dof: Array


def most_probable(
    points: list[Point],
    drops: list[Drops],
    checked: Array,
    width: int,
    stated: Array,
    is_sigma: bool,
) -> tuple[Array, Array]:
    """Per set: whether the noise is as stated, and the point up to which drops were blunders.

    `checked` counts the rows that lie on a loop. Where `stated` is NaN, nothing is.
    """
    sets, scores, redundancy, rivals, evidence = map(np.concatenate, zip(*drops, strict=True))
    squares, dof, least = np.array(points).swapaxes(0, 1)
    rounds = np.repeat(np.arange(len(points)), [len(each.sets) for each in drops])

    def so_far(terms: Array) -> Array:
        """Per point and set, the sum over the rows that have been dropped."""
        sums = np.bincount(rounds * len(checked) + sets, terms * evidence, dof.size)
        return sums.reshape(dof.shape).cumsum(axis=0, dtype=np.float64)

    logarithms, count = np.log(scores), so_far(np.ones(1))
    sizes = logarithms - np.log(redundancy) / 2
    sphere = math.log(2) + width / 2 * math.log(math.pi) - math.lgamma(width / 2)
    common = special.betaln(_RATE[0] + count, _RATE[1] + checked - count)
    common -= so_far(sphere + width * logarithms)

    with np.errstate(all="ignore"):
        alike = _alike(count, so_far(sizes), so_far(sizes * sizes), 3 * count * width <= dof)
        as_stated = np.maximum(so_far(_BLUNDER.log_density(sizes - np.log(stated)[sets])), alike)
        # Only this side gains by rivals. On the other, the choice of the worst rows has already
        # flattered the estimate of the noise.
        as_stated += so_far(np.log(rivals))
        as_stated -= squares / stated / stated / 2 + dof * np.log(math.sqrt(2 * math.pi) * stated)

        # The normal likelihood, integrated over the logarithm of the noise.
        squares = np.maximum(squares, dof * least * least)
        noises = np.log(squares / dof) / 2
        unknown = special.gammaln(dof / 2) - dof / 2 * np.log(math.pi * squares) - math.log(2)
        factors = np.fmin(noises - np.log(stated), math.inf)
        unknown += (_TOO_SMALL if is_sigma else _UNLIKE).log_density(factors, 0.5 / dof)
        for point, stop in enumerate(np.cumsum([len(each.sets) for each in drops])):
            densities = _BLUNDER.log_density(sizes[:stop] - noises[point, sets[:stop]])
            usual = np.bincount(sets[:stop], densities * evidence[:stop], len(checked))
            unknown[point] += np.maximum(usual, alike[point])
    as_stated = np.fmax(as_stated + common + math.log(_STATED), -math.inf)
    # A `sigma` is not believed against most rows, nor other sets' noise against most loops.
    is_credible = 2 * count <= checked if is_sigma else leaves_most_loops(count, dof, width)
    as_stated = np.where(is_credible, as_stated, -math.inf)
    # A few rows can always be found that agree closely, so most loops must be left to show a noise.
    is_shown = (dof > 0) & (dof >= count * width)
    unknown = np.where(is_shown, unknown + common + math.log(1 - _STATED), -math.inf)
    is_stated = as_stated.max(axis=0) > unknown.max(axis=0)
    return is_stated, np.where(is_stated, as_stated.argmax(axis=0), unknown.argmax(axis=0))


def leaves_most_loops(dropped: Array, dof: Array, width: int) -> Array:
    """Whether the kept rows still show the noise: a few can always be found that agree closely.

    One blunder is taken at its word, since a network of one loop has no other way to show it.
    """
    return np.asarray((dropped <= 1) | (dof >= dropped * width))


def _alike(count: Array, sums: Array, squares: Array, is_minority: Array) -> Array:
    """The log density of logarithms under their own normal, less Schwarz's price for fitting it."""
    variances = np.maximum(squares / count - (sums / count) ** 2, _LEAST_SPREAD**2)
    fitted = -count / 2 * np.log(2 * math.pi * math.e * variances) - np.log(count / _ALIKE)
    return np.where(is_minority & (count > 0), fitted, -math.inf)


@cache
def critical_score(width: int, significance: float) -> float:
    """Baarda's test: a good row's squared score has a chi-square distribution."""
    return float(special.chdtri(width, significance) ** 0.5)


def students_ratio(dof: Array, width: int, significance: float) -> Array:
    """How many times the others' squares a good row's may be. Its share has a beta distribution."""
    shares = special.betaincinv(np.maximum(dof, 0.01) / 2, width / 2, significance)
    return np.asarray(1 / np.maximum(shares, 1e-150) - 1)


def agrees_with_sigma(scales: Array, dof: Array) -> Array:
    """The global test."""
    chi_squares = np.minimum(scales, 1e100) ** 2 * dof
    return np.asarray(special.chdtrc(np.maximum(dof, 1), chi_squares) >= LEVEL)


def unlike_the_others(squares: Array, dof: Array) -> tuple[Array, Array]:
    """Per set, whether it is clearly quieter than the typical set, and whether clearly noisier."""
    shown = np.flatnonzero(dof > 0)
    is_quiet, is_noisy = np.zeros((2, len(dof)), np.bool_)
    if len(shown) > 1:
        squares, dof = squares[shown], dof[shown]
        variances = squares / special.chdtri(dof, 0.5)  # as often too high as too low
        order = variances.argsort()
        typical = variances[order[dof[order].cumsum().searchsorted(dof.sum() / 2)]]
        with np.errstate(over="ignore"):
            chances = special.fdtr(dof, dof.sum(), np.minimum(squares / dof / typical, 1e100))
        is_quiet[shown], is_noisy[shown] = chances < LEVEL / 2, chances > 1 - LEVEL / 2
    return is_quiet, is_noisy
