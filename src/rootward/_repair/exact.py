"""The repair in a group with no tolerance."""

from __future__ import annotations

from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _repair
from .._columns.results import Array
from .._verdicts import Verdict
from . import fingerprints, judging, votes_py, witnesses
from .forests import by_trust
from .search import search_exact

if TYPE_CHECKING:
    from .._forest.statements import Statements


class ExactOutcome:
    """The rows kept, and the values that they agree with."""

    def __init__(self, given: Statements) -> None:
        self.judged = given
        if not given.verdicts.all():
            _, order = by_trust(given.n, given.a, given.b, _vote(given), judging.ranked(given))
            judged = judging.rejudged(given, order)
            # A group's own `equal` may be loose enough to mislead the vote.
            if np.count_nonzero(judged.verdicts) >= np.count_nonzero(given.verdicts):
                self.judged = judged
        self.kept: Array = self.judged.verdicts != Verdict.CONFLICT.value

    def values(self) -> Array:
        return self.judged.storage.array(self.judged.values)

    def implied(self, rows: Array | slice) -> Array:
        return judging.implied(self.judged, rows)

    def witnesses(self) -> list[list[int]]:
        given = self.judged
        return witnesses.short_loops(given.n, given.a, given.b, self.kept, self._contradicts)

    def _contradicts(self, row: int, chain: list[int]) -> bool:
        storage = self.judged.storage
        if storage.regroups:  # Equal values are then the same, and the chain gives what they imply.
            return True
        steps = (
            self._claims[step] if step >= 0 else storage.invert(self._claims[~step])
            for step in chain
        )
        return not storage.agree(
            self._claims[row], reduce(storage.combine, steps, storage.identity)
        )

    @cached_property
    def _claims(self) -> list[Any]:
        return self.judged.storage.unpack(self.judged.d)


def _vote(given: Statements) -> Array:
    """Which rows agree with the values that the vote ends with."""
    ballot = _WordBallot.of(given) or _ObjectBallot(given)

    def is_best() -> bool:
        kept = ballot.agreeing()
        loops = witnesses.short_loops(given.n, given.a, given.b, kept, lambda *_: True)
        return len(loops) == np.count_nonzero(~kept)

    search_exact(ballot.level, judging.loops(given), is_best)
    return ballot.agreeing()


class _WordBallot:
    """A vote on the fingerprints of the residuals, so every element starts at 0."""

    def __init__(self, given: Statements, modulus: int, claims: Array) -> None:
        self.given, self.modulus = given, modulus
        self.claiming = claims[:, 0] != 0  # Most residuals are 0, and need no room.
        self.claims = claims[self.claiming, 0]
        self.level = _repair.votes.WordLevel(modulus, given.n, *judging.in_order(given, claims))

    @classmethod
    def of(cls, given: Statements) -> _WordBallot | None:
        if not fingerprints.exist(given.storage):
            return None
        conflicts = given.verdicts == Verdict.CONFLICT.value
        found = fingerprints.exact(given.storage, judging.residuals(given, conflicts))
        return None if found is None else cls(given, *found)

    def agreeing(self) -> Array:
        values = self.level.values()[:, 0]
        offered = values.take(self.given.a)
        if self.modulus:
            offered[self.claiming] += self.claims
            offered = np.minimum(offered, offered - np.uint64(self.modulus))  # or it wraps around
        else:
            offered[self.claiming] ^= self.claims
        agreeing: Array = offered == values.take(self.given.b)
        return agreeing


class _ObjectBallot:
    """A vote in the group's own arithmetic."""

    def __init__(self, given: Statements) -> None:
        storage, self.given = given.storage, given
        self.claims = storage.unpack(given.d)
        self.arithmetic = votes_py.Arithmetic(
            storage.identity,
            lambda x, y: storage.canonical(storage.combine(x, y)),
            storage.invert,
            storage.agree,
        )
        links = votes_py.links_of(self.arithmetic, given.n, *judging.in_order(given, self.claims))
        self.level = votes_py.Level(self.arithmetic, links, storage.unpack(given.values)[:])

    def agreeing(self) -> Array:
        values, agree, combine = self.level.state, self.arithmetic.agree, self.arithmetic.combine
        rows = zip(self.given.a.tolist(), self.given.b.tolist(), self.claims, strict=True)
        return np.array([agree(combine(values[a], d), values[b]) for a, b, d in rows], np.bool_)
