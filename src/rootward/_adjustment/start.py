"""A first choice of rows that no gross blunder has swayed.

Least squares spreads a blunder over its neighbours, and several together can hide one another. The
repair ignores a blunder's size, and counts only how many rows agree. It needs a tolerance, which
comes from the misclosures of short loops, since those depend on no fit.
"""

import numpy as np
from scipy import special  # type: ignore[import-untyped]

from .. import _repair
from .._base.lazy import Array
from ..solution import solve
from .fit import Fit, in_a_group
from .network import Network
from .phases import merged_phases

# The tolerance, in standard deviations. Good rows almost never break it, as a loop's rows share
# their slack.
_DEVIATIONS = 3
_COARSE_ROWS = 0.9  # It is for this quantile of sigma, since one tolerance must serve all the rows.
_LOOPS = 200  # enough to know the noise within a fifth
# The quantile of misclosures that is used, which three bad loops in four cannot move far.
_CLEAN_LOOPS = 0.25
_ARCS_A_ROW = 20  # a bound on the searches for loops, where those are long
_SMALL_NETWORK = 10_000  # One with fewer rows may search as long as one with this many.
_SHARE_OF_A_TURN = 1 / 24  # With more slack, short loops could hide a whole turn.
_MOST_UNWRAPPINGS = 4  # Rows across a false seam of one turn come back in the second or third.


def robust_start(network: Network, noise: float | None = None) -> Fit:
    """`noise` is how far a row of variance 1 scatters. By default it is estimated."""
    everything, d = np.ones(network.rows, np.bool_), network.d
    if network.given.period is not None:
        phases = merged_phases(network, network.given.period)
        d = d - network.nearest_turns(d - (phases[network.b] - phases[network.a]))
    fit = Fit.along_a_tree(network, everything, d)
    if not network.shows_noise.any():
        return fit
    if noise is None:
        noise = max(_noise_of_loops(network), network.least_noise(_ordinary_rows(network)))
    tolerance = _DEVIATIONS * noise * float(np.quantile(network.variances, _COARSE_ROWS)) ** 0.5
    if network.given.period is not None:
        tolerance = min(tolerance, _SHARE_OF_A_TURN * network.given.period)
    # The repair knows no period, so each row is taken to the turn nearest to the present values.
    for _ in range(_MOST_UNWRAPPINGS):
        group, claims = in_a_group(fit.d, tolerance)
        kept = solve(network.n, network.a, network.b, claims, group).repair().kept
        repaired = Fit.along_a_tree(network, kept, fit.d).roughly_fitted()
        fit = repaired.with_nearest_turns()
        if np.array_equal(fit.d, repaired.d):
            break
    return fit


def _ordinary_rows(network: Network) -> Array:
    """The smaller half, which no huge number that stands for "unknown" is among."""
    sizes = np.abs(network.d).max(axis=1)
    return np.asarray(sizes <= np.median(sizes[network.is_checked]))


def _noise_of_loops(network: Network) -> float:
    """How far a row of variance 1 scatters, by the shortest loops through some of the rows."""
    candidates = np.flatnonzero(network.shows_noise)
    graph = _repair.adjacency(network.n, network.a, network.b, candidates)
    chains, work = _repair.Chains(*graph, network.rows), 0
    misclosures = []
    for row in np.random.RandomState(0).permutation(candidates)[:_LOOPS]:
        chain = chains.shortest(int(network.b[row]), int(network.a[row]), int(row)) or []
        steps = np.array([row, *chain])  # A row that is walked backwards is complemented.
        rows, signs = np.maximum(steps, ~steps), np.where(steps < 0, -1.0, 1.0)
        gap = signs @ network.d[rows]
        gap -= network.nearest_turns(gap)
        misclosures.append(np.hypot.reduce(np.abs(gap)) / network.variances[rows].sum() ** 0.5)
        work += chains.work
        if work > _ARCS_A_ROW * max(network.rows, _SMALL_NETWORK):
            break
    expected = special.chdtri(network.width, 1 - _CLEAN_LOOPS) ** 0.5
    return float(np.quantile(misclosures, _CLEAN_LOOPS, method="lower") / expected)
