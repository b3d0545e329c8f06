"""Blunders, or more noise than was stated? The one model that decides, and the tests that follow.

Dropping the worst row, again and again, splits a set's chi-square into independent parts: the
dropped rows' scores, and what is left. A point on that *path* says that the rows dropped so far are
blunders, and that the others are normal noise. An *account* of the set is a point and a noise.

- The noise is as stated with probability `_STATED`. Otherwise its factor is unknown.
- The rate of blunders is unknown, with a beta prior.
- That factor, and a blunder's size in standard deviations, are log-normal with a flat tail.
  Blunders that are a clear minority may instead have a log-normal of their own.

The most probable account chooses the rows. Any other that it does not beat by `_CLEAR_ODDS` is
still plausible, and the errors must cover it.

The priors and those odds were set by hand, against the aims in bench/test_adjustment.py.
"""

import math
from functools import cache
from typing import NamedTuple

from .._base.lazy import Array, LazyModule, np

special = LazyModule("scipy.special")

LEVEL = 0.001  # of the test that a set passes, and that its noise is like the others': Baarda's
_STATED = 0.75
_RATE = 1, 12  # the parameters of the beta prior: one row in 13, but most often none
_OWN_SIZE = 0.001  # the prior weight of blunders that have a size of their own
_LEAST_SPREAD = 0.15  # of the logarithms of their sizes
_CLEAR_ODDS = 50


class _LogNormal(NamedTuple):
    """A prior for a size: log-normal, with a flat tail so that no size is ruled out."""

    median: float
    spread: float  # of the logarithm
    tail: float  # the density that any logarithm has besides

    def log_density(self, logarithms: Array, error_variance: Array | float = 0) -> Array:
        """The log density of these logarithms, which were measured with errors of that variance."""
        variance, distances = self.spread**2 + error_variance, logarithms - math.log(self.median)
        peak = np.exp(distances * distances / (-2 * variance)) / np.sqrt(2 * math.pi * variance)
        return np.asarray(np.log(peak + self.tail))


_BLUNDER = _LogNormal(20, 0.5, 0.08)
_TOO_SMALL = _LogNormal(2.5, 0.7, 0.003)  # the factor by which a wrong `sigma` is so
_UNLIKE = _LogNormal(2.2, 0.3, 0.01)  # the same for a noise that was only taken from other sets


class Scatter(NamedTuple):
    """Per set, the kept rows' chi-square, its degrees of freedom, and the least noise there is."""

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


class Accounts(NamedTuple):
    """Per set, the most probable account, and the noisiest one that is still plausible."""

    is_stated: Array
    point: Array
    noisiest: Scatter  # with no degree of freedom if only the stated noise is plausible


class WeighedPath:
    """The points of a walk, weighed. Its log probabilities are per point and set.

    `checked` counts each set's rows that lie on a loop, and `width` the coordinates.
    """

    def __init__(
        self, points: list[Scatter], drops: list[Drops], checked: Array, width: int
    ) -> None:
        self.points, self.checked = Scatter(*np.array(points).swapaxes(0, 1)), checked
        self.drops = Drops(*map(np.concatenate, zip(*drops, strict=True)))
        self._drops_a_round = [len(each.sets) for each in drops]
        rounds = np.repeat(np.arange(len(points)), self._drops_a_round)
        self._cells = rounds * len(checked) + self.drops.sets
        log_scores, count = np.log(self.drops.scores), self._so_far(1)
        # A blunder of size x, in its row's own standard deviations, scores x √redundancy.
        self.count, self.log_sizes = count, log_scores - np.log(self.drops.redundancy) / 2

        # The chance that just these rows are blunders, integrated over the rate.
        self._choice = special.betaln(_RATE[0] + count, _RATE[1] + checked - count)
        # The priors are densities of log |x|. Dividing by the unit sphere's area and by |x|^width
        # makes them densities of the vector x, as the normal one is.
        log_sphere = math.log(2) + width / 2 * math.log(math.pi) - math.lgamma(width / 2)
        self._choice -= self._so_far(log_sphere + width * log_scores)
        # Each blunder uses up a loop. A few rows can always be found that agree closely, so the
        # kept ones show their noise only while they have at least half of the loops.
        self._shows_noise = self.points.dof >= count * width
        self._is_clear_minority = self.points.dof >= 3 * count * width

    def accounts(self, stated: Array, is_sigma: bool) -> Accounts:
        """Weigh the accounts. `stated` is the noise by `sigma` or by other sets, or else NaN."""
        with np.errstate(all="ignore"):
            own_size = self._sizes_of_their_own()
            as_stated = self._with_stated_noise(stated, own_size)
            unknown = self._with_unknown_noise(
                stated, own_size, _TOO_SMALL if is_sigma else _UNLIKE
            )
        # A `sigma` is not believed against most rows, nor other sets' noise against most loops.
        # One blunder is let through, since a set of one loop has no other way to show it.
        is_credible = self._shows_noise | (self.count <= 1)
        if is_sigma:
            is_credible = 2 * self.count <= self.checked
        as_stated = np.where(is_credible, np.fmax(as_stated, -math.inf), -math.inf)
        unknown = np.where(self._shows_noise & (self.points.dof > 0), unknown, -math.inf)

        is_stated = as_stated.max(axis=0) > unknown.max(axis=0)
        winners = np.where(is_stated, as_stated, unknown)
        is_plausible = unknown > winners.max(axis=0) - math.log(_CLEAR_ODDS)
        earliest = is_plausible.argmax(axis=0), np.arange(len(stated))
        noisiest = Scatter(*(column[earliest] * is_plausible[earliest] for column in self.points))
        return Accounts(is_stated, winners.argmax(axis=0), noisiest)

    def _with_stated_noise(self, stated: Array, own_size: Array) -> Array:
        """The log probability of the rows, if the noise is as stated."""
        squares, dof, _ = self.points
        in_deviations = self.log_sizes - np.log(stated)[self.drops.sets]
        blunders = np.maximum(self._so_far(_BLUNDER.log_density(in_deviations)), own_size)
        # Only this side gains by rivals. On the other, the choice of the worst rows has already
        # flattered the estimate of the noise.
        blunders += self._so_far(np.log(self.drops.rivals))
        kept = -squares / stated / stated / 2 - dof * np.log(math.sqrt(2 * math.pi) * stated)
        return np.asarray(math.log(_STATED) + self._choice + blunders + kept)

    def _with_unknown_noise(self, stated: Array, own_size: Array, factor: _LogNormal) -> Array:
        """The log probability of the rows, if the noise is an unknown factor above that stated."""
        (squares, dof, least), drops = self.points, self.drops
        squares = np.maximum(squares, dof * least * least)
        log_noises = np.log(squares / dof) / 2  # each estimated with a variance of 1 / (2 dof)
        # Integrated over log(noise), the normal likelihood is Γ(dof/2) / (2 (π squares)^(dof/2)).
        kept = special.gammaln(dof / 2) - dof / 2 * np.log(math.pi * squares) - math.log(2)
        # Where nothing is stated, only the prior's flat tail counts.
        kept += factor.log_density(np.fmin(log_noises - np.log(stated), math.inf), 0.5 / dof)
        blunders = np.empty(dof.shape)
        for point, stop in enumerate(np.cumsum(self._drops_a_round)):
            sets = drops.sets[:stop]
            densities = _BLUNDER.log_density(self.log_sizes[:stop] - log_noises[point, sets])
            blunders[point] = np.bincount(sets, densities * drops.evidence[:stop], len(stated))
        blunders = np.maximum(blunders, own_size)
        return np.asarray(math.log(1 - _STATED) + self._choice + blunders + kept)

    def _sizes_of_their_own(self) -> Array:
        """The log density of the blunders' log sizes under a normal that is fitted to them."""
        count, means = self.count, self._so_far(self.log_sizes) / self.count
        variances = np.maximum(self._so_far(self.log_sizes**2) / count - means**2, _LEAST_SPREAD**2)
        # Schwarz's criterion charges log(count) / 2 for each of the two parameters.
        fitted = -count / 2 * np.log(2 * math.pi * math.e * variances) - np.log(count / _OWN_SIZE)
        return np.where(self._is_clear_minority & (count > 0), fitted, -math.inf)

    def _so_far(self, terms: Array | float) -> Array:
        """Per point and set, the sum of a term for each row that has been dropped."""
        sums = np.bincount(self._cells, terms * self.drops.evidence, self.points.dof.size)
        return sums.reshape(self.points.dof.shape).cumsum(axis=0, dtype=np.float64)


@cache
def critical_score(width: int, significance: float) -> float:
    """The greatest score that passes Baarda's test. A good row's square is a chi-square."""
    return float(special.chdtri(width, significance) ** 0.5)


def students_ratio(dof: Array, width: int, significance: float) -> Array:
    """How many times the others' squares a good row's may be. Its share has a beta distribution."""
    # The two floors keep it finite where there is no degree of freedom.
    shares = special.betaincinv(np.maximum(dof, 0.01) / 2, width / 2, significance)
    return np.asarray(1 / np.maximum(shares, 1e-150) - 1)


def passes_global_test(scales: Array, dof: Array) -> Array:
    """Per set, whether chance explains a scale so far above 1, by the chi-square test."""
    chi_squares = np.minimum(scales, 1e100) ** 2 * dof  # which must not overflow
    return np.asarray(special.chdtrc(np.maximum(dof, 1), chi_squares) >= LEVEL)


def unlike_the_others(squares: Array, dof: Array) -> tuple[Array, Array]:
    """Per set, whether it is clearly quieter than the typical set, and whether clearly noisier."""
    shown = np.flatnonzero(dof > 0)
    is_quiet, is_noisy = np.zeros((2, len(dof)), np.bool_)
    if len(shown) > 1:
        squares, dof = squares[shown], dof[shown]
        variances = squares / special.chdtri(dof, 0.5)  # as often too high as too low
        order = variances.argsort()
        # Their median, weighted by the degrees of freedom; and Fisher's test against that.
        typical = variances[order[dof[order].cumsum().searchsorted(dof.sum() / 2)]]
        with np.errstate(over="ignore"):
            chances = special.fdtr(dof, dof.sum(), np.minimum(squares / dof / typical, 1e100))
        is_quiet[shown], is_noisy[shown] = chances < LEVEL / 2, chances > 1 - LEVEL / 2
    return is_quiet, is_noisy
