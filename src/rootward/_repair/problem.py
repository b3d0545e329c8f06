"""What is to be repaired: the rows, what each costs to drop, and how far each may be off.

The task is to keep the heaviest rows that some values satisfy (a maximum feasible subsystem). No
row joins two sets, so each set is a problem of its own, and results are compared set by set.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .._base.lazy import Array
from .._values.error_models import FAR, Bounds, ErrorModel, check_finite

if TYPE_CHECKING:
    from .._statements import Statements

_MOST_ROWS = 500_000_000  # The kernels count arcs, some of them twice, in 32 bits.
_LIGHTEST = 2.0**-500  # of the heaviest weight, so that no product in the search underflows


class Problem:
    """`weights` are positive floats with a finite sum, or None if every row weighs 1."""

    def __init__(self, given: Statements, weights: Array | None = None) -> None:
        if (rows := len(given.a)) > _MOST_ROWS:
            raise ValueError(f"at most {_MOST_ROWS:,} statements can be repaired, not {rows:,}")
        self.given, self.weights = given, weights
        self.has_tolerance = given.storage.error_model() is not None
        # A group's own `equal` may not be transitive, and then loops prove nothing.
        self.has_plain_equality = given.storage.is_associative and not given.storage.tolerance

    @cached_property
    def model(self) -> ErrorModel:
        """Only for a problem that `has_tolerance`."""
        model = self.given.storage.error_model()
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
        """The weight of the other rows: an integer if there are no weights."""
        if self.weights is None:
            return len(kept) - int(np.count_nonzero(kept))
        return math.fsum(self.weights[~kept].tolist())

    def cheaper_sets(self, kept: Array, other: Array) -> Array:
        """Per set, whether keeping `kept` costs less than keeping `other`."""
        rows = np.flatnonzero(kept != other)  # Heavy rows that both drop would hide light ones.
        weights = 1.0 if self.weights is None else self.weights[rows]
        gains = np.where(kept[rows], weights, -weights)
        return np.bincount(self.given.labels[self.given.a[rows]], gains, len(self.set_sizes)) > 0

    def errors(self, judged: Statements, *, provable: bool = False) -> Array:
        """Per row and lane, the error under `judged.values`. Always finite."""
        errors = self.model.provable_errors(judged) if provable else self.model.errors(judged)
        errors = np.ascontiguousarray(errors.clip(-FAR, FAR))
        check_finite(errors)
        return errors

    def _in_order(self) -> Array:
        order = self.given.order
        return np.arange(len(self.given.a)) if order is None else order.astype(np.int64)

    @cached_property
    def _by_weight(self) -> Array:
        assert self.weights is not None
        rows = self._in_order()
        return np.asarray(rows[(-self.weights[rows]).argsort(kind="stable")])
