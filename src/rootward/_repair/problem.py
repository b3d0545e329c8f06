"""What is to be repaired, and the assignments of values that the stages hand to each other.

The task is to keep the heaviest rows that some values satisfy (a maximum feasible subsystem). No
row joins two sets, so each set is a problem of its own, and results are compared set by set.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from .._base.errors import Verdict
from .._base.lazy import Array, np
from .._base.threads import cached_property
from .._graphs import adjacency
from .._graphs.forests import RootedForest
from .._tables.positive import positive_floats
from . import Slack
from .error_models import FAR, Bounds, ErrorModel, check_finite, error_model
from .statements import Statements

_MOST_ROWS = 500_000_000  # The kernels count arcs, some of them twice, in 32 bits.
ROUNDING = 2.0**-20  # of the tolerance: far more than rounding can add to an error
_LIGHTEST = 2.0**-500  # of the heaviest weight, so that no product in the search underflows


class Problem:
    """Statements, and their `weights`: positive floats with a finite sum, or None for 1 each."""

    def __init__(self, given: Statements, weights: Array | None = None) -> None:
        if (rows := len(given.a)) > _MOST_ROWS:
            raise ValueError(f"at most {_MOST_ROWS:,} statements can be repaired, not {rows:,}")
        self.given, self.weights = given, weights
        self.has_tolerance = error_model(given.storage) is not None
        # A group's own `equal` may not be transitive, and then loops prove nothing.
        self.has_plain_equality = given.storage.is_associative and not given.storage.tolerance

    @cached_property
    def model(self) -> ErrorModel:
        """The error model, for a problem that `has_tolerance`."""
        model = error_model(self.given.storage)
        assert model
        return model

    @cached_property
    def bounds(self) -> Bounds:
        return self.model.bounds(self.model.slack)

    @cached_property
    def row_sets(self) -> Array:
        """Per row, the label of its set."""
        return self.given.labels.take(self.given.a)

    @cached_property
    def set_sizes(self) -> Array:
        """Per set, the number of its elements."""
        return np.bincount(self.given.labels)

    @property
    def ranked(self) -> Array:
        """The rows, most trusted first: the heavier, and then the earlier."""
        return self._in_order() if self.weights is None else self._by_weight

    @cached_property
    def scaled_weights(self) -> Array | None:
        """The weights, times the power of two that brings the heaviest just below 1."""
        if self.weights is None:
            return None
        _, exponent = math.frexp(self.weights.max(initial=0))
        with np.errstate(under="ignore"):
            return np.asarray(np.maximum(np.ldexp(self.weights, -exponent), _LIGHTEST))

    def cost(self, kept: Array) -> float:
        """Add up the weight of the rows that are not kept: an integer if there are no weights."""
        if self.weights is None:
            return len(kept) - int(np.count_nonzero(kept))
        return math.fsum(self.weights[~kept].tolist())

    def cheaper_sets(self, kept: Array, other: Array) -> Array:
        """Flag the sets in which keeping `kept` costs less than keeping `other`."""
        rows = np.flatnonzero(kept != other)  # Heavy rows that both drop would hide light ones.
        weights = 1.0 if self.weights is None else self.weights[rows]
        gains = np.where(kept[rows], weights, -weights)
        return np.bincount(self.given.labels[self.given.a[rows]], gains, len(self.set_sizes)) > 0

    def errors(self, judged: Statements, *, provable: bool = False) -> Array:
        """Compute each row's errors under `judged.values`, clipped so that they are finite."""
        errors = self.model.provable_errors(judged) if provable else self.model.errors(judged)
        errors = np.ascontiguousarray(errors.clip(-FAR, FAR))
        check_finite(errors)
        return errors

    def _in_order(self) -> Array:
        """List the rows in the order that `solve` took them in."""
        order = self.given.order
        return np.arange(len(self.given.a)) if order is None else order.astype(np.int64)

    @cached_property
    def _by_weight(self) -> Array:
        assert self.weights is not None
        rows = self._in_order()
        return np.asarray(rows[(-self.weights[rows]).argsort(kind="stable")])


@dataclass(frozen=True)
class Assignment:
    """Values for the elements, and the rows that they satisfy.

    Values are held in two parts. `base` has exact ones, from judging a spanning forest. Under a
    tolerance, `shifts` adds a small float to each. So however large the values or the blunders
    are, the kept rows' errors are small numbers that floats resolve.

    Invariant: every kept row agrees with the values, and the kept rows span every set.
    """

    problem: Problem
    base: Statements
    kept: Array
    base_errors: Array  # per row and coordinate; with no tolerance it has no columns
    shifts: Array  # per element and coordinate
    order: Array | None = None  # int32: in which `base` was judged; None for `cheaper_start`'s

    @classmethod
    def of(cls, problem: Problem, judged: Statements) -> Assignment:
        """Take the values and verdicts that judging the rows in some order gave."""
        errors = problem.errors(judged) if problem.has_tolerance else np.empty((len(judged.a), 0))
        shifts = np.zeros((judged.n, errors.shape[1]))
        return cls(problem, judged, judged.verdicts != Verdict.CONFLICT.value, errors, shifts)

    @classmethod
    def judged_in(cls, problem: Problem, order: Array) -> Assignment:
        """Judge the rows in this order, and take the values and verdicts that this gives."""
        return replace(cls.of(problem, problem.given.rejudged(order)), order=order.astype(np.int32))

    @classmethod
    def with_errors(cls, problem: Problem, order: Array, errors: Array) -> Assignment:
        """Find values under which the spanning forest that `order` grows has these small errors."""
        base = (found := cls.judged_in(problem, order)).base
        forest = RootedForest(base.n, base.a, base.b, np.flatnonzero(~base.closes_loop))
        shifts = np.stack([forest.heights(column) for column in errors.T], axis=1)
        return found.shifted_to(shifts)

    @property
    def cost(self) -> float:
        return self.problem.cost(self.kept)

    def errors(self) -> Array:
        """Compute each row's errors under the shifted values."""
        errors: Array = self.base_errors + self.base.along_rows(self.shifts)
        return errors

    def shifted_to(self, shifts: Array) -> Assignment:
        """Take other shifts, and keep the rows that those satisfy, which may not span the sets."""
        moved = replace(self, shifts=shifts)
        return replace(moved, kept=within(moved.errors(), self.problem.bounds))

    def with_sets_of(self, other: Assignment, chosen: Array) -> Assignment:
        """Take the `chosen` sets from `other`, which has the same base."""
        shifts = np.where(chosen[self.base.labels, None], other.shifts, self.shifts)
        kept = np.where(chosen[self.problem.row_sets], other.kept, self.kept)
        return replace(self, kept=kept, shifts=shifts)

    def copy(self) -> Assignment:
        return replace(self, kept=self.kept.copy(), shifts=self.shifts.copy())

    def slack(self, eligible: Array) -> Slack:
        """Make the kernel that adds eligible rows to `kept`, and moves `shifts`, in place."""
        a, b, bounds = self.base.a, self.base.b, self.problem.bounds
        check_finite(self.shifts, np.array(bounds))
        graph = adjacency(self.base.n, a, b, np.flatnonzero(eligible))
        return Slack(graph, a, b, self.base_errors, self.shifts, self.kept, *bounds)


def within(errors: Array, bounds: Bounds) -> Array:
    """Flag the rows whose errors are within the bounds in every coordinate."""
    holding: Array = reduce(np.logical_and, ((errors >= -bounds[0]) & (errors <= bounds[1])).T)
    return holding


def misfits(errors: Array) -> Array:
    """Find the size of each row's largest error."""
    sizes: Array = reduce(np.maximum, np.abs(errors).T)  # NumPy is slow along a short axis.
    return sizes


def read_weights(column: Any, rows: int) -> Array:
    """Read a user's weights as a new array of positive floats, with a finite sum."""
    weights = positive_floats(column, "weight")
    if len(weights) != rows:
        raise ValueError(f"there are {rows} statements, but {len(weights)} weights")
    with np.errstate(over="ignore"):
        if 2 * weights.sum() == math.inf:  # The factor allows for sums in any other order.
            raise ValueError("the weights add up to the limit of floats: scale them down")
    return weights
