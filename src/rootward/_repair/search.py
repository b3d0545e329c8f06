"""Looks for values under which little weight is violated: a start, and then multilevel search.

One wrong row high in a spanning tree shifts a whole region, and no element of it gains by moving
alone. So a *V-cycle*, as in graph partitioning, merges elements along the rows that hold, lets the
clusters move in turn, and carries their shifts back down (levels_py.py). *Descent* repeats V-cycles
while they gain. Where the result may still be far from the least, *simulated annealing* follows.

Numbers are searched as fingerprints, so that one compiled kernel serves them all, and other groups
in their own arithmetic. Either way the answer is only advice on which rows to take first: exact
arithmetic has the last word on each.

The constants were measured on the tables of bench/test_repair.py, and bench/test_ablations.py shows
what each rule gains.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .._base.errors import Verdict
from .._base.lazy import Array, np
from .._graphs.reproducible import scramble
from . import WordLevel, levels_py
from .certificate import count_off_short_loops
from .fingerprints import fingerprints
from .levels_py import Level
from .problem import Assignment, Problem, misfits, within
from .statements import taken

# Two honest proposals for one value may each be off by the tolerance, so within two they agree.
_REACH = 2

_LEAST_GAIN = 1 / 500  # of the cost, to count as progress. At 1 / 200, meshes end up to 1% worse.

# Descent. An easy table stalls within three V-cycles. One that is still gaining then is rugged,
# and a few V-cycles in a row may gain nothing before the next does.
_MOST_CYCLES = 32
_EASY_CYCLES = 3
_IDLE_CYCLES = 4
_PLATEAU_SWEEPS = 2  # in which ties move at random: on a mesh, the way to a gain leads through them
# With few possible values, rows hold by chance across the edge of a shifted region, and clusters
# leak through them. So every other V-cycle counts violated arcs double, from one of these levels on
# (as in Morris's breakout method). Starting at the first three levels gains nothing on meshes.
_PENALTY = 2
_PENALISED_LEVELS = 5, 6, 4, 7

# Coarsening stops once it keeps this share of the elements. If it keeps this share of the arcs, the
# graph is an expander, in which pairs share few; larger clusters then save a third of the time.
_LEAST_SHRINKING = 9 / 10
_EXPANDER = 2 / 3

# Annealing is paid for in arcs: a base, and more for each row that no loop accounts for. The most
# takes a tenth of a second in C, and brings the G-set's graphs within 3% of their best cuts.
_BASE_BUDGET = 200_000
_BUDGET_PER_ROW_LEFT_OVER = 50_000
_MOST_BUDGET = 16_000_000
_ARCS_PER_CYCLE = 8  # for each arc of the finest level
_LARGE = _MOST_BUDGET // 128  # arcs. Beyond this, runs go on only while they make progress,
_FRUSTRATED = 0.02  # and start only if the cost is that of this share of the rows, at the median.
_IDLE_RUNS = 24  # with which random tables of 100 rows miss their minimum once in 400
_LAST_IDLE_RUNS = 2  # once the budget is spent: one of each kind
_REPEATS = 4  # So many runs in a row that end at the best cost suggest that there is no better.
_MOST_RUNS = 64  # a backstop, for a table that keeps making small gains
_CYCLES_PER_RUN = 5  # V-cycles that follow each run, to take it to a local minimum
# Runs take turns. A hot one starts at the mean degree, which melts a whole community that is turned
# the wrong way, and lets agreement spread where most chains have a fault. A warm one starts a
# little above where a spin glass of unit weights freezes.
_HOT_SWEEPS = 16
_FEWEST_SWEEPS = 4  # for a table of very few elements
_WARM = 1.3
_WARM_RUNS = 6  # that the budget would pay for


def cheaper_start(problem: Problem) -> Assignment:
    """Choose the cheaper of the two assignments that need no search. No repair costs more.

    One is what `solve` found. The other leaves every value at the identity, which is nearly right
    wherever most rows claim "the same", as in a social network with few hostile links.
    """
    solved = Assignment.of(problem, problem.given)
    with suppress(OverflowError):  # Another forest may take a value beyond the range of floats.
        satisfied = _satisfied_at_identity(problem)
        if problem.cost(satisfied) < solved.cost:
            return _from_identity(problem, satisfied)
    return solved


def _satisfied_at_identity(problem: Problem) -> Array:
    """Flag the rows that hold if every value is the identity."""
    given = problem.given
    if not problem.has_tolerance:
        return given.storage.agrees_with_identity(given.d)
    unjudged = np.full(len(given.a), Verdict.CONFLICT.value, np.uint8)
    at_identity = replace(given, values=given.identities(given.n), verdicts=unjudged)
    return within(problem.errors(at_identity), problem.bounds)


def _from_identity(problem: Problem, satisfied: Array) -> Assignment:
    """Give one value to each piece that the satisfied rows join, and join those by other rows."""
    given, ranked, storage = problem.given, problem.ranked, problem.given.storage
    # Claims that are only nearly the identity would add up, so it stands in for them.
    claims = given.d.copy()
    if isinstance(claims, list):
        for row in np.flatnonzero(satisfied).tolist():
            claims[row] = storage.identity
    else:
        claims[satisfied] = storage.pack([storage.identity])
    order = ranked[(~satisfied[ranked]).argsort(kind="stable")]
    judged = replace(given, d=claims).rejudged(order)
    judged.verdicts[satisfied] = Verdict.REDUNDANT.value  # Their true claims leave a residual.
    return Assignment.of(problem, replace(judged, d=given.d))


def search_exactly(start: Assignment) -> Array:
    """Search for the best values, and flag the rows that agree with them."""
    problem = start.problem
    space = _Fingerprints.of(start) or _OwnArithmetic(start)
    Search(space.level, problem).run(lambda: count_off_short_loops(problem, space.agreeing()))
    return space.agreeing()


def search_within_tolerance(start: Assignment) -> Assignment:
    """Search for the best values, and keep the rows that they satisfy."""
    problem, base = start.problem, start.base
    tolerance, claims = problem.model.words(base)
    level = WordLevel(2**64, base.n, *_in_given_order(problem, claims))
    level.set_reach(int(_REACH * tolerance))

    def present_errors() -> Array:
        return np.asarray((base.along_rows(level.values()) - claims).view(np.int64) / tolerance)

    search = Search(level, problem, recentres=True)
    search.run(lambda: count_off_short_loops(problem, misfits(present_errors()) <= _REACH))
    # The forest takes the rows within the tolerance by rank, and then the others by misfit. If it
    # needs one that is out of reach, that one is taken at its word.
    misfit = misfits(errors := present_errors())
    order = problem.ranked[np.maximum(misfit[problem.ranked], 1).argsort(kind="stable")]
    errors[misfit > _REACH] = 0
    return Assignment.with_errors(problem, order, errors)


def _in_given_order(problem: Problem, claims: Any) -> list[Any]:
    """Sort the columns `a` and `b`, the claims and the weights, with the earlier rows first."""
    given, weights = problem.given, problem.scaled_weights
    columns = [taken(column, given.order) for column in (given.a, given.b, claims)]
    return [*columns, None if weights is None else taken(weights, given.order)]


class _Fingerprints:
    """The fingerprints of the start's residuals, so that every element starts at 0."""

    def __init__(self, problem: Problem, modulus: int, claims: Array) -> None:
        self.given, self.modulus = problem.given, modulus
        self.claiming = claims[:, 0] != 0  # Most residuals are 0, and need no room.
        self.claims = claims[self.claiming, 0]
        columns = _in_given_order(problem, claims)
        self.level = WordLevel(modulus, self.given.n, *columns)

    @classmethod
    def of(cls, start: Assignment) -> _Fingerprints | None:
        """Take the fingerprints, or return None if the values have none."""
        if not start.problem.has_plain_equality:
            return None
        found = fingerprints(start.base.storage, start.base.residuals_where(~start.kept))
        return None if found is None else cls(start.problem, *found)

    def agreeing(self) -> Array:
        """Flag the rows that agree with the level's values."""
        values = self.level.values()[:, 0]
        proposed = values.take(self.given.a)
        if self.modulus:
            proposed[self.claiming] += self.claims
            proposed = np.minimum(proposed, proposed - np.uint64(self.modulus))  # or that wraps
        else:
            proposed[self.claiming] ^= self.claims
        agreeing: Array = proposed == values.take(self.given.b)
        return agreeing


class _OwnArithmetic:
    """A level that computes with the values themselves, for groups that have no fingerprints."""

    def __init__(self, start: Assignment) -> None:
        self.given, storage = start.base, start.base.storage
        self.claims = storage.unpack(self.given.d)
        self.operations = levels_py.Operations(
            storage.identity,
            lambda x, y: storage.canonical(storage.combine(x, y)),
            storage.invert,
            storage.agree,
        )
        columns = _in_given_order(start.problem, self.claims)
        links = levels_py.links_of(self.operations, self.given.n, *columns)
        self.level = levels_py.Level(self.operations, links, storage.unpack(self.given.values)[:])

    def agreeing(self) -> Array:
        """Flag the rows that agree with the level's values."""
        values, agree, combine = self.level.state, self.operations.agree, self.operations.combine
        rows = zip(self.given.a.tolist(), self.given.b.tolist(), self.claims, strict=True)
        return np.array([agree(combine(values[a], d), values[b]) for a, b, d in rows], np.bool_)


class Search:
    """The V-cycles and annealing runs on one finest level.

    With `recentres`, values that lie close agree, and move to the mean of their proposals.

    Invariant: `best` holds each set's cheapest values so far, so no set ends worse than it began.
    """

    def __init__(self, level: Level, problem: Problem, *, recentres: bool = False) -> None:
        given, weights = problem.given, problem.scaled_weights
        self.level, self.labels, self.recentres = level, given.labels, recentres
        self.cycles = 0  # so far, which seeds the next
        self.typical_weight = 1.0 if weights is None else float(np.median(weights))
        level.relax(0, 0, 0)
        self.costs, self.best = self._present_costs(), level.values()

    def run(self, count_left_over: Callable[[], int]) -> None:
        """Leave the best values found in the level.

        `count_left_over` packs short loops that share no weight, and counts the violated rows that
        they leave over. With none left over, annealing could hardly gain.
        """
        if self.costs.any() or self.recentres:
            self._descend()
        if self.level.arcs > _LARGE:
            rows = self.level.arcs // 2
            if self.costs.sum() > _FRUSTRATED * rows * self.typical_weight:
                self._anneal(budget=0)
        elif self.costs.any() and (left_over := count_left_over()):
            self._anneal(min(_BASE_BUDGET + _BUDGET_PER_ROW_LEFT_OVER * left_over, _MOST_BUDGET))
        self.level.favour_earlier_rows()

    def _descend(self) -> None:
        """Repeat V-cycles until they stop gaining."""
        idle = 0
        for cycle in range(_MOST_CYCLES):
            self._v_cycle(is_penalised=cycle % 2 == 1)
            idle = 0 if self._record_progress(self._present_costs()) else idle + 1
            if idle >= (_IDLE_CYCLES if cycle >= _EASY_CYCLES else 1):
                break
        self.level.restore(self.best)

    def _anneal(self, budget: int) -> None:
        """Repeat annealing runs until they stop gaining.

        `budget` is no hard limit: until it is spent, more runs in a row may gain nothing.
        """
        level, idle, repeats, spent = self.level, 0, 0, 0
        for sweeps, temperature in self._annealing_runs(budget) * (_MOST_RUNS // 2):
            level.relax(sweeps, temperature, scramble(self.cycles) << 32)
            for cycle in range(_CYCLES_PER_RUN):
                self._v_cycle(is_penalised=cycle % 2 == 1)
            costs, least = self._present_costs(), self.costs.sum()
            repeats = repeats + 1 if abs(costs.sum() - least) <= _LEAST_GAIN * least else 0
            idle = 0 if self._record_progress(costs) else idle + 1
            spent += level.arcs * (sweeps + _ARCS_PER_CYCLE * _CYCLES_PER_RUN)
            level.restore(self.best)
            has_one_basin = repeats >= _REPEATS and spent > _BASE_BUDGET
            if has_one_basin or idle >= (_IDLE_RUNS if spent < budget else _LAST_IDLE_RUNS):
                break

    def _annealing_runs(self, budget: int) -> list[tuple[int, float]]:
        """Choose the sweeps and the first temperature of a hot run, and of a warm one."""
        n, arcs = self.level.n, self.level.arcs
        # A run of more sweeps than a quarter of the elements gains less than another run would.
        useful_sweeps = max(n // 4, _FEWEST_SWEEPS)
        affordable_sweeps = max(budget // (_WARM_RUNS * arcs), _HOT_SWEEPS)
        warm_sweeps = min(useful_sweeps, affordable_sweeps)
        return [(min(_HOT_SWEEPS, warm_sweeps), arcs / n), (warm_sweeps, _WARM)]

    def _v_cycle(self, *, is_penalised: bool) -> None:
        """Relax ever coarser levels, and carry their shifts back down to the finest."""
        self.cycles += 1
        turn = self.cycles // 2 % len(_PENALISED_LEVELS)
        levels = self._coarsen(_PENALISED_LEVELS[turn] if is_penalised else None)
        if self.recentres and len(levels) == 1:  # A few elements with many rows have no other.
            self.level.recentre()
        while len(levels) > 1:
            coarse, fine = levels.pop(), levels[-1]
            fine.follow(coarse)
            if self.recentres:
                fine.recentre()
            fine.relax(_PLATEAU_SWEEPS, 0, self._seed(len(levels)) >> 1)

    def _coarsen(self, penalised_level: int | None) -> list[Level]:
        """Build and relax ever coarser levels, and list them to the last in which any moved."""
        # The first V-cycle takes the graph for an expander, since an easy table needs no other.
        levels, needed, is_expander = [self.level], 1, self.cycles == 1
        while (fine := levels[-1]).arcs:
            penalty = _PENALTY if len(levels) == penalised_level else 1
            seed = self._seed(len(levels))
            coarse = fine.coarsen(is_expander, penalty, seed)
            if not coarse.arcs or coarse.n > _LEAST_SHRINKING * fine.n:
                break
            is_expander = coarse.arcs > _EXPANDER * fine.arcs
            levels.append(coarse)
            if coarse.relax(_PLATEAU_SWEEPS, 0, seed) or self.recentres:
                needed = len(levels)
            if self.recentres:
                coarse.recentre()
        return levels[:needed]

    def _record_progress(self, costs: Array) -> bool:
        """Keep the present values, which have these costs, in each set where they are the best.

        Returns whether the gain counts as progress.
        """
        # At an equal cost, values that were recentred once more fit the rows better.
        is_better = costs <= self.costs if self.recentres else costs < self.costs
        if is_better.any():
            chosen = is_better[self.labels].reshape(-1, *[1] * (self.best.ndim - 1))
            np.copyto(self.best, self.level.values(), where=chosen)
        gain = (self.costs - costs)[is_better].sum()
        self.costs = np.minimum(costs, self.costs)
        return bool(gain > _LEAST_GAIN * self.costs.sum())

    def _present_costs(self) -> Array:
        """Add up the violated weight in each set."""
        return np.bincount(self.labels, self.level.violations()) / 2  # A row is two arcs.

    def _seed(self, depth: int) -> int:
        """Make a seed for one level of this V-cycle, with room below for an element."""
        return scramble(self.cycles << 8 | depth) << 32
