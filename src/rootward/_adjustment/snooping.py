"""Choosing a network's rows by Baarda's data snooping (1968).

1. `walk` drops the worst rows, round after round, whatever the noise may be.
2. `judge` goes back to the point of that path which criterion.py finds the most probable, and so
   learns which noise to believe. It then *settles*: rows that fail the test leave, and rows that
   pass return. An element that most of its rows would put elsewhere is moved there.

A set's rows are chosen just as they would be if it were alone in its network.
"""

import math
from typing import NamedTuple

from .._base.lazy import Array, np
from .._base.progress import Progress
from .._graphs.forests import Bridges, RootedForest, confirmed_first, on_loops, spanning_rows
from .._graphs.rivals import Votes, count_votes
from . import criterion
from .criterion import Drops, Scatter, WeighedPath
from .fit import Fit
from .network import Network

_MOST_ROUNDS = 400  # A path takes about 64 + 32 ln(dof / 64) of them to its very end.
_PACE = 32  # One row a round would be quadratic, so a set may lose one for so many loops.
_REACH = 3  # A blunder's score shows in a neighbour's by at most about this times its share there.
_MANY_LOOPS = 400  # With more, a path ends where the scores are plainly normal.
_MOST_RETURNS = 6  # A row that keeps failing when it is taken back then stays out.
# A large set may end with this share of its rows misplaced, if within this factor of their limits.
_NEGLIGIBLE, _DOUBTFUL = 1e-4, 2
_MOST_VOTES = 3  # A move may make a new majority, so the votes are counted up to so many times.
# Random trees find the loops that Baarda's test misses where blunders crowd. On grids with a fifth
# of the rows gross, 24 of them save a third of the good rows that it drops, and more save little.
_TREES, _WORTH_TRYING = 24, 4  # The second counts a set's dropped rows that have rivals.
_FAR = 1e8  # times the noise: sums of such floats still show the noise to eight digits
_TRUST_IN_SIGMA = 2  # the degrees of freedom that a `sigma` still counts for when it is too small
_AGREEMENT = 0.75  # of its limit: two rows agree if moving each by so much would make them equal
_TIE_BITS = 30  # Scores that differ only in so many of their 52 bits are equal but for rounding.


class NoisePrior(NamedTuple):
    """Per set, what is believed of its noise apart from its own rows."""

    is_known: Array  # It is the fit's `least`, and the other two do not matter.
    squares: Array
    dof: Array


class Snooping:
    """The search for one network's blunders. Call `walk`, `judge` and `finish`, in that order.

    Attributes
    ----------
    scatter : that of the rows which a strict test keeps, once the search is finished
    noisiest : that of the noisiest plausible account, where there is a `sigma`
    """

    def __init__(self, network: Network, significance: float, progress: Progress) -> None:
        self.network, self.fit, self.progress = network, Fit(network), progress
        # A laxer test drops good rows on purpose, so the noise is not measured by what it leaves.
        self.significance, self.strict = significance, min(significance, criterion.LEVEL)
        self.votes = Votes.none()
        nothing = np.zeros(len(network.sets))
        self.noise = NoisePrior(
            np.full(len(nothing), network.given.sigma is not None), nothing, nothing
        )
        self.noisiest = Scatter(nothing, nothing, nothing)
        self._points = [Scatter(self.fit.squares, self.fit.dof, self.fit.least)]
        self.scale_of_all_rows = network.scales(self.fit.squares, network.dof(self.fit.kept))
        self._drops = [Drops(*np.empty((5, 0), np.int64))]  # on the way to each point
        # Per row, the first point without it.
        self._left_in = np.full(len(network.rows), _MOST_ROUNDS + 1)

    def walk(self) -> None:
        """Drop the worst rows, round after round, and record each point of that path."""
        network, fit = self.network, self.fit
        critical = criterion.critical_score(network.width, self.strict)
        may_end_early = fit.dof > _MANY_LOOPS
        self._has_failures = network.maxima(fit.scores) > critical * fit.least
        for point in range(1, _MOST_ROUNDS + 1):
            scores, limits = fit.scores * fit.kept, critical * fit.least
            if not ((tops := network.maxima(scores)) > limits).any():
                break
            if may_end_early.any():
                # While some rows stand out from the others, those are enough for a round.
                standing_out = critical * fit.noise
                is_clear = may_end_early & (tops > standing_out)
                limits = np.where(is_clear, standing_out, limits)
                limits[may_end_early & self._look_normal()] = np.inf
            excess = scores - limits[network.set_of_row]
            kept, rows, ties = self._without_the_worst(excess, fit.kept)
            if not len(rows):
                break
            # A row in series with k others scores just as they do, and its redundancy is below 1/k.
            redundancy, sets = fit.redundancy[rows], network.set_of_row[rows]
            rivals, evidence = np.minimum(ties, 1 / redundancy), network.evidence[rows]
            self._drops.append(Drops(sets, scores[rows], redundancy, rivals, evidence))
            self._left_in[rows] = point
            self._keep(kept)
            self._points.append(Scatter(fit.squares, fit.dof, fit.least))

    def judge(self, shared: NoisePrior | None = None) -> None:
        """Go back to the most probable point of the path, and settle the rows from there.

        With no `sigma`, `shared` is what the sets that are alike show of the noise.
        """
        network, fit = self.network, self.fit
        if not self._has_failures.any():
            return
        has_sigma = network.given.sigma is not None
        stated = network.units if has_sigma else np.full(len(network.sets), np.nan)
        if shared is not None:
            stated = np.sqrt(shared.squares / np.where(shared.dof > 0, shared.dof, np.nan))
        checked = network.totals(network.is_checked * network.evidence)
        path = WeighedPath(self._points, self._drops, checked, network.width)
        is_stated, points, noisiest = path.accounts(stated, has_sigma)
        if has_sigma:
            self.noisiest = noisiest
            is_stated |= ~self._has_failures
            trust = np.full(len(stated), _TRUST_IN_SIGMA)
            self.noise = NoisePrior(is_stated, trust * stated * stated, trust)
            points[is_stated] = _MOST_ROUNDS  # Baarda's test would drop the rest again.
        else:
            _, squares, dof = shared or self.noise
            self.noise = NoisePrior(np.zeros_like(is_stated), squares * is_stated, dof * is_stated)
        self._keep(self._left_in > points[network.set_of_row])
        self._settle_and_vote()
        if fit.equations.is_exact and not fit.always_renews:
            fit.always_renews = True  # Few changes are left, and exact variances decide them.
            if fit.is_stale:
                fit.renew()
            self._settle_and_vote()

    def finish(self) -> None:
        """Make the fit final, at the user's own significance."""
        network, fit = self.network, self.fit
        is_lax = self.significance > self.strict
        if not is_lax:
            self._drop_the_least_trusted_rivals()
        elif fit.is_stale:
            fit.renew()
        self.scatter = Scatter(fit.squares, network.dof(fit.kept), fit.least)
        if is_lax:
            # The noise stands. Estimating it anew would shrink it with every row dropped.
            self._settle_and_vote(self._limits(self.significance))
            self._drop_the_least_trusted_rivals()

    def overrule(self, kept: Array, is_revised: Array) -> None:
        """Fit these rows instead. They are the same as before, but in the flagged sets."""
        self.fit.renew(kept)
        revised = self.fit.squares, self.network.dof(kept), self.fit.least
        self.scatter = Scatter(*np.where(is_revised, revised, self.scatter))
        self.noise.is_known[is_revised] = self.network.given.sigma is not None

    def _drop_the_least_trusted_rivals(self) -> None:
        """Of rows that no test can tell apart, drop the least precise, or else the latest."""
        network, fit, kept = self.network, self.fit, self.fit.kept
        if not kept.all():
            by_trust = np.lexsort((network.rows, network.distrust))
            kept, order = confirmed_first(network.n, network.a, network.b, kept, by_trust)
            kept[spanning_rows(network.n, network.a, network.b, order)] = True
        if (kept != fit.kept).any():
            fit.renew(kept)
        elif fit.is_stale:
            fit.renew()

    def _settle_and_vote(self, limits: Array | None = None) -> None:
        """Settle, make the moves that a majority of rows asks for, and settle again."""
        network, fit = self.network, self.fit
        returns = np.zeros(len(network.rows), np.int8)
        for votes_left in reversed(range(_MOST_VOTES)):
            radii = _AGREEMENT * self._settle(returns, limits) * np.sqrt(network.variances)
            if network.totals(~fit.kept).max() < 2:
                self.votes = Votes.none()
                return
            self.votes = self._count_votes(radii)
            if not votes_left:
                return
            gained, lost = _outcome_of(self.votes)
            closing, is_open = self._closing_rows(radii)
            if not len(gained) and not len(closing):
                return
            # Rows that won put their elements in place. The other winners then pass the test.
            kept, scores = fit.kept & ~is_open, np.where(fit.kept, 1, np.inf)
            scores[closing] = scores[gained] = returns[closing] = returns[gained] = 0
            kept[lost], scores[lost] = False, np.inf
            self._keep(self._reconnected(kept, scores))

    def _closing_rows(self, radii: Array) -> tuple[Array, Array]:
        """Find dropped rows that close loops with each other, by trying random spanning trees.

        What hangs together by loops of kept rows moves as one block, so the trees are on the
        blocks. Also gives flags for the rows between blocks, in the sets that gain.
        """
        network, fit = self.network, self.fit
        tops = Bridges(network.n, network.a, network.b, fit.kept).tops
        blocks = np.where(tops < 0, network.n + network.set_of_element, tops)
        is_open = (blocks[network.a] != blocks[network.b]) & network.is_checked
        is_open &= (network.totals(is_open & ~fit.kept) >= _WORTH_TRYING)[network.set_of_row]
        if not len(rows := np.flatnonzero(is_open)):
            return rows, is_open
        names, ends = np.unique(blocks[[network.a[rows], network.b[rows]]], return_inverse=True)
        n, (a, b) = len(names), ends.reshape(2, -1).astype(np.int32)
        # All the sets' heights are summed together, so none may be vastly greater than its noise.
        noises = fit.noise[network.set_of_row[rows], None]
        far = _FAR * (1 + network.random_draws(rows)[:, None])
        rises, is_closed = (fit.residuals[rows] / noises).clip(-far, far), np.zeros(len(rows), bool)
        for attempt in range(_TREES):
            order = np.argsort(network.random_draws(rows, attempt) - is_closed, kind="stable")
            forest = RootedForest(n, a, b, spanning_rows(n, a, b, order))
            heights = np.column_stack([forest.heights(column) for column in rises.T])
            gaps = (rises - (heights[b] - heights[a])) * noises
            if network.given.period is not None:
                gaps -= network.nearest_turns(gaps)
            is_closed = on_loops(n, a, b, is_closed | (np.abs(gaps).max(axis=1) <= 2 * radii[rows]))
        closing = rows[is_closed]
        return closing, is_open & np.isin(network.set_of_row, network.set_of_row[closing])

    def _settle(self, returns: Array, fixed_limits: Array | None) -> Array:
        """Drop kept rows that fail and take back those that pass. Return the last limits.

        `returns` counts how often each row has come back.
        """
        fit = self.fit
        # By rough variances a row may pass while it is out and fail while it is in, for ever.
        most_returns = _MOST_RETURNS if fit.always_renews else 1
        for number in range(_MOST_ROUNDS):
            limits = self._limits(self.strict) if fixed_limits is None else fixed_limits
            shares, may_move = fit.scores / limits, fit.kept | (returns < most_returns)
            if self._is_settled(shares[((shares > 1) == fit.kept) & may_move]):
                break
            # Two rows may each pass alone and fail together. They would come and go in step for
            # ever, so from its second time out, a row returns on the toss of a coin.
            rows = (may_move & ~fit.kept & (shares <= 1)).nonzero()[0]
            kept, is_waiting = fit.kept.copy(), returns[rows] > 0
            is_waiting[is_waiting] = self.network.random_draws(rows[is_waiting], number) < 0.5
            kept[rows[~is_waiting]] = True
            returns[rows[~is_waiting]] += 1
            excess = np.where(fit.kept, fit.scores - limits, 0)
            if not self._keep(self._without_the_worst(excess, kept)[0]) and not is_waiting.any():
                break
        return limits

    def _is_settled(self, misplaced: Array) -> bool:
        """Whether to stop, given the scores of the misplaced rows over their limits.

        No costly round is spent on a few rows that lie close to their limits.
        """
        if self.fit.equations.is_cheap:
            return not len(misplaced)
        is_doubtful = (misplaced > 1 / _DOUBTFUL) & (misplaced < _DOUBTFUL)
        return len(misplaced) <= _NEGLIGIBLE * len(self.network.rows) and bool(is_doubtful.all())

    def _limits(self, significance: float) -> Array:
        """Per row, the greatest score that passes.

        Against a noise that is only estimated, this is Student's test, and no row counts towards
        the noise that it is judged by.
        """
        network, fit, noise, sets = self.network, self.fit, self.noise, self.network.set_of_row
        limits: Array = (criterion.critical_score(network.width, significance) * fit.least)[sets]
        if noise.is_known.all():
            return limits
        # The others' degrees of freedom: for a row that is dropped, and for one that is kept.
        dof = (fit.dof + noise.dof) - np.array([[0], [network.width]])
        places = fit.kept.view(np.int8), sets
        ratios = criterion.students_ratio(dof, network.width, significance)[places]
        others = np.maximum((fit.squares + noise.squares)[sets] - (fit.scores * fit.kept) ** 2, 0)
        students = np.where(dof[places] > 0, np.sqrt(others) * np.sqrt(ratios), np.inf)
        return np.where(noise.is_known[sets], limits, np.maximum(limits, students))

    def _without_the_worst(self, excess: Array, kept: Array) -> tuple[Array, Array, Array]:
        """Drop a round's quota of the rows with an excess over their limits.

        Returns flags for the kept rows, the rows that left, and how many tied with each.
        """
        network, fit = self.network, self.fit
        rows = (excess > 0).nonzero()[0]
        sets, kept = network.set_of_row[rows], kept.copy()
        # One integer that sorts by set, and then by score.
        levels = (sets << 64 - _TIE_BITS) | _rounded_off(fit.scores[rows])
        order = np.lexsort((network.distrust[rows], levels))
        rows, sets, levels = rows[order], sets[order], levels[order]
        ties = levels.searchsorted(levels, "right") - levels.searchsorted(levels)
        quotas = np.maximum(fit.dof // (_PACE * network.width), 1)
        is_one_at_a_time = fit.equations.is_cheap and quotas.max() == 1
        if not is_one_at_a_time:
            is_own_fault = self._are_at_fault(rows, excess[rows])
            rows, sets, ties = rows[is_own_fault], sets[is_own_fault], ties[is_own_fault]
        leaves = sets.searchsorted(sets, "right") - np.arange(len(rows)) <= quotas[sets]
        kept[rows[leaves]] = False
        if not is_one_at_a_time and len(rows):
            kept = self._reconnected(kept, np.where(fit.kept, fit.scores, np.inf))
            leaves = ~kept[rows]
        return kept, rows[leaves], ties[leaves]

    def _are_at_fault(self, rows: Array, excess: Array) -> Array:
        """Flag the failing rows, given worst last, that no worse one at an element explains."""
        network, scores = self.network, self.fit.scores
        weights = self.fit.kept / network.variances
        totals, worst_place = network.at_elements(weights), np.zeros(network.n, np.intp)
        ends, is_own_fault = (network.a[rows], network.b[rows]), np.ones(len(rows), np.bool_)
        for end in ends:
            np.maximum.at(worst_place, end, np.arange(len(rows)))
        for end in ends:
            worst = rows[worst_place[end]]
            # At a hub each row has little say, so all its blunders can go in one round.
            share = np.maximum(weights[worst], weights[rows]) / totals[end]
            is_own_fault &= (worst == rows) | (excess > _REACH * share * scores[worst])
        return is_own_fault

    def _reconnected(self, kept: Array, scores: Array) -> Array:
        """Take back the best rows that it takes to tie every element to its ground."""
        network, dropped = self.network, np.flatnonzero(~kept)
        dropped = dropped[np.lexsort((network.distrust[dropped], _rounded_off(scores[dropped])))]
        order = np.append(np.flatnonzero(kept), dropped)
        kept[spanning_rows(network.n, network.a, network.b, order)] = True
        return kept

    def _look_normal(self) -> Array:
        """Per set, whether the scores plainly have no heavy tail, by Geary's ratio (1935)."""
        network, fit = self.network, self.fit
        # A row on no loop scores 0, but for rounding, whatever the noise.
        counts = fit.kept & (fit.scores > 1e-6 * fit.noise[network.set_of_row])
        scores, half = fit.scores * counts, network.width / 2
        expected = math.exp(math.lgamma(half + 0.5) - math.lgamma(half)) / math.sqrt(half)
        # That is the mean of a chi variable over its root mean square. The ratio's standard error
        # is 0.27 / √dof of it. This asks for three of those above a ratio that is 2% short.
        wanted = expected * (0.98 + 0.8 / np.sqrt(np.maximum(fit.dof, 1)))
        spread = np.sqrt(network.totals(scores * scores)) * np.sqrt(network.totals(counts))
        return np.asarray(network.totals(scores) >= wanted * spread)

    def _count_votes(self, radii: Array) -> Votes:
        """Count the votes on moving elements. A row agrees with a move within its radius.

        Each row that lies on a loop has one vote, since any is as likely to be a blunder.
        """
        residuals, period = self.fit.residuals, self.network.given.period

        def shifts(rows: Array, moves_b: Array) -> tuple[Array, Array]:
            wanted = np.where(moves_b[:, None], residuals[rows], -residuals[rows])
            if period is not None:  # The circle is cut where no wrong row lies.
                wanted[np.arange(len(rows)), np.abs(wanted).argmax(axis=1)] %= period
            return wanted - radii[rows, None], wanted + radii[rows, None]

        network, weights = self.network, self.network.is_checked.astype(np.float64)
        return count_votes(network.n, network.a, network.b, self.fit.kept, weights, shifts)

    def _keep(self, kept: Array) -> bool:
        """Fit these rows, and say whether that is a change."""
        if is_new := bool((kept != self.fit.kept).any()):
            self.progress.report("adjusting: %d rows set aside", len(kept) - np.count_nonzero(kept))
            self.fit.keep(kept)
        return is_new


def _outcome_of(votes: Votes) -> tuple[Array, Array]:
    """The rows for and against the moves that have a majority."""
    moves = 1 + votes.kept_in.max(initial=0)
    ayes, noes = (np.bincount(x, minlength=moves) for x in (votes.wrong_in, votes.kept_in))
    wins = ayes > noes
    return votes.wrong[wins[votes.wrong_in]], votes.kept[wins[votes.kept_in]]


def _rounded_off(scores: Array) -> Array:
    """Turn scores into integers that tie where the scores differ only by rounding.

    A float that is not negative orders as its bits do.
    """
    return np.asarray((scores.view(np.int64) + (1 << _TIE_BITS - 1)) >> _TIE_BITS)
