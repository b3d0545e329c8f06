"""Of rivals, drops the lightest, and among equals the later one.

A kept row that lies on no loop of kept rows is a bridge, and is a rival of each dropped row across
it. So the rows that a loop confirms are taken first, and then the others from the most trusted down
(Kruskal's method). That keeps at least as much weight, and no dropped row outranks a rival.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from .._base.lazy import Array
from .fitting import admit_rows
from .forests import confirmed_first, spanning_rows
from .problem import Assignment, Problem, within

_MOST_ROUNDS = 4  # A row that is admitted may be in a new tie. A second round is already rare.
_ROUNDING = 2.0**-20  # of the tolerance: far more than growing another forest can add to an error


def settle_exactly(problem: Problem, kept: Array) -> Assignment:
    """With no tolerance. The rows are judged again, so `kept` need not be right."""
    _, order = _confirmed_first(problem, kept)
    return Assignment.of(problem, problem.given.rejudged(order))


def settle_within_tolerance(found: Assignment) -> Assignment:
    problem, given = found.problem, found.base
    with suppress(OverflowError):  # Another forest may take a value beyond the range of floats.
        for _ in range(0 if found.kept.all() else _MOST_ROUNDS):
            confirmed, order = _confirmed_first(problem, found.kept)
            forest = spanning_rows(given.n, given.a, given.b, order)
            if found.kept[forest].all():
                break
            regrown = Assignment.with_errors(problem, order, found.errors() * confirmed[:, None])
            # This fails where a ratio of the wrong sign was kept, and the new forest turns a sign.
            if not within(regrown.errors()[confirmed], problem.model.bounds(_ROUNDING)).all():
                break
            found = admit_rows(replace(regrown, kept=regrown.kept | confirmed))
    return found


def _confirmed_first(problem: Problem, kept: Array) -> tuple[Array, Array]:
    given = problem.given
    return confirmed_first(given.n, given.a, given.b, kept, problem.ranked)
