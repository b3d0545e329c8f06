"""Exact arithmetic on whole columns of statements, which has the last word on every row."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _values
from .._columns.results import Array
from .._forest import calls
from .._forest.statements import judge, taken
from .._verdicts import Verdict

if TYPE_CHECKING:
    from .._forest.statements import Statements


def ranked(given: Statements) -> Array:
    """The rows, most trusted first."""
    return np.arange(len(given.a)) if given.order is None else given.order.astype(np.int64)


def in_order(given: Statements, claims: Any) -> tuple[Array, Array, Any]:
    """The columns `a` and `b`, and `claims`, most trusted first."""
    return taken(given.a, given.order), taken(given.b, given.order), taken(claims, given.order)


def rejudged(given: Statements, order: Array) -> Statements:
    """The same statements, taken in another order."""
    core = calls.new_core(given.n, given.storage)
    verdicts, values = judge(core, given.a, given.b, given.d, order)
    return replace(given, verdicts=verdicts, values=values)


def rows_judged(given: Statements, verdict: Verdict) -> Array:
    return np.flatnonzero(given.verdicts == verdict.value)


def loops(given: Statements) -> int:
    """How many rows close a loop through another element."""
    return int(np.count_nonzero((given.verdicts != Verdict.NEW.value) & (given.a != given.b)))


def along_rows(given: Statements, table: Array) -> Array:
    """Per statement, the table's row for `b` less that for `a`."""
    differences: Array = table.take(given.b, axis=0) - table.take(given.a, axis=0)
    return differences


def residuals(given: Statements, wanted: Array) -> Any:
    """Stored values: claimed less implied in the `wanted` rows, and the identity in the others."""
    return _values.columns.residuals(given.storage, given.values, given.a, given.b, given.d, wanted)


def implied(given: Statements, rows: Array | slice) -> Array:
    """What the values imply for these rows, as users get it."""
    storage, a, b = given.storage, given.a[rows], given.b[rows]
    words = None if isinstance(given.values, list) else storage.pack([storage.identity])
    nothing = [storage.identity] * len(a) if words is None else words.repeat(len(a), axis=0)
    everywhere = np.ones(len(a), np.bool_)
    # The residual of claiming nothing from b to a is what leads from a to b.
    return storage.array(
        _values.columns.residuals(storage, given.values, b, a, nothing, everywhere)
    )
