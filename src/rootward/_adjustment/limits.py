"""How large a score may be before its row is called wrong. Limits are in the units of `d`."""

import numpy as np
from scipy import special  # type: ignore[import-untyped]

from .._base.lazy import Array
from .fit import Fit

_CLEARLY_MORE = 0.05  # the level of the global test, as is usual in geodesy
# Where rows scatter more than `sigma` says, it still counts as this many degrees of freedom. With
# none, a blunder of 600 deviations could pass in a network of two loops.
_TRUST_IN_SIGMA = 2


def by_the_median(fit: Fit, scores: Array, significance: float) -> Array:
    """For the noise that the median score shows, which blunders cannot raise far."""
    network = fit.network
    counts = network.shows_noise.copy()
    counts[network.bridges(fit.kept).rows] = False  # These score 0 whatever the noise.
    median = np.median(scores[counts]) if counts.any() else np.inf
    typical = median / special.chdtri(network.width, 0.5) ** 0.5
    noise = max(typical, network.least_noise(fit.kept))
    return np.full(network.rows, noise * special.chdtri(network.width, significance) ** 0.5)


def by_sigma(fit: Fit, scores: Array, significance: float) -> Array:
    """For the noise that `sigma` states, however the rows scatter."""
    critical = special.chdtri(fit.network.width, significance) ** 0.5
    return np.full(fit.network.rows, fit.network.least_noise(fit.kept) * critical)


def by_the_other_rows(fit: Fit, scores: Array, significance: float) -> Array:
    """The test proper. No row counts towards the noise that it is judged by.

    If the other kept rows agree with `sigma`, this is Baarda's test. If they do not, or there is no
    `sigma`, it is Student's, which allows for a noise that is only estimated.
    """
    network, width = fit.network, fit.network.width
    critical = special.chdtri(width, significance)
    # Dropping the tail of the good rows has left only this share of their mean square.
    untrimmed = special.chdtr(width + 2, critical) / (1 - significance)
    least, limits = network.least_noise(fit.kept), np.full(network.rows, np.inf)
    all_freedom, all_squares = fit.degrees_of_freedom(), fit.chi_square()
    for rows, own_share in (fit.kept, 1), (~fit.kept, 0):
        freedom = all_freedom - own_share * width
        squares = (all_squares - np.square(own_share * scores[rows])) / untrimmed
        if network.given.sigma is None:
            limits[rows] = _student(np.maximum(squares, 0), freedom, width, significance)
        else:
            pooled = np.maximum(squares, 0) + _TRUST_IN_SIGMA * least**2
            wider = _student(pooled, freedom + _TRUST_IN_SIGMA, width, significance)
            limits[rows] = np.where(scatters_more(squares / least**2, freedom), wider, 0)
    return np.asarray(np.maximum(limits, least * critical**0.5))


def scatters_more(chi_square: Array | float, freedom: int) -> Array | bool:
    """The global test: whether rows scatter clearly more than their `sigma` says."""
    return freedom > 0 and chi_square > special.chdtri(freedom, _CLEARLY_MORE)


def _student(squares: Array, freedom: int, width: int, significance: float) -> Array:
    """A good row's share of its own and the others' squares together has a beta distribution."""
    others = special.betaincinv(freedom / 2, width / 2, significance) if freedom > 0 else 0
    return np.sqrt(squares * (1 / others - 1)) if others else np.full(len(squares), np.inf)
