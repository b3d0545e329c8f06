"""Ties in a repair: which of several rivals is dropped, and the votes that make rivals.

Of the rivals across a bridge the lightest is dropped, and among equals the later one. So the rows
that a loop confirms are taken first, and then the others from the most trusted down (Kruskal's
method). _graphs/rivals.py defines bridges and votes.
"""

from contextlib import suppress
from dataclasses import replace
from operator import eq
from typing import Any

from .._base.lazy import Array, np
from .._graphs.forests import confirmed_first, spanning_rows
from .._graphs.rivals import Shifts, Votes, count_votes
from .error_models import FAR
from .fitting import admit_rows
from .problem import ROUNDING, Assignment, Problem, within

_MOST_ROUNDS = 4  # A row that is admitted may be in a new tie. A second round is already rare.


def votes_in(found: Assignment, unchecked: Array) -> Votes:
    """Count a repair's tied votes. What hangs by an unchecked row moves along, and has no say."""
    problem, given = found.problem, found.base
    weights = np.ones(len(given.a)) if problem.weights is None else problem.weights.copy()
    weights[unchecked] = 0
    shifts = (_bounded_shifts if problem.has_tolerance else _exact_shifts)(found)
    ends = given.n, given.a, given.b
    return count_votes(*ends, found.kept, weights, shifts, are_bounds=problem.has_tolerance)


def _bounded_shifts(found: Assignment) -> Shifts:
    """Make the `Shifts` of rows that may each be off by the tolerance."""
    errors, (below, above) = found.errors(), found.problem.bounds
    # One number stands for all errors beyond some size, but they need not agree.
    errors = np.where(
        np.abs(errors) < FAR / 2, errors, FAR * np.arange(1, len(errors) + 1)[:, None]
    )

    def shifts(rows: Array, moves_b: Array) -> tuple[Array, Array]:
        lows, highs, is_b = -below - errors[rows], above - errors[rows], moves_b[:, None]
        return np.where(is_b, lows, -highs), np.where(is_b, highs, -lows)

    return shifts


def _exact_shifts(found: Assignment) -> Shifts:
    """Make the `Shifts` of exact rows: a number stands for each value that a row implies."""
    given, storage = found.base, found.base.storage

    numbers: dict[Any, int] = {}
    met: dict[int, list[Any]] = {}  # per element, where values may have no hash

    def number(row: int, is_b: bool) -> int:
        here, there = (given.b[row], given.a[row]) if is_b else (given.a[row], given.b[row])
        d = storage.at(given.d, row)
        step = d if is_b else storage.invert(d)
        value = storage.canonical(storage.combine(storage.at(given.values, there), step))
        if storage.agree is eq:
            return numbers.setdefault(value, len(numbers))
        others = met.setdefault(here, [])
        for place, other in enumerate(others):
            if storage.agree(value, other):
                return place
        others.append(value)
        return len(others) - 1

    def shifts(rows: Array, moves_b: Array) -> tuple[Array, Array]:
        points = np.fromiter(map(number, rows.tolist(), moves_b.tolist()), np.float64)[:, None]
        return points, points

    return shifts


def settle_exactly(problem: Problem, kept: Array) -> Assignment:
    """Choose among rivals with no tolerance. The rows are judged again, so `kept` may err."""
    _, order = _confirmed_first(problem, kept)
    return Assignment.judged_in(problem, order)


def settle_within_tolerance(found: Assignment) -> Assignment:
    """Choose among rivals: grow the forest again from the most trusted rows, until it is kept."""
    problem, given = found.problem, found.base
    with suppress(OverflowError):  # Another forest may take a value beyond the range of floats.
        for _ in range(0 if found.kept.all() else _MOST_ROUNDS):
            confirmed, order = _confirmed_first(problem, found.kept)
            forest = spanning_rows(given.n, given.a, given.b, order)
            if found.kept[forest].all():
                break
            regrown = Assignment.with_errors(problem, order, found.errors() * confirmed[:, None])
            # This fails where a ratio of the wrong sign was kept, and the new forest turns a sign.
            if not within(regrown.errors()[confirmed], problem.model.bounds(ROUNDING)).all():
                break
            found = admit_rows(replace(regrown, kept=regrown.kept | confirmed))
    return found


def _confirmed_first(problem: Problem, kept: Array) -> tuple[Array, Array]:
    given = problem.given
    return confirmed_first(given.n, given.a, given.b, kept, problem.ranked)
