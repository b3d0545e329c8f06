"""The two assignments that need no search. No repair costs more than either.

One is what `solve` found. The other leaves every value at the identity, which is nearly right
wherever most rows claim "the same", as in a social network with few hostile links.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from .._base.errors import Verdict
from .._base.lazy import Array
from .assignment import Assignment, within

if TYPE_CHECKING:
    from .problem import Problem


def cheaper_start(problem: Problem) -> Assignment:
    solved = Assignment.of(problem, problem.given)
    with suppress(OverflowError):  # Another forest may take a value beyond the range of floats.
        satisfied = _satisfied_at_identity(problem)
        if problem.cost(satisfied) < solved.cost:
            return _from_identity(problem, satisfied)
    return solved


def _satisfied_at_identity(problem: Problem) -> Array:
    given = problem.given
    if not problem.has_tolerance:
        return given.storage.agrees_with_identity(given.d)
    unjudged = np.full(len(given.a), Verdict.CONFLICT.value, np.uint8)
    at_identity = replace(given, values=given.identities(given.n), verdicts=unjudged)
    return within(problem.errors(at_identity), problem.bounds)


def _from_identity(problem: Problem, satisfied: Array) -> Assignment:
    """Each piece that the satisfied rows join gets one value, and other rows join the pieces."""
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
