"""Puts a problem into the form that the multilevel search takes, and reads its answer back.

Numbers are searched as fingerprints: words that add as the values do, so that one compiled kernel
serves them all. Other groups are searched in their own arithmetic. Either way the answer is only
advice on which rows to take first, and exact arithmetic has the last word on each.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _repair
from .._base.lazy import Array
from .._statements import taken
from . import levels_py
from .assignment import Assignment, misfits
from .certificate import count_off_short_loops
from .multilevel import Search

if TYPE_CHECKING:
    from .problem import Problem

# Two honest proposals for one value may each be off by the tolerance, so within two they agree.
_REACH = 2


def search_exactly(start: Assignment) -> Array:
    """Flags for the rows that agree with the best values found."""
    problem = start.problem
    space = _Fingerprints.of(start) or _OwnArithmetic(start)
    Search(space.level, problem).run(lambda: count_off_short_loops(problem, space.agreeing()))
    return space.agreeing()


def search_within_tolerance(start: Assignment) -> Assignment:
    """The best values found, and the rows that they satisfy."""
    problem, base = start.problem, start.base
    tolerance, claims = problem.model.words(base)
    level = _repair.levels.WordLevel(2**64, base.n, *_in_given_order(problem, claims))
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
    """The columns `a` and `b`, the claims and the weights, with the earlier rows first."""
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
        self.level = _repair.levels.WordLevel(modulus, self.given.n, *columns)

    @classmethod
    def of(cls, start: Assignment) -> _Fingerprints | None:
        storage = start.base.storage
        if storage.fingerprint_modulus is None or not start.problem.has_plain_equality:
            return None
        claims = storage.fingerprints(start.base.residuals_where(~start.kept))
        return None if claims is None else cls(start.problem, storage.fingerprint_modulus, claims)

    def agreeing(self) -> Array:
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
    def __init__(self, start: Assignment) -> None:
        self.given, storage = start.base, start.base.storage
        self.claims = storage.unpack(self.given.d)
        self.arithmetic = levels_py.Operations(
            storage.identity,
            lambda x, y: storage.canonical(storage.combine(x, y)),
            storage.invert,
            storage.agree,
        )
        columns = _in_given_order(start.problem, self.claims)
        links = levels_py.links_of(self.arithmetic, self.given.n, *columns)
        self.level = levels_py.Level(self.arithmetic, links, storage.unpack(self.given.values)[:])

    def agreeing(self) -> Array:
        values, agree, combine = self.level.state, self.arithmetic.agree, self.arithmetic.combine
        rows = zip(self.given.a.tolist(), self.given.b.tolist(), self.claims, strict=True)
        return np.array([agree(combine(values[a], d), values[b]) for a, b, d in rows], np.bool_)
