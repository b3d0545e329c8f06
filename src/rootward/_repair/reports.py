"""A repair in words, and as tables for Arrow's readers and for notebooks."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from .._base.lazy import Array
from .._results.table import Choices, Column, Keys, ResultTable
from .._statements import taken

if TYPE_CHECKING:
    from .outcome import Outcome

_STATUSES = ["confirmed", "unchecked", "rival", "wrong"]


def summary(outcome: Outcome) -> str:
    found = f"{len(outcome.wrong)} of {len(outcome.kept)} statements wrong"
    best, bound = "smallest", f"{outcome.at_least}"
    if outcome.problem.weights is not None:
        found += f", weighing {outcome.cost:.6g}"
        best, bound = "lightest", f"a weight of {outcome.at_least:.6g}"
    if not outcome.certificate.unproved:
        return f"{found}, proved the {best}"
    if not outcome.certificate.loops:
        return found
    return f"{found}, not proved the {best}: {bound} must go"


def statuses(kept: Array, unchecked: Array, rivals: Array) -> Choices:
    """Each row's status, from flags for the kept rows and the numbers of the other two kinds."""
    places = np.zeros(len(kept), np.int8)
    for place, rows in enumerate([unchecked, rivals, ~kept], 1):
        places[rows] = place
    return Choices(_STATUSES, places)


def by_row(outcome: Outcome) -> ResultTable:
    given = outcome.given
    return ResultTable(
        {
            "row": np.arange(len(given.a)),
            "a": _keys(outcome, given.a),
            "b": _keys(outcome, given.b),
            "d": _exportable(given.storage.array(given.d)),
            "corrected": _exportable(outcome.implied(slice(None))),
            "status": statuses(outcome.kept, outcome.unchecked, outcome.all_rivals),
        }
    )


def by_key(outcome: Outcome) -> ResultTable:
    keys, values = _keys(outcome, np.arange(outcome.given.n)), _exportable(outcome.values())
    return ResultTable({"key": keys, "set": outcome.given.labels, "value": values})


def html(outcome: Outcome) -> str:
    """The summary, over the first of the wrong rows."""
    given, weights, rows = outcome.given, outcome.problem.weights, outcome.worst_first()
    columns: dict[str, Column] = {
        "row": rows,
        "a": _keys(outcome, given.a[rows]),
        "b": _keys(outcome, given.b[rows]),
        "d": given.storage.array(taken(given.d, rows)),
        "corrected": outcome.implied(rows),
    }
    if weights is not None:
        columns["weight"] = weights[rows]
    return ResultTable(columns).html(f"Repair: {summary(outcome)}", np.arange(len(rows)))


def _keys(outcome: Outcome, elements: Array) -> Column:
    known = outcome.given.keys
    return elements if known is None else Keys(known, elements)


def _exportable(values: Array) -> Array:
    """Arrow has no type for fractions, which become floats. Other such values become text."""
    from .._results.arrow import from_array

    if values.dtype != object:
        return values
    if any(isinstance(value, Fraction) for value in values.flat):
        with suppress(OverflowError, TypeError, ValueError):
            return values.astype(np.float64)
    with suppress(TypeError):
        from_array(values)
        return values
    return np.asarray(np.frompyfunc(str, 1, 1)(values))
