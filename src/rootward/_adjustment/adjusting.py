"""From the measurements to their adjustment: the stages, and the noise that the errors go by.

Arrays with an entry for each set are in the order of the networks, until `_gathered`.
"""

import math

from .._base.lazy import Array, np
from .._base.progress import Progress
from .._graphs.rivals import Votes
from . import criterion
from .criterion import Scatter
from .fit import Fit
from .fixed_values import Ruling, Trial, suspect_sets
from .measurements import Measurements
from .network import networks_of
from .results import AdjustmentCore, Estimates, SetResults, pooled, renumbered
from .snooping import NoisePrior, Snooping

# Degrees of freedom: with which a set can be judged alone; with which others teach it nothing.
_SHOWS_ITS_NOISE, _KNOWS_ITS_NOISE = 8, 1000
# The rows that may be expected to lie at a wrong turn. On a grid of 60 × 60 that takes a noise of
# 24°, and the first regions slip at about 25°.
_DOUBTFUL_TURNS = 0.003
# An account whose noise is greater by less than this differs only over rows near their limit, as in
# any large set. It is what the global test lets through at 20 degrees of freedom.
_ANOTHER_NOISE = 1.5


def adjusted(given: Measurements, significance: float) -> AdjustmentCore:
    """Find the blunders and the doubtful fixed values, and fit the rows that are kept."""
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
    first = _gathered(given, searches)
    if not significance or len(given.fixed) < 2 or not (is_suspect := suspect_sets(first)).any():
        return first
    trial = Trial(first, is_suspect, np.concatenate([x.network.keys for x in searches]).argsort())
    if (ruling := trial.judge(adjusted(trial.measurements, significance))) is None:
        return first
    for search in searches:
        if (is_revised := ruling.is_revised[search.network.sets]).any():
            search.overrule(ruling.kept[search.network.rows], is_revised)
    return _gathered(given, searches, ruling)


def _judge_by_the_shared_noise(searches: list[Snooping]) -> None:
    """Judge each set again, with the noise that the other sets show if they are like it."""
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
            search.judge(NoisePrior(np.zeros(len(dof), np.bool_), squares, dof))


def _noises(given: Measurements, squares: Array, dof: Array, least: Array) -> Array:
    """Per set, the noise that its errors go by. With no `sigma`, sets that are alike pool it."""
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
    # A row slips if its own noise, with that of what the others imply, exceeds half a turn.
    of_others = network.variances * (1 / fit.redundancy - 1)
    # One coarse row among precise ones may be at any turn, and moves nothing.
    variances = of_others + np.minimum(network.variances, of_others)
    with np.errstate(divide="ignore"):
        margins = period / 2 / (noises[network.set_of_row] * np.sqrt(variances))
    chances = criterion.special.erfc(margins / math.sqrt(2)) * network.on_loops(fit.kept)
    return np.asarray(network.width * network.totals(chances) > _DOUBTFUL_TURNS)


def _cautious_scatter(search: Snooping) -> Scatter:
    """Per set, the scatter that its errors go by.

    That is the kept rows' own, unless a plausible account keeps more rows, and shows clearly more
    noise: than `sigma`, or if the kept rows have failed the global test, than their scale.
    """
    network, scatter, noisiest = search.network, search.scatter, search.noisiest
    if not (keeps_more := noisiest.dof > scatter.dof).any():
        return scatter
    scales = network.scales(scatter.squares, scatter.dof)
    scales[criterion.passes_global_test(scales, scatter.dof)] = 1
    factors = network.scales(noisiest.squares, noisiest.dof) / scales
    is_in_doubt = keeps_more & (factors > _ANOTHER_NOISE)
    is_in_doubt &= ~criterion.passes_global_test(factors, noisiest.dof)
    return Scatter(*np.where(is_in_doubt, noisiest, scatter))


def _widening(fit: Fit, cautious: Scatter) -> Array | float:
    """Per set, a factor on its errors, for dropped rows that `cautious` counts as noise.

    The fit's variances allow for the loss of ordinary rows, each with one part of the chi-square.
    These rows were chosen for having more, and move the values by so much more.
    """
    (squares, dof, least), kept_dof = cautious, fit.network.dof(fit.kept)
    if not (is_trimmed := kept_dof < dof).any():
        return 1
    lost_parts = dof * (1 - fit.squares / np.maximum(squares, least**2 * 1e-12))  # never 0 / 0
    variances = (kept_dof + lost_parts * is_trimmed) / np.maximum(dof, 1)
    return np.asarray(np.sqrt(np.maximum(variances, 1)))


def _set_results(search: Snooping, cautious: Scatter, noises: Array) -> SetResults:
    """Give a network's sets their verdicts, and the final factor in their errors."""
    network, fit, given = search.network, search.fit, search.network.given
    squares, dof, _ = search.scatter
    scales = network.scales(squares, dof)
    passed = criterion.passes_global_test(scales, dof) & (cautious.dof == dof)
    passed |= given.sigma is None
    if given.period is not None:
        has_slipped = _may_have_slipped(fit, noises, given.period)
        noises, passed = np.where(has_slipped, np.inf, noises), passed & ~has_slipped
    factors = noises * _widening(fit, cautious) / network.units
    return SetResults(network.dof(fit.kept), scales, passed, factors, search.scale_of_all_rows)


def _gathered(
    given: Measurements, searches: list[Snooping], ruling: Ruling | None = None
) -> AdjustmentCore:
    """Collect the networks' results, in the order of the user's keys, rows and sets."""
    (rows, width), keys = given.d.floats.shape, len(given.keys)
    kept, (scores, redundancy) = np.empty(rows, np.bool_), np.empty((2, rows))
    residuals, (values, remainders) = np.empty((rows, width)), np.empty((2, keys, width))
    errors, n_sets = np.zeros(keys), sum(len(search.network.sets) for search in searches)
    sets = SetResults(*(np.empty(n_sets, kind) for kind in (np.int64, float, bool, float, float)))
    scatters, votes = list(map(_cautious_scatter, searches)), Votes.none()
    all_noises = _by_network(searches, _noises(given, *np.hstack([np.empty((3, 0)), *scatters])))

    for search, cautious, noises in zip(searches, scatters, all_noises, strict=True):
        network, fit, free = search.network, search.fit, search.network.is_free
        # Scores are in the deviations that the test went by.
        deviations = np.where(search.noise.is_known, fit.least, noises)
        scores[network.rows] = fit.scores / deviations[network.set_of_row]
        kept[network.rows], redundancy[network.rows] = fit.kept, fit.redundancy
        residuals[network.rows] = fit.residuals * network.signs
        values[network.keys], remainders[network.keys] = fit.values()
        own = _set_results(search, cautious, noises)
        for column, part in zip(sets, own, strict=True):
            column[network.sets] = part
        noises = (own.noise * network.units)[network.set_of_element[free]]
        errors[network.keys[free]] = noises * np.sqrt(fit.of_values[free])
        votes = votes.followed_by(renumbered(search.votes, network.rows))

    given.refuse_coarse_rows(kept)
    implied = np.full((len(given.fixed), width), np.nan)
    if ruling is not None:
        implied, votes, sets.passed[ruling.is_revised] = ruling.implied, ruling.votes, False
    exact = all(search.fit.equations.is_exact for search in searches)
    estimates = Estimates(values, remainders, errors, residuals, scores, redundancy, implied)
    return AdjustmentCore(given, kept, estimates, sets, votes, pooled(sets.scale, sets.dof), exact)


def _by_network(searches: list[Snooping], per_set: Array) -> list[Array]:
    """Split an array whose last axis runs over all the sets."""
    parts, start = [], 0
    for search in searches:
        parts.append(per_set[..., start : (start := start + len(search.network.sets))])
    return parts
