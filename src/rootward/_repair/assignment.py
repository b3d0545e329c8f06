"""What the stages hand to each other: values for the elements, and the rows that they satisfy.

Values are held in two parts. `base` has exact ones, from judging a spanning forest. Under a
tolerance, `shifts` adds a small float to each. So however large the values or the blunders are, the
kept rows' errors are small numbers that floats resolve.

Invariant: every kept row agrees with the values, and the kept rows span every set.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from .. import _repair
from .._base.errors import Verdict
from .._base.lazy import Array
from .._values.error_models import Bounds, check_finite
from .forests import RootedForest

if TYPE_CHECKING:
    from .._statements import Statements
    from .problem import Problem


@dataclass(frozen=True)
class Assignment:
    problem: Problem
    base: Statements
    kept: Array
    base_errors: Array  # per row and lane; with no tolerance there are no lanes
    shifts: Array  # per element and lane

    @classmethod
    def of(cls, problem: Problem, judged: Statements) -> Assignment:
        """The values and verdicts that judging the rows in some order gave."""
        errors = problem.errors(judged) if problem.has_tolerance else np.empty((len(judged.a), 0))
        shifts = np.zeros((judged.n, errors.shape[1]))
        return cls(problem, judged, judged.verdicts != Verdict.CONFLICT.value, errors, shifts)

    @classmethod
    def with_errors(cls, problem: Problem, order: Array, errors: Array) -> Assignment:
        """The values under which the spanning forest that `order` grows has these small errors."""
        base = problem.given.rejudged(order)
        forest = RootedForest(base.n, base.a, base.b, np.flatnonzero(~base.closes_loop))
        shifts = np.stack([forest.heights(lane) for lane in errors.T], axis=1)
        return cls.of(problem, base).shifted_to(shifts)

    @property
    def cost(self) -> float:
        return self.problem.cost(self.kept)

    def errors(self) -> Array:
        """Per row and lane, under the shifted values."""
        errors: Array = self.base_errors + self.base.along_rows(self.shifts)
        return errors

    def shifted_to(self, shifts: Array) -> Assignment:
        """With other shifts, and the rows that those satisfy, which may not span the sets."""
        moved = replace(self, shifts=shifts)
        return replace(moved, kept=within(moved.errors(), self.problem.bounds))

    def with_sets_of(self, other: Assignment, chosen: Array) -> Assignment:
        """With the `chosen` sets as they are in `other`, which has the same base."""
        shifts = np.where(chosen[self.base.labels, None], other.shifts, self.shifts)
        kept = np.where(chosen[self.problem.row_sets], other.kept, self.kept)
        return replace(self, kept=kept, shifts=shifts)

    def copy(self) -> Assignment:
        return replace(self, kept=self.kept.copy(), shifts=self.shifts.copy())

    def slack(self, eligible: Array) -> _repair.slack.Slack:
        """The kernel that adds eligible rows to `kept` in place, and changes `shifts` to suit."""
        a, b, bounds = self.base.a, self.base.b, self.problem.bounds
        check_finite(self.shifts, np.array(bounds))
        graph = _repair.graph.adjacency(self.base.n, a, b, np.flatnonzero(eligible))
        return _repair.slack.Slack(graph, a, b, self.base_errors, self.shifts, self.kept, *bounds)


def within(errors: Array, bounds: Bounds) -> Array:
    """Per row, whether every lane is."""
    holding: Array = reduce(np.logical_and, ((errors >= -bounds[0]) & (errors <= bounds[1])).T)
    return holding


def misfits(errors: Array) -> Array:
    """Per row, the size of its largest error."""
    sizes: Array = reduce(np.maximum, np.abs(errors).T)  # NumPy is slow along a short axis.
    return sizes
