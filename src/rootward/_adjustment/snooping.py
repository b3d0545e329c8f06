"""Choosing the rows to keep, by rounds of Baarda's data snooping (1968) from a robust start.

A round scores every row against the others. It drops the rows that fail and are the worst in their
neighbourhood, and takes back those that now pass. The first rounds take the noise from the median
score, so that blunders cannot hide by raising it. The later ones use the test proper.

Invariant: the kept rows connect the network, so every key keeps a value.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._base.lazy import Array
from .._repair.forests import confirmed_first, spanning_rows
from . import limits
from .fit import Fit
from .network import Network
from .solvers import Variances
from .start import robust_start

_MOST_ROUNDS = 40  # for each test. Planted grids settle in under ten, and very uneven ones in 30.
_MOST_DROPS = 6  # A row that keeps failing when it is taken back stays out after this many.
_SMALL = 3000  # rows, up to which every round can afford its own variances
_UNEVEN = 30**2  # Beyond this ratio of variances, dropping a row can change its neighbours' vastly.
_FEW_LOOPS = 100  # Among more, a few blunders cannot move the median.
# A clear blunder scores this many times the limit. Where `sigma` is merely too small, some dropped
# row lies just beyond the limit.
_CLEAR = 2
_REACH = 3  # A blunder's score shows in a neighbour's by at most about this times its share there.

_Test = Callable[[Fit, Array, float], Array]


def choose_rows(
    network: Network, order: Array | None, significance: float
) -> tuple[Fit, Variances]:
    """The final fit. `order` is for the factor, or None if there is none."""
    if not significance or not network.is_checked.any():
        return _with_every_row(network).fitted(order)
    rounds = _Rounds(robust_start(network), order, significance)
    rounds.run(limits.by_the_median)
    rounds.run(limits.by_the_other_rows)
    if rounds.are_variances_stale:
        rounds.renew_variances()
        rounds.run(limits.by_the_other_rows)
    rounds = _believing_sigma(rounds) or rounds
    rounds.keep(_without_the_lightest_rivals(network, rounds.fit.kept))
    if rounds.are_variances_stale:
        rounds.renew_variances()
    return rounds.fit, rounds.variances


def _believing_sigma(doubting: "_Rounds") -> "_Rounds | None":
    """A choice by `sigma` alone, if the rows scatter more only because of a few clear blunders.

    In a small network those lie on most of the loops, and so raise even the median.
    """
    network, significance = doubting.network, doubting.significance
    loops = network.rows - (network.n - 1)
    if network.given.sigma is None or loops > _FEW_LOOPS or not _scatters_more(doubting.fit):
        return None
    rounds = _Rounds(robust_start(network, network.unit), doubting.order, significance)
    rounds.run(limits.by_sigma)
    fit, scores = rounds.fit, rounds.fit.scores(rounds.variances)
    are_clear = (scores > _CLEAR * limits.by_sigma(fit, scores, significance))[~fit.kept]
    are_few = 2 * len(are_clear) <= loops
    return rounds if are_few and are_clear.all() and not _scatters_more(fit) else None


def _scatters_more(fit: Fit) -> bool:
    chi_square = fit.chi_square() / fit.network.unit**2
    return bool(limits.scatters_more(chi_square, fit.degrees_of_freedom()))


def _with_every_row(network: Network) -> Fit:
    """Only a period needs a start, which tells each row its turn."""
    everything = np.ones(network.rows, np.bool_)
    d = network.d if network.given.period is None else robust_start(network).d
    return Fit.along_a_tree(network, everything, d)


class _Rounds:
    """Variances cost most, and dropping a row changes only its neighbours', and those a little.

    So a large network's rounds go on with the old ones, until they are renewed.
    """

    def __init__(self, start: Fit, order: Array | None, significance: float) -> None:
        self.network, self.order, self.significance = start.network, order, significance
        self.fit, self.variances = start.fitted(order)
        self.are_variances_stale = False
        self.always_renews = self.network.rows <= _SMALL or self.network.variances.max() > _UNEVEN

    def renew_variances(self) -> None:
        self.fit, self.variances = self.fit.fitted(self.order)
        self.are_variances_stale = False

    def keep(self, kept: Array) -> None:
        if not np.array_equal(kept, self.fit.kept):
            self.fit = replace(self.fit, kept=kept)
            if self.always_renews:
                self.renew_variances()
            else:
                self.fit, self.are_variances_stale = self.fit.roughly_fitted(), True

    def run(self, test: _Test) -> None:
        """Until every kept row passes the test, and every dropped one fails it."""
        draws, drops = np.random.RandomState(0), np.zeros(self.network.rows, np.int8)
        for _ in range(_MOST_ROUNDS):
            fit = self.fit = self.fit.with_nearest_turns()
            scores = fit.scores(self.variances)
            excess = scores - test(fit, scores, self.significance)
            leaving = _worst_nearby(fit, scores, excess)
            returning = np.flatnonzero(~fit.kept & (excess <= 0) & (drops < _MOST_DROPS))
            if not leaving.any() and not len(returning):
                return
            # Two rows may each pass alone and fail together. They would leave and return in step
            # for ever, so from its second time out, a row returns on the toss of a coin.
            returning = returning[(drops[returning] < 2) | (draws.rand(len(returning)) < 0.5)]
            drops += leaving
            kept = fit.kept & ~leaving
            kept[returning] = True
            self.keep(_reconnected(self.network, kept, scores))


def _worst_nearby(fit: Fit, scores: Array, excess: Array) -> Array:
    """Flags for the kept rows that fail, and not merely because a worse one shares an element."""
    network = fit.network
    rows = np.flatnonzero(fit.kept & (excess > 0))
    rows = rows[np.argsort(scores[rows], kind="stable")]
    weights = fit.kept / network.variances
    totals = np.bincount(network.a, weights, network.n) + np.bincount(network.b, weights, network.n)
    worst_place = np.zeros(network.n, np.intp)
    for end in network.a, network.b:
        np.maximum.at(worst_place, end[rows], np.arange(len(rows)))
    is_own_fault = np.zeros(network.rows, np.bool_)
    is_own_fault[rows] = True
    for end in network.a, network.b:
        worst = rows[worst_place[end[rows]]]
        # At a hub each row has little say, so all its blunders can go in one round.
        share = np.maximum(weights[worst], weights[rows]) / totals[end[rows]]
        is_own_fault[rows] &= (worst == rows) | (excess[rows] > _REACH * share * scores[worst])
    return is_own_fault


def _reconnected(network: Network, kept: Array, scores: Array) -> Array:
    """With the best rows back that it takes to connect the network."""
    dropped = np.flatnonzero(~kept)
    dropped = dropped[np.argsort(scores[dropped], kind="stable")]
    return kept | _spanning(network, np.concatenate([np.flatnonzero(kept), dropped]))


def _without_the_lightest_rivals(network: Network, kept: Array) -> Array:
    """No test can tell rivals apart. As in a repair, the lightest goes, or else the latest."""
    by_trust = np.argsort(network.variances, kind="stable")
    confirmed, order = confirmed_first(network.n, network.a, network.b, kept, by_trust)
    return confirmed | _spanning(network, order)


def _spanning(network: Network, order: Array) -> Array:
    """Flags for the rows that join two sets when they are taken in this order."""
    flags = np.zeros(network.rows, np.bool_)
    flags[spanning_rows(network.n, network.a, network.b, order)] = True
    return flags
