"""Under a tolerance, admits dropped rows wherever shifting the values makes room for them.

Rows with bounds are difference constraints, which have a solution unless a loop of them has too
little slack. Rows are first admitted in bulk, by Bellman and Ford's method (envelope_py.py). That
settles any set that can be true. In the others, the rest are tried one at a time (slack_py.py).

Invariant: no kept row is dropped, and a set in which some values satisfy every row loses none.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from .. import _repair
from .._base.lazy import Array
from .._values.error_models import Bounds, check_finite
from .assignment import Assignment, misfits, within

# The misfits up to which rows are admitted in bulk, in turn. The smaller ones let honest rows in
# before a modest blunder spoils the attempt.
_BULK_MISFITS = 1.5, 3, math.inf
# The arcs that admitting rows singly may look at. One row of a sparse random graph can need the
# square root of them all, so only a budget keeps the stage linear. Four times as much gained
# nothing on such a graph of 10⁶ rows.
_ARCS_PER_ROW = 2
_ARCS_ANYWAY = 2**20
_FAIR_SHARES = 8  # One row may use so many times its even share of what is left,
_LEAST_ARCS = 64  # and always enough for a loop among its neighbours.


def admit_rows(found: Assignment) -> Assignment:
    misfit = misfits(found.errors())
    candidates = ~found.kept & could_hold(found, misfit)
    if not candidates.any():
        return found
    found = _admit_in_bulk(found, candidates, misfit)
    return _admit_singly(found, candidates & ~found.kept)


def could_hold(found: Assignment, misfit: Array) -> Array:
    """False for the rows that no shifts could make hold beside the kept ones."""
    problem, given = found.problem, found.base
    # No loop is longer than its set, and each row of it has only so much slack.
    most_slack = problem.set_sizes[problem.row_sets] * sum(problem.bounds)
    return np.asarray((misfit <= most_slack) & (given.a != given.b))


def make_hold(found: Assignment, rows: Array, bounds: Bounds) -> tuple[Assignment, Array]:
    """Shifts under which the flagged rows hold, and per set, whether there are any.

    They lie midway between the highest solution below the present shifts and the lowest above.
    So an element moves only if it must, and the largest move is as small as it can be.
    """
    given, (low, high) = found.base, bounds
    refuted = np.zeros(len(found.problem.set_sizes), np.bool_)
    violated = rows & ~within(found.errors(), bounds)
    if not violated.any():
        return replace(found, kept=rows), ~refuted
    check_finite(found.shifts, np.array(bounds))
    graph = _repair.graph.adjacency(given.n, given.a, given.b, np.flatnonzero(rows))
    starts = np.union1d(given.a[violated], given.b[violated]).astype(np.int64)
    shifts, lower = np.empty_like(found.shifts), _repair.envelope.lower
    for lane in range(shifts.shape[1]):
        errors, below = found.base_errors[:, lane].copy(), found.shifts[:, lane].copy()
        mirrored = -below  # Lowering the mirror image raises the original.
        lower(graph, errors, below, low, high, starts, given.labels, refuted)
        lower(graph, -errors, mirrored, high, low, starts, given.labels, refuted)
        shifts[:, lane] = (below - mirrored) / 2
    return replace(found, kept=rows, shifts=shifts), ~refuted


def _admit_in_bulk(found: Assignment, candidates: Array, misfit: Array) -> Assignment:
    problem = found.problem
    for limit in _BULK_MISFITS:
        if (batch := candidates & (misfit <= limit)).any():
            shifted, is_feasible = make_hold(found, found.kept | batch, problem.bounds)
            found = found.with_sets_of(shifted, is_feasible)
            candidates = candidates & ~batch & is_feasible[problem.row_sets]
    return found


def _admit_singly(found: Assignment, candidates: Array) -> Assignment:
    if not candidates.any():
        return found
    rows, found = _most_promising_first(found, candidates), found.copy()
    slack = found.slack(found.kept | candidates)
    budget = _ARCS_ANYWAY + _ARCS_PER_ROW * len(candidates)
    for tried, row in enumerate(rows):
        share = _FAIR_SHARES * max(budget, 0) // (len(rows) - tried + _FAIR_SHARES)
        slack.admit(row, _LEAST_ARCS + share)
        budget -= slack.work
    return found


def _most_promising_first(found: Assignment, candidates: Array) -> list[int]:
    """By misfit for each unit of weight, to within a 32nd.

    Of rows that are about equal the worst comes first, since it makes room for the others.
    """
    ranked, weights = found.problem.ranked, found.problem.scaled_weights
    rows = ranked[candidates[ranked]]
    misfit = misfits(found.errors()[rows])
    mantissa, exponent = np.frexp(misfit if weights is None else misfit / weights[rows])
    return list(rows[np.lexsort((-misfit, np.floor(32 * mantissa), exponent))].tolist())
