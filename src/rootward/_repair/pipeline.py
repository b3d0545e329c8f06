"""The repair, from a problem to the rows that are kept. docs/design.md has a diagram.

The start is kept if the search does worse, and no later stage raises the cost. The certificate and
the final fit follow only when they are asked for: see outcome.py.
"""

from __future__ import annotations

from contextlib import suppress

from .assignment import Assignment
from .exchange import exchange_rows
from .feasibility import admit_rows
from .fitting import refit_while_it_gains
from .problem import Problem
from .rivals import settle_exactly, settle_within_tolerance
from .search import search_exactly, search_within_tolerance
from .starts import cheaper_start


def repair(problem: Problem) -> Assignment:
    """For statements of which at least one is a conflict."""
    start = cheaper_start(problem)
    return _within_tolerance(start) if problem.has_tolerance else _exactly(start)


def _exactly(start: Assignment) -> Assignment:
    found = settle_exactly(start.problem, search_exactly(start))
    # A group's own `equal` may be loose enough to mislead the search.
    return found if found.cost <= start.cost else start


def _within_tolerance(start: Assignment) -> Assignment:
    found = None
    with suppress(OverflowError):  # The search's forest may take a value beyond floats.
        found = admit_rows(search_within_tolerance(start))
    if found is None or start.cost < found.cost:
        found = admit_rows(start)
    found = refit_while_it_gains(found)
    found = exchange_rows(found)
    return settle_within_tolerance(found)
