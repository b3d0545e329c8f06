"""From the measurements to their adjustment: the stages, and the noise that the errors go by.

Arrays with an entry for each set are in the order of the networks, until `_gathered`.
"""

import math

from .._base.lazy import Array, np
from .._base.progress import Progress
from .._graphs.rivals import Votes
from . import criterion
from .criterion import Noise
from .fit import Fit
from .measurements import Measurements
from .network import networks_of
from .results import AdjustmentCore, Estimates, Sets
from .snooping import Snooping

# Degrees of freedom: with which a set can be judged alone; with which others teach it nothing.
_SHOWS_ITS_NOISE, _KNOWS_ITS_NOISE = 8, 1000
# The rows that may be expected to lie at a wrong turn. On a grid of 60 × 60 that takes a noise of
# 24°, and the first regions slip at about 25°.
_DOUBTFUL_TURNS = 0.003


def adjusted(given: Measurements, significance: float) -> AdjustmentCore:
    if not significance:
        given.refuse_coarse_rows(True)
    progress = Progress()
    searches = [Snooping(network, significance, progress) for network in networks_of(given)]
    if significance:
        for search in searches:
            search.walk()
            search.judge()
        if given.sigma is None and searches:
            _judge_by_the_shared_noise(searches)
    for search in searches:
        search.finish()
    return _gathered(given, searches)


def _judge_by_the_shared_noise(searches: list[Snooping]) -> None:
    """Each set has been judged alone. Now the sets that are alike tell each other the noise."""
    squares, dof, least = np.hstack([(x.fit.squares, x.fit.dof, x.fit.least) for x in searches])
    if len(dof) == 1:
        return
    squares = np.where(dof > 0, np.maximum(squares, dof * least * least), 0)
    is_quiet, is_noisy = criterion.unlike_the_others(squares, dof)
    # A set is told what the others show, unless it plainly has a noise of its own. With few loops,
    # a noisy one may yet turn out to have blunders instead.
    own = np.array([squares, np.maximum(dof, 0)]) * ~(is_quiet | is_noisy)
    others = np.maximum(own.sum(axis=1, keepdims=True) - own, 0)
    others *= ~(is_quiet | (is_noisy & (dof >= _SHOWS_ITS_NOISE)))
    for search, (squares, dof) in zip(searches, _by_network(searches, others), strict=True):
        if dof.any() and search.fit.dof.min() < _KNOWS_ITS_NOISE:
            search.judge(Noise(np.zeros(len(dof), np.bool_), squares, dof))


def _noises(given: Measurements, squares: Array, dof: Array, least: Array) -> Array:
    """Per set, the noise that its errors go by."""
    if given.sigma is not None:
        return np.asarray(np.maximum(np.sqrt(squares / np.maximum(dof, 1)) * (dof > 0), least))
    is_alike = ~np.logical_or(
        *criterion.unlike_the_others(np.maximum(squares, dof * least**2), dof)
    )
    squares = np.where(is_alike, squares[is_alike & (dof > 0)].sum(), squares)
    dof = np.where(is_alike, dof[is_alike].sum(), dof)
    return np.maximum(np.sqrt(squares / np.where(dof > 0, dof, np.nan)), least)


def _may_have_slipped(fit: Fit, noises: Array, period: float) -> Array:
    """Per set, whether the noise round some loop may well exceed half a turn."""
    network = fit.network
    of_others = network.variances * (1 / fit.redundancy - 1)
    # One coarse row among precise ones may be at any turn, and moves nothing.
    variances = of_others + np.minimum(network.variances, of_others)
    with np.errstate(divide="ignore"):
        margins = period / 2 / (noises[network.set_of_row] * np.sqrt(variances))
    chances = criterion.special.erfc(margins / math.sqrt(2)) * network.on_loops(fit.kept)
    return np.asarray(network.width * network.totals(chances) > _DOUBTFUL_TURNS)


def _gathered(given: Measurements, searches: list[Snooping]) -> AdjustmentCore:
    """In the order of the user's keys, rows and sets."""
    (rows, width), keys = given.d.floats.shape, len(given.keys)
    kept, (scores, redundancy) = np.empty(rows, np.bool_), np.empty((2, rows))
    residuals, (values, remainders) = np.empty((rows, width)), np.empty((2, keys, width))
    errors, n_sets = np.zeros(keys), sum(len(search.network.sets) for search in searches)
    sets = Sets(*(np.empty(n_sets, kind) for kind in (np.int64, float, np.bool_, float)))
    scatter = np.hstack([np.empty((3, 0)), *(search.scatter for search in searches)])
    all_noises, votes = _noises(given, *scatter), Votes.none()

    for search, noises in zip(searches, _by_network(searches, all_noises), strict=True):
        network, fit, (squares, dof, _) = search.network, search.fit, search.scatter
        # Scores are in the deviations that the test went by.
        deviations = np.where(search.noise.is_known, fit.least, noises)
        scores[network.rows] = fit.scores / deviations[network.set_of_row]
        kept[network.rows], redundancy[network.rows] = fit.kept, fit.redundancy
        residuals[network.rows] = fit.residuals * network.signs
        values[network.keys], remainders[network.keys] = fit.values()
        scales = network.scales(squares, dof)
        is_confirmed = criterion.leaves_most_loops(search.blunders, dof, width)
        passed = (criterion.agrees_with_sigma(scales, dof) & is_confirmed) | (given.sigma is None)
        if given.period is not None:
            has_slipped = _may_have_slipped(fit, noises, given.period)
            noises, passed = np.where(has_slipped, np.inf, noises), passed & ~has_slipped
        noises, free = noises * search.widening, network.is_free
        spreads = np.sqrt(fit.of_values[free])
        errors[network.keys[free]] = noises[network.set_of_element[free]] * spreads
        found = network.dof(fit.kept), scales, passed, noises / network.units
        for column, part in zip(sets, found, strict=True):
            column[network.sets] = part
        own = search.votes
        votes = votes.followed_by(
            own._replace(wrong=network.rows[own.wrong], kept=network.rows[own.kept])
        )

    given.refuse_coarse_rows(kept)
    scale = sets.overall_scale()
    exact = all(search.fit.equations.is_exact for search in searches)
    estimates = Estimates(values, remainders, errors, residuals, scores, redundancy)
    return AdjustmentCore(given, kept, estimates, sets, votes, scale, exact)


def _by_network(searches: list[Snooping], per_set: Array) -> list[Array]:
    parts, start = [], 0
    for search in searches:
        parts.append(per_set[..., start : (start := start + len(search.network.sets))])
    return parts
