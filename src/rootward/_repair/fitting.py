"""Under a tolerance: admits the dropped rows that can be made to hold, and fits the values.

Rows with bounds are difference constraints, which have a solution unless a loop of them has too
little slack (slack_py.py). Rows are first admitted in bulk, by Bellman and Ford's method. That
settles any set that can be true. In the others, the rest are tried one at a time.

The least-squares fit serves twice. It gives the values that users see. And it checks the search,
whose values drift over long distances: a line of good rows is dropped where two drifts meet. The
fit closes that seam, so fitting and choosing the rows again mends it, as LO-RANSAC does.

Invariant: every kept row holds, no set costs more than it did, and a set in which some values
satisfy every row loses none.
"""

import math
from dataclasses import replace

from .._base.lazy import Array, np
from .._graphs import adjacency
from .._graphs.least_squares import least_squares
from . import lower
from .error_models import Bounds, check_finite
from .problem import ROUNDING, Assignment, misfits, within

# The misfits up to which rows are admitted in bulk, in turn. The smaller ones let honest rows in
# before a modest blunder spoils the attempt.
_BULK_MISFITS = 1.5, 3, math.inf
# The arcs that admitting rows singly may look at. One row of a sparse random graph can need the
# square root of them all, so only a budget keeps the stage linear. On such a graph of 10⁶ rows,
# more gains nothing.
_ARCS_PER_ROW = 2
_ARCS_ANYWAY = 2**20
_FAIR_SHARES = 8  # One row may use so many times its even share of what is left,
_LEAST_ARCS = 64  # and always enough for a loop among its neighbours.

_NEAR_MISS = 4  # A seam opens gradually, so some row of it is off by less than this misfit.
_MOST_REFITS = 4  # a backstop: refitting ends once it gains nothing
_REFIT_PRECISION = 1e-3  # enough to choose rows by
_FINAL_PRECISION = 1e-10  # of the first residual: far finer than any tolerance shows


def admit_rows(found: Assignment) -> Assignment:
    """Keep those of the dropped rows that shifts can make hold beside the kept ones."""
    problem, misfit = found.problem, misfits(found.errors())
    # No loop is longer than its set, and each row of it has only so much slack.
    most_slack = problem.set_sizes[problem.row_sets] * sum(problem.bounds)
    candidates = ~found.kept & (misfit <= most_slack) & (found.base.a != found.base.b)
    if not candidates.any():
        return found
    found = _admit_in_bulk(found, candidates, misfit)
    return _admit_singly(found, candidates & ~found.kept)


def _make_hold(found: Assignment, rows: Array, bounds: Bounds) -> tuple[Assignment, Array]:
    """Find shifts under which the flagged rows hold, and flag the sets that have any.

    They lie midway between the highest solution below the present shifts and the lowest above.
    So an element moves only if it must, and the largest move is as small as it can be.
    """
    given, (low, high) = found.base, bounds
    refuted = np.zeros(len(found.problem.set_sizes), np.bool_)
    violated = rows & ~within(found.errors(), bounds)
    if not violated.any():
        return replace(found, kept=rows), ~refuted
    check_finite(found.shifts, np.array(bounds))
    graph = adjacency(given.n, given.a, given.b, np.flatnonzero(rows))
    starts = np.union1d(given.a[violated], given.b[violated]).astype(np.int64)
    shifts = np.empty_like(found.shifts)
    for dim in range(shifts.shape[1]):
        errors, below = found.base_errors[:, dim].copy(), found.shifts[:, dim].copy()
        mirrored = -below  # Lowering the mirror image raises the original.
        lower(graph, errors, below, low, high, starts, given.labels, refuted)
        lower(graph, -errors, mirrored, high, low, starts, given.labels, refuted)
        shifts[:, dim] = (below - mirrored) / 2
    return replace(found, kept=rows, shifts=shifts), ~refuted


def _admit_in_bulk(found: Assignment, candidates: Array, misfit: Array) -> Assignment:
    """Admit ever larger misfits all at once, in each set until that fails."""
    problem = found.problem
    for limit in _BULK_MISFITS:
        if (batch := candidates & (misfit <= limit)).any():
            shifted, is_feasible = _make_hold(found, found.kept | batch, problem.bounds)
            found = found.with_sets_of(shifted, is_feasible)
            candidates = candidates & ~batch & is_feasible[problem.row_sets]
    return found


def _admit_singly(found: Assignment, candidates: Array) -> Assignment:
    """Admit the candidates one at a time, each within its share of the budget."""
    if not candidates.any():
        return found
    rows, found = _most_promising_first(found, candidates), found.copy()
    slack = found.slack(found.kept | candidates)
    budget = _ARCS_ANYWAY + _ARCS_PER_ROW * len(candidates)
    for tried, row in enumerate(rows):
        slack.admit(row, fair_share(budget, len(rows) - tried))
        budget -= slack.work
    return found


def fair_share(budget: int, rows_left: int) -> int:
    """Work out how many arcs of what is left of a budget the next row may use."""
    return _LEAST_ARCS + _FAIR_SHARES * max(budget, 0) // (rows_left + _FAIR_SHARES)


def _most_promising_first(found: Assignment, candidates: Array) -> list[int]:
    """Sort the candidates by misfit for each unit of weight, to within a 32nd.

    Of rows that are about equal the worst comes first, since it makes room for the others.
    """
    ranked, weights = found.problem.ranked, found.problem.scaled_weights
    rows = ranked[candidates[ranked]]
    misfit = misfits(found.errors()[rows])
    # The exponent and the first five bits of the mantissa are the rounded ratio.
    mantissa, exponent = np.frexp(misfit if weights is None else misfit / weights[rows])
    return list(rows[np.lexsort((-misfit, np.floor(32 * mantissa), exponent))].tolist())


def refit_while_it_gains(found: Assignment) -> Assignment:
    """Choose the rows again around their least-squares fit, in each set where that costs less."""
    problem = found.problem
    for _ in range(_MOST_REFITS):
        errors = found.errors()
        if not (misfits(errors[~found.kept]) <= _NEAR_MISS).any():
            break
        fit = found.shifted_to(found.shifts + _fit(found, errors, _REFIT_PRECISION))
        fit = admit_rows(fit)
        gains = problem.cheaper_sets(fit.kept, found.kept)
        if not gains.any():
            break
        found = found.with_sets_of(fit, gains)
    return found


def final_fit(found: Assignment) -> Assignment:
    """Fit the values to the kept rows, and move them only where one of those would not hold.

    Each set gets the tightest margin that its loops allow. One with no slack beyond what rounding
    takes keeps the values that it has.
    """
    model = found.problem.model
    best = replace(found, shifts=_fit(found, found.base_errors, _FINAL_PRECISION))
    pending = np.ones(len(found.problem.set_sizes), np.bool_)
    # The first margin lies inside the bounds, so that rounding `values` undoes no row.
    for margin in -ROUNDING, model.slack / 16, model.slack:
        held, is_feasible = _make_hold(best, best.kept, model.bounds(margin))
        found = found.with_sets_of(held, pending & is_feasible)
        pending &= ~is_feasible
        if not pending.any():
            break
    return found


def _fit(found: Assignment, errors: Array, precision: float) -> Array:
    """Find the shifts that make the weighted squares of the kept `errors` least."""
    problem, given, kept = found.problem, found.base, found.kept
    weights = problem.scaled_weights
    if weights is not None:  # Sets do not affect each other, so each gets a scale of its own.
        heaviest = np.zeros(len(problem.set_sizes))
        np.maximum.at(heaviest, problem.row_sets[kept], weights[kept])
        weights = weights[kept] / heaviest[problem.row_sets[kept]]
    return least_squares(given.n, given.a[kept], given.b[kept], errors[kept], weights, precision)
