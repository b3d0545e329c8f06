"""A repair in words, and as tables for Arrow's readers and for notebooks."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from .._base.lazy import Array, np
from .._forest.statements import taken
from .._results.arrow import from_array
from .._results.table import Choices, Column, Keys, ResultTable
from .repairing import RepairCore

_STATUSES = ["confirmed", "unchecked", "rival", "wrong"]


def summary(core: RepairCore) -> str:
    found = f"{len(core.wrong)} of {len(core.kept)} statements wrong"
    best, bound = "smallest", f"{core.at_least}"
    if core.problem.weights is not None:
        found += f", weighing {core.cost:.6g}"
        best, bound = "lightest", f"a weight of {core.at_least:.6g}"
    if not core.certificate.unproved:
        return f"{found}, proved the {best}"
    if not core.certificate.loops:
        return found
    return f"{found}, not proved the {best}: {bound} must go"


def statuses(kept: Array, unchecked: Array, rivals: Array) -> Choices:
    """Each row's status, from flags for the kept rows and the numbers of the other two kinds."""
    places = np.zeros(len(kept), np.int8)
    for place, rows in enumerate([unchecked, rivals, ~kept], 1):
        places[rows] = place
    return Choices(_STATUSES, places)


def by_row(core: RepairCore) -> ResultTable:
    given = core.given
    return ResultTable(
        {
            "row": np.arange(len(given.a)),
            "a": _keys(core, given.a),
            "b": _keys(core, given.b),
            "d": _exportable(given.storage.array(given.d)),
            "corrected": _exportable(core.implied(slice(None))),
            "status": statuses(core.kept, core.unchecked, core.all_rivals),
        }
    )


def by_key(core: RepairCore) -> ResultTable:
    keys, values = _keys(core, np.arange(core.given.n)), _exportable(core.values())
    return ResultTable({"key": keys, "set": core.given.labels, "value": values})


def html(core: RepairCore) -> str:
    """The summary, over the first of the wrong rows."""
    given, weights, rows = core.given, core.problem.weights, core.worst_first()
    columns: dict[str, Column] = {
        "row": rows,
        "a": _keys(core, given.a[rows]),
        "b": _keys(core, given.b[rows]),
        "d": given.storage.array(taken(given.d, rows)),
        "corrected": core.implied(rows),
    }
    if weights is not None:
        columns["weight"] = weights[rows]
    return ResultTable(columns).html(f"Repair: {summary(core)}", np.arange(len(rows)))


def _keys(core: RepairCore, elements: Array) -> Column:
    known = core.given.keys
    return elements if known is None else Keys(known, elements)


def _exportable(values: Array) -> Array:
    """Arrow has no type for fractions, which become floats. Other such values become text."""
    if values.dtype != object:
        return values
    if any(isinstance(value, Fraction) for value in values.flat):
        with suppress(OverflowError, TypeError, ValueError):
            return values.astype(np.float64)
    with suppress(TypeError):
        from_array(values)
        return values
    return np.asarray(np.frompyfunc(str, 1, 1)(values))
